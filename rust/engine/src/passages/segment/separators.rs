//! Tells whether lines are the rows of a table, and what divides their cells.

use super::lines::{self, Line};

/// A quoted cell may hold this many line breaks.
const MAX_CELL_LINES: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Separator {
    Pipe,
    Tab,
    Sign(u8),
    /// Two spaces or more.
    Spaces,
}

impl Separator {
    pub fn count(self, text: &str) -> usize {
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
pub fn quoted_lines(lines: &[Line], sign: u8) -> usize {
    let is_odd = |line: &Line| memchr::memchr_iter(b'"', line.text.as_bytes()).count() % 2 == 1;
    let text = lines[0].text;
    let opens_cell =
        || text.starts_with('"') || text.as_bytes().windows(2).any(|pair| pair == [sign, b'"']);
    if !is_odd(&lines[0]) || !opens_cell() {
        return 1;
    }
    lines[1..].iter().take(MAX_CELL_LINES).position(is_odd).map_or(1, |last| last + 2)
}

pub fn of(text: &str, lines: &[Line]) -> Option<Separator> {
    let first = &lines[0];
    if first.text.starts_with(['|', '│']) && !first.is_rule() {
        return Some(Separator::Pipe);
    }
    if first.text.ends_with("\\\\") && first.text.contains(" & ") {
        return Some(Separator::Sign(b'&'));
    }
    let second = lines.get(1)?;
    if second.after_gap {
        // A CSV file that was written with two carriage returns has a blank line after each row.
        let is_tight = first.text.len() < 300 && !first.text.contains(", ");
        let rows = lines.first_chunk::<3>().filter(|_| is_tight)?.map(|line| line.text);
        let commas = Separator::Sign(b',');
        return (commas.count(rows[0]) > 1 && commas.divides(&rows, false)).then_some(commas);
    }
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
