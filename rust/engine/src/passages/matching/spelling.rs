//! Evens out the ways in which one word can be written.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

/// Evens out case, composition, ligatures, width, apostrophes, invisible characters, the vowel
/// marks of Arabic and Hebrew, and Arabic letter forms.
pub fn fold(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    let is_invisible =
        |c: &char| matches!(c, '\u{AD}' | '\u{200C}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}');
    let is_optional = |c: &char| matches!(c, '\u{591}'..='\u{5C7}' | '\u{640}' | '\u{64B}'..='\u{65F}' | '\u{670}');
    let letters = word.chars().filter(|c| !is_invisible(c)).nfkc().filter(|c| !is_optional(c));
    let usual = |c| match c {
        '’' | '‘' | 'ʼ' => '\'',
        'ς' => 'σ',
        'أ' | 'إ' | 'آ' | 'ٱ' => 'ا',
        'ى' | 'ی' | 'ئ' => 'ي',
        'ة' => 'ه',
        'ؤ' => 'و',
        'ک' => 'ك',
        '٠'..='٩' | '۰'..='۹' => char::from(b'0' + c as u8 % 16),
        _ => c,
    };
    letters.flat_map(char::to_lowercase).map(usual).collect()
}

/// `l'avion` is about `avion`, `Tesla's` about `Tesla`, and `بالمدرسة` about `مدرسة`.
pub fn without_clitics(word: &str) -> &str {
    const ARTICLES: [&str; 7] = ["ال", "وال", "بال", "كال", "فال", "لل", "ولل"];
    let bare = ARTICLES.iter().find_map(|article| word.strip_prefix(article));
    let word = bare.filter(|rest| rest.len() >= 4).unwrap_or(word);
    let word = word.strip_suffix("'s").unwrap_or(word);
    match word.split_once('\'') {
        Some((head, rest)) if rest.len() >= head.len().min(3) => rest,
        _ => word,
    }
}

pub fn without_accents(word: &str) -> String {
    if word.is_ascii() {
        return word.into();
    }
    let plain: String = word.nfd().filter(|c| !matches!(c, '\u{300}'..='\u{36F}')).collect();
    plain.replace('ß', "ss")
}

/// The parts of `max_retries`, `process.exit` or `parseHTTPHeader`. None for a plain word.
pub fn parts(word: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let is_number = word.starts_with(char::is_numeric);
    for name in word.split(|c| c == '_' || !is_number && matches!(c, '.' | ':')) {
        let (mut start, mut previous) = (0, ' ');
        for (at, c) in name.char_indices() {
            // The `s` of `URLs` starts no word.
            let starts_word =
                || name[at..].chars().skip(1).take_while(|c| c.is_lowercase()).count() >= 2;
            if c.is_uppercase()
                && (previous.is_lowercase() || previous.is_alphanumeric() && starts_word())
            {
                parts.push(&name[start..at]);
                start = at;
            }
            previous = c;
        }
        parts.push(&name[start..]);
    }
    parts.retain(|part| part.len() > 1 && part.len() < word.len());
    parts
}

/// Where the rest of `word` starts, if a hyphen follows it, as in `sign-off` and `re-⏎fund`.
#[inline]
pub fn past_hyphen(text: &str, word: &Range<usize>) -> Option<usize> {
    if !matches!(text.as_bytes().get(word.end), Some(b'-' | b'\r' | b'\n' | 0xE2)) {
        return None;
    }
    let after = &text[word.end..];
    let is_soft = text[word.clone()].ends_with('\u{AD}');
    let rest = after.strip_prefix(['-', '\u{2010}', '\u{2011}']).or(is_soft.then_some(after))?;
    let rest = rest.trim_start_matches([' ', '\t', '\r', '\n']);
    rest.starts_with(char::is_alphanumeric).then_some(text.len() - rest.len())
}
