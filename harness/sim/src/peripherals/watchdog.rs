//! Datasheet, "Watchdog Timer", on an oscillator of exactly 128 kHz.
//!
//! simavr keeps the old period when a running watchdog is given a shorter one, and holds its count
//! in a timer that cannot be saved.

use super::{Io, Peripheral, Signal, Subscriptions};
use crate::device::Device;
use crate::raw::Core;
use crate::register::Bit;
use crate::time::{Frequency, Instant, Span};

const MCUSR: u16 = 0x54;
const WDTCSR: u16 = 0x60;
const WATCHDOG_RESET_FLAG: Bit = Bit::new(MCUSR, 3);

const FLAG: u8 = 1 << 7;
const INTERRUPT_ENABLE: u8 = 1 << 6;
const CHANGE_ENABLE: u8 = 1 << 4;
const RESET_ENABLE: u8 = 1 << 3;
const PRESCALER: u8 = 0b0010_0111;

const OSCILLATOR_HERTZ: u64 = 128_000;
const SHORTEST_PERIOD: u64 = 2048;
const LONGEST_PRESCALER: u8 = 9;
/// Four cycles, from the end of the one in which WDCE is set.
const CHANGE_WINDOW: Span = Span(5);

#[derive(Clone)]
pub(super) struct Watchdog {
    vector: u8,
    clock: Frequency,
    /// When its count was last zero.
    started: Instant,
    expires: Instant,
    changeable_until: Option<Instant>,
}

impl Watchdog {
    pub fn new(device: &Device, clock: Frequency) -> Self {
        Self {
            vector: device.vector("WDT").unwrap_or_default(),
            clock,
            started: Instant::ZERO,
            expires: Instant::NEVER,
            changeable_until: None,
        }
    }

    fn schedule(&mut self, io: &Io<'_>) {
        let control = io.core.get(WDTCSR);
        if control & (INTERRUPT_ENABLE | RESET_ENABLE) == 0 {
            self.expires = Instant::NEVER;
            return;
        }
        if self.expires == Instant::NEVER {
            self.started = io.now;
        }
        let prescaler = (control >> 2 & 8 | control & 7).min(LONGEST_PRESCALER);
        let period =
            (SHORTEST_PERIOD << prescaler) * u64::from(self.clock.hertz()) / OSCILLATOR_HERTZ;
        let periods = (io.now - self.started).0 / period + 1;
        self.expires = self.started + Span(period * periods);
    }

    /// Only within the timed sequence can the period change, or WDE be cleared.
    fn write_control(&mut self, io: &mut Io<'_>, value: u8) {
        let old = io.core.get(WDTCSR);
        let protected = if self.changeable_until.is_some() && value & CHANGE_ENABLE == 0 {
            self.changeable_until = None;
            value & (PRESCALER | RESET_ENABLE)
        } else {
            if value & CHANGE_ENABLE != 0 && value & RESET_ENABLE != 0 {
                self.changeable_until.get_or_insert(io.now + CHANGE_WINDOW);
            }
            old & (PRESCALER | RESET_ENABLE) | value & RESET_ENABLE
        };
        let changeable = self.changeable_until.map_or(0, |_| CHANGE_ENABLE);
        self.set_control(
            io,
            old & FLAG & !value | value & INTERRUPT_ENABLE | changeable | protected,
        );
    }

    /// WDE cannot be cleared while MCUSR says that the watchdog caused a reset.
    fn set_control(&mut self, io: &Io<'_>, control: u8) {
        let forced = if io.core.is_set(WATCHDOG_RESET_FLAG) {
            RESET_ENABLE
        } else {
            0
        };
        io.core.set(WDTCSR, control | forced);
        self.schedule(io);
    }
}

impl Peripheral for Watchdog {
    fn subscribe(&self, subscriptions: &mut Subscriptions) {
        subscriptions.write(MCUSR);
        subscriptions.write(WDTCSR);
        subscriptions.interrupt_entry(self.vector);
    }

    fn reset(&mut self, io: &mut Io<'_>) {
        (self.expires, self.changeable_until) = (Instant::NEVER, None);
        self.set_control(io, 0);
    }

    fn write(&mut self, io: &mut Io<'_>, address: u16, value: u8) {
        match address {
            // A zero clears a reset flag, and nothing but a reset sets one.
            MCUSR => io.core.set(MCUSR, io.core.get(MCUSR) & value),
            _ => self.write_control(io, value),
        }
    }

    /// With both enabled, the handler runs once, and the next time-out resets the chip.
    fn interrupt_entered(&mut self, io: &mut Io<'_>) {
        let control = io.core.get(WDTCSR);
        if control & RESET_ENABLE != 0 {
            io.core.set(WDTCSR, control & !INTERRUPT_ENABLE);
        }
    }

    fn subscribes_to(&self, _: &Core, signal: Signal) -> bool {
        matches!(signal, Signal::WatchdogReset)
    }

    fn signal(&mut self, io: &mut Io<'_>, _: Signal) {
        self.started = io.now;
        self.schedule(io);
    }

    fn next_event(&self, _: &Core) -> Instant {
        self.expires
            .min(self.changeable_until.unwrap_or(Instant::NEVER))
    }

    fn run_event(&mut self, io: &mut Io<'_>) {
        let control = io.core.get(WDTCSR);
        if self
            .changeable_until
            .take_if(|until| *until <= io.now)
            .is_some()
        {
            io.core.set(WDTCSR, control & !CHANGE_ENABLE);
        }
        if self.expires <= io.now {
            let interrupts_first = control & (INTERRUPT_ENABLE | FLAG) == INTERRUPT_ENABLE;
            io.shared.watchdog_expired |= control & RESET_ENABLE != 0 && !interrupts_first;
            io.set_flag(self.vector, true);
            self.schedule(io);
        }
    }
}
