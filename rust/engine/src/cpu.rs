//! Chooses instructions at run time, so that wheels stay portable. All our `unsafe` is here.
#![allow(unsafe_code)]

use crate::words::masks::{self, Masks};

#[inline(always)]
pub fn classify(block: &[u8; 64]) -> Masks {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: this is safe code whose one demand is AVX2, which was just detected.
        return unsafe { masks::avx2::classify(block) };
    }
    masks::classify_scalar(block)
}

/// Runs `work`, with single instructions to count and find bits where the processor has them.
/// Only code that is inlined into `work` gains.
#[inline(always)]
pub fn with_bit_instructions<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        use std::is_x86_feature_detected as has;

        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn compiled_for_them<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        if has!("avx2") && has!("bmi1") && has!("bmi2") && has!("popcnt") {
            // SAFETY: this is safe code whose only demands are the features just detected.
            return unsafe { compiled_for_them(work) };
        }
    }
    work()
}
