//! Time, as the console counts it.

/// A reading of a millisecond counter that wraps every 65.5 s. Only differences have meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Millis(pub u16);

impl Millis {
    /// Returns the milliseconds from `earlier` to this reading.
    pub const fn since(self, earlier: Self) -> u16 {
        self.0.wrapping_sub(earlier.0)
    }

    /// Returns the reading `millis` later.
    pub const fn plus(self, millis: u16) -> Self {
        Self(self.0.wrapping_add(millis))
    }
}

/// The time between redraws of the picture. Every duration in an animation is a multiple of it.
pub(crate) const FRAME_MS: u16 = 25;

/// The period of all blinking, which is at 2 Hz.
pub(crate) const BLINK_PERIOD_MS: u16 = 500;

/// A common multiple of the periods of all repeating animations.
pub(crate) const COMMON_PERIOD_MS: u16 = 4000;
