//! Shares the host's threads among scenarios and their searches.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU64, AtomicUsize};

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

    /// Does `work` for each index, on this thread and on any that are or become spare. Returns the
    /// results up to and including the first error, whatever the number of threads.
    pub fn run_in_order<T: Send, E: Send>(
        &self,
        indices: Range<u64>,
        work: impl Fn(u64) -> Result<T, E> + Sync,
    ) -> BTreeMap<u64, Result<T, E>> {
        let (next, end) = (AtomicU64::new(indices.start), AtomicU64::new(indices.end));
        let do_next = || {
            let index =
                Some(next.fetch_add(1, SeqCst)).filter(|&index| index < end.load(SeqCst))?;
            let result = work(index);
            if result.is_err() {
                end.fetch_min(index + 1, SeqCst);
            }
            Some((index, result))
        };
        let help = || {
            let done: Vec<_> = std::iter::from_fn(do_next).collect();
            self.release(1);
            done
        };
        let mut done = BTreeMap::new();
        std::thread::scope(|scope| {
            let mut helpers = Vec::new();
            loop {
                let others = end.load(SeqCst).saturating_sub(next.load(SeqCst) + 1);
                helpers.extend((0..self.take(others as usize)).map(|_| scope.spawn(help)));
                let Some((index, result)) = do_next() else {
                    break;
                };
                done.insert(index, result);
            }
            for helper in helpers {
                done.extend(
                    helper
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                );
            }
        });
        done.retain(|&index, _| index < end.load(SeqCst));
        done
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
