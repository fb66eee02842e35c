//! Holds the addresses at which observers get a breakpoint event.

/// Holds a set of addresses in flash. It is a bitmap, since it is asked once for each instruction.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Breakpoints(Vec<u64>);

impl FromIterator<u32> for Breakpoints {
    fn from_iter<I: IntoIterator<Item = u32>>(addresses: I) -> Self {
        let mut breakpoints = Self::default();
        addresses
            .into_iter()
            .for_each(|address| breakpoints.insert(address));
        breakpoints
    }
}

impl Breakpoints {
    pub fn insert(&mut self, address: u32) {
        let word = address as usize / 2;
        self.0.resize(self.0.len().max(word / 64 + 1), 0);
        self.0[word / 64] |= 1 << (word % 64);
    }

    #[inline]
    pub fn contains(&self, address: u32) -> bool {
        let word = address as usize / 2;
        self.0
            .get(word / 64)
            .is_some_and(|bits| bits >> (word % 64) & 1 != 0)
    }
}
