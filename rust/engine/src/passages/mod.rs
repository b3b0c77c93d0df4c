//! The sentences of several ranked texts that best answer a query, within one budget.

mod atoms;
mod choice;
mod evidence;
mod features;
mod irregular;
mod question_words;
mod scores;
mod sentences;
mod units;

use crate::offsets::CharCounter;
use crate::{Language, Span};
use atoms::Vocabulary;
use features::Query;
use units::{Unit, Units};

/// A longer sentence is shown in part.
const MAX_SENTENCE_WORDS: f32 = 80.0;
/// So is one longer than this, if it would take more than [`MOST`] of the budget.
const LONG_SENTENCE_WORDS: f32 = 35.0;
const MOST: f32 = 0.7;
const MAX_PADDING_BYTES: usize = 8;

/// For each text, best first, its passages in reading order. `budget` is in words.
pub fn select(query: &str, texts: &[&str], budget: usize, language: Language) -> Vec<Vec<Span>> {
    let most_of_budget = (MOST * budget as f32).clamp(LONG_SENTENCE_WORDS, MAX_SENTENCE_WORDS);
    let longest_whole = most_of_budget.min(budget as f32).max(1.0);
    // No unit costs more than a text's even share, so every text can have one.
    let max_cost = (budget as f32 / texts.len() as f32).clamp(1.0, longest_whole);
    let (query, units) = Vocabulary::with(language, |vocabulary| {
        let query = Query::new(query, vocabulary);
        let mut units = Units::new(&query);
        for text in (0..).zip(texts.iter().copied()) {
            units.read(text, &query, vocabulary, max_cost);
        }
        (query, units)
    });
    let shares = evidence::shares(&units, &query);
    let chosen = choice::choose(&units.all, &shares, budget as f64, longest_whole);
    let own_units = |text: u32| {
        let end = units.all.partition_point(|unit| unit.text <= text);
        units.all.partition_point(|unit| unit.text < text)..end
    };
    let spans_of = |(number, text): (u32, &&str)| {
        spans(text, &units.all[own_units(number)], &chosen[own_units(number)])
    };
    (0..).zip(texts).map(spans_of).collect()
}

fn spans(text: &str, units: &[Unit], chosen: &[bool]) -> Vec<Span> {
    let mut ranges = Vec::<(usize, usize)>::new();
    for (i, unit) in units.iter().enumerate().filter(|&(i, _)| chosen[i]) {
        let (start, end) = (unit.bytes.start as usize, unit.bytes.end as usize);
        match ranges.last_mut() {
            Some(last) if unit.joins_previous && chosen[i - 1] => last.1 = end,
            _ => ranges.push((start, end)),
        }
    }
    // A final line break is no reason to show a whole text as cut.
    if let [(start, end)] = ranges[..]
        && text.len() - (end - start) <= MAX_PADDING_BYTES
        && chosen.iter().all(|&is_chosen| is_chosen)
    {
        ranges[0] = (0, text.len());
    }
    let mut chars = CharCounter::new(text);
    ranges.into_iter().map(|(start, end)| (chars.at(start), chars.at(end))).collect()
}
