//! The eight colours that red, green and blue make when each is lit or dark.

use std::fmt;

use anstyle::{AnsiColor, Style};

/// The set of an LED's channels that are lit. A plain LED is white when lit.
///
/// Bit 0 is red, bit 1 green and bit 2 blue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Colour(u8);

impl Colour {
    /// The colour with no channel lit.
    pub const DARK: Self = Self(0);
    pub(crate) const WHITE: Self = Self(7);
    pub(crate) const CHANNELS: [Self; 3] = [Self(1), Self(2), Self(4)];
    /// The seven lit colours, with their names in scenarios.
    pub const NAMED: [(&'static str, Self); 7] = [
        ("red", Self(1)),
        ("green", Self(2)),
        ("blue", Self(4)),
        ("yellow", Self(3)),
        ("cyan", Self(6)),
        ("magenta", Self(5)),
        ("white", Self(7)),
    ];

    /// Returns whether any channel is lit.
    pub fn is_lit(self) -> bool {
        self != Self::DARK
    }

    /// Returns whether every channel that is lit in `other` is lit in this colour.
    pub fn includes(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// Returns this colour with `channels` switched on or off.
    pub fn with(self, channels: Self, lit: bool) -> Self {
        Self(if lit {
            self.0 | channels.0
        } else {
            self.0 & !channels.0
        })
    }

    /// Returns the colour's name, which is `off` for dark.
    pub fn name(self) -> &'static str {
        Self::NAMED
            .iter()
            .find(|named| named.1 == self)
            .map_or("off", |named| named.0)
    }

    /// Returns the style that shows the colour on a terminal.
    pub fn style(self) -> Style {
        use AnsiColor::{Blue, BrightBlack, Cyan, Green, Magenta, Red, White, Yellow};
        let colour =
            [BrightBlack, Red, Green, Yellow, Blue, Magenta, Cyan, White][usize::from(self.0)];
        if self.is_lit() {
            colour.on_default().bold()
        } else {
            colour.on_default()
        }
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
