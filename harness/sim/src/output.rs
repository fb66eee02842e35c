//! Defines the outputs that a chip reports to its owner.

use crate::pin::Drives;
use crate::time::Instant;

/// Describes something that the chip did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// The chip now drives its pins in this way.
    Pins(Drives),
    /// The last stop bit of a byte left this serial port.
    #[allow(missing_docs)]
    Serial { port: u8, byte: u8 },
    /// The chip was reset.
    Reset(ResetCause),
    /// A write to the EEPROM began, and ends at this instant.
    EepromWrite(Instant),
    /// The program ended with this status, by returning from `main` or through `exit`. The
    /// peripherals run on.
    Exit(i16),
    /// A [watched](crate::Chip::watch_data) byte changed.
    #[allow(missing_docs)]
    Data { address: u16, value: u8 },
}

/// Names what reset the chip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum ResetCause {
    PowerOn,
    Pin,
    Watchdog,
}
