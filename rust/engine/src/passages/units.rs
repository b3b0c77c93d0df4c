//! Reads texts into the units that can be chosen, and notes which hold each query feature.

use std::ops::Range;

use super::atoms::Vocabulary;
use super::features::{Query, Reader};
use super::sentences;
use crate::words::Words;

/// A word of the budget buys at most this many characters.
const CHARS_PER_WORD: usize = 16;
const CLAUSE_WORDS: f32 = 11.0;
/// Units further apart than this are never joined; nearer ones pay for the space between.
const MAX_GAP_BYTES: usize = 64;

/// A sentence, a line, or a clause of a sentence too long to show whole.
pub struct Unit {
    pub text: u32,
    pub bytes: Range<u32>,
    pub cost: f32,
    pub sentence: u32,
    pub paragraph: u32,
    pub has_words: bool,
    pub has_number: bool,
    /// Whether showing it with the unit before makes one passage.
    pub joins_previous: bool,
    /// The header row, without which a table row means little.
    pub header: Option<u32>,
}

pub struct Units {
    pub all: Vec<Unit>,
    /// For each query feature, the units that hold it, in order.
    pub holders: Vec<Vec<u32>>,
}

/// A word of the sentence being read, with the end of its matches in the sentence's list.
struct Word {
    bytes: Range<usize>,
    cost: f32,
    matches_end: usize,
}

impl Units {
    pub fn new(query: &Query) -> Self {
        Self { all: Vec::new(), holders: vec![Vec::new(); query.weights.len()] }
    }

    /// Adds the units of a text. A sentence that costs more than `max_cost` becomes clauses.
    pub fn read(
        &mut self,
        (number, text): (u32, &str),
        query: &Query,
        vocabulary: &mut Vocabulary,
        max_cost: f32,
    ) {
        let all_words = Words::of(text);
        let mut unread = all_words.iter().peekable();
        let (mut words, mut matches) = (Vec::new(), Vec::new());
        let mut paragraph = self.all.last().map_or(0, |unit| unit.paragraph);
        let mut header = None;
        sentences::split(text, |sentence| {
            words.clear();
            matches.clear();
            let mut reader = Reader::default();
            while let Some(bytes) = unread.next_if(|word| word.start < sentence.bytes.end) {
                let mut cost = 0.0;
                let mended = unread.peek().and_then(|next| mend_hyphen(text, &bytes, next));
                let atoms = match &mended {
                    Some(word) => vocabulary.atoms(word, 0..word.len()),
                    None => vocabulary.atoms(text, bytes.clone()),
                };
                for &atom in atoms {
                    cost += atom.cost;
                    reader.read(atom, |feature, _| matches.extend(query.number(feature)));
                }
                words.push(Word { bytes, cost, matches_end: matches.len() });
            }

            paragraph += u32::from(sentence.opens_paragraph);
            if !sentence.is_table_row || sentence.opens_paragraph {
                header = None;
            }
            let first_unit = self.all.len() as u32;
            let sentence_number = self.all.last().map_or(0, |unit| unit.sentence + 1);
            let mut matches_start = 0;
            divide(text, sentence.bytes, &words, max_cost, |bytes, words| {
                let matches_end = words.last().map_or(matches_start, |word| word.matches_end);
                self.note_matches(&matches[matches_start..matches_end]);
                matches_start = matches_end;
                let previous = self.all.last().filter(|unit| unit.text == number);
                let gap = previous
                    .map(|unit| bytes.start - unit.bytes.end as usize)
                    .filter(|&gap| gap <= MAX_GAP_BYTES);
                let cost = cost_of(&text[bytes.start - gap.unwrap_or(0)..bytes.end], words);
                self.all.push(Unit {
                    text: number,
                    bytes: bytes.start as u32..bytes.end as u32,
                    cost,
                    sentence: sentence_number,
                    paragraph,
                    has_words: !words.is_empty(),
                    has_number: text[bytes].bytes().any(|byte| byte.is_ascii_digit()),
                    joins_previous: gap.is_some(),
                    header,
                });
            });
            if sentence.is_table_row {
                header.get_or_insert(first_unit);
            }
        });
    }

    /// Records the features of the unit about to be added.
    fn note_matches(&mut self, features: &[usize]) {
        let unit = self.all.len() as u32;
        for &feature in features {
            if self.holders[feature].last() != Some(&unit) {
                self.holders[feature].push(unit);
            }
        }
    }
}

/// `re-⏎fund` is the word `refund`.
fn mend_hyphen(text: &str, word: &Range<usize>, next: &Range<usize>) -> Option<String> {
    let is_broken = matches!(&text.as_bytes()[word.end..next.start], b"-\n" | b"-\r\n");
    is_broken.then(|| format!("{}{}", &text[word.clone()], &text[next.clone()]))
}

fn cost_of(text: &str, words: &[Word]) -> f32 {
    let by_words: f32 = words.iter().map(|word| word.cost).sum();
    by_words.max(text.chars().count() as f32 / CHARS_PER_WORD as f32)
}

/// Emits a sentence whole if it is within `max_cost`, and otherwise clause by clause.
fn divide(
    text: &str,
    mut rest: Range<usize>,
    mut words: &[Word],
    max_cost: f32,
    mut emit: impl FnMut(Range<usize>, &[Word]),
) {
    if cost_of(&text[rest.clone()], words) <= max_cost {
        return emit(rest, words);
    }
    let clause_cost = max_cost.min(CLAUSE_WORDS);
    while !rest.is_empty() {
        let end = clause_end(text, &rest, words, clause_cost);
        let (inside, after) = words.split_at(words.partition_point(|word| word.bytes.start < end));
        let trimmed = text[rest.start..end].trim_end().len();
        if trimmed > 0 {
            emit(rest.start..rest.start + trimmed, inside);
        }
        rest.start = rest.end - text[end..rest.end].trim_start().len();
        words = after;
    }
}

/// The best place to cut within `max_cost`: a line's end, then punctuation, then a space.
fn clause_end(text: &str, rest: &Range<usize>, words: &[Word], max_cost: f32) -> usize {
    let max_chars = (max_cost * CHARS_PER_WORD as f32) as usize;
    let mut offsets = text[rest.clone()].char_indices().map(|(at, _)| rest.start + at);
    let limit = offsets.nth(max_chars.max(1)).unwrap_or(rest.end);
    let (mut cost, mut best) = (0.0, (0, limit));
    for (i, word) in words.iter().enumerate() {
        cost += word.cost;
        if word.bytes.end > limit || cost > max_cost && i > 0 {
            return best.1;
        }
        let Some(next) = words.get(i + 1) else { break };
        let gap = &text[word.bytes.end..next.bytes.start];
        // Signs and opening quotes follow the last space, and stay with the next word.
        let cut = word.bytes.end + gap.rfind(char::is_whitespace).unwrap_or(gap.len());
        let quality = match gap {
            _ if cost < max_cost / 3.0 => 0,
            _ if gap.contains('\n') => 3,
            _ if gap.contains([',', ';', ':', '—', '，', '；', '：', '、']) => 2,
            _ => u8::from(gap.contains(char::is_whitespace)),
        };
        if quality >= best.0 && cut <= limit && cut > rest.start {
            best = (quality, cut);
        }
    }
    limit
}
