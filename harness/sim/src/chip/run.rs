//! Implements the run loop, which alternates between events, sleep, interrupt entry and
//! instructions.
//!
//! simavr's own loop waits in real time, enters interrupts for free, and gives different results
//! depending on where it is stopped. Here each pass does one indivisible thing, and a pause can
//! only fall between two passes.

use super::{Chip, Engine, State};
use crate::device::spec::SleepMode;
use crate::fault::{Crash, Fault, FaultKind};
use crate::isa::{Class, SPIN};
use crate::observer::{Event, Observer, Observers};
use crate::output::{Output, ResetCause};
use crate::peripherals::left_on::SleepState;
use crate::peripherals::{Peripherals, Signal};
use crate::reference::{self, Stop};
use crate::time::{Instant, Prescaler, Span};

pub(super) type ExternalObserver<'a, 'o> = Option<&'a mut (dyn Observer + 'o)>;

/// Tells whether the core runs or sleeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Activity {
    Running,
    Asleep(SleepMode),
    /// The core has been woken, and is halted until its clocks run at this instant.
    Waking(Instant),
    /// The core is held in reset, or waits for flash to be programmed, until this instant.
    Halted(Instant),
}

impl Chip {
    /// Runs until there is an output that [stops it](Chip::set_filter), a fault, or the deadline has
    /// come.
    ///
    /// Instructions are indivisible, so it may pass the deadline by a few cycles.
    pub fn run_until(&mut self, deadline: Instant) {
        self.run_observed(deadline, None);
    }

    /// Runs as [`Chip::run_until`] does, and notifies an observer of what the core does.
    pub fn run_observed(&mut self, deadline: Instant, mut observer: ExternalObserver<'_, '_>) {
        self.machine.handler().set_pause(deadline);
        if self.state.tracing.is_some() {
            return self.run_traced(deadline, observer);
        }
        while let Some(horizon) = self.horizon(deadline) {
            self.advance(horizon, observer.as_deref_mut());
        }
        self.machine.with(Peripherals::complete_outputs);
    }

    /// Runs the events that are due, and says whether [`Chip::run_until`] would go on from here.
    pub fn is_ready(&mut self, deadline: Instant) -> bool {
        self.horizon(deadline).is_some()
    }

    /// Does one instruction, one interrupt's entry or one stretch of sleep, if it is ready to.
    pub fn step(&mut self, deadline: Instant, observer: ExternalObserver<'_, '_>) {
        let Some(horizon) = self.horizon(deadline) else {
            return;
        };
        let is_spinning = self.machine.core().flash_word(self.pc()) == SPIN;
        let horizon = if self.is_executing() && !is_spinning {
            self.now() + Span::CYCLE
        } else {
            horizon
        };
        self.advance(horizon, observer);
    }

    /// Runs the events that are due, and returns how far the core may run before the next. Returns
    /// `None` if the chip must stop.
    #[inline]
    pub(super) fn horizon(&mut self, deadline: Instant) -> Option<Instant> {
        if self.state.fault.is_some() {
            return None;
        }
        let mut horizon = self.run_due_events().min(deadline);
        if !self.state.watched.is_empty() && self.report_watched() {
            horizon = horizon.min(self.now() + Span::CYCLE);
        }
        let outputs_due = self
            .machine
            .with(|peripherals, _| peripherals.outputs().deadline());
        horizon = horizon.min(outputs_due);
        (self.now() < deadline.min(outputs_due)).then_some(horizon)
    }

    /// Returns whether the chip will do nothing more unless its pins or its serial input change.
    pub fn is_at_rest(&self) -> bool {
        let core = self.machine.core();
        let waits = match self.state.activity {
            Activity::Running => core.flash_word(core.pc()) == SPIN && self.requests() == 0,
            Activity::Asleep(mode) => !self.is_woken(mode),
            Activity::Waking(_) => false,
            Activity::Halted(until) => until == Instant::NEVER,
        };
        waits
            && self.state.monitor.exit_status.is_none()
            && core.next_stock_event() == Instant::NEVER
            && self.machine.with(Peripherals::is_at_rest)
    }

    #[inline]
    pub(super) fn advance(&mut self, horizon: Instant, observer: ExternalObserver<'_, '_>) {
        match self.state.races {
            Some(_) => self.advance_for_races(horizon, observer),
            None => self.advance_freely(horizon, observer),
        }
    }

    pub(super) fn advance_freely(&mut self, horizon: Instant, observer: ExternalObserver<'_, '_>) {
        if let Err((kind, address)) = self.try_to_advance(horizon, observer) {
            if let FaultKind::JumpOutsideProgram { target } = kind
                && self.run_through_erased_flash(address, target)
            {
                return;
            }
            let (at, backtrace) = (self.now(), self.state.monitor.backtrace(address));
            self.state.fault = Some(Fault {
                kind,
                at,
                address,
                backtrace,
            });
        }
    }

    fn try_to_advance(
        &mut self,
        horizon: Instant,
        mut observer: ExternalObserver<'_, '_>,
    ) -> Result<(), Crash> {
        if std::mem::take(&mut self.state.reset_unreported) {
            self.notify(&Event::Reset, observer.as_deref_mut())?;
        }
        let (began, is_halted) = (
            self.now(),
            matches!(self.state.activity, Activity::Halted(_)),
        );
        match self.state.activity {
            Activity::Running => {
                return match self.due_vector() {
                    Some(vector) => self.enter_interrupt(vector, observer),
                    None if self.state.tracing.is_some() => self.execute_traced(horizon, observer),
                    None => self.execute(horizon, observer),
                };
            }
            Activity::Asleep(mode) => self.sleep(mode, horizon),
            Activity::Waking(at) => self.wake(at, horizon),
            Activity::Halted(until) if began < until => {
                self.machine.core().set_time(until.min(horizon))
            }
            Activity::Halted(_) => self.state.activity = Activity::Running,
        }
        match self.now() - began {
            time if time == Span::ZERO || observer.is_none() => Ok(()),
            time if is_halted => self.notify(&Event::Halted { time }, observer),
            time => {
                let state = SleepState::of(self.machine.core(), self.device);
                self.notify(&Event::Slept { time, state }, observer)
            }
        }
    }

    fn notify(&mut self, event: &Event, observer: ExternalObserver<'_, '_>) -> Result<(), Crash> {
        let core = self.machine.core();
        Observers::new(&mut self.state.monitor, &mut self.run_counts, observer)
            .notify(event, core)
            .map_err(|kind| (kind, core.pc()))
    }

    /// Runs the peripherals' events that are due, and returns when the next one is.
    fn run_due_events(&mut self) -> Instant {
        let catch_up = |chip: &Self| {
            chip.machine
                .with(|peripherals, core| peripherals.catch_up(core))
        };
        loop {
            let interrupted = self.machine.core().pc();
            let Some(next) = catch_up(self) else {
                self.watchdog_expired();
                continue;
            };
            let next_stock = self.machine.core().next_stock_event();
            if next_stock > self.now() {
                return next.min(next_stock);
            }
            if self.machine.core().run_stock_events() {
                self.after_reset(Some(ResetCause::Watchdog), interrupted);
            }
            catch_up(self);
            return self.machine.core().next_stock_event();
        }
    }

    pub(super) fn execute(
        &mut self,
        horizon: Instant,
        mut observer: ExternalObserver<'_, '_>,
    ) -> Result<(), Crash> {
        let (prescaler, is_flash_locked) = (self.prescaler(), self.check_locked_flash()?);
        let is_fast =
            self.engine != Engine::Simavr && prescaler == Prescaler::UNDIVIDED && !is_flash_locked;
        let State {
            monitor,
            flash,
            watched,
            ..
        } = &mut self.state;
        let core = self.machine.core();
        if is_fast {
            let observers = Observers::new(monitor, &mut self.run_counts, observer.as_deref_mut());
            self.fast
                .prepare(flash, &self.breakpoints, core.address_bytes(), &observers);
            if !self.fast.run(&self.machine, horizon, watched, observers)? {
                return Ok(());
            }
            self.machine
                .with(|peripherals, core| peripherals.run_events(core, core.now()));
        }
        let only_one = is_fast || is_flash_locked || !watched.is_empty();
        let limit = if only_one {
            core.now() + Span::CYCLE
        } else {
            horizon
        };
        let observers = &mut Observers::new(monitor, &mut self.run_counts, observer.as_deref_mut());
        match reference::execute(
            &self.machine,
            limit,
            self.device,
            prescaler,
            &self.breakpoints,
            observers,
        )? {
            Stop::Boundary => {}
            Stop::Spinning => return self.spin(horizon, observer),
            Stop::AtResetVector(site) => return self.begin_program(site),
            Stop::After(Class::Sleep) => self.fall_asleep(),
            Stop::After(Class::WatchdogReset) => self.signal(Signal::WatchdogReset),
            Stop::After(_) => self.store_program(),
        }
        Ok(())
    }

    /// Handles a jump to itself. Only an interrupt leaves one, so the time until one could come is
    /// skipped.
    fn spin(&mut self, horizon: Instant, observer: ExternalObserver<'_, '_>) -> Result<(), Crash> {
        if let Some(status) = self.state.monitor.exit_status.take() {
            self.machine
                .with(|peripherals, core| peripherals.push_output(core, Output::Exit(status)));
            return Ok(());
        }
        let prescaler = self.prescaler();
        let iterations = if self.requests() == 0 {
            (horizon - self.now()).0.div_ceil(prescaler.span(Span(2)).0)
        } else {
            1
        };
        reference::spin(
            self.machine.core(),
            iterations,
            prescaler,
            &mut Observers::new(&mut self.state.monitor, &mut self.run_counts, observer),
        )
    }

    pub(super) fn signal(&self, signal: Signal) {
        self.machine
            .with(|peripherals, core| peripherals.signal(core, core.now(), signal));
    }
}
