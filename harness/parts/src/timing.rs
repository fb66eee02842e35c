//! Datasheets give times in nanoseconds; benches count cycles.

use std::time::Duration;

use avrig_sim::{Frequency, Span};

pub(super) fn micros(micros: u64, clock: Frequency) -> Span {
    clock.span(Duration::from_micros(micros))
}

/// The fewest cycles that last so long.
pub(super) fn at_least(nanos: u64, clock: Frequency) -> Span {
    Span((nanos * u64::from(clock.hertz())).div_ceil(1_000_000_000))
}

/// The most cycles that last no longer.
pub(super) fn at_most(nanos: u64, clock: Frequency) -> Span {
    Span(nanos * u64::from(clock.hertz()) / 1_000_000_000)
}

/// Whether a measured value is within a relative tolerance of the wanted one.
pub(super) fn is_near(measured: f64, wanted: f64, tolerance: f64) -> bool {
    // The slack lets a tolerance of 0% accept an exact value despite rounding.
    (measured - wanted).abs() <= wanted * (tolerance + 1e-12)
}
