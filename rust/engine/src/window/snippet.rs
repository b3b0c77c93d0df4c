//! The window that a model is shown: strides of a fifth, and a bound on its characters.

use std::num::NonZeroUsize;

use super::narrow::narrow;
use super::{Index, Query, Shape, best};
use crate::{Language, Span};

const MAX_CHARS_PER_WORD: usize = 80;

/// For each text, its best `size` words, cut down where they cover a great many characters.
pub fn snippets(query: &str, texts: &[&str], size: NonZeroUsize, language: Language) -> Vec<Span> {
    let terms = Query::new(query, language);
    let snippet = |text: &&str| {
        let (start, end) = best(&terms, text, shape(size));
        if end - start <= max_chars(size) {
            return (start, end);
        }
        let byte = |offset| text.char_indices().nth(offset).map_or(text.len(), |(at, _)| at);
        let (low, high) = narrow(query, &text[byte(start)..byte(end)], max_chars(size), language);
        (start + low, start + high)
    };
    texts.iter().map(snippet).collect()
}

impl Index {
    /// What [`snippets`] gives, unless that takes a cut, for which the text is needed.
    pub fn snippet(&self, query: &str, size: NonZeroUsize) -> Option<Span> {
        Some(self.best(query, shape(size))).filter(|(start, end)| end - start <= max_chars(size))
    }
}

fn shape(size: NonZeroUsize) -> Shape {
    Shape { size, stride: NonZeroUsize::new(size.get() / 5).unwrap_or(NonZeroUsize::MIN) }
}

fn max_chars(size: NonZeroUsize) -> usize {
    size.get().saturating_mul(MAX_CHARS_PER_WORD)
}
