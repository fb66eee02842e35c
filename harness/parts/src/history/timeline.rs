//! The recent history of one signal.
//!
//! Conditions are judged behind the chip, so each signal remembers its changes back to the
//! earliest instant still to be judged, and a few more.

use avrig_sim::Instant;

/// The number of older changes to keep. It covers the period in progress, and the last changes that
/// a failure lists.
const CHANGES_KEPT: usize = 10;

/// The number of latest changes that are tried in turn before a binary search.
const CHANGES_SCANNED: usize = 5;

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
pub struct Timeline<T>(Vec<Change<T>>);

impl<T: Copy + PartialEq> Timeline<T> {
    /// Starts a timeline that has this value from instant zero.
    pub fn new(initial: T) -> Self {
        Self(vec![(Instant::ZERO, initial)])
    }

    /// Returns the most recently recorded value.
    pub fn latest(&self) -> T {
        self.0[self.0.len() - 1].1
    }

    /// Records a value from `at` on, and now and then drops all but a few changes before
    /// `keep_from`.
    ///
    /// A second value at the same instant replaces the first.
    #[inline]
    pub fn record(&mut self, at: Instant, value: T, keep_from: Instant) {
        self.0.pop_if(|last| last.0 >= at);
        if self.0.last().is_none_or(|last| last.1 != value) {
            if self.0.len() == self.0.capacity() {
                self.drop_before(keep_from);
            }
            self.0.push((at, value));
        }
    }

    /// Drops all but a few changes before `keep_from`, and leaves room for as many as remain.
    #[cold]
    fn drop_before(&mut self, keep_from: Instant) {
        let older = self.0.partition_point(|change| change.0 <= keep_from);
        self.0.drain(..older.saturating_sub(CHANGES_KEPT));
        self.0.reserve(self.0.len());
    }

    #[inline]
    fn index_at(&self, at: Instant) -> usize {
        // Most questions are about the last few changes.
        let recent = self.0.len().saturating_sub(CHANGES_SCANNED)..self.0.len();
        let found = recent.rev().find(|&index| self.0[index].0 <= at);
        found.unwrap_or_else(|| {
            self.0
                .partition_point(|change| change.0 <= at)
                .saturating_sub(1)
        })
    }

    /// Returns the longest stretch around `at` in which `key` gives the same for every value: that key,
    /// the stretch's start, and the changes just before and after it.
    #[inline]
    pub(super) fn stretch_at<K: PartialEq>(
        &self,
        at: Instant,
        key: impl Fn(T) -> K,
    ) -> (K, Instant, Option<K>, Option<Change<K>>) {
        let index = self.index_at(at);
        let own = key(self.0[index].1);
        let differs = |&other: &usize| key(self.0[other].1) != own;
        let (before, after) = (
            (0..index).rev().find(differs),
            (index + 1..self.0.len()).find(differs),
        );
        let start = self.0[before.map_or(0, |before| before + 1)].0;
        (
            own,
            start,
            before.map(|index| key(self.0[index].1)),
            after.map(|index| (self.0[index].0, key(self.0[index].1))),
        )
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

    /// Returns whether the value changed at exactly `at`.
    pub fn changes_at(&self, at: Instant) -> bool {
        self.0[self.index_at(at)].0 == at
    }

    /// Returns the changes up to and at `at`, latest first. The last is where the record begins.
    pub fn back_from(&self, at: Instant) -> impl Iterator<Item = Change<T>> {
        self.0[..=self.index_at(at)].iter().rev().copied()
    }

    /// Returns the changes after `at`, in order.
    pub fn after(&self, at: Instant) -> impl Iterator<Item = Change<T>> {
        self.0[self.index_at(at) + 1..].iter().copied()
    }
}
