//! Moves through time, running the bench only as far as an answer needs, and keeping the `never`
//! entries and the fault checks in force all the while.

use std::ops::RangeInclusive;

use avrig_config::diagnostic::Diagnostic;
use avrig_config::units;
use avrig_config::units::show_instant;
use avrig_parts::Illustration;
use avrig_parts::history::Probe;
use avrig_sim::{Fault, FaultKind, Instant, PinSet, Span};

use super::{Session, StepResult};
use crate::bench::{Bench, Interest, ResetKind, StepLimits, backtrace};
use crate::condition::ConditionMonitor;
use crate::verdict::{Failure, FailureKind};

/// How many times its limit a run goes on after a missed deadline, to say by how much it missed.
const GRACE_FACTOR: u64 = 4;
/// The bounds on how long a run goes on after a missed deadline.
const GRACE_MS: RangeInclusive<u64> = 2_000..=20_000;
const MAX_SCENARIO_SECONDS: u64 = 24 * 60 * 60;

/// A `never` entry that is in force.
#[derive(Clone)]
pub(super) struct NeverMonitor {
    pub monitor: ConditionMonitor,
    /// The instant before which the condition is known not to have held.
    pub judged_to: Instant,
    /// The instant by which it will be known whether it held then, if no event tells sooner.
    pub decided_by: Instant,
}

/// Tells a scan which events can change its answer, and what may follow one.
#[derive(Clone, Copy)]
pub(crate) enum Watch {
    /// An input may follow the answer at once.
    Awaiting(Interest),
    /// No input comes before the scan's last instant, so the chip may run on to that.
    Passing(Interest),
    /// The scan is passing, and its answer stays the same while each of the pins repeats one period.
    Waves(Interest),
}

impl Session {
    /// Returns the first instant from `from` up to and at `last` at which `probe` gives `wanted`.
    ///
    /// It runs the bench as far as that needs, and leaves the session's instant as it is.
    pub fn scan(
        &mut self,
        from: Instant,
        last: Instant,
        wanted: bool,
        probe: impl FnMut(&Bench, Instant) -> Probe,
    ) -> StepResult<Option<Instant>> {
        self.scan_for(Watch::Awaiting(Interest::ALL), from, last, wanted, probe)
    }

    /// Does what [`Session::scan`] does, and looks only at the events that `watch` names.
    pub(crate) fn scan_for(
        &mut self,
        watch: Watch,
        from: Instant,
        last: Instant,
        wanted: bool,
        mut probe: impl FnMut(&Bench, Instant) -> Probe,
    ) -> StepResult<Option<Instant>> {
        let advance = |session: &mut Self, limit: Instant, needed| match watch {
            Watch::Passing(_) | Watch::Waves(_) if session.bench.now() < last => {
                session.advance((limit.min(last), last), needed, watch)
            }
            Watch::Passing(interest) | Watch::Waves(interest) | Watch::Awaiting(interest) => {
                session.advance((limit, limit), needed, Watch::Awaiting(interest))
            }
        };
        let mut at = from;
        loop {
            self.check_resets(at.min(last))?;
            if at > last {
                return Ok(None);
            }
            if at > self.bench.now() {
                advance(self, last, self.bench.now())?;
                continue;
            }
            if let Watch::Waves(interest) = watch {
                at = self.pass_steady_waves(interest.pins, (from, at), last);
            }
            match probe(&self.bench, at) {
                Probe::Known { holds, .. } if holds == wanted => return Ok(Some(at)),
                Probe::Known { until, .. } => at = until,
                Probe::Pending(by) if by > self.bench.now() => advance(self, by, at)?,
                Probe::Pending(_) => advance(self, Instant::NEVER, at)?,
            }
        }
    }

    /// Moves the session's instant to `instant`, and runs the bench at least so far.
    pub fn advance_to(&mut self, instant: Instant) -> StepResult {
        let never_holds = |bench: &Bench, _| Probe::Known {
            holds: false,
            until: bench.unknown_from(),
        };
        let watch = Watch::Passing(Interest::default());
        self.scan_for(watch, self.state.instant, instant, true, never_holds)?;
        self.state.instant = instant;
        Ok(())
    }

    /// Runs the bench until `unknown_from` says that the session's instant is known.
    pub fn await_known(&mut self, unknown_from: impl Fn(&Bench) -> Instant) -> StepResult {
        self.await_known_for(Span::ZERO, unknown_from)
    }

    /// Runs the bench until `unknown_from` says that `span` from the session's instant on is known.
    pub fn await_known_for(
        &mut self,
        span: Span,
        unknown_from: impl Fn(&Bench) -> Instant,
    ) -> StepResult {
        let known = |bench: &Bench, at| match unknown_from(bench) {
            until if until > at + span => Probe::Known { holds: true, until },
            _ => Probe::Pending(at + span),
        };
        self.scan(self.state.instant, self.state.instant, true, known)
            .map(drop)
    }

    /// Runs the bench to the next event that `watch` or a `never` entry needs, or to `limit`, and judges
    /// those entries. The chip may run on to `chip_limit`. History from `needed` on is kept.
    fn advance(
        &mut self,
        (limit, chip_limit): (Instant, Instant),
        needed: Instant,
        watch: Watch,
    ) -> StepResult {
        let max_time = Instant(MAX_SCENARIO_SECONDS * u64::from(self.bench.clock().hertz()));
        if self.bench.now() >= max_time {
            let error = Diagnostic::new("this scenario runs for more than 24 emulated hours");
            return Err(error.help("shorten it, or split it").into());
        }

        let limits = self.step_limits(
            (limit.min(max_time), chip_limit.min(max_time)),
            needed,
            watch,
        );
        self.step_metered(limits)?;

        if let Some((at, status)) = self.bench.exit.filter(|exit| exit.1 != 0) {
            let diagnostic = Diagnostic::new(format!(
                "the firmware exited with status {status} at {}",
                self.show_instant(at)
            ));
            return Err(self.failure(FailureKind::Exit, diagnostic, at, Vec::new()));
        }

        let now = self.bench.now();
        for index in 0..self.state.nevers.len() {
            let never = &mut self.state.nevers[index];
            let mut at = never.judged_to;
            never.decided_by = Instant::NEVER;
            while at <= now {
                match never.monitor.probe(&self.bench, at) {
                    Probe::Known { holds: true, .. } => {
                        return Err(self.never_failure(&self.state.nevers[index].monitor, at));
                    }
                    Probe::Known { until, .. } => at = until,
                    Probe::Pending(by) => {
                        if by > now {
                            never.decided_by = by;
                        }
                        break;
                    }
                }
            }
            // The current instant is judged again later, since an input can still change it.
            never.judged_to = at.min(now);
        }
        Ok(())
    }

    /// Returns the limits of a step for [`Self::advance`], and tells the parts what history to keep.
    #[inline]
    fn step_limits(
        &mut self,
        (limit, chip_limit): (Instant, Instant),
        needed: Instant,
        watch: Watch,
    ) -> StepLimits {
        let needed = needed.min(self.keeps_from);
        let mut limits = StepLimits::new(limit, needed);
        limits.chip_limit = chip_limit;
        (limits.ends_at, limits.holds_chip_at) = match watch {
            Watch::Awaiting(interest) => (interest, interest),
            Watch::Passing(interest) | Watch::Waves(interest) => (interest, Interest::default()),
        };
        for never in &self.state.nevers {
            let interest = never.monitor.condition.interest;
            limits.limit = limits.limit.min(never.decided_by);
            limits.ends_at = limits.ends_at.union(interest);
            limits.keep_from = limits.keep_from.min(never.judged_to);
            limits.lagging_pins = limits.lagging_pins.union(interest.pins);
        }
        let lagging = self
            .state
            .nevers
            .iter()
            .flat_map(|never| &never.monitor.condition.parts);
        self.bench.parts.set_judged_from(needed, lagging.copied());
        limits
    }

    /// Runs the bench past edges that only repeat a period which the scan has passed between `from` and
    /// `at`. Returns the instant from which the scan goes on.
    fn pass_steady_waves(
        &mut self,
        pins: PinSet,
        (from, at): (Instant, Instant),
        last: Instant,
    ) -> Instant {
        let (began, watch) = (self.bench.now(), Watch::Passing(Interest::default()));
        let limits = self.step_limits((last, last), at, watch);
        let resumes = self.bench.follow_steady_waves(pins, (from, at), limits);
        self.meter.add_cycles(self.bench.now() - began);
        resumes.map_or(at, |resumes| resumes.max(at))
    }

    /// Judges each `never` entry up to and at the instant. They are no longer in force afterwards.
    pub fn conclude_nevers(&mut self) -> StepResult {
        let end = self.state.instant;
        let mut nevers = std::mem::take(&mut self.state.nevers);
        // The one that is furthest behind goes first, so that its history is still there.
        while let Some(never) = nevers
            .iter_mut()
            .filter(|never| never.judged_to <= end)
            .min_by_key(|never| never.judged_to)
        {
            let (at, watch) = (never.judged_to, Watch::Awaiting(Interest::ALL));
            match never.monitor.probe(&self.bench, at) {
                Probe::Known { holds: true, .. } => {
                    return Err(self.never_failure(&never.monitor, at));
                }
                Probe::Known { until, .. } => never.judged_to = until,
                Probe::Pending(by) if by > self.bench.now() => self.advance((by, by), at, watch)?,
                Probe::Pending(_) => self.advance((Instant::NEVER, Instant::NEVER), at, watch)?,
            }
        }
        Ok(())
    }

    /// Fails if a reset came before `judged_to`, and no step waits for it.
    pub(crate) fn check_resets(&self, judged_to: Instant) -> StepResult {
        let resets = self.bench.pending_resets.iter();
        let mut resets = resets
            .filter(|reset| reset.kind != ResetKind::BrownOut)
            .peekable();
        resets.next_if(|reset| Some(reset.kind) == self.state.expected_reset);
        let Some(reset) = resets.next().filter(|reset| reset.at < judged_to) else {
            return Ok(());
        };
        let diagnostic = backtrace::explain_reset(&self.bench, reset);
        let (kind, diagnostic) = match reset.kind {
            ResetKind::Watchdog => (
                FailureKind::WatchdogReset,
                diagnostic.help("if that is meant, write `expect: { reset: watchdog }`"),
            ),
            _ => (FailureKind::Fault(FaultKind::JumpToNull), diagnostic),
        };
        Err(self.failure(kind, diagnostic, reset.at, Vec::new()))
    }

    /// Runs on past a missed deadline, and adds to the failure whether and when `probe` held.
    pub fn with_lateness(
        &mut self,
        failure: Box<Failure>,
        origin: Instant,
        deadline: Instant,
        probe: impl FnMut(&Bench, Instant) -> Probe,
    ) -> Box<Failure> {
        if self.meter.is_verdict_only() {
            return failure;
        }
        let millis = |millis: &u64| units::millis(*millis, self.bench.clock());
        let grace = ((deadline - origin) * GRACE_FACTOR)
            .clamp(millis(GRACE_MS.start()), millis(GRACE_MS.end()));
        self.state.nevers.clear();
        self.bench.record_failure(deadline);
        let note = match self.scan(deadline, deadline + grace, true, probe) {
            Ok(Some(at)) => format!(
                "it came after {}, which is {} too late",
                self.show_span(at - origin),
                self.show_span(at - deadline)
            ),
            Ok(None) => format!(
                "it did not come in the {} after that either",
                self.show_span(grace)
            ),
            Err(later) => format!("after that, {}", later.diagnostic.message()),
        };
        failure.amend(|diagnostic| diagnostic.note(note))
    }

    fn never_failure(&self, monitor: &ConditionMonitor, at: Instant) -> Box<Failure> {
        let condition = &monitor.condition;
        let diagnostic = Diagnostic::new(format!(
            "`{}` must never hold, but did at {}",
            condition.summary(),
            self.show_instant(at)
        ));
        let diagnostic = monitor
            .variables(&self.bench, at)
            .into_iter()
            .chain(monitor.matched_messages())
            .fold(diagnostic, Diagnostic::note);
        let illustrations = monitor
            .illustrations(&self.bench)
            .into_iter()
            .map(|shown| Illustration {
                expected: None,
                ..shown
            })
            .collect();
        self.failure(
            FailureKind::Never,
            diagnostic.at(condition.place.as_ref()),
            at,
            illustrations,
        )
    }

    pub(super) fn fault_failure(&self, fault: &Fault) -> Box<Failure> {
        let budget = self.bench.instruments.budget.as_ref();
        let kind = match fault.kind {
            FaultKind::Stopped if budget.is_some_and(|budget| budget.overrun.is_some()) => {
                FailureKind::Budget
            }
            kind => FailureKind::Fault(kind.without_addresses()),
        };
        self.failure(
            kind,
            backtrace::explain_fault(&self.bench, fault),
            fault.at,
            Vec::new(),
        )
    }

    /// Formats an instant as a time, for a message.
    pub fn show_instant(&self, instant: Instant) -> String {
        show_instant(instant, self.bench.clock())
    }

    /// Formats a span as a time, for a message.
    pub fn show_span(&self, span: Span) -> String {
        units::show_span(span, self.bench.clock())
    }
}
