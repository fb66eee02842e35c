//! Finds the expectations that prove nothing and need no control run to show it.

use avrig_config::diagnostic::{Diagnostic, Place};
use avrig_config::warning::{Warning, WarningKind};
use avrig_parts::Flicker;
use avrig_sim::{Instant, Span};

use super::Expectation;
use super::wait::Window;
use crate::condition::ConditionMonitor;
use crate::session::{Session, StepResult};
use crate::verdict::FailureKind;

pub(super) fn held_at(
    session: &mut Session,
    monitor: &mut ConditionMonitor,
    at: Instant,
) -> StepResult<bool> {
    Ok(session
        .scan(at, at, true, |bench, at| monitor.probe(bench, at))?
        .is_some())
}

/// Fails if the condition held just before a press that is to bring it about, or before a bound
/// that is only now reached. It needs no control run to see that such a step would pass at once.
pub(super) fn check_not_already_held(
    session: &mut Session,
    expectation: &Expectation,
    monitor: &mut ConditionMonitor,
    window: Window,
) -> StepResult {
    let now = session.state.instant;
    let is_at_bound = window.earliest == now && window.earliest > window.origin;
    let follows_press = session.follows_press()
        && expectation.is_met_by_any_moment()
        && !expectation.condition.counts_from_input()
        && !session.bench.is_just_reset();
    if !(is_at_bound || follows_press) || !held_at(session, monitor, now - Span::CYCLE)? {
        return Ok(());
    }
    let summary = monitor.condition.summary();
    let (kind, diagnostic) = match is_at_bound {
        true => (
            FailureKind::TooSoon,
            Diagnostic::new(format!(
                "`{summary}` already held before the bound of `after`, so it came too soon"
            )),
        ),
        false => (
            FailureKind::AlreadyHeld,
            Diagnostic::new(format!(
                "`{summary}` already held before the press, so this would prove nothing"
            ))
            .note("if it should not have, the last events show what changed it: bounce, perhaps")
            .help(match monitor.condition.wants_only_text() {
                true => "read the earlier text with an `expect` before the press",
                false => "expect what the press changes, or add `for` to check that this stays so",
            }),
        ),
    };
    Err(session.failure(kind, diagnostic, now, monitor.illustrations(&session.bench)))
}

/// Warns if a display met the condition only while it was being written. The rest of the writing is
/// run on a copy of the session, so that the next step begins no later for it.
pub(super) fn check_not_in_passing(
    session: &mut Session,
    monitor: &ConditionMonitor,
    at: Instant,
    place: Option<&Place>,
) {
    let mut monitor = monitor.clone().settled(Flicker::Ignored);
    let is_settled = monitor
        .probe(&session.bench, at)
        .holds()
        .or_else(|| session.look_ahead(|ahead| held_at(ahead, &mut monitor, at).ok())?);
    if is_settled == Some(false) {
        let summary = monitor.condition.summary();
        let diagnostic = Diagnostic::new(format!(
            "`{summary}` held only in passing, while more was being written to the display"
        ))
        .at(place)
        .help("add `for`, so that only a picture that stays counts");
        session.warn_of_check(Warning::new(WarningKind::SeenInPassing, diagnostic).about(summary));
    }
}
