//! The run loop: events, sleep, interrupt entry, and instructions in between.
//!
//! simavr's own loop waits in real time, enters interrupts for free, and gives different results
//! depending on where it is stopped. Here each pass does one indivisible thing, and a pause can
//! only fall between two passes.

use crate::chip::State;
use crate::instruction::{Class, SPIN, jump_target};
use crate::observer::Observers;
use crate::peripherals::Signal;
use crate::raw::{Crash, Stop};
use crate::sleep::SleepMode;
use crate::{Chip, Engine, Event, Fault, FaultKind, Instant, Observer, Output, ResetCause, Span};

/// PUSH, which touches the stack as entering an interrupt does.
const PUSH: u16 = 0x920F;

type ExternalObserver<'a, 'o> = Option<&'a mut (dyn Observer + 'o)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Activity {
    Running,
    Asleep(SleepMode),
    /// Woken, and halted until the clocks run at this instant.
    Waking(Instant),
}

impl Chip {
    /// Runs until there is an output to take, a fault, or the deadline has come.
    ///
    /// Instructions are indivisible, so it may pass the deadline by a few cycles.
    pub fn run_until(&mut self, deadline: Instant) {
        self.run_observed(deadline, None);
    }

    /// Like [`Chip::run_until`], and tells an observer what the core does.
    pub fn run_observed(&mut self, deadline: Instant, mut observer: ExternalObserver<'_, '_>) {
        while let Some(horizon) = self.horizon(deadline) {
            self.advance(horizon, observer.as_deref_mut());
        }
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

    /// Runs what is due, and says how far the core may go before more is. `None` if it must stop.
    #[inline]
    fn horizon(&mut self, deadline: Instant) -> Option<Instant> {
        if self.state.fault.is_some() {
            return None;
        }
        let next_event = self.run_due_events();
        if !self.state.watched.is_empty() {
            self.report_watched(self.now());
        }
        (self.now() < deadline && self.next_output().is_none()).then(|| deadline.min(next_event))
    }

    /// Whether it will do nothing more unless its pins or its serial input change.
    pub fn is_at_rest(&self) -> bool {
        let core = self.machine.core();
        let waits = match self.state.activity {
            Activity::Running => core.flash_word(core.pc()) == SPIN && self.requests() == 0,
            Activity::Asleep(mode) => !self.is_woken(mode),
            Activity::Waking(_) => false,
        };
        waits
            && self.state.monitor.exit_status.is_none()
            && core.next_stock_event() == Instant::NEVER
            && self.machine.with(|peripherals, _| peripherals.is_at_rest())
    }

    fn advance(&mut self, horizon: Instant, observer: ExternalObserver<'_, '_>) {
        if let Err((kind, address)) = self.try_to_advance(horizon, observer) {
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
        let began = self.now();
        match self.state.activity {
            Activity::Running => {
                return match self.machine.core().due_vector() {
                    Some(vector) => self.enter_interrupt(vector, observer),
                    None => self.execute(horizon, observer),
                };
            }
            Activity::Asleep(mode) => self.sleep(mode, horizon),
            Activity::Waking(at) => self.wake(at, horizon),
        }
        match self.now() - began {
            time if time == Span::ZERO || observer.is_none() => Ok(()),
            time => self.notify(&Event::Slept { time }, observer),
        }
    }

    fn notify(&mut self, event: &Event, observer: ExternalObserver<'_, '_>) -> Result<(), Crash> {
        let core = self.machine.core();
        Observers::new(&mut self.state.monitor, observer)
            .notify(event, core)
            .map_err(|kind| (kind, core.pc()))
    }

    /// Returns when the next one is due.
    fn run_due_events(&mut self) -> Instant {
        let catch_up = |chip: &Self| {
            chip.machine
                .with(|peripherals, core| peripherals.catch_up(core))
        };
        loop {
            let interrupted = self.machine.core().pc();
            let Some(next) = catch_up(self) else {
                self.reset_by(ResetCause::Watchdog);
                continue;
            };
            let next_stock = self.machine.core().next_stock_event();
            if next_stock > self.now() {
                return next.min(next_stock);
            }
            if self.machine.core().run_stock_events() {
                self.after_reset(ResetCause::Watchdog, interrupted);
            }
            catch_up(self);
            return self.machine.core().next_stock_event();
        }
    }

    fn execute(
        &mut self,
        horizon: Instant,
        mut observer: ExternalObserver<'_, '_>,
    ) -> Result<(), Crash> {
        let State {
            monitor,
            flash,
            watched,
            ..
        } = &mut self.state;
        let core = self.machine.core();
        if self.engine == Engine::Fast {
            let observers = Observers::new(monitor, observer.as_deref_mut());
            self.fast.prepare(
                flash,
                &self.breakpoints,
                core.address_bytes(),
                observers.detail,
            );
            self.fast.run(&self.machine, horizon, watched, observers)?;
            if core.now() >= horizon {
                return Ok(());
            }
        }
        let only_one = self.engine == Engine::Fast || !watched.is_empty();
        let limit = if only_one {
            core.now() + Span::CYCLE
        } else {
            horizon
        };
        let observers = &mut Observers::new(monitor, observer.as_deref_mut());
        match self
            .machine
            .execute(limit, self.device, &self.breakpoints, observers)?
        {
            Stop::Boundary => {}
            Stop::Spinning => return self.spin(horizon, observer),
            Stop::After(Class::Sleep) => self.fall_asleep(),
            Stop::After(Class::WatchdogReset) => self.signal(Signal::WatchdogReset),
            Stop::After(_) => self.after_store_program(),
        }
        Ok(())
    }

    /// Only an interrupt leaves a jump to itself, so the time until one could come is skipped.
    fn spin(&mut self, horizon: Instant, observer: ExternalObserver<'_, '_>) -> Result<(), Crash> {
        if let Some(status) = self.state.monitor.exit_status.take() {
            let exit = (self.now(), Output::Exit(status));
            self.machine
                .with(|peripherals, _| peripherals.outputs().push_back(exit));
            return Ok(());
        }
        let iterations = if self.requests() == 0 {
            (horizon - self.now()).0.div_ceil(2)
        } else {
            1
        };
        self.machine.spin(
            iterations,
            &mut Observers::new(&mut self.state.monitor, observer),
        )
    }

    fn after_store_program(&mut self) {
        let core = self.machine.core();
        if core.pc() > self.device.boot_start
            && let flash = core.copy_flash()
            && *flash != *self.state.flash
        {
            self.state.flash = flash.into();
        }
    }

    fn signal(&self, signal: Signal) {
        self.machine
            .with(|peripherals, core| peripherals.signal(core, core.now(), signal));
    }

    /// One bit for each vector that is pending while interrupts are on.
    fn requests(&self) -> u64 {
        let core = self.machine.core();
        if core.interrupts_enabled() {
            core.pending_vectors()
        } else {
            0
        }
    }

    /// Datasheet, "Interrupt Response Time": two cycles more than the return address has bytes.
    fn response_time(&self) -> Span {
        Span(u64::from(self.machine.core().address_bytes()) + 2)
    }

    fn enter_interrupt(
        &mut self,
        vector: u8,
        observer: ExternalObserver<'_, '_>,
    ) -> Result<(), Crash> {
        let core = self.machine.core();
        let interrupted = core.pc();
        let crash = |kind| (kind, interrupted);
        if self.is_unhandled_vector(core.vector_address(vector)) {
            let name = self.device.vector_name(vector);
            return Err(crash(FaultKind::UnhandledInterrupt { vector, name }));
        }
        let has_room =
            (self.device.ram_start + 2..=self.device.ram_end).contains(&core.stack_pointer());
        match has_room && self.device.peripherals.is_some() {
            true => core.enter_interrupt(vector),
            false => core.enter_stock_interrupt(),
        }
        let requested = self.machine.with(|peripherals, core| {
            let requested = peripherals.pending_since(vector).min(core.now());
            peripherals.interrupt_entered(core, vector);
            requested
        });
        core.advance_clock(self.response_time());
        self.machine.check_ram_access(PUSH, 0).map_err(crash)?;

        let (stack, latency) = (core.stack_pointer(), core.now() - requested);
        let observers = &mut Observers::new(&mut self.state.monitor, observer);
        observers
            .notify(
                &Event::Interrupt {
                    vector,
                    interrupted,
                    stack,
                    latency,
                },
                core,
            )
            .map_err(crash)?;
        self.machine.check_breakpoint(&self.breakpoints, observers)
    }

    /// avr-libc points every unused vector at a jump to address 0.
    fn is_unhandled_vector(&self, vector_address: u32) -> bool {
        let core = self.machine.core();
        let follow = |at| jump_target(at, core.flash_word(at), core.flash_word(at + 2));
        follow(vector_address).is_some_and(|handler| handler == 0 || follow(handler) == Some(0))
    }

    fn fall_asleep(&mut self) {
        let core = self.machine.core();
        let Some(mut mode) = SleepMode::selected(core, self.device) else {
            return;
        };
        if core.due_vector().is_some() {
            // Woken before any clock has stopped.
            mode = SleepMode::Idle;
        }
        self.state.activity = Activity::Asleep(mode);
        if mode != SleepMode::Idle {
            self.machine.with(|peripherals, core| {
                peripherals.catch_up(core);
                peripherals.set_sleep(core, mode);
            });
        }
    }

    fn is_woken(&self, mode: SleepMode) -> bool {
        let requests = self.requests();
        if mode == SleepMode::Idle {
            return requests != 0;
        }
        let wakes =
            |vector: u8| requests >> vector & 1 != 0 && mode.is_woken_by(self.device, vector);
        (requests.trailing_zeros() as u8..64).any(wakes)
    }

    fn sleep(&mut self, mode: SleepMode, horizon: Instant) {
        if self.is_woken(mode) {
            self.state.activity = Activity::Waking(self.now() + mode.start_up());
        } else {
            self.machine.core().advance_clock(horizon - self.now());
        }
    }

    fn wake(&mut self, at: Instant, horizon: Instant) {
        let core = self.machine.core();
        if self.now() < at {
            return core.advance_clock(at.min(horizon) - self.now());
        }
        self.machine
            .with(|peripherals, core| peripherals.set_sleep(core, SleepMode::Idle));
        // Waking takes the response time once more, before the usual entry.
        core.advance_clock(self.response_time());
        self.state.activity = Activity::Running;
    }
}
