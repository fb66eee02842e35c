//! Replaces the peripherals that simavr gets wrong, with plain data behind its register handlers
//! and vectors.
//!
//! Each is a [`Peripheral`] that is told of register accesses and pin changes, and names the next
//! instant at which it has something to do. Nothing is ticked. Each counts in its own time, which
//! stands still while sleep or a power reduction bit stops its clock.

mod adc;
mod bus;
mod comparator;
mod eeprom;
mod external_interrupts;
mod floating;
pub(crate) mod forecast;
mod interrupts;
mod models;
mod pads;
mod peripheral;
mod ports;
mod reserved;
mod routing;
mod scheduler;
mod self_programming;
pub(crate) mod sleep;
mod spi;
mod stock;
mod timer;
mod twi;
mod uart;
mod unmodelled;
mod watchdog;

use std::any::Any;
use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::Arc;

use self::eeprom::Eeprom;
use self::models::{REPLACED, models};
use self::peripheral::{Io, Peripheral, SharedState};
use self::routing::{Routes, Subscriptions};
use self::scheduler::Unit;
use self::uart::Uart;
use crate::device::Device;
use crate::device::spec::SleepMode;
use crate::output::{Output, ResetCause};
use crate::pin::{Level, Pin};
use crate::raw::{Core, Machine};
use crate::register::Bit;
use crate::time::{Frequency, Instant, Span};
use crate::warning::Warning;

pub use eeprom::InterruptedWrite;
pub(crate) use peripheral::Signal;

/// Holds all peripherals of one chip. A chip on simavr's own peripherals has no units.
#[derive(Clone)]
pub(crate) struct Peripherals {
    device: &'static Device,
    units: Vec<Unit>,
    /// Gives the earliest of the units' events.
    next_due: Instant,
    shared: SharedState,
    routes: Arc<Routes>,
    /// While this bit is set, the ADC listens for interrupt flags that rise.
    adate: Bit,
}

impl Peripherals {
    pub fn new(
        core: &Core,
        device: &'static Device,
        clock: Frequency,
        random: &mut fastrand::Rng,
    ) -> Self {
        let models = device
            .peripherals
            .map_or_else(Vec::new, |specs| models(device, specs, clock, random));
        let mut routes = Routes::new(core, device);
        for (unit, model) in models.iter().enumerate() {
            model.subscribe(&mut routes.subscriptions(unit));
        }
        let unit = |model| Unit {
            model,
            stopped_time: Span::ZERO,
            stopped: None,
            due: Instant::NEVER,
        };
        Self {
            device,
            units: models.into_iter().map(unit).collect(),
            next_due: Instant::NEVER,
            shared: SharedState::default(),
            routes: Arc::new(routes),
            adate: device
                .peripherals
                .and_then(|specs| specs.adc.as_ref())
                .map_or(Bit::ABSENT, adc::adate),
        }
    }

    /// Puts the models in the place of simavr's modules.
    pub fn install(machine: &Machine<Self>) {
        let (is_stock, routes) = machine
            .with(|peripherals, _| (peripherals.is_stock(), Arc::clone(&peripherals.routes)));
        if is_stock {
            return stock::install(machine);
        }
        REPLACED
            .iter()
            .for_each(|kind| machine.core().disable_modules(kind));
        machine.core().set_signature_bit(self_programming::SIGRD);
        routes.install(machine);
    }

    fn is_stock(&self) -> bool {
        self.units.is_empty()
    }

    fn all<P: Peripheral>(&mut self) -> impl Iterator<Item = &mut P> {
        self.units
            .iter_mut()
            .filter_map(|unit| (&mut *unit.model as &mut dyn Any).downcast_mut())
    }

    pub fn is_at_rest(&self) -> bool {
        self.next_due == Instant::NEVER && self.shared.outputs.is_empty()
    }

    fn publish_pins(&mut self, at: Instant) {
        if let Some(drives) = self.shared.pads.take_change() {
            self.shared.outputs.push_back((at, Output::Pins(drives)));
        }
    }

    pub fn outputs(&mut self) -> &mut VecDeque<(Instant, Output)> {
        &mut self.shared.outputs
    }

    pub fn warnings(&self) -> &[Warning] {
        &self.shared.warnings
    }

    pub fn eeprom(&mut self, core: &Core) -> Vec<u8> {
        match self.all::<Eeprom>().next() {
            Some(eeprom) => eeprom.bytes().to_vec(),
            None => core.stock_eeprom().iter().map(Cell::get).collect(),
        }
    }

    pub fn load_eeprom(&mut self, core: &Core, contents: &[u8]) {
        let bytes = match self.all::<Eeprom>().next() {
            Some(eeprom) => Cell::from_mut(eeprom.bytes_mut()).as_slice_of_cells(),
            None => core.stock_eeprom(),
        };
        bytes
            .iter()
            .zip(contents)
            .for_each(|(byte, &new)| byte.set(new));
    }

    pub fn lose_power(&mut self, interrupted: InterruptedWrite) {
        self.all::<Eeprom>()
            .for_each(|eeprom| eeprom.lose_power(interrupted));
    }

    pub fn reset(&mut self, core: &Core, cause: ResetCause) {
        let now = core.now();
        self.shared.pads.reset();
        self.shared.interrupts = Default::default();
        self.shared.watchdog_expired = false;
        self.shared.sleep = SleepMode::Idle;
        self.gate_clocks(core);
        for index in 0..self.units.len() {
            self.call(core, index, now, |model, io| model.reset(io));
        }
        if self.is_stock() {
            stock::restore_inputs(core, self.device, &self.shared.pads);
        }
        self.shared.outputs.push_back((now, Output::Reset(cause)));
        self.publish_pins(now);
    }

    pub fn set_level(&mut self, core: &Core, pin: Pin, level: Level) {
        let now = core.now();
        match self.shared.pads.set_level(pin, level, now) {
            Some(high) if self.is_stock() => core.set_stock_input(pin, high),
            Some(high) => {
                for index in self.routes.listeners(pin) {
                    self.call(core, index, now, |model, io| {
                        model.pin_changed(io, pin, high)
                    });
                }
            }
            None => {}
        }
        for index in self.routes.voltage_listeners(pin) {
            self.call(core, index, now, |model, io| model.voltage_changed(io));
        }
    }

    pub fn serial_frame(&mut self, core: &Core, port: u8) -> Option<Span> {
        match self.is_stock() {
            true => core.stock_uart_frame().filter(|_| port == 0),
            false => self.all::<Uart>().nth(port.into())?.receiver_frame(core),
        }
    }

    pub fn serial_receive(&mut self, core: &Core, port: u8, byte: u8) {
        if self.is_stock() && port == 0 {
            core.stock_uart_receive(byte);
        }
        self.signal(core, core.now(), Signal::Received { port, byte });
    }

    /// Returns when a vector became pending, or `Instant::NEVER` on simavr's own peripherals.
    pub fn pending_since(&self, vector: u8) -> Instant {
        self.shared.interrupts.pending_since(vector)
    }

    /// Tells the peripherals that the core has entered a vector. A request that entry does not
    /// clear, such as a low level, is pending again at once.
    pub fn interrupt_entered(&mut self, core: &Core, vector: u8) {
        if self.is_stock() {
            return;
        }
        if let Some(index) = self.routes.entry_listener(vector) {
            self.call(core, index, core.now(), |model, io| {
                model.interrupt_entered(io)
            });
        }
        self.shared.interrupts.refresh(core, vector, core.now());
    }

    pub fn set_sleep(&mut self, core: &Core, mode: SleepMode) {
        if std::mem::replace(&mut self.shared.sleep, mode) == mode {
            return;
        }
        self.gate_clocks(core);
        if mode == SleepMode::AdcNoiseReduction {
            self.signal(core, core.now(), Signal::NoiseReductionSleep);
        }
    }
}
