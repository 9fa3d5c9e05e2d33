//! Spreads numbered tasks over threads, with a result that does not depend on how many there are.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use crate::Error;
use crate::command::CoreSource;

/// The main thread's usual stack, so that no function compiles on one thread only.
const STACK_SIZE: usize = 8 << 20;

/// The tasks that no thread has claimed yet.
pub(crate) struct Queue {
    next: AtomicUsize,
    /// The number of tasks or, once one has failed, of those before it.
    end: AtomicUsize,
}

/// An error, and the number of the task that gave it.
pub(crate) type Failed = (usize, Error);

impl Queue {
    pub fn new(tasks: usize) -> Self {
        Self { next: AtomicUsize::new(0), end: AtomicUsize::new(tasks) }
    }

    /// Does tasks until none is left. They are claimed in order, so every task before one that
    /// fails is still done.
    pub fn drain(&self, mut task: impl FnMut(usize) -> Result<(), Error>) -> Option<Failed> {
        loop {
            let number = self.next.fetch_add(1, Relaxed);
            if number >= self.end.load(Relaxed) {
                return None;
            }
            if let Err(error) = task(number) {
                self.end.fetch_min(number, Relaxed);
                return Some((number, error));
            }
        }
    }
}

/// Runs `work` on this thread and on more, up to `useful` in all. Without a `limit`, each further
/// thread needs a core of its own, and leave from `cores` if that is given.
pub(crate) fn run<T: Send>(
    useful: usize,
    limit: Option<NonZeroUsize>,
    cores: Option<CoreSource>,
    work: impl Fn() -> T + Sync,
) -> Vec<T> {
    // Counting the cores reads several files, which a small input should not pay for.
    let allowed =
        || limit.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let count = if useful > 1 { useful.min(allowed()) } else { 1 };
    if count == 1 {
        return vec![work()];
    }
    thread::scope(|scope| {
        let work = &work;
        let spawn = |_| {
            let token = match cores.filter(|_| limit.is_none()) {
                Some(claim) => Some(claim()?),
                None => None,
            };
            let work = move || {
                let _token = token;
                work()
            };
            thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work).ok()
        };
        let others: Vec<_> = (1..count).map_while(spawn).collect();
        let mut results = vec![work()];
        for other in others {
            results.push(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    })
}
