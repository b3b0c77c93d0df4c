//! Headings that no markup declares: numbered, in capitals, bold, plain, or a question.

use std::ops::Range;

use super::Kind;
use super::headings::{LAST_MARKED, MAX_BYTES, place_of};
use super::lines::{self, Line};
use super::lists::{self, Marker, Style};
use super::tree::Tree;

// Ranks, below those that markup gives.
const DIVISION: u8 = 8;
const CAPITALS: u8 = 12;
const NUMBERED: u8 = 14;
const CAPITALS_UNDER_NUMBERED: u8 = 22;
const BOLD: u8 = 24;
const PLAIN: u8 = 26;
pub const QUESTION: u8 = 28;

const MAX_PLAIN_WORDS: usize = 10;
/// From the greatest to the least, each with its translations.
const DIVISIONS: [&str; 3] = [
    "part book title schedule annex appendix exhibit teil anhang partie annexe parte anexo часть",
    "chapter kapitel chapitre capítulo capitolo hoofdstuk luku глава раздел",
    "article section clause § artikel abschnitt artículo artigo articolo sección статья",
];

pub fn read(tree: &mut Tree, lines: &[Line]) -> Option<usize> {
    let (line, next) = (&lines[0], lines.get(1)?);
    let title = line.text.trim_matches(['*', '_']);
    let goes_on = !next.after_gap && next.text.starts_with(char::is_lowercase);
    if title.len() > MAX_BYTES || title.is_empty() || goes_on && title == line.text {
        return None;
    }
    let rank = guess_rank(tree, title, line, next)?;
    tree.push_heading(line.through(line), place_of(title, tree.text), rank);
    Some(1)
}

/// Reads the title that opens a numbered clause, as in `7. Fees. The buyer`. Gives the rest.
pub fn read_run_in(tree: &mut Tree, marker: Marker, block: Range<usize>) -> Option<Range<usize>> {
    let Style::Number(depth) = marker.style else { return None };
    let title = tree.first_sentence(&tree.text[block.clone()]);
    // Under marked headings, or after a colon, it is more likely a step in a list.
    let is_step = tree.is_introduced()
        || tree.lists.is_introduced(marker.style)
        || tree.open_ranks().any(|rank| rank <= LAST_MARKED);
    if is_step || !is_run_in(title[marker.length..].trim_start()) || title.len() == block.len() {
        return None;
    }
    let title = block.start..block.start + title.len();
    let rest = tree.text[title.end..block.end].trim_start();
    tree.push_heading(title.clone(), title, NUMBERED + depth.min(6));
    Some(block.end - rest.len()..block.end)
}

fn guess_rank(tree: &Tree, title: &str, line: &Line, next: &Line) -> Option<u8> {
    let is_bold = line.text.len() == title.len() + 4 && !title.contains("**");
    let is_question = lines::is_question(title);
    let is_finished = matches!(lines::last_mark(title), '.' | ',' | ';' | '!' | '。' | '…');
    let marker = lists::marker(title);
    if let Some(rank) = marker.and_then(|marker| {
        tree.ended_by(marker).filter(
            |&rank| matches!(marker.style, Style::Number(depth) if rank == NUMBERED + depth),
        )
    }) && line.after_gap
        && next.after_gap
        && title.len() <= 80
        && !lines::introduces(title)
    {
        return Some(rank);
    }
    if is_finished && !is_bold && title.len() > 60 {
        return None;
    }
    let words = title.split_whitespace().count();
    let is_short = words <= MAX_PLAIN_WORDS && title.chars().count() <= 80;
    let stands_out = next.after_gap || 4 * next.text.len() > 5 * title.len();
    let is_label = is_short && !is_finished && !lines::introduces(title);
    let is_capitals = title.chars().filter(|c| c.is_uppercase()).count() >= 3
        && !title.contains(char::is_lowercase);

    let is_in_list = |style| lists::marker(next.text).is_some_and(|next| next.style == style);
    match marker.map(|marker| (marker.style, title[marker.length..].trim_start())) {
        Some((style @ Style::Number(depth), name)) => {
            let is_title = is_bold
                || is_question
                || is_capitals && is_short
                || is_label && stands_out
                || is_run_in(name);
            let is_step = tree.is_introduced()
                || is_in_list(style)
                || tree.lists.is_open(style) && depth == 1 && !is_capitals;
            let is_name = !name.starts_with(char::is_lowercase);
            return (is_title && is_name && !is_step).then_some(NUMBERED + depth.min(6));
        }
        Some((style @ (Style::Roman | Style::Capital), _)) => {
            let is_title = is_bold || is_capitals && is_short || is_label && stands_out;
            let is_roman = style == Style::Roman || title.starts_with(['I', 'V', 'X']);
            let is_item = tree.is_introduced() || is_in_list(style) || tree.lists.is_open(style);
            return (is_title && !is_item).then_some(if is_roman {
                CAPITALS
            } else {
                NUMBERED - 1
            });
        }
        Some(_) => return None,
        None => {}
    }
    if let Some(rank) = division(title).filter(|_| is_label || is_capitals && is_short) {
        return Some(rank);
    }
    if is_bold {
        return Some(if is_question { QUESTION } else { BOLD });
    }
    let after_sentence =
        |(_, kind, text): (u32, Kind, &str)| kind != Kind::Sentence || lines::ends_sentence(text);
    if !(line.after_gap || tree.previous().is_none_or(after_sentence)) || tree.is_introduced() {
        return None;
    }
    if is_question {
        let is_speech = lines::label(title)
            .is_some_and(|label| label.len() > 3 && !label.contains("uestion") && label != "Frage");
        return (!is_speech && !title[..title.len() - 1].contains(". ")).then_some(QUESTION);
    }
    if is_capitals
        && is_short
        && !is_finished
        && (stands_out || next.text.contains(char::is_lowercase))
    {
        let outermost = tree.open_ranks().find(|rank| (CAPITALS..BOLD).contains(rank));
        return Some(if outermost.is_some_and(|rank| rank > NUMBERED) {
            CAPITALS_UNDER_NUMBERED
        } else {
            CAPITALS
        });
    }
    // A text that marks its headings does not leave some unmarked.
    let names_section = lines::introduces(title)
        && (2..=4).contains(&words)
        && next.text.len() >= 70
        && lists::marker(next.text).is_none()
        && next.indent <= line.indent
        && !["xample", "ollow", " as:", " is:", " are:", "includ", " not ", "NOT"]
            .iter()
            .any(|part| title.contains(part));
    let is_plain = (is_label || names_section)
        && stands_out
        && !title.starts_with(|c: char| c.is_lowercase() || !c.is_alphanumeric())
        && !title.contains(['|', '=', '<'])
        && tree.open_ranks().all(|rank| rank > LAST_MARKED);
    let has_body = next.text.len() >= 60
        || lines::ends_sentence(next.text)
        || lines::introduces(next.text)
        || lists::marker(next.text).is_some();
    let is_numbered = title.split_once(' ').is_some_and(|(number, name)| {
        number.parse::<u8>().is_ok() && name.starts_with(char::is_uppercase)
    });
    (is_plain && has_body).then_some(if is_numbered { NUMBERED + 1 } else { PLAIN })
}

/// `Chapter 3` or `ARTICLE IV: Fees`.
fn division(title: &str) -> Option<u8> {
    let mut words = title.split_whitespace();
    let (name, number) = (words.next()?, words.next()?.trim_end_matches(['.', ':']));
    let is_number = number.starts_with(|c: char| c.is_ascii_digit())
        || number.len() <= 5 && number.bytes().all(|byte| byte.is_ascii_uppercase());
    let name = is_number.then(|| name.to_lowercase())?;
    let place = DIVISIONS.iter().position(|names| names.split(' ').any(|known| known == name))?;
    Some(DIVISION + place as u8 + u8::from(number.contains('.')))
}

/// A title at the start of its paragraph, such as `Governing Law.`
pub fn is_run_in(sentence: &str) -> bool {
    let is_minor = |word: &str| word.len() <= 3;
    sentence.len() <= 48
        && sentence.ends_with('.')
        && sentence.split(' ').all(|word| {
            !word.starts_with(char::is_lowercase) || is_minor(word) && !word.ends_with('.')
        })
        && !sentence.contains(": ")
        && sentence.len() > 5
}
