//! Splits a text into sentences, or into lines where its layout carries meaning.

use std::ops::Range;

/// Anything longer is cut at a space, which bounds the work done on one sentence.
const MAX_BYTES: usize = 4000;

/// Lowercase, and followed by a capital or a number more often than they end a sentence.
const ABBREVIATIONS: [&str; 36] = [
    "approx", "art", "bzw", "ca", "capt", "cf", "co", "col", "dr", "dra", "ee", "fig", "gen",
    "gov", "hr", "jr", "lt", "mme", "mr", "mrs", "ms", "mt", "no", "nr", "pp", "prof", "rev",
    "sec", "sen", "sr", "sra", "st", "vol", "vs", "им", "ул",
];

pub struct Sentence {
    pub bytes: Range<usize>,
    pub opens_paragraph: bool,
    pub is_table_row: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Prose,
    ListItem,
    Heading,
    Code,
    TableRow,
}

/// One line, or several that were wrapped.
struct Block {
    bytes: Range<usize>,
    layout: Layout,
    opens_paragraph: bool,
}

pub fn split(text: &str, mut emit: impl FnMut(Sentence)) {
    for_each_block(text, |block| {
        let is_prose = matches!(block.layout, Layout::Prose | Layout::ListItem);
        let mut opens_paragraph = block.opens_paragraph;
        let mut start = block.bytes.start;
        while start < block.bytes.end {
            let rest = &text[start..block.bytes.end];
            let reach = bounded(rest);
            let length = is_prose.then(|| first_sentence(reach)).flatten().unwrap_or(reach.len());
            let end = start + rest[..length].trim_end().len();
            if end > start {
                let is_table_row = block.layout == Layout::TableRow;
                emit(Sentence { bytes: start..end, opens_paragraph, is_table_row });
                opens_paragraph = false;
            }
            start = block.bytes.end - rest[length..].trim_start().len();
        }
    });
}

fn bounded(text: &str) -> &str {
    if text.len() <= MAX_BYTES {
        return text;
    }
    let limit = (0..=MAX_BYTES).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
    let space = text[..limit].rfind(' ').filter(|&at| at > MAX_BYTES / 2);
    &text[..space.unwrap_or(limit)]
}

fn for_each_block(text: &str, mut emit: impl FnMut(Block)) {
    let mut open: Option<Block> = None;
    let (mut start, mut previous, mut in_fence) = (0, "", false);
    for full_line in text.split_inclusive('\n') {
        let line = full_line.trim();
        let bytes = start..start + full_line.trim_end().len();
        start += full_line.len();
        let previous = std::mem::replace(&mut previous, line);
        if line.is_empty() {
            continue;
        }
        let is_fence = line.starts_with("```") || line.starts_with("~~~");
        in_fence ^= is_fence;
        let layout = if in_fence || is_fence { Layout::Code } else { layout_of(line) };
        match &mut open {
            Some(block) if continues(block.layout, previous, layout, line) => {
                block.bytes.end = bytes.end;
            }
            _ => {
                let block = Block { bytes, layout, opens_paragraph: previous.is_empty() };
                open.replace(block).map(&mut emit);
            }
        }
    }
    open.map(emit);
}

fn layout_of(line: &str) -> Layout {
    let marker = line.split_once([' ', '\t']).map_or("", |(marker, _)| marker);
    let is_number = |label: &str| label.len() <= 3 && label.parse::<u16>().is_ok();
    if line.starts_with('|') {
        Layout::TableRow
    } else if !marker.is_empty() && marker.bytes().all(|byte| byte == b'#') {
        Layout::Heading
    } else if matches!(marker, "-" | "*" | "+" | "•" | "◦" | "▪" | "–")
        || marker.strip_suffix(['.', ')']).is_some_and(is_number)
    {
        Layout::ListItem
    } else {
        Layout::Prose
    }
}

/// Whether `line` belongs with the line before it: wrapped prose, or the rule under a header.
fn continues(block: Layout, previous: &str, layout: Layout, line: &str) -> bool {
    let Some(last) = previous.chars().next_back() else { return false };
    match (block, layout) {
        (Layout::TableRow, Layout::TableRow) => line.chars().all(|c| "|-:+= ".contains(c)),
        (Layout::Prose | Layout::ListItem, Layout::Prose)
            if line.starts_with(char::is_lowercase) =>
        {
            previous.len() >= 20 && !":;{}".contains(last)
        }
        // A capital may start a name or a new line. Only a full line can have been wrapped.
        (Layout::Prose | Layout::ListItem, Layout::Prose) => {
            previous.len() >= 45
                && previous.chars().count() <= 130
                && (last.is_alphabetic() || ",-，、".contains(last))
        }
        _ => false,
    }
}

/// The length of the first sentence, with its closing quotes and footnote marks.
fn first_sentence(text: &str) -> Option<usize> {
    // Dots that come before any word, as in a prompt's `...`, end nothing.
    let first_word = text.find(char::is_alphanumeric)?;
    let may_stop = |byte: u8| matches!(byte, b'.' | b'!' | b'?' | 0xD8 | 0xE0..=0xE3 | 0xEF);
    (first_word..text.len()).filter(|&at| may_stop(text.as_bytes()[at])).find_map(|at| {
        let c = text[at..].chars().next()?;
        let needs_space = match c {
            '.' | '!' | '?' | '…' => true,
            '。' | '！' | '？' | '｡' | '।' | '؟' | '።' => false,
            _ => return None,
        };
        let after = &text[at + c.len_utf8()..];
        // Only the last stop of a run is weighed, so a line of dots is read once.
        if after.starts_with(['.', '!', '?', '…', '！', '？']) {
            return None;
        }
        let rest = past_closers(after);
        let ends_here = !needs_space
            || rest.starts_with(char::is_whitespace)
                && !rest.trim_start().starts_with(char::is_lowercase)
                && !(c == '.' && ends_in_abbreviation(&text[..at]));
        ends_here.then_some(text.len() - rest.len())
    })
}

fn past_closers(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(['"', '\'', '”', '’', '»', ')', ']', '）', '」', '』', '*']);
        let past_footnote = text.strip_prefix('[').and_then(|inside| {
            inside.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(']')
        });
        match past_footnote {
            Some(rest) => text = rest,
            None => return text,
        }
    }
}

/// Initials, ordinals and list numbers count too.
fn ends_in_abbreviation(text: &str) -> bool {
    let word = text.rsplit(|c: char| c.is_whitespace() || c == '(').next().unwrap_or("");
    let last_part = word.rsplit('.').next().unwrap_or("");
    let mut letters = last_part.chars();
    matches!((letters.next(), letters.next()), (Some(only), None) if only.is_alphabetic())
        || word.len() <= 2 && word.parse::<u8>().is_ok()
        || word.len() <= 6 && ABBREVIATIONS.contains(&word.to_lowercase().as_str())
}
