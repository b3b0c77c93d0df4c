//! What a stretch of text costs, in English words' worth.

use std::ops::Range;

use crate::words::Words;

/// A word of the budget buys at most this many characters.
pub const CHARS_PER_WORD: f32 = 16.0;
/// What opening another `<doc>` element costs.
pub const MARKUP_WORDS: f32 = 14.0;

pub struct Meter<'a> {
    pub text: &'a str,
    pub words: Words,
    is_ascii: bool,
}

impl<'a> Meter<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, words: Words::of(text), is_ascii: text.is_ascii() }
    }

    #[inline(always)]
    pub fn cost(&self, bytes: Range<usize>) -> f32 {
        let (words, chars) = match self.is_ascii || self.text[bytes.clone()].is_ascii() {
            true => (self.words.starts.count_in(bytes.clone()) as f32, bytes.len()),
            false => (self.words_worth(bytes.clone()), self.text[bytes.clone()].chars().count()),
        };
        if words * CHARS_PER_WORD >= chars as f32 {
            return words;
        }
        // A line break costs the same however it is written.
        let doubled = self.text[bytes].matches("\r\n").count();
        words.max((chars - doubled) as f32 / CHARS_PER_WORD)
    }

    pub fn words_worth(&self, bytes: Range<usize>) -> f32 {
        let text = &self.text[bytes.clone()];
        if !text.bytes().fold(false, |any, byte| any | (byte >= 0xE0) & (byte != 0xE2)) {
            return self.words.starts.count_in(bytes) as f32;
        }
        let starts_word = |at: usize| f32::from(self.words.starts.contains(bytes.start + at));
        text.char_indices().map(|(at, c)| syllable_cost(c).unwrap_or_else(|| starts_word(at))).sum()
    }

    /// The words that start in `bytes`, cut off at its end.
    pub fn words_in(&self, bytes: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let end = move |start| self.words.ends.iter_in(start + 1..bytes.end).next();
        self.words.starts.iter_in(bytes.clone()).map(move |at| at..end(at).unwrap_or(bytes.end))
    }
}

/// The Han and Thai costs make a translated paragraph as long as its English original.
pub fn syllable_cost(c: char) -> Option<f32> {
    match c {
        '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}' => Some(0.6),
        // Hangul
        '\u{AC00}'..='\u{D7A3}' => Some(0.45),
        // Kana
        '\u{3041}'..='\u{30FF}' => Some(0.3),
        // Thai, Lao, Myanmar and Khmer, whose marks stay with their letter
        '\u{E00}'..='\u{EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}' => {
            (!unicode_normalization::char::is_combining_mark(c)).then_some(0.23)
        }
        _ => None,
    }
}
