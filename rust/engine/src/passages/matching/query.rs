//! What a query and a text can share: stems, roots, and runs of two or three.

use std::ops::Range;

use foldhash::HashMap;

use super::atoms::{Atom, Kind, Vocabulary};
use super::fillers::asks_for_summary;
use super::sieve::Sieve;
use super::spelling::past_hyphen;
use crate::bits::Bits;
use crate::words::Words;

const SLOTS: usize = 8192;

// The weight of each kind of match, where a shared stem is 1.
const ROOT: f32 = 0.75;
const WORD_PAIR: f32 = 0.3;
const SYLLABLE: f32 = 0.5;
const SYLLABLE_TRIPLE: f32 = 0.15;

#[derive(Clone, Copy, PartialEq)]
pub enum Strength {
    /// A word, or two syllables.
    Word,
    /// A word's first letters, or one syllable.
    Part,
    Phrase,
}

#[derive(Clone, Copy)]
pub struct Term {
    pub strength: Strength,
    pub weight: f32,
}

/// Turns a stream of words into keys, each for one term.
#[derive(Default)]
pub struct Reader {
    previous: Option<Atom>,
    previous_pair: Option<u64>,
    joined: String,
}

impl Reader {
    pub fn forget(&mut self) {
        (self.previous, self.previous_pair) = (None, None);
    }

    /// `emit` gets a key, a name for its term that is the same in every language, and the term.
    #[inline(always)]
    pub fn read(
        &mut self,
        (text, words): (&str, &Words),
        word: Range<usize>,
        vocabulary: &mut Vocabulary,
        mut emit: impl FnMut(u64, u64, Term),
    ) {
        for &atom in vocabulary.atoms(text, word.clone()) {
            self.read_atom(atom, &mut emit);
        }
        if let Some(whole) = self.mended((text, words), &word, vocabulary) {
            emit(whole.stem, whole.word, Term { strength: Strength::Word, weight: 1.0 });
        }
    }

    /// A word and the next as one, if a hyphen is between them.
    #[inline(always)]
    fn mended(
        &mut self,
        (text, words): (&str, &Words),
        word: &Range<usize>,
        vocabulary: &mut Vocabulary,
    ) -> Option<Atom> {
        let start = past_hyphen(text, word).filter(|&at| words.starts.contains(at))?;
        self.joined.clear();
        self.joined.extend([&text[word.clone()], &text[words.starting_at(start)]]);
        vocabulary.atoms(&self.joined, 0..self.joined.len()).first().copied()
    }

    #[inline(always)]
    fn read_atom(&mut self, atom: Atom, emit: &mut impl FnMut(u64, u64, Term)) {
        let mut emit = |key, name, strength, weight| emit(key, name, Term { strength, weight });
        let previous = self.previous.replace(atom);
        let pair = previous.map(|previous| join(previous.root, atom.root));
        let previous_pair = std::mem::replace(&mut self.previous_pair, pair);
        match atom.kind {
            Kind::Word => {
                emit(atom.stem, atom.word, Strength::Word, 1.0);
                emit(!atom.root, !atom.root, Strength::Part, ROOT);
                pair.inspect(|&pair| emit(pair, pair, Strength::Phrase, WORD_PAIR));
            }
            // A syllable says as much as it costs: a Han character more than a Thai letter.
            Kind::Syllable(cost) => {
                emit(atom.stem, atom.stem, Strength::Part, SYLLABLE * cost);
                pair.inspect(|&pair| emit(pair, pair, Strength::Word, cost));
                let triple = previous_pair.map(|pair| join(pair, atom.stem));
                triple.inspect(|&triple| emit(triple, triple, Strength::Phrase, SYLLABLE_TRIPLE));
            }
        }
    }
}

fn join(first: u64, second: u64) -> u64 {
    first.rotate_left(23).wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ second
}

/// A query's distinct terms, numbered in order, and their keys in one language.
pub struct Query {
    numbers: HashMap<u64, u32>,
    /// Rules out most keys without a map look-up.
    slots: Bits,
    pub sieve: Sieve,
}

/// The terms of a query in every language that it has been read in.
#[derive(Default)]
pub struct Terms {
    numbers: HashMap<u64, u32>,
    pub all: Vec<Term>,
}

impl Query {
    pub fn new(text: &str, vocabulary: &mut Vocabulary, terms: &mut Terms) -> Self {
        let numbers = HashMap::with_capacity_and_hasher(48, Default::default());
        let mut query = Self { numbers, slots: Bits::up_to(SLOTS), sieve: Sieve::new() };
        let words = Words::of(text);
        let meaningful =
            words.iter().filter(|word| !vocabulary.atoms(text, word.clone()).is_empty());
        if asks_for_summary(text, meaningful.map(|word| &text[word])) {
            return query;
        }
        let mut reader = Reader::default();
        for word in words.iter() {
            for atom in vocabulary.atoms(text, word.clone()) {
                query.sieve.admit(atom.opening);
            }
            // The first half of `e-mail` or `on-line` does not admit the whole.
            if let Some(whole) = reader.mended((text, &words), &word, vocabulary) {
                query.sieve.admit(whole.opening);
            }
            reader.read((text, &words), word, vocabulary, |key, name, term| {
                query.slots.set(key as usize % SLOTS, true);
                query.numbers.entry(key).or_insert_with(|| {
                    *terms.numbers.entry(name).or_insert_with(|| {
                        terms.all.push(term);
                        terms.all.len() as u32 - 1
                    })
                });
            });
        }
        query
    }

    #[inline(always)]
    pub fn number(&self, key: u64) -> Option<usize> {
        let may_be_ours = self.slots.contains(key as usize % SLOTS);
        may_be_ours.then(|| self.numbers.get(&key).map(|&number| number as usize))?
    }
}
