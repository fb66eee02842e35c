//! Passes the core's register accesses to the peripherals that subscribe to them.

use super::forecast::Ramp;
use super::peripheral::Io;
use super::{Peripherals, floating, stock, unmodelled};
use crate::raw::{Core, RegisterHandler};

impl Peripherals {
    /// Returns how a counter's register that has just been read will go on.
    pub fn ramp(&self, address: u16) -> Option<Ramp> {
        let unit = &self.units[self.routes.reader(address)?];
        unit.model.ramp(address).filter(|_| unit.stopped.is_none())
    }
}

impl RegisterHandler for Peripherals {
    fn read(&mut self, core: &Core, address: u16) -> u8 {
        match self.routes.reader(address) {
            Some(index) => self.call(core, index, core.now(), |model, io| model.read(io, address)),
            None => core.get(address),
        }
    }

    fn read_counter(&mut self, core: &Core, address: u16) -> u8 {
        let Some(index) = self.routes.reader(address) else {
            return core.get(address);
        };
        let (unit, chip_time) = (&mut self.units[index], core.now());
        let now = unit.stopped.unwrap_or(chip_time) - unit.stopped_time;
        let value = unit.model.read(
            &mut Io {
                core,
                now,
                chip_time,
                shared: &mut self.shared,
            },
            address,
        );
        // A flag that anything listens to rises at an event, never in a read.
        self.shared.interrupts.take_risen();
        value
    }

    fn read_pins(&mut self, core: &Core, address: u16) -> u8 {
        let Some(port) = self.device.ports.iter().find(|port| port.pinx == address) else {
            return core.get(address);
        };
        floating::check_read(core, port, &mut self.shared);
        self.shared
            .pads
            .synchronised_inputs(port.letter, core.now())
            & port.bits
    }

    fn write(&mut self, core: &Core, address: u16, value: u8, by_simavr: &dyn Fn(u8)) {
        if self.is_stock() {
            return stock::write(core, &mut self.shared, address, value, by_simavr);
        }
        let (now, value) = (core.now(), value & self.routes.existing_bits(address));
        let writers = self.routes.writers(address);
        if writers.is_empty() {
            core.set(address, value);
        }
        for index in writers {
            self.call(core, index, now, |model, io| {
                model.write(io, address, value)
            });
        }
        // One peripheral's register can decide when another has something to do.
        if writers.count() > 1 {
            writers.for_each(|index| self.reschedule(core, index));
        }
        if self.routes.gates_clocks(address) {
            self.gate_clocks(core);
        }
        for vector in self.routes.vectors(address) {
            self.shared.interrupts.refresh(core, vector as u8, now);
        }
        if self.routes.has_unmodelled_bits(address)
            && let Some(specs) = self.device.peripherals
        {
            unmodelled::check_write(core, specs, &mut self.shared, address, value);
        }
    }
}
