//! What each text is owed before the rest is shared out by worth.

use std::cmp::Reverse;
use std::ops::Range;

use super::choice::ANSWER_WORDS;
use super::{FAIR_MATCH, Packer};
use crate::passages::score::Scores;

const CLOSE_MATCH: f32 = 0.6;

impl Packer<'_> {
    /// Keeps up to half the words for the texts that show nothing yet, and gives their openings.
    pub(super) fn reserve_openings(&mut self, texts: &[Range<usize>]) -> Vec<(usize, usize)> {
        let left = (self.ceiling - self.choice.spent as f32).max(0.0);
        let allowance = (left / (2 * texts.len()) as f32).max(1.0);
        let mut openings = Vec::with_capacity(texts.len());
        for (text, places) in texts.iter().enumerate() {
            let opening = places.clone().find(|&place| self.choice.pieces[place].kind.is_content());
            if let Some(opening) =
                opening.filter(|_| !self.choice.chosen[places.clone()].contains(&true))
            {
                self.choice.gather(&mut self.group, opening, Some(0.0));
                self.reserves[text] = self.group.cost.min(allowance);
                self.reserved += f64::from(self.reserves[text]);
                openings.push((text, opening));
            }
        }
        openings
    }

    /// Among few words, the network may prefer an early piece to one that alone means the query.
    pub(super) fn take_closest(&mut self) {
        if let Some(place) = self.scores.closest {
            self.try_to_take(place, Some(0.0), self.ceiling);
        }
    }

    /// A text that matches nearly as well as any shows its best piece, however low its rank.
    pub(super) fn take_best_of_each(&mut self, texts: &[Range<usize>]) {
        let Scores { shares, matches, .. } = self.scores;
        let key = |&place: &usize| (matches[place].to_bits(), shares[place].to_bits());
        let mut best: Vec<usize> =
            texts.iter().filter_map(|places| places.clone().rev().max_by_key(key)).collect();
        best.sort_by_key(|place| Reverse(key(place)));
        // In a text by itself, a match that has a close rival is left to its share.
        let has_rivals = || matches.iter().filter(|&&own| own >= CLOSE_MATCH).count() > 1;
        if texts.len() == 1 && has_rivals() {
            return;
        }
        for place in best.into_iter().take_while(|&place| matches[place] >= FAIR_MATCH) {
            let share = if texts.len() == 1 { 1.0 } else { 0.5 };
            self.try_to_take(place, Some(ANSWER_WORDS), share * self.ceiling);
        }
    }
}
