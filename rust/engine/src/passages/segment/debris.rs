//! What a page has besides its text: numbers, running headers, rules, icons and tables of contents.

use foldhash::HashMap;

use super::Kind;
use super::lines::{self, Line};
use super::tree::Tree;
use super::{headings, lists};

const MAX_BYTES: usize = 140;
/// Repeats that are nearer than this are not on different pages.
const SMALLEST_PAGE: u32 = 300;
/// With no other sign of a page, a line has to come three times, this far apart.
const USUAL_PAGE: u32 = 1200;
const PAGE_WORDS: [&str; 11] = [
    "page",
    "seite",
    "página",
    "pagina",
    "side",
    "sida",
    "sivu",
    "oldal",
    "страница",
    "стр.",
    "p.",
];

pub fn read(tree: &mut Tree, lines: &[Line]) -> Option<usize> {
    let line = &lines[0];
    (line.is_debris || line.is_rule())
        .then(|| tree.push(line.through(line), Kind::Debris, None))?;
    Some(1)
}

#[derive(Default)]
struct Repeats {
    /// The text and line of each.
    places: Vec<(usize, usize)>,
    at_page_breaks: usize,
    at_edges: usize,
}

pub fn mark(texts: &mut [Vec<Line>]) {
    let mut all: HashMap<&str, Repeats> = HashMap::default();
    for (number, lines) in texts.iter_mut().enumerate() {
        mark_contents(lines);
        for at in 0..lines.len() {
            lines[at].is_debris |= is_page_number(lines, at) || is_decoration(lines[at].text);
        }
        for at in (0..lines.len()).filter(|&at| may_be_header(&lines[at..])) {
            let name = without_page_number(lines[at].text);
            let near = &lines[at.saturating_sub(1)..lines.len().min(at + 2)];
            let at_break =
                name != lines[at].text || near.iter().any(|line| line.is_debris || line.opens_page);
            let repeats = all.entry(name).or_default();
            repeats.places.push((number, at));
            repeats.at_page_breaks += usize::from(at_break);
            repeats.at_edges += usize::from(at < 2 || at + 2 >= lines.len());
        }
    }
    for (name, repeats) in all.into_iter().filter(|(_, repeats)| repeats.places.len() > 1) {
        let start = |(text, line): (usize, usize)| texts[text][line].start;
        let own_gaps = || {
            repeats
                .places
                .windows(2)
                .filter(|pair| pair[0].0 == pair[1].0)
                .map(|pair| start(pair[1]) - start(pair[0]))
        };
        let nearest = own_gaps().min().unwrap_or(u32::MAX);
        let is_imprint = name.contains(['|', '©', '—', '–', '·', '•'])
            || name.contains(" - ")
            || name.contains(|c: char| c.is_ascii_digit())
            || name.to_lowercase().contains("confidential");
        let is_long = name.split(' ').count() >= 3;
        let is_running = 2 * repeats.at_page_breaks > repeats.places.len()
            || is_long && repeats.at_edges >= if is_imprint { 2 } else { texts.len().max(3) }
            || is_long && own_gaps().count() >= 2 && (is_imprint || nearest >= USUAL_PAGE);
        if is_running && nearest >= SMALLEST_PAGE {
            repeats.places.iter().for_each(|&(text, line)| texts[text][line].is_debris = true);
        }
    }
}

fn may_be_header(lines: &[Line]) -> bool {
    let text = lines[0].text;
    text.len() <= MAX_BYTES
        && (!lines::ends_sentence(text) || text.contains('©') || text.ends_with("reserved."))
        && !text.ends_with([':', ',', ';', '{', '|', '>'])
        && text.starts_with(|c: char| c.is_alphanumeric() && !c.is_lowercase() || c == '©')
        && lines::label(text).is_none()
        && lists::marker(text).is_none()
        && !headings::is_marked(lines)
}

/// A Markdown image that is described by a word at most, such as a logo or a tracking pixel.
fn is_decoration(text: &str) -> bool {
    let image = text.strip_prefix("![").and_then(|rest| rest.strip_suffix(')')?.split_once("]("));
    image.is_some_and(|(description, address)| {
        let words = description.split(' ').filter(|word| word.contains(char::is_alphabetic));
        description.is_ascii() && words.count() <= 1 && !address.contains([' ', ')'])
    })
}

fn is_number(word: &str) -> bool {
    (1..=4).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// `Page 3 of 12` or `- 3 -`, or a bare number at a page break.
fn is_page_number(lines: &[Line], at: usize) -> bool {
    let text = lines[at].text;
    if text.len() > 30 {
        return false;
    }
    let inner = text.trim_matches(['-', '–', '—', ' ']);
    let is_dashed = inner.len() + 2 <= text.len() && text.ends_with(['-', '–', '—']);
    let at_break = lines[at].opens_page || lines.get(at + 1).is_some_and(|next| next.opens_page);
    is_number(inner) && (is_dashed || at_break)
        || without_page_number(inner).is_empty() && !inner.is_empty()
}

/// `Annual report` for `Annual report | Page 3` and for `3 | Annual report`.
fn without_page_number(text: &str) -> &str {
    const SEPARATORS: [char; 7] = [' ', '|', '-', '–', '—', '·', '\t'];
    let digits = |c: char| c.is_ascii_digit();
    let is_set_off = |gap: usize| gap >= 2;
    if text.ends_with(digits) {
        let mut rest = text.trim_end_matches(digits);
        if let Some(before) = [" of ", "/", " / ", " von ", " de ", " sur "]
            .iter()
            .find_map(|of| rest.strip_suffix(of).filter(|before| before.ends_with(digits)))
        {
            rest = before.trim_end_matches(digits);
        }
        let name = rest.trim_end_matches(SEPARATORS);
        let word = name.rsplit(SEPARATORS).next().unwrap_or("");
        if word.len() <= 16 && PAGE_WORDS.contains(&word.to_lowercase().as_str()) {
            return name[..name.len() - word.len()].trim_end_matches(SEPARATORS);
        }
        if is_set_off(rest.len() - name.len()) && text.len() - rest.len() <= 3 && !name.is_empty() {
            return name;
        }
    }
    let rest = text.trim_start_matches(digits);
    let name = rest.trim_start_matches(SEPARATORS);
    let is_numbered =
        (1..=3).contains(&(text.len() - rest.len())) && is_set_off(rest.len() - name.len());
    if is_numbered && !name.is_empty() { name } else { text }
}

/// Dot leaders to numbers that never fall are a table of contents. Others may be a price list.
fn mark_contents(lines: &mut [Line]) {
    let page = |line: &Line| {
        let title = line.text.trim_end_matches(|c: char| c.is_ascii_digit());
        let has_leader =
            || ["....", ". . .", "……", "····"].iter().any(|dots| title.trim_end().ends_with(dots));
        line.text[title.len()..].parse::<u16>().ok().filter(|_| has_leader())
    };
    let mut at = 0;
    while at < lines.len() {
        let pages: Vec<u16> = lines[at..].iter().map_while(page).collect();
        if pages.len() >= 3 && pages.is_sorted() {
            let has_title = at > 0 && lines[at - 1].text.len() <= 24;
            let table = &mut lines[at - usize::from(has_title)..at + pages.len()];
            table.iter_mut().for_each(|line| line.is_debris = true);
        }
        at += pages.len().max(1);
    }
}
