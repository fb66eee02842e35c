//! The rules of tic-tac-toe. A set of cells is nine bits, which an 8-bit chip tests in a few
//! cycles.

use core::ops::{BitAnd, BitOr, Sub};

/// One of the nine cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell(u16);

impl Cell {
    /// Cell 5.
    pub const CENTRE: Self = Self(1 << 4);
    /// Cell 1.
    pub const TOP_LEFT: Self = Self(1);

    /// Returns the cell with this number: 1 to 9, row by row from the top left.
    pub const fn numbered(number: u8) -> Option<Self> {
        match number {
            1..=9 => Some(Self(1 << (number - 1))),
            _ => None,
        }
    }

    /// This cell's number, 1 to 9.
    pub const fn number(self) -> u8 {
        self.0.trailing_zeros() as u8 + 1
    }
}

/// A set of cells. It iterates from the lowest number up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cells(u16);

const LINES: [u16; 8] = [0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124];

impl Cells {
    /// The empty set.
    pub const NONE: Self = Self(0);
    /// The set of all nine cells.
    pub const ALL: Self = Self(0o777);

    /// Returns the three rows, the three columns and the two diagonals.
    pub(crate) fn lines() -> impl Iterator<Item = Self> {
        LINES.iter().map(|&line| Self(line))
    }

    /// Returns the set whose bit 0 is cell 1. Bits above the ninth are dropped.
    pub const fn from_bits(bits: u16) -> Self {
        Self(bits & Self::ALL.0)
    }

    /// Returns whether the set has no cell.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Returns whether `cell` is in the set.
    pub const fn contains(self, cell: Cell) -> bool {
        self.0 & cell.0 != 0
    }

    /// Returns how many cells the set has.
    pub const fn len(self) -> u8 {
        self.0.count_ones() as u8
    }

    /// Returns the cells of every line that lies wholly in this set.
    pub fn whole_lines(self) -> Self {
        let whole = LINES.iter().filter(|&&line| self.0 & line == line);
        Self(whole.fold(0, |cells, line| cells | line))
    }

    /// Returns the cells that would each complete a line, if added to this set. Those already in it
    /// may be among them.
    // A search spends most of its time here, so all rows are tested at once, and all columns.
    #[inline(always)]
    pub(crate) fn line_completions(self) -> Self {
        let set = self.0;
        let (left, right) = (set << 1, set >> 1);
        let mut completions =
            (right & (set >> 2) & 0o111) | (left & right & 0o222) | (left & (set << 2) & 0o444);
        let (top, middle, bottom) = (set as u8 & 7, (set >> 3) as u8 & 7, (set >> 6) as u8);
        completions |=
            u16::from(middle & bottom | (top & bottom) << 3) | u16::from(top & middle) << 6;
        if set & Cell::CENTRE.0 != 0 {
            for (corner, opposite) in [
                (0o001, 0o400),
                (0o400, 0o001),
                (0o004, 0o100),
                (0o100, 0o004),
            ] {
                if set & corner != 0 {
                    completions |= opposite;
                }
            }
        } else if set & 0o401 == 0o401 || set & 0o104 == 0o104 {
            completions |= Cell::CENTRE.0;
        }
        Self(completions)
    }
}

impl Iterator for Cells {
    type Item = Cell;

    fn next(&mut self) -> Option<Cell> {
        let lowest = self.0 & self.0.wrapping_neg();
        self.0 ^= lowest;
        (lowest != 0).then_some(Cell(lowest))
    }
}

impl From<Cell> for Cells {
    fn from(cell: Cell) -> Self {
        Self(cell.0)
    }
}

impl<T: Into<Cells>> BitOr<T> for Cells {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<T: Into<Cells>> Sub<T> for Cells {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        Self(self.0 & !other.into().0)
    }
}

impl BitAnd for Cells {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

/// A player.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The green side. It is a person, except in a duel or a replay.
    X,
    /// The blue side: the firmware, or the second person.
    O,
}

impl Side {
    /// Returns the opponent.
    pub const fn other(self) -> Self {
        match self {
            Self::X => Self::O,
            Self::O => Self::X,
        }
    }
}

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// This side completed a line.
    Win(Side),
    /// The board filled up with no line.
    Draw,
}

/// A position in which no cell has two marks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Board {
    x: Cells,
    o: Cells,
}

impl Board {
    /// The board with no marks.
    pub const EMPTY: Self = Self {
        x: Cells::NONE,
        o: Cells::NONE,
    };

    /// Returns the cells that `side` has marked.
    pub const fn marks(self, side: Side) -> Cells {
        match side {
            Side::X => self.x,
            Side::O => self.o,
        }
    }

    /// Returns the cells with no mark.
    pub fn free(self) -> Cells {
        Cells::ALL - self.x - self.o
    }

    /// Returns the position after `side` marks `cell`, or `None` if that is taken.
    pub fn with(mut self, side: Side, cell: Cell) -> Option<Self> {
        if !self.free().contains(cell) {
            return None;
        }
        match side {
            Side::X => self.x = self.x | cell,
            Side::O => self.o = self.o | cell,
        }
        Some(self)
    }

    /// Returns how the game ended, or `None` while it goes on.
    pub fn outcome(self) -> Option<Outcome> {
        if !self.x.whole_lines().is_empty() {
            Some(Outcome::Win(Side::X))
        } else if !self.o.whole_lines().is_empty() {
            Some(Outcome::Win(Side::O))
        } else {
            self.free().is_empty().then_some(Outcome::Draw)
        }
    }
}
