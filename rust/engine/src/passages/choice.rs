//! Spends a budget on the units that give the most evidence for their cost.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::units::Unit;

/// What opening another `<doc>` element costs.
const MARKUP_WORDS: f32 = 12.0;
/// Less for the clauses of a long sentence, which are likely to share one element.
const CLAUSE_MARKUP_WORDS: f32 = 7.0;
/// Filling a gap may save more markup than it costs, but is not free.
const LEAST_PRICE: f32 = 5.0;
/// Once something good does not fit, units with less than this part of its worth are left out.
const SCRAPS: f32 = 0.1;
/// Spending stops at this share of the evidence, but not before both amounts below.
const ENOUGH_EVIDENCE: f64 = 0.88;
const ALWAYS_SPENT_WORDS: f64 = 250.0;
const ALWAYS_SPENT_SHARE: f64 = 0.3;
/// The worth of a unit without which another reads badly.
const NEEDED: u32 = f32::MAX.to_bits();

/// Which units to show. Each text gets one at least, even where that overspends.
///
/// Past that one, a sentence that costs no more than `longest_whole` is shown whole or not at all.
pub fn choose(units: &[Unit], shares: &[f32], budget: f64, longest_whole: f32) -> Vec<bool> {
    let mut choice = Choice::new(units, shares, longest_whole);
    let mut first = 0;
    for text in units.chunk_by(|a, b| a.text == b.text) {
        let own = first..first + text.len();
        first = own.end;
        let best = own.max_by_key(|&unit| (choice.offer(unit), shares[unit].to_bits()));
        let best = best.expect("a chunk is never empty");
        choice.take(best..best + 1);
    }

    let always_spent = ALWAYS_SPENT_WORDS.max(ALWAYS_SPENT_SHARE * budget);
    let mut least_worth = 0.0;
    while let Some((worth, Reverse(unit))) = choice.offers.pop() {
        let is_sure = choice.spent >= always_spent && choice.evidence >= ENOUGH_EVIDENCE;
        if is_sure && worth != NEEDED || f32::from_bits(worth) < least_worth {
            break;
        }
        let lot = choice.lots[unit].clone();
        if choice.spent + f64::from(choice.unchosen(&lot, |unit| units[unit].cost)) <= budget {
            choice.take(lot);
        } else if least_worth == 0.0 {
            least_worth = SCRAPS * f32::from_bits(choice.offer(unit).0);
        }
    }
    choice.chosen
}

/// Evidence per word, as bits that sort as the number does; then the earliest unit.
type Offer = (u32, Reverse<usize>);

struct Choice<'a> {
    units: &'a [Unit],
    shares: &'a [f32],
    /// For each unit, those that are taken together with it.
    lots: Vec<Range<usize>>,
    chosen: Vec<bool>,
    offers: BinaryHeap<Offer>,
    spent: f64,
    evidence: f64,
}

impl<'a> Choice<'a> {
    fn new(units: &'a [Unit], shares: &'a [f32], longest_whole: f32) -> Self {
        let mut lots = Vec::with_capacity(units.len());
        for sentence in units.chunk_by(|a, b| a.sentence == b.sentence) {
            let all = lots.len()..lots.len() + sentence.len();
            let is_whole = sentence.iter().map(|unit| unit.cost).sum::<f32>() <= longest_whole;
            lots.extend(
                all.clone().map(|unit| if is_whole { all.clone() } else { unit..unit + 1 }),
            );
        }
        let (chosen, offers) = (vec![false; units.len()], BinaryHeap::new());
        let mut choice = Self { units, shares, lots, chosen, offers, spent: 0.0, evidence: 0.0 };
        choice.offers = (0..units.len()).map(|unit| choice.offer(unit)).collect();
        choice
    }

    fn offer(&self, unit: usize) -> Offer {
        let lot = &self.lots[unit];
        let joined = self.neighbours(lot).filter(|&other| self.chosen[other]).count();
        let sentence = |unit: usize| self.units.get(unit).map(|unit| unit.sentence);
        let is_clause =
            [lot.start.wrapping_sub(1), lot.end].map(sentence).contains(&sentence(unit));
        let markup =
            if is_clause { CLAUSE_MARKUP_WORDS } else { MARKUP_WORDS } * (1.0 - joined as f32);
        let price = self.unchosen(lot, |unit| self.units[unit].cost) + markup;
        let worth = self.unchosen(lot, |unit| self.shares[unit]) / price.max(LEAST_PRICE);
        (worth.to_bits(), Reverse(lot.start))
    }

    fn unchosen(&self, lot: &Range<usize>, value: impl Fn(usize) -> f32) -> f32 {
        lot.clone().filter(|&unit| !self.chosen[unit]).fold(0.0, |sum, unit| sum + value(unit))
    }

    fn take(&mut self, lot: Range<usize>) {
        if self.chosen[lot.clone()].iter().all(|&is_chosen| is_chosen) {
            return;
        }
        self.spent += f64::from(self.unchosen(&lot, |unit| self.units[unit].cost));
        self.evidence += f64::from(self.unchosen(&lot, |unit| self.shares[unit]));
        self.chosen[lot.clone()].fill(true);
        // Its neighbours now need no element of their own.
        for neighbour in self.neighbours(&lot) {
            self.offers.push(self.offer(neighbour));
        }
        let units = self.units;
        self.bridge((0..lot.start).rev().take_while(|&unit| units[unit + 1].joins_previous));
        self.bridge((lot.end..units.len()).take_while(|&unit| units[unit].joins_previous));
        if let Some(header) = self.units[lot.start].header {
            self.offers.push((NEEDED, Reverse(header as usize)));
        }
    }

    /// Asks for the gap that `outwards` crosses, if it ends at a chosen unit and costs less
    /// than the element that it saves.
    fn bridge(&mut self, outwards: impl Iterator<Item = usize> + Clone) {
        let mut cost = 0.0;
        let mut is_short = |unit: usize| {
            cost += self.units[unit].cost;
            cost <= MARKUP_WORDS
        };
        let past = outwards.clone().find(|&unit| self.chosen[unit] || !is_short(unit));
        if let Some(past) = past.filter(|&unit| self.chosen[unit]) {
            let gap = outwards.take_while(|&unit| unit != past);
            self.offers.extend(gap.map(|unit| (NEEDED, Reverse(unit))));
        }
    }

    fn neighbours(&self, lot: &Range<usize>) -> impl Iterator<Item = usize> + use<> {
        let joins_previous = |unit: usize| self.units.get(unit).is_some_and(|u| u.joins_previous);
        let before = joins_previous(lot.start).then(|| lot.start - 1);
        before.into_iter().chain(joins_previous(lot.end).then_some(lot.end))
    }
}
