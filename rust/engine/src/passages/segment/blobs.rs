//! Base64 and other encoded data, wherever in a unit it lies.

use std::ops::Range;

use super::{Kind, Unit};

/// Keys, hashes and URLs are shorter, and may be what was asked for.
const MIN_BYTES: usize = 256;
/// Wrapped base64 has lines of at least this length.
const LINE_BYTES: usize = 60;

fn is_encoded(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() | matches!(byte, b'+' | b'/' | b'=' | b'_' | b'-')
}

fn find(text: &[u8]) -> Vec<Range<usize>> {
    let mut blobs: Vec<Range<usize>> = Vec::new();
    let length = |from: usize| text[from..].iter().take_while(|byte| is_encoded(byte)).count();
    let (mut at, mut done) = (0, 0);
    // A blob is long enough that one of these probes lands well inside a line of it.
    while let Some(probe) = text.get(at..).and_then(<[u8]>::first_chunk::<16>) {
        let mut end = at;
        if !probe.contains(&b' ') && probe.iter().all(is_encoded) {
            end += length(at);
            let mut start = at;
            loop {
                let line =
                    text[done..start].iter().rev().take_while(|byte| is_encoded(byte)).count();
                start -= line;
                let before = text[done..start].trim_ascii_end();
                let is_wrapped = text[done + before.len()..start].contains(&b'\n')
                    && before
                        .last_chunk::<LINE_BYTES>()
                        .is_some_and(|line| line.iter().all(is_encoded));
                if !is_wrapped {
                    break;
                }
                start = done + before.len();
            }
            while end - start >= LINE_BYTES && text[end - LINE_BYTES..end].iter().all(is_encoded) {
                let next = text.len() - text[end..].trim_ascii_start().len();
                let line = length(next);
                let is_alone = text.get(next + line) != Some(&b' ');
                if line == 0 || !is_alone || !matches!(&text[end..next], b"\n" | b"\r\n") {
                    break;
                }
                end = next + line;
            }
            if end - start >= MIN_BYTES && looks_random(&text[start..end]) {
                blobs.push(start..end);
            }
            done = end;
        }
        at = end + 100;
    }
    blobs
}

/// Unlike a path, a rule or a listing of names.
fn looks_random(run: &[u8]) -> bool {
    let count = |test: fn(&u8) -> bool| run.iter().filter(|byte| test(byte)).count();
    let has_mixed_case = count(u8::is_ascii_uppercase) > 0 && count(u8::is_ascii_lowercase) > 0;
    let is_hex_listing = run.contains(&b'\n') && !has_mixed_case;
    count(u8::is_ascii_digit) > 0
        && !is_hex_listing
        && 12 * count(|byte| b"/_-=".contains(byte)) < run.len()
}

/// Gives each blob units of its own. What is left of a unit stays together.
pub fn cut_out(text: &str, units: Vec<Unit>) -> Vec<Unit> {
    let blobs = find(text.as_bytes());
    if blobs.is_empty() {
        return units;
    }
    let mut result: Vec<Unit> = Vec::with_capacity(units.len() + 2 * blobs.len());
    // What stands for each of the old units as a parent.
    let mut moved: Vec<Option<u32>> = Vec::with_capacity(units.len());
    for unit in units {
        let (mut parent, mut first) = (unit.parent.and_then(|old| moved[old as usize]), None);
        let Range { mut start, end } = unit.range();
        let mut push = |bytes: Range<usize>, kind: Kind| {
            let part = text[bytes.clone()].trim_end();
            if !part.is_empty() {
                let is_bare = kind != Kind::Blob && !part.contains(char::is_alphanumeric);
                let kind = if is_bare { Kind::Debris } else { kind };
                let bytes = bytes.start as u32..(bytes.start + part.len()) as u32;
                let opens_paragraph = unit.opens_paragraph && bytes.start == unit.bytes.start;
                result.push(Unit { bytes, kind, parent, opens_paragraph, ..unit });
                if first.is_none() && kind.is_content() {
                    first = Some(result.len() as u32 - 1);
                    parent = first;
                }
            }
        };
        let inside = blobs[blobs.partition_point(|blob| blob.end <= start)..].iter();
        for blob in inside.take_while(|blob| blob.start < end) {
            push(start..blob.start.max(start), unit.kind);
            push(blob.start.max(start)..blob.end.min(end), Kind::Blob);
            start = blob.end.min(end);
        }
        push(start..end, unit.kind);
        moved.push(parent);
    }
    result
}
