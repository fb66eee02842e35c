//! The peripherals that simavr gets wrong, as plain data behind its register handlers and vectors.
//!
//! Each is a [`Peripheral`] that is told of register accesses and pin changes, and names the next
//! instant at which it has something to do. Nothing is ticked. Each counts in its own time, which
//! stands still while sleep or a power reduction bit stops its clock.

mod adc;
mod comparator;
mod eeprom;
mod external_interrupts;
mod floating;
mod interrupts;
mod pads;
mod peripheral;
mod ports;
mod reserved;
mod routing;
mod self_programming;
mod spi;
mod stock;
mod timer;
mod twi;
mod uart;
mod unmodelled;
mod watchdog;

use std::any::Any;
use std::collections::VecDeque;
use std::ffi::CStr;
use std::sync::Arc;

pub use eeprom::InterruptedWrite;
pub(crate) use peripheral::Signal;

use self::eeprom::Eeprom;
use self::peripheral::{Io, Peripheral, SharedState};
use self::routing::{Routes, Subscriptions};
use self::uart::Uart;
use crate::device::{PRR0, PRR1, PeripheralSpecs};
use crate::forecast::Ramp;
use crate::raw::{Core, Machine, RegisterHandler};
use crate::sleep::SleepMode;
use crate::{Device, Frequency, Instant, Level, Output, Pin, ResetCause, Span, Warning};

/// The kinds of simavr's modules that [`models`] stand in for.
const REPLACED: [&CStr; 10] = [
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
fn models(
    device: &'static Device,
    specs: &'static PeripheralSpecs,
    clock: Frequency,
    random: &mut fastrand::Rng,
) -> Vec<Box<dyn Peripheral>> {
    let mut models: Vec<Box<dyn Peripheral>> = vec![
        Box::new(ports::Ports::new(device, specs)),
        Box::new(external_interrupts::ExternalInterrupts::new(specs)),
        Box::new(Eeprom::new(device, clock, random.fork())),
        Box::new(watchdog::Watchdog::new(device, clock)),
        Box::new(self_programming::SelfProgramming::new(device)),
        Box::new(spi::Spi::new(device, &specs.spi)),
        Box::new(twi::Twi::new(device, &specs.twi)),
    ];
    for spec in specs.timers {
        models.push(Box::new(timer::Timer::new(spec, device, clock)));
    }
    for (port, spec) in specs.uarts.iter().enumerate() {
        models.push(Box::new(Uart::new(spec, port as u8)));
    }
    // Timers must have caught up before the ADC starts to listen to them, and the comparator
    // reads what the ADC has stored.
    models.push(Box::new(adc::Adc::new(device, random.fork())));
    models.push(Box::new(comparator::Comparator::new(device, specs)));
    models
}

/// A peripheral, and how its time relates to the chip's.
#[derive(Clone)]
struct Unit {
    model: Box<dyn Peripheral>,
    /// How long its clock has stood, up to `stopped`.
    stopped_time: Span,
    stopped: Option<Instant>,
    /// Its next event, in the chip's time.
    due: Instant,
}

/// All peripherals of one chip. A chip on simavr's own has no units.
#[derive(Clone)]
pub(crate) struct Peripherals {
    device: &'static Device,
    units: Vec<Unit>,
    /// The earliest of the units' events.
    next_due: Instant,
    shared: SharedState,
    routes: Arc<Routes>,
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
        machine
            .core()
            .set_signature_bit(self_programming::READ_SIGNATURE);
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

    /// Calls one peripheral at `chip_time`, and then asks it for its next event.
    fn call<T>(
        &mut self,
        core: &Core,
        index: usize,
        chip_time: Instant,
        action: impl FnOnce(&mut dyn Peripheral, &mut Io<'_>) -> T,
    ) -> T {
        let unit = &mut self.units[index];
        let now = unit.stopped.unwrap_or(chip_time) - unit.stopped_time;
        let result = action(
            &mut *unit.model,
            &mut Io {
                core,
                now,
                chip_time,
                shared: &mut self.shared,
            },
        );
        self.reschedule(core, index);

        let risen = self.shared.interrupts.take_risen();
        if let Some(signal) = self.shared.signal.take() {
            self.signal(core, chip_time, signal);
        }
        if risen != 0 && core.is_set(adc::AUTO_TRIGGER) {
            self.signal(core, chip_time, Signal::FlagsRose(risen));
        }
        result
    }

    /// A peripheral whose clock is stopped hears nothing.
    pub fn signal(&mut self, core: &Core, at: Instant, signal: Signal) {
        for index in 0..self.units.len() {
            let unit = &self.units[index];
            if unit.stopped.is_none() && unit.model.subscribes_to(core, signal) {
                self.call(core, index, at, |model, io| model.signal(io, signal));
            }
        }
    }

    fn reschedule(&mut self, core: &Core, index: usize) {
        let unit = &mut self.units[index];
        let due = match unit.stopped {
            Some(_) => Instant::NEVER,
            None => unit.model.next_event(core) + unit.stopped_time,
        };
        if std::mem::replace(&mut unit.due, due) != due {
            let dues = self.units.iter().map(|unit| unit.due);
            self.next_due = dues.fold(Instant::NEVER, Instant::min);
        }
    }

    /// Runs the events that came due during the last instruction, each at its own instant, and then
    /// lets that instruction's port writes reach the pins. Returns when the next event is due, or
    /// `None` if the watchdog must now reset the chip.
    pub fn catch_up(&mut self, core: &Core) -> Option<Instant> {
        let now = core.now();
        while self.next_due <= now {
            let at = self.next_due;
            let index = self.units.iter().position(|unit| unit.due == at);
            let index = index.expect("the earliest event belongs to some peripheral");
            self.call(core, index, at, |model, io| model.run_event(io));
            self.publish_pins(at);
        }
        match self.is_stock() {
            true => stock::latch(core, &mut self.shared.pads),
            false => ports::latch(core, self.device, &mut self.shared.pads),
        }
        self.publish_pins(now);
        (!self.shared.watchdog_expired).then_some(self.next_due)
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
            None => core.with_stock_eeprom(|bytes| bytes.to_vec()),
        }
    }

    pub fn load_eeprom(&mut self, core: &Core, contents: &[u8]) {
        let load = |bytes: &mut [u8]| {
            bytes
                .iter_mut()
                .zip(contents)
                .for_each(|(byte, new)| *byte = *new)
        };
        match self.all::<Eeprom>().next() {
            Some(eeprom) => load(eeprom.bytes_mut()),
            None => core.with_stock_eeprom(load),
        }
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

    /// `Instant::NEVER` on simavr's own peripherals.
    pub fn pending_since(&self, vector: u8) -> Instant {
        self.shared.interrupts.pending_since(vector)
    }

    /// A request that entry does not clear, such as a low level, stands again at once.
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

    fn gate_clocks(&mut self, core: &Core) {
        let now = core.now();
        for index in 0..self.units.len() {
            let unit = &mut self.units[index];
            let (domain, power_reduction) = unit.model.clock(core);
            let runs = self.shared.sleep.keeps(domain) && !core.is_set(power_reduction);
            match (unit.stopped, runs) {
                (None, false) => unit.stopped = Some(now),
                (Some(since), true) => {
                    (unit.stopped_time, unit.stopped) = (unit.stopped_time + (now - since), None)
                }
                _ => continue,
            }
            self.reschedule(core, index);
        }
    }
}

impl Peripherals {
    /// Of a counter's register that has just been read.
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
        let Some(port) = self.device.ports.iter().find(|port| port.input == address) else {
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
        if matches!(address, PRR0 | PRR1) {
            self.gate_clocks(core);
        }
        for vector in self.routes.vectors(address) {
            self.shared.interrupts.refresh(core, vector as u8, now);
        }
        if self.routes.has_unmodelled_bits(address) {
            unmodelled::check_write(core, &mut self.shared, address, value);
        }
    }
}
