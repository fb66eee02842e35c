//! Datasheet, "ADC – Analog to Digital Converter": an ideal converter with the real timing.
//!
//! simavr keeps its conversion time in a byte, which overflows at Arduino's prescaler. It also
//! scales by 1023 for 1024, and has only one of the eight triggers.

use super::sleep::ClockDomain;
use super::{Io, Peripheral, Signal, Subscriptions};
use crate::device::{Device, PRR0};
use crate::pin::{Level, SUPPLY_MICROVOLTS};
use crate::raw::Core;
use crate::register::Bit;
use crate::time::{Instant, Span};
use crate::warning::WarningKind;

const ADCL: u16 = 0x78;
const ADCH: u16 = 0x79;
pub(super) const ADCSRA: u16 = 0x7A;
pub(super) const ADCSRB: u16 = 0x7B;
pub(super) const ADMUX: u16 = 0x7C;

pub(super) const ENABLE: Bit = Bit::new(ADCSRA, 7);
const START: Bit = Bit::new(ADCSRA, 6);
pub(super) const AUTO_TRIGGER: Bit = Bit::new(ADCSRA, 5);
const COMPLETE: Bit = Bit::new(ADCSRA, 4);
const LEFT_ADJUST: Bit = Bit::new(ADMUX, 5);
pub(super) const UPPER_CHANNELS: Bit = Bit::new(ADCSRB, 3);

pub(super) const BANDGAP_MICROVOLTS: i64 = 1_100_000;
const HIGH_REFERENCE_MICROVOLTS: i64 = 2_560_000;
/// The ATmega328P's sensor at 25 °C.
const TEMPERATURE_MICROVOLTS: i64 = 314_000;

/// The vector whose flag each setting of ADTS starts a conversion on. The first is free running.
const TRIGGERS: [&str; 8] = [
    "RESET",
    "ANALOG_COMP",
    "INT0",
    "TIMER0_COMPA",
    "TIMER0_OVF",
    "TIMER1_COMPB",
    "TIMER1_OVF",
    "TIMER1_CAPT",
];

/// When the input is sampled and when the result is ready, in half cycles of the ADC's clock.
const FIRST: (u64, u64) = (27, 50);
const NORMAL: (u64, u64) = (3, 26);
const TRIGGERED: (u64, u64) = (4, 27);

#[derive(Clone, Copy)]
struct Conversion {
    /// ADMUX and MUX5, which are locked at the start.
    selection: (u8, bool),
    sample_at: Instant,
    result: Option<u16>,
    ends: Instant,
}

#[derive(Clone)]
pub(super) struct Adc {
    device: &'static Device,
    vector: u8,
    triggers: [u8; 8],
    /// Where the prescaler's count begins.
    clock_origin: Instant,
    is_initialized: bool,
    conversion: Option<Conversion>,
    result: u16,
    /// ADCL has been read and ADCH not yet, so new results are lost.
    locked: bool,
    noise: fastrand::Rng,
}

impl Adc {
    pub fn new(device: &'static Device, noise: fastrand::Rng) -> Self {
        Self {
            device,
            vector: device.vector("ADC").unwrap_or_default(),
            triggers: TRIGGERS.map(|name| device.vector(name).unwrap_or_default()),
            clock_origin: Instant::ZERO,
            is_initialized: false,
            conversion: None,
            result: 0,
            locked: false,
            noise,
        }
    }

    fn trigger_vector(&self, core: &Core) -> Option<u8> {
        let vector = self.triggers[usize::from(core.get(ADCSRB) & 7)];
        core.is_set(AUTO_TRIGGER).then_some(vector)
    }

    fn trigger(&mut self, io: &mut Io<'_>) {
        if self.conversion.is_none() && io.core.is_set(ENABLE) {
            self.clock_origin = io.now;
            self.start(io, TRIGGERED);
        }
    }

    fn start_if_idle(&mut self, io: &mut Io<'_>) {
        if self.conversion.is_none() && io.core.is_set(ENABLE) {
            self.start(io, NORMAL);
        }
    }

    fn start(&mut self, io: &mut Io<'_>, timing: (u64, u64)) {
        let (sample_at, ends) = if self.is_initialized { timing } else { FIRST };
        self.is_initialized = true;
        if io.core.get(ADMUX) >> 6 == 0 {
            let feature = "a reference on the AREF pin, which is taken to be 5 V";
            io.shared.warn(io.core, WarningKind::NotModelled(feature));
        }
        let period = 1 << (io.core.get(ADCSRA) & 7).max(1);
        let next_edge =
            self.clock_origin + Span((io.now - self.clock_origin).0.next_multiple_of(period));
        self.conversion = Some(Conversion {
            selection: (io.core.get(ADMUX), io.core.is_set(UPPER_CHANNELS)),
            sample_at: next_edge + Span(period / 2 * sample_at),
            result: None,
            ends: next_edge + Span(period / 2 * ends),
        });
        io.core.set_bit(START, true);
    }

    fn microvolts(&mut self, io: &Io<'_>, channel: u8, reference: i64) -> i64 {
        match io
            .shared
            .pads
            .level(self.device.analog_inputs[usize::from(channel)])
        {
            Level::Microvolts(microvolts) => microvolts.into(),
            Level::Floating => self.noise.i64(0..reference),
        }
    }

    /// "ADC Conversion Result", with the table "Input Channel Selections".
    fn convert(&mut self, io: &Io<'_>, (admux, upper): (u8, bool)) -> u16 {
        let sixteen_channels = self.device.analog_inputs.len() > 8;
        let reference = match admux >> 6 {
            // AREF is taken to be tied to the supply.
            0 | 1 => SUPPLY_MICROVOLTS.into(),
            3 if sixteen_channels => HIGH_REFERENCE_MICROVOLTS,
            _ => BANDGAP_MICROVOLTS,
        };
        let bank = if sixteen_channels && upper { 8 } else { 0 };
        let mux = admux & if sixteen_channels { 0x1F } else { 0x0F };
        let single = |microvolts: i64| (microvolts * 1024 / reference).min(1023) as u16;
        let (positive, negative, gain) = match (mux, sixteen_channels) {
            (0..8, _) => return single(self.microvolts(io, bank + mux, reference)),
            (8, false) => return single(TEMPERATURE_MICROVOLTS),
            (14, false) | (30, true) => return single(BANDGAP_MICROVOLTS),
            (_, false) | (31.., true) => return 0,
            (8..16, true) => (
                mux >> 1 & 2 | mux & 1,
                mux >> 1 & 2,
                if mux & 2 == 0 { 10 } else { 200 },
            ),
            (16..24, true) => (mux - 16, 1, 1),
            (24..30, true) => (mux - 24, 2, 1),
        };
        let difference = self.microvolts(io, bank + positive, reference)
            - self.microvolts(io, bank + negative, reference);
        (difference * gain * 512)
            .div_euclid(reference)
            .clamp(-512, 511) as u16
            & 0x3FF
    }

    fn write_control(&mut self, io: &mut Io<'_>, value: u8) {
        let was_enabled = io.core.is_set(ENABLE);
        let complete = io.core.get(ADCSRA) & COMPLETE.mask & !value;
        io.core.set(ADCSRA, value & !COMPLETE.mask | complete);
        if !(was_enabled && io.core.is_set(ENABLE)) {
            (self.conversion, self.is_initialized, self.clock_origin) = (None, false, io.now);
        }
        if value & START.mask != 0 {
            self.start_if_idle(io);
        }
        io.core.set_bit(START, self.conversion.is_some());
    }
}

impl Peripheral for Adc {
    fn subscribe(&self, subscriptions: &mut Subscriptions) {
        subscriptions.read_write(ADCL);
        subscriptions.read_write(ADCH);
        subscriptions.write(ADCSRA);
        subscriptions.write(ADCSRB);
        subscriptions.write(ADMUX);
    }

    fn reset(&mut self, _: &mut Io<'_>) {
        *self = Self::new(self.device, self.noise.clone());
    }

    fn write(&mut self, io: &mut Io<'_>, address: u16, value: u8) {
        match address {
            ADCSRA => self.write_control(io, value),
            ADCSRB | ADMUX => io.core.set(address, value),
            _ => {}
        }
    }

    fn read(&mut self, io: &mut Io<'_>, address: u16) -> u8 {
        self.locked = address == ADCL;
        let shift = if io.core.is_set(LEFT_ADJUST) { 6 } else { 0 };
        (self.result << shift).to_le_bytes()[usize::from(address - ADCL)]
    }

    fn subscribes_to(&self, core: &Core, signal: Signal) -> bool {
        match signal {
            Signal::FlagsRose(flags) => self
                .trigger_vector(core)
                .is_some_and(|vector| flags >> vector & 1 != 0),
            _ => matches!(signal, Signal::NoiseReductionSleep),
        }
    }

    fn signal(&mut self, io: &mut Io<'_>, signal: Signal) {
        match signal {
            Signal::FlagsRose(_) => self.trigger(io),
            _ => self.start_if_idle(io),
        }
    }

    fn next_event(&self, _: &Core) -> Instant {
        self.conversion
            .map_or(Instant::NEVER, |conversion| match conversion.result {
                None => conversion.sample_at,
                Some(_) => conversion.ends,
            })
    }

    fn run_event(&mut self, io: &mut Io<'_>) {
        let Some(mut conversion) = self.conversion.take() else {
            return;
        };
        let Some(result) = conversion.result else {
            conversion.result = Some(self.convert(io, conversion.selection));
            self.conversion = Some(conversion);
            return;
        };
        if !self.locked {
            self.result = result;
        }
        io.core.set_bit(START, false);
        io.set_flag(self.vector, true);
        if self.trigger_vector(io.core) == Some(0) {
            self.start(io, NORMAL);
        }
    }

    fn clock(&self, _: &Core) -> (ClockDomain, Bit) {
        (ClockDomain::Adc, Bit::new(PRR0, 0))
    }
}
