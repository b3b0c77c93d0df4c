//! Source code, fenced or bare. A line is governed by the line that it is indented under.

use super::lines::Line;
use super::tree::Tree;
use super::{Kind, json};

/// A fenced block of up to this many bytes is one unit.
const MAX_WHOLE_BYTES: usize = 400;
const MAX_STATEMENT_LINES: usize = 12;
const MAX_DEPTH: usize = 16;
const DOCSTRING: &str = "\"\"\"";
const OPENERS: [&str; 13] = [
    "def ",
    "async ",
    "class ",
    "import ",
    "return ",
    "fn ",
    "pub ",
    "func ",
    "function ",
    "const ",
    "let ",
    "var ",
    "self.",
];

/// The run of backticks or tildes that makes a line a fence.
pub fn fence(text: &str) -> Option<&str> {
    let sign = text.chars().next().filter(|&c| c == '`' || c == '~')?;
    let info = text.trim_start_matches(sign);
    let run = &text[..text.len() - info.len()];
    // A longer run of tildes underlines a heading.
    (run.len() >= 3 && !info.contains(sign) && (sign == '`' || run.len() == 3 || !info.is_empty()))
        .then_some(run)
}

/// Reads a text that is a source file, or the part of one that starts inside a fence.
pub fn read_opening(tree: &mut Tree, lines: &[Line]) -> usize {
    let mut fences = (0..lines.len()).filter(|&at| fence(lines[at].text).is_some());
    let count = match fences.next() {
        Some(at) if fence(lines[at].text) == Some(lines[at].text) => {
            let has_gap_after = lines.get(at + 1).is_none_or(|next| next.after_gap);
            let next_opens =
                fences.next().is_some_and(|next| fence(lines[next].text) != Some(lines[next].text));
            let is_closer = next_opens
                || has_gap_after
                    && (at == 0 || !lines[at].after_gap)
                    && !lines[at].text.starts_with('~');
            if is_closer { at + 1 } else { 0 }
        }
        None if is_source(lines) => lines.len(),
        _ => 0,
    };
    if count > 0 {
        read_lines(tree, &lines[..count], None);
    }
    count
}

fn is_source(lines: &[Line]) -> bool {
    let sample = || lines.iter().step_by(lines.len() / 64 + 1).filter(|line| !is_remark(line.text));
    let is_markup = |line: &Line| {
        line.indent == 0
            && (line.is_rule() && line.text.len() > 3 && !line.text.starts_with('#')
                || ["## ", ".. ", "</"].iter().any(|sign| line.text.starts_with(sign)))
    };
    let (code, all) =
        (sample().filter(|line| looks_like_code(line.text)).count(), sample().count());
    // Docstrings can outnumber the statements.
    let is_definition = |line: &Line| {
        line.text.ends_with(':')
            && ["def ", "class "].iter().any(|word| line.text.starts_with(word))
    };
    code >= 3
        && (5 * code >= 2 * all
            || 8 * code >= all
                && lines.iter().any(is_definition)
                && lines.iter().any(|line| line.text.starts_with(DOCSTRING)))
        && !lines.iter().any(is_markup)
        && !json::starts(lines)
}

fn looks_like_code(text: &str) -> bool {
    let has_call = || {
        memchr::memchr_iter(b'(', text.as_bytes())
            .any(|at| text[..at].ends_with(char::is_alphanumeric) && !text[at..].starts_with("(s)"))
    };
    text.len() < 120
        && (text.ends_with(['{', '('])
            || text.len() <= 3 && text.starts_with(['}', ')'])
            || text.ends_with([')', ';', ':', ',']) && has_call()
            || text.split(' ').nth(1) == Some("=")
            || !text.ends_with('.') && OPENERS.iter().any(|opener| text.starts_with(opener)))
}

/// A comment or a decorator.
fn is_remark(text: &str) -> bool {
    text.starts_with(['#', '@'])
        || ["//", "/*", "* ", "*/", "-- "].iter().any(|sign| text.starts_with(sign))
}

pub fn read_fenced(tree: &mut Tree, lines: &[Line]) -> Option<usize> {
    let opener = fence(lines[0].text)?;
    let closes = |line: &Line| line.text.starts_with(opener) && fence(line.text) == Some(line.text);
    let count = lines[1..].iter().position(closes).map_or(lines.len(), |last| last + 2);
    let (block, parent) = (&lines[..count], tree.caption(lines[0].indent));
    let bytes = block[0].through(&block[count - 1]);
    if bytes.len() <= MAX_WHOLE_BYTES || count == 1 {
        let is_empty = block.iter().all(|line| fence(line.text).is_some());
        tree.push(bytes, if is_empty { Kind::Debris } else { Kind::Code }, parent);
    } else if json::starts(&block[1..]) {
        json::read_values(tree, bytes, parent);
    } else {
        // A fence alone would be debris, so it goes with the first statement.
        let length = 1 + statement(&block[1..], &mut false);
        let opening = tree.push(block[0].through(&block[length - 1]), Kind::Code, parent);
        read_lines(tree, &block[length..], opening);
    }
    Some(count)
}

fn read_lines(tree: &mut Tree, lines: &[Line], outermost: Option<u32>) {
    // The indent and unit of each statement that may still govern.
    let mut open: Vec<(u16, Option<u32>)> = Vec::new();
    let (mut at, mut is_quoted) = (0, false);
    while let Some(line) = lines.get(at) {
        let length = statement(&lines[at..], &mut is_quoted);
        let last = &lines[at + length - 1];
        at += length;
        let is_bare = |line: &Line| !line.text.contains(char::is_alphanumeric);
        if length == 1 && is_bare(line) || line.text == "end" {
            tree.extend_last(line.through(last));
            continue;
        }
        tree.start_block(line);
        let word = line.text.trim_start_matches(['}', ' ']).split([' ', ':', '(']).next();
        let is_branch = matches!(word, Some("else" | "elif" | "elsif" | "except" | "catch"));
        open.retain(|&(indent, _)| indent < line.indent || is_branch && indent == line.indent);
        let parent = open.last().map_or(outermost, |&(_, unit)| unit);
        let unit = tree.push(line.indented_through(last), Kind::Code, parent);
        if lines.get(at).is_some_and(|next| next.indent > line.indent) {
            tree.set_leading(unit);
        }
        if open.len() < MAX_DEPTH {
            open.push((line.indent, unit));
        }
    }
}

/// The number of lines in a statement with the remarks above it, or in a paragraph of a docstring.
fn statement(lines: &[Line], is_quoted: &mut bool) -> usize {
    let mut depth = 0;
    let is_last = |(at, line): (usize, &Line)| {
        let is_remark = !*is_quoted && is_remark(line.text);
        if !is_remark {
            let count =
                |signs: &[u8]| line.text.bytes().filter(|byte| signs.contains(byte)).count();
            depth += if *is_quoted { 0 } else { count(b"([") as isize - count(b")]") as isize };
            *is_quoted ^= line.text.matches(DOCSTRING).count() % 2 == 1;
        }
        let Some(next) = lines.get(at + 1).filter(|next| !next.after_gap) else { return true };
        match *is_quoted {
            true => next.indent < line.indent && next.text != DOCSTRING,
            false => {
                (depth <= 0 || line.text.ends_with('{')) && !is_remark && !line.text.ends_with('\\')
            }
        }
    };
    let reach = lines.len().min(MAX_STATEMENT_LINES);
    lines[..reach].iter().enumerate().position(is_last).map_or(reach, |last| last + 1)
}
