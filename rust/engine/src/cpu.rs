//! Chooses instructions at run time, so that wheels stay portable.

use fearless_simd::Level;

/// The best that this processor has, short of AVX-512, which measures a few percent slower.
#[inline]
pub fn level() -> Level {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = Level::new().as_avx2() {
        return Level::Avx2(avx2);
    }
    Level::new()
}
