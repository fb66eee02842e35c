//! Defines the two words that compiled code and the runtime exchange: an entry and an outcome.

/// Gives how many of an entry's low bits number it within its function.
pub(super) const ENTRY_BITS: i64 = 16;

/// Returns the word that leads to one entry of the function at `code`, or `None` if the address is too high
/// for it. One word can be published to other threads at once.
pub(super) fn entry(code: *const u8, number: usize) -> Option<u64> {
    let address = (code.expose_provenance() as u64).checked_mul(1 << ENTRY_BITS)?;
    Some(address | number as u64)
}

/// Tells where execution stands. It holds the cycles to the deadline, above three flags and the word address of the
/// next instruction.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Outcome(pub i64);

impl Outcome {
    /// Gives how many bits lie below the cycles.
    pub const PLACE_BITS: i64 = 24;
    /// Masks those bits.
    pub const PLACE: i64 = (1 << Self::PLACE_BITS) - 1;
    /// Says that compiled code has found no entry at the next instruction.
    pub const MISSED: i64 = 1 << 21;
    /// Says that the last instruction was a return.
    pub const RETURNED: i64 = 1 << 22;
    /// Says that every compiled call must end, and the interpreter go on.
    pub const STOPPED: i64 = 1 << 23;

    #[inline(always)]
    pub fn new(cycles_left: i64, pc: usize, flags: i64) -> Self {
        Self(cycles_left << Self::PLACE_BITS | flags | pc as i64)
    }

    #[inline(always)]
    pub fn cycles_left(self) -> i64 {
        self.0 >> Self::PLACE_BITS
    }

    #[inline(always)]
    pub fn pc(self) -> usize {
        (self.0 & (Self::MISSED - 1)) as usize
    }

    #[inline(always)]
    pub fn has(self, flag: i64) -> bool {
        self.0 & flag != 0
    }
}
