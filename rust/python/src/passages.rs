//! The functions behind `Passages`. `sid/_engine.pyi` describes them.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use sid_engine::passages::{self, Row, Search, Spending, Weights};
use sid_engine::{Language, Span};

use crate::work::run_on_texts;
use crate::{language_named, text};

fn language_or_none(name: &Bound<'_, PyAny>) -> PyResult<Option<Language>> {
    (!name.is_none()).then(|| language_named(name)).transpose()
}

fn spending(values: &Bound<'_, PyAny>) -> PyResult<Spending> {
    let (ceiling, patience, enough) = values.extract()?;
    Ok(Spending { ceiling, patience, enough })
}

#[pyfunction]
#[pyo3(signature = (query, texts, language, usual, if_aimless, pins, similarities, weights=None))]
#[allow(clippy::too_many_arguments)]
pub fn best_passages(
    py: Python<'_>,
    #[pyo3(from_py_with = text::query)] query: &str,
    texts: Vec<Bound<'_, PyString>>,
    #[pyo3(from_py_with = language_or_none)] language: Option<Language>,
    #[pyo3(from_py_with = spending)] usual: Spending,
    #[pyo3(from_py_with = spending)] if_aimless: Spending,
    pins: Vec<Vec<Span>>,
    similarities: Vec<f32>,
    weights: Option<Vec<f32>>,
) -> PyResult<Vec<Vec<Span>>> {
    let weights = weights.as_deref().map(<&Weights>::try_from).transpose();
    let weights = weights.map_err(|_| PyValueError::new_err("wrong number of weights"))?;
    run_on_texts(py, query, &texts, |texts| {
        let search =
            Search { query, texts, language, pins: &pins, similarities: &similarities, weights };
        passages::select(search, usual, if_aimless)
    })
}

#[pyfunction]
pub fn candidates(
    py: Python<'_>,
    texts: Vec<Bound<'_, PyString>>,
    ceiling: f32,
) -> PyResult<Vec<Vec<Span>>> {
    run_on_texts(py, "", &texts, |texts| passages::candidates(texts, ceiling))
}

#[pyfunction]
pub fn features(
    py: Python<'_>,
    #[pyo3(from_py_with = text::query)] query: &str,
    texts: Vec<Bound<'_, PyString>>,
    ceiling: f32,
    similarities: Vec<f32>,
) -> PyResult<Vec<Row>> {
    run_on_texts(py, query, &texts, |texts| {
        passages::features(
            Search { query, texts, similarities: &similarities, ..Search::default() },
            ceiling,
        )
    })
}

#[pyfunction]
pub fn outline(text: Bound<'_, PyString>) -> PyResult<Vec<(u8, String, usize, usize)>> {
    let sections = run_on_texts(text.py(), "", &[text], |texts| passages::outline(texts[0]))?;
    Ok(sections.into_iter().map(|own| (own.level, own.title, own.start, own.end)).collect())
}

#[pyfunction]
pub fn points_somewhere(
    #[pyo3(from_py_with = text::query)] query: &str,
    text: Bound<'_, PyString>,
    #[pyo3(from_py_with = language_or_none)] language: Option<Language>,
) -> PyResult<bool> {
    run_on_texts(text.py(), query, &[text], |texts| {
        passages::points_somewhere(query, texts[0], language)
    })
}
