//! Pictures with one coloured character for each LED.

use super::Colour;

/// The letter that matches whatever an LED shows.
pub(crate) const ANYTHING: char = '?';

/// One cell of a picture. `*` and `?` have no colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Glyph {
    pub letter: char,
    pub colour: Option<Colour>,
}

impl Glyph {
    pub fn accepts(self, shown: Colour) -> bool {
        self.colour
            .map_or(self.letter == ANYTHING || shown.is_lit(), |colour| {
                colour == shown
            })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    pub rows: Vec<Vec<Glyph>>,
}

impl Picture {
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

    /// As in `X../.O./...`.
    pub fn on_one_line(&self) -> String {
        self.join("", "/")
    }
}
