//! The lines of a text that are not blank.

use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// Without the white space around it.
    pub text: &'a str,
    pub start: u32,
    /// In columns.
    pub indent: u16,
    indent_bytes: u8,
    /// Whether a blank line, or the start of the text, comes before it.
    pub after_gap: bool,
    pub opens_page: bool,
    pub is_debris: bool,
}

impl Line<'_> {
    pub fn end(&self) -> usize {
        self.start as usize + self.text.len()
    }

    /// From here to the end of `last`.
    pub fn through(&self, last: &Line) -> Range<usize> {
        self.start as usize..last.end()
    }

    /// The same with the indentation, for where that has meaning.
    pub fn indented_through(&self, last: &Line) -> Range<usize> {
        self.start as usize - usize::from(self.indent_bytes)..last.end()
    }

    /// Whether it only draws a line, as under a heading or in a table.
    pub fn is_rule(&self) -> bool {
        let draws = |c| "-=+|:_*~^#\"'`. \t".contains(c) || matches!(c, '\u{2500}'..='\u{257F}');
        self.text.len() >= 3 && self.text.chars().all(draws) && !self.text.starts_with("```")
            || matches!(self.text, "\\hline" | "\\midrule")
    }
}

pub fn of(text: &str) -> Vec<Line<'_>> {
    let bytes = text.as_bytes();
    let mut lines = Vec::with_capacity(32);
    let (mut start, mut after_gap, mut opens_page) = (0, true, false);
    for end in memchr::memchr3_iter(b'\n', b'\r', 0x0C, bytes).chain([text.len()]) {
        let raw = &text[start..end];
        let rest = raw.trim_start_matches(is_blank);
        if rest.is_empty() {
            let is_crlf = start > 0 && bytes.get(start - 1..=end) == Some(b"\r\n");
            after_gap |= !is_crlf;
        } else {
            let margin = raw[..raw.len() - rest.len()].trim_start_matches('\u{FEFF}');
            let columns: usize = margin.chars().map(|c| if c == '\t' { 4 } else { 1 }).sum();
            lines.push(Line {
                text: rest.trim_end_matches(is_blank),
                start: (end - rest.len()) as u32,
                indent: columns.try_into().unwrap_or(u16::MAX),
                indent_bytes: if margin.len() <= 32 { margin.len() as u8 } else { 0 },
                after_gap,
                opens_page,
                is_debris: false,
            });
            (after_gap, opens_page) = (false, false);
        }
        opens_page |= bytes.get(end) == Some(&0x0C);
        start = end + 1;
    }
    lines
}

pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || c == '\u{FEFF}'
}

/// How many lines go by before a blank one, or one that fails the test. The first always counts.
pub fn run<'a>(lines: &[Line<'a>], mut goes_on: impl FnMut(&Line<'a>) -> bool) -> usize {
    1 + lines[1..].iter().take_while(|line| !line.after_gap && goes_on(line)).count()
}

/// The last character, short of closing quotes, brackets and emphasis.
pub fn last_mark(text: &str) -> char {
    let is_closer = |c| matches!(c, '"' | '\'' | '”' | '’' | '»' | ')' | '）' | '」' | '*' | '_');
    text.trim_end_matches(is_closer).chars().next_back().unwrap_or(' ')
}

pub fn ends_sentence(text: &str) -> bool {
    matches!(last_mark(text), '.' | '!' | '。' | '！' | '।' | '…') || is_question(text)
}

pub fn is_question(text: &str) -> bool {
    matches!(last_mark(text), '?' | '？' | '؟')
}

pub fn introduces(text: &str) -> bool {
    matches!(last_mark(text), ':' | '：')
}

/// `Name` in `Name: the rest`, as a speaker or a field has.
pub fn label(text: &str) -> Option<&str> {
    let head = &text.as_bytes()[..text.len().min(40)];
    let colon = memchr::memchr(b':', head)?;
    let is_label = text[colon + 1..].trim_start_matches('*').starts_with([' ', '\t', '\u{A0}'])
        && text[..colon].split(' ').count() <= 4
        && !text[..colon].contains(',');
    is_label.then(|| &text[..colon])
}
