//! Tables with pipes, grids, tabs, commas, semicolons or aligned columns.

use super::Kind;
use super::lines::{self, Line};
use super::tree::Tree;

const MAX_HEADER_ROWS: usize = 3;
/// A quoted cell may hold this many line breaks.
const MAX_CELL_LINES: usize = 20;

#[derive(Clone, Copy, PartialEq)]
enum Separator {
    Pipe,
    Tab,
    Sign(u8),
    /// Two spaces or more.
    Spaces,
}

impl Separator {
    fn count(self, text: &str) -> usize {
        match self {
            Self::Pipe => text.matches(['|', '│']).count() - text.matches("\\|").count(),
            Self::Tab => memchr::memchr_iter(b'\t', text.as_bytes()).count(),
            Self::Sign(sign) => unquoted(text, sign).count(),
            // Some writers put two spaces after a sentence.
            Self::Spaces => {
                let bytes = text.as_bytes();
                let is_gap = |&at: &usize| !b" .?!:".contains(&bytes[at - 1]);
                memchr::memmem::find_iter(bytes, b"  ").filter(is_gap).count()
            }
        }
    }

    /// Whether these rows, which are adjacent, are enough to make a table.
    fn divides(self, rows: &[&str], is_ruled: bool) -> bool {
        let count = self.count(rows[0]);
        let agreeing = |least: usize| {
            let rows = rows.get(1..least);
            rows.is_some_and(|rows| rows.iter().all(|row| self.count(row) == count))
        };
        let is_prose = || rows.iter().take(2).all(|row| lines::ends_sentence(row));
        count > 0
            && match self {
                Self::Pipe => is_ruled || agreeing(3) || count > 1 && agreeing(2),
                // An empty cell at either end of a row is trimmed away.
                Self::Tab => {
                    let has_tabs = rows.len() >= 3 && rows.iter().all(|row| row.contains('\t'));
                    (has_tabs || count > 1 && agreeing(2))
                        && super::lists::marker(rows[0]).is_none()
                }
                Self::Spaces => {
                    is_ruled
                        || rows.len() >= 3
                            && !is_prose()
                            && rows
                                .iter()
                                .all(|row| self.count(row) >= count.min(2) && !is_justified(row))
                }
                Self::Sign(sign) => {
                    let is_tight = |at: usize| {
                        rows[0].as_bytes().get(at + 1).is_none_or(|&next| {
                            next != b' '
                                && !(next.is_ascii_digit()
                                    && count == 1
                                    && at > 0
                                    && rows[0].as_bytes()[at - 1].is_ascii_digit())
                        })
                    };
                    if unquoted(rows[0], sign).all(is_tight) {
                        agreeing(3) || count > 1 && agreeing(2)
                    } else {
                        count > 1 && rows[0].len() < 20 * count && agreeing(4) && !is_prose()
                    }
                }
            }
    }
}

/// Text that is stretched to its margin has many single spaces as well as double ones.
fn is_justified(row: &str) -> bool {
    !row.contains("   ")
        && row.split(' ').filter(|word| word.starts_with(char::is_lowercase)).count() >= 6
}

fn unquoted(text: &str, sign: u8) -> impl Iterator<Item = usize> {
    let mut is_quoted = false;
    memchr::memchr2_iter(b'"', sign, text.as_bytes()).filter(move |&at| {
        is_quoted ^= text.as_bytes()[at] == b'"';
        !is_quoted && text.as_bytes()[at] == sign
    })
}

/// How many lines a row has, where a quoted cell holds line breaks.
fn quoted_lines(lines: &[Line], sign: u8) -> usize {
    let is_odd = |line: &Line| memchr::memchr_iter(b'"', line.text.as_bytes()).count() % 2 == 1;
    let text = lines[0].text;
    let opens_cell =
        || text.starts_with('"') || text.as_bytes().windows(2).any(|pair| pair == [sign, b'"']);
    if !is_odd(&lines[0]) || !opens_cell() {
        return 1;
    }
    lines[1..].iter().take(MAX_CELL_LINES).position(is_odd).map_or(1, |last| last + 2)
}

fn separator(text: &str, lines: &[Line]) -> Option<Separator> {
    let first = &lines[0];
    if first.text.starts_with(['|', '│']) && !first.is_rule() {
        return Some(Separator::Pipe);
    }
    let second = lines.get(1).filter(|line| !line.after_gap)?;
    let (mut rows, mut count, mut at) = ([""; 4], 0, 0);
    while count < rows.len() && at < lines.len().min(30) && (at == 0 || !lines[at].after_gap) {
        let length = quoted_lines(&lines[at..], b',');
        if !lines[at].is_rule() {
            rows[count] = &text[lines[at].through(&lines[at + length - 1])];
            count += 1;
        }
        at += length;
    }
    let is_ruled = (first.is_rule() || second.is_rule()) && count > 1;
    [
        Separator::Pipe,
        Separator::Tab,
        Separator::Sign(b','),
        Separator::Sign(b';'),
        Separator::Spaces,
    ]
    .into_iter()
    .find(|separator| count > 0 && separator.divides(&rows[..count], is_ruled))
}

pub fn starts(text: &str, lines: &[Line]) -> bool {
    separator(text, lines).is_some()
}

pub fn read(tree: &mut Tree, lines: &[Line]) -> Option<usize> {
    let separator = separator(tree.text, lines)?;
    let rows = rows(lines, separator);
    let range = |first: usize, last: usize| lines[rows[first]].through(&lines[rows[last + 1] - 1]);
    let (text, count) = (tree.text, rows.len() - 1);

    // A header with empty cells spans columns, and the next row names them.
    let is_partial = |row: usize| {
        separator == Separator::Pipe && cells(&text[range(row, row)]).skip(1).any(str::is_empty)
    };
    let last_header =
        (0..count.min(MAX_HEADER_ROWS) - 1).take_while(|&row| is_partial(row)).count();
    let caption = tree.caption(lines[0].indent);
    let header = tree.push(range(0, last_header), Kind::Record, caption);
    tree.set_leading(header.filter(|_| count > last_header + 1));
    let mut parent = header;
    for row in last_header + 1..count {
        // A row with only its first cell names the group of rows below.
        let names_group = separator == Separator::Pipe && {
            let mut others = cells(&text[range(row, row)]).skip(1).peekable();
            others.peek().is_some() && others.all(str::is_empty)
        };
        let unit =
            tree.push(range(row, row), Kind::Record, if names_group { header } else { parent });
        if names_group {
            tree.set_leading(unit);
            parent = unit;
        }
    }
    rows.last().copied()
}

fn cells(row: &str) -> impl Iterator<Item = &str> {
    let line = row.lines().find(|line| line.contains(char::is_alphanumeric)).unwrap_or("").trim();
    let line = line.strip_prefix('|').unwrap_or(line);
    line.strip_suffix('|').unwrap_or(line).split('|').map(str::trim)
}

/// The first line of each row, and then the line past the table. A rule goes with the row above.
fn rows(lines: &[Line], separator: Separator) -> Vec<usize> {
    let (mut starts, mut at) = (vec![0], 0);
    let (mut has_cells, mut rules) = (false, 0);
    while let Some(line) = lines.get(at) {
        let is_rule = line.is_rule();
        let length = if let Separator::Sign(sign) = separator {
            quoted_lines(&lines[at..], sign)
        } else {
            1
        };
        let is_row = || is_rule || length > 1 || separator.count(line.text) > 0;
        // One odd line, such as a page number or a wrapped cell, does not end a table.
        let resumes = || {
            lines.get(at + 1).is_some_and(|next| {
                !next.after_gap
                    && separator.count(next.text)
                        >= separator.count(lines[starts[starts.len() - 1]].text).max(1)
            }) && !line.text.starts_with('#')
                && !lines::introduces(line.text)
        };
        if at > 0 && (line.after_gap || !is_row() && !resumes()) {
            break;
        }
        if has_cells && !is_rule && is_row() {
            starts.push(at);
        }
        has_cells |= !is_rule;
        rules += usize::from(is_rule);
        at += length;
    }
    // Where every row has a rule, as in a grid, the lines between two rules are one row.
    if rules > 3 && 8 * rules > at {
        starts.retain(|&start| start == 0 || lines[start - 1].is_rule());
    }
    starts.push(at);
    starts
}
