//! Finds where a sentence ends.

use super::{abbreviations, lists};

/// Thai ends a sentence with a space, but puts spaces elsewhere too.
const THAI_SENTENCE_BYTES: usize = 240;

pub struct Splitter {
    /// Without these, the search for stops is one call of `memchr`.
    has_other_scripts: bool,
}

/// Whether a byte starts a character of Arabic, an Indic script, Thai, Ethiopic or CJK.
fn is_other_script(byte: u8) -> bool {
    (byte == 0xD8) | (byte >= 0xE0) & (byte != 0xE2)
}

impl Splitter {
    pub fn of(text: &str) -> Self {
        Self {
            has_other_scripts: text.bytes().fold(false, |any, byte| any | is_other_script(byte)),
        }
    }

    /// The length of the first sentence, with its closing quotes and footnote marks.
    pub fn first_length(&self, text: &str) -> usize {
        // Dots that come before any word, as in a prompt's `...` or after a number, end nothing.
        let body = text.trim_start();
        let marker =
            text.len() - body.len() + lists::marker(body).map_or(0, |marker| marker.length);
        let Some(from) = text[marker..].find(char::is_alphanumeric) else { return text.len() };
        let (from, bytes) = (marker + from, text.as_bytes());
        let is_uncased = text[from..].starts_with(char::is_lowercase);
        let end_at = |at: usize| end_at(text, at, is_uncased);
        let end = if self.has_other_scripts {
            let may_stop = |&at: &usize| b".!?".contains(&bytes[at]) || is_other_script(bytes[at]);
            (from..text.len()).filter(may_stop).find_map(end_at)
        } else {
            memchr::memchr3_iter(b'.', b'!', b'?', &bytes[from..]).find_map(|at| end_at(from + at))
        };
        end.unwrap_or(text.len())
    }
}

/// `is_uncased` says that the sentence began in lower case, so the next may as well.
fn end_at(text: &str, at: usize, is_uncased: bool) -> Option<usize> {
    let c = text[at..].chars().next()?;
    let after = &text[at + c.len_utf8()..];
    let needs_space = match c {
        '.' | '!' | '?' => true,
        '。' | '！' | '？' | '｡' | '।' | '؟' | '።' => false,
        '\u{E01}'..='\u{E5B}' if at >= THAI_SENTENCE_BYTES => {
            let next = after.strip_prefix(' ')?;
            return next
                .starts_with(|c| matches!(c, '\u{E01}'..='\u{E44}'))
                .then_some(text.len() - after.len());
        }
        _ => return None,
    };
    // Only the last stop of a run is weighed, so a line of dots is read once.
    if after.starts_with(['.', '!', '?', '！', '？']) || after.starts_with(" .") {
        return None;
    }
    let rest = past_closers(after);
    let end = Some(text.len() - rest.len());
    // The second is a line break inside a JSON string.
    if !needs_space || rest.starts_with("\\n") {
        return end;
    }
    let next = rest.strip_prefix(char::is_whitespace)?.trim_start();
    let before = &text[..at];
    let is_leader = before.ends_with("..") || before.ends_with(". ");
    let goes_on = next.starts_with(char::is_lowercase) && !is_uncased && !before.ends_with(' ');
    let is_abbreviation = || abbreviations::ends(&text[..=at]);
    end.filter(|_| !(is_leader || goes_on || is_abbreviation()))
}

fn past_closers(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(['"', '\'', '”', '’', '»', ')', ']', '）', '」', '』', '*']);
        let past_footnote =
            text.strip_prefix("[citation needed").or(text.strip_prefix('[')).and_then(|inside| {
                inside.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(']')
            });
        match past_footnote {
            Some(rest) => text = rest,
            None => return text,
        }
    }
}
