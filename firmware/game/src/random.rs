//! Random numbers for the weaker opponents: a 16-bit xorshift, into which the driver and the
//! console mix entropy.

use crate::{Cell, Cells};

/// A xorshift generator. Its state is never zero, because xorshift would stay there.
#[derive(Clone, Copy, Debug)]
pub struct Random(u16);

impl Random {
    /// Returns a generator that starts from `seed`.
    pub fn new(seed: u16) -> Self {
        let mut random = Self(0xACE1);
        random.stir(seed);
        random
    }

    /// Mixes in something unpredictable, such as the time of a press.
    pub fn stir(&mut self, entropy: u16) {
        self.0 = (self.0 ^ entropy).max(1);
        self.next();
    }

    /// Picks one of `cells` at random, or returns `None` if there are none.
    pub fn pick(&mut self, mut cells: Cells) -> Option<Cell> {
        let index = self.next().checked_rem(cells.len().into())?;
        cells.nth(index.into())
    }

    /// Returns `true` half of the time.
    pub fn toss(&mut self) -> bool {
        self.next() & 0x100 != 0
    }

    fn next(&mut self) -> u16 {
        self.0 ^= self.0 << 7;
        self.0 ^= self.0 >> 9;
        self.0 ^= self.0 << 8;
        self.0
    }
}
