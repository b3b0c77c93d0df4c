//! How well each unit, sentence and text matches the query.

use super::features::Query;
use super::units::{Unit, Units};

/// A match lends credit this many places away, as the next sentences often go on about it.
const REACH: usize = 3;
// The part of a match's weight that its neighbours get.
const NEXT_SENTENCE: f32 = 0.4;
const PREVIOUS_SENTENCE: f32 = 0.3;
const NEXT_CLAUSE: f32 = 0.6;
const ACROSS_PARAGRAPHS: f32 = 0.3;
const EACH_FURTHER_STEP: f32 = 0.6;

/// Above 1, so that one rare word outweighs several common ones.
const IDF_POWER: f32 = 1.2;
/// Turns scores into log-odds.
const CONFIDENCE: f32 = 1.2;

pub struct Scores {
    pub units: Vec<f32>,
    pub sentences: Vec<f32>,
    pub texts: Vec<f32>,
}

impl Scores {
    pub fn new(units: &Units, sentences: &[&[Unit]], query: &Query) -> Self {
        let all = &units.all;
        let mut scores = Self {
            units: vec![0.0; all.len()],
            sentences: vec![0.0; sentences.len()],
            texts: vec![0.0; all.last().map_or(0, |unit| unit.text as usize + 1)],
        };
        let mut holding = Vec::new();
        for (holders, weight) in units.holders.iter().zip(weights(units, query)) {
            spread(holders, weight, &mut scores.units, |from, to| {
                if all[from].sentence == all[to].sentence { NEXT_CLAUSE } else { 0.0 }
            });
            holding.clear();
            holding.extend(holders.iter().map(|&unit| all[unit as usize].sentence));
            holding.dedup();
            spread(&holding, weight, &mut scores.sentences, |from, to| {
                let (source, target) = (&sentences[from][0], &sentences[to][0]);
                let credit = if to > from { NEXT_SENTENCE } else { PREVIOUS_SENTENCE };
                match (source.text == target.text, source.paragraph == target.paragraph) {
                    (false, _) => 0.0,
                    (true, false) => credit * ACROSS_PARAGRAPHS,
                    (true, true) => credit,
                }
            });
            for run in holders.chunk_by(|&a, &b| all[a as usize].text == all[b as usize].text) {
                scores.texts[all[run[0] as usize].text as usize] += weight;
            }
        }
        scores
    }
}

/// For each query feature, what a match on it adds.
fn weights(units: &Units, query: &Query) -> Vec<f32> {
    let by_rarity = |(holders, weight): (&Vec<u32>, &f32)| {
        let df = holders.len() as f32;
        let idf = ((units.all.len() as f32 - df + 0.5) / (df + 0.5)).ln_1p();
        if holders.is_empty() { 0.0 } else { weight * idf.powf(IDF_POWER) }
    };
    let weights: Vec<f32> = units.holders.iter().zip(&query.weights).map(by_rarity).collect();
    // A long query must not seem far surer than a short one.
    let scale = CONFIDENCE / (1.0 + weights.iter().sum::<f32>()).sqrt();
    weights.into_iter().map(|weight| weight * scale).collect()
}

/// Adds `weight` to each holder's score, and a fading part of it to the others within reach.
fn spread(holders: &[u32], weight: f32, scores: &mut [f32], link: impl Fn(usize, usize) -> f32) {
    let credit = |from: usize, to: usize| match from.abs_diff(to) {
        0 => 1.0,
        distance @ ..=REACH => link(from, to) * EACH_FURTHER_STEP.powi(distance as i32 - 1),
        _ => 0.0,
    };
    let mut done = 0;
    for (i, &holder) in holders.iter().enumerate() {
        let holder = holder as usize;
        let next = holders.get(i + 1).map(|&next| next as usize);
        let start = done.max(holder.saturating_sub(REACH));
        done = next.unwrap_or(scores.len()).min(holder + REACH + 1);
        for (place, score) in (start..).zip(&mut scores[start..done]) {
            let from_next = next.map_or(0.0, |next| credit(next, place));
            *score += weight * credit(holder, place).max(from_next);
        }
    }
}
