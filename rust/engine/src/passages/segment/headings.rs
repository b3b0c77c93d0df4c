//! Headings that markup declares.

use std::ops::Range;

use super::lines::{self, Line};
use super::tree::Tree;

/// Their ranks go from 1 to this.
pub const LAST_MARKED: u8 = 6;
pub const MAX_BYTES: usize = 300;

/// `# Markdown`, `== Wikitext ==`, `\section{LaTeX}`, or a title with a line under it and perhaps over it.
/// Gives the rank, the number of lines, and the title.
fn marked<'a>(lines: &[Line<'a>]) -> Option<(u8, usize, &'a str)> {
    let text = lines[0].text;
    let adjacent = |place: usize| lines.get(place).filter(|line| !line.after_gap);
    let signs = text.bytes().take_while(|&byte| byte == b'#').count();
    if (1..=6).contains(&signs) && text[signs..].starts_with(char::is_whitespace) {
        // Comments in code are indented, or come several in a row.
        let is_comment = lines[0].indent >= 4
            || signs == 1 && adjacent(1).is_some_and(|next| next.text.starts_with("# "));
        let rank = signs as u8;
        return (text.len() <= MAX_BYTES && !is_comment)
            .then(|| (rank, 1, text[signs..].trim_end_matches('#').trim()));
    }
    if text.len() > MAX_BYTES {
        return None;
    }
    if text.starts_with('=') && text.ends_with('=') && !lines[0].is_rule() {
        let title = text.trim_matches(['=', ' ']);
        let depth = text.bytes().take_while(|byte| b"= ".contains(byte)).filter(|&b| b == b'=');
        return Some((depth.count().min(6) as u8, 1, title));
    }
    if let Some((command, title)) = text.strip_prefix('\\').and_then(|rest| rest.split_once('{')) {
        let commands = ["chapter", "section", "subsection", "subsubsection"];
        let place = commands.iter().position(|known| *known == command.trim_end_matches('*'))?;
        return Some((place as u8 + 1, 1, title.split('}').next()?));
    }
    let next = adjacent(1)?;
    if underline(text).is_some() {
        let is_framed = adjacent(2)?.text == text && !next.is_rule() && !next.text.contains("  ");
        return (is_framed && next.text.len() <= MAX_BYTES).then_some((1, 3, next.text));
    }
    let rank = underline(next.text)?;
    let is_title = !lines[0].is_rule() && !text.contains(['|', '\t']) && !text.contains("   ");
    let is_sentence = lines::last_mark(text) == '.' && next.text.len().abs_diff(text.len()) > 2;
    (is_title && !is_sentence).then_some((rank, 2, text))
}

/// reStructuredText fixes no order, so this is the customary one.
fn underline(text: &str) -> Option<u8> {
    let first = *text.as_bytes().first()?;
    let rank = match first {
        b'#' | b'*' => 1,
        b'=' => 2,
        b'-' => 3,
        b'~' | b'+' => 4,
        b'^' => 5,
        b'"' | b'\'' => 6,
        _ => return None,
    };
    (text.len() >= 3 && text.bytes().all(|byte| byte == first)).then_some(rank)
}

pub fn is_marked(lines: &[Line]) -> bool {
    marked(lines).is_some()
}

pub fn read(tree: &mut Tree, lines: &[Line]) -> Option<usize> {
    let (rank, count, title) = marked(lines)?;
    tree.push_heading(lines[0].through(&lines[count - 1]), place_of(title, tree.text), rank);
    Some(count)
}

/// Where `part`, which is a slice of `text`, lies in it.
pub fn place_of(part: &str, text: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}
