//! `sid._engine`: converts arguments, releases the GIL, and leaves the work to `sid-engine`.

mod passages;
mod text;
mod utf8;
mod work;

use std::num::NonZeroUsize;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use sid_engine::window::{self, Query, Shape};
use sid_engine::{Language, Span};
use work::{run, run_on_texts};

fn language_named(name: &Bound<'_, PyAny>) -> PyResult<Language> {
    Language::named(name.extract()?).ok_or_else(|| PyValueError::new_err("unsupported language"))
}

#[pyfunction]
fn languages() -> Vec<&'static str> {
    Language::all().map(Language::name).collect()
}

#[pyfunction]
fn best_window(
    #[pyo3(from_py_with = text::query)] query: &str,
    text: Bound<'_, PyString>,
    size: NonZeroUsize,
    stride: NonZeroUsize,
    #[pyo3(from_py_with = language_named)] language: Language,
) -> PyResult<Span> {
    run_on_texts(text.py(), query, &[text], |texts| {
        window::best(&Query::new(query, language), texts[0], Shape { size, stride })
    })
}

#[pyfunction]
fn snippets(
    py: Python<'_>,
    #[pyo3(from_py_with = text::query)] query: &str,
    texts: Vec<Bound<'_, PyString>>,
    size: NonZeroUsize,
    #[pyo3(from_py_with = language_named)] language: Language,
) -> PyResult<Vec<Span>> {
    run_on_texts(py, query, &texts, |texts| window::snippets(query, texts, size, language))
}

#[pyclass(frozen, module = "sid._engine")]
struct Index(window::Index);

#[pymethods]
impl Index {
    #[new]
    fn new(
        text: Bound<'_, PyString>,
        #[pyo3(from_py_with = language_named)] language: Language,
    ) -> PyResult<Self> {
        run_on_texts(text.py(), "", &[text], |texts| Self(window::Index::new(texts[0], language)))
    }

    fn snippet(
        &self,
        py: Python<'_>,
        #[pyo3(from_py_with = text::query)] query: &str,
        size: NonZeroUsize,
    ) -> PyResult<Option<Span>> {
        // A look-up reads only a small part of the index.
        let bytes = query.len() + self.0.heap_bytes() / 64;
        run(py, bytes, || self.0.snippet(query, size))
    }

    #[getter]
    fn nbytes(&self) -> usize {
        self.0.heap_bytes()
    }
}

#[pymodule]
mod _engine {
    #[pymodule_export]
    use super::passages::{best_passages, candidates, features, outline, points_somewhere};
    #[pymodule_export]
    use super::text::LoneSurrogate;
    #[pymodule_export]
    use super::{Index, best_window, languages, snippets};
}
