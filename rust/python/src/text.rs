//! A passing UTF-8 copy of a string. Borrowing one would leave it attached to the string for good.

use std::borrow::Cow;
use std::ops::Range;

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyString;

/// Beyond ASCII, Python writes UTF-16 over twice as fast as UTF-8, and the rest of the way needs
/// no GIL. Outside these lengths, the extra step costs more time or memory than it is worth.
const WORTH_A_DETOUR: Range<usize> = 8192..500_000;

pub enum Text {
    Utf8(PyBackedBytes),
    /// In the machine's byte order, after a byte order mark.
    Utf16(PyBackedBytes),
}

impl FromPyObject<'_, '_> for Text {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let (py, text) = (object.py(), object.cast::<PyString>()?);
        // Through the type, as a subclass may have methods of its own.
        let str = py.get_type::<PyString>();
        if WORTH_A_DETOUR.contains(&text.len()?)
            && !str.call_method1(intern!(py, "isascii"), (text,))?.is_truthy()?
        {
            let encoded = str.call_method1(intern!(py, "encode"), (text, intern!(py, "utf-16")))?;
            return Ok(Self::Utf16(encoded.extract()?));
        }
        Ok(Self::Utf8(text.encode_utf8()?.into()))
    }
}

impl Text {
    pub fn bytes(&self) -> usize {
        let (Self::Utf8(bytes) | Self::Utf16(bytes)) = self;
        bytes.len()
    }

    pub fn decode(&self) -> Cow<'_, str> {
        match self {
            Self::Utf8(bytes) => simdutf8::basic::from_utf8(bytes).expect("Python wrote it").into(),
            // The byte order mark overrides the order that is named here.
            Self::Utf16(bytes) => encoding_rs::UTF_16LE.decode(bytes).0,
        }
    }
}
