//! Which registers are plain memory, for a core that goes past simavr's handlers.

use super::hooks::FIRST_REGISTER;
use super::{Machine, ReadKind, RegisterHandler};

const SREG: u16 = 0x5F;

/// What a write to a register does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum WriteKind {
    Stored,
    /// Nothing, if it writes what the register holds.
    OnChange,
    Handled,
}

pub(crate) struct IoMap {
    registers: Vec<(ReadKind, WriteKind)>,
    pub rampz: Option<u16>,
    pub spmcsr: Option<u16>,
}

impl IoMap {
    fn of(&self, address: u16) -> (ReadKind, WriteKind) {
        let slot = usize::from(address.wrapping_sub(FIRST_REGISTER));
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

impl<H: RegisterHandler> Machine<H> {
    /// As the hooks stand now.
    pub fn io_map(&self) -> IoMap {
        let core = self.core();
        // SAFETY: plain fields, of the instance and of a module that lies within it.
        let (last, rampz, spmcsr) = unsafe {
            (
                (*core.avr).ioend,
                (*core.avr).rampz,
                core.flash_module.as_ref().map(|flash| flash.r_spm.into()),
            )
        };
        let register = |address| match self.hooks_of(address) {
            _ if address == SREG => (ReadKind::Handled, WriteKind::Handled),
            (reading, WriteKind::Stored)
                if self.has_stock_listener(address) || self.has_stock_bit_handler(address) =>
            {
                (reading, WriteKind::Handled)
            }
            hooks => hooks,
        };
        IoMap {
            registers: (FIRST_REGISTER..=last).map(register).collect(),
            rampz: Some(rampz).filter(|&address| address != 0),
            spmcsr,
        }
    }
}
