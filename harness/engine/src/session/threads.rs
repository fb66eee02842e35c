//! Shares the host's threads among scenarios and their searches.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

/// A count of the threads that may yet be started. Its clones share the count.
#[derive(Clone)]
pub struct ThreadBudget(Arc<AtomicUsize>);

impl ThreadBudget {
    /// Returns how many threads the host can run at once.
    pub fn host_threads() -> NonZeroUsize {
        std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
    }

    /// Makes a budget of `count` threads, besides those that are already running.
    pub fn new(count: usize) -> Self {
        Self(Arc::new(count.into()))
    }

    /// Returns threads that have finished their work to the budget.
    pub fn release(&self, count: usize) {
        self.0.fetch_add(count, SeqCst);
    }

    /// Takes up to `max` threads from the budget, and returns how many it got.
    pub(crate) fn take(&self, max: usize) -> usize {
        let before = self
            .0
            .update(SeqCst, SeqCst, |spare| spare.saturating_sub(max));
        before.min(max)
    }
}

/// Allows all of the host's threads but the caller's own.
impl Default for ThreadBudget {
    fn default() -> Self {
        Self::new(Self::host_threads().get() - 1)
    }
}
