//! Begins a game: waits out a start animation, and finds out which side opens.

use avrig_config::diagnostic::Diagnostic;
use avrig_config::units;
use avrig_engine::session::{Session, StepResult};
use avrig_engine::verdict::{Failure, FailureKind};
use avrig_sim::{Instant, Span};

use super::play::{First, Play};
use super::referee::Referee;
use super::rules::{Position, Turn};
use super::watch::{
    await_answer, check_for_stray_marks, differs_from, game_failure, latency, position_now, tell,
    tracker,
};

/// The longest start animation.
const MAX_ANIMATION_MS: u64 = 60_000;
/// The number of changes of the board that one move and its answer cannot explain.
const CHANGES_OF_AN_ANIMATION: usize = 4;

/// Finds the position, and waits for the firmware if it is to move. Returns the turn that this
/// makes, and how long the firmware took for it.
pub(super) fn await_first_turn(
    session: &mut Session,
    play: &Play,
) -> StepResult<(Turn, Option<Span>)> {
    // A press of start takes a while to clear the board, and one of a cell to mark it.
    session.begin_input()?;
    let (mut before, mut since) = (position_now(session, play)?, session.last_contact());
    let is_under_way = tracker(session, play).is_played && !before.is_finished();
    if let Some(stillness) = play.setup.settle.filter(|_| !is_under_way) {
        before = await_still_board(session, play, stillness)?;
        since = session.instant();
    } else if before.is_finished() {
        before = begin_next_game(session, play)?;
    }
    check_opener(session, play, before)?;
    let from = session.instant();
    tell(session, play, |tracker| tracker.glitches.watch_from(from));

    let (mut position, mut reply) = (before, None);
    if play.firmware_plays == Some(play.side_in(before)) || opens_after_all(session, play, before)?
    {
        position = await_answer(session, play, before, since)?;
        reply = latency(session, play, since);
    } else if position.mark_count() == 1 && position.opener() == play.firmware_plays {
        before = Position::default();
        if play.setup.settle.is_none() {
            reply = opening_latency(session, play, position, since)?;
        }
    }
    if play.strict {
        check_for_stray_marks(session, play, position)?;
    }
    let before_reply = before;
    Ok((
        Turn {
            before_reply,
            position,
        },
        reply,
    ))
}

/// Has the referee forget the game so far, and returns the position that the board then shows.
fn begin_next_game(session: &mut Session, play: &Play) -> StepResult<Position> {
    session.begin_input()?;
    (session.bench).with_part_mut(play.referee, Referee::begin_next_game);
    position_now(session, play)
}

/// Waits until the board has been still for `stillness`, and returns its position, which must be
/// the start of a game.
fn await_still_board(session: &mut Session, play: &Play, stillness: Span) -> StepResult<Position> {
    let (began, longest) = (
        session.instant(),
        units::millis(MAX_ANIMATION_MS, session.bench.clock()),
    );
    let fail = |session: &Session, diagnostic| {
        Err(game_failure(
            session,
            play,
            "no-start",
            diagnostic,
            session.instant(),
            None,
        ))
    };
    loop {
        position_now(session, play)?;
        let stirred = tracker(session, play).stirred_at.max(began);
        if stirred + stillness <= session.instant() {
            break;
        }
        if stirred > began + longest {
            let diagnostic = Diagnostic::new(format!(
                "the board was not still for {} within {}",
                session.show_span(stillness),
                session.show_span(longest)
            ));
            let help =
                "if the animation goes on until a button is pressed, press that before this step";
            return fail(session, diagnostic.help(help));
        }
        session.advance_to(stirred + stillness)?;
    }
    let position = begin_next_game(session, play)?;
    let board = tracker(session, play).boards.value_at(session.instant());
    let is_opening = position.mark_count() == 1 && position.opener() == play.firmware_plays;
    if board.marks(position) != Some(position.cells()) || (position.mark_count() > 0 && !is_opening)
    {
        let diagnostic = Diagnostic::new(
            "the board is still, but does not show the start of a game",
        )
        .help(
            "make `settle` longer than any pause in the animation, and make every move with `play`",
        );
        return fail(session, diagnostic);
    }
    Ok(position)
}

/// Under `first: either`, gives the firmware its time to open. Returns whether the board changed.
fn opens_after_all(session: &mut Session, play: &Play, position: Position) -> StepResult<bool> {
    let may_open = play.first == Some(First::Either) && play.firmware_plays.is_some();
    if !may_open || position.mark_count() > 0 {
        return Ok(false);
    }
    let last = session.instant() + play.reply_within + play.setup.palette.lag();
    let changed = session.scan(session.instant(), last, true, differs_from(play, position))?;
    session.set_instant(changed.unwrap_or(last));
    Ok(changed.is_some())
}

/// Fails if the game was opened by another side than `first` names.
fn check_opener(session: &Session, play: &Play, position: Position) -> StepResult {
    match (play.first, position.opener()) {
        (Some(First::Side(first)), Some(opener)) if first != opener => {
            let diagnostic = Diagnostic::new(format!("{first} was to start, but {opener} has"))
                .help("if either side may start, write `first: either`");
            Err(game_failure(
                session,
                play,
                "opener",
                diagnostic,
                session.instant(),
                None,
            ))
        }
        _ => Ok(()),
    }
}

/// Returns how long the firmware took for an opening that is already on the board, and fails if
/// that was too long. An opening that answered an earlier press has no known time.
fn opening_latency(
    session: &Session,
    play: &Play,
    position: Position,
    since: Instant,
) -> StepResult<Option<Span>> {
    match latency(session, play, since) {
        Some(time) if time > play.reply_within => {
            let diagnostic = Diagnostic::new(format!(
                "the firmware opened after {}, which is {} too late",
                session.show_span(time),
                session.show_span(since + time - (since + play.reply_within)),
            ));
            let (at, expected) = (since + time, Some(position));
            Err(game_failure(
                session,
                play,
                "late-opening",
                diagnostic,
                at,
                expected,
            ))
        }
        time => Ok(time),
    }
}

/// Adds advice to the failure of a game's first move, if the board may have been showing an
/// animation.
pub(super) fn suggest_settle(
    session: &Session,
    play: &Play,
    before: Position,
    failure: Box<Failure>,
) -> Box<Failure> {
    let changes = tracker(session, play).boards.back_from(session.bench.now());
    let is_likely = matches!(failure.kind, FailureKind::Rule(_))
        && play.setup.settle.is_none()
        && before.mark_count() <= 1
        && changes.count() > CHANGES_OF_AN_ANIMATION;
    let note = "if the board starts with an animation, give the referee `settle` in the rig";
    match is_likely {
        true => failure.amend(|diagnostic| diagnostic.note(note)),
        false => failure,
    }
}
