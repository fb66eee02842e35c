//! Builds the models that a chip's table asks for.

use std::ffi::CStr;

use super::peripheral::Peripheral;
use super::{
    adc, comparator, eeprom, external_interrupts, ports, self_programming, spi, timer, twi, uart,
    watchdog,
};
use crate::device::{Device, PeripheralSpecs};
use crate::time::Frequency;

/// The kinds of simavr's modules that [`models`] stand in for.
pub(super) const REPLACED: [&CStr; 10] = [
    c"port",
    c"extint",
    c"eeprom",
    c"timer",
    c"uart",
    c"adc",
    c"ac",
    c"watchdog",
    c"spi",
    c"twi",
];

/// Where several hear of one write, they do so in this order.
pub(super) fn models(
    device: &'static Device,
    specs: &'static PeripheralSpecs,
    clock: Frequency,
    random: &mut fastrand::Rng,
) -> Vec<Box<dyn Peripheral>> {
    let mut models: Vec<Box<dyn Peripheral>> = vec![
        Box::new(ports::Ports::new(device, specs)),
        Box::new(external_interrupts::ExternalInterrupts::new(specs)),
        Box::new(eeprom::Eeprom::new(device, clock, random.fork())),
        Box::new(watchdog::Watchdog::new(device, clock)),
        Box::new(self_programming::SelfProgramming::new(device)),
        Box::new(spi::Spi::new(device, &specs.spi)),
        Box::new(twi::Twi::new(device, &specs.twi)),
    ];
    for spec in specs.timers {
        models.push(Box::new(timer::Timer::new(spec, device, clock)));
    }
    for (port, spec) in specs.uarts.iter().enumerate() {
        models.push(Box::new(uart::Uart::new(spec, port as u8)));
    }
    // Timers must have caught up before the ADC starts to listen to them, and the comparator
    // reads what the ADC has stored.
    models.push(Box::new(adc::Adc::new(device, random.fork())));
    models.push(Box::new(comparator::Comparator::new(device, specs)));
    models
}
