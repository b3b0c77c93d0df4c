//! The engine picks the window that a naive reading of the rules does.

mod common;

use std::num::NonZeroUsize;

use alyze::analyze::{
    AnalysisOptions, Analyzer, LanguageWithStopwords as Stopwords, ReusableBuffer, StopwordRemoval,
    TokenizerOptions,
};
use sid_engine::Language;
use sid_engine::window::{self, Index, Query, Shape};

struct Word {
    position: usize,
    bytes: std::ops::Range<usize>,
    text: String,
}

fn analyze(text: &str, stopwords: Option<Stopwords>, buffer: &mut ReusableBuffer) -> Vec<Word> {
    let options = AnalysisOptions {
        tokenizer: TokenizerOptions::UAX29Word(Default::default()),
        maximum_token_length: None,
        case_sensitive: false,
        stopword_removal: stopwords.map(StopwordRemoval::ForLanguage),
        stemming: None,
        ascii_folding: false,
    };
    let mut words = Vec::new();
    Analyzer::new(options).analyze(text, buffer, |token| {
        words.push(Word {
            position: token.position,
            bytes: token.byte_range,
            text: token.text.into(),
        });
        true
    });
    words
}

fn add_bm25(scores: &mut [f64], query: &[&str], windows: &[Vec<&str>], n: usize) {
    let count = windows.len() as f64;
    let mean = windows.iter().map(|words| words.windows(n).len()).sum::<usize>() as f64 / count;
    for (i, gram) in query.windows(n).enumerate() {
        if query.windows(n).take(i).any(|earlier| earlier == gram) {
            continue;
        }
        let tf = |words: &[&str]| words.windows(n).filter(|&own| own == gram).count() as f64;
        let df = windows.iter().filter(|words| tf(words) > 0.0).count() as f64;
        let idf = (1.0 + (count - df + 0.5) / (df + 0.5)).ln();
        for (score, words) in scores.iter_mut().zip(windows).filter(|(_, words)| tf(words) > 0.0) {
            let (tf, length) = (tf(words), words.windows(n).len() as f64);
            *score += idf * (tf * (1.2 + 1.0)) / (tf + 1.2 * (1.0 - 0.75 + 0.75 * (length / mean)));
        }
    }
}

fn naive(
    query: &[Word],
    all: &[Word],
    kept: &[Word],
    size: usize,
    stride: usize,
) -> (usize, usize) {
    let mut starts: Vec<usize> = (0..=all.len() - size).step_by(stride).collect();
    starts.push(all.len() - size);
    starts.dedup();
    let window = |&start: &usize| {
        let inside = kept.iter().filter(|word| (start..start + size).contains(&word.position));
        inside.map(|word| word.text.as_str()).collect()
    };
    let windows: Vec<Vec<&str>> = starts.iter().map(window).collect();
    let query: Vec<&str> = query.iter().map(|word| word.text.as_str()).collect();
    let mut scores = vec![0.0; windows.len()];
    add_bm25(&mut scores, &query, &windows, 1);
    add_bm25(&mut scores, &query, &windows, 2);
    let highest = scores.iter().copied().fold(0.0, f64::max);
    let start = starts[scores.iter().position(|&score| score == highest).unwrap()];
    (all[start].bytes.start, all[start + size - 1].bytes.end)
}

#[test]
fn cold_and_indexed_texts_match_the_naive_reference() {
    let languages = [
        ("generic", None),
        ("english", Some(Stopwords::English)),
        ("german", Some(Stopwords::German)),
        ("russian", Some(Stopwords::Russian)),
    ];
    let (mut rng, buffer) = (fastrand::Rng::with_seed(3), &mut ReusableBuffer::new());
    let mut past_the_opening = 0;
    for _ in 0..8000 {
        let text = common::random_text(&mut rng, 400);
        let query: String = text.chars().skip(rng.usize(0..200)).take(rng.usize(0..40)).collect();
        let (name, stopwords) = rng.choice(languages).unwrap();
        let (size, stride) = (rng.usize(1..20), rng.usize(1..24));

        let all = analyze(&text, None, buffer);
        let (start, end) = if all.len() <= size {
            (0, text.len())
        } else {
            let (query, kept) =
                (analyze(&query, stopwords, buffer), analyze(&text, stopwords, buffer));
            naive(&query, &all, &kept, size, stride)
        };
        let expected = (text[..start].chars().count(), text[..end].chars().count());
        past_the_opening += usize::from(all.first().is_some_and(|word| start > word.bytes.start));

        let language = Language::named(name).unwrap();
        let [size, stride] = [size, stride].map(|count| NonZeroUsize::new(count).unwrap());
        let shape = Shape { size, stride };
        assert_eq!(window::best(&Query::new(&query, language), &text, shape), expected, "{text:?}");
        assert_eq!(Index::new(&text, language).best(&query, shape), expected, "{text:?}");
    }
    assert!(past_the_opening > 1000);
}
