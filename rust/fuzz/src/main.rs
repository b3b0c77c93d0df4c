//! The fast paths agree with the slow ones, and nothing panics.
#![no_main]

use std::num::NonZeroU8;

use sid_engine::Language;
use sid_engine::passages::{self, Search, Spending};
use sid_engine::window::{self, Index, Query, Shape};
use sid_engine::words::Words;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&[setting, size, stride], rest)) = bytes.split_first_chunk() else { return };
    let text = &*String::from_utf8_lossy(rest);
    let query = text.lines().next_back().unwrap_or("");
    let names = ["english", "german", "russian", "generic"];
    let language = Language::named(names[usize::from(setting) % names.len()]).unwrap();
    let small = |byte: u8| NonZeroU8::new(byte % 16 + 1).unwrap().into();
    let shape = Shape { size: small(size), stride: small(stride) };

    assert_eq!(Words::of(text), Words::by_full_rules(text));
    let cold = window::best(&Query::new(query, language), text, shape);
    assert_eq!(cold, Index::new(text, language).best(query, shape));

    let length = text.chars().count();
    assert!(window::snippets(query, &[text], shape.size, language)[0].1 <= length);
    let usual = Spending { ceiling: f32::from(size) + 1.0, patience: 3000.0, enough: 0.5 };
    let texts = &[text, text];
    let pins = &[Vec::from_iter((length > 2).then_some((length / 3, length / 2 + 1))), Vec::new()];
    let count = passages::candidates(texts, usual.ceiling).concat().len();
    let similarities = &vec![0.5; count * usize::from(stride % 2)];
    let language = (setting >= 128).then_some(language);
    let search = Search { query, texts, language, pins, similarities, weights: None };
    for spans in passages::select(search, usual, Spending { enough: 1.0, ..usual }) {
        assert!(spans.iter().all(|&(start, end)| start < end && end <= length));
        assert!(spans.iter().flat_map(|&(start, end)| [start, end]).is_sorted());
    }
    assert!(passages::outline(text).iter().all(|own| own.start < own.end && own.end <= length));
});
