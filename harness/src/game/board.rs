//! Reads the colours of a console's nine LEDs as marks, free cells and a cursor.

use avrig_parts::drawing::{Colour, Glyph};
use avrig_sim::{Instant, Span};

use super::rules::{Mark, Outcome, Position};

/// What one cell shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Shown {
    #[default]
    Free,
    Mark(Mark),
    /// The cursor, which hides any mark under it.
    Cursor,
    /// A colour that has no meaning in the game.
    Other(Colour),
}

/// What the whole board shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Board {
    pub cells: [Shown; 9],
    /// The cell of the cursor, while exactly one shows it.
    pub cursor: Option<u8>,
}

impl Board {
    /// Returns the marks on the board, with that of `known` under the cursor, or `None` if a cell
    /// shows a colour that has no meaning.
    pub fn marks(self, known: Position) -> Option<[Option<Mark>; 9]> {
        let mut marks = known.cells();
        for (mark, shown) in marks.iter_mut().zip(self.cells) {
            match shown {
                Shown::Free => *mark = None,
                Shown::Mark(side) => *mark = Some(side),
                Shown::Cursor => {}
                Shown::Other(_) => return None,
            }
        }
        Some(marks)
    }

    /// Returns whether the board looks as a scanned one does when its scan has stopped: all that
    /// is lit lies in one row or in one column.
    pub fn looks_stalled(self) -> bool {
        let lit = || (0..9).filter(|&cell| self.cells[cell] != Shown::Free);
        lit().next().is_none_or(|first| {
            lit().all(|cell| cell / 3 == first / 3) || lit().all(|cell| cell % 3 == first % 3)
        })
    }
}

/// How a console shows its cursor.
#[derive(Clone, Copy)]
pub(super) enum CursorLook {
    /// In a colour of its own, either in place of a mark's or mixed with it.
    Colour(Colour),
    /// As a mark that blinks on a free cell, and is never lit for as long as this.
    Blink(Span),
}

/// The meaning of each colour on one console.
pub(super) struct Palette {
    /// The colours of X and of O.
    pub sides: [Colour; 2],
    /// The colour of a free cell. A dark one is free too.
    pub free: Colour,
    pub cursor: Option<CursorLook>,
    /// The pictures that announce an outcome in place of the game's last mark.
    pub endings: Vec<(Outcome, Vec<Glyph>)>,
}

impl Palette {
    /// Returns how long a mark must be lit before it can be told from the cursor.
    pub fn lag(&self) -> Span {
        match self.cursor {
            Some(CursorLook::Blink(span)) => span,
            _ => Span::ZERO,
        }
    }

    /// Returns the side that has this colour.
    pub fn side_of(&self, colour: Colour) -> Option<Mark> {
        [Mark::X, Mark::O]
            .into_iter()
            .find(|&side| self.sides[side as usize] == colour)
    }

    /// Returns whether `shown` is the mixture of both sides' colours.
    pub fn is_both_sides(&self, shown: Shown) -> bool {
        shown == Shown::Other(self.sides[0].with(self.sides[1], true))
    }

    /// Returns whether these colours are the picture that announces `outcome`.
    pub fn announces(&self, outcome: Outcome, colours: [Colour; 9]) -> bool {
        self.endings.iter().any(|(ending, picture)| {
            let mut cells = picture.iter().zip(colours);
            *ending == outcome && cells.all(|(glyph, colour)| glyph.accepts(colour))
        })
    }

    /// Reads the board at `at`, in a game that has come to `position`. Each cell has had its colour
    /// from the instant in `since`.
    pub fn read(
        &self,
        colours: [Colour; 9],
        since: &[Instant; 9],
        at: Instant,
        position: Position,
    ) -> Board {
        let (mut board, mut cursors) = (Board::default(), 0);
        for (cell, colour) in colours.into_iter().enumerate() {
            let may_blink = position.cells()[cell].is_none() && at < since[cell] + self.lag();
            let (shown, has_cursor) = match (self.side_of(colour), self.cursor) {
                (Some(_), _) if may_blink => (Shown::Cursor, true),
                (Some(side), _) => (Shown::Mark(side), false),
                _ if !colour.is_lit() || colour == self.free => (Shown::Free, false),
                (_, Some(CursorLook::Colour(own))) if colour == own => (Shown::Cursor, true),
                (_, Some(CursorLook::Colour(own)))
                    if let Some(side) = self.side_of(colour.with(own, false)) =>
                {
                    (Shown::Mark(side), true)
                }
                _ => (Shown::Other(colour), false),
            };
            board.cells[cell] = shown;
            if has_cursor {
                cursors += 1;
                board.cursor = (cursors == 1).then_some(cell as u8);
            }
        }
        board
    }
}
