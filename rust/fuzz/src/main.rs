//! The fast paths agree with the slow ones, and nothing panics.
#![no_main]

use std::num::NonZeroU8;

use sid_engine::window::{self, Index, Query, Shape};
use sid_engine::words::Words;
use sid_engine::{Language, passages};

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
    for spans in passages::select(query, &[text, text], usize::from(size) + 1, language) {
        assert!(spans.iter().all(|&(start, end)| start < end && end <= length));
        assert!(spans.iter().flat_map(|&(start, end)| [start, end]).is_sorted());
    }
});
