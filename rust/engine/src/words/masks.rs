//! Classifies 64 bytes at a time into bit masks.

/// Bit `i` of each mask describes byte `i` of the block.
#[derive(Default, Debug, PartialEq, Eq)]
pub struct Masks {
    pub alphanumeric: u64,
    /// One of `',.:;`, which can sit inside a word or a number.
    pub mid: u64,
    pub underscore: u64,
    /// The first byte of a character beyond ASCII.
    pub lead: u64,
}

pub fn classify_scalar(block: &[u8; 64]) -> Masks {
    Masks {
        alphanumeric: mask_where(block, |byte| byte.is_ascii_alphanumeric()),
        mid: mask_where(block, |byte| matches!(byte, b'\'' | b',' | b'.' | b':' | b';')),
        underscore: mask_where(block, |byte| byte == b'_'),
        lead: mask_where(block, |byte| byte >= 0xC0),
    }
}

#[inline(always)]
fn mask_where(block: &[u8; 64], test: impl Fn(u8) -> bool) -> u64 {
    // The multiplication gathers the low bits of eight bytes in the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let flags = block.map(|byte| u8::from(test(byte)));
    let (eights, _) = flags.as_chunks::<8>();
    u64::from_le_bytes(std::array::from_fn(|i| {
        (u64::from_le_bytes(eights[i]).wrapping_mul(GATHER) >> 56) as u8
    }))
}

#[cfg(target_arch = "x86_64")]
pub mod avx2 {
    use std::arch::x86_64::*;

    use super::Masks;

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn classify(block: &[u8; 64]) -> Masks {
        let mut masks = Masks::default();
        for (half, bytes) in block.as_chunks::<32>().0.iter().enumerate() {
            // This compiles to one load, and needs no pointer.
            let lane = |i: usize| i64::from_le_bytes(bytes.as_chunks::<8>().0[i]);
            let bytes = _mm256_set_epi64x(lane(3), lane(2), lane(1), lane(0));
            let between = |low: u8, high: u8| {
                let offset = _mm256_sub_epi8(bytes, _mm256_set1_epi8(low as i8));
                let capped = _mm256_min_epu8(offset, _mm256_set1_epi8((high - low) as i8));
                let mask = _mm256_movemask_epi8(_mm256_cmpeq_epi8(offset, capped)) as u32;
                u64::from(mask) << (32 * half)
            };
            let equal = |byte| between(byte, byte);
            masks.alphanumeric |= between(b'a', b'z') | between(b'A', b'Z') | between(b'0', b'9');
            masks.mid |= equal(b'\'') | equal(b',') | equal(b'.') | between(b':', b';');
            masks.underscore |= equal(b'_');
            masks.lead |= between(0xC0, 0xFF);
        }
        masks
    }
}

#[test]
fn both_paths_agree_on_every_byte_in_every_place() {
    for shift in 0..=u8::MAX {
        let block = std::array::from_fn(|i| shift.wrapping_add(i as u8));
        assert_eq!(crate::cpu::classify(&block), classify_scalar(&block));
    }
}
