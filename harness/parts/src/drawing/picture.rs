//! Pictures with one coloured character for each LED.

use super::Colour;

/// The letter that matches whatever an LED shows.
pub(crate) const WILDCARD: char = '?';

/// One cell of a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Glyph {
    /// The character that is written for it.
    pub letter: char,
    /// The colour that it stands for. The wildcards `*` and `?` have none.
    pub colour: Option<Colour>,
}

impl Glyph {
    /// Returns whether an LED that shows this colour matches the cell.
    pub fn accepts(self, shown: Colour) -> bool {
        self.colour
            .map_or(self.letter == WILDCARD || shown.is_lit(), |colour| {
                colour == shown
            })
    }
}

/// A grid of LEDs as text, either as it was or as it is expected.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    /// The cells, row by row from the top left.
    pub rows: Vec<Vec<Glyph>>,
}

impl Picture {
    /// Formats the letters with these separators.
    pub fn join(&self, between_cells: &str, between_rows: &str) -> String {
        let row = |row: &Vec<Glyph>| {
            row.iter()
                .map(|glyph| glyph.letter.to_string())
                .collect::<Vec<_>>()
                .join(between_cells)
        };
        self.rows
            .iter()
            .map(row)
            .collect::<Vec<_>>()
            .join(between_rows)
    }

    /// Formats the picture with `/` between its rows, as in `X../.O./...`.
    pub fn on_one_line(&self) -> String {
        self.join("", "/")
    }
}
