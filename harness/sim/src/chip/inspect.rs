//! Reads and changes a chip's state, as a debugger does. None of it has side effects.

use super::Chip;
use super::run::Activity;
use crate::fault::{Fault, FaultKind};
use crate::isa::{Access, data_access};
use crate::output::Output;
use crate::register::SREG;
use crate::time::Instant;

impl Chip {
    /// Returns the byte address of the next instruction.
    pub fn pc(&self) -> u32 {
        self.machine.core().pc()
    }

    /// Returns the stack pointer.
    pub fn stack_pointer(&self) -> u16 {
        self.machine.core().stack_pointer()
    }

    /// Stops the chip as a fault would.
    pub fn stop(&mut self) {
        let fault = Fault {
            kind: FaultKind::Stopped,
            at: self.now(),
            address: self.pc(),
            backtrace: self.backtrace(),
        };
        self.state.fault.get_or_insert(fault);
    }

    /// Makes execution go on from this byte address.
    pub fn set_pc(&mut self, address: u32) {
        self.machine
            .core()
            .set_pc_and_time(address & !1, self.now());
    }

    /// Returns a register, a byte of RAM, or what was last stored in a peripheral's register.
    pub fn data(&self, address: u16) -> Option<u8> {
        let core = self.machine.core();
        (address <= self.device.ram_end).then(|| {
            if address == SREG {
                core.status()
            } else {
                core.get(address)
            }
        })
    }

    /// Stores a byte directly, bypassing any peripheral. Nothing happens beyond RAM.
    pub fn set_data(&mut self, address: u16, value: u8) {
        let core = self.machine.core();
        core.set(address, value);
        if address == SREG {
            core.set_status(value, true);
        }
    }

    /// Returns a byte of flash, or `None` beyond its end.
    pub fn flash(&self, address: u32) -> Option<u8> {
        let word = self.machine.core().flash_word(address & !1);
        (address < self.device.flash_bytes).then(|| word.to_le_bytes()[address as usize % 2])
    }

    /// Returns whether an instruction comes next, and not sleep or an interrupt's entry.
    pub fn is_executing(&self) -> bool {
        self.state.activity == Activity::Running && self.machine.core().due_vector().is_none()
    }

    /// Returns what the next instruction does to data memory, if it is a load or a store.
    pub fn next_access(&self) -> Option<Access> {
        let core = self.machine.core();
        data_access(
            core.flash_word(core.pc()),
            core.flash_word(core.pc() + 2),
            core.pointers(),
        )
    }

    /// Reports each later change of this byte as an [`Output::Data`]. Returns false if the address
    /// is not in RAM.
    pub fn watch_data(&mut self, address: u16) -> bool {
        let is_ram = (self.device.ram_start..=self.device.ram_end).contains(&address);
        if is_ram
            && let Err(place) = self
                .state
                .watched
                .binary_search_by_key(&address, |watched| watched.0)
        {
            self.state
                .watched
                .insert(place, (address, self.machine.core().get(address)));
        }
        is_ram
    }

    pub(super) fn report_watched(&mut self, at: Instant) {
        for (address, known) in &mut self.state.watched {
            let (address, value) = (*address, self.machine.core().get(*address));
            if std::mem::replace(known, value) != value {
                self.machine.with(|peripherals, _| {
                    peripherals
                        .outputs()
                        .push_back((at, Output::Data { address, value }))
                });
            }
        }
    }
}
