//! Step two: how likely each piece is to hold what the query asks for.

mod features;
mod overlap;
mod weights;

use fearless_simd::dispatch;

use super::matching::Matches;
use super::pieces::Pieces;
use crate::cpu;
pub use features::{FEATURES, Features, Row};

const HIDDEN: usize = 16;
/// For each feature and then a constant 1, its weight in each hidden unit and in the result;
/// then the weight of each hidden unit. `bench/fit.py` writes them.
pub type Weights = [f32; (FEATURES + 1) * (HIDDEN + 1) + HIDDEN];

pub struct Scores {
    /// Each piece's share of the evidence. Together they make 1.
    pub shares: Vec<f32>,
    /// How well each piece matches, where the best is 1.
    pub matches: Vec<f32>,
}

/// `similarities` has one number for each piece, or none.
pub fn scores(
    pieces: &Pieces,
    matches: &Matches,
    similarities: &[f32],
    weights: Option<&Weights>,
) -> Scores {
    let fitted = if similarities.is_empty() { &weights::WORDS } else { &weights::MEANING };
    let weights = weights.unwrap_or(fitted);
    let features = Features::new(pieces, matches, similarities);
    let mut shares = vec![f32::MIN; pieces.all.len()];
    dispatch!(cpu::level(), _ => {
        for (place, odds) in shares.iter_mut().enumerate() {
            if pieces.all[place].kind.is_content() {
                *odds = match features.are_blank() {
                    true => features.earliness(place),
                    false => log_odds(&features.row(place), weights),
                };
            }
        }
    });
    let highest = shares.iter().copied().fold(f32::MIN, f32::max);
    shares.iter_mut().for_each(|odds| *odds = (*odds - highest).max(-80.0).exp());
    let total: f64 = shares.iter().copied().map(f64::from).sum();
    shares.iter_mut().for_each(|share| *share /= total as f32);
    Scores { shares, matches: features.into_matches() }
}

/// A network with one hidden layer, beside a linear model.
#[inline(always)]
fn log_odds(row: &Row, weights: &Weights) -> f32 {
    let (inputs, outputs) = weights.split_at(weights.len() - HIDDEN);
    let (mut hidden, mut direct) = ([0.0; HIDDEN], 0.0);
    for (value, own) in row.iter().chain(&[1.0]).zip(inputs.as_chunks::<{ HIDDEN + 1 }>().0) {
        hidden.iter_mut().zip(own).for_each(|(sum, weight)| *sum += value * weight);
        direct += value * own[HIDDEN];
    }
    hidden.iter().zip(outputs).fold(direct, |sum, (unit, weight)| sum + unit.max(0.0) * weight)
}
