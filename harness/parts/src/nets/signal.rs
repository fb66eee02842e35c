//! The level and the strength with which a net is driven.

use avrig_sim::{Drive, Level};

/// How firmly a driver holds a net, from weakest to strongest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// High impedance.
    #[default]
    None,
    /// The chip's own pull-up, of 20 to 50 kΩ.
    InternalPullUp,
    /// An external resistor, taken to be about 10 kΩ.
    Resistor,
    /// A resistor small enough to light an LED through.
    SmallResistor,
    /// An output of the chip or of a part.
    Output,
    /// A rail, or a scenario's `set`.
    Source,
}

/// The output of one driver, or the resolved state of a net.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Signal {
    /// How firmly the level is held.
    pub strength: Strength,
    /// The voltage, unless it floats.
    pub level: Level,
}

impl Signal {
    /// Makes a signal that holds `level` with this strength.
    pub const fn new(strength: Strength, level: Level) -> Self {
        Self { strength, level }
    }

    /// Returns whether the signal holds this logic level firmly enough to light an LED.
    #[inline]
    pub(crate) fn is_driven_to(self, high: bool) -> bool {
        self.strength >= Strength::SmallResistor && self.level.logic() == Some(high)
    }

    /// Returns the stronger of two signals, and among equals the lower voltage.
    #[inline]
    pub(super) fn stronger(self, other: Self) -> Self {
        let rank = |signal: Self| match signal.level {
            Level::Floating => (Strength::None, 0),
            Level::Microvolts(microvolts) => (signal.strength, u32::MAX - microvolts),
        };
        if rank(other) > rank(self) {
            other
        } else {
            self
        }
    }
}

impl From<Drive> for Signal {
    #[inline]
    fn from(drive: Drive) -> Self {
        const SIGNALS: [Signal; 4] = [
            Signal::new(Strength::None, Level::Floating),
            Signal::new(Strength::InternalPullUp, Level::HIGH),
            Signal::new(Strength::Output, Level::LOW),
            Signal::new(Strength::Output, Level::HIGH),
        ];
        SIGNALS[drive as usize]
    }
}
