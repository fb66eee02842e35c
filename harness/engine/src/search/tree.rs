//! Walks a tree of saved sessions, depth first and a batch at a time, so that memory stays small.
//!
//! After a failure it goes on with the shorter paths only, and so ends with a shortest one.

use std::sync::Arc;

use super::Finding;
use super::pool::Pool;
use crate::session::{SavedSession, Session};

/// The number of tasks that run before their outcomes are looked at. It is fixed, so that the order
/// of the walk is too.
const BATCH: usize = 128;

/// An action to try from a saved session.
pub struct Task<A> {
    /// The state to start from.
    pub from: Arc<SavedSession>,
    /// What to do in that state.
    pub action: A,
    /// The number of presses from the root, including any in this task.
    pub length: usize,
}

/// A search whose states form a tree, for [`walk`] to go through.
pub trait Tree: Sync {
    /// What a task does: an edge of the tree.
    type Action: Sync;
    /// What a task that passed hands to [`Self::conclude`].
    type Outcome: Send;

    /// Runs an action on a worker that is already restored. It may be called on any thread.
    fn attempt(
        &self,
        worker: &mut Session,
        action: &Self::Action,
    ) -> Result<Self::Outcome, Finding>;

    /// Takes the outcome of a task, and returns the tasks to try next. It is called in a fixed
    /// order.
    fn conclude(
        &mut self,
        task: &Task<Self::Action>,
        outcome: Self::Outcome,
    ) -> Vec<Task<Self::Action>>;
}

/// Runs `first` and all tasks that follow from it. Returns true if it came to the end, and false if
/// it stopped at `limit` tasks that have a press.
pub fn walk<T: Tree>(
    tree: &mut T,
    pool: &mut Pool<'_>,
    first: Task<T::Action>,
    limit: Option<u64>,
) -> Result<bool, Finding> {
    // Each entry holds a task, its share of the whole work, and whether it presses anything.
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
                Err(finding) if !finding.is_worth_pursuing(pool.session) => {
                    return Err(shortest.map_or(finding, |shortest| shortest.1));
                }
                Err(finding) => shortest = Some((task.length, finding)),
            }
        }
        stack.extend(following.into_iter().rev());
    }
    shortest.map_or(Ok(is_complete), |(_, finding)| Err(finding))
}
