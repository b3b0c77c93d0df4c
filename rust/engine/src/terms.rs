//! Turns words into lowercased terms and tells which are stopwords, with no allocation per word.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::language::{Language, analyze};
use crate::pool::Pool;

/// A lowercased word: up to 15 bytes under their count, or else its first bytes and a hash.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u128);

impl Term {
    const INLINE: usize = 15;
    const SLOTS: usize = 1 << 14;

    fn of_lowercase(word: &str) -> Self {
        let mut bytes = [0; 16];
        let head = word.len().min(Self::INLINE);
        bytes[..head].copy_from_slice(&word.as_bytes()[..head]);
        if word.len() > Self::INLINE {
            let hash = foldhash::quality::FixedState::default().hash_one(word);
            bytes[7..15].copy_from_slice(&hash.to_le_bytes());
        }
        bytes[15] = word.len().min(Self::INLINE + 1) as u8;
        Self(u128::from_le_bytes(bytes))
    }

    /// Loads and lowercases a short ASCII word whole, without a loop over its bytes.
    #[inline]
    fn of_short_ascii(text: &str, word: &Range<usize>) -> Option<Self> {
        const EACH_BYTE: u128 = u128::MAX / 0xFF;
        let bytes = short_bytes(text, word)?;
        if bytes & (EACH_BYTE * 0x80) != 0 {
            return None;
        }
        let from_a = bytes + EACH_BYTE * u128::from(0x80 - b'A');
        let past_z = bytes + EACH_BYTE * u128::from(0x7F - b'Z');
        let capitals = from_a & !past_z & (EACH_BYTE * 0x80);
        Some(Self(bytes | capitals >> 2 | (word.len() as u128) << 120))
    }

    pub fn len(self) -> usize {
        (self.0 >> 120) as usize
    }

    pub fn first_bytes(self) -> u64 {
        self.0 as u64
    }

    /// A cheap hash.
    #[inline]
    pub fn slot(self) -> usize {
        let folded = self.0 as u64 ^ (self.0 >> 64) as u64;
        (folded.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - Self::SLOTS.ilog2())) as usize
    }
}

/// A word of up to 15 bytes in one load, unless it is too near the end of the text for that.
#[inline(always)]
pub fn short_bytes(text: &str, word: &Range<usize>) -> Option<u128> {
    static FIRST_BYTES: [u128; 16] = {
        let (mut masks, mut count) = ([0; 16], 0);
        while count < 16 {
            masks[count] = (1 << (8 * count)) - 1;
            count += 1;
        }
        masks
    };
    let loaded = u128::from_le_bytes(*text.as_bytes()[word.start..].first_chunk()?);
    Some(loaded & FIRST_BYTES.get(word.end - word.start)?)
}

/// The answers that `alyze` gave for one language.
pub struct Lexicon {
    language: Language,
    longest_stopword: usize,
    /// The last term seen in each slot, with [`Self::STOPWORD`] set if it is one.
    verdicts: Box<[u128; Term::SLOTS]>,
    lowercase: String,
}

impl Lexicon {
    const STOPWORD: u128 = 1 << 127;

    pub fn with<T>(language: Language, work: impl FnOnce(&mut Self) -> T) -> T {
        static ALL: [Pool<Lexicon>; Language::COUNT] = [const { Pool::new() }; Language::COUNT];
        let empty = || Self {
            language,
            longest_stopword: language.longest_stopword(),
            verdicts: vec![0; Term::SLOTS].try_into().expect("sized to fit"),
            lowercase: String::new(),
        };
        ALL[language.index()].lend(empty, work)
    }

    /// The term for a word of `text`, and whether it is a stopword.
    #[inline(always)]
    pub fn look_up(&mut self, text: &str, word: Range<usize>) -> (Term, bool) {
        let term = match Term::of_short_ascii(text, &word) {
            Some(term) => term,
            None => self.term_of(&text[word.clone()]),
        };
        if term.len() > self.longest_stopword {
            return (term, false);
        }
        let verdict = &mut self.verdicts[term.slot()];
        if *verdict & !Self::STOPWORD != term.0 {
            let is_stopword = self.language.is_stopword(&text[word]);
            *verdict = term.0 | if is_stopword { Self::STOPWORD } else { 0 };
        }
        (term, *verdict & Self::STOPWORD != 0)
    }

    #[inline(never)]
    fn term_of(&mut self, word: &str) -> Term {
        if word.chars().all(is_known_lowercase) {
            return Term::of_lowercase(word);
        }
        self.lowercase.clear();
        word.chars().for_each(|c| push_lowercase(c, &mut self.lowercase));
        let term = Term::of_lowercase(&self.lowercase);
        // One giant word must not stay allocated for the life of the process.
        if self.lowercase.capacity() > 1024 {
            self.lowercase = String::new();
        }
        term
    }
}

/// Each character's lower case, or zero until asked. No character past these planes has case.
static LOWERCASE: [AtomicU32; 0x20000] = [const { AtomicU32::new(0) }; 0x20000];

fn is_known_lowercase(c: char) -> bool {
    LOWERCASE.get(c as usize).is_some_and(|lower| lower.load(Relaxed) == u32::from(c))
}

/// Lowercases as `alyze` does, whichever Unicode version this compiler has.
#[inline]
fn push_lowercase(c: char, out: &mut String) {
    let Some(known) = LOWERCASE.get(c as usize) else { return out.push(c) };
    if let Some(lower) = char::from_u32(known.load(Relaxed)).filter(|&lower| lower != '\0') {
        return out.push(lower);
    }
    let start = out.len();
    analyze(c.encode_utf8(&mut [0; 4]), None, |lower| out.push_str(lower));
    if out.len() == start {
        out.push(c);
    }
    let mut lower = out[start..].chars();
    if let (Some(only), None) = (lower.next(), lower.next()) {
        known.store(only.into(), Relaxed);
    }
}

#[test]
fn every_character_lowercases_as_in_alyze() {
    Lexicon::with(Language::named("generic").unwrap(), |lexicon| {
        for c in '\0'..=char::MAX {
            let text = format!("A{c}z{:16}", "");
            let mut expected = Vec::new();
            analyze(&text, None, |word| expected.push(Term::of_lowercase(word)));
            let words = crate::words::Words::by_full_rules(&text);
            assert!(words.iter().map(|word| lexicon.look_up(&text, word).0).eq(expected), "{c:?}");
        }
    });
}
