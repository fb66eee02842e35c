//! Reads and changes a chip's state, as a debugger does. None of it has side effects.

use super::Chip;
use super::run::Activity;
use crate::fault::{Fault, FaultKind};
use crate::isa::{Access, SPIN, data_access};
use crate::peripherals::{Peripherals, spi_mode};
use crate::pin::PinSet;
use crate::register::SREG;
use crate::serial::SpiMode;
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

    /// Returns the bytes of the global variables, from the start of RAM.
    pub fn static_data(&self) -> Vec<u8> {
        let symbols = self.state.monitor.symbols();
        let addresses = usize::from(self.device.ram_start)..usize::from(symbols.static_end);
        let memory = &self.machine.core().memory()[addresses];
        memory.iter().map(std::cell::Cell::get).collect()
    }

    /// Returns the pins whose external or pin-change interrupt is enabled.
    pub fn interrupt_pins(&self) -> PinSet {
        let (core, specs) = (self.machine.core(), self.device.peripherals.iter());
        let is_enabled = |vector| core.is_set(core.vector_bits(vector).enable);
        let lines = specs.clone().flat_map(|specs| specs.external_interrupts);
        let lines = lines.filter(|line| is_enabled(line.vector));
        let groups = specs.flat_map(|specs| specs.pin_change_groups);
        let of_groups = (groups.filter(|group| is_enabled(group.vector))).flat_map(|group| {
            let bits = (0..8).filter(|bit| core.get(group.pcmsk) >> bit & 1 != 0);
            bits.filter_map(|bit| group.pins[bit])
        });
        lines.map(|line| line.pin).chain(of_groups).collect()
    }

    /// Returns whether the core sleeps, and an interrupt could wake it.
    pub fn awaits_interrupt(&self) -> bool {
        self.state.activity != Activity::Running && self.machine.core().interrupts_enabled()
    }

    /// Stores a byte directly, bypassing any peripheral. Nothing happens beyond RAM.
    pub fn set_data(&mut self, address: u16, value: u8) {
        let core = self.machine.core();
        core.set(address, value);
        if address == SREG {
            core.set_status(value, true);
        }
    }

    /// Returns the mode of the first SPI, or `None` while that is off.
    pub fn spi_mode(&self) -> Option<SpiMode> {
        let spec = self.device.peripherals?.spis.first()?;
        spi_mode(self.machine.core().get(spec.spcr))
    }

    /// Returns a byte of flash, or `None` beyond its end.
    pub fn flash(&self, address: u32) -> Option<u8> {
        let word = self.machine.core().flash_word(address & !1);
        (address < self.device.flash_bytes).then(|| word.to_le_bytes()[address as usize % 2])
    }

    /// Returns whether an instruction comes next, and not sleep or an interrupt's entry.
    pub fn is_executing(&self) -> bool {
        self.state.activity == Activity::Running && self.due_vector().is_none()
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

    /// Returns whether the main program is in a jump to itself, though interrupts may still run.
    pub fn is_spinning(&self) -> bool {
        let frames = self.backtrace();
        let main = frames.iter().rfind(|frame| frame.interrupted_by.is_some());
        let address = main.map_or(self.pc(), |frame| frame.address);
        self.machine.core().flash_word(address) == SPIN
    }

    /// Returns when the firmware last changed a port or began a byte on a bus, whether or not that was
    /// reported. While a timer makes a wave on a pin, it returns the present.
    pub fn last_pin_work(&self) -> Instant {
        self.machine
            .with(Peripherals::last_pin_work)
            .unwrap_or(self.now())
    }

    /// Returns whether the chip is at rest with interrupts off, so that only a reset can start it.
    pub fn is_halted(&self) -> bool {
        self.is_at_rest() && self.machine.core().status() & 0x80 == 0
    }

    /// Returns whether two chips are at the same instruction, with the same registers and RAM.
    pub fn is_in_step_with(&self, other: &Self) -> bool {
        let mut addresses = (0..32).chain(self.device.ram_start..=self.device.ram_end);
        self.pc() == other.pc()
            && self.last_pin_work() == other.last_pin_work()
            && addresses.all(|address| self.data(address) == other.data(address))
    }
}
