//! Runs the engine: without the GIL if the work is long, and with a panic as an exception.

use std::panic::{AssertUnwindSafe, catch_unwind};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::text::Text;

/// Below this many bytes, handing the GIL over costs more than the work.
const LONG_WORK: usize = 8192;

pub fn run<T: Send>(py: Python<'_>, bytes: usize, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    // PyO3 would raise a panic as a BaseException, which `except Exception` misses.
    let guarded = || catch_unwind(AssertUnwindSafe(work)).ok();
    let result = if bytes < LONG_WORK { guarded() } else { py.detach(guarded) };
    result.ok_or_else(|| PyRuntimeError::new_err("the sid engine failed; please report this bug"))
}

pub fn run_on_texts<T: Send>(
    py: Python<'_>,
    query: &str,
    strings: &[Bound<'_, PyString>],
    work: impl FnOnce(&[&str]) -> T + Send,
) -> PyResult<T> {
    let copies = Text::copies(strings)?;
    run(py, query.len() + copies.iter().map(Text::size).sum::<usize>(), || {
        let encoded = copies.iter().map(Text::utf8).collect::<PyResult<Vec<_>>>()?;
        let texts = encoded.iter().map(|bytes| simdutf8::basic::from_utf8(bytes));
        Ok(work(&texts.collect::<Result<Vec<_>, _>>().expect("just encoded")))
    })?
}
