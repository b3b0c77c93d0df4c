//! Reduces words to what they have in common with their other spellings and inflections.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};

use super::fillers::is_filler;
use super::irregular::base_form;
use super::sieve::Opening;
use super::spelling::{fold, parts, without_accents, without_clitics};
use crate::Language;
use crate::passages::cost::syllable_cost;
use crate::pool::Pool;
use crate::terms::short_bytes;

/// Words that share this many letters are likely to be related.
const ROOT_LETTERS: usize = 5;
/// Longer words are matched by their opening.
const MAX_WORD_BYTES: usize = 96;
/// Keeps a vocabulary under 4 MB.
const MAX_REMEMBERED: usize = 56_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Word,
    /// A syllable, in a script whose words have no edges that we can find without a dictionary.
    /// It says this much of a word.
    Syllable(f32),
}

#[derive(Clone, Copy)]
pub struct Atom {
    pub kind: Kind,
    /// As written, which is the same in every language.
    pub word: u64,
    pub stem: u64,
    pub root: u64,
    pub opening: Opening,
}

/// The words that have been reduced in one language.
pub struct Vocabulary {
    language: Language,
    /// By [`fingerprint`].
    known: HashMap<u64, Range<u32>>,
    atoms: Vec<Atom>,
}

impl Vocabulary {
    pub fn with<T>(language: Language, work: impl FnOnce(&mut Self) -> T) -> T {
        static ALL: [Pool<Vocabulary>; Language::COUNT] = [const { Pool::new() }; Language::COUNT];
        // Room that is never written takes no memory, whereas growing leaves copies behind.
        let room = MAX_REMEMBERED + MAX_WORD_BYTES;
        let empty =
            || Self { language, known: HashMap::default(), atoms: Vec::with_capacity(room) };
        ALL[language.index()].lend(empty, work)
    }

    /// None for a word that matches nothing, such as a stopword.
    #[inline(always)]
    pub fn atoms(&mut self, text: &str, word: Range<usize>) -> &[Atom] {
        let key = fingerprint(text, &word);
        let range = self.known.get(&key).cloned().unwrap_or_else(|| self.learn(key, &text[word]));
        &self.atoms[range.start as usize..range.end as usize]
    }

    #[cold]
    fn learn(&mut self, key: u64, word: &str) -> Range<u32> {
        if self.atoms.len().max(self.known.len()) >= MAX_REMEMBERED {
            self.known.clear();
            self.atoms.clear();
        }
        let start = self.atoms.len() as u32;
        let end = (0..=MAX_WORD_BYTES).rfind(|&at| word.is_char_boundary(at)).unwrap_or(0);
        let folded = fold(&word[..end]);
        if folded.chars().any(|c| syllable_cost(c).is_some()) {
            self.push_syllables(&folded);
        } else {
            self.push_word(&folded);
            for part in parts(&word[..end]) {
                self.push_word(&fold(part));
            }
        }
        let range = start..self.atoms.len() as u32;
        self.known.insert(key, range.clone());
        range
    }

    /// Korean joins particles to names and numbers too, as in `NFL은`.
    fn push_syllables(&mut self, folded: &str) {
        let mut rest = folded;
        while let Some(first) = rest.chars().next() {
            let cost = syllable_cost(first);
            let ends_part = |c: char| syllable_cost(c).is_some() || cost.is_some() && c.is_ascii();
            let tail = rest[first.len_utf8()..].trim_start_matches(|c| !ends_part(c));
            let part = &rest[..rest.len() - tail.len()];
            match cost {
                Some(cost) => {
                    let (kind, stem) = (Kind::Syllable(cost), hash(part));
                    self.atoms.push(Atom {
                        kind,
                        word: stem,
                        stem,
                        root: stem,
                        opening: Opening::of(part, self.language),
                    });
                }
                None => self.push_word(part),
            }
            rest = tail;
        }
    }

    fn push_word(&mut self, folded: &str) {
        let word = base_form(self.language, without_clitics(folded));
        if is_filler(self.language, word) {
            return;
        }
        // These can be told by their script, whatever the setting.
        let stemmer = match word.chars().next() {
            Some('а'..='я' | 'ё') => Some(Algorithm::Russian),
            Some('α'..='ω' | 'ά'..='ί') => Some(Algorithm::Greek),
            _ => self.language.stemmer(),
        };
        let stem = stemmer.map_or(word.into(), |algorithm| Stemmer::create(algorithm).stem(word));
        let stem = without_accents(&stem);
        let letters = if stem.starts_with(char::is_numeric) { usize::MAX } else { ROOT_LETTERS };
        let root: String = without_accents(word).chars().take(letters).collect();
        let opening = Opening::of(&stem, self.language);
        self.atoms.push(Atom {
            kind: Kind::Word,
            word: hash(folded),
            stem: hash(&stem),
            root: hash(&root),
            opening,
        });
    }
}

/// A key that is small, and needs no string comparison.
#[inline(always)]
fn fingerprint(text: &str, word: &Range<usize>) -> u64 {
    let padded = || {
        let mut bytes = [0; 16];
        bytes[..15].get_mut(..word.len())?.copy_from_slice(&text.as_bytes()[word.clone()]);
        Some(u128::from_le_bytes(bytes))
    };
    match short_bytes(text, word).or_else(padded) {
        Some(bytes) => hash(bytes | (word.len() as u128) << 120),
        None => hash(&text[word.clone()]),
    }
}

fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}
