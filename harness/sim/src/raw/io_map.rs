//! Records which I/O registers are plain memory, for a core that bypasses simavr's handlers.

use crate::register::IO_START;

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
    /// A read calls [`read`](super::RegisterHandler::read).
    Handled,
    /// A read calls simavr's own module.
    Stock,
}

/// Tells what a write to a register does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum WriteKind {
    Stored,
    /// A write does nothing if the register already holds its value.
    OnChange,
    Handled,
}

/// Tells what reading and writing each I/O register does.
pub(crate) struct IoMap {
    pub(super) registers: Vec<(ReadKind, WriteKind)>,
    pub rampz: Option<u16>,
    pub spmcsr: Option<u16>,
}

impl IoMap {
    fn of(&self, address: u16) -> (ReadKind, WriteKind) {
        let slot = usize::from(address.wrapping_sub(IO_START));
        self.registers
            .get(slot)
            .copied()
            .unwrap_or((ReadKind::Handled, WriteKind::Handled))
    }

    pub fn reading(&self, address: u16) -> ReadKind {
        self.of(address).0
    }

    pub fn is_plain_read(&self, address: u16) -> bool {
        self.reading(address) == ReadKind::Stored
    }

    pub fn is_plain_store(&self, address: u16, is_unchanged: bool) -> bool {
        match self.of(address).1 {
            WriteKind::Stored => true,
            WriteKind::OnChange => is_unchanged,
            WriteKind::Handled => false,
        }
    }
}
