//! `sid._engine`: converts arguments, releases the GIL, and leaves the work to `sid-engine`.

mod text;

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use sid_engine::window::{self, Query, Shape};
use sid_engine::{Language, Span, passages};
use text::Text;

/// Below this many bytes, handing the GIL over costs more than the work.
const LONG_WORK: usize = 8192;

fn run<T: Send>(py: Python<'_>, bytes: usize, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    // PyO3 would raise a panic as a BaseException, which `except Exception` misses.
    let guarded = || catch_unwind(AssertUnwindSafe(work)).ok();
    let result = if bytes < LONG_WORK { guarded() } else { py.detach(guarded) };
    result.ok_or_else(|| PyRuntimeError::new_err("the sid engine failed; please report this bug"))
}

fn total_bytes(query: &str, texts: &[Text]) -> usize {
    query.len() + texts.iter().map(Text::bytes).sum::<usize>()
}

fn language_named(name: &str) -> PyResult<Language> {
    Language::named(name).ok_or_else(|| PyValueError::new_err("unsupported language"))
}

#[pyfunction]
fn languages() -> Vec<&'static str> {
    Language::all().map(Language::name).collect()
}

#[pyfunction]
fn best_windows(
    py: Python<'_>,
    query: &str,
    texts: Vec<Text>,
    size: NonZeroUsize,
    stride: NonZeroUsize,
    language: &str,
) -> PyResult<Vec<Span>> {
    let (language, shape) = (language_named(language)?, Shape { size, stride });
    run(py, total_bytes(query, &texts), || {
        let query = Query::new(query, language);
        texts.iter().map(|text| window::best(&query, &text.decode(), shape)).collect()
    })
}

#[pyfunction]
fn narrow(py: Python<'_>, query: &str, text: Text, limit: usize, language: &str) -> PyResult<Span> {
    let language = language_named(language)?;
    run(py, query.len() + text.bytes(), || window::narrow(query, &text.decode(), limit, language))
}

#[pyfunction]
fn best_passages(
    py: Python<'_>,
    query: &str,
    texts: Vec<Text>,
    budget: usize,
    language: &str,
) -> PyResult<Vec<Vec<Span>>> {
    let language = language_named(language)?;
    run(py, total_bytes(query, &texts), || {
        let decoded: Vec<_> = texts.iter().map(Text::decode).collect();
        let texts: Vec<&str> = decoded.iter().map(AsRef::as_ref).collect();
        passages::select(query, &texts, budget, language)
    })
}

#[pyclass(frozen, module = "sid._engine")]
struct Index(window::Index);

#[pymethods]
impl Index {
    #[new]
    fn new(py: Python<'_>, text: Text, language: &str) -> PyResult<Self> {
        let language = language_named(language)?;
        run(py, text.bytes(), || Self(window::Index::new(&text.decode(), language)))
    }

    fn best_window(
        &self,
        py: Python<'_>,
        query: &str,
        size: NonZeroUsize,
        stride: NonZeroUsize,
    ) -> PyResult<Span> {
        // A look-up reads only a small part of the index.
        let bytes = query.len() + self.0.heap_bytes() / 64;
        run(py, bytes, || self.0.best(query, Shape { size, stride }))
    }

    #[getter]
    fn nbytes(&self) -> usize {
        self.0.heap_bytes()
    }
}

#[pymodule]
mod _engine {
    #[pymodule_export]
    use super::{Index, best_passages, best_windows, languages, narrow};
}
