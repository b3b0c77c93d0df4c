//! How each character behaves in a word, learnt by asking `alyze` about it once.
//!
//! Having no Unicode table of our own, we cannot drift from the one that `alyze` uses.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Letter,
    Digit,
    /// Joins two letters, as `:` does.
    MidLetter,
    /// Joins two digits, as `,` does.
    MidDigit,
    /// Joins either, as `.` does.
    MidBoth,
    /// A word by itself, as an ideograph is.
    Solo,
    Separator,
    /// Needs the full rules: marks, joiners, Hebrew, Katakana, most emoji.
    Complex,
}

const EXAMPLES: [(char, Class); 7] = [
    ('a', Class::Letter),
    ('1', Class::Digit),
    (':', Class::MidLetter),
    (',', Class::MidDigit),
    ('.', Class::MidBoth),
    ('中', Class::Solo),
    ('!', Class::Separator),
];

/// Settings that tell the classes apart, with `@` for the character.
const PROBES: [&str; 8] = ["@", "@@", "a@a", "1@1", "@:@", "@,@", "@'", "!@"];

#[inline]
pub fn class_of(c: char) -> Class {
    // One more than the index in `EXAMPLES`; zero until asked.
    static KNOWN: [AtomicU8; 0x10000] = [const { AtomicU8::new(0) }; 0x10000];
    let Some(known) = KNOWN.get(c as usize) else { return Class::Complex };
    let mut number = known.load(Relaxed);
    if number == 0 {
        number = example_like(c) as u8 + 1;
        known.store(number, Relaxed);
    }
    EXAMPLES.get(usize::from(number) - 1).map_or(Class::Complex, |&(_, class)| class)
}

#[cold]
fn example_like(c: char) -> usize {
    static BEHAVIOURS: LazyLock<[Vec<(usize, bool)>; 7]> =
        LazyLock::new(|| EXAMPLES.map(|(example, _)| behaviour(example)));
    let own = behaviour(c);
    BEHAVIOURS.iter().position(|known| *known == own).unwrap_or(EXAMPLES.len())
}

/// Every break in every probe, and whether it ends a word.
fn behaviour(c: char) -> Vec<(usize, bool)> {
    let mut breaks = Vec::new();
    for probe in PROBES {
        let text = probe.replace('@', c.encode_utf8(&mut [0; 4]));
        alyze::uax29::word::tokenize(&text, Default::default(), |at, properties| {
            breaks.push((text[..at].chars().count(), properties.is_word_like()));
            true
        });
    }
    breaks
}
