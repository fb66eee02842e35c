//! Records which peripherals subscribe to each register and pin.

use super::{Peripherals, reserved};
use crate::device::Device;
use crate::pin::Pin;
use crate::raw::{Core, IO_REGISTERS, Machine, ReadKind};

/// Holds a set of small numbers, which iterates upwards.
#[derive(Clone, Copy, Default)]
pub(super) struct Indices(u64);

impl Indices {
    fn insert(&mut self, index: usize) {
        self.0 |= 1 << index;
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl Iterator for Indices {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        let lowest = (self.0 != 0).then(|| self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(lowest)
    }
}

/// Tells what an access to one register must reach.
#[derive(Clone, Copy, Default)]
struct Route {
    writers: Indices,
    reader: Option<usize>,
    /// Lists the vectors with a flag or an enable bit here.
    vectors: Indices,
    single_bits: bool,
    reading: ReadKind,
    only_changes: bool,
    reserved_bits: u8,
    has_unmodelled_bits: bool,
    /// Whether it is a power reduction register.
    gates_clocks: bool,
}

/// Maps each register, pin and vector to the indices of its subscribers.
pub(super) struct Routes {
    registers: Vec<Route>,
    pins: [Indices; Pin::COUNT],
    voltages: [Indices; Pin::COUNT],
    entries: [Option<usize>; 64],
}

/// Lets one peripheral add itself to the routes.
pub(super) struct Subscriptions<'a> {
    routes: &'a mut Routes,
    unit: usize,
}

impl Subscriptions<'_> {
    /// Subscribes to writes. The peripheral must store what is to be read back.
    pub fn write(&mut self, address: u16) {
        self.routes.registers[usize::from(address)]
            .writers
            .insert(self.unit);
    }

    /// Subscribes to reads and writes.
    pub fn read_write(&mut self, address: u16) {
        self.write(address);
        let route = &mut self.routes.registers[usize::from(address)];
        (route.reader, route.reading) = (Some(self.unit), ReadKind::Handled);
    }

    /// Subscribes to reads and writes, of a register whose reads cannot move the peripheral's next
    /// event.
    pub fn counter(&mut self, address: u16) {
        self.read_write(address);
        self.routes.registers[usize::from(address)].reading = ReadKind::Counter;
    }

    /// Subscribes to writes, of a register in which writing the value that it holds does nothing.
    pub fn write_on_change(&mut self, address: u16) {
        self.write(address);
        self.routes.registers[usize::from(address)].only_changes = true;
    }

    /// Subscribes to writes, of a register whose bits act when written with a one. SBI and CBI then
    /// do not write it whole.
    pub fn single_bits(&mut self, address: u16) {
        self.write(address);
        self.routes.registers[usize::from(address)].single_bits = true;
    }

    /// Marks the register as a PINx, whose reads need no model.
    pub fn pin_reads(&mut self, address: u16) {
        self.routes.registers[usize::from(address)].reading = ReadKind::Pins;
    }

    /// Subscribes to the core's entry into this vector.
    pub fn interrupt_entry(&mut self, vector: u8) {
        self.routes.entries[usize::from(vector)] = Some(self.unit);
    }

    /// Subscribes to every change of the voltage on this pin.
    pub fn voltage(&mut self, pin: Pin) {
        self.routes.voltages[pin.index()].insert(self.unit);
    }

    /// Subscribes to this pin's going high or low.
    pub fn pin(&mut self, pin: Pin) {
        self.routes.pins[pin.index()].insert(self.unit);
    }
}

impl Routes {
    pub fn new(core: &Core, device: &Device) -> Self {
        let mut registers = vec![Route::default(); usize::from(*IO_REGISTERS.end()) + 1];
        for vector in 1..64 {
            let bits = core.vector_bits(vector);
            for bit in [bits.enable, bits.flag]
                .into_iter()
                .filter(|bit| IO_REGISTERS.contains(&bit.address))
            {
                registers[usize::from(bit.address)]
                    .vectors
                    .insert(vector.into());
            }
        }
        if let Some(specs) = device.peripherals {
            for (address, bits) in reserved::existing_bits(specs) {
                registers[usize::from(address)].reserved_bits = !bits;
            }
            for &(_, address, _) in specs.unmodelled {
                registers[usize::from(address)].has_unmodelled_bits = true;
            }
            for &address in specs.power_reduction {
                registers[usize::from(address)].gates_clocks = true;
            }
        }
        let pins = [Indices::default(); Pin::COUNT];
        Self {
            registers,
            pins,
            voltages: pins,
            entries: [None; 64],
        }
    }

    pub fn subscriptions(&mut self, unit: usize) -> Subscriptions<'_> {
        Subscriptions { routes: self, unit }
    }

    pub fn install(&self, machine: &Machine<Peripherals>) {
        for address in IO_REGISTERS {
            let route = self.registers[usize::from(address)];
            machine.hook_read(address, route.reading);
            // No write may reach a module of simavr's that has been replaced.
            if !route.writers.is_empty()
                || !route.vectors.is_empty()
                || route.reserved_bits != 0
                || route.has_unmodelled_bits
                || route.gates_clocks
                || machine.has_stock_writer(address)
                || machine.has_stock_listener(address)
            {
                machine.hook_write(address, route.only_changes);
            }
            if route.single_bits {
                machine.hook_single_bits(address);
            }
        }
    }

    pub fn writers(&self, address: u16) -> Indices {
        self.registers[usize::from(address)].writers
    }

    pub fn reader(&self, address: u16) -> Option<usize> {
        self.registers[usize::from(address)].reader
    }

    pub fn vectors(&self, address: u16) -> Indices {
        self.registers[usize::from(address)].vectors
    }

    pub fn existing_bits(&self, address: u16) -> u8 {
        !self.registers[usize::from(address)].reserved_bits
    }

    pub fn has_unmodelled_bits(&self, address: u16) -> bool {
        self.registers[usize::from(address)].has_unmodelled_bits
    }

    pub fn gates_clocks(&self, address: u16) -> bool {
        self.registers[usize::from(address)].gates_clocks
    }

    pub fn entry_listener(&self, vector: u8) -> Option<usize> {
        *self.entries.get(usize::from(vector))?
    }

    pub fn voltage_listeners(&self, pin: Pin) -> Indices {
        self.voltages[pin.index()]
    }

    pub fn listeners(&self, pin: Pin) -> Indices {
        self.pins[pin.index()]
    }
}
