//! Describes the chip's pins and what they carry, for the page and for recordings.

use avrig_config::units::{decimal, show_volts};
use avrig_engine::bench::Bench;
use avrig_engine::rig::Rig;
use avrig_parts::history::{Phase, SquareWave};
use avrig_sim::{Instant, Level, Pin};

use crate::page::live::PinName;

/// Lists the rig's pins, each with the parts that are wired to it.
pub(super) fn describe_all(rig: &Rig) -> Vec<PinName<'_>> {
    let describe = |pin| PinName {
        name: rig.target.short_name_of(pin),
        port: pin.to_string(),
        parts: parts_on(rig, pin).collect(),
    };
    rig.target.header_pins().into_iter().map(describe).collect()
}

/// Names the parts that are wired to a pin.
pub(super) fn parts_on(rig: &Rig, pin: Pin) -> impl Iterator<Item = &str> {
    let is_wired = move |&index: &usize| rig.parts.legs(index).iter().any(|leg| leg.1 == pin);
    (0..rig.parts.len())
        .filter(is_wired)
        .map(|index| rig.parts.name(index))
}

/// Returns the frequency and the duty of a recorded pin's latest period at `at`, while it switches.
pub(super) fn wave(bench: &Bench, pin: Pin, at: Instant) -> Option<(f64, f64)> {
    let wave = SquareWave {
        timeline: bench.pin(pin),
        unknown_from: bench.unknown_from(),
        phase: |level: Level| match level.logic() {
            Some(true) => Phase::High,
            Some(false) => Phase::Low,
            None => Phase::Neither,
        },
    };
    let period = wave.period_near(at, bench.clock())?;
    Some((period.hertz, period.duty))
}

/// Returns the word that scenarios have for a level, if they have one.
pub(super) fn word_for(level: Level) -> Option<&'static str> {
    match level {
        Level::HIGH => Some("high"),
        Level::LOW => Some("low"),
        Level::Floating => Some("floating"),
        _ => None,
    }
}

/// Says what a recorded pin carries now: a level, a voltage, or a wave that is too fast to follow by eye.
pub(super) fn reading(bench: &Bench, pin: Pin) -> String {
    const FASTEST_SEEN_HERTZ: f64 = 10.0;
    let level = bench.pin(pin).latest();
    match (wave(bench, pin, bench.now()), word_for(level)) {
        (Some((hertz, duty)), _) if hertz > FASTEST_SEEN_HERTZ => {
            format!("{} {}%", show_hertz(hertz), decimal(duty * 100.0, 0))
        }
        (_, Some(word)) => word.to_owned(),
        _ => show_volts(bench.supply().microvolts_of(level).unwrap_or(0)),
    }
}

/// Formats a frequency as scenarios write it, to three digits.
pub(super) fn show_hertz(hertz: f64) -> String {
    let units = [(1e6, "MHz"), (1e3, "kHz")];
    let (size, unit) = units
        .into_iter()
        .find(|unit| hertz >= unit.0)
        .unwrap_or((1.0, "Hz"));
    format!("{}{unit}", three_digits(hertz / size))
}

/// Formats a number below 1,000 to three significant digits.
pub(super) fn three_digits(number: f64) -> String {
    decimal(
        number,
        (2.0 - number.log10().floor()).clamp(0.0, 6.0) as usize,
    )
}
