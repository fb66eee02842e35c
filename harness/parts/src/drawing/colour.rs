//! The eight things that red, green and blue can show when each is lit or dark.

use std::fmt;

use anstyle::{AnsiColor, Style};

/// Bit 0 is red, bit 1 green and bit 2 blue. A plain LED is white when lit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Colour(u8);

impl Colour {
    pub const DARK: Self = Self(0);
    pub(crate) const WHITE: Self = Self(7);
    pub(crate) const CHANNELS: [Self; 3] = [Self(1), Self(2), Self(4)];
    pub const NAMED: [(&'static str, Self); 7] = [
        ("red", Self(1)),
        ("green", Self(2)),
        ("blue", Self(4)),
        ("yellow", Self(3)),
        ("cyan", Self(6)),
        ("magenta", Self(5)),
        ("white", Self(7)),
    ];

    pub fn is_lit(self) -> bool {
        self != Self::DARK
    }

    /// Whether every channel of `other` is lit in this.
    pub fn includes(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn with(self, channels: Self, lit: bool) -> Self {
        Self(if lit {
            self.0 | channels.0
        } else {
            self.0 & !channels.0
        })
    }

    pub fn name(self) -> &'static str {
        Self::NAMED
            .iter()
            .find(|named| named.1 == self)
            .map_or("off", |named| named.0)
    }

    /// How to show it on a terminal.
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
