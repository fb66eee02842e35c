//! The recent history of one signal.
//!
//! Conditions are judged behind the chip, so each signal remembers its changes back to the
//! earliest instant still to be judged, and a few more.

use std::collections::VecDeque;

use avrig_sim::Instant;

/// The number of older changes to keep. It covers the period in progress, and the last changes that
/// a failure lists.
const CHANGES_KEPT: usize = 10;

/// A value with the instant from which it held.
pub type Change<T> = (Instant, T);

/// The time at which something happens, and how far back history must reach.
#[derive(Clone, Copy)]
pub struct Moment {
    /// The present instant.
    pub now: Instant,
    /// The earliest instant that may still be judged, and so must stay on record.
    pub keep_from: Instant,
}

/// A signal's changes in order of time, each to a different value. It is never empty.
#[derive(Clone, Debug)]
pub struct Timeline<T>(VecDeque<Change<T>>);

impl<T: Copy + PartialEq> Timeline<T> {
    /// Starts a timeline that has this value from instant zero.
    pub fn new(initial: T) -> Self {
        Self(VecDeque::from([(Instant::ZERO, initial)]))
    }

    /// Returns the most recently recorded value.
    pub fn latest(&self) -> T {
        self.0[self.0.len() - 1].1
    }

    /// Records a value from `at` on, and drops all but a few changes before `keep_from`.
    ///
    /// A second value at the same instant replaces the first.
    pub fn record(&mut self, at: Instant, value: T, keep_from: Instant) {
        self.0.pop_back_if(|last| last.0 >= at);
        if self.0.back().is_none_or(|last| last.1 != value) {
            self.0.push_back((at, value));
        }
        while self
            .0
            .get(CHANGES_KEPT)
            .is_some_and(|change| change.0 <= keep_from)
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
    pub fn value_at(&self, at: Instant) -> T {
        self.0[self.index_at(at)].1
    }

    /// Returns the value at `at`, and when it next changes. That is [`Instant::NEVER`] if no later
    /// change is known.
    pub fn value_and_next_change(&self, at: Instant) -> (T, Instant) {
        let index = self.index_at(at);
        (
            self.0[index].1,
            self.0.get(index + 1).map_or(Instant::NEVER, |next| next.0),
        )
    }

    /// Returns the changes up to and at `at`, latest first. The last is where the record begins.
    pub fn back_from(&self, at: Instant) -> impl Iterator<Item = Change<T>> {
        self.0.range(..=self.index_at(at)).rev().copied()
    }

    /// Returns the changes after `at`, in order.
    pub fn after(&self, at: Instant) -> impl Iterator<Item = Change<T>> {
        self.0.range(self.index_at(at) + 1..).copied()
    }
}
