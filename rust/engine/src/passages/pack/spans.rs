//! Turns the chosen pieces of a text into ranges of code points.

use std::ops::Range;

use crate::Span;
use crate::offsets::CharCounter;
use crate::passages::pieces::Pieces;
use crate::passages::segment::{Kind, clauses};

/// A final line break is no reason to show a whole text as cut.
const MAX_PADDING_BYTES: usize = 8;

/// With no piece chosen, a text gets the first `spare_words` of its opening sentence.
pub fn spans(pieces: &Pieces, text: usize, chosen: &[bool], spare_words: f32) -> Vec<Span> {
    let (meter, places) = (&pieces.meters[text], pieces.of_text[text].clone());
    let mut ranges = Vec::<Range<usize>>::new();
    for place in places.clone().filter(|&place| chosen[place]) {
        let piece = &pieces.all[place];
        match ranges.last_mut() {
            Some(last) if piece.joins_previous && chosen[place - 1] => last.end = piece.range().end,
            _ => ranges.push(piece.range()),
        }
    }
    if let [only] = &mut ranges[..]
        && meter.text.len() - only.len() <= MAX_PADDING_BYTES
        && !chosen[places.clone()].contains(&false)
    {
        *only = 0..meter.text.len();
    }
    if let Some(opening) = pieces.all[places].iter().find(|piece| piece.kind.is_content())
        && ranges.is_empty()
        && opening.kind != Kind::Record
    {
        ranges.push(clauses::first(meter, opening.range(), spare_words));
    }
    let mut chars = CharCounter::new(meter.text);
    ranges.into_iter().map(|range| (chars.at(range.start), chars.at(range.end))).collect()
}
