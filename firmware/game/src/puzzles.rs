//! The puzzles: positions that X, to move, can win. Each is stored as the moves that lead to it,
//! with X first.

/// The number of moves in which X must win.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// X must win with the next move.
    WinInOne,
    /// X must win with its second move, against the best defence.
    WinInTwo,
}

/// The number of puzzles for each goal.
pub const COUNT: u8 = 4;

type Puzzles = [&'static [u8]; COUNT as usize];

const WIN_IN_ONE: Puzzles = [
    &[1, 4, 2, 5],
    &[5, 2, 7, 1],
    &[9, 5, 3, 7],
    &[1, 5, 8, 3, 7, 4],
];
const WIN_IN_TWO: Puzzles = [&[1, 2, 5, 9], &[1, 5, 9, 3], &[2, 1, 4, 9], &[8, 4, 3, 2]];

impl Goal {
    /// Returns the cell numbers that set up a puzzle. `index` counts from 0, and wraps.
    pub fn set_up(self, index: u8) -> &'static [u8] {
        let puzzles = match self {
            Self::WinInOne => &WIN_IN_ONE,
            Self::WinInTwo => &WIN_IN_TWO,
        };
        puzzles[usize::from(index % COUNT)]
    }

    /// Returns the number of moves, by both sides, from the set position to the win.
    pub const fn plies(self) -> usize {
        match self {
            Self::WinInOne => 1,
            Self::WinInTwo => 3,
        }
    }
}
