//! Cuts down a window whose few words cover a great many characters.

use super::Query;
use crate::offsets::CharCounter;
use crate::terms::Lexicon;
use crate::words::Words;
use crate::{Language, Span};

/// The `max_chars` characters of `text` around its best match, or else its opening.
pub fn narrow(query: &str, text: &str, max_chars: usize, language: Language) -> Span {
    let (start, end) = densest_words(&Query::new(query, language), text, max_chars)
        .or_else(|| inside_a_word(query, text))
        .unwrap_or((0, 0));
    let length = text.chars().count();
    let margin = max_chars.saturating_sub(end - start) / 2;
    let start = start.saturating_sub(margin).min(length.saturating_sub(max_chars));
    (start, length.min(start.saturating_add(max_chars)))
}

/// The first stretch within the limit that has the most distinct query words.
fn densest_words(query: &Query, text: &str, max_chars: usize) -> Option<Span> {
    let mut found = Vec::new();
    let mut chars = CharCounter::new(text);
    Lexicon::with(query.language, |lexicon| {
        for word in Words::of(text).iter() {
            if let Some(unigram) = query.unigram(lexicon.look_up(text, word.clone()).0) {
                found.push((unigram as usize, chars.at(word.start), chars.at(word.end)));
            }
        }
    });

    let mut counts = vec![0; query.unigrams.len()];
    let (mut first, mut distinct, mut most, mut best) = (0, 0, 0, None);
    for (last, &(unigram, _, end)) in found.iter().enumerate() {
        counts[unigram] += 1;
        distinct += usize::from(counts[unigram] == 1);
        while first < last && end - found[first].1 > max_chars {
            counts[found[first].0] -= 1;
            distinct -= usize::from(counts[found[first].0] == 0);
            first += 1;
        }
        if distinct > most {
            (most, best) = (distinct, Some((found[first].1, end)));
        }
    }
    best
}

/// Where the longest query word lies inside an unbroken run of text.
fn inside_a_word(query: &str, text: &str) -> Option<Span> {
    // Each try reads the whole text.
    const TRIES: usize = 8;
    let (query, text) = (query.to_ascii_lowercase(), text.to_ascii_lowercase());
    let mut needles: Vec<&str> = Words::of(&query).iter().map(|word| &query[word]).collect();
    needles.sort_by_key(|needle| std::cmp::Reverse(needle.len()));
    needles.iter().take(TRIES).find_map(|needle| {
        let start = text.find(needle)?;
        let mut chars = CharCounter::new(&text);
        Some((chars.at(start), chars.at(start + needle.len())))
    })
}
