//! Step three: spends words on the pieces that give the most evidence for their cost.

mod choice;
mod firsts;
mod offer;
mod spans;
mod spending;

use std::collections::BinaryHeap;

use super::pieces::Pieces;
use super::score::Scores;
use super::segment::Kind;
use choice::{ANSWER_WORDS, Choice, Group};
use offer::{Offer, worth};
pub use spans::spans;
pub use spending::Spending;
use spending::Stop;

/// Once something good does not fit, pieces with less than this part of its worth are left out.
const SCRAPS: f32 = 0.03;
/// A text has something to show if it matches this well beside the best.
const FAIR_MATCH: f32 = 0.5;

struct Packer<'a> {
    choice: Choice<'a>,
    scores: &'a Scores,
    ceiling: f32,
    group: Group,
    offers: BinaryHeap<Offer>,
    evidence: f64,
    /// For each text that shows nothing yet, the words kept for its opening; and their sum.
    reserves: Vec<f32>,
    reserved: f64,
}

/// Which pieces to show, and for each text with none, the words that are left for it.
pub fn choose(
    pieces: &Pieces,
    scores: &Scores,
    pinned: &[usize],
    spending: Spending,
) -> (Vec<bool>, Vec<f32>) {
    let all = &pieces.all[..];
    let total: f64 = all
        .iter()
        .filter(|piece| piece.kind != Kind::Blob)
        .map(|piece| f64::from(piece.cost))
        .sum();
    let mut packer = Packer {
        choice: Choice::new(all, &scores.matches),
        scores,
        ceiling: spending.ceiling,
        group: Group::default(),
        offers: BinaryHeap::new(),
        evidence: 0.0,
        reserves: vec![0.0; pieces.of_text.len()],
        reserved: 0.0,
    };
    for &place in pinned {
        // Each other text is owed a word.
        packer.try_to_take(place, None, spending.ceiling - (pieces.of_text.len() - 1) as f32);
    }
    if spending.enough >= 1.0 && total + packer.choice.spent <= f64::from(spending.ceiling) {
        let chosen = all.iter().zip(packer.choice.chosen);
        return (
            chosen.map(|(piece, pinned)| pinned || piece.kind != Kind::Blob).collect(),
            packer.reserves,
        );
    }
    let openings = packer.reserve_openings(&pieces.of_text);
    packer.take_best_of_each(&pieces.of_text);
    packer.take_closest();
    packer.spend(spending.stop(total as f32, pieces.of_text.len()));
    for (text, opening) in openings {
        if packer.reserves[text] > 0.0 && !packer.try_to_take(opening, Some(0.0), spending.ceiling)
        {
            packer.try_to_take(opening, None, spending.ceiling);
        }
    }
    (packer.choice.chosen, packer.reserves)
}

impl Packer<'_> {
    fn spend(&mut self, stop: Stop) {
        let content = (0..self.choice.pieces.len())
            .filter(|&place| self.choice.pieces[place].kind.is_content());
        self.offers = content.map(|place| self.offer(place)).collect();
        let mut least_worth = 0.0;
        while let Some((offered, place)) = self.offers.pop().map(Offer::worth_and_place) {
            if stop.is_reached(offered, self.choice.spent, self.evidence) || offered < least_worth {
                break;
            }
            // The last few words of a budget are not worth an element that matches nothing.
            let is_scrap = least_worth > 0.0
                && self.scores.matches[place] == 0.0
                && self.choice.shown_neighbours(place) == 0;
            if self.choice.chosen[place] || is_scrap {
                continue;
            }
            // An offer leaves out what the piece brings, which may well be shown by its turn.
            let following =
                if self.scores.matches[place] >= FAIR_MATCH { ANSWER_WORDS } else { 0.0 };
            self.choice.gather(&mut self.group, place, Some(following));
            let worth = if self.group.places.len() > 1 { self.worth_of_group() } else { offered };
            if worth < 0.9 * offered {
                self.offers.push(Offer::new(worth, place));
            } else if !self.take_if_within(self.ceiling)
                && !self.take_less(place)
                && least_worth == 0.0
            {
                least_worth = SCRAPS * worth;
            }
        }
    }

    fn offer(&self, place: usize) -> Offer {
        let new_elements = 1.0 - self.choice.shown_neighbours(place) as f32;
        let worth = worth(self.scores.shares[place], self.choice.pieces[place].cost, new_elements);
        Offer::new(worth, place)
    }

    fn worth_of_group(&self) -> f32 {
        let share = self.group.places.iter().map(|&place| self.scores.shares[place]).sum();
        worth(share, self.group.cost, self.choice.new_elements(&self.group))
    }

    /// Takes a piece with less of what follows it. A heading is never taken alone.
    fn take_less(&mut self, place: usize) -> bool {
        let piece = &self.choice.pieces[place];
        let may_be_alone = piece.kind != Kind::Heading && self.scores.matches[place] >= FAIR_MATCH;
        piece.leads && self.try_to_take(place, Some(0.0), self.ceiling)
            || may_be_alone && self.try_to_take(place, None, self.ceiling)
    }

    fn try_to_take(&mut self, place: usize, following: Option<f32>, limit: f32) -> bool {
        self.choice.gather(&mut self.group, place, following);
        self.take_if_within(limit)
    }

    /// Takes the group, and then any gap beside it that costs less than an element.
    fn take_if_within(&mut self, limit: f32) -> bool {
        if !self.take_alone(limit) {
            return false;
        }
        let group = std::mem::take(&mut self.group);
        for &place in &group.places {
            for step in [Choice::previous, Choice::next] {
                for between in self.choice.short_gap(place, step).into_iter().flatten() {
                    self.choice.gather(&mut self.group, between, None);
                    self.take_alone(limit);
                }
                // Its neighbour now needs no element of its own.
                let is_open = |&other: &usize| {
                    !self.choice.chosen[other] && self.choice.pieces[other].kind.is_content()
                };
                if let Some(neighbour) = step(&self.choice, place).filter(is_open) {
                    self.offers.push(self.offer(neighbour));
                }
            }
        }
        self.group = group;
        true
    }

    fn take_alone(&mut self, limit: f32) -> bool {
        let Some(&first) = self.group.places.first() else { return true };
        let reserve = &mut self.reserves[self.choice.pieces[first].text as usize];
        let spent = self.choice.spent + f64::from(self.group.cost);
        let for_others = self.reserved - f64::from(*reserve);
        let fits =
            spent <= f64::from(limit) && spent + for_others <= f64::from(self.ceiling) + 1e-4;
        if fits {
            (self.reserved, *reserve) = (for_others, 0.0);
            self.evidence += self
                .group
                .places
                .iter()
                .map(|&place| f64::from(self.scores.shares[place]))
                .sum::<f64>();
            self.choice.take(&self.group);
        }
        fits
    }
}
