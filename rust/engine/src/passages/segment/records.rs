//! Logs, listings and groups of fields, whose lines are not wrapped prose.

use super::Kind;
use super::lines::{self, Line};
use super::tree::Tree;
use super::{headings, lists};

const LEVELS: [&str; 9] =
    ["TRACE", "DEBUG", "INFO", "NOTICE", "WARN", "WARNING", "ERROR", "FATAL", "CRITICAL"];
/// A longer entry, such as a deep stack trace, goes on as further records under its first line.
const MAX_ENTRY_LINES: usize = 12;
const MAX_FIELDS: usize = 40;
/// This many lines without a sentence's end are a listing if the paragraph ends there too.
const SHORT_LISTING: usize = 5;
/// And this many are one whatever follows.
const LONG_LISTING: usize = 16;

pub fn read(tree: &mut Tree, lines: &[Line]) -> Option<usize> {
    if is_log_entry(lines[0].text) {
        return Some(read_entry(tree, lines));
    }
    let fields = fields(lines);
    if let Some(count) = fields.filter(|&count| tree.units.is_empty() && heads_text(lines, count)) {
        let first = tree.push(lines[0].through(&lines[0]), Kind::Record, None);
        for line in &lines[1..count] {
            tree.push(line.through(line), Kind::Record, first);
        }
        return Some(count);
    }
    if let Some(count) = fields.or_else(|| element(lines)) {
        let parent = tree.caption(lines[0].indent);
        tree.push(lines[0].indented_through(&lines[count - 1]), Kind::Record, parent);
        return Some(count);
    }
    let count = alike(lines).or_else(|| listing(lines))?;
    for line in &lines[..count] {
        let parent = tree.governor(line.indent);
        tree.push(line.indented_through(line), Kind::Record, parent);
    }
    Some(count)
}

/// Whether a line opens with a time, a level or `key=value` pairs.
pub fn is_log_entry(text: &str) -> bool {
    let head = &text.as_bytes()[..text.len().min(48)];
    let digit = |at: usize| head.get(at).is_some_and(u8::is_ascii_digit);
    let is_time = |at: usize| {
        at >= 2
            && [at - 2, at - 1, at + 1, at + 2, at + 4].into_iter().all(digit)
            && head[at + 3] == b':'
    };
    let is_date = head.len() > 10
        && (0..4).all(digit)
        && b"-/".contains(&head[4])
        && head[7] == head[4]
        && digit(9);
    let first_word = text.trim_start_matches('[').split(|c: char| !c.is_ascii_uppercase()).next();
    let has_pairs = || {
        memchr::memchr_iter(b'=', head).count() >= 2
            && text.split(' ').take(2).all(|word| word.contains('='))
    };
    // A sentence may mention a time, but not before its first few words are out.
    let is_stamped = |at: usize| {
        head[..at]
            .split(|&byte| byte == b' ')
            .filter(|word| word.first().is_some_and(u8::is_ascii_lowercase))
            .count()
            <= 1
    };
    is_date
        || memchr::memchr_iter(b':', head).any(|at| is_time(at) && is_stamped(at))
        || first_word.is_some_and(|word| {
            LEVELS.contains(&word) && text.len() > word.len() + 8 && !lines::ends_sentence(text)
        })
        || has_pairs()
}

fn read_entry(tree: &mut Tree, lines: &[Line]) -> usize {
    let belongs = |line: &Line| !is_log_entry(line.text) && !line.text.starts_with(['#', '`']);
    let count = lines::run(lines, belongs);
    let mut parent = tree.governor(lines[0].indent);
    for (place, part) in lines[..count].chunks(MAX_ENTRY_LINES).enumerate() {
        let unit = tree.push(part[0].through(&part[part.len() - 1]), Kind::Record, parent);
        if place == 0 {
            parent = unit;
        }
    }
    count
}

/// The number of lines in a run of `name: value`, up to the one that repeats a name.
fn fields(lines: &[Line]) -> Option<usize> {
    let mut names = vec![lines::label(lines[0].text)?];
    let count = lines::run(lines, |line| {
        let name = lines::label(line.text).filter(|name| !names.contains(name));
        names.extend(name);
        name.is_some() && line.indent == lines[0].indent && names.len() <= MAX_FIELDS
    });
    // Speakers take turns in sentences.
    let is_value =
        |line: &&Line| !lines::ends_sentence(line.text) && !line.text.ends_with([',', '}']);
    let values = lines[..count].iter().filter(is_value).count();
    (count >= 2 && 2 * values > count && lists::marker(lines[0].text).is_none()).then_some(count)
}

/// Whether the first `count` lines are a title, author and so on above a text, and not a record.
fn heads_text(lines: &[Line], count: usize) -> bool {
    let name = lines::label(lines[0].text);
    let is_short = lines[lines.len() - 1].end() > 4 * lines[count - 1].end();
    is_short && lines[count..].iter().take(MAX_FIELDS).all(|line| lines::label(line.text) != name)
}

/// The number of lines in an XML element that is small enough to be a record.
fn element(lines: &[Line]) -> Option<usize> {
    let name = lines[0].text.strip_prefix('<')?.split(['>', ' ']).next()?;
    let closes = |line: &Line| {
        line.text
            .strip_suffix('>')
            .and_then(|rest| rest.strip_suffix(name))
            .is_some_and(|rest| rest.ends_with("</"))
    };
    Some(1 + lines.iter().take(MAX_FIELDS).position(closes)?)
}

/// The number of lines that open with the same signs and digits, if there are several.
fn alike(lines: &[Line]) -> Option<usize> {
    let shape = |line: &Line| {
        let class = |byte: u8| {
            if byte.is_ascii_digit() {
                b'0'
            } else if byte.is_ascii_alphabetic() {
                b'a'
            } else {
                byte
            }
        };
        line.text.as_bytes().first_chunk::<10>().map(|start| start.map(class))
    };
    let is_sign = |byte: &&u8| byte.is_ascii() && !b"a ".contains(byte);
    let first = shape(&lines[0]).filter(|start| start.iter().filter(is_sign).count() >= 3)?;
    let is_item = lists::marker(lines[0].text).is_some();
    let count = lines::run(lines, |line| !is_item && shape(line) == Some(first));
    (count >= 3).then_some(count)
}

fn listing(lines: &[Line]) -> Option<usize> {
    let has_no_stop = |line: &Line| {
        !lines::ends_sentence(line.text)
            && !line.text.ends_with([',', ':'])
            && !line.text.contains(". ")
            && !line.text.contains(['。', '、', '，'])
            && !line.text.starts_with(['#', '|', '<', '`'])
            && !line.is_debris
            && !line.is_rule()
            && lists::marker(line.text).is_none()
    };
    if lines.get(1)?.after_gap || !has_no_stop(&lines[0]) {
        return None;
    }
    let count = lines::run(lines, has_no_stop);
    let ends_paragraph = lines.get(count).is_none_or(|next| {
        next.after_gap
            || headings::is_marked(&lines[count..])
            || lines::introduces(next.text) && !next.text.starts_with(char::is_lowercase)
    });
    match ends_paragraph {
        true => (count >= SHORT_LISTING).then_some(count),
        // Its last line may be the start of a sentence, or a heading.
        false => (count >= LONG_LISTING).then_some(count - 1),
    }
}
