//! Tells a text's language from a sample of it.

use std::ops::Range;
use std::sync::LazyLock;

use whatlang::{Detector, Lang};

use crate::Language;
use crate::passages::cost::Meter;
use crate::terms::Lexicon;

const SAMPLE_BYTES: usize = 320;
const NAMES: [(Lang, &str); 13] = [
    (Lang::Dan, "danish"),
    (Lang::Deu, "german"),
    (Lang::Eng, "english"),
    (Lang::Fin, "finnish"),
    (Lang::Fra, "french"),
    (Lang::Hun, "hungarian"),
    (Lang::Ita, "italian"),
    (Lang::Nld, "dutch"),
    (Lang::Nob, "norwegian"),
    (Lang::Por, "portuguese"),
    (Lang::Rus, "russian"),
    (Lang::Spa, "spanish"),
    (Lang::Swe, "swedish"),
];
/// Words of no other of these languages.
fn is_only_english(word: &str) -> bool {
    matches!(
        word,
        "the"
            | "The"
            | "and"
            | "that"
            | "with"
            | "you"
            | "this"
            | "from"
            | "which"
            | "were"
            | "their"
            | "been"
    )
}

/// English, unless the text is clearly in another language. Code, tables and names are not.
pub fn language_of(meter: &Meter) -> Language {
    let text = meter.text;
    // A page's edges tend to hold menus and imprints, so its middle is asked first.
    let starts = [2, 0, 3].map(|quarter| text.len().saturating_sub(SAMPLE_BYTES) * quarter / 4);
    let tries = if text.len() > 2 * SAMPLE_BYTES { starts.len() } else { 1 };
    starts[..tries].iter().find_map(|&start| of_sample(meter, start)).unwrap_or(Language::ENGLISH)
}

fn of_sample(meter: &Meter, start: usize) -> Option<Language> {
    static DETECTOR: LazyLock<Detector> =
        LazyLock::new(|| Detector::with_allowlist(NAMES.map(|(lang, _)| lang).into()));
    let text = meter.text;
    let boundary = |at: usize| (0..=at.min(text.len())).rfind(|&at| text.is_char_boundary(at));
    let sample = boundary(start)?..boundary(start + SAMPLE_BYTES)?;
    let words = || meter.words_in(sample.clone());
    // The detector takes as long for one sample as all else does for a search.
    if words().filter(|word| is_only_english(&text[word.clone()])).nth(1).is_some() {
        return Some(Language::ENGLISH);
    }
    let lang = DETECTOR.detect_lang(&text[sample.clone()])?;
    let Some((_, name)) = NAMES.iter().find(|(known, _)| *known == lang) else {
        // Another script, in which English does for the names and terms that it borrows.
        return Some(Language::ENGLISH);
    };
    let language = Language::named(name)?;
    let is_in_prose = |word: &Range<usize>| {
        text[word.end..]
            .strip_prefix(' ')
            .is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
    };
    let stopwords = Lexicon::with(language, |lexicon| {
        words()
            .filter(|word| {
                word.len() > 1 && is_in_prose(word) && lexicon.look_up(text, word.clone()).1
            })
            .count()
    });
    (lang == Lang::Rus || 10 * stopwords >= words().count()).then_some(language)
}
