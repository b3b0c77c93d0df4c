//! Lends out tables that are worth keeping warm.
//!
//! They can't belong to threads, since LangGraph starts a new thread for each tool call.

use std::sync::Mutex;

pub struct Pool<T>([Mutex<Option<Box<T>>>; 64]);

impl<T> Pool<T> {
    pub const fn new() -> Self {
        Self([const { Mutex::new(None) }; 64])
    }

    /// Never waits, so a table that was on loan when the process forked blocks nobody.
    pub fn lend<R>(&self, new: impl FnOnce() -> T, work: impl FnOnce(&mut T) -> R) -> R {
        let mut free = self.0.iter().find_map(|slot| slot.try_lock().ok());
        let mut spare = None;
        work(free.as_deref_mut().unwrap_or(&mut spare).get_or_insert_with(|| Box::new(new())))
    }
}

#[test]
fn a_table_outlives_its_thread_and_has_one_borrower() {
    fn nested(pool: &Pool<u32>, depth: u32) {
        let borrow = |uses: &mut u32| {
            assert_eq!(std::mem::replace(uses, 1), 0);
            if depth > 0 {
                nested(pool, depth - 1);
            }
        };
        pool.lend(|| 0, borrow);
    }
    let pool = Pool::new();
    std::thread::scope(|scope| drop(scope.spawn(|| nested(&pool, 70))));
    assert_eq!(pool.lend(|| 0, |uses| *uses), 1);
}
