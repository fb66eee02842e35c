//! Reads the measures that a condition asks of a pin.

use std::ops::RangeInclusive;

use avrig_config::diagnostic::Result;
use avrig_config::units;
use avrig_config::yaml::{Fields, Node};
use avrig_parts::history::read_tolerance;
use avrig_sim::Pin;

use super::{Bounds, Measure, MeasureMatcher};
use crate::bench::{DelayGauge, Edges, PeriodGauge};
use crate::rig::Rig;

/// Each measure, with the keys that may stand beside it.
const MEASURES: [(&str, &[&str]); 4] = [
    ("pulses", &["level"]),
    ("width", &["level", "tolerance"]),
    ("mean-frequency", &["over", "tolerance"]),
    ("delay", &["from", "from-edge", "edge", "tolerance"]),
];
const EDGES: [(&str, Option<bool>); 3] = [
    ("rising", Some(true)),
    ("falling", Some(false)),
    ("any", None),
];
const DEFAULT_OVER_MS: u64 = 100;

/// Reads a mapping that is expected of a pin. Returns `None` if it names no measure.
pub(in crate::condition) fn read(
    pin: Pin,
    value: &Node,
    rig: &Rig,
) -> Result<Option<MeasureMatcher>> {
    let named = || MEASURES.iter().filter(|own| value.get(own.0).is_some());
    let Some((first, _)) = named().next() else {
        return Ok(None);
    };
    let allowed = named().flat_map(|(name, options)| [name].into_iter().chain(*options));
    let what = format!("a check of `{first}`");
    let fields = value.fields(&what, &allowed.copied().collect::<Vec<_>>())?;
    let (clock, tolerance) = (rig.target.clock, read_tolerance(&fields)?);
    let span = |node| read_bounds(node, tolerance, &|node| units::cycles(node, clock));

    let mut measures = Vec::new();
    let high = fields.read("level", |node| {
        node.choice("a pulse's level", &[("high", true), ("low", false)])
    })?;
    let high = high.unwrap_or(true);
    match (
        fields.read("pulses", read_count)?,
        fields.read("width", span)?,
    ) {
        (Some(count), width) => measures.push(Measure::Count {
            pin,
            high,
            count,
            width,
            from: None,
        }),
        (None, Some(width)) => measures.push(Measure::Width { pin, high, width }),
        (None, None) => {}
    }
    if let Some(node) = fields.get("mean-frequency") {
        let hertz = read_bounds(node, tolerance, &units::hertz)?;
        let [min, max] = [hertz.max, hertz.min].map(|hertz| f64::from(clock.hertz()) / hertz);
        if max < 2.0 {
            let error = node.error(
                "no pin can switch faster than half the chip's clock, so this can never match",
            );
            return Err(error.help("check the unit, and `clock` in the rig"));
        }
        let over = fields.read("over", |node| units::positive_span(node, clock))?;
        let over = over.unwrap_or(units::millis(DEFAULT_OVER_MS, clock));
        measures.push(Measure::Period(
            PeriodGauge {
                pin,
                over,
                from: None,
            },
            Bounds { min, max },
        ));
    }
    if let Some(bounds) = fields.read("delay", span)? {
        measures.push(Measure::Delay(read_delay(pin, &fields, rig)?, bounds));
    }
    Ok(Some(MeasureMatcher(measures)))
}

fn read_delay(pin: Pin, fields: &Fields<'_>, rig: &Rig) -> Result<DelayGauge> {
    let node = fields.require("from")?;
    let from = rig.target.pin(node)?;
    if from == pin {
        let error = node.error("a delay goes from one pin to another");
        return Err(error.help("on one pin, check `width` or `frequency`"));
    }
    let edges = |pin, key| {
        let edge = fields.read(key, |node| node.choice("an edge", &EDGES))?;
        Ok(Edges(pin, edge.unwrap_or(Some(true))))
    };
    Ok(DelayGauge {
        from: edges(from, "from-edge")?,
        to: edges(pin, "edge")?,
    })
}

/// Reads a value, which `tolerance` widens, or a range with `min`, `max` or both.
fn read_bounds(node: &Node, tolerance: f64, read: &dyn Fn(&Node) -> Result<f64>) -> Result<Bounds> {
    if !node.is_map() {
        let value = read(node)?;
        return Ok(Bounds {
            min: value * (1.0 - tolerance),
            max: value * (1.0 + tolerance),
        });
    }
    let fields = node.fields("a range", &["min", "max"])?;
    let min = fields.read("min", read)?.unwrap_or(0.0);
    match fields.read("max", read)? {
        None if min == 0.0 => Err(node
            .error("any value is within this")
            .help("give `max`, or a `min` above zero")),
        Some(max) if max < min => Err(node
            .error("no value is within this")
            .help("make `max` the larger")),
        max => Ok(Bounds {
            min,
            max: max.unwrap_or(f64::INFINITY),
        }),
    }
}

fn read_count(node: &Node) -> Result<RangeInclusive<u64>> {
    const MAX_COUNT: u64 = 1_000_000_000_000;
    let count = |node: &Node| Ok(node.whole_number("a count", 0..=MAX_COUNT)? as f64);
    let Bounds { min, max } = read_bounds(node, 0.0, &count)?;
    Ok(min as u64..=max as u64)
}
