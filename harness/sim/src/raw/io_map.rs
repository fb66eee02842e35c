//! Which registers are plain memory, for a core that goes past simavr's handlers.

use crate::register::IO_START;

/// What reading a register does.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum ReadKind {
    /// It gives what is stored.
    #[default]
    Stored,
    /// [`RegisterHandler::read_pins`].
    Pins,
    /// [`RegisterHandler::read_counter`].
    Counter,
    /// [`RegisterHandler::read`].
    Handled,
    /// Whatever simavr's own module does.
    Stock,
}

/// What a write to a register does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum WriteKind {
    Stored,
    /// Nothing, if it writes what the register holds.
    OnChange,
    Handled,
}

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
