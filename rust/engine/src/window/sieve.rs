//! Settles most words of an English text by their first bytes alone, with no branch.

use super::Query;
use crate::bits::ones;
use crate::words::Words;

/// `alyze` keeps its list private. A test asks it about every word that could be on it.
const STOPWORDS: [&str; 33] = [
    "a", "an", "and", "are", "as", "at", "be", "but", "by", "for", "if", "in", "into", "is", "it",
    "no", "not", "of", "on", "or", "such", "that", "the", "their", "then", "there", "these",
    "they", "this", "to", "was", "will", "with",
];
/// Gives each stopword a top byte of its own.
const MULTIPLIER: u64 = 0x91B7_584A_2265_B1F5;
const OPENING_BYTES: usize = 7;
const EACH_BYTE: u64 = u64::MAX / 0xFF;

/// The openings of a query's words.
pub struct Sieve([bool; 4096]);

/// What is known of the words that start in one 64-byte block.
pub struct Sifted {
    /// Bit `i` is set unless the block's `i`th word is known to be a stopword.
    pub kept: u64,
    /// Bit `i` is set if a word that needs a closer look starts at the block's `i`th byte.
    pub unsettled: u64,
}

impl Sieve {
    pub fn new(query: &Query) -> Self {
        let mut wanted = [false; 4096];
        for term in query.unigrams.keys() {
            wanted[hash(opening(term.first_bytes(), term.len())) >> 4] = true;
        }
        Self(wanted)
    }

    #[inline(always)]
    pub fn sift(&self, text: &str, words: &Words, block: usize) -> Sifted {
        let starts = words.starts.blocks[block];
        let Some(bytes) = text.as_bytes()[block * 64..].first_chunk::<72>() else {
            return Sifted {
                kept: !u64::MAX.unbounded_shl(starts.count_ones()),
                unsettled: starts,
            };
        };
        let ends = &words.ends.blocks[block..];
        let last_bytes = (u128::from(ends[1]) << 64 | u128::from(ends[0])) >> 1;

        let (mut kept, mut unsettled, mut place) = (0, 0, 1);
        for bit in ones(starts).map(|bit| bit % 64) {
            let first_bytes = u64::from_le_bytes(*bytes[bit..].first_chunk().expect("8 spare"));
            let length = ((last_bytes >> bit) as u64 | 1 << OPENING_BYTES).trailing_zeros() + 1;
            let opening = opening(first_bytes, length as usize);
            let is_beyond_ascii = opening & (EACH_BYTE * 0x80) != 0;
            kept |= place * u64::from(!is_stopword(opening));
            unsettled |= u64::from(is_beyond_ascii | self.0[hash(opening) >> 4]) << bit;
            place <<= 1;
        }
        Sifted { kept, unsettled }
    }
}

/// Among the ASCII characters of words, setting one bit confuses only a letter's two cases.
#[inline(always)]
fn opening(first_bytes: u64, length: usize) -> u64 {
    (first_bytes | (EACH_BYTE * 0x20)) & u64::MAX >> (64 - 8 * length.min(OPENING_BYTES))
}

/// Sixteen bits.
#[inline(always)]
const fn hash(opening: u64) -> usize {
    (opening.wrapping_mul(MULTIPLIER) >> 48) as usize
}

#[inline(always)]
fn is_stopword(opening: u64) -> bool {
    static BY_HASH: [u64; 256] = {
        let (mut table, mut i) = ([0; 256], 0);
        while i < STOPWORDS.len() {
            table[hash(packed(STOPWORDS[i])) >> 8] = packed(STOPWORDS[i]);
            i += 1;
        }
        table
    };
    BY_HASH[hash(opening) >> 8] == opening
}

const fn packed(word: &str) -> u64 {
    let mut bytes = [0; 8];
    bytes.split_at_mut(word.len()).0.copy_from_slice(word.as_bytes());
    u64::from_le_bytes(bytes)
}

#[test]
fn the_stopwords_are_those_of_alyze() {
    fn check_extensions(word: &mut String, english: crate::Language) {
        for letter in 'a'..='z' {
            word.push(letter);
            assert_eq!(is_stopword(packed(word)), english.is_stopword(word), "{word}");
            if word.len() < english.longest_stopword() {
                check_extensions(word, english);
            }
            word.pop();
        }
    }
    check_extensions(&mut String::new(), crate::Language::named("english").unwrap());
}
