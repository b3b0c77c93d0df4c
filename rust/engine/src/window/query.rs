//! A query's distinct unigrams and bigrams, and where a text has them.

use std::hash::Hash;

use foldhash::{HashMap, HashMapExt};

use crate::Language;
use crate::bits::Bits;
use crate::terms::{Lexicon, Term};
use crate::words::Words;

const SLOTS: usize = 4096;

/// Unigrams and bigrams are each numbered in query order, which is the order of scoring.
pub struct Query {
    pub(super) language: Language,
    pub(super) unigrams: HashMap<Term, u32>,
    bigrams: HashMap<(u32, u32), u32>,
    /// Rules out most words without a map look-up.
    slots: Bits,
}

impl Query {
    pub fn new(text: &str, language: Language) -> Self {
        let mut query = Self {
            language,
            unigrams: HashMap::with_capacity(14),
            bigrams: HashMap::with_capacity(14),
            slots: Bits::up_to(SLOTS),
        };
        let mut previous = None;
        Lexicon::with(language, |lexicon| {
            for word in Words::of(text).iter() {
                if let (term, false) = lexicon.look_up(text, word) {
                    query.slots.set(term.slot() % SLOTS, true);
                    let unigram = number(&mut query.unigrams, term);
                    if let Some(first) = previous.replace(unigram) {
                        number(&mut query.bigrams, (first, unigram));
                    }
                }
            }
        });
        query
    }

    #[inline(always)]
    pub(super) fn unigram(&self, term: Term) -> Option<u32> {
        self.slots.contains(term.slot() % SLOTS).then(|| self.unigrams.get(&term).copied())?
    }
}

fn number<K: Hash + Eq>(numbers: &mut HashMap<K, u32>, key: K) -> u32 {
    let next = numbers.len() as u32;
    *numbers.entry(key).or_insert(next)
}

/// For each unigram and bigram of a query, the positions of the words at which it starts.
pub(super) struct Matches<'a> {
    query: &'a Query,
    pub unigrams: Vec<Vec<u32>>,
    pub bigrams: Vec<Vec<u32>>,
    previous: Option<(u32, u32, u32)>,
}

impl<'a> Matches<'a> {
    pub fn new(query: &'a Query) -> Self {
        Self {
            query,
            unigrams: vec![Vec::new(); query.unigrams.len()],
            bigrams: vec![Vec::new(); query.bigrams.len()],
            previous: None,
        }
    }

    /// Takes matches in text order. `rank` is the word's position once stopwords are gone.
    pub fn push(&mut self, unigram: u32, position: u32, rank: u32) {
        self.unigrams[unigram as usize].push(position);
        if let Some((first, start, first_rank)) = self.previous.replace((unigram, position, rank))
            && first_rank + 1 == rank
            && let Some(&bigram) = self.query.bigrams.get(&(first, unigram))
        {
            self.bigrams[bigram as usize].push(start);
        }
    }
}
