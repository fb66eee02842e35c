//! Says which events a caller of the bench must see as they happen. The rest pass at full speed.

use avrig_sim::{Instant, PinSet};

/// Names the events that can change the answer to some question.
///
/// A reset, the firmware's exit, a write to the EEPROM and a change of a variable always can.
#[derive(Clone, Copy, Default)]
pub struct Interest {
    /// The pins whose edges matter.
    pub pins: PinSet,
    /// Whether anything that reaches a part matters.
    pub parts: bool,
    /// Whether bytes from the serial ports matter.
    pub serial: bool,
}

impl Interest {
    /// An interest in every event that the bench keeps a record of.
    pub const ALL: Self = Self {
        pins: PinSet::ALL,
        parts: true,
        serial: true,
    };

    /// Returns the interest in the events of both.
    pub fn union(self, other: Self) -> Self {
        Self {
            pins: self.pins.union(other.pins),
            parts: self.parts || other.parts,
            serial: self.serial || other.serial,
        }
    }
}

/// Tells [`Bench::step_until`](super::Bench::step_until) how far to go, and what to keep.
#[derive(Clone, Copy)]
pub struct StepLimits {
    /// The instant at which the step ends at the latest.
    pub limit: Instant,
    /// The instant to which the chip may run on, since no input comes before it.
    pub chip_limit: Instant,
    /// The events at which the step ends.
    pub ends_at: Interest,
    /// Those of them after which an input may follow, so that the chip must not have run on.
    pub holds_chip_at: Interest,
    /// The instant before which history may be dropped.
    pub keep_from: Instant,
    /// The pins whose history must reach back so far.
    pub lagging_pins: PinSet,
    /// The instant before which the history of any other pin may be dropped.
    pub keep_pins_from: Instant,
}

impl StepLimits {
    /// Describes a step to `limit` that no edge and no byte ends.
    pub fn new(limit: Instant, keep_from: Instant) -> Self {
        Self {
            limit,
            chip_limit: limit,
            ends_at: Interest::default(),
            holds_chip_at: Interest::default(),
            keep_from,
            lagging_pins: PinSet::NONE,
            keep_pins_from: keep_from,
        }
    }
}
