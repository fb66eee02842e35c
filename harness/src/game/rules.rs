//! The rules of tic-tac-toe, and a solver. They share no code with any firmware, whose mistakes
//! they must catch.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

#[rustfmt::skip]
const WINNING_LINES: [[usize; 3]; 8] = [
    [0, 1, 2], [3, 4, 5], [6, 7, 8],
    [0, 3, 6], [1, 4, 7], [2, 5, 8],
    [0, 4, 8], [2, 4, 6],
];

/// A side, and the mark that it puts on a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Mark {
    X,
    O,
}

impl Mark {
    /// The sides by their names in scenarios.
    pub const NAMED: [(&'static str, Self); 2] = [("X", Self::X), ("O", Self::O)];

    pub fn other(self) -> Self {
        match self {
            Self::X => Self::O,
            Self::O => Self::X,
        }
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:?}")
    }
}

/// Whether a game is still going on, or how it has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Playing,
    Won(Mark),
    Drawn,
}

impl Status {
    /// The statuses by their names in scenarios.
    pub const NAMED: [(&'static str, Self); 4] = [
        ("playing", Self::Playing),
        ("X wins", Self::Won(Mark::X)),
        ("O wins", Self::Won(Mark::O)),
        ("draw", Self::Drawn),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED
            .iter()
            .find(|named| named.1 == self)
            .map_or("", |named| named.0)
    }
}

/// The result of a finished game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    XWins,
    OWins,
    Draw,
}

impl Outcome {
    /// The outcomes by their names in scenarios.
    pub const NAMED: [(&'static str, Self); 3] = [
        ("X wins", Self::XWins),
        ("O wins", Self::OWins),
        ("draw", Self::Draw),
    ];

    /// Returns 1 if `side` wins, 0 for a draw and -1 if it loses.
    pub fn score_for(self, side: Mark) -> i8 {
        let to_x = [1, -1, 0][self as usize];
        if side == Mark::X { to_x } else { -to_x }
    }
}

/// A position that was reached by legal moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Position {
    cells: [Option<Mark>; 9],
    /// The side to move. It is `None` on the empty board, where either side may start.
    to_move: Option<Mark>,
}

impl Position {
    pub fn cells(self) -> [Option<Mark>; 9] {
        self.cells
    }

    pub fn to_move(self) -> Option<Mark> {
        self.to_move
    }

    /// Returns the side that made the first move, or `None` on the empty board.
    pub fn opener(self) -> Option<Mark> {
        let to_move = self.to_move?;
        Some(if self.mark_count().is_multiple_of(2) {
            to_move
        } else {
            to_move.other()
        })
    }

    /// Returns whether each mark of this position is in `other` too.
    pub fn is_subset_of(self, other: Self) -> bool {
        (0..9).all(|cell| self.cells[cell].is_none() || self.cells[cell] == other.cells[cell])
    }

    pub fn mark_count(self) -> usize {
        self.cells.iter().flatten().count()
    }

    /// Returns whether exactly one move leads here from `earlier`.
    pub fn follows(self, earlier: Self) -> bool {
        self.mark_count() == earlier.mark_count() + 1
            && earlier.leading_to(self.cells) == Some(self)
    }

    pub fn status(self) -> Status {
        let owner = |line: [usize; 3]| {
            self.cells[line[0]]
                .filter(|&mark| line.iter().all(|&cell| self.cells[cell] == Some(mark)))
        };
        match WINNING_LINES.into_iter().find_map(owner) {
            Some(mark) => Status::Won(mark),
            None if self.cells.contains(&None) => Status::Playing,
            None => Status::Drawn,
        }
    }

    /// Returns how the game has ended, or `None` if it is still going on.
    pub fn outcome(self) -> Option<Outcome> {
        match self.status() {
            Status::Playing => None,
            Status::Won(Mark::X) => Some(Outcome::XWins),
            Status::Won(Mark::O) => Some(Outcome::OWins),
            Status::Drawn => Some(Outcome::Draw),
        }
    }

    /// Returns how the game ends if both sides play their best.
    pub fn value(self) -> Outcome {
        let to_move = self.to_move.or(Some(Mark::X));
        SOLVED[&Self { to_move, ..self }]
    }

    /// Lists the marks that `earlier` lacks, each with its cell.
    pub fn marks_since(self, earlier: Self) -> impl Iterator<Item = (usize, Mark)> {
        (0..9).filter_map(move |cell| {
            Some((
                cell,
                self.cells[cell].filter(|_| earlier.cells[cell].is_none())?,
            ))
        })
    }

    /// Lists each board that a move after the end of this game would make.
    pub fn boards_with_extra_move(self) -> impl Iterator<Item = [Option<Mark>; 9]> {
        (0..9)
            .filter(move |&cell| self.cells[cell].is_none())
            .map(move |cell| {
                let mut cells = self.cells;
                cells[cell] = self.to_move;
                cells
            })
    }

    pub fn is_finished(self) -> bool {
        self.status() != Status::Playing
    }

    /// Returns the position after a move, or `None` if the move is illegal. Cells count from 0.
    pub fn after(mut self, cell: usize, mark: Mark) -> Option<Self> {
        if self.is_finished()
            || self.to_move == Some(mark.other())
            || self.cells[cell].replace(mark).is_some()
        {
            return None;
        }
        self.to_move = Some(mark.other());
        Some(self)
    }

    /// Returns the position with exactly these marks, if one move leads to it, or a move and its
    /// answer.
    pub fn leading_to(self, cells: [Option<Mark>; 9]) -> Option<Self> {
        let changed: Vec<usize> = (0..9)
            .filter(|&cell| cells[cell] != self.cells[cell])
            .collect();
        let play = |position: Self, cell: usize| position.after(cell, cells[cell]?);
        match changed[..] {
            [cell] => play(self, cell),
            [a, b] => {
                let first = self.to_move.unwrap_or(Mark::X);
                let (first, second) = if cells[a] == Some(first) {
                    (a, b)
                } else {
                    (b, a)
                };
                play(play(self, first)?, second)
            }
            _ => None,
        }
    }
}

/// A person's move with the firmware's answer, or the start of a game with the firmware's opening.
#[derive(Clone, Copy)]
pub(crate) struct Turn {
    /// The position before the firmware's move.
    pub before_reply: Position,
    /// The position at the end of the turn.
    pub position: Position,
}

/// The outcome under best play of every legal position that has a side to move.
static SOLVED: LazyLock<HashMap<Position, Outcome>> = LazyLock::new(|| {
    let mut solved = HashMap::new();
    for side in [Mark::X, Mark::O] {
        solve(
            Position {
                to_move: Some(side),
                ..Position::default()
            },
            &mut solved,
        );
    }
    solved
});

/// Solves `position` by minimax, and adds it and all that follow from it to `solved`.
fn solve(position: Position, solved: &mut HashMap<Position, Outcome>) -> Outcome {
    if let Some(&known) = solved.get(&position) {
        return known;
    }
    let side = position.to_move.unwrap_or(Mark::X);
    let options = (0..9)
        .filter_map(|cell| position.after(cell, side))
        .map(|next| solve(next, solved));
    let outcome = options
        .max_by_key(|outcome| outcome.score_for(side))
        .or(position.outcome())
        .unwrap_or(Outcome::Draw);
    solved.insert(position, outcome);
    outcome
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count_endings(position: Position, endings: &mut [u32; 3]) {
        match position.status() {
            Status::Won(Mark::X) => endings[0] += 1,
            Status::Won(Mark::O) => endings[1] += 1,
            Status::Drawn => endings[2] += 1,
            Status::Playing => (0..9)
                .filter_map(|cell| position.after(cell, position.to_move().unwrap_or(Mark::X)))
                .for_each(|next| count_endings(next, endings)),
        }
    }

    #[test]
    fn only_the_centre_holds_a_corner_opening() {
        let corner = Position::default().after(0, Mark::X).unwrap();
        for cell in 1..9 {
            let expected = if cell == 4 {
                Outcome::Draw
            } else {
                Outcome::XWins
            };
            assert_eq!(corner.after(cell, Mark::O).unwrap().value(), expected);
        }
        assert_eq!(Position::default().value(), Outcome::Draw);
    }

    #[test]
    fn the_games_split_as_is_known() {
        let mut endings = [0; 3];
        count_endings(Position::default(), &mut endings);
        assert_eq!(endings, [131_184, 77_904, 46_080]);
    }
}
