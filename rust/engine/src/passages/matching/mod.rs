//! Finds which pieces hold each term of the query.

mod atoms;
mod detection;
mod fillers;
mod irregular;
mod query;
mod sieve;
mod spelling;

use fearless_simd::dispatch;

use super::pieces::Pieces;
use crate::{Language, cpu};
use atoms::Vocabulary;
use query::{Query, Reader, Terms};
pub use query::{Strength, Term};

/// Two words are a phrase with up to this many bytes between them, enough for ` of the `.
const PHRASE_GAP_BYTES: usize = 9;

pub struct Matches {
    pub terms: Vec<Term>,
    /// For each term, the pieces that hold it, in order.
    pub holders: Vec<Vec<u32>>,
    pub asks_for_number: bool,
}

impl Matches {
    /// With no `language`, each text's own is detected.
    pub fn new(query: &str, pieces: &Pieces, language: Option<Language>) -> Self {
        let (mut terms, mut holders) = (Terms::default(), Vec::new());
        let mut queries: Vec<(Language, Query)> = Vec::new();
        for (number, meter) in pieces.meters.iter().enumerate() {
            let language = language.unwrap_or_else(|| detection::language_of(meter));
            Vocabulary::with(language, |vocabulary| {
                let place =
                    queries.iter().position(|known| known.0 == language).unwrap_or_else(|| {
                        queries.push((language, Query::new(query, vocabulary, &mut terms)));
                        queries.len() - 1
                    });
                holders.resize(terms.all.len(), Vec::new());
                read(pieces, number, &queries[place].1, vocabulary, &mut holders);
            });
        }
        Self { terms: terms.all, holders, asks_for_number: fillers::asks_for_number(query) }
    }

    /// Whether any word of the query is in some of `count` pieces and not in most of them.
    pub fn point_somewhere(&self, count: usize) -> bool {
        let has_words = self.terms.iter().any(|term| term.strength == Strength::Word);
        self.terms.iter().zip(&self.holders).any(|(term, holders)| {
            (term.strength == Strength::Word || !has_words)
                && (1..=(count / 2).max(4)).contains(&holders.len())
        })
    }
}

fn read(
    pieces: &Pieces,
    text: usize,
    query: &Query,
    vocabulary: &mut Vocabulary,
    holders: &mut [Vec<u32>],
) {
    let (meter, mut place) = (&pieces.meters[text], pieces.of_text[text].start);
    let candidates =
        dispatch!(cpu::level(), simd => query.sieve.sift(simd, meter.text, &meter.words));
    let (mut reader, mut last_end) = (Reader::default(), 0);
    for start in candidates.iter() {
        while pieces.all[place].range().end <= start && place + 1 < pieces.of_text[text].end {
            place += 1;
            reader.forget();
        }
        if !pieces.all[place].kind.is_content() {
            continue;
        }
        let word = meter.words.starting_at(start);
        let gap = &meter.text.as_bytes()[std::mem::replace(&mut last_end, word.end)..start];
        if gap.len()
            > PHRASE_GAP_BYTES
                + usize::from(gap.len() == PHRASE_GAP_BYTES + 1 && gap.contains(&b'\r'))
        {
            reader.forget();
        }
        reader.read((meter.text, &meter.words), word, vocabulary, |key, _, _| {
            if let Some(holders) = query.number(key).map(|number| &mut holders[number])
                && holders.last() != Some(&(place as u32))
            {
                holders.push(place as u32);
            }
        });
    }
}
