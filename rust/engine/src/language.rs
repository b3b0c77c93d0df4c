//! The language settings, and what `alyze` knows about each.

use alyze::analyze::{
    AnalysisOptions, Analyzer, LanguageWithStopwords as Stopwords, ReusableBuffer, StopwordRemoval,
    TokenizerOptions,
};
use rust_stemmers::Algorithm;

use crate::pool::Pool;

type Setting = (&'static str, Option<(Stopwords, Algorithm)>);

const SETTINGS: [Setting; Language::COUNT] = [
    ("danish", Some((Stopwords::Danish, Algorithm::Danish))),
    ("dutch", Some((Stopwords::Dutch, Algorithm::Dutch))),
    ("english", Some((Stopwords::English, Algorithm::English))),
    ("finnish", Some((Stopwords::Finnish, Algorithm::Finnish))),
    ("french", Some((Stopwords::French, Algorithm::French))),
    ("german", Some((Stopwords::German, Algorithm::German))),
    ("generic", None),
    ("hungarian", Some((Stopwords::Hungarian, Algorithm::Hungarian))),
    ("italian", Some((Stopwords::Italian, Algorithm::Italian))),
    ("norwegian", Some((Stopwords::Norwegian, Algorithm::Norwegian))),
    ("portuguese", Some((Stopwords::Portuguese, Algorithm::Portuguese))),
    ("russian", Some((Stopwords::Russian, Algorithm::Russian))),
    ("spanish", Some((Stopwords::Spanish, Algorithm::Spanish))),
    ("swedish", Some((Stopwords::Swedish, Algorithm::Swedish))),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Language(usize);

impl Language {
    pub(crate) const COUNT: usize = 14;

    pub(crate) const ENGLISH: Self = Self(2);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT).map(Self)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|language| language.name() == name)
    }

    pub fn name(self) -> &'static str {
        SETTINGS[self.0].0
    }

    pub(crate) fn index(self) -> usize {
        self.0
    }

    pub(crate) fn stemmer(self) -> Option<Algorithm> {
        SETTINGS[self.0].1.map(|(_, stemmer)| stemmer)
    }

    /// Bytes in the longest stopword of `alyze` 0.1.5: longer words need not be looked up.
    pub(crate) fn longest_stopword(self) -> usize {
        match SETTINGS[self.0].1 {
            None => 0,
            Some((Stopwords::English, _)) => 5,
            Some(_) => 14,
        }
    }

    /// `alyze` keeps its lists private, so a stopword is a word that its analyzer drops.
    pub(crate) fn is_stopword(self, word: &str) -> bool {
        let mut dropped = true;
        analyze(word, SETTINGS[self.0].1.map(|(stopwords, _)| stopwords), |_| dropped = false);
        dropped
    }
}

/// Passes `emit` each lowercased word of `text` that is not a stopword.
pub(crate) fn analyze(text: &str, stopwords: Option<Stopwords>, mut emit: impl FnMut(&str)) {
    // A new buffer allocates a large map.
    static BUFFERS: Pool<ReusableBuffer> = Pool::new();
    let analyzer = Analyzer::new(AnalysisOptions {
        tokenizer: TokenizerOptions::UAX29Word(Default::default()),
        maximum_token_length: None,
        case_sensitive: false,
        stopword_removal: stopwords.map(StopwordRemoval::ForLanguage),
        stemming: None,
        ascii_folding: false,
    });
    BUFFERS.lend(ReusableBuffer::new, |buffer| {
        analyzer.analyze(text, buffer, |token| {
            emit(token.text);
            true
        });
    });
}
