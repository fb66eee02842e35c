//! The `play` step: presses cells, and has the referee confirm each mark and each answer.

use avrig_config::diagnostic::{Diagnostic, Place};
use avrig_sim::{Instant, Span};

use super::{Judged, Session, Sight};
use crate::bench::Bench;
use crate::condition::Probe;
use crate::parts::{Mark, Outcome, Part, Position, Referee};
use crate::scenario::Play;
use crate::verdict::Failure;

fn differs_from(play: &Play, from: Position) -> impl Fn(&Bench, Instant) -> Probe + Copy {
    move |bench, at| {
        let referee = bench.parts.get(play.referee);
        Probe::of(
            referee.positions(),
            at,
            referee.unknown_from(bench),
            |position| position != from,
        )
    }
}

/// What came of a press, or of the wait for an opening.
pub(crate) struct Turn {
    pub before_reply: Position,
    pub position: Position,
    /// From the last contact to the firmware's mark.
    pub reply: Option<Span>,
}

impl Session {
    pub(super) fn play(&mut self, play: &Play, place: Option<&Place>) -> Judged {
        let mut turn = self.begin_play(play)?;
        self.progress.sight = Sight::Firmware;
        let mut cells = play.cells.iter();
        loop {
            if let Some(time) = turn.reply {
                self.record_latency(
                    place,
                    || "the firmware's answer".to_owned(),
                    Some(play.reply_within),
                    time,
                );
            }
            match cells.next() {
                Some(&cell) => turn = self.play_cell(play, turn.position, cell)?,
                None => return Ok(()),
            }
        }
    }

    /// Up to the first press.
    pub fn begin_play(&mut self, play: &Play) -> Judged<Turn> {
        // A press of start takes a while to clear the board, and one of a cell to mark it.
        self.begin_input()?;
        let mut position = self.position(play)?;
        if position.is_finished() {
            self.begin_input()?;
            self.bench.operate(play.referee, Referee::begin_next_game);
            position = self.position(play)?;
        }
        self.check_opener(play, position)?;
        let mut turn = Turn {
            before_reply: position,
            position,
            reply: None,
        };
        if play.strict {
            let from = self.progress.instant;
            self.bench.operate(play.referee, |referee, _| {
                referee.blemishes.watch_from(from)
            });
        }
        if play.firmware_plays == Some(play.side_in(position)) {
            turn.position = self.await_answer(play, position)?;
            turn.reply = Some(self.progress.instant - self.progress.last_contact);
        } else if position.marks() == 1 && position.opener() == play.firmware_plays {
            (turn.before_reply, turn.reply) =
                (Position::default(), self.time_opening(play, position)?);
        }
        if play.strict {
            self.check_for_stray_marks(play, turn.position)?;
        }
        self.judge_turn(play, turn)
    }

    pub fn play_cell(&mut self, play: &Play, before: Position, cell: usize) -> Judged<Turn> {
        let turn = self.press_cell(play, before, cell);
        self.progress.fresh_input = None;
        // A blemish is the cause of whatever came after it.
        let failed_at = turn
            .as_ref()
            .err()
            .and_then(|failure| Some(failure.scene.as_ref()?.at));
        let blemish = self.bench.parts.get(play.referee).blemishes.first();
        match blemish
            .filter(|blemish| play.strict && blemish.0 <= failed_at.unwrap_or(Instant::NEVER))
        {
            Some((at, what)) => Err(self.game_failure(play, Diagnostic::new(what), *at, None)),
            None => self.judge_turn(play, turn?),
        }
    }

    fn press_cell(&mut self, play: &Play, before: Position, cell: usize) -> Judged<Turn> {
        let mark = play.side_in(before);
        let expected = before
            .after(cell, mark)
            .ok_or_else(|| self.cannot_play(play, before, cell))?;
        self.press(self.bench.parts.get(play.referee).buttons[cell], play.press)?;
        let mut position = self.await_mark(play, before, expected, cell, mark)?;
        if play.firmware_plays.is_some() && position == expected && !position.is_finished() {
            position = self.await_answer(play, position)?;
        }
        let reply =
            (position != expected).then(|| self.progress.instant - self.progress.last_contact);
        self.check_for_stray_marks(play, position)?;
        Ok(Turn {
            before_reply: expected,
            position,
            reply,
        })
    }

    /// By `optimal` and `never`.
    fn judge_turn(&self, play: &Play, turn: Turn) -> Judged<Turn> {
        let fail = |said| Err(self.game_failure(play, said, self.progress.instant, None));
        if let Some((cell, side)) = turn
            .position
            .marks_since(turn.before_reply)
            .next()
            .filter(|_| play.optimal)
        {
            let (before, after) = (turn.before_reply.value(), turn.position.value());
            if after.worth_to(side) < before.worth_to(side) {
                let word =
                    |value: Outcome| ["lost", "drawn", "won"][(value.worth_to(side) + 1) as usize];
                let keeps = |&cell: &usize| {
                    turn.before_reply
                        .after(cell, side)
                        .is_some_and(|next| next.value() == before)
                };
                let better: Vec<String> = (0..9)
                    .filter(keeps)
                    .map(|cell| (cell + 1).to_string())
                    .collect();
                let said = format!(
                    "{side} on cell {} turned a {} position into a {} one",
                    cell + 1,
                    word(before),
                    word(after)
                );
                return fail(
                    Diagnostic::new(said)
                        .note(format!("an optimal reply is cell {}", better.join(" or "))),
                );
            }
        }
        match turn
            .position
            .outcome()
            .filter(|outcome| play.never.contains(outcome))
        {
            Some(_) => fail(Diagnostic::new(format!(
                "a game must never end in `{}`, but this one did",
                turn.position.status().name()
            ))),
            None => Ok(turn),
        }
    }

    fn check_opener(&self, play: &Play, position: Position) -> Judged {
        match (play.first, position.opener()) {
            (Some(first), Some(opener)) if first != opener => {
                let said = Diagnostic::new(format!("{first} was to start, but {opener} has"));
                Err(self.game_failure(play, said, self.progress.instant, None))
            }
            _ => Ok(()),
        }
    }

    /// The referee passes over an illegal mark, so one that follows a legal move is looked for here.
    fn check_for_stray_marks(&mut self, play: &Play, position: Position) -> Judged {
        if position.is_finished() {
            return Ok(());
        }
        let scan = self.bench.parts.get(play.referee).scan;
        self.await_hindsight_of(scan, |bench| {
            bench.parts.get(play.referee).unknown_from(bench)
        })?;
        let (parts, at) = (&self.bench.parts, self.progress.instant + scan);
        match parts.get(play.referee).stray_mark(parts, at) {
            Some((cell, mark)) => {
                let said = Diagnostic::new(format!(
                    "{mark} appeared on cell {}, which is no legal move",
                    cell + 1
                ));
                Err(self.game_failure(play, said, at, Some(position)))
            }
            None => Ok(()),
        }
    }

    /// The referee's position at the session's instant.
    fn position(&mut self, play: &Play) -> Judged<Position> {
        self.await_hindsight(|bench| bench.parts.get(play.referee).unknown_from(bench))?;
        Ok(self
            .bench
            .parts
            .get(play.referee)
            .positions()
            .value_at(self.progress.instant))
    }

    /// Waits, from the last contact on, for any other position, and makes that moment the instant.
    fn await_change(
        &mut self,
        play: &Play,
        from: Position,
        wanted: Option<Position>,
        what: &str,
    ) -> Judged<Position> {
        let changed = differs_from(play, from);
        let deadline = self.progress.last_contact + play.reply_within;
        match self.scan(self.progress.instant, deadline, true, changed)? {
            Some(at) => {
                self.progress.instant = at;
                self.position(play)
            }
            None => {
                let said = Diagnostic::new(format!(
                    "{what} within {}",
                    self.show_span(play.reply_within)
                ));
                let failure =
                    self.game_failure(play, said, deadline.max(self.progress.instant), wanted);
                Err(self.with_lateness(failure, self.progress.last_contact, deadline, changed))
            }
        }
    }

    fn await_mark(
        &mut self,
        play: &Play,
        before: Position,
        expected: Position,
        cell: usize,
        mark: Mark,
    ) -> Judged<Position> {
        let number = cell + 1;
        let mut shown = self.await_change(
            play,
            before,
            Some(expected),
            &format!("cell {number} was pressed, but no legal move appeared"),
        )?;
        if shown != expected && before.marks() == 0 {
            shown = self.after_one_scan(play, shown)?;
        }
        let is_answered = play.firmware_plays.is_some() && shown.follows(expected);
        if shown == expected || is_answered {
            return Ok(shown);
        }
        let mut said = Diagnostic::new(format!(
            "cell {number} was pressed, but the next move was not {mark} on cell {number}"
        ));
        if shown.marks() == 1 && shown.to_move() == Some(mark) {
            said = said.help("if the other side is meant to start, say so with `first`");
        } else if play.firmware_plays.is_none() && shown.marks() > 1 {
            said = said.help("if the firmware is meant to answer, say so with `firmware-plays`");
        }
        Err(self.game_failure(play, said, self.progress.instant, Some(expected)))
    }

    /// What looks like the wrong side's opening may be an answer that was scanned first.
    fn after_one_scan(&mut self, play: &Play, shown: Position) -> Judged<Position> {
        let last = self.progress.instant + self.bench.parts.get(play.referee).scan - Span::CYCLE;
        if let Some(at) = self.scan(self.progress.instant, last, true, differs_from(play, shown))? {
            self.progress.instant = at;
            return self.position(play);
        }
        Ok(shown)
    }

    fn await_answer(&mut self, play: &Play, before: Position) -> Judged<Position> {
        let shown = self.await_change(play, before, None, "the firmware made no legal move")?;
        if !shown.follows(before) || shown.to_move().map(Mark::other) != play.firmware_plays {
            let said =
                Diagnostic::new("the board changed, but not by a move of the firmware's side");
            return Err(self.game_failure(play, said, self.progress.instant, Some(before)));
        }
        Ok(shown)
    }

    /// An opening that is already on the board must have been in time too.
    fn time_opening(&mut self, play: &Play, position: Position) -> Judged<Option<Span>> {
        let positions = self.bench.parts.get(play.referee).positions();
        let opened = positions
            .back_from(self.progress.instant)
            .next()
            .map_or(self.progress.instant, |change| change.0);
        if opened < self.progress.last_contact {
            // It answered an earlier press, of which the time is lost.
            return Ok(None);
        }
        if opened - self.progress.last_contact > play.reply_within {
            let said = Diagnostic::new(format!(
                "the firmware opened after {}, which is {} too late",
                self.show_span(opened - self.progress.last_contact),
                self.show_span(opened - (self.progress.last_contact + play.reply_within)),
            ));
            return Err(self.game_failure(play, said, opened, Some(position)));
        }
        Ok(Some(opened - self.progress.last_contact))
    }

    fn cannot_play(&self, play: &Play, position: Position, cell: usize) -> Box<Failure> {
        let why = match position.cells()[cell] {
            Some(mark) if !position.is_finished() => format!("{mark} has taken it"),
            _ => format!("the game is over: {}", position.status().name()),
        };
        let said = Diagnostic::new(format!("cell {} cannot be played, because {why}", cell + 1));
        self.game_failure(play, said, self.progress.instant, None)
    }

    fn game_failure(
        &self,
        play: &Play,
        said: Diagnostic,
        at: Instant,
        expected: Option<Position>,
    ) -> Box<Failure> {
        let referee = self.bench.parts.get(play.referee);
        let picture = expected.map(|position| referee.picture_of(position, &self.bench.parts));
        self.failure(said, at, vec![(referee.grid, picture)])
    }
}
