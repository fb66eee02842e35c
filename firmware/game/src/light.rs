//! Colours and brightnesses, and the picture that they make up.

use core::ops::BitOr;

use crate::{Cell, Cells, Side};

const LAMP_TEST_STEP_MS: u16 = 200;

/// The set of an LED's three channels that are lit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Colour(u8);

#[allow(missing_docs)]
impl Colour {
    pub const RED: Self = Self(1);
    pub const GREEN: Self = Self(2);
    pub const BLUE: Self = Self(4);
    pub const YELLOW: Self = Self(3);
    pub const MAGENTA: Self = Self(5);
    pub const CYAN: Self = Self(6);
    pub const WHITE: Self = Self(7);

    /// Returns whether `channel` is lit in this colour.
    pub const fn has(self, channel: Self) -> bool {
        self.0 & channel.0 != 0
    }
}

impl BitOr for Colour {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl From<Side> for Colour {
    fn from(side: Side) -> Self {
        match side {
            Side::X => Self::GREEN,
            Side::O => Self::BLUE,
        }
    }
}

/// The colour and brightness of one LED. The default is dark.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Light {
    /// The lit channels. They share one brightness, so that dimming never changes a colour.
    pub colour: Colour,
    /// The brightness, from 0, which is dark, to [`FULL`](Self::FULL).
    pub level: u8,
}

impl Light {
    /// The brightest level.
    pub const FULL: u8 = 32;

    /// Returns `colour` at its brightest.
    pub fn full(colour: impl Into<Colour>) -> Self {
        Self::dimmed(colour, Self::FULL)
    }

    pub(crate) fn dimmed(colour: impl Into<Colour>, level: u8) -> Self {
        match level {
            0 => Self::default(),
            _ => Self {
                colour: colour.into(),
                level,
            },
        }
    }
}

/// The lights of all ten LEDs. The default is dark.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Picture {
    /// Cells 1 to 9.
    pub cells: [Light; 9],
    /// The status LED.
    pub status: Light,
}

impl Picture {
    /// Returns the lamp test's picture after `elapsed` milliseconds, or `None` once it is over. The
    /// test lights red, green and blue of each cell in turn.
    pub fn lamp_test(elapsed: u16) -> Option<Self> {
        let step = u8::try_from(elapsed / LAMP_TEST_STEP_MS).ok()?;
        let mut picture = Self::default();
        *picture.cells.get_mut(usize::from(step / 3))? = Light::full(Colour(1 << (step % 3)));
        Some(picture)
    }

    /// Returns the lights of the cells, and then of the status LED.
    pub fn lights(&self) -> impl Iterator<Item = &Light> {
        self.cells.iter().chain([&self.status])
    }

    pub(crate) fn each_cell(&mut self) -> impl Iterator<Item = (Cell, &mut Light)> {
        Cells::ALL.zip(&mut self.cells)
    }

    /// Adds the channels of `colour` to the cell with this number, and sets it to full brightness.
    pub(crate) fn add(&mut self, number: u8, colour: Colour) {
        if let Some(light) = self.cells.get_mut(usize::from(number - 1)) {
            *light = Light::full(light.colour | colour);
        }
    }
}
