//! Classifies 64 bytes at a time into bit masks.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

/// Bit `i` of each mask describes byte `i` of the block.
#[derive(Debug, PartialEq, Eq)]
pub struct Masks {
    pub alphanumeric: u64,
    /// One of `',.:;`, which can sit inside a word or a number.
    pub mid: u64,
    pub underscore: u64,
    /// The first byte of a character beyond ASCII.
    pub lead: u64,
}

#[inline(always)]
pub fn classify<S: Simd>(simd: S, block: &[u8; 64]) -> Masks {
    let bytes = u8x64::load_array_ref(simd, block);
    let letters = ((bytes | 0x20) - b'a').simd_le(b'z' - b'a');
    let digits = (bytes - b'0').simd_le(9);
    let colons = (bytes - b':').simd_le(b';' - b':');
    let mid = bytes.simd_eq(b'\'') | bytes.simd_eq(b',') | bytes.simd_eq(b'.') | colons;
    Masks {
        alphanumeric: (letters | digits).to_bitmask(),
        mid: mid.to_bitmask(),
        underscore: bytes.simd_eq(b'_').to_bitmask(),
        lead: bytes.simd_ge(0xC0).to_bitmask(),
    }
}

#[test]
fn vector_and_scalar_paths_classify_every_byte_in_every_place() {
    use fearless_simd::{Level, dispatch};

    for shift in 0..=u8::MAX {
        let block = std::array::from_fn(|i| shift.wrapping_add(i as u8));
        let mask = |test: fn(u8) -> bool| (0..64).map(|i| u64::from(test(block[i])) << i).sum();
        let expected = Masks {
            alphanumeric: mask(|byte| byte.is_ascii_alphanumeric()),
            mid: mask(|byte| b"',.:;".contains(&byte)),
            underscore: mask(|byte| byte == b'_'),
            lead: mask(|byte| byte >= 0xC0),
        };
        assert_eq!(classify(fearless_simd::Fallback::new(), &block), expected);
        for level in [Level::baseline(), crate::cpu::level()] {
            assert_eq!(dispatch!(level, simd => classify(simd, &block)), expected);
        }
    }
}
