//! The `expect` step.

use avrig_config::diagnostic::{Diagnostic, Place};
use avrig_config::units;
use avrig_sim::{Instant, Span};

use super::trail::InputKind;
use super::{FreshInput, Judged, Session, Sight};
use crate::bench::Bench;
use crate::condition::{Probe, Watch};
use crate::scenario::Expectation;
use crate::verdict::Failure;

const DEFAULT_WITHIN_MS: u64 = 1000;
/// After a missed deadline the run goes on for some times the limit, to say by how much it missed.
const GRACE_FACTOR: u64 = 4;
const GRACE_MS: std::ops::RangeInclusive<u64> = 2_000..=20_000;

/// When a condition may come true.
#[derive(Clone, Copy)]
struct Window {
    origin: Instant,
    earliest: Instant,
    latest: Instant,
}

impl Session {
    pub(super) fn expect(&mut self, expectation: &Expectation, place: Option<&Place>) -> Judged {
        let window = self.window(expectation)?;
        let is_timed = expectation.within.is_some() || expectation.after.is_some();
        let condition = &expectation.condition;
        condition.follow_variables(&mut self.bench)?;
        let mut watch = Watch::new(
            condition,
            &self.bench,
            self.progress.instant,
            is_timed.then_some(window.origin),
        );
        self.progress.expects_watchdog = condition.wants_watchdog_reset();
        self.progress.looked_at_present |= expectation.within == Some(Span::ZERO);
        let input = self
            .progress
            .fresh_input
            .take()
            .filter(|_| !expectation.checks_a_state());
        self.check_that_it_can_tell(&mut watch, window, input, place)?;

        let came_true = self.await_stretch(&mut watch, window, expectation.lasting)?;
        if !expectation.checks_a_state() {
            self.check_that_firmware_had_begun(&watch, came_true, place)?;
        }
        if let Some(FreshInput::Text(began)) = input
            && watch.matched_at().is_some_and(|matched| matched <= began)
        {
            let said = Diagnostic::new(
                "this matched text that had arrived before the `send`, so it is no answer to that",
            );
            self.warn(
                said.at(place)
                    .help("read the earlier text with an `expect` before the `send`"),
            );
        }
        if let Some(&(reset, _)) = self
            .bench
            .watchdog_resets
            .front()
            .filter(|_| condition.wants_watchdog_reset())
        {
            self.note_input(self.progress.instant.min(reset), || {
                InputKind::WatchdogReset(reset)
            });
        }
        watch.consume(&mut self.bench);
        self.progress.expects_watchdog = false;
        self.progress.instant = came_true + expectation.lasting.unwrap_or_default();
        self.note_sight();
        if expectation.within == Some(Span::ZERO) || condition.wants_watchdog_reset() {
            self.progress.sight = Sight::Firmware;
        }
        self.record_latency(
            place,
            || condition.summary(),
            expectation.within,
            came_true - window.origin,
        );
        self.pass_to(self.progress.instant)
    }

    fn window(&self, expectation: &Expectation) -> Judged<Window> {
        let origin = match &expectation.since {
            Some(id) => self.instant_of(id)?,
            None => self.progress.instant,
        };
        let earliest = origin + expectation.after.unwrap_or_default();
        let latest = match (expectation.within, expectation.after, expectation.lasting) {
            (Some(within), ..) => origin + within,
            (None, None, Some(_)) => self.progress.instant,
            (None, ..) => earliest + units::millis(DEFAULT_WITHIN_MS, self.bench.clock()),
        };
        let bounds = [
            ("within", Some(latest)),
            ("after", (earliest > origin).then_some(earliest)),
        ];
        match bounds.into_iter().find_map(|(key, bound)| {
            Some((key, bound.filter(|&bound| bound < self.progress.instant)?))
        }) {
            Some((key, bound)) => Err(Diagnostic::new(format!(
                "`{key}` has already passed when this step begins"
            ))
            .note(format!(
                "the bound is at {}, and the step before ended at {}",
                self.show(bound),
                self.show(self.progress.instant)
            ))
            .help("`since` does not look back: move this step earlier, or count from a later one")
            .into()),
            None => Ok(Window {
                origin,
                earliest,
                latest,
            }),
        }
    }

    /// What was already so says nothing about an input, or about a bound that is only now reached.
    fn check_that_it_can_tell(
        &mut self,
        watch: &mut Watch,
        window: Window,
        input: Option<FreshInput>,
        place: Option<&Place>,
    ) -> Judged {
        let now = self.progress.instant;
        let is_at_bound = window.earliest == now && window.earliest > window.origin;
        let follows_input = matches!(input, Some(FreshInput::Press | FreshInput::Change))
            && !self.bench.is_just_reset();
        if !(is_at_bound || follows_input) {
            return Ok(());
        }
        let before = now - Span::CYCLE;
        if self
            .scan(before, before, true, |bench, at| watch.probe(bench, at))?
            .is_none()
        {
            return Ok(());
        }
        let summary = watch.condition.summary();
        if is_at_bound {
            let said = Diagnostic::new(format!(
                "`{summary}` already held before the bound of `after`, so it came too soon"
            ));
            return Err(self.failure(said, now, watch.grids(&self.bench)));
        }
        if let Some(FreshInput::Press) = input {
            let said = Diagnostic::new(format!(
                "`{summary}` already held before the press, so this would prove nothing"
            ))
            .note("if it should not have, the last events show what changed it: bounce, perhaps")
            .help(match watch.condition.wants_only_text() {
                true => "read the earlier text with an `expect` before the press",
                false => "expect what the press changes, or add `for` to check that this stays so",
            });
            return Err(self.failure(said, now, watch.grids(&self.bench)));
        }
        let said = Diagnostic::new(format!(
            "`{summary}` already held before the last input, so it says nothing about that"
        ));
        self.warn(
            said.at(place)
                .help("expect what the input changes, or add `for` to check that this stays so"),
        );
        Ok(())
    }

    /// A later check must not hide that this one saw nothing of what the firmware restores.
    fn check_that_firmware_had_begun(
        &mut self,
        watch: &Watch,
        came_true: Instant,
        place: Option<&Place>,
    ) -> Judged {
        let said = || {
            Diagnostic::new(format!("`{}` held before the firmware had begun, so it checks nothing", watch.condition.summary()))
        .help("first wait for a sign that the firmware is up, or add `for` to check that this stays so")
        };
        if watch.condition.reads_variables() && came_true == self.bench.variables.began_at {
            return Err(said()
                .note("that is the variable's initial value, as `main` begins")
                .into());
        }
        if came_true == self.bench.last_reset()
            && came_true > Instant::ZERO
            && !watch.condition.wants_watchdog_reset()
        {
            self.warn(said().at(place));
        }
        Ok(())
    }

    /// Finds the first stretch that begins within the window and lasts. Returns its beginning.
    fn await_stretch(
        &mut self,
        watch: &mut Watch,
        window: Window,
        lasting: Option<Span>,
    ) -> Judged<Instant> {
        let mut from = self.progress.instant;
        let mut longest: Option<(Span, Box<Failure>)> = None;
        while let Some(start) = self.scan(from, window.latest, true, |bench, at| {
            watch.probe(bench, at)
        })? {
            if start < window.earliest {
                return Err(self.too_soon(watch, window, start));
            }
            let Some(lasting) = lasting else {
                return Ok(start);
            };
            let last = start + lasting - Span::CYCLE;
            let Some(end) = self.scan(start, last, false, |bench, at| watch.probe(bench, at))?
            else {
                return Ok(start);
            };
            if longest
                .as_ref()
                .is_none_or(|(length, _)| end - start > *length)
            {
                longest = Some((end - start, self.too_short(watch, start, end, lasting)));
            }
            from = end;
        }
        if let Some((_, failure)) = longest {
            return Err(failure);
        }

        let summary = watch.condition.summary();
        let said = match window.latest - window.origin {
            _ if window.latest == self.progress.instant => format!("`{summary}` did not hold"),
            limit => format!(
                "`{summary}` did not come true within {}",
                self.show_span(limit)
            ),
        };
        let mut said = Diagnostic::new(said);
        if lasting.is_some() && window.latest == self.progress.instant {
            said = said
                .help("`for` by itself means from now on; add `within` to let it come true first");
        }
        let failure = self.mismatch(watch, said, window.latest);
        Err(
            self.with_lateness(failure, window.origin, window.latest, |bench, at| {
                watch.probe(bench, at)
            }),
        )
    }

    fn too_soon(&self, watch: &Watch, window: Window, at: Instant) -> Box<Failure> {
        let said = Diagnostic::new(format!(
            "`{}` came true after {}, which is {} too soon",
            watch.condition.summary(),
            self.show_span(at - window.origin),
            self.show_span(window.earliest - at),
        ));
        self.failure(said, at, watch.grids(&self.bench))
    }

    fn too_short(
        &self,
        watch: &Watch,
        start: Instant,
        end: Instant,
        lasting: Span,
    ) -> Box<Failure> {
        let said = Diagnostic::new(format!(
            "`{}` held for only {} of {}, from {}",
            watch.condition.summary(),
            self.show_span(end - start),
            self.show_span(lasting),
            self.show(start),
        ));
        self.mismatch(watch, said, end)
    }

    fn mismatch(&self, watch: &Watch, said: Diagnostic, at: Instant) -> Box<Failure> {
        let said = watch
            .mismatches(&self.bench, at)
            .into_iter()
            .fold(said, Diagnostic::note);
        self.failure(said, at, watch.grids(&self.bench))
    }

    /// Runs on past a missed deadline, and adds to the failure whether and when `probe` held.
    pub(super) fn with_lateness(
        &mut self,
        failure: Box<Failure>,
        origin: Instant,
        deadline: Instant,
        probe: impl FnMut(&Bench, Instant) -> Probe,
    ) -> Box<Failure> {
        let millis = |millis: &u64| units::millis(*millis, self.bench.clock());
        let grace = ((deadline - origin) * GRACE_FACTOR)
            .clamp(millis(GRACE_MS.start()), millis(GRACE_MS.end()));
        self.progress.nevers.clear();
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
        failure.amend(|said| said.note(note))
    }
}
