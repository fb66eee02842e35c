//! Datasheet, "SPI – Serial Peripheral Interface", edge by edge on its pins, as master and as slave.
//!
//! simavr's moves whole bytes past the pins, and has no write collision.

use super::pads::{Function, Override};
use super::sleep::ClockDomain;
use super::{Io, Peripheral, Subscriptions};
use crate::device::{Device, PRR0, SpiSpec};
use crate::pin::{Level, Pin};
use crate::raw::Core;
use crate::register::Bit;
use crate::time::{Instant, Span};

const SPCR: u16 = 0x4C;
const SPSR: u16 = 0x4D;
const SPDR: u16 = 0x4E;

const ENABLE: Bit = Bit::new(SPCR, 6);
const LOWEST_BIT_FIRST: Bit = Bit::new(SPCR, 5);
const MASTER: Bit = Bit::new(SPCR, 4);
const IDLES_HIGH: Bit = Bit::new(SPCR, 3);
const SAMPLES_ON_TRAILING_EDGE: Bit = Bit::new(SPCR, 2);
const COMPLETE: Bit = Bit::new(SPSR, 7);
const COLLISION: Bit = Bit::new(SPSR, 6);
const DOUBLE_SPEED: Bit = Bit::new(SPSR, 0);

const EDGES_PER_BYTE: u8 = 16;
const POWER: Bit = Bit::new(PRR0, 2);

#[derive(Clone)]
pub(super) struct Spi {
    spec: &'static SpiSpec,
    vector: u8,
    shift: u8,
    received: u8,
    /// The bit that is being sent.
    sending: bool,
    /// How many clock edges of this byte have passed.
    edges: u8,
    /// The master's next clock edge.
    next_edge: Instant,
    /// The flags that SPSR had when it was read, which the next access to SPDR clears.
    flags_seen: u8,
}

impl Spi {
    pub fn new(device: &Device, spec: &'static SpiSpec) -> Self {
        Self {
            spec,
            vector: device.vector("SPI_STC").unwrap_or_default(),
            shift: 0,
            received: 0,
            sending: false,
            edges: 0,
            next_edge: Instant::NEVER,
            flags_seen: 0,
        }
    }

    fn half_period(core: &Core) -> Span {
        let divider = [4, 16, 64, 128][usize::from(core.get(SPCR) & 3)];
        Span(divider >> (1 + u8::from(core.is_set(DOUBLE_SPEED))))
    }

    fn present_next_bit(&mut self, core: &Core) {
        self.sending = self.shift
            & if core.is_set(LOWEST_BIT_FIRST) {
                0x01
            } else {
                0x80
            }
            != 0;
    }

    fn clock_edge(&mut self, io: &mut Io<'_>) {
        let is_trailing = self.edges % 2 == 1;
        if is_trailing == io.core.is_set(SAMPLES_ON_TRAILING_EDGE) {
            let from = if io.core.is_set(MASTER) {
                self.spec.input
            } else {
                self.spec.output
            };
            let bit = u8::from(io.shared.pads.is_high(from));
            self.shift = match io.core.is_set(LOWEST_BIT_FIRST) {
                true => self.shift >> 1 | bit << 7,
                false => self.shift << 1 | bit,
            };
        } else if self.edges + 1 < EDGES_PER_BYTE || !io.core.is_set(MASTER) {
            self.present_next_bit(io.core);
        }
        self.edges += 1;
        if self.edges == EDGES_PER_BYTE {
            self.received = self.shift;
            self.abandon_byte();
            io.set_flag(self.vector, true);
        }
    }

    fn abandon_byte(&mut self) {
        (self.edges, self.next_edge) = (0, Instant::NEVER);
    }

    /// "SS Pin Functionality": another master takes the bus by driving an input SS low.
    fn check_select(&mut self, io: &mut Io<'_>) {
        let select = self.spec.select;
        let is_taken =
            io.shared.pads.level(select) == Level::LOW && !io.shared.pads.is_output(select);
        if is_taken && io.core.is_set(ENABLE) && io.core.is_set(MASTER) {
            io.core.set_bit(MASTER, false);
            io.set_flag(self.vector, true);
            self.abandon_byte();
        }
    }

    fn clear_seen_flags(&mut self, io: &mut Io<'_>) {
        let seen = std::mem::take(&mut self.flags_seen);
        if seen & COMPLETE.mask != 0 {
            io.set_flag(self.vector, false);
        }
        if seen & COLLISION.mask != 0 {
            io.core.set_bit(COLLISION, false);
        }
    }

    /// The table "SPI Pin Overrides".
    fn update_pins(&self, io: &mut Io<'_>) {
        use Override::{Input, None, Value};
        let SpiSpec {
            select,
            clock,
            output,
            input,
        } = *self.spec;
        let clock_level = io.core.is_set(IDLES_HIGH) != (self.edges % 2 == 1);
        let overrides = match (io.core.is_set(ENABLE), io.core.is_set(MASTER)) {
            (false, _) => [None; 4],
            (true, true) => [None, Value(clock_level), Value(self.sending), Input],
            (true, false) if io.shared.pads.is_high(select) => [Input; 4],
            (true, false) => [Input, Input, Input, Value(self.sending)],
        };
        for (pin, with) in [select, clock, output, input].into_iter().zip(overrides) {
            io.shared.pads.set_override(Function::Serial, pin, with);
        }
    }
}

impl Peripheral for Spi {
    fn subscribe(&self, subscriptions: &mut Subscriptions) {
        subscriptions.write(SPCR);
        subscriptions.read_write(SPSR);
        subscriptions.read_write(SPDR);
        subscriptions.pin(self.spec.select);
        subscriptions.pin(self.spec.clock);
    }

    fn reset(&mut self, _: &mut Io<'_>) {
        (self.shift, self.received, self.sending, self.flags_seen) = (0, 0, false, 0);
        self.abandon_byte();
    }

    fn write(&mut self, io: &mut Io<'_>, address: u16, value: u8) {
        match address {
            SPCR => {
                if (io.core.get(SPCR) ^ value) & (ENABLE.mask | MASTER.mask) != 0 {
                    self.abandon_byte();
                }
                io.core.set(SPCR, value);
                self.check_select(io);
            }
            SPSR => io
                .core
                .set_bit(DOUBLE_SPEED, value & DOUBLE_SPEED.mask != 0),
            _ => {
                self.clear_seen_flags(io);
                if self.edges > 0 || self.next_edge != Instant::NEVER {
                    return io.core.set_bit(COLLISION, true);
                }
                self.shift = value;
                if !io.core.is_set(SAMPLES_ON_TRAILING_EDGE) {
                    self.present_next_bit(io.core);
                }
                if io.core.is_set(ENABLE) && io.core.is_set(MASTER) {
                    // The clock starts as the writing cycle ends.
                    self.next_edge = io.now + Span::CYCLE + Self::half_period(io.core);
                }
            }
        }
        self.update_pins(io);
    }

    fn read(&mut self, io: &mut Io<'_>, address: u16) -> u8 {
        if address == SPSR {
            self.flags_seen = io.core.get(SPSR);
            return self.flags_seen;
        }
        self.clear_seen_flags(io);
        self.received
    }

    fn pin_changed(&mut self, io: &mut Io<'_>, pin: Pin, high: bool) {
        if !io.core.is_set(ENABLE) || io.core.is_set(POWER) {
            return;
        }
        if io.core.is_set(MASTER) {
            self.check_select(io);
        } else if io.shared.pads.is_high(self.spec.select) {
            self.abandon_byte();
        } else if pin == self.spec.clock
            && (high != io.core.is_set(IDLES_HIGH)) == self.edges.is_multiple_of(2)
        {
            self.clock_edge(io);
        }
        self.update_pins(io);
    }

    fn next_event(&self, _: &Core) -> Instant {
        self.next_edge
    }

    fn run_event(&mut self, io: &mut Io<'_>) {
        self.next_edge = io.now + Self::half_period(io.core);
        self.clock_edge(io);
        self.update_pins(io);
    }

    fn clock(&self, _: &Core) -> (ClockDomain, Bit) {
        (ClockDomain::Io, POWER)
    }
}
