//! How often each instruction has run, at two additions for a whole range.

use std::ops::Range;

use avrig_sim::Image;

/// For each word, the ranges that began there less those that ended just before it.
#[derive(Default)]
pub struct RunCounts(Vec<i64>);

impl RunCounts {
    pub fn new(image: &Image) -> Self {
        Self(vec![0; image.flash().len().div_ceil(2)])
    }

    pub fn fork(&self) -> Self {
        Self(vec![0; self.0.len()])
    }

    #[inline]
    pub fn add(&mut self, range: &Range<u32>) {
        for (address, change) in [(range.start, 1), (range.end, -1)] {
            if let Some(count) = self.0.get_mut(address as usize / 2) {
                *count += change;
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.0
            .iter_mut()
            .zip(&other.0)
            .for_each(|(own, other)| *own += other);
    }

    /// By word. The second word of an instruction has none.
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
