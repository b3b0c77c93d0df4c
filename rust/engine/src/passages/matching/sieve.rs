//! Rules out most words of a text by their first three bytes, without reducing them.

use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::u8x64;
use foldhash::HashMap;

use super::irregular::BASES;
use crate::Language;
use crate::bits::{Bits, ones};
use crate::words::Words;

/// The first letters that the ASCII inflections of a stem share, with zeros where they may differ.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Opening([u8; 3]);

impl Opening {
    pub fn of(stem: &str, language: Language) -> Self {
        // A stemmer may have changed the last of three letters, as from `try` to `tri`.
        let is_settled =
            stem.len() > 3 || language == Language::ENGLISH && !stem.ends_with(['e', 'i', 'y']);
        let length = stem.len().min(if is_settled { 3 } else { 2 });
        Self(std::array::from_fn(|at| if at < length { stem.as_bytes()[at] } else { 0 }))
    }
}

/// For five bits of each of two bytes, a bit for five of the third.
pub struct Sieve([u32; 1024]);

impl Sieve {
    pub fn new() -> Self {
        Self([0; 1024])
    }

    pub fn admit(&mut self, opening: Opening) {
        static IRREGULAR: LazyLock<HashMap<Opening, Vec<Opening>>> = LazyLock::new(|| {
            let mut forms = HashMap::<_, Vec<_>>::default();
            for (form, base) in BASES.iter() {
                let bytes = std::array::from_fn(|at| form.as_bytes()[at]);
                forms.entry(Opening::of(base, Language::ENGLISH)).or_default().push(Opening(bytes));
            }
            forms
        });
        for Opening([a, b, c]) in
            IRREGULAR.get(&opening).into_iter().flatten().copied().chain([opening])
        {
            let rows = if b == 0 { row(a, 0)..=row(a, 31) } else { row(a, b)..=row(a, b) };
            self.0[rows]
                .iter_mut()
                .for_each(|bits| *bits |= if c == 0 { u32::MAX } else { 1 << (c & 31) });
        }
    }

    /// The starts of the words that may match: those that open as a query's word does, and any
    /// with more to it than plain letters.
    #[inline(always)]
    pub fn sift(&self, simd: impl Simd, text: &str, words: &Words) -> Bits {
        let mut kept = Bits::up_to(text.len());
        let mut last_start = 0;
        for (index, (&starts, &ends)) in
            words.starts.blocks.iter().zip(&words.ends.blocks).enumerate()
        {
            let rest = &text.as_bytes()[index * 64..];
            let mut padded;
            let bytes: &[u8; 66] = match rest.first_chunk() {
                Some(bytes) => bytes,
                None => {
                    padded = [0; 66];
                    padded[..rest.len()].copy_from_slice(rest);
                    &padded
                }
            };
            let block = u8x64::load_array_ref(simd, bytes.first_chunk().expect("64 of 66"));
            let beyond_ascii = block.simd_ge(0xC0).to_bitmask();
            let joiners = block.simd_eq(b'_')
                | block.simd_eq(b'\'')
                | block.simd_eq(b'.')
                | block.simd_eq(b':');
            // In a number, or in a word that is all capitals, no new word starts.
            let next = u8x64::load_array_ref(simd, bytes[1..].first_chunk().expect("64 of 65"));

            let capitals = (block - b'A').simd_le(25).to_bitmask();
            let before_small = (next - b'a').simd_le(25).to_bitmask();
            let humps = capitals & (!(capitals << 1) | before_small);
            let in_number = (block.simd_eq(b'.') & (next - b'0').simd_le(9)).to_bitmask();
            let inner = (joiners.to_bitmask() & !in_number | humps) & !ends;
            let hyphens = block.simd_eq(b'-').to_bitmask() & ends;

            let mut found = starts & (beyond_ascii | block.simd_eq(b'_').to_bitmask());
            for bit in ones(starts & !beyond_ascii).map(|bit| bit % 64) {
                let bits = self.0[row(bytes[bit], bytes[bit + 1])];
                found |= u64::from(bits >> (bytes[bit + 2] & 31) & 1) << bit;
            }
            for bit in ones((beyond_ascii | inner | hyphens) & !starts) {
                match (starts & !(u64::MAX << bit)).checked_ilog2() {
                    Some(start) => found |= 1 << start,
                    None => kept.set(last_start, words.starts.contains(last_start)),
                }
            }
            kept.blocks[index] |= found;
            last_start = starts.checked_ilog2().map_or(last_start, |bit| index * 64 + bit as usize);
        }
        kept
    }
}

#[inline(always)]
fn row(first: u8, second: u8) -> usize {
    usize::from(first & 31) << 5 | usize::from(second & 31)
}
