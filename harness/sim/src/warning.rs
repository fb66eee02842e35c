//! Things that a firmware may get away with here, and not on a real chip.

use crate::pin::Pin;
use crate::time::Instant;

/// The first time that the firmware did something doubtful.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Warning {
    /// What it did.
    pub kind: WarningKind,
    /// When.
    pub at: Instant,
    /// The byte address of the instruction that was running.
    pub address: u32,
}

/// What a warning is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarningKind {
    /// It tested an input that nothing drives.
    FloatingInput(Pin),
    /// It used the feature with this name, which is not modelled.
    NotModelled(&'static str),
}
