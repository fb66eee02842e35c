//! Buffers the firmware's serial output until a check reads it.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hasher};

use avrig_sim::Instant;

/// The number of unread bytes beyond which the oldest are dropped. Memory must not grow with
/// emulated time.
const MAX_UNREAD: usize = 1 << 20;

/// The unread output of one serial port. Offsets count from the first byte that the firmware ever
/// sent.
#[derive(Clone, Default)]
pub struct SerialLog {
    bytes: VecDeque<u8>,
    /// When each unread byte arrived.
    arrivals: VecDeque<Instant>,
    /// The offset of the first unread byte.
    first: u64,
    /// The byte before the first unread one, which decides whether `^` matches there.
    last_read: Option<u8>,
    /// The number of times that unread text was discarded.
    discards: u64,
    overflowed: bool,
    last_arrival: Option<Instant>,
    /// A hash of all bytes so far, whether read or not.
    hasher: DefaultHasher,
}

impl SerialLog {
    /// Appends a byte that arrived at `at`.
    pub fn push(&mut self, at: Instant, byte: u8) {
        if self.bytes.len() == MAX_UNREAD {
            self.read_to(self.first + 1);
            self.overflowed = true;
        }
        self.bytes.push_back(byte);
        self.arrivals.push_back(at);
        self.last_arrival = Some(at);
        self.hasher.write_u8(byte);
    }

    /// Returns a hash of all bytes that have arrived.
    pub(super) fn digest(&self) -> u64 {
        self.hasher.finish()
    }

    /// Returns the offset of the first unread byte.
    pub fn first_unread(&self) -> u64 {
        self.first
    }

    pub(crate) fn last_read(&self) -> Option<u8> {
        self.last_read
    }

    pub(crate) fn discards(&self) -> u64 {
        self.discards
    }

    /// Returns whether unread text was dropped because there was too much of it.
    pub(crate) fn overflowed(&self) -> bool {
        self.overflowed
    }

    /// Returns the unread byte at `offset`, with the time of its arrival.
    pub fn get(&self, offset: u64) -> Option<(Instant, u8)> {
        let index = usize::try_from(offset.checked_sub(self.first)?).ok()?;
        Some((*self.arrivals.get(index)?, *self.bytes.get(index)?))
    }

    /// Marks everything before `offset` as read.
    pub fn read_to(&mut self, offset: u64) {
        let count = (offset.saturating_sub(self.first) as usize).min(self.bytes.len());
        self.last_read = self.bytes.drain(..count).next_back().or(self.last_read);
        self.arrivals.drain(..count);
        self.first += count as u64;
    }

    /// Discards all unread text.
    pub fn discard(&mut self) {
        self.discard_to(Instant::NEVER);
    }

    /// Discards the unread text that had arrived by `at`.
    pub(crate) fn discard_to(&mut self, at: Instant) {
        let count = self.arrivals.partition_point(|&arrival| arrival <= at);
        self.read_to(self.first + count as u64);
        self.last_read = None;
        self.discards += 1;
    }

    /// Returns the time of the first arrival at or after `from`.
    pub fn next_arrival(&self, from: Instant) -> Option<Instant> {
        let index = self.arrivals.partition_point(|&at| at < from);
        // The latest byte counts even if it has been read or discarded.
        self.arrivals
            .get(index)
            .copied()
            .or(self.last_arrival.filter(|&at| at >= from))
    }

    /// Returns when a silence that is asked for at `from` can begin.
    ///
    /// A match that ends in `$` is certain at a CR, which stays unread. The LF that is then under
    /// way belongs to the same line end, so the silence begins after it.
    pub(crate) fn silence_begins(&self, from: Instant) -> Instant {
        match (self.get(self.first), self.get(self.first + 1)) {
            (Some((cr, b'\r')), Some((lf, b'\n'))) if cr <= from => lf.max(from),
            _ => from,
        }
    }

    /// Returns the unread text that had arrived by `at`.
    pub fn unread_at(&self, at: Instant) -> Vec<u8> {
        let count = self.arrivals.partition_point(|&arrival| arrival <= at);
        self.bytes.range(..count).copied().collect()
    }
}
