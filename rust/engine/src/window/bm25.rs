//! Scores windows one query term at a time, touching only the windows that hold it.
//!
//! The order of every floating-point operation is fixed: it decides near-ties.

use std::ops::Range;

use super::{Shape, query::Matches};
use crate::bits::RankedBits;

const K1: f64 = 1.2;
const B: f64 = 0.75;

/// The position of the first word of the best window. `kept` holds the non-stopwords.
#[inline(always)]
pub fn best_start(word_count: usize, kept: &RankedBits, matches: &Matches, shape: Shape) -> usize {
    let grid = Grid::new(word_count, shape);
    let mut lengths = vec![0; grid.count as usize];
    for (start, length) in (0..grid.count).map(|window| grid.start(window)).zip(&mut lengths) {
        *length = kept.rank((start + grid.size) as usize) - kept.rank(start as usize);
    }
    let mut scores = vec![0.0; lengths.len()];

    add_scores(&mut scores, &lengths, &matches.unigrams, |word| grid.holding(word, word));
    lengths.iter_mut().for_each(|length| *length = length.saturating_sub(1));
    add_scores(&mut scores, &lengths, &matches.bigrams, |first| {
        let second = kept.bits.iter_from(first as usize + 1).next().expect("a bigram has two");
        grid.holding(first, second as u32)
    });

    let (mut best, mut best_score) = (0, 0.0);
    for (window, &score) in scores.iter().enumerate() {
        if score > best_score {
            (best, best_score) = (window, score);
        }
    }
    grid.start(best as u32) as usize
}

/// Windows start at each multiple of the stride, and the last one ends on the last word.
struct Grid {
    size: u32,
    stride: u32,
    last_start: u32,
    count: u32,
}

impl Grid {
    fn new(word_count: usize, shape: Shape) -> Self {
        let last_start = (word_count - shape.size.get()) as u32;
        let stride = shape.stride.get().min(word_count) as u32;
        let count = last_start.div_ceil(stride) + 1;
        Self { size: shape.size.get() as u32, stride, last_start, count }
    }

    fn start(&self, window: u32) -> u32 {
        (window * self.stride).min(self.last_start)
    }

    /// The windows that hold both words.
    fn holding(&self, first: u32, last: u32) -> Range<u32> {
        let start = (last + 1).saturating_sub(self.size).div_ceil(self.stride);
        start..if first >= self.last_start { self.count } else { first / self.stride + 1 }
    }
}

#[inline(always)]
fn add_scores(
    scores: &mut [f64],
    lengths: &[u32],
    terms: &[Vec<u32>],
    windows_holding: impl Fn(u32) -> Range<u32>,
) {
    let window_count = lengths.len() as f64;
    let mean = lengths.iter().map(|&length| u64::from(length)).sum::<u64>() as f64 / window_count;
    let mut reaches = Vec::new();
    for positions in terms.iter().filter(|positions| !positions.is_empty()) {
        reaches.clear();
        reaches.extend(positions.iter().map(|&at| windows_holding(at)).filter(|r| !r.is_empty()));
        let mut df = 0.0;
        for_each_run(&reaches, |windows, _| df += windows.len() as f64);
        let idf = (1.0 + (window_count - df + 0.5) / (df + 0.5)).ln();
        for_each_run(&reaches, |windows, tf| {
            for (score, &length) in scores[windows.clone()].iter_mut().zip(&lengths[windows]) {
                let relative_length = f64::from(length) / mean;
                *score += idf * (tf * (K1 + 1.0)) / (tf + K1 * (1.0 - B + B * relative_length));
            }
        });
    }
}

/// Visits each run of windows that the same number of `reaches` cover, with that number.
#[inline(always)]
fn for_each_run(reaches: &[Range<u32>], mut visit: impl FnMut(Range<usize>, f64)) {
    let (mut opened, mut closed, mut from) = (0, 0, 0);
    while closed < reaches.len() {
        let next_opening = reaches.get(opened).map_or(u32::MAX, |reach| reach.start);
        let until = next_opening.min(reaches[closed].end);
        if opened > closed && until > from {
            visit(from as usize..until as usize, (opened - closed) as f64);
        }
        from = until;
        if until == next_opening {
            opened += 1;
        } else {
            closed += 1;
        }
    }
}
