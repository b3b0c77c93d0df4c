//! How likely each unit is to hold what the query asks for.
//!
//! The weights were fitted on the tuning half of the benchmark data: see `docs/benchmarks.md`.

use super::features::Query;
use super::scores::Scores;
use super::units::{Unit, Units};

/// Log-odds for one guess at where the answer is.
struct Guess {
    /// Its part of the final share.
    weight: f32,
    matches: f32,
    // These three multiply logarithms.
    rank: f32,
    depth: f32,
    length: f32,
}

const GUESSES: [Guess; 2] = [
    // The answer is where the query's words are.
    Guess { weight: 0.85, matches: 1.0, rank: -0.4, depth: -0.1, length: 0.1 },
    // It uses other words, and is likeliest early in a top hit.
    Guess { weight: 0.15, matches: 0.1, rank: -0.8, depth: -0.5, length: 0.8 },
];
/// Depth in a text is counted in sentences of this many words.
const TYPICAL_SENTENCE: f32 = 25.0;
/// What a match anywhere in a text does for each of its sentences.
const TEXT_CREDIT: f32 = 0.12;
/// For a sentence with a number, when the query asks for one.
const NUMBER_BONUS: f32 = 0.9;
/// For a rule or a row of dots, which is worth showing only between its neighbours.
const WORDLESS: f32 = -5.0;
/// Within a long sentence, earlier clauses are a little likelier.
const CLAUSE_DEPTH: f32 = -0.3;

/// One share for each unit; together they make 1.
pub fn shares(units: &Units, query: &Query) -> Vec<f32> {
    let sentences: Vec<&[Unit]> = units.all.chunk_by(|a, b| a.sentence == b.sentence).collect();
    let scores = Scores::new(units, &sentences, query);
    let mut sentence_shares = vec![0.0; sentences.len()];
    for guess in &GUESSES {
        let mut odds = log_odds(guess, &sentences, &scores, query);
        softmax(&mut odds);
        for (share, own) in sentence_shares.iter_mut().zip(odds) {
            *share += guess.weight * own;
        }
    }

    let mut shares = scores.units;
    let mut rest = &mut shares[..];
    for (sentence, share) in sentences.iter().zip(sentence_shares) {
        let clauses = rest.split_off_mut(..sentence.len()).expect("one score for each unit");
        for (place, (score, unit)) in clauses.iter_mut().zip(*sentence).enumerate() {
            *score += unit.cost.ln() + CLAUSE_DEPTH * (place as f32).ln_1p();
        }
        softmax(clauses);
        clauses.iter_mut().for_each(|clause| *clause *= share);
    }
    shares
}

fn log_odds(guess: &Guess, sentences: &[&[Unit]], scores: &Scores, query: &Query) -> Vec<f32> {
    let mut odds = Vec::with_capacity(sentences.len());
    for text in sentences.chunk_by(|a, b| a[0].text == b[0].text) {
        let rank = text[0][0].text as usize;
        let mut words_before = 0.0f32;
        for sentence in text {
            let cost: f32 = sentence.iter().map(|unit| unit.cost).sum();
            let has_wanted_number = query.asks_for_number && sentence.iter().any(|u| u.has_number);
            let score = scores.sentences[odds.len()]
                + TEXT_CREDIT * scores.texts[rank]
                + if has_wanted_number { NUMBER_BONUS } else { 0.0 };
            odds.push(
                guess.matches * score
                    + if sentence.iter().any(|unit| unit.has_words) { 0.0 } else { WORDLESS }
                    + guess.rank * (rank as f32).ln_1p()
                    + guess.depth * (words_before / TYPICAL_SENTENCE).ln_1p()
                    + guess.length * cost.ln(),
            );
            words_before += cost;
        }
    }
    odds
}

fn softmax(odds: &mut [f32]) {
    let highest = odds.iter().copied().fold(f32::MIN, f32::max);
    odds.iter_mut().for_each(|own| *own = (*own - highest).exp());
    let total: f64 = odds.iter().copied().map(f64::from).sum();
    odds.iter_mut().for_each(|share| *share /= total as f32);
}
