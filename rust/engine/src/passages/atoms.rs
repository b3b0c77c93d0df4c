//! Reduces words to what they have in common with their other spellings and inflections.

use std::cell::RefCell;
use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

use super::irregular::base_form;
use super::question_words::is_question_word;
use crate::Language;
use crate::terms::short_bytes;

/// Words that share this many letters are likely to be related.
const ROOT_LETTERS: usize = 5;
/// Longer words are matched by their opening.
const MAX_WORD_BYTES: usize = 96;
/// Keeps a thread's memory of one language under 3 MB.
const MAX_REMEMBERED: usize = 56_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Word,
    /// A stopword or a question word, which matches nothing.
    Filler,
    /// A syllable, in a script whose words have no edges that we can find without a dictionary.
    Syllable,
}

#[derive(Clone, Copy)]
pub struct Atom {
    pub kind: Kind,
    pub stem: u64,
    pub root: u64,
    /// In English words' worth of meaning.
    pub cost: f32,
}

/// One thread's memory of the words that it has reduced in one language.
pub struct Vocabulary {
    language: Language,
    /// By [`fingerprint`].
    known: HashMap<u64, Range<u32>>,
    atoms: Vec<Atom>,
}

impl Vocabulary {
    pub fn with<T>(language: Language, work: impl FnOnce(&mut Self) -> T) -> T {
        thread_local! {
            static ALL: RefCell<[Option<Vocabulary>; Language::COUNT]> = RefCell::default();
        }
        // Room that is never written takes no memory, whereas growing leaves copies behind.
        let room = MAX_REMEMBERED + MAX_WORD_BYTES;
        let empty =
            || Self { language, known: HashMap::default(), atoms: Vec::with_capacity(room) };
        ALL.with_borrow_mut(|all| work(all[language.index()].get_or_insert_with(empty)))
    }

    #[inline(always)]
    pub fn atoms(&mut self, text: &str, word: Range<usize>) -> &[Atom] {
        let key = fingerprint(text, &word);
        let range = self.known.get(&key).cloned().unwrap_or_else(|| self.learn(key, &text[word]));
        &self.atoms[range.start as usize..range.end as usize]
    }

    #[cold]
    fn learn(&mut self, key: u64, word: &str) -> Range<u32> {
        if self.atoms.len() >= MAX_REMEMBERED {
            self.known.clear();
            self.atoms.clear();
        }
        let start = self.atoms.len() as u32;
        let opening = word.char_indices().take_while(|&(at, _)| at < MAX_WORD_BYTES);
        let folded = fold(opening.map(|(_, c)| c));
        if folded.chars().any(|c| syllable_cost(c).is_some()) {
            self.push_syllables(&folded);
        } else {
            self.push_word(&folded);
        }
        let range = start..self.atoms.len() as u32;
        self.known.insert(key, range.clone());
        range
    }

    /// Korean joins particles to names and numbers too, as in `NFL은`.
    fn push_syllables(&mut self, folded: &str) {
        let mut rest = folded;
        while let Some(first) = rest.chars().next() {
            let cost = syllable_cost(first);
            let ends_part = |c: char| syllable_cost(c).is_some() || cost.is_some() && c.is_ascii();
            let tail = rest[first.len_utf8()..].trim_start_matches(|c| !ends_part(c));
            let part = &rest[..rest.len() - tail.len()];
            match cost {
                Some(cost) => {
                    let stem = hash(part);
                    self.atoms.push(Atom { kind: Kind::Syllable, stem, root: stem, cost });
                }
                None => self.push_word(part),
            }
            rest = tail;
        }
    }

    fn push_word(&mut self, folded: &str) {
        let word = base_form(self.language, without_clitics(folded));
        let is_filler = self.language.is_stopword(word) || is_question_word(self.language, word);
        // Russian can be told by its script, whatever the setting.
        let is_cyrillic = word.starts_with(|c| matches!(c, 'а'..='я' | 'ё'));
        let stemmer = if is_cyrillic { Some(Algorithm::Russian) } else { self.language.stemmer() };
        let stem = stemmer.map_or(word.into(), |algorithm| Stemmer::create(algorithm).stem(word));
        let stem = without_accents(&stem);
        let letters = if stem.starts_with(char::is_numeric) { usize::MAX } else { ROOT_LETTERS };
        let root: String = without_accents(word).chars().take(letters).collect();
        let kind = if is_filler { Kind::Filler } else { Kind::Word };
        self.atoms.push(Atom { kind, stem: hash(&stem), root: hash(&root), cost: 1.0 });
        // `max_retries` is also found by its parts.
        if word.contains('_') {
            for part in word.split('_').filter(|part| !part.is_empty()) {
                self.push_word(part);
                self.atoms.last_mut().expect("just pushed").cost = 0.0;
            }
        }
    }
}

/// A key that is small, and needs no string comparison.
#[inline(always)]
fn fingerprint(text: &str, word: &Range<usize>) -> u64 {
    match short_bytes(text, word) {
        Some(bytes) => hash(bytes | (word.len() as u128) << 120),
        None => hash(&text[word.clone()]),
    }
}

fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// Evens out case, composition, ligatures, width, apostrophes and invisible characters.
fn fold(word: impl Iterator<Item = char>) -> String {
    word.filter(|c| !matches!(c, '\u{AD}' | '\u{200C}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}'))
        .nfkc()
        .flat_map(char::to_lowercase)
        .map(|c| match c {
            '’' | '‘' | 'ʼ' => '\'',
            'ς' => 'σ',
            _ => c,
        })
        .collect()
}

/// `l'avion` is about `avion`, and `Tesla's` about `Tesla`.
fn without_clitics(word: &str) -> &str {
    let word = word.strip_suffix("'s").unwrap_or(word);
    match word.split_once('\'') {
        Some((head, rest)) if rest.len() >= head.len().min(3) => rest,
        _ => word,
    }
}

fn without_accents(word: &str) -> String {
    let plain: String = word.nfd().filter(|c| !matches!(c, '\u{300}'..='\u{36F}')).collect();
    plain.replace('ß', "ss")
}

/// The Han and Thai costs make a translated paragraph as long as its English original.
fn syllable_cost(c: char) -> Option<f32> {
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
