//! A set of parts that is cheap to fill and to drain at every event.

/// A bit set of indices of parts.
#[derive(Clone, Default)]
pub(super) struct IndexSet(Vec<u64>);

impl IndexSet {
    /// Makes room for every index up to and including `last`.
    pub fn grow_to(&mut self, last: usize) {
        self.0.resize(last / 64 + 1, 0);
    }

    #[inline]
    pub fn set(&mut self, index: usize, present: bool) {
        let word = &mut self.0[index / 64];
        *word = *word & !(1 << (index % 64)) | u64::from(present) << (index % 64);
    }

    #[inline]
    pub fn add_all(&mut self, indices: &[usize]) {
        for index in indices {
            self.0[index / 64] |= 1 << (index % 64);
        }
    }

    #[inline]
    pub fn pop_lowest(&mut self) -> Option<usize> {
        let (word_index, word) = self.0.iter_mut().enumerate().find(|word| *word.1 != 0)?;
        let bit = word.trailing_zeros() as usize;
        *word &= *word - 1;
        Some(word_index * 64 + bit)
    }

    /// Returns the indices that are in both sets.
    pub fn common<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = usize> + 'a {
        let words = self.0.iter().zip(&other.0).map(|(own, other)| own & other);
        words.enumerate().flat_map(|(word_index, word)| {
            std::iter::successors(Some(word), |word| Some(word & word.wrapping_sub(1)))
                .take_while(|&word| word != 0)
                .map(move |word| word_index * 64 + word.trailing_zeros() as usize)
        })
    }

    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(usize)) {
        for (word_index, mut word) in self.0.iter().copied().enumerate() {
            while word != 0 {
                visit(word_index * 64 + word.trailing_zeros() as usize);
                word &= word - 1;
            }
        }
    }
}
