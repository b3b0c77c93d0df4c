//! Step two: how likely each piece is to hold what the query asks for.

mod features;
mod overlap;
mod weights;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};

use super::matching::Matches;
use super::pieces::Pieces;
use crate::cpu;
pub use features::{FEATURES, Features, Row};

const HIDDEN: usize = 16;
/// For each feature and then a constant 1, its weight in each hidden unit; then the weights of the
/// features and of the hidden units in the result. `bench/fit.py` writes them.
pub type Weights = [f32; (FEATURES + 1) * HIDDEN + FEATURES + HIDDEN];

pub struct Scores {
    /// Each piece's share of the evidence. Together they make 1.
    pub shares: Vec<f32>,
    /// How well each piece matches, where the best is 1.
    pub matches: Vec<f32>,
    /// The piece that is far closer in meaning than any other, if there is one.
    pub closest: Option<usize>,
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
    dispatch!(cpu::level(), simd => {
        for (place, odds) in shares.iter_mut().enumerate() {
            if pieces.all[place].kind.is_content() {
                *odds = match features.are_blank() {
                    true => features.earliness(place),
                    false => log_odds(simd, &features.row(place), weights),
                };
            }
        }
    });
    let highest = shares.iter().copied().fold(f32::MIN, f32::max);
    shares.iter_mut().for_each(|odds| *odds = (*odds - highest).max(-80.0).exp());
    let total: f64 = shares.iter().copied().map(f64::from).sum();
    shares.iter_mut().for_each(|share| *share /= total as f32);
    Scores { shares, closest: features.closest(), matches: features.into_matches() }
}

/// A network with one hidden layer, beside a linear model.
#[inline(always)]
fn log_odds<S: Simd>(simd: S, row: &Row, weights: &Weights) -> f32 {
    let (inputs, rest) = weights.split_at((FEATURES + 1) * HIDDEN);
    let (direct, outputs) = rest.split_at(FEATURES);
    let (inputs, _) = inputs.as_chunks::<HIDDEN>();
    // Two sums, so that one need not wait for the other.
    let mut hidden = [f32x16::load_array_ref(simd, &inputs[FEATURES]), f32x16::splat(simd, 0.0)];
    let mut linear = [0.0; 2];
    for pair in 0..FEATURES / 2 {
        for half in 0..2 {
            let feature = 2 * pair + half;
            hidden[half] += f32x16::load_array_ref(simd, &inputs[feature]) * row[feature];
            linear[half] += direct[feature] * row[feature];
        }
    }
    let outputs = (hidden[0] + hidden[1]).max(0.0) * f32x16::from_slice(simd, outputs);
    outputs.as_slice().iter().sum::<f32>() + linear[0] + linear[1]
}
