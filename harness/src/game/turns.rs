//! Plays the turns of a game: presses cells, and has the referee confirm each mark and each answer.

use avrig_config::diagnostic::{Diagnostic, Place};
use avrig_engine::bench::Bench;
use avrig_engine::session::{Session, StepResult};
use avrig_engine::verdict::{Failure, FailureKind};
use avrig_parts::history::Probe;
use avrig_parts::{Illustration, Part};
use avrig_sim::{Instant, Span};

use super::look_ahead::best_replies;
use super::play::Play;
use super::referee::Referee;
use super::rules::{Mark, Outcome, Position};

/// The result of a press, or of the wait for the firmware's opening.
pub(super) struct Turn {
    /// The position before the firmware's move.
    pub before_reply: Position,
    /// The position at the end of the turn.
    pub position: Position,
    /// The time from the last contact to the firmware's mark.
    pub reply: Option<Span>,
}

/// Runs a `play` step, and records the latency of each answer under `place`.
pub(super) fn play(session: &mut Session, play: &Play, place: Option<&Place>) -> StepResult {
    let mut turn = begin_play(session, play)?;

    let mut cells = play.cells.iter();
    loop {
        if let Some(time) = turn.reply {
            session.record_latency(
                place,
                || "the firmware's answer".to_owned(),
                Some(play.reply_within),
                time,
            );
        }
        match cells.next() {
            Some(&cell) => turn = play_cell(session, play, turn.position, cell)?,
            None => return Ok(()),
        }
    }
}

/// Does all that precedes the first press: finds the position, and waits for the firmware if it is
/// to move.
pub(super) fn begin_play(session: &mut Session, play: &Play) -> StepResult<Turn> {
    // A press of start takes a while to clear the board, and one of a cell to mark it.
    session.begin_input()?;
    let mut position = position_now(session, play)?;
    if position.is_finished() {
        session.begin_input()?;
        session
            .bench
            .with_part_mut(play.referee, Referee::begin_next_game);
        position = position_now(session, play)?;
    }
    check_opener(session, play, position)?;
    let mut turn = Turn {
        before_reply: position,
        position,
        reply: None,
    };
    if play.strict {
        let from = session.instant();
        session
            .bench
            .with_part_mut(play.referee, |referee, _| referee.glitches.watch_from(from));
    }
    if play.firmware_plays == Some(play.side_in(position)) {
        turn.position = await_answer(session, play, position)?;
        turn.reply = Some(session.instant() - session.last_contact());
    } else if position.mark_count() == 1 && position.opener() == play.firmware_plays {
        (turn.before_reply, turn.reply) = (
            Position::default(),
            opening_latency(session, play, position)?,
        );
    }
    if play.strict {
        check_for_stray_marks(session, play, turn.position)?;
    }
    judge_turn(session, play, turn)
}

/// Plays one cell and judges the turn.
pub(super) fn play_cell(
    session: &mut Session,
    play: &Play,
    before: Position,
    cell: usize,
) -> StepResult<Turn> {
    let turn = press_cell(session, play, before, cell);

    // A glitch is reported in place of any later failure, of which it is the cause.
    let failed_at = turn
        .as_ref()
        .err()
        .and_then(|failure| Some(failure.context.as_ref()?.at));
    let glitch = session.bench.parts.get(play.referee).glitches.first();
    match glitch.filter(|glitch| play.strict && glitch.at <= failed_at.unwrap_or(Instant::NEVER)) {
        Some(glitch) => Err(game_failure(
            session,
            play,
            glitch.rule,
            Diagnostic::new(&glitch.description),
            glitch.at,
            None,
        )),
        None => judge_turn(session, play, turn?),
    }
}

/// Presses a cell, and waits for its mark and for any answer.
fn press_cell(
    session: &mut Session,
    play: &Play,
    before: Position,
    cell: usize,
) -> StepResult<Turn> {
    let mark = play.side_in(before);
    let expected = before
        .after(cell, mark)
        .ok_or_else(|| cannot_play(session, play, before, cell))?;
    session.press(
        session.bench.parts.get(play.referee).buttons[cell],
        play.press,
    )?;
    let mut position = await_mark(session, play, before, expected, cell, mark)?;
    if play.firmware_plays.is_some() && position == expected && !position.is_finished() {
        position = await_answer(session, play, position)?;
    }
    let reply = (position != expected).then(|| session.instant() - session.last_contact());
    check_for_stray_marks(session, play, position)?;
    Ok(Turn {
        before_reply: expected,
        position,
        reply,
    })
}

/// Judges a turn by the keys `optimal`, `look-ahead` and `never`.
fn judge_turn(session: &Session, play: &Play, turn: Turn) -> StepResult<Turn> {
    let fail = |rule, diagnostic| {
        Err(game_failure(
            session,
            play,
            rule,
            diagnostic,
            session.instant(),
            None,
        ))
    };
    let reply = turn.position.marks_since(turn.before_reply).next();
    let reply = reply.filter(|_| turn.before_reply.mark_count() / 2 >= play.random_moves);
    if let Some((cell, side)) = reply.filter(|_| play.optimal) {
        let (before, after) = (turn.before_reply.value(), turn.position.value());
        if after.score_for(side) < before.score_for(side) {
            let word =
                |value: Outcome| ["lost", "drawn", "won"][(value.score_for(side) + 1) as usize];
            let keeps = |&cell: &usize| {
                turn.before_reply
                    .after(cell, side)
                    .is_some_and(|next| next.value() == before)
            };
            let better: Vec<String> = (0..9)
                .filter(keeps)
                .map(|cell| (cell + 1).to_string())
                .collect();
            let diagnostic = format!(
                "{side} on cell {} turned a {} position into a {} one",
                cell + 1,
                word(before),
                word(after)
            );
            return fail(
                "optimal",
                Diagnostic::new(diagnostic)
                    .note(format!("an optimal reply is cell {}", better.join(" or "))),
            );
        }
    }
    if let (Some((cell, side)), Some(plies)) = (reply, play.look_ahead) {
        let best = best_replies(turn.before_reply, side, plies);
        if !best.contains(&cell) {
            let best: Vec<String> = best.iter().map(|cell| (cell + 1).to_string()).collect();
            let diagnostic = Diagnostic::new(format!(
                "{side} on cell {} is not the best reply within `look-ahead: {plies}`",
                cell + 1
            ));
            let note = format!("cell {} wins sooner or loses later", best.join(" or "));
            return fail("look-ahead", diagnostic.note(note));
        }
    }
    match turn
        .position
        .outcome()
        .filter(|outcome| play.never.contains(outcome))
    {
        Some(_) => fail(
            "outcome",
            Diagnostic::new(format!(
                "a game must never end in `{}`, but this one did",
                turn.position.status().name()
            )),
        ),
        None => Ok(turn),
    }
}

/// Fails if the game was opened by another side than `first` names.
fn check_opener(session: &Session, play: &Play, position: Position) -> StepResult {
    match (play.first, position.opener()) {
        (Some(first), Some(opener)) if first != opener => {
            let diagnostic = Diagnostic::new(format!("{first} was to start, but {opener} has"));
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

/// Fails if an illegal mark follows a legal move. The referee itself ignores such a mark.
fn check_for_stray_marks(session: &mut Session, play: &Play, position: Position) -> StepResult {
    if position.is_finished() {
        return Ok(());
    }
    let scan_period = session.bench.parts.get(play.referee).max_scan_period;
    session.await_known_for(scan_period, |bench| {
        bench.parts.get(play.referee).unknown_from(bench.view())
    })?;
    let (parts, at) = (&session.bench.parts, session.instant() + scan_period);
    match parts.get(play.referee).stray_mark(parts, at) {
        Some((cell, mark)) => {
            let diagnostic = Diagnostic::new(format!(
                "{mark} appeared on cell {}, which is no legal move",
                cell + 1
            ));
            Err(game_failure(
                session,
                play,
                "stray-mark",
                diagnostic,
                at,
                Some(position),
            ))
        }
        None => Ok(()),
    }
}

/// Returns the referee's position at the session's instant.
fn position_now(session: &mut Session, play: &Play) -> StepResult<Position> {
    session.await_known(|bench| bench.parts.get(play.referee).unknown_from(bench.view()))?;
    Ok(session
        .bench
        .parts
        .get(play.referee)
        .positions()
        .value_at(session.instant()))
}

/// Returns a probe for whether the referee's position is any other than `from`.
fn differs_from(play: &Play, from: Position) -> impl Fn(&Bench, Instant) -> Probe + Copy {
    move |bench, at| {
        let referee = bench.parts.get(play.referee);
        Probe::of(
            referee.positions(),
            at,
            referee.unknown_from(bench.view()),
            |position| position != from,
        )
    }
}

/// Waits for any other position than `from`, and makes that moment the session's instant.
///
/// The time limit counts from the last contact. `wanted` and `what` go into the failure if it is
/// missed.
fn await_change(
    session: &mut Session,
    play: &Play,
    from: Position,
    wanted: Option<Position>,
    what: &str,
) -> StepResult<Position> {
    let changed = differs_from(play, from);
    let deadline = session.last_contact() + play.reply_within;
    match session.scan(session.instant(), deadline, true, changed)? {
        Some(at) => {
            session.set_instant(at);
            position_now(session, play)
        }
        None => {
            let diagnostic = Diagnostic::new(format!(
                "{what} within {}",
                session.show_span(play.reply_within)
            ));
            let failure = game_failure(
                session,
                play,
                "no-move",
                diagnostic,
                deadline.max(session.instant()),
                wanted,
            );
            Err(session.with_lateness(failure, session.last_contact(), deadline, changed))
        }
    }
}

/// Waits for the pressed cell's mark. Returns `expected`, or the position after the firmware's
/// answer if that appeared with it.
fn await_mark(
    session: &mut Session,
    play: &Play,
    before: Position,
    expected: Position,
    cell: usize,
    mark: Mark,
) -> StepResult<Position> {
    let number = cell + 1;
    let mut shown = await_change(
        session,
        play,
        before,
        Some(expected),
        &format!("cell {number} was pressed, but no legal move appeared"),
    )?;
    if shown != expected && before.mark_count() == 0 {
        shown = after_one_scan(session, play, shown)?;
    }
    let is_answered = play.firmware_plays.is_some() && shown.follows(expected);
    if shown == expected || is_answered {
        return Ok(shown);
    }
    let mut diagnostic = Diagnostic::new(format!(
        "cell {number} was pressed, but the next move was not {mark} on cell {number}"
    ));
    if shown.mark_count() == 1 && shown.to_move() == Some(mark) {
        diagnostic = diagnostic.help("if the other side is meant to start, say so with `first`");
    } else if play.firmware_plays.is_none() && shown.mark_count() > 1 {
        diagnostic =
            diagnostic.help("if the firmware is meant to answer, say so with `firmware-plays`");
    }
    Err(game_failure(
        session,
        play,
        "wrong-move",
        diagnostic,
        session.instant(),
        Some(expected),
    ))
}

/// Returns the next position if one appears within a scan of the board, and otherwise `shown`.
///
/// What looks like the wrong side's opening may be an answer that was scanned first.
fn after_one_scan(session: &mut Session, play: &Play, shown: Position) -> StepResult<Position> {
    let last =
        session.instant() + session.bench.parts.get(play.referee).max_scan_period - Span::CYCLE;
    if let Some(at) = session.scan(session.instant(), last, true, differs_from(play, shown))? {
        session.set_instant(at);
        return position_now(session, play);
    }
    Ok(shown)
}

/// Waits for one legal move of the firmware's side, and returns the position after it.
fn await_answer(session: &mut Session, play: &Play, before: Position) -> StepResult<Position> {
    let shown = await_change(
        session,
        play,
        before,
        None,
        "the firmware made no legal move",
    )?;
    if !shown.follows(before) || shown.to_move().map(Mark::other) != play.firmware_plays {
        let diagnostic =
            Diagnostic::new("the board changed, but not by a move of the firmware's side");
        return Err(game_failure(
            session,
            play,
            "wrong-side",
            diagnostic,
            session.instant(),
            Some(before),
        ));
    }
    Ok(shown)
}

/// Returns how long the firmware took for an opening that is already on the board, and fails if
/// that was too long.
fn opening_latency(
    session: &mut Session,
    play: &Play,
    position: Position,
) -> StepResult<Option<Span>> {
    let positions = session.bench.parts.get(play.referee).positions();
    let opened = positions
        .back_from(session.instant())
        .next()
        .map_or(session.instant(), |change| change.0);
    if opened < session.last_contact() {
        // The opening answered an earlier press, whose time is no longer known.
        return Ok(None);
    }
    if opened - session.last_contact() > play.reply_within {
        let diagnostic = Diagnostic::new(format!(
            "the firmware opened after {}, which is {} too late",
            session.show_span(opened - session.last_contact()),
            session.show_span(opened - (session.last_contact() + play.reply_within)),
        ));
        return Err(game_failure(
            session,
            play,
            "late-opening",
            diagnostic,
            opened,
            Some(position),
        ));
    }
    Ok(Some(opened - session.last_contact()))
}

/// Makes the failure for a cell that is taken, or for a game that is over.
fn cannot_play(session: &Session, play: &Play, position: Position, cell: usize) -> Box<Failure> {
    let why = match position.cells()[cell] {
        Some(mark) if !position.is_finished() => format!("{mark} has taken it"),
        _ => format!("the game is over: {}", position.status().name()),
    };
    let diagnostic = Diagnostic::new(format!("cell {} cannot be played, because {why}", cell + 1));
    game_failure(
        session,
        play,
        "unplayable-cell",
        diagnostic,
        session.instant(),
        None,
    )
}

/// Makes a failure that shows the board. `rule` names what the firmware did wrong.
fn game_failure(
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
        part: referee.grid.index(),
        expected: picture,
    };
    session.failure(FailureKind::Rule(rule), diagnostic, at, vec![board])
}
