//! Shares the host's cores among scenarios and their searches.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

/// A count of the threads that may yet be started.
#[derive(Clone)]
pub struct ThreadBudget(Arc<AtomicUsize>);

impl ThreadBudget {
    pub fn of_host() -> NonZeroUsize {
        std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
    }

    pub fn spare(count: usize) -> Self {
        Self(Arc::new(count.into()))
    }

    pub fn give(&self, count: usize) {
        self.0.fetch_add(count, SeqCst);
    }

    pub(crate) fn take(&self, most: usize) -> usize {
        let before = self
            .0
            .update(SeqCst, SeqCst, |spare| spare.saturating_sub(most));
        before.min(most)
    }
}

/// All but the one that asks.
impl Default for ThreadBudget {
    fn default() -> Self {
        Self::spare(Self::of_host().get() - 1)
    }
}
