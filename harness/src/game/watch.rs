//! Watches the referee for the steps that play: waits for its positions, and explains a failure.

use avrig_config::diagnostic::Diagnostic;
use avrig_engine::bench::Bench;
use avrig_engine::session::{Session, StepResult};
use avrig_engine::verdict::{Failure, FailureKind};
use avrig_parts::history::Probe;
use avrig_parts::{Illustration, Part};
use avrig_sim::{Instant, Span};

use super::board::Shown;
use super::play::Play;
use super::rules::{Mark, Position};
use super::tracker::Tracker;

/// Returns the referee's view of the game.
pub(super) fn tracker<'a>(session: &'a Session, play: &Play) -> &'a Tracker {
    &session.bench.parts.get(play.referee).tracker
}

/// Tells the referee something about the game.
pub(super) fn tell(session: &mut Session, play: &Play, change: impl FnOnce(&mut Tracker)) {
    (session.bench).with_part_mut(play.referee, |referee, _| change(&mut referee.tracker));
}

/// Runs the bench until the board is known for `span` from the session's instant on.
pub(super) fn await_known_for(session: &mut Session, play: &Play, span: Span) -> StepResult {
    session.await_known_for(span, |bench| {
        bench.parts.get(play.referee).unknown_from(bench.view())
    })
}

/// Returns the referee's position at the session's instant.
pub(super) fn position_now(session: &mut Session, play: &Play) -> StepResult<Position> {
    await_known_for(session, play, Span::ZERO)?;
    Ok(tracker(session, play).positions.value_at(session.instant()))
}

/// Returns a probe for whether the referee's position is any other than `from`.
pub(super) fn differs_from(
    play: &Play,
    from: Position,
) -> impl Fn(&Bench, Instant) -> Probe + Copy {
    move |bench, at| {
        let referee = bench.parts.get(play.referee);
        Probe::of(
            &referee.tracker.positions,
            at,
            referee.unknown_from(bench.view()),
            |position| position != from,
        )
    }
}

/// Returns when the referee came to the position that it has at the session's instant.
fn changed_at(session: &Session, play: &Play) -> Instant {
    let mut changes = tracker(session, play)
        .positions
        .back_from(session.instant());
    changes.next().map_or(session.instant(), |change| change.0)
}

/// Returns how long after `since` the latest mark lit, or `None` if it is older.
pub(super) fn latency(session: &Session, play: &Play, since: Instant) -> Option<Span> {
    let (seen, since) = (changed_at(session, play), since + play.setup.palette.lag());
    (seen >= since).then(|| seen - since)
}

/// Waits for any other position than `from`, and makes that moment the session's instant.
///
/// The time limit counts from `since`. `wanted` and `what` go into the failure if it is missed.
pub(super) fn await_change(
    session: &mut Session,
    play: &Play,
    (from, since): (Position, Instant),
    wanted: Option<Position>,
    what: &str,
) -> StepResult<Position> {
    let changed = differs_from(play, from);
    let deadline = since + play.reply_within + play.setup.palette.lag();
    // The steps that make a move can outlast the deadline.
    let last = deadline.max(session.instant());
    if let Some(at) = session.scan(session.instant(), last, true, changed)? {
        session.set_instant(at);
        let position = position_now(session, play)?;
        if changed_at(session, play) <= deadline {
            return Ok(position);
        }
    }
    let diagnostic = Diagnostic::new(format!(
        "{what} within {}",
        session.show_span(play.reply_within)
    ));
    let board = tracker(session, play).boards.value_at(last);
    let missing = (0..9).filter(|&cell| from.cells()[cell].is_some());
    let missing = missing.filter(|&cell| board.cells[cell] == Shown::Free);
    let diagnostic = match missing.collect::<Vec<_>>()[..] {
        [] => diagnostic,
        [cell] => diagnostic.note(format!("the mark on cell {} had vanished", cell + 1)),
        ref cells => diagnostic.note(format!("{} marks had vanished", cells.len())),
    };
    let failure = game_failure(session, play, "no-move", diagnostic, last, wanted);
    Err(session.with_lateness(failure, since, deadline, changed))
}

/// Waits for one legal move of the firmware's side, and returns the position after it.
pub(super) fn await_answer(
    session: &mut Session,
    play: &Play,
    before: Position,
    since: Instant,
) -> StepResult<Position> {
    let what = "the firmware made no legal move";
    let shown = await_change(session, play, (before, since), None, what)?;
    if !shown.follows(before) || shown.to_move().map(Mark::other) != play.firmware_plays {
        let diagnostic =
            Diagnostic::new("the board changed, but not by a move of the firmware's side");
        let (at, expected) = (session.instant(), Some(before));
        return Err(game_failure(
            session,
            play,
            "wrong-side",
            diagnostic,
            at,
            expected,
        ));
    }
    Ok(shown)
}

/// Fails if an illegal mark follows a legal move. The referee itself ignores such a mark.
pub(super) fn check_for_stray_marks(
    session: &mut Session,
    play: &Play,
    position: Position,
) -> StepResult {
    if position.is_finished() {
        return Ok(());
    }
    await_known_for(session, play, play.setup.max_scan_period)?;
    let (tracker, at) = (
        tracker(session, play),
        session.instant() + play.setup.max_scan_period,
    );
    let (board, known) = (tracker.boards.value_at(at), tracker.positions.value_at(at));
    for cell in (0..9).filter(|_| !known.is_finished()) {
        if let Shown::Mark(mark) = board.cells[cell]
            && known.cells()[cell] != Some(mark)
        {
            let diagnostic = Diagnostic::new(format!(
                "{mark} appeared on cell {}, which is no legal move",
                cell + 1
            ));
            return Err(game_failure(
                session,
                play,
                "stray-mark",
                diagnostic,
                at,
                Some(position),
            ));
        }
    }
    Ok(())
}

/// Fails with the first glitch up to `last`, if `counts` accepts its rule.
pub(super) fn check_for_glitch(
    session: &Session,
    play: &Play,
    last: Instant,
    counts: impl Fn(&str) -> bool,
) -> StepResult {
    match tracker(session, play).glitches.first() {
        Some(glitch) if glitch.at <= last && counts(glitch.rule) => {
            let diagnostic = Diagnostic::new(glitch.description);
            Err(game_failure(
                session,
                play,
                glitch.rule,
                diagnostic,
                glitch.at,
                None,
            ))
        }
        _ => Ok(()),
    }
}

/// Makes a failure that shows the board. `rule` names what the firmware did wrong.
pub(super) fn game_failure(
    session: &Session,
    play: &Play,
    rule: &'static str,
    diagnostic: Diagnostic,
    at: Instant,
    expected: Option<Position>,
) -> Box<Failure> {
    let referee = session.bench.parts.get(play.referee);
    let picture = expected.map(|position| referee.picture_of(position, &session.bench.parts));
    let board = Illustration {
        part: referee.setup.grid.index(),
        expected: picture,
    };
    session.failure(FailureKind::Rule(rule), diagnostic, at, vec![board])
}
