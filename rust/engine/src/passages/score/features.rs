//! What the network is told about each piece. None of it names a word or a language.

use super::overlap::Overlap;
use crate::passages::cost::MARKUP_WORDS;
use crate::passages::matching::Matches;
use crate::passages::pieces::{Piece, Pieces};
use crate::passages::segment::Kind;

pub const FEATURES: usize = 38;
pub type Row = [f32; FEATURES];

/// The distances, in words, over which a neighbourhood's matches fade.
const NEAR_WORDS: f32 = 40.0;
const FAR_WORDS: f32 = 200.0;
/// In standard deviations of similarity.
const CLEAR_LEAD: f32 = 1.0;

pub struct Features<'a> {
    pieces: &'a Pieces<'a>,
    overlap: Overlap,
    asks_for_number: bool,
    /// The own overlap of the best piece that governs each.
    inherited: Vec<f32>,
    /// Words before it in its text.
    depths: Vec<f32>,
    /// For each text: its best piece's overlap, the logarithms of its rank and its words, and its best similarity.
    texts: Vec<[f32; 4]>,
    best_text: f32,
    around: Vec<[f32; 4]>,
    /// Similarities in standard deviations, and the same of each piece's surroundings.
    meanings: Vec<f32>,
    meanings_around: Vec<[f32; 4]>,
    of_search: [f32; 4],
}

impl<'a> Features<'a> {
    pub fn new(pieces: &'a Pieces, matches: &Matches, similarities: &[f32]) -> Self {
        let (all, overlap) = (&pieces.all, Overlap::new(pieces, matches));
        let meanings = standardised(all, similarities);
        let (mut inherited, mut depths) = (vec![0.0f32; all.len()], vec![0.0; all.len()]);
        let (mut texts, mut words) = (Vec::new(), 0.0);
        for (rank, places) in pieces.of_text.iter().enumerate() {
            let (mut depth, mut best, mut closest) = (0.0, 0.0f32, 0.0f32);
            for place in places.clone() {
                if let Some(parent) = all[place].parent.map(|parent| parent as usize) {
                    inherited[place] = inherited[parent].max(overlap.own[parent]);
                }
                depths[place] = depth;
                depth += if all[place].kind.is_content() { all[place].cost } else { 0.0 };
                best = best.max(overlap.own[place]);
                closest = closest.max(meanings.get(place).copied().unwrap_or(0.0));
            }
            words += depth;
            texts.push([
                best,
                log(1.0 + rank.min(8) as f32),
                log(depth.clamp(30.0, 3000.0)),
                closest,
            ]);
        }
        let of_search = [
            overlap.best,
            overlap.found / overlap.asked.max(f32::MIN_POSITIVE),
            log(1.0 + overlap.found.min(300.0)),
            log(f32::clamp(words, 200.0, 10_000.0)),
        ];
        let squares: Vec<f32> =
            overlap.own.iter().map(|own| (own / overlap.best.max(1e-6)).powi(2)).collect();
        Self {
            pieces,
            asks_for_number: matches.asks_for_number,
            inherited,
            depths,
            texts,
            best_text: overlap.texts.iter().copied().fold(1e-6, f32::max),
            around: surroundings(all, &squares),
            meanings_around: surroundings(all, &meanings),
            meanings,
            of_search,
            overlap,
        }
    }

    #[inline(always)]
    pub fn row(&self, place: usize) -> Row {
        let (all, overlap) = (&self.pieces.all, &self.overlap);
        let piece = &all[place];
        let text = self.pieces.text_of(piece);
        let [best_in_text, rank, text_words, closest] = self.texts[piece.text as usize];
        // Against the best piece, and in absolute terms, where a long query is surer than a short.
        let (relative, absolute) = (1.0 / overlap.best.max(1e-6), overlap.found.min(300.0).sqrt());
        let own = overlap.own[place];
        let [near_before, near_after, far_before, far_after] = self.around[place];
        let meanings_around = self.meanings_around.get(place).copied().unwrap_or_default();
        let has_number = || text.bytes().fold(false, |any, byte| any | byte.is_ascii_digit());
        [
            own * absolute,
            own * relative,
            (own * relative).powi(3),
            overlap.rarest[place] * absolute,
            own,
            overlap.phrases[place] * absolute,
            overlap.novel[place] * absolute,
            overlap.near[place] * absolute,
            overlap.paragraphs[piece.paragraph as usize] * absolute,
            self.inherited[place] * absolute,
            self.inherited[place] * relative,
            near_before.sqrt(),
            near_after.sqrt(),
            far_before.sqrt(),
            far_after.sqrt(),
            overlap.texts[piece.text as usize] / self.best_text,
            (self.best_text - overlap.texts[piece.text as usize]) * absolute,
            best_in_text * relative,
            rank,
            text_words,
            log(1.0 + self.depths[place].min(3000.0) / 25.0),
            log(piece.cost.clamp(1.0, 200.0)),
            f32::from(place == 0 || all[place - 1].paragraph != piece.paragraph),
            f32::from(piece.kind == Kind::Heading),
            f32::from(piece.leads),
            (own + overlap.near[place]) * relative,
            f32::from(self.asks_for_number && has_number()),
            own * absolute / (piece.cost + 10.0).sqrt(),
            self.of_search[0],
            self.of_search[1],
            self.of_search[2],
            self.of_search[3],
            self.meanings.get(place).copied().unwrap_or(0.0),
            closest,
            meanings_around[0],
            meanings_around[1],
            meanings_around[2],
            meanings_around[3],
        ]
    }

    /// Whether there is nothing to go by but order.
    pub fn are_blank(&self) -> bool {
        self.overlap.found == 0.0 && self.meanings.is_empty()
    }

    /// Log-odds under which each text is shown from its start on, and the top ones furthest.
    pub fn earliness(&self, place: usize) -> f32 {
        let piece = &self.pieces.all[place];
        let (rank, depth) = (piece.text as f32, self.depths[place] / 100.0);
        (piece.cost + MARKUP_WORDS).ln() - 0.7 * rank.ln_1p() - depth.ln_1p()
    }

    pub fn closest(&self) -> Option<usize> {
        let (place, best) = self.meanings.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1))?;
        let near = self.meanings.iter().filter(|&own| best - own < CLEAR_LEAD);
        (near.count() == 1 && self.pieces.all[place].kind.is_content()).then_some(place)
    }

    pub fn into_matches(self) -> Vec<f32> {
        let Overlap { mut own, best, .. } = self.overlap;
        own.iter_mut().for_each(|own| *own /= best.max(1e-6));
        own
    }
}

/// Within 0.05 of the logarithm to base 2, and the same on every platform.
#[inline(always)]
fn log(value: f32) -> f32 {
    value.to_bits() as f32 / (1 << 23) as f32 - 126.95
}

/// For each piece, fading means of the values before it and after it in its text: near, then far.
fn surroundings(all: &[Piece], values: &[f32]) -> Vec<[f32; 4]> {
    let mut result = vec![[0.0; 4]; values.len()];
    let mut sweep = |side: usize, from: usize, to: usize| {
        if all[from].text == all[to].text {
            let cost = all[from].cost.min(NEAR_WORDS);
            for (slot, reach) in [(side, NEAR_WORDS), (side + 2, FAR_WORDS)] {
                let (kept, added) = (reach / (reach + cost), 20.0 / (reach + 20.0));
                result[to][slot] = result[from][slot] * kept + values[from] * added;
            }
        }
    };
    (1..values.len()).for_each(|place| sweep(0, place - 1, place));
    (1..values.len()).rev().for_each(|place| sweep(1, place, place - 1));
    result
}

/// Models differ in the scale of their similarities, so only the differences within a search count.
fn standardised(all: &[Piece], similarities: &[f32]) -> Vec<f32> {
    let content = || {
        similarities
            .iter()
            .zip(all)
            .filter(|(_, piece)| piece.kind.is_content())
            .map(|(&value, _)| f64::from(value))
    };
    let count = content().count().max(1) as f64;
    let mean = content().sum::<f64>() / count;
    let deviation =
        (content().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt().max(1e-4);
    let standard = |(&value, piece): (&f32, &Piece)| match piece.kind.is_content() {
        true => ((f64::from(value) - mean) / deviation).clamp(-3.0, 8.0) as f32,
        false => 0.0,
    };
    similarities.iter().zip(all).map(standard).collect()
}
