//! List markers, and the nesting of items and indented blocks.

use super::{Kind, lines};

/// Deeper items count as siblings, which bounds the work for each.
const MAX_DEPTH: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Bullet(char),
    /// With how many parts it has, as `3.2` has two.
    Number(u8),
    BracketedNumber,
    Letter,
    Capital,
    Roman,
    /// No marker: a block under a line that is indented less.
    Indented,
}

#[derive(Clone, Copy)]
pub struct Marker {
    pub style: Style,
    /// Its last number or letter, from 1. Zero for a bullet.
    pub ordinal: u32,
    /// Its first number, or zero.
    pub major: u8,
    pub length: usize,
}

pub fn marker(line: &str) -> Option<Marker> {
    let first = line.chars().next()?;
    let bullet =
        Marker { style: Style::Bullet(first), ordinal: 0, major: 0, length: first.len_utf8() };
    if matches!(first, '•' | '◦' | '▪' | '●' | '○' | '■' | '‣' | '・' | '✓' | '✗' | '\u{F0B7}')
    {
        return Some(bullet);
    }
    if line.as_bytes().get(..3).is_some_and(|start| {
        start.iter().all(u8::is_ascii_alphabetic) && !b"ivxIVX".contains(&start[1])
    }) {
        return None;
    }
    let (length, _) = line.char_indices().take(12).find(|(_, c)| c.is_whitespace())?;
    let word = &line[..length];
    if matches!(word, "-" | "*" | "+" | "–" | "—" | "·") {
        return Some(bullet);
    }
    let label = word.trim_start_matches('(').trim_end_matches(['.', ')']);
    let parts = || label.split('.').map(|part| part.parse::<u8>().ok());
    let style = match label.as_bytes() {
        [b'0'..=b'9', ..] if parts().all(|part| part.is_some()) => {
            let depth = parts().count() as u8;
            let goes_on = line[length..].trim_start().starts_with(char::is_lowercase);
            if label == word && (depth == 1 || goes_on) {
                return None;
            }
            let style =
                if word.ends_with(')') { Style::BracketedNumber } else { Style::Number(depth) };
            return Some(Marker {
                style,
                ordinal: parts().next_back()??.into(),
                major: parts().next()??,
                length,
            });
        }
        _ if label == word => return None,
        [b'a'..=b'z'] => Style::Letter,
        [b'A'..=b'Z'] => Style::Capital,
        [_, _, ..] if label.bytes().all(|byte| b"ivxIVX".contains(&byte)) => Style::Roman,
        _ => return None,
    };
    Some(Marker { style, ordinal: u32::from(label.as_bytes()[0] & 31), major: 0, length })
}

struct List {
    indent: u16,
    style: Style,
    ordinal: u32,
    /// What governs each of its items.
    lead_in: Option<u32>,
    last_item: Option<u32>,
}

/// The lists that are open, outermost first.
#[derive(Default)]
pub struct Lists {
    open: Vec<List>,
    /// Whether other text has come since the last item. A list may still go on after it.
    is_interrupted: bool,
    last_indent: u16,
}

type Previous<'a> = Option<(u32, Kind, &'a str)>;

impl Lists {
    /// The item or term under which a block without a marker is indented.
    pub fn enclosing(&mut self, indent: u16, previous: Previous) -> Option<u32> {
        self.open.retain(|list| list.style != Style::Indented || list.indent <= indent);
        let is_deeper =
            indent >= std::mem::replace(&mut self.last_indent, indent).saturating_add(2);
        if let Some((term, _, text)) = previous
            && is_deeper
            && !lines::ends_sentence(text)
            && self.open.len() < MAX_DEPTH
        {
            let (style, lead_in) = (Style::Indented, Some(term));
            self.open.push(List { indent, style, ordinal: 0, lead_in, last_item: lead_in });
        }
        let holds = |list: &&List| list.style == Style::Indented || list.indent < indent;
        let holder = self.open.iter().rfind(holds);
        self.is_interrupted = holder.is_none();
        holder.and_then(|list| list.last_item)
    }

    /// Starts an item, and gives what governs it within its section.
    pub fn start_item(
        &mut self,
        mut marker: Marker,
        line: (u16, bool),
        previous: Previous,
    ) -> Option<u32> {
        let (indent, after_gap) = line;

        let is_letter = matches!(marker.style, Style::Letter | Style::Capital);
        if is_letter && matches!(marker.ordinal, 9 | 22 | 24) && !self.expect(marker) {
            (marker.style, marker.ordinal) =
                (Style::Roman, if marker.ordinal == 9 { 1 } else { 2 });
        }
        let is_introduced = previous.is_some_and(|(_, _, text)| lines::introduces(text));
        let is_first = marker.ordinal == 1 || marker.ordinal == 0 && (after_gap || is_introduced);
        if std::mem::take(&mut self.is_interrupted) && is_first {
            self.open.clear();
        }
        self.last_indent = indent;
        // Right-aligned numbers differ by a column.
        self.open.retain(|list| list.indent <= indent.saturating_add(1));
        let is_same = |list: &List| list.style == marker.style && list.indent.abs_diff(indent) <= 1;
        let is_outer = |list: &List| matches!((list.style, marker.style), (Style::Number(open), Style::Number(new)) if open > new);
        let is_full = self.open.len() >= MAX_DEPTH;
        if let Some(place) =
            self.open.iter().rposition(is_same).or(is_full.then_some(MAX_DEPTH - 1))
        {
            self.open.truncate(place + 1);
            self.open[place].ordinal = marker.ordinal;
            return self.open[place].lead_in;
        }
        // Numbered clauses are never inside the lettered ones that a chunk happens to start with.
        let is_clause = matches!(marker.style, Style::Number(_)) && marker.ordinal > 1;
        if let Some(place) = self.open.iter().position(|list| {
            is_outer(list)
                || is_clause && list.indent >= indent && !matches!(list.style, Style::Number(_))
        }) {
            self.open.truncate(place);
        }
        let outer = self.open.last().and_then(|list| list.last_item);
        let sentence = previous.filter(|p| p.1 == Kind::Sentence).map(|previous| previous.0);
        let opens_list = outer.is_none() && marker.ordinal <= 1;
        let lead_in = if is_introduced || opens_list { sentence.max(outer) } else { outer };
        let Marker { style, ordinal, .. } = marker;
        self.open.push(List { indent, style, ordinal, lead_in, last_item: None });
        lead_in
    }

    pub fn is_open(&self, style: Style) -> bool {
        !self.is_interrupted && self.open.iter().any(|list| list.style == style)
    }

    /// Whether an item would be the next of a list, even after other text.
    pub fn expect(&self, marker: Marker) -> bool {
        self.open
            .iter()
            .any(|list| list.style == marker.style && list.ordinal + 1 == marker.ordinal)
    }

    /// Whether a list of this style is open, under a lead-in.
    pub fn is_introduced(&self, style: Style) -> bool {
        self.open.iter().any(|list| list.style == style && list.lead_in.is_some())
    }

    pub fn end_item(&mut self, first_unit: Option<u32>) {
        self.open.last_mut().expect("an item was started").last_item = first_unit;
    }
}
