//! Datasheet, "I/O-Ports". PINx reads the level that is really on each pin.
//!
//! simavr keeps one value a pin, which the last writer owns: a write to PORTx there lets go of a
//! button that is still held.

use super::pads::Pads;
use super::{Io, Peripheral, Subscriptions};
use crate::device::{Device, PeripheralSpecs, PortSpec};
use crate::pin::{Pin, PinSet};
use crate::raw::Core;
use crate::register::Bit;

const MCUCR: u16 = 0x55;
const PULL_UP_DISABLE: Bit = Bit::new(MCUCR, 4);
const DIRECTION: u16 = 1;
const PORT: u16 = 2;
/// "Digital Input Disable Register": for ADC channels 8 to 15, 0 to 7, and the comparator.
const DIDR2: u16 = 0x7D;
const DIDR0: u16 = 0x7E;
const DIDR1: u16 = 0x7F;

#[derive(Clone)]
pub(super) struct Ports {
    device: &'static Device,
    comparator_inputs: [Pin; 2],
}

fn owner(device: &Device, address: u16) -> Option<PortSpec> {
    let owns = |port: &&PortSpec| (port.input..=port.input + PORT).contains(&address);
    device.ports.iter().find(owns).copied()
}

/// Lets what the last instruction wrote reach the pins.
pub(super) fn latch(core: &Core, device: &Device, pads: &mut Pads) {
    while let Some(address) = pads.written.pop() {
        match owner(device, address) {
            Some(PortSpec { letter, input, .. }) => {
                pads.set_port(letter, core.get(input + DIRECTION), core.get(input + PORT));
            }
            None => pads.disable_pull_ups(core.is_set(PULL_UP_DISABLE)),
        }
    }
}

impl Ports {
    pub fn new(device: &'static Device, specs: &PeripheralSpecs) -> Self {
        Self {
            device,
            comparator_inputs: specs.comparator_inputs,
        }
    }

    fn disable_inputs(&self, io: &mut Io<'_>) {
        let (lower, upper) = self.device.analog_inputs.split_at(8);
        let disabled = [
            (DIDR0, lower),
            (DIDR2, upper),
            (DIDR1, &self.comparator_inputs),
        ]
        .into_iter()
        .flat_map(|(address, pins)| {
            let bits = io.core.get(address);
            pins.iter()
                .enumerate()
                .filter(move |(bit, _)| bits >> bit & 1 != 0)
                .map(|(_, &pin)| pin)
        });
        let disabled: PinSet = disabled.collect();
        io.shared.pads.disable_inputs(disabled);
    }
}

impl Peripheral for Ports {
    fn subscribe(&self, subscriptions: &mut Subscriptions) {
        for address in [MCUCR, DIDR0, DIDR1, DIDR2] {
            subscriptions.write(address);
        }
        for port in self.device.ports {
            subscriptions.single_bits(port.input);
            subscriptions.pin_reads(port.input);
            subscriptions.write_on_change(port.input + DIRECTION);
            subscriptions.write_on_change(port.input + PORT);
        }
    }

    fn reset(&mut self, _: &mut Io<'_>) {}

    fn write(&mut self, io: &mut Io<'_>, address: u16, value: u8) {
        if matches!(address, DIDR0 | DIDR1 | DIDR2) {
            io.core.set(address, value);
            return self.disable_inputs(io);
        }
        let (register, value) = match owner(self.device, address) {
            // "Toggling the Pin".
            Some(port) if address == port.input => (
                address + PORT,
                io.core.get(address + PORT) ^ value & port.bits,
            ),
            Some(port) => (address, value & port.bits),
            None => (address, value),
        };
        if io.core.get(register) != value {
            io.core.set(register, value);
            io.shared.pads.written.push(register);
        }
    }
}
