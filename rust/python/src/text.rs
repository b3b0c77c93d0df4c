//! Passing copies of strings. Borrowing a string's UTF-8 would leave it attached for good.

use std::borrow::Cow;
use std::ops::Range;

use pyo3::exceptions::{PyUnicodeEncodeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyString;
use pyo3::{create_exception, ffi, intern};

use crate::utf8;

/// Python copies code points three times as fast as it encodes them, and the rest of the way needs
/// no GIL. Outside these totals of characters, that costs more time or memory than it is worth.
const WORTH_A_DETOUR: Range<usize> = 8192..200_000;

create_exception!(sid._engine, LoneSurrogate, PyValueError);

pub enum Text {
    Utf8(PyBackedBytes),
    CodePoints(Vec<u32>),
}

impl Text {
    pub fn copies(strings: &[Bound<'_, PyString>]) -> PyResult<Vec<Self>> {
        let total = strings.iter().map(|string| string.len()).sum::<PyResult<usize>>()?;
        let copy = |string| {
            if WORTH_A_DETOUR.contains(&total) && !is_ascii(string)? {
                return Ok(Self::CodePoints(code_points(string)?));
            }
            let bytes = string.encode_utf8().map_err(|error| explain(string.py(), error, "text"));
            Ok(Self::Utf8(bytes?.into()))
        };
        strings.iter().map(copy).collect()
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Utf8(bytes) => bytes.len(),
            Self::CodePoints(code_points) => code_points.len(),
        }
    }

    pub fn utf8(&self) -> PyResult<Cow<'_, [u8]>> {
        match self {
            Self::Utf8(bytes) => Ok(Cow::Borrowed(bytes)),
            Self::CodePoints(code_points) => {
                utf8::encode(code_points).map(Cow::Owned).map_err(|at| lone_surrogate("text", at))
            }
        }
    }
}

/// A query is short, and often used again, so it is borrowed.
pub fn query<'a>(string: &'a Bound<'_, PyAny>) -> PyResult<&'a str> {
    string.cast::<PyString>()?.to_str().map_err(|error| explain(string.py(), error, "query"))
}

fn is_ascii(string: &Bound<'_, PyString>) -> PyResult<bool> {
    // Through the type, as a subclass may have methods of its own.
    let py = string.py();
    py.get_type::<PyString>().call_method1(intern!(py, "isascii"), (string,))?.is_truthy()
}

/// Our only `unsafe`: PyO3 does not wrap this function of the stable ABI.
#[allow(unsafe_code)]
fn code_points(string: &Bound<'_, PyString>) -> PyResult<Vec<u32>> {
    // SAFETY: `string` is a live `str`, and the GIL is held. Neither call runs a subclass's code,
    // so the second writes exactly `length` items, unless it fails.
    unsafe {
        let length = ffi::PyUnicode_GetLength(string.as_ptr());
        let mut copy = Vec::with_capacity(length.try_into()?);
        if ffi::PyUnicode_AsUCS4(string.as_ptr(), copy.as_mut_ptr(), length, 0).is_null() {
            return Err(PyErr::fetch(string.py()));
        }
        copy.set_len(length as usize);
        Ok(copy)
    }
}

fn explain(py: Python<'_>, error: PyErr, place: &str) -> PyErr {
    if !error.is_instance_of::<PyUnicodeEncodeError>(py) {
        return error;
    }
    let offset = error.value(py).getattr("start").and_then(|start| start.extract());
    offset.map_or(error, |offset| lone_surrogate(place, offset))
}

fn lone_surrogate(place: &str, offset: usize) -> PyErr {
    LoneSurrogate::new_err(format!("the {place} has a lone surrogate at offset {offset}"))
}
