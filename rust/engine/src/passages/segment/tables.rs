//! Tables with pipes, grids, tabs, commas, semicolons or aligned columns.

use super::Kind;
use super::lines::{self, Line};
use super::separators::{self, Separator, quoted_lines};
use super::tree::Tree;

const MAX_HEADER_ROWS: usize = 3;

pub fn read(tree: &mut Tree, lines: &[Line]) -> Option<usize> {
    let separator = separators::of(tree.text, lines)?;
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
        let is_spaced =
            || lines[1].after_gap && separator.count(line.text) == separator.count(lines[0].text);
        if at > 0 && (line.after_gap && !is_spaced() || !is_row() && !resumes()) {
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
