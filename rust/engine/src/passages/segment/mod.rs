//! Step one: reads a text's layout into units, each of which knows the unit that governs it.

mod abbreviations;
mod blobs;
pub mod clauses;
mod code;
mod debris;
mod headings;
mod html;
mod json;
mod lines;
mod lists;
mod prose;
mod records;
mod sentences;
mod separators;
mod tables;
mod titles;
mod tree;

use std::ops::Range;

use lines::Line;
pub use tree::Heading;
use tree::Tree;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Sentence,
    /// A part of something too long to show whole.
    Clause,
    Heading,
    /// A row, a line of a listing or a JSON object.
    Record,
    Code,
    /// A rule, a page number or a running header, which is shown only between its neighbours.
    Debris,
    /// Encoded data, which is not shown.
    Blob,
}

impl Kind {
    pub fn is_content(self) -> bool {
        !matches!(self, Self::Debris | Self::Blob)
    }
}

/// The least that can be shown. Together, a text's units hold all of it but white space.
#[derive(Clone, Debug)]
pub struct Unit {
    pub bytes: Range<u32>,
    pub kind: Kind,
    /// An earlier unit that has to be shown with this one, as does that unit's parent.
    pub parent: Option<u32>,
    /// Whether it says little without what follows, as a heading or a question does.
    pub leads: bool,
    pub opens_paragraph: bool,
}

impl Unit {
    pub fn range(&self) -> Range<usize> {
        self.bytes.start as usize..self.bytes.end as usize
    }
}

pub struct Layout {
    pub units: Vec<Unit>,
    pub headings: Vec<Heading>,
}

/// Texts are read together, because a running header may be once in each.
pub fn layouts(texts: &[&str]) -> impl Iterator<Item = Layout> {
    let mut lines: Vec<Vec<Line>> = texts.iter().map(|text| lines::of(text)).collect();
    debris::mark(&mut lines);
    texts.iter().zip(lines).map(|(text, lines)| layout(text, &lines))
}

fn layout(text: &str, lines: &[Line]) -> Layout {
    let mut tree = Tree::new(text);
    let mut at = code::read_opening(&mut tree, lines);
    while at < lines.len() {
        let rest = &lines[at..];
        tree.start_block(&rest[0]);
        // Each reader gives the number of lines that it took, if they are of its kind.
        at += code::read_fenced(&mut tree, rest)
            .or_else(|| html::read(&mut tree, rest))
            .or_else(|| headings::read(&mut tree, rest))
            .or_else(|| json::read(&mut tree, rest))
            .or_else(|| tables::read(&mut tree, rest))
            .or_else(|| debris::read(&mut tree, rest))
            .or_else(|| records::read(&mut tree, rest))
            .or_else(|| titles::read(&mut tree, rest))
            .unwrap_or_else(|| prose::read(&mut tree, rest));
    }
    tree.finish()
}
