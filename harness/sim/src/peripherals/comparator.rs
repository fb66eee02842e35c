//! Datasheet, "Analog Comparator": an ideal one, with no offset and no delay.
//!
//! simavr's takes its inputs from its own ADC and hands captures to its own timer, both replaced.

use super::adc::{ADCSRA, ADCSRB, ADMUX, BANDGAP_MICROVOLTS, ENABLE as ADC_ENABLE, UPPER_CHANNELS};
use super::{Io, Peripheral, Signal, Subscriptions};
use crate::device::{Device, PeripheralSpecs};
use crate::pin::{Level, Pin};
use crate::register::Bit;

const ACSR: u16 = 0x50;
const DISABLE: Bit = Bit::new(ACSR, 7);
const USE_BANDGAP: Bit = Bit::new(ACSR, 6);
const OUTPUT: Bit = Bit::new(ACSR, 5);
const FLAG: Bit = Bit::new(ACSR, 4);
pub(super) const FEEDS_CAPTURE: Bit = Bit::new(ACSR, 2);
const USE_MULTIPLEXER: Bit = Bit::new(ADCSRB, 6);

/// Values of ACIS.
const TOGGLE: u8 = 0;
const FALLING: u8 = 2;
const RISING: u8 = 3;

#[derive(Clone)]
pub(super) struct Comparator {
    vector: u8,
    inputs: [Pin; 2],
    channels: &'static [Pin],
}

impl Comparator {
    pub fn new(device: &Device, specs: &PeripheralSpecs) -> Self {
        Self {
            vector: device.vector("ANALOG_COMP").unwrap_or_default(),
            inputs: specs.comparator_inputs,
            channels: device.analog_inputs,
        }
    }

    /// `None` while it is off or an input floats.
    fn compare(&self, io: &Io<'_>) -> Option<bool> {
        let microvolts = |pin| match io.shared.pads.level(pin) {
            Level::Microvolts(microvolts) => Some(i64::from(microvolts)),
            Level::Floating => None,
        };
        let negative = if io.core.is_set(USE_MULTIPLEXER) && !io.core.is_set(ADC_ENABLE) {
            let channel =
                usize::from(io.core.get(ADMUX) & 7 | u8::from(io.core.is_set(UPPER_CHANNELS)) << 3);
            self.channels[channel % self.channels.len()]
        } else {
            self.inputs[1]
        };
        let positive = match io.core.is_set(USE_BANDGAP) {
            true => BANDGAP_MICROVOLTS,
            false => microvolts(self.inputs[0])?,
        };
        (!io.core.is_set(DISABLE)).then_some(positive > microvolts(negative)?)
    }
}

impl Peripheral for Comparator {
    fn subscribe(&self, subscriptions: &mut Subscriptions) {
        for address in [ACSR, ADCSRA, ADCSRB, ADMUX] {
            subscriptions.write(address);
        }
        self.inputs
            .iter()
            .chain(self.channels)
            .for_each(|&pin| subscriptions.voltage(pin));
    }

    fn reset(&mut self, io: &mut Io<'_>) {
        io.core.set_bit(OUTPUT, self.compare(io) == Some(true));
    }

    fn write(&mut self, io: &mut Io<'_>, address: u16, value: u8) {
        if address == ACSR {
            let kept = io.core.get(ACSR) & (OUTPUT.mask | FLAG.mask & !value);
            io.core.set(ACSR, value & !(OUTPUT.mask | FLAG.mask) | kept);
        }
        self.voltage_changed(io);
    }

    fn voltage_changed(&mut self, io: &mut Io<'_>) {
        let Some(high) = self
            .compare(io)
            .filter(|&high| high != io.core.is_set(OUTPUT))
        else {
            return;
        };
        io.core.set_bit(OUTPUT, high);
        io.shared.signal = Some(Signal::ComparatorOutput(high));
        if matches!(
            (io.core.get(ACSR) & 3, high),
            (TOGGLE, _) | (FALLING, false) | (RISING, true)
        ) {
            io.set_flag(self.vector, true);
        }
    }
}
