//! Waits for a condition within its bounds in time, and explains how it missed them.

use avrig_config::diagnostic::Diagnostic;
use avrig_config::units;
use avrig_sim::{Instant, Span};

use super::Expectation;
use crate::condition::ConditionMonitor;
use crate::session::{Session, StepResult, Watch};
use crate::verdict::{Failure, FailureKind};

const DEFAULT_WITHIN_MS: u64 = 1000;

/// The time within which a condition may come true.
#[derive(Clone, Copy)]
pub(super) struct Window {
    /// The instant from which `within` and `after` count.
    pub origin: Instant,
    pub earliest: Instant,
    pub latest: Instant,
}

/// Works out the window. It is an error if a bound has already passed.
pub(super) fn window(session: &Session, expectation: &Expectation) -> StepResult<Window> {
    let origin = match &expectation.since {
        Some(id) => session.instant_of(id)?,
        None => session.state.instant,
    };
    let earliest = origin + expectation.after.unwrap_or_default();
    let latest = match (expectation.within, expectation.after, expectation.duration) {
        (Some(within), ..) => origin + within,
        (None, None, Some(_)) => session.state.instant,
        (None, ..) => earliest + units::millis(DEFAULT_WITHIN_MS, session.bench.clock()),
    };
    let bounds = [
        ("within", Some(latest)),
        ("after", (earliest > origin).then_some(earliest)),
    ];
    match bounds
        .into_iter()
        .find_map(|(key, bound)| Some((key, bound.filter(|&bound| bound < session.state.instant)?)))
    {
        Some((key, bound)) => Err(Diagnostic::new(format!(
            "`{key}` has already passed when this step begins"
        ))
        .note(format!(
            "the bound is at {}, and the step before ended at {}",
            session.show_instant(bound),
            session.show_instant(session.state.instant)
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

/// Finds the first interval in which the condition holds that begins within the window and lasts
/// for `duration`. Returns its beginning.
pub(super) fn await_interval(
    session: &mut Session,
    monitor: &mut ConditionMonitor,
    window: Window,
    duration: Option<Span>,
) -> StepResult<Instant> {
    let mut from = session.state.instant;
    let mut longest: Option<(Span, Box<Failure>)> = None;
    let (awaited, passing) = (
        Watch::Awaiting(monitor.condition.awaited()),
        match monitor.condition.wants_only_waves() {
            true => Watch::Waves(monitor.condition.interest),
            false => Watch::Passing(monitor.condition.interest),
        },
    );
    while let Some(start) = session.scan_for(awaited, from, window.latest, true, |bench, at| {
        monitor.probe(bench, at)
    })? {
        if start < window.earliest {
            return Err(too_soon(session, monitor, window, start));
        }
        let Some(duration) = duration else {
            return Ok(start);
        };
        let last = start + duration - Span::CYCLE;
        let Some(end) = session.scan_for(passing, start, last, false, |bench, at| {
            monitor.probe(bench, at)
        })?
        else {
            return Ok(start);
        };
        if longest
            .as_ref()
            .is_none_or(|(length, _)| end - start > *length)
        {
            longest = Some((
                end - start,
                too_short(session, monitor, start, end, duration),
            ));
        }
        from = end;
    }
    if let Some((_, failure)) = longest {
        return Err(failure);
    }

    let summary = monitor.condition.summary();
    let diagnostic = match window.latest - window.origin {
        _ if window.latest == session.state.instant => format!("`{summary}` did not hold"),
        limit => format!(
            "`{summary}` did not come true within {}",
            session.show_span(limit)
        ),
    };
    let mut diagnostic = Diagnostic::new(diagnostic);
    if duration.is_some() && window.latest == session.state.instant {
        diagnostic = diagnostic
            .help("`for` by itself means from now on; add `within` to let it come true first");
    }
    let failure = mismatch(
        session,
        FailureKind::Timeout,
        monitor,
        diagnostic,
        window.latest,
    );
    Err(
        session.with_lateness(failure, window.origin, window.latest, |bench, at| {
            monitor.probe(bench, at)
        }),
    )
}

fn too_soon(
    session: &Session,
    monitor: &ConditionMonitor,
    window: Window,
    at: Instant,
) -> Box<Failure> {
    let diagnostic = Diagnostic::new(format!(
        "`{}` came true after {}, which is {} too soon",
        monitor.condition.summary(),
        session.show_span(at - window.origin),
        session.show_span(window.earliest - at),
    ));
    session.failure(
        FailureKind::TooSoon,
        diagnostic,
        at,
        monitor.illustrations(&session.bench),
    )
}

fn too_short(
    session: &Session,
    monitor: &ConditionMonitor,
    start: Instant,
    end: Instant,
    duration: Span,
) -> Box<Failure> {
    let diagnostic = Diagnostic::new(format!(
        "`{}` held for only {} of {}, from {}",
        monitor.condition.summary(),
        session.show_span(end - start),
        session.show_span(duration),
        session.show_instant(start),
    ));
    mismatch(session, FailureKind::TooShort, monitor, diagnostic, end)
}

/// Makes a failure that says what was there instead at `at`.
fn mismatch(
    session: &Session,
    kind: FailureKind,
    monitor: &ConditionMonitor,
    diagnostic: Diagnostic,
    at: Instant,
) -> Box<Failure> {
    let diagnostic = monitor
        .mismatches(&session.bench, at)
        .into_iter()
        .fold(diagnostic, Diagnostic::note);
    let mut failure = session.failure(kind, diagnostic, at, monitor.illustrations(&session.bench));
    if let Some(context) = failure
        .context
        .as_mut()
        .filter(|_| !session.meter.is_verdict_only())
    {
        context.images = monitor.image_mismatches(&session.bench, at);
    }
    failure
}
