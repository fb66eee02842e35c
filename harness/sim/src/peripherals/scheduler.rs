//! Runs the peripherals' events in order, and keeps each peripheral's own time.

use super::peripheral::{Io, Peripheral, Signal};
use super::{Peripherals, ports, stock};
use crate::raw::Core;
use crate::time::{Instant, Span};

/// Holds a peripheral, and how its time relates to the chip's.
#[derive(Clone)]
pub(super) struct Unit {
    pub model: Box<dyn Peripheral>,
    /// Counts how long its clock has been stopped, up to `stopped`.
    pub stopped_time: Span,
    pub stopped: Option<Instant>,
    /// Gives its next event, in the chip's time.
    pub due: Instant,
}

impl Peripherals {
    /// Calls one peripheral at `chip_time`, and then asks it for its next event.
    pub(super) fn call<T>(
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
        if risen != 0 && core.is_set(self.adate) {
            self.signal(core, chip_time, Signal::FlagsRose(risen));
        }
        result
    }

    /// Sends a signal to its subscribers. A peripheral whose clock is stopped gets none.
    pub fn signal(&mut self, core: &Core, at: Instant, signal: Signal) {
        for index in 0..self.units.len() {
            let unit = &self.units[index];
            if unit.stopped.is_none() && unit.model.subscribes_to(core, signal) {
                self.call(core, index, at, |model, io| model.signal(io, signal));
            }
        }
    }

    pub(super) fn reschedule(&mut self, core: &Core, index: usize) {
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

    /// Stops and starts the peripherals' clocks, as the sleep mode and the power reduction bits
    /// say.
    pub(super) fn gate_clocks(&mut self, core: &Core) {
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
