//! The analysis of one text, kept so that further queries need not read it.

use foldhash::{HashMap, HashMapExt};

use super::{Matches, Query, Shape, best_bounds};
use crate::bits::{Bits, RankedBits};
use crate::offsets::CharCounter;
use crate::terms::{Lexicon, Term};
use crate::words::Words;
use crate::{Language, Span};

pub struct Index {
    language: Language,
    char_count: usize,
    word_count: usize,
    /// In code points, not bytes.
    words: Words,
    kept: RankedBits,
    /// Sorted. The word positions of `terms[i]` are `positions[bounds[i]..bounds[i + 1]]`.
    terms: Vec<Term>,
    bounds: Vec<u32>,
    positions: Vec<u32>,
}

impl Index {
    pub fn new(text: &str, language: Language) -> Self {
        let byte_words = Words::of(text);
        let (char_count, word_count) = (text.chars().count(), byte_words.starts.count());
        let mut words = Words::none(char_count);
        let mut kept = Bits::up_to(word_count);
        let mut occurrences = HashMap::<Term, Vec<u32>>::new();
        let mut chars = CharCounter::new(text);
        Lexicon::with(language, |lexicon| {
            for (position, word) in byte_words.iter().enumerate() {
                words.starts.set(chars.at(word.start), true);
                words.ends.set(chars.at(word.end), true);
                if let (term, false) = lexicon.look_up(text, word) {
                    kept.set(position, true);
                    occurrences.entry(term).or_default().push(position as u32);
                }
            }
        });

        let mut terms: Vec<Term> = occurrences.keys().copied().collect();
        terms.sort_unstable();
        let mut bounds = vec![0; terms.len() + 1];
        let mut positions = Vec::with_capacity(kept.count());
        for (term, end) in terms.iter().zip(&mut bounds[1..]) {
            positions.extend(&occurrences[term]);
            *end = positions.len() as u32;
        }
        let kept = RankedBits::new(kept);
        Self { language, char_count, word_count, words, kept, terms, bounds, positions }
    }

    /// What [`super::best`] gives for the indexed text.
    pub fn best(&self, query: &str, shape: Shape) -> Span {
        if self.word_count <= shape.size.get() {
            return (0, self.char_count);
        }
        let query = Query::new(query, self.language);
        let mut found = Vec::new();
        for (term, &unigram) in &query.unigrams {
            if let Ok(i) = self.terms.binary_search(term) {
                let own = &self.positions[self.bounds[i] as usize..self.bounds[i + 1] as usize];
                found.extend(own.iter().map(|&position| (position, unigram)));
            }
        }
        found.sort_unstable_by_key(|&(position, _)| position);
        let mut matches = Matches::new(&query);
        for (position, unigram) in found {
            matches.push(unigram, position, self.kept.rank(position as usize));
        }
        best_bounds(&self.words, self.word_count, &self.kept, &matches, shape)
    }

    pub fn heap_bytes(&self) -> usize {
        self.words.starts.heap_bytes()
            + self.words.ends.heap_bytes()
            + self.kept.heap_bytes()
            + self.terms.capacity() * size_of::<Term>()
            + (self.bounds.capacity() + self.positions.capacity()) * size_of::<u32>()
    }
}
