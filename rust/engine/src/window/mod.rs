//! The run of a fixed number of words that best matches a query, by unigram and bigram BM25.

mod bm25;
mod index;
mod narrow;
mod query;
mod scan;
mod sieve;
mod snippet;

use std::num::NonZeroUsize;

use fearless_simd::dispatch;

use crate::Span;
use crate::bits::RankedBits;
use crate::cpu;
use crate::offsets::CharCounter;
use crate::words::Words;
pub use index::Index;
use query::Matches;
pub use query::Query;
pub use snippet::snippets;

/// How many words a window holds, and how many lie between the starts of two.
#[derive(Clone, Copy)]
pub struct Shape {
    pub size: NonZeroUsize,
    pub stride: NonZeroUsize,
}

/// The best window of `text`, or all of it if it is no longer than one.
pub fn best(query: &Query, text: &str, shape: Shape) -> Span {
    let words = Words::of(text);
    let word_count = words.starts.count();
    let mut chars = CharCounter::new(text);
    if word_count <= shape.size.get() {
        return (0, chars.at(text.len()));
    }

    let (kept, matches) = scan::read(query, text, &words, word_count);
    let (start, end) = best_bounds(&words, word_count, &RankedBits::new(kept), &matches, shape);
    (chars.at(start), chars.at(end))
}

/// Where the best window starts and ends, in the units of `words`.
fn best_bounds(
    words: &Words,
    word_count: usize,
    kept: &RankedBits,
    matches: &Matches,
    shape: Shape,
) -> (usize, usize) {
    // What is inlined here can count and find bits with single instructions.
    dispatch!(cpu::level(), _ => {
        let first = bm25::best_start(word_count, kept, matches, shape);
        (words.starts.nth(first), words.ends.nth(first + shape.size.get() - 1))
    })
}
