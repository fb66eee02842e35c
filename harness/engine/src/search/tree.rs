//! Walks a tree of saved sessions, depth first and a batch at a time, so that memory stays small.
//!
//! After a failure it goes on with the shorter paths only, and so ends with a shortest one.

use std::sync::Arc;

use super::Finding;
use super::pool::Pool;
use crate::session::{SavedSession, Session};

/// Tasks between two decisions. It is fixed, because the order of decisions must be.
const BATCH: usize = 128;

/// Something to try from a saved session.
pub struct Task<A> {
    pub from: Arc<SavedSession>,
    pub action: A,
    /// The presses from the root, with its own.
    pub length: usize,
}

pub trait Tree: Sync {
    type Action: Sync;
    type Outcome: Send;

    /// On any thread, with the worker already restored.
    fn attempt(
        &self,
        worker: &mut Session,
        action: &Self::Action,
    ) -> Result<Self::Outcome, Finding>;

    /// In a fixed order. Returns what to try next.
    fn conclude(
        &mut self,
        task: &Task<Self::Action>,
        outcome: Self::Outcome,
    ) -> Vec<Task<Self::Action>>;
}

/// Says whether it came to the end, and not to `limit` tasks with a press in them.
pub fn walk<T: Tree>(
    tree: &mut T,
    pool: &mut Pool<'_>,
    first: Task<T::Action>,
    limit: Option<u64>,
) -> Result<bool, Finding> {
    // Each with its share of the work, and whether it presses anything.
    let mut stack = vec![(first, 1.0, false)];
    let mut presses_left = limit.unwrap_or(u64::MAX);
    let (mut shortest, mut is_complete): (Option<(usize, Finding)>, _) = (None, true);
    while !stack.is_empty() {
        let mut batch = stack.split_off(stack.len().saturating_sub(BATCH));
        batch.reverse();
        batch.sort_by_key(|entry| entry.0.length);
        batch.retain(|&(ref task, _, presses)| {
            if shortest
                .as_ref()
                .is_some_and(|shortest| task.length >= shortest.0)
            {
                return false;
            }
            let is_allowed = !presses || presses_left > 0;
            presses_left -= u64::from(presses && is_allowed);
            is_complete &= is_allowed;
            is_allowed
        });
        let results = pool.run(&batch, |worker, (task, ..)| {
            worker.restore(&task.from);
            tree.attempt(worker, &task.action)
        });

        let mut following = Vec::new();
        for ((task, share, _), result) in batch.iter().zip(results) {
            match result {
                Ok(outcome) => {
                    let next = tree.conclude(task, outcome);
                    let each = share / next.len().max(1) as f64;
                    pool.progress
                        .advance(if next.is_empty() { *share } else { 0.0 });
                    following.extend(next.into_iter().map(|next| {
                        let presses = next.length > task.length;
                        (next, each, presses)
                    }));
                }
                Err(finding) => shortest = Some((task.length, finding)),
            }
        }
        stack.extend(following.into_iter().rev());
    }
    shortest.map_or(Ok(is_complete), |(_, finding)| Err(finding))
}
