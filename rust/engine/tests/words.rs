//! The fast path finds exactly the words that `alyze` does.

mod common;

use std::path::PathBuf;

use sid_engine::words::Words;

#[track_caller]
fn assert_same(text: &str) {
    assert!(Words::of(text) == Words::by_full_rules(text), "{text:?}");
}

fn assert_same_across_a_block_edge(text: &str) {
    for padding in (0..=64).rev().take(text.len() + 1).chain([0]) {
        assert_same(&format!("{}{text}", "!".repeat(padding)));
        assert_same(&format!("{}{text} z", "x".repeat(padding)));
    }
}

#[test]
fn finds_words_and_skips_the_rest() {
    let text = "Can't pay $3.50, naïve_user? 中文!";
    let words: Vec<&str> = Words::of(text).iter().map(|word| &text[word]).collect();
    assert_eq!(words, ["Can't", "pay", "3.50", "naïve_user", "中", "文"]);
}

#[test]
fn on_every_character_in_many_settings() {
    let settings = "@ @@ a@ @a a@b 1@2 a@1 a.@ @.a 1,@ @,1 @'s \"@ @\"@ 中@中 .@. a’@ @:@ @;@  @";
    for c in '\0'..='\u{1FFFF}' {
        assert_same(&settings.replace('@', c.encode_utf8(&mut [0; 4])));
    }
}

#[test]
fn on_random_text() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..60_000 {
        assert_same(&common::random_text(&mut rng, 120));
    }
}

#[test]
fn on_random_text_that_straddles_a_block_edge() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..20_000 {
        assert_same_across_a_block_edge(&common::random_text(&mut rng, 8));
    }
}

#[test]
#[ignore = "needs the folder named by SID_DATA; `make test` runs it where there is one"]
fn on_the_unicode_word_break_tests() {
    let folder = PathBuf::from(std::env::var("SID_DATA").unwrap()).join("unicode-wordbreak");
    for version in ["16.0.0", "17.0.0"] {
        let file = std::fs::read_to_string(folder.join(format!("WordBreakTest-{version}.txt")));
        let cases: Vec<String> = (file.unwrap().lines().filter(|line| line.starts_with('÷')))
            .map(|line| {
                let fields = line.split('#').next().unwrap().split_whitespace();
                fields
                    .filter_map(|hex| char::from_u32(u32::from_str_radix(hex, 16).ok()?))
                    .collect()
            })
            .collect();
        assert!(cases.len() > 1800);
        cases.iter().for_each(|text| assert_same_across_a_block_edge(text));
    }
}
