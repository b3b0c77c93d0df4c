//! What holds for any selection, whatever the text.

mod common;

use sid_engine::words::Words;
use sid_engine::{Language, passages};

#[test]
fn passages_are_ordered_bounded_and_cover_every_text() {
    let mut rng = fastrand::Rng::with_seed(4);
    let languages: Vec<Language> = Language::all().collect();
    for _ in 0..6000 {
        let owned: Vec<String> =
            (0..rng.usize(0..5)).map(|_| common::random_text(&mut rng, 500)).collect();
        let texts: Vec<&str> = owned.iter().map(String::as_str).collect();
        let (query, budget) = (common::random_text(&mut rng, 10), rng.usize(1..120));
        let language = *rng.choice(&languages).unwrap();

        let selected = passages::select(&query, &texts, budget, language);

        assert_eq!(selected, passages::select(&query, &texts, budget, language));
        assert_eq!(selected.len(), texts.len());
        let mut chars = 0;
        for (text, spans) in texts.iter().zip(&selected) {
            assert_eq!(spans.is_empty(), text.trim().is_empty(), "{text:?}");
            assert!(spans.iter().all(|&(start, end)| start < end && end <= text.chars().count()));
            assert!(spans.windows(2).all(|pair| pair[0].1 < pair[1].0), "{text:?} {spans:?}");
            chars += spans.iter().map(|(start, end)| end - start).sum::<usize>();
        }
        assert!(chars <= 16 * budget.max(texts.len()) + 8 * texts.len(), "{texts:?}");
    }
}

#[test]
fn spaced_text_never_exceeds_the_budget_in_words() {
    let mut rng = fastrand::Rng::with_seed(5);
    let english = Language::named("english").unwrap();
    for _ in 0..3000 {
        let piece = |_| *rng.choice(&["cat ", "Dog ", "the ", "sat, ", "ran. ", "\n"]).unwrap();
        let text: String = (0..600).map(piece).collect();
        let budget = rng.usize(2..100);
        let selected = passages::select("dog ran", &[&text, &text[..]], budget, english);
        let words = |&(start, end): &(usize, usize)| Words::of(&text[start..end]).iter().count();
        assert!(selected.iter().flatten().map(words).sum::<usize>() <= budget);
    }
}
