//! Describes a race that has happened.

use std::ops::Range;

/// Describes a race between an interrupt handler and the code that it interrupted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Race {
    /// Tells what went wrong.
    pub kind: RaceKind,
    /// Gives the bytes of data space that were concerned.
    pub addresses: Range<u16>,
    /// Gives the instructions of the interrupted code, before the interrupt and after it.
    pub sites: [u32; 2],
    /// Gives the interrupt's vector.
    pub vector: u8,
    /// Gives the handler's instruction that accessed the bytes.
    pub handler_site: u32,
}

/// Tells what a race did, with the values that show it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum RaceKind {
    /// A handler changed a number from `old` to `new` between the loads of its bytes, which gave `read`.
    TornRead { old: u64, new: u64, read: u64 },
    /// A handler came between the stores that took a number from `old` to `new`. It read `mixed`, or the
    /// number was left so.
    TornWrite {
        old: u64,
        new: u64,
        mixed: u64,
        was_read: bool,
    },
    /// A handler changed a byte from `loaded` to `changed`, and the interrupted code then stored `stored`
    /// without having seen that.
    LostUpdate { loaded: u8, changed: u8, stored: u8 },
    /// A handler used a timer's TEMP register between the halves of a 16-bit access, whose high byte
    /// became `actual`.
    TimerTemp {
        is_store: bool,
        meant: u8,
        actual: u8,
    },
}
