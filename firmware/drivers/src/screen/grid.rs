//! The screen's characters, and which of them have not been sent to it yet.

use crate::text::Writer;

pub const COLUMNS: u8 = 21;
const ROWS: u8 = 8;
/// The flag on a character that has not been sent yet. ASCII leaves this bit free.
const CHANGED: u8 = 0x80;

#[derive(Default)]
pub struct Grid {
    rows: [[u8; COLUMNS as usize]; ROWS as usize],
    /// The row in which the next character goes, at `column`.
    row: u8,
    column: u8,
}

/// Adjacent characters in one row, from `column` on.
pub struct Run<'a> {
    pub row: u8,
    pub column: u8,
    pub characters: &'a [u8],
}

impl Grid {
    /// Blanks the row up to a column. Returns false if the text is already past it.
    pub fn skip_to(&mut self, column: u8) -> bool {
        while self.column < column {
            self.byte(b' ');
        }
        self.column == column
    }

    /// Blanks the rest of the row and goes to the next, or from the last to the first.
    #[inline(never)]
    pub fn end_row(&mut self) {
        self.skip_to(COLUMNS);
        (self.row, self.column) = ((self.row + 1) % ROWS, 0);
    }

    /// Marks every character as changed, so that all are sent again.
    pub fn forget(&mut self) {
        for character in self.rows.as_flattened_mut() {
            *character |= CHANGED;
        }
    }

    /// Returns the first run of changed characters, and marks them as sent.
    pub fn take_changed_run(&mut self) -> Option<Run<'_>> {
        let is_changed = |character: &u8| character & CHANGED != 0;
        (0..).zip(&mut self.rows).find_map(|(row, characters)| {
            let column = characters.iter().position(is_changed)?;
            let mut end = column;
            while let Some(character) = characters.get_mut(end).filter(|c| is_changed(c)) {
                *character &= !CHANGED;
                end += 1;
            }
            Some(Run {
                row,
                column: column as u8,
                characters: characters.get(column..end)?,
            })
        })
    }
}

impl Writer for Grid {
    /// Writes a character as a capital, since the font has no others. One that does not fit the row
    /// is dropped.
    fn byte(&mut self, byte: u8) {
        let row = &mut self.rows[usize::from(self.row % ROWS)];
        if let Some(character) = row.get_mut(usize::from(self.column)) {
            let capital = byte.to_ascii_uppercase();
            if *character & !CHANGED != capital {
                *character = capital | CHANGED;
            }
            self.column += 1;
        }
    }
}
