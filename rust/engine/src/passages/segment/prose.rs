//! Paragraphs and list items, whose lines may have been wrapped.

use super::lines::{self, Line};
use super::tree::Tree;
use super::{Kind, code, headings, html, lists, records, separators, titles};

/// A line of fewer bytes ended because its writer ended it, unless the next goes on in lower case.
const FULL_LINE: usize = 45;
const NARROW_COLUMN: usize = 20;
/// Nobody wraps text wider than this, in characters.
const WIDEST_COLUMN: usize = 140;

pub fn read(tree: &mut Tree, lines: &[Line]) -> usize {
    let first = &lines[0];
    let marker = lists::marker(first.text);
    let is_wrapped = |&next: &usize| {
        let hangs = marker.is_some() && lines[next].indent > first.indent;
        continues(tree.text, &lines[next - 1], &lines[next..], hangs)
    };
    let count = 1 + (1..lines.len()).take_while(is_wrapped).count();
    let last = &lines[count - 1];

    if let Some(rest) =
        marker.and_then(|marker| titles::read_run_in(tree, marker, first.through(last)))
    {
        tree.push_sentences(rest, tree.heading(), false);
    } else if let Some(marker) = marker {
        if let Some(rank) = tree.ended_by(marker) {
            tree.end_sections(rank);
        }
        let previous = tree.previous();
        tree.take_lead_in();
        let lead_in = tree.lists.start_item(marker, (first.indent, first.after_gap), previous);
        let parent = lead_in.max(tree.heading());
        let item = tree.push_sentences(first.indented_through(last), parent, true);
        tree.lists.end_item(item);
    } else if let Some(opening) = broken_sentence(tree, first) {
        tree.set_leading(Some(opening));
        let (added, parent) = (tree.units.len(), tree.units[opening as usize].parent);
        tree.push_sentences(first.through(last), parent, false);
        tree.units[added].parent = Some(opening);
    } else {
        if lines::introduces(first.text) && !tree.previous().is_some_and(|p| lines::introduces(p.2))
        {
            tree.take_lead_in();
        }
        let parent = tree.governor(first.indent);
        tree.push_sentences(first.through(last), parent, lines::label(first.text).is_some());
    }
    count
}

/// The first half of a sentence that a page break has cut in two, if `line` is the second.
fn broken_sentence(tree: &Tree, line: &Line) -> Option<u32> {
    let (unit, kind, text) = tree.previous()?;
    let is_unfinished = text.ends_with(|c: char| c.is_alphabetic() || c == ',' || c == '-');
    let is_after_break = tree.units.last()?.kind == Kind::Debris || line.after_gap;
    let goes_on = line.text.starts_with(char::is_lowercase) && text.len() >= NARROW_COLUMN;
    (kind == Kind::Sentence && is_unfinished && is_after_break && goes_on).then_some(unit)
}

/// Whether the first of `rest` is more of the block that `previous` is in.
fn continues(text: &str, previous: &Line, rest: &[Line], hangs: bool) -> bool {
    let line = &rest[0];
    if line.after_gap || line.is_debris || lines::introduces(previous.text) {
        return false;
    }
    let is_open = !lines::ends_sentence(previous.text) && !previous.text.ends_with([';', '{', '}']);
    let is_full =
        previous.text.len() >= FULL_LINE && previous.text.chars().count() <= WIDEST_COLUMN;
    let is_plausible = if line.text.trim_start_matches(['>', ' ']).starts_with(char::is_lowercase) {
        previous.text.len() >= NARROW_COLUMN && (is_open || is_full)
    } else {
        // A capital may start a name or a new line.
        is_full
            && (is_open || super::abbreviations::ends(previous.text))
            && (line.text.len() >= FULL_LINE || !line.text.ends_with(char::is_alphanumeric))
            && lines::label(line.text).is_none()
            && line.indent < previous.indent.saturating_add(2)
    };
    (hangs || is_plausible) && !starts_block(text, previous, rest)
}

fn starts_block(whole: &str, previous: &Line, rest: &[Line]) -> bool {
    let text = rest[0].text;
    // A wrapped line may happen to start with a number and a full stop.
    let is_mid_sentence = previous.text.ends_with(char::is_lowercase)
        && previous.text.len() >= FULL_LINE
        && previous.text.rsplit(' ').next().is_some_and(|word| {
            ["section", "clause", "paragraph", "article", "of", "to", "in", "than"].contains(&word)
        });
    lists::marker(text).is_some_and(|marker| marker.ordinal == 0 || !is_mid_sentence)
        || code::fence(text).is_some()
        || html::starts_block(text)
        || text.starts_with('<') && text.ends_with('>') && previous.text.ends_with('>')
        || headings::is_marked(rest)
        || separators::of(whole, rest).is_some()
        || records::is_log_entry(text)
        || text.starts_with("{\"")
}
