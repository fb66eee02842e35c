//! Names what `set` can drive, and the values that it gives.

use avrig_parts::Setting;
use avrig_sim::Pin;

/// What `set` drives.
#[derive(Clone, Copy)]
pub enum Target {
    /// A pin, `AREF` or `RESET`.
    Pin(Pin),
    /// The chip's supply.
    Supply,
    /// The quantity that this setting is for.
    Part(Setting),
}

/// A value of a [`Target`], or of a sample in a recording.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// Ground.
    Low,
    /// The supply, whatever its voltage.
    High,
    /// Not driven.
    Floating,
    /// Volts on a pin or on the supply, and otherwise a number in the quantity's own unit.
    Number(f64),
}

impl Value {
    pub(crate) fn number(self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(number),
            _ => None,
        }
    }
}

impl Target {
    /// Returns whether both are the same pin or quantity.
    pub(crate) fn is(self, other: Self) -> bool {
        match (self, other) {
            (Self::Pin(own), Self::Pin(other)) => own == other,
            (Self::Supply, Self::Supply) => true,
            (Self::Part(own), Self::Part(other)) => own.has_target_of(other),
            _ => false,
        }
    }

    /// Returns whether it takes every number between two that it takes.
    pub(crate) fn is_continuous(self) -> bool {
        !matches!(self, Self::Part(setting) if !setting.is_continuous())
    }
}
