//! The course of a game: who moves and when, and what its end changes.

use crate::sound::Tune;
use crate::{Cell, Cells, Console, Ending, Event, Game, Level, Millis, Mode, Side, State, puzzles};

/// The time for which the board stays dark as a game begins. The counter is read at some point
/// within a millisecond, so a full 100 ms takes 101 counts.
const OPENING_DARK_MS: u16 = 101;
/// The pause between the moves of a duel or a replay, so that a person can follow them.
const WATCHED_MOVE_MS: u16 = 500;
pub(crate) const MOVE_CLOCK_MS: u16 = 10_000;

/// The source of the next move.
enum Mover {
    Person,
    Level(Level),
    /// The next move of a replay or of a puzzle's set-up. It is `None` where a replayed game was
    /// lost on time.
    Script(Option<Cell>),
}

impl Console {
    pub(crate) fn begin_game(&mut self, now: Millis) {
        let Some(starter) = self.starter() else {
            return self.refuse(now);
        };
        (self.game, self.fading) = (Game::new(starter), Cells::NONE);
        self.play(Tune::PRESS, now);
        self.begin_turn(now);
    }

    /// Returns the side that would open, or `None` if there is nothing to replay.
    pub(crate) fn starter(&self) -> Option<Side> {
        match self.menu.mode() {
            Mode::Puzzle(_) => Some(Side::X),
            Mode::Replay => {
                (self.records.score.games > 0).then(|| self.records.last_game.starter())
            }
            _ => Some(self.menu.starter),
        }
    }

    pub(crate) fn take_persons_move(&mut self, cell: Cell, now: Millis) {
        if self.game.moves().is_empty() && now.since(self.since) < OPENING_DARK_MS {
            return;
        }
        self.play(Tune::PRESS, now);
        self.place(cell, now);
        // Check for a win at once, so that a second press in the same millisecond belongs to the
        // next turn.
        if self.state == State::CheckWin {
            self.check_win(now);
        }
    }

    pub(crate) const fn is_out_of_time(&self, elapsed: u16) -> bool {
        self.menu.has_clock && elapsed >= MOVE_CLOCK_MS
    }

    pub(crate) fn lose_on_time(&mut self, now: Millis) {
        self.end(Ending::OnTime(self.game.to_move().other()), now);
    }

    /// Returns how long the firmware waits before it moves.
    pub(crate) fn pause(&self) -> u16 {
        match self.mover() {
            _ if self.menu.mode().is_watched() => WATCHED_MOVE_MS,
            Mover::Level(_) if !self.game.moves().is_empty() => 0,
            _ => OPENING_DARK_MS,
        }
    }

    #[inline(never)]
    pub(crate) fn think(&mut self, now: Millis) {
        let (board, side) = (self.game.board(), self.game.to_move());
        let chosen = match self.mover() {
            Mover::Level(level) => level.choose_move(board, side, &mut self.mind),
            Mover::Script(cell) => cell,
            Mover::Person => None,
        };
        match chosen.filter(|&cell| board.free().contains(cell)) {
            Some(cell) => self.enter(State::AiMove(cell), now),
            None => self.lose_on_time(now),
        }
    }

    pub(crate) fn place(&mut self, cell: Cell, now: Millis) {
        let side = self.game.to_move();
        if self.game.play(cell).is_none() {
            return self.refuse(now);
        }
        if let Some(marked_at) = self.marked_at.get_mut(usize::from(cell.number() - 1)) {
            (*marked_at, self.fading) = (now, self.fading | cell);
        }
        self.events.push(Event::Moved(side, cell));
        self.enter(State::CheckWin, now);
    }

    pub(crate) fn check_win(&mut self, now: Millis) {
        let moves = self.game.moves().len();
        match (self.game.board().outcome(), self.menu.mode()) {
            (Some(outcome), _) => self.end(Ending::Played(outcome), now),
            (None, Mode::Puzzle(goal))
                if moves == goal.set_up(self.puzzle).len() + goal.plies() =>
            {
                self.end(Ending::Missed, now);
            }
            (None, _) => self.begin_turn(now),
        }
    }

    fn mover(&self) -> Mover {
        let next_of = |script: &[u8]| Cell::numbered(*script.get(self.game.moves().len())?);
        match (self.menu.mode(), self.game.to_move()) {
            (Mode::Replay, _) => Mover::Script(next_of(self.records.last_game.moves())),
            (Mode::Puzzle(goal), side) => match (next_of(goal.set_up(self.puzzle)), side) {
                (Some(cell), _) => Mover::Script(Some(cell)),
                (None, Side::X) => Mover::Person,
                (None, Side::O) => Mover::Level(Level::Expert),
            },
            (Mode::Duel(level, _), Side::X)
            | (Mode::Duel(_, level) | Mode::Against(level), Side::O) => Mover::Level(level),
            (Mode::Against(_), Side::X) | (Mode::TwoPeople, _) => Mover::Person,
        }
    }

    fn begin_turn(&mut self, now: Millis) {
        match self.mover() {
            Mover::Person => self.enter(State::PlayerTurn, now),
            _ => self.enter(State::AiThinking, now),
        }
    }

    fn end(&mut self, ending: Ending, now: Millis) {
        let (mode, winner) = (self.menu.mode(), ending.winner());
        match mode {
            Mode::Against(_) | Mode::TwoPeople => self.records.count(&self.game, winner),
            Mode::Duel(..) => self.duel.count(winner),
            Mode::Puzzle(_) if winner == Some(Side::X) => {
                self.puzzle = (self.puzzle + 1) % puzzles::COUNT;
            }
            Mode::Puzzle(_) | Mode::Replay => {}
        }
        if !matches!(mode, Mode::Puzzle(_) | Mode::Replay) {
            self.menu.starter = self.menu.starter.other();
        }
        let tune = match (winner, mode) {
            (None, _) => Tune::DRAW,
            (Some(Side::O), Mode::Against(_) | Mode::Puzzle(_)) => Tune::LOSS,
            (Some(_), _) => Tune::WIN,
        };
        self.play(tune, now);
        self.events.push(Event::Ended(ending));
        self.enter(State::GameOver(ending), now);
    }
}
