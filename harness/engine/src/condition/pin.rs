//! Matches a pin's level, or the frequency and duty cycle of its signal.

use avrig_config::diagnostic::Result;
use avrig_config::units;

use avrig_config::yaml::Node;
use avrig_parts::history::{PeriodMatcher, Phase, Probe, SquareWave};
use avrig_sim::{Instant, Level, Pin, Supply};

use super::{StateMatcher, measure};
use crate::bench::Bench;
use crate::rig::Rig;

/// The keys of what is expected of a pin.
pub const KEYS: &[&str] = &[
    "frequency",
    "duty",
    "tolerance",
    "pulses",
    "width",
    "level",
    "mean-frequency",
    "over",
    "delay",
    "from",
    "from-edge",
    "edge",
];
/// Those of them that describe a square wave.
const WAVE_KEYS: &[&str] = KEYS.split_at(3).0;
const LEVELS: [(&str, Level); 3] = [
    ("high", Level::HIGH),
    ("low", Level::LOW),
    ("floating", Level::Floating),
];

/// A test that a pin is at a level.
#[derive(Clone)]
struct LevelMatcher(Pin, Level);

/// A test that a pin carries a square wave of some frequency or duty cycle.
#[derive(Clone)]
struct WaveMatcher(Pin, PeriodMatcher);

/// Reads the state that is expected of a pin.
pub(super) fn read(pin: Pin, value: &Node, rig: &Rig) -> Result<Box<dyn StateMatcher>> {
    if !value.is_map() {
        return Ok(Box::new(LevelMatcher(pin, read_level(value)?)));
    }
    value.fields("a pin's state", KEYS)?;
    if let Some(measures) = measure::read(pin, value, rig)? {
        return Ok(Box::new(measures));
    }
    let fields = value.fields("a check of `frequency` or `duty`", WAVE_KEYS)?;
    let (hertz, duty) = (
        fields.read("frequency", units::hertz)?,
        fields.read("duty", units::percentage)?,
    );
    if hertz.is_none() && duty.is_none() {
        return Err(value
            .error("this checks nothing")
            .help("add `frequency`, `duty` or both"));
    }
    Ok(Box::new(WaveMatcher(
        pin,
        PeriodMatcher::new(hertz, duty, &fields, rig.target.clock)?,
    )))
}

/// Reads `high`, `low` or `floating`, or a synonym such as `1` or `off`.
pub(crate) fn read_level(node: &Node) -> Result<Level> {
    match node.text("a level")?.to_lowercase().as_str() {
        "1" | "true" | "on" => Ok(Level::HIGH),
        "0" | "false" | "off" => Ok(Level::LOW),
        _ => node.choice("a level", &LEVELS),
    }
}

fn describe(level: Level, supply: Supply) -> String {
    match (
        LEVELS.iter().find(|named| named.1 == level),
        supply.microvolts_of(level),
    ) {
        (None, Some(microvolts)) => format!("at {}", units::show_volts(microvolts)),
        (named, _) => named.map_or("", |named| named.0).to_owned(),
    }
}

impl StateMatcher for LevelMatcher {
    fn probe(&self, bench: &Bench, at: Instant) -> Probe {
        Probe::of(
            bench.pin(self.0),
            at,
            bench.unknown_from(),
            |level| match self.1 {
                Level::Floating => level == Level::Floating,
                wanted => level.logic() == wanted.logic(),
            },
        )
    }

    fn observed(&self, bench: &Bench, at: Instant) -> String {
        describe(bench.pin(self.0).value_at(at), bench.supply())
    }
}

impl WaveMatcher {
    fn wave<'a>(&self, bench: &'a Bench) -> SquareWave<'a, Level, impl Fn(Level) -> Phase> {
        SquareWave {
            timeline: bench.pin(self.0),
            unknown_from: bench.unknown_from(),
            phase: |level: Level| match level.logic() {
                Some(true) => Phase::High,
                Some(false) => Phase::Low,
                None => Phase::Neither,
            },
        }
    }
}

impl StateMatcher for WaveMatcher {
    fn probe(&self, bench: &Bench, at: Instant) -> Probe {
        self.1.probe(&self.wave(bench), at)
    }

    fn is_of_wave(&self) -> bool {
        true
    }

    fn observed(&self, bench: &Bench, at: Instant) -> String {
        match self.wave(bench).period_near(at, bench.clock()) {
            Some(period) => format!(
                "at {} with a duty of {}",
                period.show_frequency(),
                period.show_duty()
            ),
            None => format!(
                "steadily {}",
                describe(bench.pin(self.0).value_at(at), bench.supply())
            ),
        }
    }
}
