//! Stops long computations whose result nobody waits for any more.
//!
//! A chart calls [`check`] between its rows, and that unwinds to whoever called [`run`]. So no algorithm has a
//! deadline among its arguments, or a way to fail that it must pass on.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

thread_local! {
    static CURRENT: RefCell<Option<Flag>> = const { RefCell::new(None) };
}

#[derive(Clone, Default)]
pub struct Flag(Arc<AtomicBool>);

impl Flag {
    pub fn raise(&self) {
        self.0.store(true, Relaxed);
    }
}

/// `None` if the task was interrupted, or panicked.
pub fn run<T>(flag: Flag, task: impl FnOnce() -> T) -> Option<T> {
    let outer = CURRENT.replace(Some(flag));
    let result = catch_unwind(AssertUnwindSafe(|| {
        check();
        task()
    }));
    CURRENT.set(outer);
    result.ok()
}

/// Takes a few nanoseconds. Call it at least every few milliseconds.
pub fn check() {
    if CURRENT.with_borrow(|flag| flag.as_ref().is_some_and(|flag| flag.0.load(Relaxed))) {
        // Unlike a panic, this logs nothing.
        resume_unwind(Box::new(()));
    }
}
