//! A timeline for values that are too large to copy, such as the frames of a display.

use std::collections::VecDeque;
use std::sync::Arc;

use avrig_sim::{Instant, Span};

use super::{Change, Moment, Probe};

/// A value's changes in order of time, each to a different value. It is never empty, and its clones
/// share the values.
pub struct SharedTimeline<T>(VecDeque<Change<Arc<T>>>);

impl<T> Clone for SharedTimeline<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: PartialEq> SharedTimeline<T> {
    /// Starts a timeline that has this value from instant zero.
    pub fn new(initial: T) -> Self {
        Self(VecDeque::from([(Instant::ZERO, Arc::new(initial))]))
    }

    /// Returns the most recently recorded value.
    pub fn latest(&self) -> &T {
        &self.0[self.0.len() - 1].1
    }

    /// Records a value from now on, and drops what is no longer needed. A second value at the same
    /// instant replaces the first.
    pub fn record(&mut self, value: T, Moment { now, keep_from }: Moment) {
        self.0.pop_back_if(|last| last.0 >= now);
        if self.0.back().is_none_or(|last| *last.1 != value) {
            self.0.push_back((now, Arc::new(value)));
        }
        // A step looks at the cycle before it, to learn whether a condition already held.
        while self
            .0
            .get(1)
            .is_some_and(|next| next.0 < keep_from - Span::CYCLE)
        {
            self.0.pop_front();
        }
    }

    fn index_at(&self, at: Instant) -> usize {
        self.0
            .partition_point(|change| change.0 <= at)
            .saturating_sub(1)
    }

    /// Returns the value at `at`, or the oldest value if `at` lies before the record.
    pub fn value_at(&self, at: Instant) -> &T {
        &self.0[self.index_at(at)].1
    }

    /// Returns whether the value changed at exactly `at`.
    pub fn changes_at(&self, at: Instant) -> bool {
        self.0[self.index_at(at)].0 == at
    }

    /// Tests the value at `at`.
    pub fn probe(
        &self,
        unknown_from: Instant,
        at: Instant,
        test: impl FnOnce(&T) -> bool,
    ) -> Probe {
        let index = self.index_at(at);
        Probe::Known {
            holds: test(&self.0[index].1),
            until: self.0.get(index + 1).map_or(unknown_from, |next| next.0),
        }
    }
}
