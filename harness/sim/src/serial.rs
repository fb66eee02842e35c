//! Describes the frames of a serial line, as the datasheet's "Frame Formats" does.

use std::fmt;

use crate::time::Span;

/// Tells whether a frame has a parity bit, and what that makes the number of ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Parity {
    None,
    Even,
    Odd,
}

/// Holds the shape of a frame. It is displayed as in `8N1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameFormat {
    /// Counts the data bits, from 5 to 9.
    pub data_bits: u32,
    /// Gives the kind of parity bit that follows them.
    pub parity: Parity,
    /// Counts the stop bits, 1 or 2.
    pub stop_bits: u32,
}

/// Holds what a receiver makes of one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Character {
    /// Holds the data bits.
    pub data: u16,
    /// Whether the first stop bit was low.
    pub has_framing_error: bool,
    /// Whether the parity bit was wrong.
    pub has_parity_error: bool,
}

/// Tells how the firmware has set up a USART.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SerialSettings {
    /// Gives the length of one bit.
    pub bit_time: Span,
    /// Gives the shape of its frames.
    pub format: FrameFormat,
}

/// Tells how the firmware has set up the SPI. The default is mode 0, with the highest bit first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SpiMode {
    /// Holds CPOL.
    pub idles_high: bool,
    /// Holds CPHA.
    pub samples_on_trailing_edge: bool,
    /// Holds DORD.
    pub is_lowest_bit_first: bool,
}

impl SerialSettings {
    /// Returns the length of one frame.
    pub fn frame_time(self) -> Span {
        self.bit_time * self.format.length().into()
    }
}

impl FrameFormat {
    /// Counts the bits that a receiver looks at: from the start bit to the first stop bit.
    pub fn received_length(self) -> u32 {
        2 + self.data_bits + u32::from(self.parity != Parity::None)
    }

    /// Counts all the bits of a frame.
    pub fn length(self) -> u32 {
        self.received_length() + self.stop_bits - 1
    }

    /// Returns the largest value that a frame holds.
    pub fn max_data(self) -> u16 {
        (1 << self.data_bits) - 1
    }

    /// Returns the levels of the frame for `data`. The start bit is the lowest, and ones follow the end.
    pub fn encode(self, data: u16) -> u16 {
        let data = data & self.max_data();
        let parity_is_zero = match self.parity {
            Parity::None => false,
            parity => (parity == Parity::Odd) == (data.count_ones() % 2 == 1),
        };
        (u16::MAX << (self.data_bits + u32::from(parity_is_zero)) | data) << 1
    }

    /// Reads the levels of a frame, whose start bit is the lowest.
    pub fn decode(self, levels: u16) -> Character {
        let data = levels >> 1 & self.max_data();
        let is_wrong = |bit: u32| (levels ^ self.encode(data)) >> bit & 1 != 0;
        Character {
            data,
            has_framing_error: is_wrong(self.received_length() - 1),
            has_parity_error: self.parity != Parity::None && is_wrong(self.data_bits + 1),
        }
    }
}

impl fmt::Display for FrameFormat {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parity = match self.parity {
            Parity::None => 'N',
            Parity::Even => 'E',
            Parity::Odd => 'O',
        };
        write!(formatter, "{}{parity}{}", self.data_bits, self.stop_bits)
    }
}
