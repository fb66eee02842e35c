//! Defines warnings: things that firmware may get away with here, but not on a real chip.

use crate::pin::Pin;
use crate::time::Instant;

/// Records the first time that the firmware did something doubtful.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Warning {
    /// Tells what the firmware did.
    pub kind: WarningKind,
    /// Tells when it did so.
    pub at: Instant,
    /// Gives the byte address of the instruction that was running.
    pub address: u32,
}

/// Tells what a warning is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarningKind {
    /// The firmware tested an input that nothing drives.
    FloatingInput(Pin),
    /// The ADC converted an input that nothing drives.
    FloatingAnalogInput(Pin),
    /// The firmware used the feature with this name, which is not modelled.
    NotModelled(&'static str),
}
