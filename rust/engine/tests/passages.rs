//! What holds for any selection, whatever the text.

mod common;

use sid_engine::passages::{self, Search, Spending};
use sid_engine::words::Words;
use sid_engine::{Language, Span};

fn select(
    query: &str,
    texts: &[&str],
    budget: usize,
    language: Option<Language>,
) -> Vec<Vec<Span>> {
    let usual = Spending { ceiling: budget as f32, patience: 5000.0, enough: 0.8 };
    let search = Search { query, texts, language, ..Search::default() };
    passages::select(search, usual, Spending { enough: 1.0, ..usual })
}

/// The makings of every layout that is recognised.
const LAYOUT: [&str; 52] = [
    "\n",
    "\n",
    "\n\n",
    "\r\n",
    "\x0C",
    "\n    ",
    "\n## ",
    "\n- ",
    "\n  * ",
    "\n1. ",
    "\n2.1 ",
    "\n(a) ",
    "\n(i) ",
    "\n===\n",
    "\n---\n",
    "\n+--+--+\n",
    "\n| ",
    " | ",
    ",",
    ";",
    "\t",
    "   ",
    "\"",
    "\\",
    "\n```\n",
    "\n```py\n",
    "{",
    "}",
    "[",
    "]",
    "{\"k\": ",
    "\"k\": ",
    "<tr>",
    "</tr>",
    "<table>",
    "<h2>",
    "</h2>",
    "<ul>",
    "<li>",
    "</p>",
    "<script>",
    "<",
    "**",
    ":\n",
    "Name: ",
    "?\n",
    "\nPage 3\n",
    " .... 7\n",
    "\n2024-01-02 10:11:12 ",
    "\nTERMS\n",
    "x = f(1);\n",
    "QUJDREVGR0hJSktMTU5PUFFSU1RVVldYWVowMTIzNDU2Nzg5YWJjZGVmZ2hpamtsbW5vcHFyc3R1dnd4",
];

fn random_document(rng: &mut fastrand::Rng) -> String {
    let marks: Vec<&str> =
        (0..rng.usize(1..12)).map(|_| LAYOUT[rng.usize(..LAYOUT.len())]).collect();
    let (parts, words) = (rng.usize(0..150), rng.usize(1..12));
    (0..parts).map(|_| common::random_text(rng, words) + marks[rng.usize(..marks.len())]).collect()
}

#[test]
fn with_room_for_all_nothing_is_left_out_but_white_space_and_blobs() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..6000 {
        let text = random_document(&mut rng).replace("QUJD", " ");
        let mut rest: Vec<char> = text.chars().collect();
        for (start, end) in select("", &[&text], 1_000_000, None).remove(0) {
            rest[start..end].fill(' ');
        }
        assert!(rest.iter().all(|&c| c.is_whitespace() || c == '\u{FEFF}'), "{text:?}");
        let sections = passages::outline(&text);
        assert!(sections.is_sorted_by_key(|section| section.start));
        assert!(sections.iter().all(|own| own.start < own.end && own.end <= rest.len()));
    }
}

#[test]
fn passages_are_ordered_and_bounded() {
    let mut rng = fastrand::Rng::with_seed(4);
    let languages: Vec<_> = Language::all().map(Some).chain([None]).collect();
    for _ in 0..6000 {
        let owned: Vec<String> = (0..rng.usize(0..5)).map(|_| random_document(&mut rng)).collect();
        let texts: Vec<&str> = owned.iter().map(String::as_str).collect();
        let (query, budget) = (common::random_text(&mut rng, 10), rng.usize(1..120));
        let language = *rng.choice(&languages).unwrap();

        let selected = select(&query, &texts, budget, language);

        assert_eq!(selected, select(&query, &texts, budget, language));
        assert_eq!(selected.len(), texts.len());
        let mut chars = 0;
        for (text, spans) in texts.iter().zip(&selected) {
            assert!(spans.is_empty() || !text.trim().is_empty(), "{text:?}");
            assert!(spans.iter().all(|&(start, end)| start < end && end <= text.chars().count()));
            assert!(spans.windows(2).all(|pair| pair[0].1 < pair[1].0), "{text:?} {spans:?}");
            let all: Vec<char> = text.chars().collect();
            let shown = spans.iter().flat_map(|&(start, end)| &all[start..end]);
            chars += shown.filter(|&&c| c != '\r').count();
        }
        assert!(chars <= 16 * budget.max(texts.len()) + 8 * texts.len(), "{texts:?}");
    }
}

#[test]
fn spaced_text_never_exceeds_the_budget_in_words() {
    let mut rng = fastrand::Rng::with_seed(5);
    let english = Language::named("english");
    for _ in 0..3000 {
        let piece = |_| *rng.choice(&["cat ", "Dog ", "the ", "sat, ", "ran. ", "\n"]).unwrap();
        let text: String = (0..600).map(piece).collect();
        let budget = rng.usize(2..100);
        let selected = select("dog ran", &[&text, &text[..]], budget, english);
        let words = |&(start, end): &(usize, usize)| Words::of(&text[start..end]).iter().count();
        assert!(selected.iter().flatten().map(words).sum::<usize>() <= budget);
    }
}
