//! One game: its moves in order, and how it can end.

use crate::{Board, Cell, Outcome, Side};

/// A sequence of moves that alternate from the starter, each onto a free cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Game {
    starter: Side,
    /// The numbers of the cells played, and then zeros.
    numbers: [u8; 9],
    length: u8,
    board: Board,
}

impl Game {
    /// Returns a game with an empty board.
    pub const fn new(starter: Side) -> Self {
        Self {
            starter,
            numbers: [0; 9],
            length: 0,
            board: Board::EMPTY,
        }
    }

    /// Returns the side that moves first.
    pub const fn starter(&self) -> Side {
        self.starter
    }

    /// Returns the position after the last move.
    pub const fn board(&self) -> Board {
        self.board
    }

    /// Returns the side whose turn it is.
    pub const fn to_move(&self) -> Side {
        match self.length % 2 {
            0 => self.starter,
            _ => self.starter.other(),
        }
    }

    /// Returns the numbers of the cells played, in order.
    pub fn moves(&self) -> &[u8] {
        self.numbers.get(..self.length.into()).unwrap_or_default()
    }

    /// Marks `cell` for the side to move, or returns `None` if it is taken.
    pub fn play(&mut self, cell: Cell) -> Option<()> {
        self.board = self.board.with(self.to_move(), cell)?;
        *self.numbers.get_mut(usize::from(self.length))? = cell.number();
        self.length += 1;
        Some(())
    }
}

/// The reason why a game is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The game was played to a line or a full board.
    Played(Outcome),
    /// This side won, because the other's clock ran out.
    OnTime(Side),
    /// A puzzle's moves were used up without a line.
    Missed,
}

impl Ending {
    /// Returns the side that won, or `None` for a draw.
    pub const fn winner(self) -> Option<Side> {
        match self {
            Self::Played(Outcome::Win(side)) | Self::OnTime(side) => Some(side),
            Self::Played(Outcome::Draw) => None,
            Self::Missed => Some(Side::O),
        }
    }
}
