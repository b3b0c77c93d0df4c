//! Releases the GIL so that threads which call the engine in a loop take turns without sleeping.
//!
//! Asking for a held GIL puts a thread to sleep, and waking takes as long as searching an article.
//! A thread that has just taken it is likely to release it soon, so the next one waits awake.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use pyo3::Python;

/// Enough to return a result and copy the next article.
const TURN_MICROSECONDS: u64 = 30;

/// When the current turn should be over. Only a hint: a wrong value costs one turn at most.
static TURN_END: AtomicU64 = AtomicU64::new(0);

pub fn without_gil<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> T {
    py.detach(|| {
        TURN_END.store(0, Relaxed);
        let result = work();
        let end = TURN_END.load(Relaxed);
        while now() < end && TURN_END.load(Relaxed) == end {
            std::hint::spin_loop();
        }
        TURN_END.store(now() + TURN_MICROSECONDS, Relaxed);
        result
    })
}

fn now() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_micros() as u64
}
