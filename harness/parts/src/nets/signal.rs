//! What drives a net, and how firmly.

use avrig_sim::{Drive, Level};

/// From weakest to strongest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    #[default]
    None,
    /// 20 to 50 kΩ.
    InternalPullUp,
    /// Taken to be about 10 kΩ.
    Resistor,
    /// A resistor small enough to light an LED through.
    SmallResistor,
    Output,
    /// A rail, or a scenario's `set`.
    Source,
}

/// One driver of a net, or the one that won it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Signal {
    pub strength: Strength,
    pub level: Level,
}

impl Signal {
    pub const fn new(strength: Strength, level: Level) -> Self {
        Self { strength, level }
    }

    /// Whether it holds this level firmly enough to light an LED.
    pub(crate) fn is_driven_to(self, high: bool) -> bool {
        self.strength >= Strength::SmallResistor && self.level.logic() == Some(high)
    }

    pub(super) fn against(self, other: Self) -> Self {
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
    fn from(drive: Drive) -> Self {
        let strength = match drive {
            Drive::None => Strength::None,
            Drive::PullUp => Strength::InternalPullUp,
            Drive::Low | Drive::High => Strength::Output,
        };
        Self::new(strength, drive.into())
    }
}
