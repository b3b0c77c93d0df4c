//! Code points to UTF-8, a block at a time where they are ASCII.
//!
//! With Python's own encoder, a window over an English article that has one curly quote or accent
//! takes 13% longer, and `Passages` 3%. Russian and Chinese gain nothing.

use fearless_simd::dispatch;
use sid_engine::cpu;

const BLOCK: usize = 32;

/// Fails with the offset of the first surrogate.
pub fn encode(code_points: &[u32]) -> Result<Vec<u8>, usize> {
    let mut bytes = Vec::with_capacity(code_points.len() * 9 / 8);
    let (blocks, rest) = code_points.as_chunks::<BLOCK>();
    let whole = dispatch!(cpu::level(), _ => {
        for block in blocks {
            if block.iter().fold(0, |all, code_point| all | code_point) < 0x80 {
                bytes.extend(block.iter().map(|&code_point| code_point as u8));
            } else {
                push_each(block, &mut bytes)?;
            }
        }
        push_each(rest, &mut bytes)
    });
    let valid = || code_points.iter().map_while(|&code_point| char::from_u32(code_point));
    whole.map(|()| bytes).ok_or_else(|| valid().count())
}

fn push_each(block: &[u32], bytes: &mut Vec<u8>) -> Option<()> {
    let (mut buffer, mut length) = ([0; BLOCK * 4], 0);
    for &code_point in block {
        length += char::from_u32(code_point)?.encode_utf8(&mut buffer[length..]).len();
    }
    bytes.extend_from_slice(&buffer[..length]);
    Some(())
}
