//! Finds the word-like UAX #29 segments of a text, exactly as `alyze` does.
//!
//! Most text needs only the simplest rules, which apply to 64 bytes at once as bit masks. The
//! stretch around any character that needs more is then handed to `alyze`.

mod classes;
mod masks;

use std::ops::Range;

use fearless_simd::{Simd, dispatch};

use crate::bits::{Bits, ones};
use crate::cpu;
use classes::{Class, class_of};

/// The byte offsets at which words start and end.
#[derive(Debug, PartialEq, Eq)]
pub struct Words {
    pub(crate) starts: Bits,
    pub(crate) ends: Bits,
}

impl Words {
    pub fn of(text: &str) -> Self {
        let mut words = Self::none(text.len());
        let complex = dispatch!(cpu::level(), simd => words.apply_simple_rules(simd, text));
        let mut done = 0;
        for at in complex.iter() {
            if at >= done {
                let start = (done..at).rfind(|&cut| is_safe_cut(text, cut)).unwrap_or(done);
                done = (at..text.len()).find(|&cut| is_safe_cut(text, cut)).unwrap_or(text.len());
                words.starts.clear(start..done);
                words.ends.clear(start + 1..done + 1);
                words.apply_full_rules(text, start..done);
            }
        }
        words
    }

    /// The same result from `alyze` alone, for tests and fuzzers to compare with.
    pub fn by_full_rules(text: &str) -> Self {
        let mut words = Self::none(text.len());
        words.apply_full_rules(text, 0..text.len());
        words
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Range<usize>> {
        self.starts.iter().zip(self.ends.iter()).map(|(start, end)| start..end)
    }

    #[inline]
    pub(crate) fn starting_at(&self, start: usize) -> Range<usize> {
        start..self.ends.iter_from(start + 1).next().expect("every word ends")
    }

    pub(crate) fn none(text_length: usize) -> Self {
        Self { starts: Bits::up_to(text_length), ends: Bits::up_to(text_length) }
    }

    /// Returns the positions of the characters that these rules do not cover.
    #[inline(always)]
    fn apply_simple_rules(&mut self, simd: impl Simd, text: &str) -> Bits {
        let mut complex = Bits::up_to(text.len());
        let (blocks, rest) = text.as_bytes().as_chunks::<64>();
        let mut last_block = [0; 64];
        last_block[..rest.len()].copy_from_slice(rest);

        // These are twice a block wide, as a character can spill into the next block.
        let (mut in_word, mut solo_ends) = (0u128, 0u128);
        let mut last_in_word = 0;
        for (index, block) in blocks.iter().chain([&last_block]).enumerate() {
            let masks = masks::classify(simd, block);
            let base = index * 64;
            in_word = in_word >> 64 | u128::from(masks.alphanumeric);
            solo_ends >>= 64;
            let mut solo_starts = 0;
            complex.blocks[index] = masks.underscore;
            for bit in ones(masks.lead) {
                let c = text[base + bit..].chars().next().expect("a lead byte starts a character");
                let bytes = ((1 << c.len_utf8()) - 1) << bit;
                match class_of(c) {
                    Class::Letter | Class::Digit => in_word |= bytes,
                    Class::Solo => {
                        solo_starts |= 1 << bit;
                        solo_ends |= 1 << (bit + c.len_utf8());
                    }
                    Class::Complex => complex.blocks[index] |= 1 << bit,
                    Class::Separator => {}
                    _ if joins_neighbours(text, base + bit) => in_word |= bytes,
                    _ => {}
                }
            }

            let mut word = in_word as u64;
            // What follows the last byte is in the next block, so assume that it is a word.
            let enclosed = masks.mid & (word << 1 | last_in_word) & (word >> 1 | 1 << 63);
            for bit in ones(enclosed) {
                word |= u64::from(joins_neighbours(text, base + bit)) << bit;
            }
            let after_word = word << 1 | last_in_word;
            self.starts.blocks[index] = word & !after_word | solo_starts;
            self.ends.blocks[index] = after_word & !word | solo_ends as u64;
            last_in_word = word >> 63;
        }
        complex
    }

    fn apply_full_rules(&mut self, text: &str, stretch: Range<usize>) {
        let base = stretch.start;
        let mut start = base;
        alyze::uax29::word::tokenize(&text[stretch], Default::default(), |end, properties| {
            self.starts.set(start, properties.is_word_like());
            self.ends.set(base + end, properties.is_word_like());
            start = base + end;
            true
        });
    }
}

/// Whether the character at `at` is inside a word, as in `can't` and `3.14`.
fn joins_neighbours(text: &str, at: usize) -> bool {
    let before = text[..at].chars().next_back().map(class_of);
    let mut rest = text[at..].chars().map(class_of);
    matches!(
        (before, rest.next(), rest.next()),
        (Some(Class::Letter), Some(Class::MidLetter | Class::MidBoth), Some(Class::Letter))
            | (Some(Class::Digit), Some(Class::MidDigit | Class::MidBoth), Some(Class::Digit))
    )
}

/// Whether no rule looks across this offset.
fn is_safe_cut(text: &str, at: usize) -> bool {
    match text.as_bytes()[at] {
        b'\n' => true,
        // A run of spaces is one segment, and a mark after it can make that segment a word.
        b' ' => !text[..at].ends_with(char::is_whitespace),
        _ => false,
    }
}
