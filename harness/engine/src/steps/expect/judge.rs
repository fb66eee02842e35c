//! Waits for a condition within its bounds, and explains how it missed them.

use avrig_config::diagnostic::{Diagnostic, Place};
use avrig_config::units;
use avrig_config::warning::{Warning, WarningKind};
use avrig_sim::{Instant, Span};

use super::Expectation;
use crate::condition::ConditionMonitor;
use crate::session::{FreshInput, InputKind, Session, Sight, StepResult};
use crate::verdict::{Failure, FailureKind};

const DEFAULT_WITHIN_MS: u64 = 1000;

/// When a condition may come true.
#[derive(Clone, Copy)]
struct Window {
    origin: Instant,
    earliest: Instant,
    latest: Instant,
}

pub(super) fn expect(
    session: &mut Session,
    expectation: &Expectation,
    place: Option<&Place>,
) -> StepResult {
    let window = window(session, expectation)?;
    let is_timed = expectation.within.is_some() || expectation.after.is_some();
    let condition = &expectation.condition;
    condition.follow_variables(&mut session.bench)?;
    let mut watch = ConditionMonitor::new(
        condition,
        &session.bench,
        session.progress.instant,
        is_timed.then_some(window.origin),
    );
    session.progress.expects_watchdog = condition.wants_watchdog_reset();
    session.progress.looked_at_present |= expectation.within == Some(Span::ZERO);
    let input = session
        .progress
        .fresh_input
        .take()
        .filter(|_| !expectation.checks_a_state());
    check_that_it_can_tell(session, &mut watch, window, input, place)?;

    let came_true = await_stretch(session, &mut watch, window, expectation.lasting)?;
    if !expectation.checks_a_state() {
        check_that_firmware_had_begun(session, &watch, came_true, place)?;
    }
    if let Some(FreshInput::Text(began)) = input
        && watch.matched_at().is_some_and(|matched| matched <= began)
    {
        let diagnostic = Diagnostic::new(
            "this matched text that had arrived before the `send`, so it is no answer to that",
        );
        session.warn(
            Warning::new(
                WarningKind::StaleText,
                diagnostic
                    .at(place)
                    .help("read the earlier text with an `expect` before the `send`"),
            )
            .about(condition.summary()),
        );
    }
    if let Some(&(reset, _)) = session
        .bench
        .watchdog_resets
        .front()
        .filter(|_| condition.wants_watchdog_reset())
    {
        session.note_input(session.progress.instant.min(reset), || {
            InputKind::WatchdogReset(reset)
        });
    }
    watch.consume(&mut session.bench);
    session.progress.expects_watchdog = false;
    session.progress.instant = came_true + expectation.lasting.unwrap_or_default();
    session.note_sight();
    if expectation.within == Some(Span::ZERO) || condition.wants_watchdog_reset() {
        session.progress.sight = Sight::Firmware;
    }
    session.record_latency(
        place,
        || condition.summary(),
        expectation.within,
        came_true - window.origin,
    );
    session.advance_to(session.progress.instant)
}

fn window(session: &Session, expectation: &Expectation) -> StepResult<Window> {
    let origin = match &expectation.since {
        Some(id) => session.instant_of(id)?,
        None => session.progress.instant,
    };
    let earliest = origin + expectation.after.unwrap_or_default();
    let latest = match (expectation.within, expectation.after, expectation.lasting) {
        (Some(within), ..) => origin + within,
        (None, None, Some(_)) => session.progress.instant,
        (None, ..) => earliest + units::millis(DEFAULT_WITHIN_MS, session.bench.clock()),
    };
    let bounds = [
        ("within", Some(latest)),
        ("after", (earliest > origin).then_some(earliest)),
    ];
    match bounds.into_iter().find_map(|(key, bound)| {
        Some((
            key,
            bound.filter(|&bound| bound < session.progress.instant)?,
        ))
    }) {
        Some((key, bound)) => Err(Diagnostic::new(format!(
            "`{key}` has already passed when this step begins"
        ))
        .note(format!(
            "the bound is at {}, and the step before ended at {}",
            session.show(bound),
            session.show(session.progress.instant)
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
    session: &mut Session,
    watch: &mut ConditionMonitor,
    window: Window,
    input: Option<FreshInput>,
    place: Option<&Place>,
) -> StepResult {
    let now = session.progress.instant;
    let is_at_bound = window.earliest == now && window.earliest > window.origin;
    let follows_input = matches!(input, Some(FreshInput::Press | FreshInput::Change))
        && !session.bench.is_just_reset();
    if !(is_at_bound || follows_input) {
        return Ok(());
    }
    let before = now - Span::CYCLE;
    if session
        .scan(before, before, true, |bench, at| watch.probe(bench, at))?
        .is_none()
    {
        return Ok(());
    }
    let summary = watch.condition.summary();
    if is_at_bound {
        let diagnostic = Diagnostic::new(format!(
            "`{summary}` already held before the bound of `after`, so it came too soon"
        ));
        return Err(session.failure(
            FailureKind::TooSoon,
            diagnostic,
            now,
            watch.illustrations(&session.bench),
        ));
    }
    if let Some(FreshInput::Press) = input {
        let diagnostic = Diagnostic::new(format!(
            "`{summary}` already held before the press, so this would prove nothing"
        ))
        .note("if it should not have, the last events show what changed it: bounce, perhaps")
        .help(match watch.condition.wants_only_text() {
            true => "read the earlier text with an `expect` before the press",
            false => "expect what the press changes, or add `for` to check that this stays so",
        });
        return Err(session.failure(
            FailureKind::AlreadyHeld,
            diagnostic,
            now,
            watch.illustrations(&session.bench),
        ));
    }
    let diagnostic = Diagnostic::new(format!(
        "`{summary}` already held before the last input, so it says nothing about that"
    ));
    session.warn(
        Warning::new(
            WarningKind::AlreadyHeld,
            diagnostic
                .at(place)
                .help("expect what the input changes, or add `for` to check that this stays so"),
        )
        .about(summary),
    );
    Ok(())
}

/// A later check must not hide that this one saw nothing of what the firmware restores.
fn check_that_firmware_had_begun(
    session: &mut Session,
    watch: &ConditionMonitor,
    came_true: Instant,
    place: Option<&Place>,
) -> StepResult {
    let diagnostic = || {
        Diagnostic::new(format!("`{}` held before the firmware had begun, so it checks nothing", watch.condition.summary()))
        .help("first wait for a sign that the firmware is up, or add `for` to check that this stays so")
    };
    if watch.condition.reads_variables() && came_true == session.bench.variables.began_at {
        return Err(diagnostic()
            .note("that is the variable's initial value, as `main` begins")
            .into());
    }
    if came_true == session.bench.last_reset()
        && came_true > Instant::ZERO
        && !watch.condition.wants_watchdog_reset()
    {
        session.warn(
            Warning::new(WarningKind::BeforeStart, diagnostic().at(place))
                .about(watch.condition.summary()),
        );
    }
    Ok(())
}

/// Finds the first stretch that begins within the window and lasts. Returns its beginning.
fn await_stretch(
    session: &mut Session,
    watch: &mut ConditionMonitor,
    window: Window,
    lasting: Option<Span>,
) -> StepResult<Instant> {
    let mut from = session.progress.instant;
    let mut longest: Option<(Span, Box<Failure>)> = None;
    while let Some(start) = session.scan(from, window.latest, true, |bench, at| {
        watch.probe(bench, at)
    })? {
        if start < window.earliest {
            return Err(too_soon(session, watch, window, start));
        }
        let Some(lasting) = lasting else {
            return Ok(start);
        };
        let last = start + lasting - Span::CYCLE;
        let Some(end) = session.scan(start, last, false, |bench, at| watch.probe(bench, at))?
        else {
            return Ok(start);
        };
        if longest
            .as_ref()
            .is_none_or(|(length, _)| end - start > *length)
        {
            longest = Some((end - start, too_short(session, watch, start, end, lasting)));
        }
        from = end;
    }
    if let Some((_, failure)) = longest {
        return Err(failure);
    }

    let summary = watch.condition.summary();
    let diagnostic = match window.latest - window.origin {
        _ if window.latest == session.progress.instant => format!("`{summary}` did not hold"),
        limit => format!(
            "`{summary}` did not come true within {}",
            session.show_span(limit)
        ),
    };
    let mut diagnostic = Diagnostic::new(diagnostic);
    if lasting.is_some() && window.latest == session.progress.instant {
        diagnostic = diagnostic
            .help("`for` by itself means from now on; add `within` to let it come true first");
    }
    let failure = mismatch(
        session,
        FailureKind::Timeout,
        watch,
        diagnostic,
        window.latest,
    );
    Err(
        session.with_lateness(failure, window.origin, window.latest, |bench, at| {
            watch.probe(bench, at)
        }),
    )
}

fn too_soon(
    session: &Session,
    watch: &ConditionMonitor,
    window: Window,
    at: Instant,
) -> Box<Failure> {
    let diagnostic = Diagnostic::new(format!(
        "`{}` came true after {}, which is {} too soon",
        watch.condition.summary(),
        session.show_span(at - window.origin),
        session.show_span(window.earliest - at),
    ));
    session.failure(
        FailureKind::TooSoon,
        diagnostic,
        at,
        watch.illustrations(&session.bench),
    )
}

fn too_short(
    session: &Session,
    watch: &ConditionMonitor,
    start: Instant,
    end: Instant,
    lasting: Span,
) -> Box<Failure> {
    let diagnostic = Diagnostic::new(format!(
        "`{}` held for only {} of {}, from {}",
        watch.condition.summary(),
        session.show_span(end - start),
        session.show_span(lasting),
        session.show(start),
    ));
    mismatch(session, FailureKind::TooShort, watch, diagnostic, end)
}

fn mismatch(
    session: &Session,
    kind: FailureKind,
    watch: &ConditionMonitor,
    diagnostic: Diagnostic,
    at: Instant,
) -> Box<Failure> {
    let diagnostic = watch
        .mismatches(&session.bench, at)
        .into_iter()
        .fold(diagnostic, Diagnostic::note);
    session.failure(kind, diagnostic, at, watch.illustrations(&session.bench))
}
