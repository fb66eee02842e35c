//! Defines the trait that each model of a peripheral implements, and what a model may touch.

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

/// Gives a peripheral access to the chip for the length of one call.
pub(super) struct Io<'a> {
    pub core: &'a Core,
    /// Gives the present in the peripheral's own time.
    pub now: Instant,
    /// Gives the same moment, in the chip's time.
    pub chip_time: Instant,
    pub shared: &'a mut SharedState,
}

/// Holds what peripherals share.
#[derive(Clone, Default)]
pub(super) struct SharedState {
    pub pads: Pads,
    pub interrupts: Interrupts,
    pub outputs: VecDeque<(Instant, Output)>,
    /// Holds the sleep mode. It is `Idle` while awake, since that stops no peripheral.
    pub sleep: SleepMode,
    /// Holds a signal that other peripherals get as soon as this one returns.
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

/// Describes what reaches a peripheral other than through a register or a pin.
#[derive(Clone, Copy)]
pub(crate) enum Signal {
    /// The vectors whose flags have gone from clear to set.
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

/// Models one peripheral as plain data that reacts to accesses, pins and its own events.
pub(super) trait Peripheral: Any + DynClone + Send + Sync {
    /// Names the registers, pins and vectors that it must be notified of.
    fn subscribe(&self, subscriptions: &mut Subscriptions);
    /// Returns to the state after a reset. The registers have just been cleared.
    fn reset(&mut self, io: &mut Io<'_>);
    fn write(&mut self, io: &mut Io<'_>, address: u16, value: u8);

    fn read(&mut self, io: &mut Io<'_>, address: u16) -> u8 {
        io.core.get(address)
    }

    /// Returns how a register that has just been read will go on, or `None` if reading it again
    /// could change anything.
    fn ramp(&self, _address: u16) -> Option<Ramp> {
        None
    }

    fn pin_changed(&mut self, _io: &mut Io<'_>, _pin: Pin, _high: bool) {}

    fn voltage_changed(&mut self, _io: &mut Io<'_>) {}

    fn interrupt_entered(&mut self, _io: &mut Io<'_>) {}

    fn subscribes_to(&self, _core: &Core, _signal: Signal) -> bool {
        false
    }

    /// Handles a signal for which `subscribes_to` returned true.
    fn signal(&mut self, _io: &mut Io<'_>, _signal: Signal) {}

    /// Returns when `run_event` must next be called. It is asked again after each of the other
    /// calls.
    fn next_event(&self, _core: &Core) -> Instant {
        Instant::NEVER
    }

    fn run_event(&mut self, _io: &mut Io<'_>) {}

    /// Returns its clock, and the bit that stops it.
    fn clock(&self, _core: &Core) -> (ClockDomain, Bit) {
        (ClockDomain::Always, Bit::ABSENT)
    }
}

dyn_clone::clone_trait_object!(Peripheral);
