//! Counts how often each instruction has run, at the cost of two additions for a whole range.

use std::ops::Range;

use avrig_sim::Image;

/// Execution counts, stored as differences: for each word, the ranges that began there less those
/// that ended just before it.
#[derive(Default)]
pub struct RunCounts(Vec<i64>);

impl RunCounts {
    /// Makes counts of zero for the whole of an image's flash.
    pub fn new(image: &Image) -> Self {
        Self(vec![0; image.flash().len().div_ceil(2)])
    }

    /// Makes counts of zero for a worker that runs the same image.
    pub fn fork(&self) -> Self {
        Self(vec![0; self.0.len()])
    }

    /// Counts one run of each instruction in a range of byte addresses.
    #[inline]
    pub fn add(&mut self, range: &Range<u32>) {
        for (address, change) in [(range.start, 1), (range.end, -1)] {
            if let Some(count) = self.0.get_mut(address as usize / 2) {
                *count += change;
            }
        }
    }

    /// Adds the counts of a fork.
    pub fn merge(&mut self, other: &Self) {
        self.0
            .iter_mut()
            .zip(&other.0)
            .for_each(|(own, other)| *own += other);
    }

    /// Returns how often the instruction at each word ran. The second word of an instruction counts
    /// 0.
    pub fn counts(&self, image: &Image) -> Vec<u64> {
        let mut counts = self.0.clone();
        for word in 0..counts.len() {
            let (count, next) = (
                counts[word],
                word + image.instruction_at(2 * word as u32).0 as usize / 2,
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
