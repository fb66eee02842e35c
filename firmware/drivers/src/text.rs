//! Formatting of words and numbers, for the serial port and the screen. `core::fmt` would not fit
//! an Uno.

use tictactoe_game::{Ending, Level, Outcome, Side};

use crate::flash::{Flash, flash};

/// A destination for ASCII text.
pub trait Writer: Sized {
    fn byte(&mut self, byte: u8);

    #[inline(never)]
    fn text(&mut self, text: Flash) -> &mut Self {
        text.for_each(|byte| self.byte(byte));
        self
    }

    #[inline(never)]
    fn number(&mut self, number: u16) -> &mut Self {
        if number >= 10 {
            self.number(number / 10);
        }
        self.byte(b'0' + (number % 10) as u8);
        self
    }

    fn side(&mut self, side: Side) -> &mut Self {
        self.byte(match side {
            Side::X => b'X',
            Side::O => b'O',
        });
        self
    }

    #[inline(never)]
    fn level(&mut self, level: Level) -> &mut Self {
        self.text(match level {
            Level::Easy => flash!(b"easy"),
            Level::Beginner => flash!(b"beginner"),
            Level::Medium => flash!(b"medium"),
            Level::Shallow => flash!(b"shallow"),
            Level::Weights => flash!(b"weights"),
            Level::Expert => flash!(b"expert"),
            Level::Cruel => flash!(b"cruel"),
        })
    }

    fn ending(&mut self, ending: Ending) -> &mut Self {
        match ending {
            Ending::Played(Outcome::Win(side)) => self.side(side).text(flash!(b" wins")),
            Ending::Played(Outcome::Draw) => self.text(flash!(b"draw")),
            Ending::OnTime(side) => self.side(side).text(flash!(b" wins on time")),
            Ending::Missed => self.text(flash!(b"missed")),
        }
    }
}
