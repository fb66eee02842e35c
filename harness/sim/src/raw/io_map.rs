//! Records which I/O registers are plain memory, for a core that bypasses simavr's handlers.

use super::Memory;
use crate::register::Bit;

/// Tells what reading a register does.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum ReadKind {
    /// A read gives the stored byte.
    #[default]
    Stored,
    /// A read calls [`read_pins`](super::RegisterHandler::read_pins).
    Pins,
    /// A read calls [`read_counter`](super::RegisterHandler::read_counter).
    Counter,
    /// A read is handled as that of a counter, but only an event or a write changes the value.
    Status,
    /// A read calls [`read`](super::RegisterHandler::read).
    Handled,
    /// Only simavr's core can do the read.
    Stock,
}

/// Tells what a write to a register does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum WriteKind {
    Stored,
    /// A write does nothing if the register already holds its value, unless [`IoMap::as2`] is set.
    OnChange,
    /// A write goes to a port's PORTx, or its PINx.
    Port,
    /// A write calls [`write`](super::RegisterHandler::write).
    Handled,
    /// Only simavr's core can do the write.
    Stock,
}

/// The number of addresses that a map covers. The last is no register, and stands for all beyond.
pub(super) const ADDRESSES: usize = 0x200;

/// Tells what reading and writing each I/O register does.
#[derive(Clone)]
pub(crate) struct IoMap {
    pub(super) registers: [(ReadKind, WriteKind); ADDRESSES],
    /// Holds a bit for each of the first registers, which is set if SBI writes only its own bit.
    pub(super) single_bits: u32,
    pub rampz: Option<u16>,
    pub eind: Option<u16>,
    pub spmcsr: Option<u16>,
    /// While this bit is set, a timer is asynchronous, and every write to it sets a busy flag.
    pub as2: Bit,
}

impl IoMap {
    fn of(&self, address: u16) -> (ReadKind, WriteKind) {
        self.registers[usize::from(address).min(ADDRESSES - 1)]
    }

    pub fn reading(&self, address: u16) -> ReadKind {
        self.of(address).0
    }

    pub fn is_plain_read(&self, address: u16) -> bool {
        self.reading(address) == ReadKind::Stored
    }

    pub fn writing(&self, address: u16) -> WriteKind {
        self.of(address).1
    }

    /// Returns whether [`IoMap::as2`] is set.
    #[inline(always)]
    pub fn is_asynchronous(&self, memory: &Memory) -> bool {
        memory[usize::from(self.as2.address)].get() & self.as2.mask != 0
    }

    /// Returns whether SBI writes only its own bit of this register, and CBI nothing.
    pub fn has_single_bits(&self, address: u16) -> bool {
        self.single_bits >> (address % 32) & 1 != 0
    }
}
