//! Counts how often each instruction has run, at the cost of two additions for a whole range.

use std::ops::Range;

use crate::isa::length;

/// How many counts are tested for zero at once.
const CHUNK: usize = 16;

#[inline]
fn is_zero(counts: &[i64]) -> bool {
    counts.iter().fold(0, |all, count| all | count) == 0
}

/// Execution counts, stored as differences: for each word, the ranges that began there less those
/// that ended just before it.
#[derive(Default)]
pub struct RunCounts(Vec<i64>);

impl RunCounts {
    /// Makes counts of zero for the whole of a program.
    pub fn new(flash: &[u8]) -> Self {
        Self(vec![0; flash.len().div_ceil(2)])
    }

    /// Returns whether it counts nothing, as the default does.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Makes counts of zero for a worker that runs the same image.
    pub fn fork(&self) -> Self {
        Self(vec![0; self.0.len()])
    }

    /// Counts some runs of each instruction in a range of byte addresses.
    #[inline]
    pub fn add(&mut self, range: &Range<u32>, times: u64) {
        self.leap(
            range.end as usize / 2,
            range.start as usize / 2,
            times.cast_signed(),
        );
    }

    /// Counts ranges that end just before one word address, and as many that begin at another.
    #[inline(always)]
    pub(crate) fn leap(&mut self, from: usize, to: usize, times: i64) {
        if let Some(count) = self.0.get_mut(from) {
            *count = count.wrapping_sub(times);
        }
        if let Some(count) = self.0.get_mut(to) {
            *count = count.wrapping_add(times);
        }
    }

    /// Lends the differences, by word address, to compiled code.
    #[cfg(native)]
    #[inline(always)]
    pub(crate) fn as_mut_slice(&mut self) -> &mut [i64] {
        &mut self.0
    }

    /// Adds the counts of a fork.
    pub fn merge(&mut self, other: &Self) {
        self.0
            .iter_mut()
            .zip(&other.0)
            .for_each(|(own, other)| *own += other);
    }

    /// Lists the ranges of word addresses that have run.
    pub(crate) fn executed_words(&self) -> impl Iterator<Item = Range<usize>> {
        let (mut count, mut start) = (0, 0);
        let chunks = self.0.chunks(CHUNK).enumerate();
        let changes = (chunks.filter(|chunk| !is_zero(chunk.1)))
            .flat_map(|(number, chunk)| (number * CHUNK..).zip(chunk.iter().copied()));
        // Counts that end with the program have no entry for that.
        let changes = changes.chain([(self.0.len(), i64::MIN)]);
        changes.filter_map(move |(index, change)| {
            let before: i64 = count;
            count = before.wrapping_add(change);
            if before <= 0 {
                start = index;
            }
            (before > 0 && count <= 0).then_some(start..index)
        })
    }

    /// Clears the counts. For each word address that has run or follows one that has, it calls `visit` with
    /// that address, the count of the word before it, and its own.
    #[inline]
    pub(crate) fn drain(&mut self, mut visit: impl FnMut(usize, i64, i64)) {
        let mut count = 0i64;
        for (number, chunk) in self.0.chunks_mut(CHUNK).enumerate() {
            if count == 0 && is_zero(chunk) {
                continue;
            }
            for (index, change) in (number * CHUNK..).zip(chunk) {
                let before = count;
                count = count.wrapping_add(std::mem::take(change));
                if before | count != 0 {
                    visit(index, before, count);
                }
            }
        }
    }

    /// Returns how often the instruction at each word ran. The second word of an instruction counts
    /// 0.
    pub fn counts(&self, flash: &[u8]) -> Vec<u64> {
        let mut counts = self.0.clone();
        for word in 0..counts.len() {
            let opcode = [0, 1].map(|byte| flash.get(2 * word + byte).copied().unwrap_or(0xFF));
            let (count, next) = (
                counts[word],
                word + length(u16::from_le_bytes(opcode)) as usize / 2,
            );
            counts
                .get_mut(next)
                .into_iter()
                .for_each(|next| *next += count);
        }
        counts
            .into_iter()
            .map(|count| count.max(0).cast_unsigned())
            .collect()
    }
}
