//! Datasheet, "2-wire Serial Interface", as a master, bit by bit on its open-drain pins. Whatever is
//! on the bus answers and stretches the clock through them, and a bus with no pull-ups hangs.
//!
//! simavr's sends a byte in 14 cycles at any bit rate, and never touches the pins.

use super::pads::{Function, Override};
use super::sleep::ClockDomain;
use super::{Io, Peripheral, Subscriptions};
use crate::device::{Device, PRR0, TwiSpec};
use crate::pin::Pin;
use crate::raw::Core;
use crate::register::Bit;
use crate::time::{Instant, Span};

const TWBR: u16 = 0xB8;
const TWSR: u16 = 0xB9;
const TWAR: u16 = 0xBA;
const TWDR: u16 = 0xBB;
const TWCR: u16 = 0xBC;

const FLAG: Bit = Bit::new(TWCR, 7);
const ACKNOWLEDGE: Bit = Bit::new(TWCR, 6);
const START: Bit = Bit::new(TWCR, 5);
const STOP: Bit = Bit::new(TWCR, 4);
const COLLISION: Bit = Bit::new(TWCR, 3);
const ENABLE: Bit = Bit::new(TWCR, 2);
const PRESCALER: u8 = 0b11;

/// Status codes. That of a byte which is not acknowledged is 8 more than the one given.
const STARTED: u8 = 0x08;
const RESTARTED: u8 = 0x10;
const WRITE_ADDRESS_SENT: u8 = 0x18;
const DATA_SENT: u8 = 0x28;
const ARBITRATION_LOST: u8 = 0x38;
const READ_ADDRESS_SENT: u8 = 0x40;
const DATA_RECEIVED: u8 = 0x50;
const NOTHING_TO_REPORT: u8 = 0xF8;

/// What the next byte is, while this master has the bus.
#[derive(Clone, Copy, PartialEq, Eq)]
enum NextByte {
    Address,
    Transmit,
    Receive,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    Start,
    Byte(NextByte),
    Stop,
}

/// An action in progress. It moves on every half period of the clock.
#[derive(Clone, Copy)]
struct Transfer {
    action: Action,
    half: u8,
    /// `None` while it waits for a line to rise.
    due: Option<Instant>,
}

#[derive(Clone)]
pub(super) struct Twi {
    spec: &'static TwiSpec,
    vector: u8,
    next: Option<NextByte>,
    transfer: Option<Transfer>,
    clock_released: bool,
    data_released: bool,
}

impl Twi {
    pub fn new(device: &Device, spec: &'static TwiSpec) -> Self {
        let vector = device.vector("TWI").unwrap_or_default();
        Self {
            spec,
            vector,
            next: None,
            transfer: None,
            clock_released: true,
            data_released: true,
        }
    }

    /// "Bit Rate Generator Unit": a period is 16 + 2 · TWBR · 4^TWPS cycles.
    fn half_period(core: &Core) -> Span {
        Span(8 + (u64::from(core.get(TWBR)) << (2 * (core.get(TWSR) & PRESCALER))))
    }

    fn set_status(core: &Core, status: u8) {
        core.set(TWSR, core.get(TWSR) & PRESCALER | status);
    }

    fn complete(&mut self, io: &mut Io<'_>, status: u8) {
        self.transfer = None;
        Self::set_status(io.core, status);
        io.set_flag(self.vector, true);
    }

    fn release_bus(&mut self) {
        (
            self.next,
            self.transfer,
            self.clock_released,
            self.data_released,
        ) = (None, None, true, true);
    }

    fn write_control(&mut self, io: &mut Io<'_>, value: u8) {
        let was_waiting = io.core.is_set(FLAG);
        let kept = io.core.get(TWCR) & (FLAG.mask & !value | COLLISION.mask);
        io.core
            .set(TWCR, value & !(FLAG.mask | COLLISION.mask) | kept);
        if !io.core.is_set(ENABLE) {
            self.release_bus();
        } else if io.core.is_set(FLAG) || self.transfer.is_some() {
            return;
        } else {
            self.begin(io, was_waiting);
        }
        Self::set_status(io.core, NOTHING_TO_REPORT);
    }

    fn begin(&mut self, io: &Io<'_>, was_waiting: bool) {
        let (action, half) = match self.next {
            Some(_) if io.core.is_set(STOP) => (Action::Stop, 0),
            Some(_) if io.core.is_set(START) => (Action::Start, 0),
            Some(next) if was_waiting => (Action::Byte(next), 0),
            _ => {
                io.core.set_bit(STOP, false);
                if !io.core.is_set(START) {
                    return;
                }
                // Both lines are already released.
                (Action::Start, 2)
            }
        };
        self.transfer = Some(Transfer {
            action,
            half,
            due: Some(io.now + Span::CYCLE),
        });
    }

    fn step(&mut self, io: &mut Io<'_>, Transfer { action, half, .. }: Transfer) {
        match (action, half) {
            (Action::Start, 0) | (Action::Stop, 2) => self.data_released = true,
            (Action::Start, 2) | (Action::Stop, 0) => self.data_released = false,
            (Action::Start, 3) => {
                self.clock_released = false;
                let status = self
                    .next
                    .replace(NextByte::Address)
                    .map_or(STARTED, |_| RESTARTED);
                self.complete(io, status);
            }
            (Action::Stop, 3) => {
                self.release_bus();
                self.begin(io, false);
            }
            (Action::Byte(next), _) if half.is_multiple_of(2) => {
                self.clock_falls(io, next, half / 2)
            }
            _ => self.clock_released = true,
        }
    }

    /// Ends the bit before `bit`, and puts `bit` on the line. Bit 8 is the acknowledgement.
    fn clock_falls(&mut self, io: &mut Io<'_>, next: NextByte, bit: u8) {
        let (high, receives) = (
            io.shared.pads.is_high(self.spec.data),
            next == NextByte::Receive,
        );
        self.clock_released = false;
        if (1..=8).contains(&bit) {
            io.core.set(TWDR, io.core.get(TWDR) << 1 | u8::from(high));
            if !receives && self.data_released && !high {
                self.release_bus();
                return self.complete(io, ARBITRATION_LOST);
            }
        }
        self.data_released = match bit {
            0..8 => receives || io.core.get(TWDR) & 0x80 != 0,
            8 => !(receives && io.core.is_set(ACKNOWLEDGE)),
            _ => true,
        };
        if bit == 9 {
            let (status, following) = match next {
                NextByte::Address if io.core.get(TWDR) & 1 == 0 => {
                    (WRITE_ADDRESS_SENT, NextByte::Transmit)
                }
                NextByte::Address => (READ_ADDRESS_SENT, NextByte::Receive),
                NextByte::Transmit => (DATA_SENT, next),
                NextByte::Receive => (DATA_RECEIVED, next),
            };
            self.next = Some(following);
            self.complete(io, status + 8 * u8::from(high));
        }
    }

    /// Whether a line that must be high for the next step is still low.
    fn is_stalled(&self, io: &Io<'_>, transfer: Transfer) -> bool {
        let needs_free_bus = transfer.action == Action::Start && transfer.half == 2;
        (self.clock_released && !io.shared.pads.is_high(self.spec.clock))
            || (needs_free_bus && !io.shared.pads.is_high(self.spec.data))
    }

    fn update_pins(&self, io: &mut Io<'_>) {
        for (pin, released) in [
            (self.spec.clock, self.clock_released),
            (self.spec.data, self.data_released),
        ] {
            let with = match (io.core.is_set(ENABLE), released) {
                (false, _) => Override::None,
                (true, true) => Override::Input,
                (true, false) => Override::Output(false),
            };
            io.shared.pads.set_override(Function::Serial, pin, with);
        }
    }
}

impl Peripheral for Twi {
    fn subscribe(&self, subscriptions: &mut Subscriptions) {
        for address in [TWSR, TWDR, TWCR] {
            subscriptions.write(address);
        }
        subscriptions.pin(self.spec.clock);
        subscriptions.pin(self.spec.data);
    }

    fn reset(&mut self, io: &mut Io<'_>) {
        self.release_bus();
        io.core.set(TWSR, NOTHING_TO_REPORT);
        io.core.set(TWAR, 0xFE);
        io.core.set(TWDR, 0xFF);
    }

    fn write(&mut self, io: &mut Io<'_>, address: u16, value: u8) {
        match address {
            TWSR => io
                .core
                .set(TWSR, io.core.get(TWSR) & !PRESCALER | value & PRESCALER),
            TWDR => {
                io.core.set_bit(COLLISION, !io.core.is_set(FLAG));
                if io.core.is_set(FLAG) {
                    io.core.set(TWDR, value);
                }
            }
            _ => self.write_control(io, value),
        }
        self.update_pins(io);
    }

    fn pin_changed(&mut self, io: &mut Io<'_>, _: Pin, _: bool) {
        if let Some(transfer) = self
            .transfer
            .filter(|&transfer| transfer.due.is_none() && !self.is_stalled(io, transfer))
        {
            self.transfer = Some(Transfer {
                due: Some(io.now + Self::half_period(io.core)),
                ..transfer
            });
        }
    }

    fn next_event(&self, _: &Core) -> Instant {
        self.transfer
            .and_then(|transfer| transfer.due)
            .unwrap_or(Instant::NEVER)
    }

    fn run_event(&mut self, io: &mut Io<'_>) {
        let Some(transfer) = self.transfer else {
            return;
        };
        if self.is_stalled(io, transfer) {
            self.transfer = Some(Transfer {
                due: None,
                ..transfer
            });
            return;
        }
        self.transfer = Some(Transfer {
            half: transfer.half + 1,
            due: Some(io.now + Self::half_period(io.core)),
            ..transfer
        });
        self.step(io, transfer);
        self.update_pins(io);
    }

    fn clock(&self, _: &Core) -> (ClockDomain, Bit) {
        (ClockDomain::Io, Bit::new(PRR0, 7))
    }
}
