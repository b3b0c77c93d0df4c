//! HTML, whose blocks are set by its tags and not by its lines.
//!
//! A parser would mend and reorder a fragment, and give no offsets. Only tags' names matter here.

use std::ops::Range;

use super::lines::{self, Line};
use super::tree::Tree;
use super::{Kind, titles};

const MAX_COMMENT_LINES: usize = 60;

#[derive(Clone, Copy, PartialEq)]
enum Tag {
    Heading(u8),
    Table,
    Row,
    List,
    Item,
    Code,
    /// Holds nothing to read.
    Hidden,
    Block,
}

/// The tag at the start of `text` if it makes a block, its name, and whether it closes.
fn tag(text: &str) -> Option<(Tag, &str, bool)> {
    let inside = text.strip_prefix('<')?;
    let rest = inside.trim_start_matches(['/', '!']);
    let name = &rest[..rest.bytes().take(11).take_while(u8::is_ascii_alphanumeric).count()];
    if rest[name.len()..].starts_with(|c: char| c != '>' && c != '/' && !c.is_whitespace()) {
        return None;
    }
    let tag = match name.to_ascii_lowercase().as_bytes() {
        &[b'h', level @ b'1'..=b'6'] => Tag::Heading(level - b'0'),
        b"dt" | b"summary" => Tag::Heading(titles::QUESTION),
        b"table" => Tag::Table,
        b"tr" => Tag::Row,
        b"ul" | b"ol" => Tag::List,
        b"li" => Tag::Item,
        b"pre" => Tag::Code,
        b"script" | b"style" | b"svg" | b"nav" => Tag::Hidden,
        b"p" | b"div" | b"section" | b"article" | b"main" | b"header" | b"footer" | b"aside"
        | b"blockquote" | b"dd" | b"dl" | b"details" | b"caption" | b"figure" | b"html"
        | b"head" | b"title" | b"body" | b"doctype" => Tag::Block,
        _ => return None,
    };
    Some((tag, name, inside.starts_with('/')))
}

pub fn starts_block(text: &str) -> bool {
    tag(text).is_some()
}

fn tags(text: &str) -> impl Iterator<Item = (usize, (Tag, &str, bool))> {
    memchr::memchr_iter(b'<', text.as_bytes()).filter_map(|at| Some((at, tag(&text[at..])?)))
}

pub fn read(tree: &mut Tree, lines: &[Line]) -> Option<usize> {
    let first = &lines[0];
    if first.text.starts_with("<!--") && !first.text.contains("-->") {
        let last =
            lines.iter().take(MAX_COMMENT_LINES).position(|line| line.text.contains("-->"))?;
        tree.push(first.through(&lines[last]), Kind::Record, tree.heading());
        return Some(last + 1);
    }
    // Prose about HTML mentions opening tags, and quotes the others.
    let has_blocks =
        || tags(first.text).any(|(at, (_, _, closes))| closes && !first.text[..at].contains('`'));
    if !starts_block(first.text) && !has_blocks() {
        return None;
    }
    let mut reader = Reader { start: first.start as usize, ..Reader::default() };
    let mut count = 0;
    while let Some(line) = lines.get(count) {
        if count > 0 && line.after_gap && !reader.is_inside_element() {
            break;
        }
        for (at, found) in tags(line.text) {
            reader.meet(tree, line.start as usize + at, found, line.end());
        }
        count += 1;
    }
    // What is never closed may be no element at all, so it is not hidden.
    reader.whole.take_if(|(tag, _)| matches!(tag, Tag::Hidden | Tag::Heading(_)));
    reader.flush(tree, lines[count - 1].end());
    Some(count)
}

#[derive(Default)]
struct Reader<'a> {
    /// Where the text that is in no unit yet starts.
    start: usize,
    /// The element that is being read whole, and its name.
    whole: Option<(Tag, &'a str)>,
    /// For each open list, what governs its items, and its latest item.
    lists: Vec<(Option<u32>, Option<u32>)>,
    is_in_table: bool,
    header: Option<u32>,
    has_data_rows: bool,
}

impl<'a> Reader<'a> {
    fn is_inside_element(&self) -> bool {
        self.whole.is_some() || self.is_in_table || !self.lists.is_empty()
    }

    fn meet(&mut self, tree: &mut Tree, at: usize, found: (Tag, &'a str, bool), line_end: usize) {
        let (tag, name, closes) = found;
        if at < self.start {
            return;
        }
        if let Some((open, open_name)) = self.whole {
            // Some end tags may be left out.
            let ends_row = open == Tag::Row && matches!(tag, Tag::Row | Tag::Table);
            let ends_term = open_name == "dt" && name == "dd";
            if !(ends_row || ends_term || closes && name.eq_ignore_ascii_case(open_name)) {
                return;
            }
        }
        let reach = &tree.text.as_bytes()[at..line_end.min(at + 16)];
        let past = at + memchr::memchr(b'>', reach).map_or(0, |length| length + 1);
        self.flush(tree, if closes { past } else { at });
        self.is_in_table |= tag == Tag::Row;
        match (tag, closes) {
            (Tag::Table, _) => {
                (self.is_in_table, self.header, self.has_data_rows) = (!closes, None, false)
            }
            (Tag::List, false) if self.lists.len() < 12 => {
                let previous = tree.previous().filter(|previous| previous.1 == Kind::Sentence);
                let item = self.lists.last().and_then(|list| list.1);
                self.lists.push((item.or(previous.map(|previous| previous.0)), None));
            }
            (Tag::List, true) => drop(self.lists.pop()),
            (Tag::Item, false) => drop(self.lists.last_mut().map(|list| list.1 = None)),
            (Tag::Heading(_) | Tag::Row | Tag::Code | Tag::Hidden, false) => {
                self.whole = Some((tag, name))
            }
            (Tag::Block, false) if self.lists.is_empty() => tree.start_paragraph(),
            _ => {}
        }
    }

    /// Makes units of the text up to `end`.
    fn flush(&mut self, tree: &mut Tree, end: usize) {
        let text = tree.text[self.start..end.max(self.start)].trim_start_matches(lines::is_blank);
        let bytes = end - text.len()..end;
        self.start = end.max(self.start);
        let whole = self.whole.take().map(|(tag, _)| tag);
        let Some(words) = visible(text).filter(|_| whole != Some(Tag::Hidden)) else {
            tree.push(bytes, Kind::Debris, None);
            return;
        };
        let in_list = self.lists.last().and_then(|&(lead_in, item)| item.or(lead_in));
        let parent = in_list.max(tree.heading());
        match whole {
            Some(Tag::Heading(rank)) => tree.push_heading(
                bytes.clone(),
                bytes.start + words.start..bytes.start + words.end,
                rank,
            ),
            Some(Tag::Code) => drop(tree.push(bytes, Kind::Code, parent)),
            Some(_) => {
                let caption = tree.previous().filter(|p| p.1 == Kind::Sentence).map(|p| p.0);
                let row = tree.push(bytes, Kind::Record, self.header.or(caption.max(parent)));
                self.has_data_rows |= text.contains("<td") || text.contains("<TD");
                if self.header.is_none() || !self.has_data_rows {
                    tree.set_leading(row);
                    self.header = row;
                }
            }
            None => {
                let first = tree.push_sentences(bytes, parent, !self.lists.is_empty());
                let last = &text[..words.end];
                if lines::introduces(last) || lines::is_question(last) {
                    tree.set_leading(tree.previous().map(|previous| previous.0));
                }
                if let Some((_, item)) = self.lists.last_mut() {
                    *item = item.or(first);
                }
            }
        }
    }
}

/// From the first to the last text that is outside tags, if there are words in it.
fn visible(html: &str) -> Option<Range<usize>> {
    let (mut range, mut at) = (None::<Range<usize>>, 0);
    for (place, part) in html.split('<').enumerate() {
        let text =
            if place == 0 { part } else { part.split_once('>').map_or("", |(_, text)| text) };
        let end = at + part.len();
        if text.contains(char::is_alphanumeric) && text.trim() != "&nbsp;" {
            let start = range.map_or(end - text.trim_start().len(), |range| range.start);
            range = Some(start..end - text.len() + text.trim_end().len());
        }
        at = end + 1;
    }
    range
}
