//! Collects units, and keeps track of what governs the place being read.

use std::ops::Range;

use super::headings::LAST_MARKED;
use super::lines::{self, Line, is_blank};
use super::lists::{self, Lists, Marker, Style};
use super::sentences::Splitter;
use super::{Kind, Layout, Unit, blobs, titles};

/// A longer opening sentence is not needed to tell what the rest of its item is about.
const MAX_TOPIC_BYTES: usize = 160;

pub struct Heading {
    pub level: u8,
    pub start: usize,
    pub title: Range<usize>,
}

/// A section that has not ended. A heading ends those of its own rank and greater.
struct Open {
    rank: u8,
    level: u8,
    unit: u32,
    number: Option<Marker>,
}

pub struct Tree<'a> {
    pub text: &'a str,
    pub units: Vec<Unit>,
    pub lists: Lists,
    splitter: Splitter,
    headings: Vec<Heading>,
    open: Vec<Open>,
    last_content: Option<u32>,
    opens_paragraph: bool,
    /// A sentence that ended in a colon, which governs the paragraph that follows.
    lead_in: Option<u32>,
}

impl<'a> Tree<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            units: Vec::with_capacity(text.len() / 100 + 4),
            lists: Lists::default(),
            splitter: Splitter::of(text),
            headings: Vec::new(),
            open: Vec::new(),
            last_content: None,
            opens_paragraph: true,
            lead_in: None,
        }
    }

    pub fn finish(self) -> Layout {
        Layout { units: blobs::cut_out(self.text, self.units), headings: self.headings }
    }

    pub fn start_block(&mut self, line: &Line) {
        if line.after_gap {
            self.start_paragraph();
        }
    }

    pub fn start_paragraph(&mut self) {
        self.opens_paragraph = true;
        self.lead_in = self.lead_in.filter(|&unit| Some(unit) == self.last_content);
    }

    /// The last unit that says something, and its text.
    pub fn previous(&self) -> Option<(u32, Kind, &'a str)> {
        let number = self.last_content?;
        let unit = &self.units[number as usize];
        Some((number, unit.kind, &self.text[unit.range()]))
    }

    pub fn heading(&self) -> Option<u32> {
        self.open.last().map(|open| open.unit)
    }

    pub fn open_ranks(&self) -> impl Iterator<Item = u8> {
        self.open.iter().map(|open| open.rank)
    }

    /// The rank of the numbered section that is over once a clause with this marker starts.
    pub fn ended_by(&self, marker: Marker) -> Option<u8> {
        let ends = |number: Marker| match (number.style, marker.style) {
            (Style::Number(open), Style::Number(new)) if open == new => {
                (marker.major, marker.ordinal) > (number.major, number.ordinal)
            }
            (Style::Number(_), Style::Number(_)) => marker.major > number.major,
            _ => false,
        };
        let open = self.open.iter().find(|open| open.number.is_some_and(ends))?;
        (!self.lists.expect(marker) && marker.major > 1
            || matches!(marker.style, Style::Number(2..)))
        .then_some(open.rank)
    }

    pub fn end_sections(&mut self, rank: u8) {
        self.open.retain(|open| open.rank < rank);
        (self.lists, self.lead_in) = (Lists::default(), None);
    }

    pub fn first_sentence(&self, text: &'a str) -> &'a str {
        &text[..self.splitter.first_length(text)]
    }

    pub fn is_introduced(&self) -> bool {
        self.lead_in.is_some()
    }

    /// What governs a block that is no list item.
    pub fn governor(&mut self, indent: u16) -> Option<u32> {
        let previous = self.previous();
        let enclosing = self.lists.enclosing(indent, previous);
        self.set_leading(enclosing.filter(|_| {
            enclosing == self.last_content && previous.is_some_and(|p| !lines::ends_sentence(p.2))
        }));
        enclosing.max(self.lead_in).max(self.heading())
    }

    /// The same for a table or code, which a caption may introduce as well as a colon.
    pub fn caption(&mut self, indent: u16) -> Option<u32> {
        let is_caption = |text: &str| !lines::ends_sentence(text) || text.starts_with("Tab");
        let previous = self.previous().filter(|p| p.1 == Kind::Sentence && is_caption(p.2));
        self.governor(indent).max(previous.map(|previous| previous.0))
    }

    /// Adds a unit unless it is blank, and gives the parent for whatever it governs.
    pub fn push(&mut self, bytes: Range<usize>, kind: Kind, parent: Option<u32>) -> Option<u32> {
        let text = self.text[bytes.clone()].trim_end_matches(is_blank);
        if text.is_empty() {
            return parent;
        }
        let is_wordless = kind != Kind::Code && !text.contains(char::is_alphanumeric);
        let kind = if is_wordless { Kind::Debris } else { kind };
        let number = self.units.len() as u32;
        self.units.push(Unit {
            bytes: bytes.start as u32..(bytes.start + text.len()) as u32,
            kind,
            parent: parent.filter(|_| kind != Kind::Debris),
            leads: kind == Kind::Heading,
            opens_paragraph: std::mem::take(&mut self.opens_paragraph),
        });
        if kind == Kind::Debris {
            return parent;
        }
        self.last_content = Some(number);
        self.last_content
    }

    pub fn set_leading(&mut self, unit: Option<u32>) {
        if let Some(unit) = unit {
            self.units[unit as usize].leads = true;
        }
    }

    /// Adds a closing bracket or the like to the last unit.
    pub fn extend_last(&mut self, bytes: Range<usize>) {
        let end = bytes.start + self.text[bytes.clone()].trim_end_matches(is_blank).len();
        match self.units.last_mut() {
            Some(last) if end > bytes.start => last.bytes.end = end as u32,
            _ => drop(self.push(bytes, Kind::Debris, None)),
        }
    }

    pub fn push_heading(&mut self, bytes: Range<usize>, title: Range<usize>, mut rank: u8) {
        // With nothing between them, a guess at a heading's rank gives way to their order.
        if let Some(open) = self.open.last().filter(|open| Some(open.unit) == self.last_content)
            && rank > LAST_MARKED
            && rank < open.rank
        {
            let top = self.open.pop().expect("just seen");
            self.open.retain(|open| open.rank < rank);
            self.open.push(Open { rank, ..top });
            rank += 1;
        }
        self.end_sections(rank);
        self.opens_paragraph = true;
        let (start, parent) = (bytes.start, self.heading());
        if let Some(unit) = self.push(bytes, Kind::Heading, parent).filter(|&u| Some(u) != parent) {
            let below = self.open.last().map_or(1, |open| open.level + 1);
            let level = if rank <= LAST_MARKED { rank } else { below };
            let number = lists::marker(&self.text[title.clone()]).filter(|_| rank > LAST_MARKED);
            self.open.push(Open { rank, level, unit, number });
            self.headings.push(Heading { level, start, title });
        }
    }

    /// Adds the sentences of a block, and gives the first. With `has_topic`, as in a list item or
    /// a speaker's turn, that one governs the others.
    pub fn push_sentences(
        &mut self,
        bytes: Range<usize>,
        mut parent: Option<u32>,
        has_topic: bool,
    ) -> Option<u32> {
        let (mut start, mut first) = (bytes.start, None);
        while start < bytes.end {
            let rest = &self.text[start..bytes.end];
            let sentence = self.first_sentence(rest);
            let unit = self.push(start..start + sentence.len(), Kind::Sentence, parent);
            start = bytes.end - rest[sentence.len()..].trim_start_matches(is_blank).len();
            if unit == parent {
                continue;
            }
            let is_question = lines::is_question(sentence);
            let introduces = start == bytes.end && lines::introduces(sentence.trim_end());
            let is_title = first.is_none() && start < bytes.end && titles::is_run_in(sentence);
            if is_question || introduces || is_title {
                self.set_leading(unit);
            }
            if introduces {
                self.lead_in = unit;
            }
            let is_topic = is_title || has_topic && sentence.len() <= MAX_TOPIC_BYTES;
            if first.is_none() && (is_question || is_topic) {
                parent = unit;
            }
            first = first.or(unit);
        }
        first
    }

    /// A list takes over from the sentence that introduced it.
    pub fn take_lead_in(&mut self) -> Option<u32> {
        self.lead_in.take()
    }
}
