//! Cuts what is too long to show whole.

use std::ops::Range;

use crate::passages::cost::{CHARS_PER_WORD, Meter};

/// Whatever follows one of these in its sentence may mean the opposite without it.
const REVERSALS: &str = "not no never neither nor cannot none nothing without except unless \
    excluding excludes excluded prohibited forbidden only nicht kein keine keinen niemals außer ne \
    pas aucun aucune sauf jamais niet geen non nessun não nunca ningún ninguna salvo excepto ikke \
    inte ingen ei nem не нет ни кроме";

pub fn reverses(clause: &str) -> bool {
    let is_reversal = |word: &str| {
        word.ends_with("n't")
            || word.ends_with("n’t")
            || REVERSALS.split(' ').any(|known| known == word)
    };
    let lowercase = clause.to_lowercase();
    lowercase.contains(['不', '没', '无', '未'])
        || lowercase.split(|c: char| c.is_whitespace() || ",;:(".contains(c)).any(is_reversal)
}

/// The first clause of `rest`, within `max_cost`. It ends at a line's end if it can, or else at
/// punctuation, or else at a space.
pub fn first(meter: &Meter, rest: Range<usize>, max_cost: f32) -> Range<usize> {
    let text = meter.text;
    let max_chars = (max_cost * CHARS_PER_WORD) as usize;
    let mut offsets = text[rest.clone()].char_indices().map(|(at, _)| rest.start + at);
    let limit = offsets.nth(max_chars.max(1)).unwrap_or(rest.end);
    let (mut cost, mut best) = (0.0, (0, limit));
    let mut words = meter.words_in(rest.start..limit).peekable();
    let mut end = limit;
    while let Some(word) = words.next() {
        let is_first = cost == 0.0;
        cost += meter.words_worth(word.clone());
        if cost > max_cost && !is_first || word.end == limit && limit < rest.end {
            end = best.1;
            break;
        }
        let gap = &text[word.end..words.peek().map_or(limit, |next| next.start)];
        // Signs and opening quotes follow the last space, and stay with the next word.
        let cut = word.end + gap.rfind(char::is_whitespace).unwrap_or(gap.len());
        let quality = match gap {
            _ if cost < max_cost / 3.0 => 0,
            _ if gap.contains('\n') => 3,
            _ if gap.contains([',', ';', ':', '—', '，', '；', '：', '、']) => 2,
            _ => u8::from(gap.contains(char::is_whitespace)),
        };
        if quality >= best.0 {
            best = (quality, cut);
        }
    }
    rest.start..end
}
