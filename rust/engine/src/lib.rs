//! Chooses the parts of a text that answer a query.
//!
//! [`window`] finds one run of a fixed number of words; [`passages`] spends a budget on whole
//! sentences across several texts. Both answer in code points. Texts must be under 4 GiB.

mod bits;
pub mod cpu;
mod language;
mod offsets;
pub mod passages;
mod pool;
mod terms;
pub mod window;
pub mod words;

pub use language::Language;

/// A half-open range of code points.
pub type Span = (usize, usize);
