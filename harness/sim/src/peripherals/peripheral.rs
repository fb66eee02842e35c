//! What a model of a peripheral is, and what it may touch.

use std::any::Any;
use std::collections::VecDeque;

use dyn_clone::DynClone;

use super::forecast::Ramp;
use super::interrupts::Interrupts;
use super::pads::Pads;
use super::routing::Subscriptions;
use super::sleep::ClockDomain;
use crate::device::spec::SleepMode;
use crate::output::Output;
use crate::pin::Pin;
use crate::raw::Core;
use crate::register::Bit;
use crate::time::Instant;
use crate::warning::{Warning, WarningKind};

pub(super) struct Io<'a> {
    pub core: &'a Core,
    /// In the peripheral's own time.
    pub now: Instant,
    /// The same moment, in the chip's time.
    pub chip_time: Instant,
    pub shared: &'a mut SharedState,
}

/// What peripherals share.
#[derive(Clone, Default)]
pub(super) struct SharedState {
    pub pads: Pads,
    pub interrupts: Interrupts,
    pub outputs: VecDeque<(Instant, Output)>,
    /// `Idle` while awake, since that stops no peripheral.
    pub sleep: SleepMode,
    /// For other peripherals, as soon as this one is done.
    pub signal: Option<Signal>,
    pub watchdog_expired: bool,
    pub warnings: Vec<Warning>,
}

impl SharedState {
    pub fn warn(&mut self, core: &Core, kind: WarningKind) {
        if self.warnings.iter().all(|warning| warning.kind != kind) {
            let (at, address) = (core.now(), core.pc());
            self.warnings.push(Warning { kind, at, address });
        }
    }
}

/// What reaches a peripheral other than through a register or a pin.
#[derive(Clone, Copy)]
pub(crate) enum Signal {
    /// These vectors' flags have gone from clear to set.
    FlagsRose(u64),
    ComparatorOutput(bool),
    /// The core ran WDR.
    WatchdogReset,
    NoiseReductionSleep,
    Received {
        port: u8,
        byte: u8,
    },
}

pub(super) trait Peripheral: Any + DynClone + Send + Sync {
    /// Names the registers, pins and vectors that it wants to hear of.
    fn subscribe(&self, subscriptions: &mut Subscriptions);
    /// The registers have just been cleared.
    fn reset(&mut self, io: &mut Io<'_>);
    fn write(&mut self, io: &mut Io<'_>, address: u16, value: u8);

    fn read(&mut self, io: &mut Io<'_>, address: u16) -> u8 {
        io.core.get(address)
    }

    /// Asked just after a read. `None` if reading it again could change anything.
    fn ramp(&self, _address: u16) -> Option<Ramp> {
        None
    }

    fn pin_changed(&mut self, _io: &mut Io<'_>, _pin: Pin, _high: bool) {}

    fn voltage_changed(&mut self, _io: &mut Io<'_>) {}

    fn interrupt_entered(&mut self, _io: &mut Io<'_>) {}

    fn subscribes_to(&self, _core: &Core, _signal: Signal) -> bool {
        false
    }

    /// Only those that it hears.
    fn signal(&mut self, _io: &mut Io<'_>, _signal: Signal) {}

    /// Asked again after each of the other calls.
    fn next_event(&self, _core: &Core) -> Instant {
        Instant::NEVER
    }

    fn run_event(&mut self, _io: &mut Io<'_>) {}

    /// Its clock, and the bit that stops it.
    fn clock(&self, _core: &Core) -> (ClockDomain, Bit) {
        (ClockDomain::Always, Bit::ABSENT)
    }
}

dyn_clone::clone_trait_object!(Peripheral);
