//! Defines faults: things that no working firmware does, and which stop the chip.

use std::fmt;

use crate::time::Instant;

/// Tells why, when and where the chip stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Tells what happened.
    pub kind: FaultKind,
    /// Tells when it happened.
    pub at: Instant,
    /// Gives the byte address of the instruction at fault.
    pub address: u32,
    /// Lists that instruction, and then the calls that led to it.
    pub backtrace: Vec<Frame>,
}

/// Describes one entry of a backtrace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    /// Gives the byte address of a call, or of the instruction that an interrupt came before.
    pub address: u32,
    /// Gives the vector, if this entry is an interrupt.
    pub interrupted_by: Option<u8>,
}

/// Tells what the firmware did. Flash addresses are in bytes, as in a disassembly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum FaultKind {
    InvalidOpcode(u16),
    JumpOutsideProgram {
        target: u32,
    },
    JumpToNull,
    UnhandledInterrupt {
        vector: u8,
        name: &'static str,
    },
    OutsideRam {
        address: u16,
        last: u16,
    },
    OutsideFlash {
        address: u32,
        last: u32,
    },
    /// A task's stack grew out of the variable or the heap block that begins at `bottom`.
    TaskStackOverflow {
        stack: u16,
        bottom: u16,
    },
    /// A task ran again after another, at the stack pointer `stack`, had grown into its stack.
    TaskStackOverrun {
        stack: u16,
        top: u16,
    },
    /// The stack ran into other data, whose highest address is `last`.
    StackOverflow {
        stack: u16,
        into: &'static str,
        last: u16,
    },
    /// A pointer that was computed from a global variable, which has these addresses, was used outside it.
    /// It is found only while [bounds are checked](crate::TraceOptions::checks_bounds).
    Overrun {
        variable: (u16, u16),
        address: u16,
        is_store: bool,
    },
    /// The part of flash that cannot be read while it is written was read or run.
    FlashBusy,
    Panic,
    Abort,
    /// The race detector has found a race, which [`Chip::race`](crate::Chip::race) describes.
    Race,
    /// An observer or a debugger has stopped the chip, and knows why.
    Stopped,
}

impl FaultKind {
    /// Returns the same fault with its addresses and opcode zeroed, which is all that two runs of one
    /// bug are sure to share.
    pub fn without_addresses(self) -> Self {
        match self {
            Self::InvalidOpcode(_) => Self::InvalidOpcode(0),
            Self::JumpOutsideProgram { .. } => Self::JumpOutsideProgram { target: 0 },
            Self::OutsideRam { last, .. } => Self::OutsideRam { address: 0, last },
            Self::OutsideFlash { last, .. } => Self::OutsideFlash { address: 0, last },
            Self::TaskStackOverflow { .. } => Self::TaskStackOverflow {
                stack: 0,
                bottom: 0,
            },
            Self::TaskStackOverrun { .. } => Self::TaskStackOverrun { stack: 0, top: 0 },
            Self::StackOverflow { into, .. } => Self::StackOverflow {
                stack: 0,
                into,
                last: 0,
            },
            Self::Overrun {
                variable, is_store, ..
            } => Self::Overrun {
                variable,
                address: 0,
                is_store,
            },
            Self::JumpToNull
            | Self::UnhandledInterrupt { .. }
            | Self::FlashBusy
            | Self::Panic
            | Self::Abort
            | Self::Race
            | Self::Stopped => self,
        }
    }
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::InvalidOpcode(opcode) => {
                write!(f, "{opcode:#06x} is no instruction of this chip")
            }
            Self::JumpOutsideProgram { target } => {
                write!(f, "execution left the program, for address {target:#06x}")
            }
            Self::TaskStackOverflow { stack, bottom } => write!(
                f,
                "a task's stack overflowed: the stack pointer is {stack:#06x}, and the stack's last byte is at {bottom:#06x}"
            ),
            Self::TaskStackOverrun { stack, top } => write!(
                f,
                "a task's stack had run into that of the task which is now resumed: the stack pointer was {stack:#06x}, and addresses up to {top:#06x} are taken"
            ),
            Self::StackOverflow { stack, into, last } => write!(
                f,
                "the stack ran into {into}: the stack pointer is {stack:#06x}, and addresses up to {last:#06x} are taken"
            ),
            Self::FlashBusy => write!(
                f,
                "the application section was used while it was locked for writing (RWWSB)"
            ),
            Self::Overrun {
                variable,
                address,
                is_store,
            } => write!(
                f,
                "it {} address {address:#06x}, outside the variable at {:#06x}",
                if is_store { "wrote" } else { "read" },
                variable.0
            ),
            Self::Panic => write!(f, "it panicked"),
            Self::Abort => write!(f, "it called `abort`"),
            Self::Race => write!(f, "an interrupt raced with the code that it interrupted"),
            Self::Stopped => write!(f, "it was stopped from outside"),
            Self::JumpToNull => write!(f, "a jump, call or return went to address 0"),
            Self::UnhandledInterrupt { vector, name } => {
                write!(f, "interrupt {vector} ({name}) fired, and has no handler")
            }
            Self::OutsideRam { address, last } => {
                write!(
                    f,
                    "data address {address:#06x} was accessed, but RAM ends at {last:#06x}"
                )
            }
            Self::OutsideFlash { address, last } => {
                write!(
                    f,
                    "flash address {address:#06x} was accessed, but flash ends at {last:#06x}"
                )
            }
        }
    }
}

/// Pairs a fault with the byte address of the instruction that caused it.
pub(crate) type Crash = (FaultKind, u32);
