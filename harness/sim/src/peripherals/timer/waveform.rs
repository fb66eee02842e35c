//! Decodes the datasheet's tables "Waveform Generation Mode Bit Description".

/// Tells how the counter moves, and so what the compare outputs do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slope {
    /// It counts up to TOP and wraps to zero, with no buffering. These are the normal and CTC
    /// modes.
    Plain,
    FastPwm,
    /// It counts up and down, and takes new compare values at TOP.
    PhaseCorrect,
    /// It counts up and down, and takes new compare values at BOTTOM.
    PhaseAndFrequencyCorrect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Top {
    Fixed(u16),
    CompareA,
    Capture,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Waveform {
    pub slope: Slope,
    pub top: Top,
}

impl Waveform {
    /// Returns the waveform for a value of the WGM bits. Reserved values count normally.
    pub fn decode(mode: u8, sixteen_bit: bool) -> Self {
        use Slope::{FastPwm, PhaseAndFrequencyCorrect, PhaseCorrect, Plain};
        use Top::{Capture, CompareA, Fixed};
        let (slope, top) = match (sixteen_bit, mode) {
            (_, 1) => (PhaseCorrect, Fixed(0xFF)),
            (false, 2) | (true, 4) => (Plain, CompareA),
            (false, 3) | (true, 5) => (FastPwm, Fixed(0xFF)),
            (false, 5) | (true, 11) => (PhaseCorrect, CompareA),
            (false, 7) | (true, 15) => (FastPwm, CompareA),
            (false, _) => (Plain, Fixed(0xFF)),
            (true, 2) => (PhaseCorrect, Fixed(0x1FF)),
            (true, 3) => (PhaseCorrect, Fixed(0x3FF)),
            (true, 6) => (FastPwm, Fixed(0x1FF)),
            (true, 7) => (FastPwm, Fixed(0x3FF)),
            (true, 8) => (PhaseAndFrequencyCorrect, Capture),
            (true, 9) => (PhaseAndFrequencyCorrect, CompareA),
            (true, 10) => (PhaseCorrect, Capture),
            (true, 12) => (Plain, Capture),
            (true, 14) => (FastPwm, Capture),
            (true, _) => (Plain, Fixed(0xFFFF)),
        };
        Self { slope, top }
    }

    pub fn is_pwm(self) -> bool {
        self.slope != Slope::Plain
    }

    pub fn is_dual_slope(self) -> bool {
        matches!(
            self.slope,
            Slope::PhaseCorrect | Slope::PhaseAndFrequencyCorrect
        )
    }
}
