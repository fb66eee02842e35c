//! The screen's contents, derived from the state. The driver turns them into words.

use crate::turns::MOVE_CLOCK_MS;
use crate::{Console, Ending, Mode, Score, Side, State};

/// The status line of the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prompt {
    /// The menu is shown, and this side would start.
    Starts(Side),
    /// The menu is at replay, and the records hold no game.
    NothingToReplay,
    /// A game is in progress, and it is this side's turn.
    ToMove(Side),
    /// The game is over.
    Ended(Ending),
}

/// Everything on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Panel {
    /// The choice and its level.
    pub mode: Mode,
    /// The current puzzle's number, from 1.
    pub puzzle: u8,
    /// The status line: who starts, whose turn it is, or the result.
    pub prompt: Prompt,
    /// Seconds left for this move, rounded up. `None` with the clock off.
    pub clock: Option<u8>,
    /// Whether the cells work the menu now, so that the screen names them.
    pub is_menu: bool,
    /// Whether the buzzer is off.
    pub is_muted: bool,
    /// The number of positions that the firmware searched for its last move.
    pub searched: u16,
    /// The score of all counted games.
    pub score: Score,
    /// The last winner, and that side's wins in a row.
    pub streak: Option<(Side, u16)>,
}

impl Console {
    /// Returns the choice and its level.
    pub fn mode(&self) -> Mode {
        self.menu.mode()
    }

    /// Returns what the screen should say.
    pub fn panel(&self) -> Panel {
        let prompt = match self.state {
            State::ModeSelect | State::ResetDelay => self
                .starter()
                .map_or(Prompt::NothingToReplay, Prompt::Starts),
            State::GameOver(ending) => Prompt::Ended(ending),
            _ => Prompt::ToMove(self.game.to_move()),
        };
        let spent = if self.state == State::PlayerTurn {
            self.age()
        } else {
            0
        };
        let seconds = || MOVE_CLOCK_MS.saturating_sub(spent).div_ceil(1000) as u8;
        Panel {
            mode: self.mode(),
            puzzle: self.puzzle + 1,
            prompt,
            clock: self.menu.has_clock.then(seconds),
            is_menu: self.state == State::ModeSelect,
            is_muted: self.menu.is_muted,
            searched: self.mind.searched,
            score: self.records.score,
            streak: self
                .records
                .last_winner
                .map(|side| (side, self.records.streak)),
        }
    }
}
