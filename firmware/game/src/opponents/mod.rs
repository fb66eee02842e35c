//! The firmware's players, each in its own file.

mod beginner;
mod book;
mod cruel;
mod easy;
mod expert;
mod medium;
mod minimax;
mod shallow;
mod weights;

use crate::{Board, Cell, Random, Side};

/// One of the firmware's players.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Plays its first two moves at random, and the rest perfectly.
    Easy,
    /// Plays at random.
    Beginner,
    /// Plays perfectly half of the time.
    Medium,
    /// Looks two plies ahead.
    Shallow,
    /// Takes the free cell on the line whose marks weigh most.
    Weights,
    /// Never loses; wins as early and loses as late as it can.
    Expert,
    /// Never gives up a won position, and wins as late as it can.
    Cruel,
}

impl Level {
    /// All levels, in the menu's order.
    pub const ALL: [Self; 7] = [
        Self::Easy,
        Self::Beginner,
        Self::Medium,
        Self::Shallow,
        Self::Weights,
        Self::Expert,
        Self::Cruel,
    ];

    /// Chooses a free cell for `side` in an unfinished game. It returns `None` only on a full
    /// board.
    // Kept out of line so that it can be found in the image and timed.
    #[inline(never)]
    pub fn choose_move(self, board: Board, side: Side, mind: &mut Mind) -> Option<Cell> {
        mind.searched = 0;
        match self {
            Self::Easy => easy::choose(board, side, mind),
            Self::Beginner => beginner::choose(board, mind),
            Self::Medium => medium::choose(board, side, mind),
            Self::Shallow => shallow::choose(board, side, mind),
            Self::Weights => weights::choose(board, side, mind),
            Self::Expert => expert::choose(board, side, mind),
            Self::Cruel => cruel::choose(board, side, mind),
        }
    }
}

/// The state that a level needs besides the board: a random generator and a count of positions.
#[derive(Clone, Copy, Debug)]
pub struct Mind {
    pub(crate) random: Random,
    /// The number of positions searched for the last move. It is 0 for a book move or a random one.
    pub searched: u16,
}

impl Mind {
    /// Returns a `Mind` that has not searched yet.
    pub const fn new(random: Random) -> Self {
        Self {
            random,
            searched: 0,
        }
    }

    fn count_position(&mut self) {
        self.searched = self.searched.saturating_add(1);
    }
}
