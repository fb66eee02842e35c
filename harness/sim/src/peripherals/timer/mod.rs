//! Datasheet, the "Timer/Counter" chapters: a timer's registers and pins.
//!
//! simavr has no dual-slope counting, no double buffering and no count while stopped. Here the
//! counter is brought up to date only when it is looked at, or when a pin or an interrupt is due.

mod counter;
mod prescaler;
mod waveform;

use self::counter::{CAPTURE, Counter};
use self::prescaler::Source;
use self::waveform::{Top, Waveform};
use super::adc::{ADCSRA, AUTO_TRIGGER};
use super::comparator::FEEDS_CAPTURE;
use super::pads::{Function, Override};
use super::{Io, Peripheral, Signal, Subscriptions};
use crate::device::{Device, TimerSpec};
use crate::peripherals::forecast::Ramp;
use crate::peripherals::sleep::ClockDomain;
use crate::pin::Pin;
use crate::raw::Core;
use crate::register::Bit;
use crate::time::{Frequency, Instant, Span};

const TIFR0: u16 = 0x35;
const TIMSK0: u16 = 0x6E;
const GTCCR: u16 = 0x43;
const ASSR: u16 = 0xB6;

const HOLD_PRESCALERS: u8 = 1 << 7;
const ASYNCHRONOUS: Bit = Bit::new(ASSR, 5);
/// The rest of ASSR says that an update is under way, which here none ever is.
const WRITABLE_ASSR: u8 = 0b0110_0000;
const NOISE_CANCELER: u8 = 1 << 7;
const NOISE_CANCELER_DELAY: Span = Span(4);
const CAPTURE_RISING_EDGE: u8 = 1 << 6;
/// The names of the vectors, by their bits in TIFRn.
const VECTOR_NAMES: [&str; 6] = ["OVF", "COMPA", "COMPB", "COMPC", "", "CAPT"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Register {
    ControlA,
    ControlB,
    ControlC,
    Count,
    Capture,
    Compare(usize),
}

#[derive(Clone)]
pub(super) struct Timer {
    spec: &'static TimerSpec,
    chip_clock: Frequency,
    vectors: [Option<u8>; 6],
    counter: Counter,
    source: Source,
    prescaler_origin: Instant,
    /// The counter is as it was at this instant.
    updated: Instant,
    /// "Accessing 16-bit Registers": the high byte passes through here.
    temp: u8,
    /// A level on its way through the noise canceler, and when it will have lasted long enough.
    filtering: Option<(Instant, bool)>,
}

impl Timer {
    pub fn new(spec: &'static TimerSpec, device: &Device, chip_clock: Frequency) -> Self {
        Self {
            spec,
            chip_clock,
            vectors: VECTOR_NAMES
                .map(|name| device.vector(&format!("TIMER{}_{name}", spec.number))),
            counter: Counter::new(spec.sixteen_bit, spec.compare_pins.len()),
            source: Source::Stopped,
            prescaler_origin: Instant::ZERO,
            updated: Instant::ZERO,
            temp: 0,
            filtering: None,
        }
    }

    fn flags_address(&self) -> u16 {
        TIFR0 + u16::from(self.spec.number)
    }

    fn mask_address(&self) -> u16 {
        TIMSK0 + u16::from(self.spec.number)
    }

    fn has_own_prescaler(&self) -> bool {
        self.spec.number == 2
    }

    fn can_trigger_adc(&self) -> bool {
        self.spec.number < 2
    }

    /// Its prescaler's reset bit in GTCCR.
    fn prescaler_reset(&self) -> Bit {
        Bit::new(GTCCR, self.has_own_prescaler().into())
    }

    /// The register at an address, and whether that is its high byte.
    fn register(&self, address: u16) -> Option<(Register, bool)> {
        let offset = usize::from(address.checked_sub(self.spec.base)?);
        let register = match (self.spec.sixteen_bit, offset) {
            (_, 0) => Register::ControlA,
            (_, 1) => Register::ControlB,
            (true, 2) => Register::ControlC,
            (true, 3) => return None,
            (false, 2) | (true, 4 | 5) => Register::Count,
            (true, 6 | 7) => Register::Capture,
            (true, _) => Register::Compare((offset - 8) / 2),
            (false, _) => Register::Compare(offset - 3),
        };
        let exists = !matches!(register, Register::Compare(n) if n >= self.spec.compare_pins.len());
        exists.then_some((
            register,
            self.spec.sixteen_bit && offset > 3 && offset % 2 == 1,
        ))
    }

    fn ticks_at(&self, at: Instant) -> u64 {
        self.source.ticks_in(at - self.prescaler_origin)
    }

    fn update(&mut self, io: &mut Io<'_>) {
        let ticks = self.ticks_at(io.now) - self.ticks_at(self.updated);
        self.updated = io.now;
        if ticks > 0
            && let Some(flags) = self.counter.advance_if_eventful(ticks)
        {
            self.update_flags_and_pins(io, flags);
        }
    }

    /// Sets these flags, and puts the compare outputs on their pins.
    fn update_flags_and_pins(&self, io: &mut Io<'_>, flags: u8) {
        for (bit, vector) in self.vectors.into_iter().enumerate() {
            if let (1, Some(vector)) = (flags >> bit & 1, vector) {
                io.set_flag(vector, true);
            }
        }
        for (channel, &pin) in self.spec.compare_pins.iter().enumerate() {
            let function = if channel == 2 {
                Function::CompareC
            } else {
                Function::Compare
            };
            let level = self
                .counter
                .pin_level(channel)
                .map_or(Override::None, Override::Value);
            io.shared.pads.set_override(function, pin, level);
        }
    }

    fn configure(&mut self, core: &Core) {
        let (a, b) = (core.get(self.spec.base), core.get(self.spec.base + 1));
        let upper_mode_bits = if self.spec.sixteen_bit {
            0b1100
        } else {
            0b0100
        };
        let mode = a & 3 | b >> 1 & upper_mode_bits;
        self.counter
            .set_waveform(Waveform::decode(mode, self.spec.sixteen_bit));
        for (index, channel) in self.counter.channels_mut().iter_mut().enumerate() {
            channel.output_mode = a >> (6 - 2 * index) & 3;
        }
        self.source = match self.has_own_prescaler() {
            true => Source::own(b & 7, core.is_set(ASYNCHRONOUS).then_some(self.chip_clock)),
            false => Source::shared(b & 7),
        };
        if self.source.is_prescaled() && core.is_set(self.prescaler_reset()) {
            self.source = Source::Stopped;
        }
    }

    /// The FOC bits, from the top of `value` down.
    fn force_outputs(&mut self, value: u8) {
        for channel in 0..self.spec.compare_pins.len() {
            if value << channel & 0x80 != 0 && !self.counter.waveform.is_pwm() {
                self.counter.match_output(channel);
            }
        }
    }

    fn write_own(&mut self, io: &mut Io<'_>, address: u16, register: Register, value: u8) {
        let word = u16::from_le_bytes([value, self.temp]);
        match register {
            Register::ControlB if !self.spec.sixteen_bit => {
                io.core.set(address, value & 0x0F);
                self.configure(io.core);
                self.force_outputs(value);
            }
            Register::ControlA | Register::ControlB => {
                io.core.set(address, value);
                self.configure(io.core);
            }
            Register::ControlC => self.force_outputs(value),
            Register::Count => (self.counter.count, self.counter.blocked) = (word, true),
            Register::Capture if self.counter.waveform.top == Top::Capture => {
                self.counter.capture = word
            }
            Register::Capture => {}
            Register::Compare(channel) => self.counter.write_compare(channel, word),
        }
    }

    fn write_shared(&mut self, io: &mut Io<'_>, address: u16, value: u8) {
        match address {
            GTCCR => {
                // Every timer hears of this write, so none can learn from GTCCR that it was held.
                if value & self.prescaler_reset().mask != 0 || self.is_held(io.core) {
                    self.prescaler_origin = io.now;
                }
                io.core.set(
                    GTCCR,
                    if value & HOLD_PRESCALERS == 0 {
                        0
                    } else {
                        value
                    },
                );
                self.configure(io.core);
            }
            ASSR => {
                io.core.set(ASSR, value & WRITABLE_ASSR);
                self.configure(io.core);
            }
            // Only the next event can change, and the ADC stores the value.
            ADCSRA => {}
            _ if address == self.flags_address() => io.clear_flags(address, value),
            _ => io.core.set(address, value),
        }
    }

    fn captures_comparator(&self, core: &Core) -> bool {
        self.spec.number == 1 && core.is_set(FEEDS_CAPTURE)
    }

    /// The input of the capture unit has gone to this level.
    fn capture_on(&mut self, io: &mut Io<'_>, high: bool) {
        if io.core.get(self.spec.base + 1) & NOISE_CANCELER == 0 {
            self.capture_filtered(io, high);
        } else if self.filtering.take().is_none() {
            self.filtering = Some((io.now + NOISE_CANCELER_DELAY, high));
        }
    }

    fn capture_filtered(&mut self, io: &mut Io<'_>, high: bool) {
        let captures_rising = io.core.get(self.spec.base + 1) & CAPTURE_RISING_EDGE != 0;
        if captures_rising == high && self.counter.waveform.top != Top::Capture {
            self.update(io);
            self.counter.capture = self.counter.count;
            self.update_flags_and_pins(io, CAPTURE);
        }
    }

    fn next_visible_tick(&self, core: &Core) -> Instant {
        if matches!(self.source, Source::Stopped | Source::Pin { .. }) {
            return Instant::NEVER;
        }
        let watched_flags = match self.can_trigger_adc() && core.is_set(AUTO_TRIGGER) {
            true => u8::MAX,
            false => core.get(self.mask_address()),
        };
        self.counter
            .ticks_until_visible(watched_flags)
            .map_or(Instant::NEVER, |ticks| {
                self.source
                    .time_of(self.ticks_at(self.updated) + ticks, self.prescaler_origin)
            })
    }

    /// Whether it has a clock selected, which a held prescaler keeps from it.
    fn is_held(&self, core: &Core) -> bool {
        self.source == Source::Stopped && core.get(self.spec.base + 1) & 7 != 0
    }
}

impl Peripheral for Timer {
    fn subscribe(&self, subscriptions: &mut Subscriptions) {
        for address in self.spec.base..self.spec.base + 14 {
            match self.register(address) {
                Some((Register::ControlA, _)) => subscriptions.write_on_change(address),
                Some((Register::ControlB | Register::ControlC, _)) => subscriptions.write(address),
                Some(_) => subscriptions.counter(address),
                None => {}
            }
        }
        subscriptions.counter(self.flags_address());
        subscriptions.single_bits(self.flags_address());
        subscriptions.write(self.mask_address());
        subscriptions.write(GTCCR);
        if self.has_own_prescaler() {
            subscriptions.write(ASSR);
        }
        if self.can_trigger_adc() {
            subscriptions.write(ADCSRA);
        }
        for pin in [self.spec.clock_pin, self.spec.capture_pin]
            .into_iter()
            .flatten()
        {
            subscriptions.pin(pin);
        }
    }

    fn reset(&mut self, io: &mut Io<'_>) {
        self.counter = Counter::new(self.spec.sixteen_bit, self.spec.compare_pins.len());
        (self.source, self.filtering) = (Source::Stopped, None);
        (self.prescaler_origin, self.updated, self.temp) = (io.now, io.now, 0);
    }

    fn write(&mut self, io: &mut Io<'_>, address: u16, value: u8) {
        self.update(io);
        match self.register(address) {
            Some((_, true)) => self.temp = value,
            Some((register, false)) => self.write_own(io, address, register, value),
            None => self.write_shared(io, address, value),
        }
        self.update_flags_and_pins(io, 0);
    }

    fn read(&mut self, io: &mut Io<'_>, address: u16) -> u8 {
        self.update(io);
        let word = match self.register(address) {
            Some((Register::Compare(channel), high)) => {
                return self.counter.channels()[channel].buffer.to_le_bytes()[usize::from(high)];
            }
            Some((_, true)) => return self.temp,
            Some((Register::Count, false)) => self.counter.count,
            Some((Register::Capture, false)) => self.counter.capture,
            _ => return io.core.get(address),
        };
        let [low, high] = word.to_le_bytes();
        self.temp = high;
        low
    }

    fn ramp(&self, address: u16) -> Option<Ramp> {
        let Source::Divided(power) = self.source else {
            return None;
        };
        let step = match self.register(address) {
            // Reading a wider count latches its high byte.
            Some((Register::Count, _)) if !self.spec.sixteen_bit => self.counter.step(),
            None if address == self.flags_address() => 0,
            _ => return None,
        };
        Some(Ramp {
            phase: (self.updated - self.prescaler_origin).0 % (1 << power),
            power,
            step,
            ticks: self.counter.quiet_ticks(),
        })
    }

    fn pin_changed(&mut self, io: &mut Io<'_>, pin: Pin, high: bool) {
        if !io.shared.sleep.keeps(ClockDomain::Io) || io.core.is_set(self.spec.power) {
            return;
        }
        if Some(pin) == self.spec.clock_pin && self.source == (Source::Pin { rising: high }) {
            let flags = self.counter.tick();
            self.update_flags_and_pins(io, flags);
        }
        if Some(pin) == self.spec.capture_pin && !self.captures_comparator(io.core) {
            self.capture_on(io, high);
        }
    }

    fn subscribes_to(&self, core: &Core, signal: Signal) -> bool {
        matches!(signal, Signal::ComparatorOutput(_)) && self.captures_comparator(core)
    }

    fn signal(&mut self, io: &mut Io<'_>, signal: Signal) {
        if let Signal::ComparatorOutput(high) = signal {
            self.capture_on(io, high);
        }
    }

    fn next_event(&self, core: &Core) -> Instant {
        self.next_visible_tick(core)
            .min(self.filtering.map_or(Instant::NEVER, |(at, _)| at))
    }

    fn run_event(&mut self, io: &mut Io<'_>) {
        self.update(io);
        if let Some((_, high)) = self.filtering.take_if(|(at, _)| *at <= io.now) {
            self.capture_filtered(io, high);
        }
    }

    fn clock(&self, core: &Core) -> (ClockDomain, Bit) {
        match self.has_own_prescaler() && core.is_set(ASYNCHRONOUS) {
            true => (ClockDomain::Asynchronous, Bit::ABSENT),
            false => (ClockDomain::Io, self.spec.power),
        }
    }
}
