//! What the firmware has sent on its serial port, and no expectation has read yet.

use std::collections::VecDeque;

use avrig_sim::Instant;

/// Memory must not grow with emulated time, so beyond this the oldest text is dropped.
const MAX_UNREAD: usize = 1 << 20;

/// Bytes are numbered from the first that the firmware ever sent.
#[derive(Clone, Default)]
pub struct SerialLog {
    bytes: VecDeque<u8>,
    arrivals: VecDeque<Instant>,
    /// The number of the first unread byte.
    first: u64,
    /// The byte before it, which decides whether `^` matches there.
    last_read: Option<u8>,
    /// Counts the times that unread text was thrown away.
    discards: u64,
    overflowed: bool,
    last_arrival: Option<Instant>,
}

impl SerialLog {
    pub fn push(&mut self, at: Instant, byte: u8) {
        if self.bytes.len() == MAX_UNREAD {
            self.read_to(self.first + 1);
            self.overflowed = true;
        }
        self.bytes.push_back(byte);
        self.arrivals.push_back(at);
        self.last_arrival = Some(at);
    }

    pub fn first_unread(&self) -> u64 {
        self.first
    }

    pub(crate) fn last_read(&self) -> Option<u8> {
        self.last_read
    }

    pub(crate) fn discards(&self) -> u64 {
        self.discards
    }

    /// Whether unread text has been dropped for its size.
    pub(crate) fn overflowed(&self) -> bool {
        self.overflowed
    }

    pub fn get(&self, number: u64) -> Option<(Instant, u8)> {
        let index = usize::try_from(number.checked_sub(self.first)?).ok()?;
        Some((*self.arrivals.get(index)?, *self.bytes.get(index)?))
    }

    /// Marks everything before byte `number` as read.
    pub fn read_to(&mut self, number: u64) {
        let count = (number.saturating_sub(self.first) as usize).min(self.bytes.len());
        self.last_read = self.bytes.drain(..count).next_back().or(self.last_read);
        self.arrivals.drain(..count);
        self.first += count as u64;
    }

    pub fn discard(&mut self) {
        self.discard_to(Instant::NEVER);
    }

    /// Throws away the unread text that had arrived by `at`.
    pub(crate) fn discard_to(&mut self, at: Instant) {
        let count = self.arrivals.partition_point(|&arrival| arrival <= at);
        self.read_to(self.first + count as u64);
        self.last_read = None;
        self.discards += 1;
    }

    /// When a byte first arrived at or after `from`.
    pub fn next_arrival(&self, from: Instant) -> Option<Instant> {
        let index = self.arrivals.partition_point(|&at| at < from);
        // The latest byte counts even if it has been read or discarded.
        self.arrivals
            .get(index)
            .copied()
            .or(self.last_arrival.filter(|&at| at >= from))
    }

    /// The unread text that had arrived by `at`.
    pub fn unread_at(&self, at: Instant) -> Vec<u8> {
        let count = self.arrivals.partition_point(|&arrival| arrival <= at);
        self.bytes.range(..count).copied().collect()
    }
}
