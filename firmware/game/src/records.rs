//! The records of finished games. Every count stops at 65,535.

use crate::{Game, Side};

/// A tally of games by their outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    /// Games finished.
    pub games: u16,
    /// Wins for X.
    pub x: u16,
    /// Wins for O.
    pub o: u16,
    /// Draws.
    pub draws: u16,
}

impl Score {
    pub(crate) fn count(&mut self, winner: Option<Side>) {
        self.games = self.games.saturating_add(1);
        let count = match winner {
            Some(Side::X) => &mut self.x,
            Some(Side::O) => &mut self.o,
            None => &mut self.draws,
        };
        *count = count.saturating_add(1);
    }
}

/// The records that survive a power cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Records {
    /// The score of all counted games.
    pub score: Score,
    /// The side that won last, or `None` before any win.
    pub last_winner: Option<Side>,
    /// The last winner's wins in a row. A draw makes it 0.
    pub streak: u16,
    /// The last counted game. If its moves stop short of an outcome, the side to move lost on time.
    pub last_game: Game,
}

impl Default for Records {
    fn default() -> Self {
        Self {
            score: Score::default(),
            last_winner: None,
            streak: 0,
            last_game: Game::new(Side::X),
        }
    }
}

impl Records {
    /// Adds a finished game. `winner` is `None` for a draw.
    pub fn count(&mut self, game: &Game, winner: Option<Side>) {
        self.score.count(winner);
        self.streak = match winner {
            None => 0,
            _ if winner == self.last_winner => self.streak.saturating_add(1),
            _ => 1,
        };
        self.last_winner = winner.or(self.last_winner);
        self.last_game = *game;
    }
}
