//! JSON, JSON Lines and Python's `repr` of the same, which may be cut off at either end.

use std::ops::Range;

use super::Kind;
use super::lines::{self, Line};
use super::tree::Tree;

/// A larger value is read member by member.
const MAX_RECORD_BYTES: usize = 2000;
/// So is a smaller one that is all there is, and loose members are gathered up to this size.
const MAX_GROUP_BYTES: usize = 400;
const MAX_DEPTH: usize = 8;

pub fn starts(lines: &[Line]) -> bool {
    let text = lines[0].text;
    let head = &text.as_bytes()[..text.len().min(400)];
    let names = || {
        memchr::memchr_iter(b':', head)
            .filter(|&at| at > 0 && b"\"'".contains(&head[at - 1]))
            .count()
    };
    let has_name = |line: &Line| {
        line.text.trim_start_matches(['{', '[', ' ']).starts_with(['"', '\''])
            && (line.text.contains("\":") || line.text.contains("':"))
    };
    let is_bracket = |line: &Line| line.text.bytes().all(|byte| b"{}[], ".contains(&byte));
    let mut following = lines[1..].iter().take(4).take_while(|line| !line.after_gap);
    has_name(&lines[0]) && (text.starts_with(['{', '[']) || !lines::ends_sentence(text) || text.ends_with('"'))
        || is_bracket(&lines[0]) && following.find(|line| !is_bracket(line)).is_some_and(has_name)
        // A chunk may start anywhere in a long line.
        || lines[0].start == 0 && names() >= 3 && !super::records::is_log_entry(text)
}

pub fn read(tree: &mut Tree, lines: &[Line]) -> Option<usize> {
    if !starts(lines) {
        return None;
    }
    let is_value = |line: &Line| {
        line.indent > lines[0].indent
            || line.text.starts_with(['{', '}', '[', ']', '"', '\''])
            || line.text.ends_with(',')
    };
    let count = lines::run(lines, is_value);
    let parent = tree.caption(lines[0].indent);
    read_values(tree, lines[0].through(&lines[count - 1]), parent);
    Some(count)
}

pub fn read_values(tree: &mut Tree, bytes: Range<usize>, parent: Option<u32>) {
    read_members(tree, bytes.clone(), bytes.start, parent, 0);
}

struct Member {
    /// With the comma after it.
    bytes: Range<usize>,
    /// Just past its first opening bracket.
    inside: Option<usize>,
}

/// `start` may be before `bytes`, so that the first unit has the brackets and name that lead to it.
fn read_members(
    tree: &mut Tree,
    bytes: Range<usize>,
    start: usize,
    mut parent: Option<u32>,
    depth: usize,
) {
    let text = tree.text;
    let mut loose = start..bytes.start;
    let mut has_head = depth == 0;
    // An object's first members tend to say which it is, so they govern the others.
    let mut flush = |tree: &mut Tree, loose: Range<usize>, parent: &mut Option<u32>| {
        if !text[loose.clone()].contains(char::is_alphanumeric) {
            return tree.extend_last(loose);
        }
        let unit = match loose.len() {
            ..=MAX_RECORD_BYTES => tree.push(loose, Kind::Record, *parent),
            _ => tree.push_sentences(loose, *parent, true),
        };
        if !std::mem::replace(&mut has_head, true) {
            *parent = unit;
        }
    };
    let mut at = bytes.start;
    while let Some(member) = next_member(text, at..bytes.end) {
        at = member.bytes.end;
        let Some(inside) = member.inside else {
            let is_closed = text[loose.clone()].trim_end_matches(',').ends_with('}');
            if loose.is_empty() {
                loose.start = member.bytes.start;
            } else if is_closed
                || depth > 0
                    && loose.len() > MAX_GROUP_BYTES / 4
                    && at - loose.start > MAX_GROUP_BYTES
                || at - loose.start > MAX_RECORD_BYTES && loose.len() > 16
            {
                flush(tree, std::mem::replace(&mut loose, member.bytes), &mut parent);
            }
            loose.end = at;
            continue;
        };
        let mut start = member.bytes.start;
        let is_prefix =
            loose.start < bytes.start || !text[loose.clone()].contains(char::is_alphanumeric);
        let has_words = text[loose.clone()]
            .trim_start_matches('`')
            .trim_start_matches("json")
            .contains(char::is_alphanumeric);
        if !loose.is_empty() && is_prefix && !has_words {
            start = loose.start;
        } else {
            flush(tree, loose, &mut parent);
        }
        let is_all = depth == 0 && member.bytes.len() + 16 >= bytes.len();
        let is_list = is_all && text[inside..at].contains('{');
        let limit = if is_list { MAX_GROUP_BYTES } else { MAX_RECORD_BYTES };
        if member.bytes.len() <= limit || depth == MAX_DEPTH {
            tree.push(start..at, Kind::Record, parent);
        } else {
            read_members(tree, inside..at, start, parent, depth + 1);
        }
        loose = at..at;
    }
    flush(tree, loose, &mut parent);
}

/// Up to the next comma or line break that is outside any string or bracket.
fn next_member(text: &str, bytes: Range<usize>) -> Option<Member> {
    let start = bytes.end - text[bytes.clone()].trim_start_matches(lines::is_blank).len();
    let (mut depth, mut inside) = (0usize, None);
    let (mut quote, mut previous, mut is_escaped) = (None, b',', false);
    for (at, &byte) in (start..).zip(&text.as_bytes()[start..bytes.end]) {
        match (quote, byte) {
            (_, b'\n') if depth == 0 => {
                return Some(Member {
                    bytes: start..start + text[start..at].trim_end().len(),
                    inside,
                });
            }
            (_, b'\n') => quote = None,
            (Some(_), _) if is_escaped || byte == b'\\' => is_escaped = !is_escaped,
            (Some(open), _) => quote = quote.filter(|_| byte != open),
            // Any other quote closes a string that began before the text did.
            (None, b'"' | b'\'')
                if b"{[,:".contains(&previous)
                    && (at > 0 || text[1..].starts_with(char::is_alphanumeric)) =>
            {
                quote = Some(byte)
            }
            (None, b'{' | b'[') => (depth, inside) = (depth + 1, inside.or(Some(at + 1))),
            (None, b'}' | b']') => depth = depth.saturating_sub(1),
            (None, b',') if depth == 0 => return Some(Member { bytes: start..at + 1, inside }),
            _ => {}
        }
        if !byte.is_ascii_whitespace() {
            previous = byte;
        }
    }
    (start < bytes.end).then_some(Member { bytes: start..bytes.end, inside })
}
