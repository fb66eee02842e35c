//! Runs the chip under the race detector, and pauses the clocks of peripherals.

use std::ops::Range;
use std::sync::Arc;

use super::run::{Activity, ExternalObserver};
use super::{Chip, Engine};
use crate::fault::{Fault, FaultKind};
use crate::isa::SPIN;
use crate::races::{AccessLog, DataMap, Position, Race, RaceDetector};
use crate::time::{Instant, Span};

/// Holds what a search for races has asked of the chip.
#[derive(Clone, Default)]
pub(super) struct RaceState {
    watch: Option<Watch>,
    pauses: Vec<Pause>,
    found: Option<Race>,
}

/// Describes a time in which the detector sees every instruction.
#[derive(Clone)]
struct Watch {
    during: Range<Instant>,
    map: Arc<DataMap>,
    keeps_log: bool,
    /// Holds the detector, once that time has begun.
    detector: Option<Box<RaceDetector>>,
}

impl Watch {
    /// Returns whether it must go on past its end, to see if a torn value is used.
    fn has_open_tear(&self) -> bool {
        (self.detector.as_deref()).is_some_and(RaceDetector::has_open_tear)
    }
}

/// Describes a pause in the clock of the peripheral that raises a vector.
#[derive(Clone, Copy)]
struct Pause {
    vector: u8,
    /// Gives when it begins, or when it ends once it has begun.
    due: Instant,
    /// Gives its length, until it has begun.
    length: Option<Span>,
}

impl Chip {
    /// Looks for races for this time, in place of any earlier watch. One stops the chip with
    /// [`FaultKind::Race`]. Meanwhile the chip runs one instruction at a time.
    pub fn watch_races(&mut self, during: Range<Instant>, map: Arc<DataMap>, keeps_log: bool) {
        self.state.races.get_or_insert_default().watch = Some(Watch {
            during,
            map,
            keeps_log,
            detector: None,
        });
    }

    /// Returns the race that has stopped the chip.
    pub fn race(&self) -> Option<&Race> {
        self.state.races.as_ref()?.found.as_ref()
    }

    /// Returns the log of the latest watch for races, if it keeps one and has begun.
    pub fn access_log(&self) -> Option<&AccessLog> {
        let watch = self.state.races.as_ref()?.watch.as_ref()?;
        watch.detector.as_ref()?.log.as_ref()
    }

    /// Stops the clock of the timer or the ADC that raises `vector`, from the first instruction boundary at
    /// or after `from`, for exactly `length`.
    pub fn pause_clock(&mut self, vector: u8, from: Instant, length: Span) {
        self.state.races.get_or_insert_default().pauses.push(Pause {
            vector,
            due: from,
            length: Some(length),
        });
    }

    /// Does one pass of the run loop, for a chip that has a [`RaceState`].
    #[inline(never)]
    pub(super) fn advance_for_races(
        &mut self,
        horizon: Instant,
        observer: ExternalObserver<'_, '_>,
    ) {
        let (now, Some(mut races)) = (self.now(), self.state.races.take()) else {
            return;
        };
        let pause_due = races.pauses.iter().map(|pause| pause.due).min();
        let horizon = horizon.min(pause_due.unwrap_or(Instant::NEVER));
        match &mut races.watch {
            _ if horizon <= now => self.turn_pauses(&mut races.pauses),
            Some(watch) if now < watch.during.start => {
                self.advance_freely(horizon.min(watch.during.start), observer)
            }
            Some(watch) if now < watch.during.end || watch.has_open_tear() => {
                races.found = self.step_watched(watch, horizon, observer)
            }
            _ => self.advance_freely(horizon, observer),
        }
        self.state.races = Some(races);
    }

    /// Begins and ends the pauses that are due.
    fn turn_pauses(&mut self, pauses: &mut Vec<Pause>) {
        let now = self.now();
        pauses.retain_mut(|pause| {
            if pause.due > now {
                return true;
            }
            let length = pause.length.take();
            let at = length.map_or(pause.due, |_| now);
            self.machine.with(|peripherals, core| {
                peripherals.set_paused(core, pause.vector, length.is_some(), at)
            });
            length.inspect(|&length| pause.due = now + length).is_some()
        });
    }

    fn position(&self) -> Position<'_> {
        Position {
            core: self.machine.core(),
            task: self.state.monitor.running_task(),
            stack_top: self.state.monitor.stack_top(),
        }
    }

    /// Does one instruction, one interrupt's entry or one stretch of sleep under the detector.
    fn step_watched(
        &mut self,
        watch: &mut Watch,
        horizon: Instant,
        observer: ExternalObserver<'_, '_>,
    ) -> Option<Race> {
        let detector = watch.detector.get_or_insert_with(|| {
            let (map, log) = (
                Arc::clone(&watch.map),
                watch.keeps_log.then(AccessLog::default),
            );
            Box::new(RaceDetector::new(
                map,
                log,
                self.position(),
                self.state.monitor.handlers(),
            ))
        });
        if self.state.reset_unreported || self.pc() == 0 && self.is_executing() {
            detector.restart(self.position());
        }
        let (mut upcoming, mut horizon) = (None, horizon);
        match (self.state.activity, self.due_vector()) {
            (Activity::Running, Some(vector)) => {
                let requested = self
                    .machine
                    .with(|peripherals, _| peripherals.pending_since(vector));
                detector.enter(self.position(), vector, requested.min(self.now()));
            }
            (Activity::Running, None) => {
                upcoming = Some(detector.before(self.position()));
                if self.machine.core().flash_word(self.pc()) != SPIN {
                    horizon = self.now() + Span::CYCLE;
                }
            }
            _ => {}
        }
        // simavr's core takes less to start and stop.
        let engine = std::mem::replace(&mut self.engine, Engine::Simavr);
        self.advance_freely(horizon, observer);
        self.engine = engine;

        let upcoming = upcoming.filter(|_| self.state.fault.is_none())?;
        let temp_of = |timer| {
            self.machine
                .with(|peripherals, _| peripherals.timer_temp(timer))
        };
        let race = detector.after(&upcoming, self.position(), temp_of)?;
        self.state.fault = Some(Fault {
            kind: FaultKind::Race,
            at: self.now(),
            address: self.pc(),
            backtrace: self.backtrace(),
        });
        Some(race)
    }
}
