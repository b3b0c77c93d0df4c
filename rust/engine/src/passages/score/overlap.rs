//! How much of the query is in each piece, and around it.

use crate::passages::matching::{Matches, Strength};
use crate::passages::pieces::{Piece, Pieces};

/// A match lends credit this many places away, as the next sentences often go on about it.
const REACH: usize = 3;
// The part of a match's weight that its neighbours get.
const NEXT: [f32; REACH + 1] = [1.0, 0.8, 0.5, 0.3];
const PREVIOUS: [f32; REACH + 1] = [1.0, 0.6, 0.35, 0.2];
const ACROSS_PARAGRAPHS: f32 = 0.4;
const SAME_SENTENCE: f32 = 0.5;
/// Above 1, so that one rare word outweighs several common ones.
const IDF_POWER: f32 = 1.5;

/// Each figure is a share of the weight of the terms that are found anywhere.
pub struct Overlap {
    pub own: Vec<f32>,
    /// Of the one term of most weight.
    pub rarest: Vec<f32>,
    pub phrases: Vec<f32>,
    /// Of terms that the best piece lacks, as the second part of an answer has.
    pub novel: Vec<f32>,
    /// Of terms that only its neighbours have.
    pub near: Vec<f32>,
    pub paragraphs: Vec<f32>,
    pub texts: Vec<f32>,
    pub best: f32,
    /// The weight of the terms that are found, and of all.
    pub found: f32,
    pub asked: f32,
}

impl Overlap {
    pub fn new(pieces: &Pieces, matches: &Matches) -> Self {
        let all = &pieces.all;
        let zeros = || vec![0.0; all.len()];
        let mut overlap = Self {
            own: zeros(),
            rarest: zeros(),
            phrases: zeros(),
            novel: zeros(),
            near: zeros(),
            paragraphs: vec![0.0; all.last().map_or(0, |piece| piece.paragraph as usize + 1)],
            texts: vec![0.0; pieces.of_text.len()],
            best: 0.0,
            found: 0.0,
            asked: 0.0,
        };
        let mut terms = Vec::with_capacity(matches.terms.len());
        for (term, holders) in matches.terms.iter().zip(&matches.holders) {
            let df = holders.len() as f32;
            let weight =
                term.weight * ((all.len() as f32 - df + 0.5) / (df + 0.5)).ln_1p().powf(IDF_POWER);
            if !holders.is_empty() {
                overlap.found += weight;
                terms.push((term.strength, weight, holders));
            }
            if !holders.is_empty() || term.strength != Strength::Phrase {
                overlap.asked += weight;
            }
        }
        for (strength, weight, holders) in &mut terms {
            *weight /= overlap.found;
            overlap.add(all, holders, *weight, *strength);
        }
        let best = (0..all.len()).max_by_key(|&place| overlap.own[place].to_bits()).unwrap_or(0);
        overlap.best = overlap.own.get(best).copied().unwrap_or(0.0);
        for (_, weight, holders) in terms {
            if holders.binary_search(&(best as u32)).is_err() {
                holders.iter().for_each(|&place| overlap.novel[place as usize] += weight);
            }
        }
        overlap
    }

    /// What a sentence is about, each of its clauses is about in part.
    #[inline]
    fn lend(&mut self, all: &[Piece], from: usize, to: usize, credit: f32) {
        self.near[to] += credit;
        if all[from].unit_start == all[to].unit_start {
            self.own[to] += SAME_SENTENCE * credit;
        }
    }

    fn add(&mut self, all: &[Piece], holders: &[u32], weight: f32, strength: Strength) {
        let credit = |from: usize, to: usize| {
            let (source, target) = (&all[from], &all[to]);
            let fading = if to > from { NEXT.get(to - from) } else { PREVIOUS.get(from - to) };
            let link = if source.paragraph == target.paragraph { 1.0 } else { ACROSS_PARAGRAPHS };
            fading.filter(|_| source.text == target.text).map_or(0.0, |fading| fading * link)
        };
        let (mut previous, mut done) = (None::<&Piece>, 0);
        for (i, &place) in holders.iter().enumerate() {
            let (place, piece) = (place as usize, &all[place as usize]);
            self.own[place] += weight;
            if previous.is_none_or(|previous| previous.paragraph != piece.paragraph) {
                self.paragraphs[piece.paragraph as usize] += weight;
            }
            if previous.replace(piece).is_none_or(|previous| previous.text != piece.text) {
                self.texts[piece.text as usize] += weight;
            }
            if strength == Strength::Phrase {
                self.phrases[place] += weight;
                continue;
            }
            self.rarest[place] = self.rarest[place].max(weight);
            for before in done.max(place.saturating_sub(REACH))..place {
                self.lend(all, place, before, weight * credit(place, before));
            }
            let next = holders.get(i + 1).map(|&next| next as usize);
            done = next.unwrap_or(all.len()).min(place + REACH + 1);
            for after in place + 1..done {
                let from_next = next.map_or(0.0, |next| credit(next, after));
                self.lend(all, place, after, weight * credit(place, after).max(from_next));
            }
        }
    }
}
