//! Between byte offsets and code-point offsets.

/// Converts offsets in rising order, so that no byte is counted twice.
pub struct CharCounter<'a> {
    text: &'a str,
    byte: usize,
    chars: usize,
}

/// The byte offsets of rising code-point offsets.
pub fn to_bytes(text: &str, offsets: impl Iterator<Item = usize>) -> impl Iterator<Item = usize> {
    let (mut rest, mut done) = (text, 0);
    offsets.map(move |offset| {
        let step = offset.saturating_sub(std::mem::replace(&mut done, offset));
        rest = &rest[rest.char_indices().nth(step).map_or(rest.len(), |(at, _)| at)..];
        text.len() - rest.len()
    })
}

impl<'a> CharCounter<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, byte: 0, chars: 0 }
    }

    pub fn at(&mut self, byte: usize) -> usize {
        self.chars += self.text[self.byte..byte].chars().count();
        self.byte = byte;
        self.chars
    }
}
