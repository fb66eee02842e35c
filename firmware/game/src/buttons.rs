//! Turns raw contact samples, one a millisecond, into presses that count.

use crate::{Cell, Cells};

const BUTTON_COUNT: usize = 10;
const START_BIT: u16 = 1 << 9;
/// The closed samples in a row that make a press. Fifty milliseconds lie between the first and the
/// last of this many samples.
const SAMPLES_TO_PRESS: u8 = 51;
/// The open samples in a row that make a release. A shorter break is a worn contact, not the end of
/// the press.
const SAMPLES_TO_RELEASE: u8 = 10;

/// One of the ten buttons.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Button {
    /// The button of a cell.
    Cell(Cell),
    /// The start button.
    Start,
}

/// A set of buttons. It iterates in the order that settles a tie: lowest cell first, start last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ButtonSet(u16);

impl ButtonSet {
    /// The empty set.
    pub const NONE: Self = Self(0);

    /// Returns the set with cells 1 to 9 in bits 0 to 8, and start in bit 9.
    pub const fn from_bits(bits: u16) -> Self {
        Self(bits & 0x3FF)
    }

    /// Returns whether start is in the set.
    pub const fn has_start(self) -> bool {
        self.0 & START_BIT != 0
    }

    /// Returns the cells whose buttons are in the set.
    pub const fn cells(self) -> Cells {
        Cells::from_bits(self.0)
    }

    /// Returns the buttons of both sets.
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Iterator for ButtonSet {
    type Item = Button;

    fn next(&mut self) -> Option<Button> {
        if self.0 == 0 {
            return None;
        }
        let cell = Cells::from_bits(self.0).next();
        self.0 &= self.0 - 1;
        Some(cell.map_or(Button::Start, Button::Cell))
    }
}

/// A debouncer that treats each button separately.
#[derive(Clone, Copy, Debug, Default)]
pub struct Buttons {
    /// Buttons whose press has counted, and which have not been let go since.
    held: u16,
    /// Buttons whose last sample disagreed with `held`.
    changing: u16,
    /// For each button, how many samples in a row have disagreed with `held`.
    streaks: [u8; BUTTON_COUNT],
}

impl Buttons {
    /// Returns a debouncer with all buttons open.
    pub const fn new() -> Self {
        Self {
            held: 0,
            changing: 0,
            streaks: [0; BUTTON_COUNT],
        }
    }

    /// Returns the buttons whose press has counted, and which are still down.
    pub const fn held(&self) -> ButtonSet {
        ButtonSet(self.held)
    }

    /// Takes one millisecond's sample of the closed contacts, and returns the presses that it
    /// completes.
    pub fn sample(&mut self, closed: ButtonSet) -> ButtonSet {
        let changing = closed.0 ^ self.held;
        // Nearly every tick returns here, which lets the chip sleep for most of the time.
        if changing | self.changing == 0 {
            return ButtonSet::NONE;
        }
        self.changing = changing;

        let mut settled = 0;
        let mut bit = 1;
        for streak in &mut self.streaks {
            *streak = if changing & bit == 0 { 0 } else { *streak + 1 };
            let needed = match self.held & bit {
                0 => SAMPLES_TO_PRESS,
                _ => SAMPLES_TO_RELEASE,
            };
            if *streak == needed {
                *streak = 0;
                settled |= bit;
            }
            bit <<= 1;
        }
        self.held ^= settled;
        ButtonSet(settled & self.held)
    }
}
