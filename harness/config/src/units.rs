//! Reads and formats quantities with units, such as spans of time, frequencies and voltages.

use std::time::Duration;

use avrig_sim::{Frequency, Instant, Span, Supply};

use crate::diagnostic::Result;
use crate::yaml::Node;

const MAX_SPAN: Duration = Duration::from_secs(24 * 60 * 60);

/// The long names of units, each with its symbol. A name may also end in `s`.
const LONG_UNITS: [(&str, &str); 8] = [
    ("nanosecond", "ns"),
    ("microsecond", "us"),
    ("millisecond", "ms"),
    ("msec", "ms"),
    ("second", "s"),
    ("sec", "s"),
    ("minute", "min"),
    ("min", "min"),
];

/// Splits "0.5 s" into its number and its unit in lower case.
fn split_unit(text: &str) -> Option<(f64, String)> {
    let text = text.trim();
    let end = text
        .find(|c: char| !matches!(c, '0'..='9' | '.' | '_'))
        .unwrap_or(text.len());
    let number = text[..end].replace('_', "").parse().ok()?;
    let unit = text[end..].trim_start().to_lowercase();
    let short = LONG_UNITS
        .iter()
        .find(|(long, _)| unit.strip_suffix('s').unwrap_or(&unit) == *long);
    Some((number, short.map_or(unit, |short| short.1.to_owned())))
}

/// Reads a number with one of `units`, and multiplies it by that unit's factor.
fn quantity(node: &Node, what: &str, units: &[(&str, f64)], help: &str) -> Result<f64> {
    let text = node.text(what)?;
    let factor = |unit: &str| {
        units
            .iter()
            .find(|(name, _)| *name == unit)
            .map(|unit| unit.1)
    };
    split_unit(text)
        .and_then(|(number, unit)| Some(number * factor(&unit)?))
        .ok_or_else(|| {
            // A comma is refused, since `1,000` is one in some countries and a thousand in others.
            let has_comma = text.contains(',') && split_unit(&text.replace(',', "")).is_some();
            let help = if has_comma {
                "write decimals with a point, and thousands with no comma"
            } else {
                help
            };
            node.error(format!("`{text}` is not {what}")).help(help)
        })
}

/// Reads a span of time of up to 24 hours, such as `500ms`, rounded to whole cycles of `clock`.
pub fn span(node: &Node, clock: Frequency) -> Result<Span> {
    Ok(Span(cycles(node, clock)?.round() as u64))
}

/// Reads a span of time as [`span`] does, but keeps the fraction of a cycle, so that sums stay exact.
pub fn cycles(node: &Node, clock: Frequency) -> Result<f64> {
    let second = f64::from(clock.hertz());
    let units = [
        ("ns", second / 1e9),
        ("us", second / 1e6),
        ("µs", second / 1e6),
        ("μs", second / 1e6),
        ("ms", second / 1e3),
        ("s", second),
        ("min", second * 60.0),
        ("cycles", 1.0),
        ("cycle", 1.0),
    ];
    let help = "write a number and a unit, as in `500ms` or `0.5s`; the units are ns, us, ms, s, min and cycles";
    let cycles = quantity(node, "a span of time", &units, help)?;
    if Span(cycles.round() as u64) > clock.span(MAX_SPAN) {
        return Err(node
            .error("this span is longer than 24 hours")
            .help("check the unit"));
    }
    Ok(cycles)
}

/// Reads a span of time as [`span`] does, but refuses zero.
pub fn positive_span(node: &Node, clock: Frequency) -> Result<Span> {
    match span(node, clock)? {
        Span::ZERO => Err(node
            .error("this span must be longer than zero")
            .help("give at least one cycle")),
        span => Ok(span),
    }
}

/// Reads a frequency such as `490Hz` or `16MHz`, in hertz.
pub fn hertz(node: &Node) -> Result<f64> {
    let units = [("hz", 1.0), ("khz", 1e3), ("mhz", 1e6)];
    let help = "write a number above zero and Hz, kHz or MHz, as in `490Hz`";
    match quantity(node, "a frequency", &units, help)? {
        hertz if (0.001..=1e9).contains(&hertz) => Ok(hertz),
        _ => Err(node
            .error("this frequency is out of range")
            .help("give one from 0.001Hz to 1000MHz")),
    }
}

/// Reads a percentage such as `25%`, as a fraction from 0 to 1.
pub fn percentage(node: &Node) -> Result<f64> {
    let help = "write a number from 0 to 100 and a percent sign, as in `25%`";
    match quantity(node, "a percentage", &[("%", 1.0)], help)? {
        percent @ ..=100.0 => Ok(percent / 100.0),
        _ => Err(node.error("this is more than 100%").help(help)),
    }
}

/// The units of a voltage, in microvolts.
const VOLTS: &[(&str, f64)] = &[("v", 1e6), ("mv", 1e3)];

/// Reads a voltage from 0 V up to 5 V or a higher `supply`, such as `2.5V` or `300mV`, in microvolts.
///
/// `what` and `help` word the error for a value that is no voltage.
pub fn microvolts(node: &Node, what: &str, help: &str, supply: Supply) -> Result<u32> {
    let limit = supply.max(Supply::FIVE_VOLTS).microvolts();
    match quantity(node, what, VOLTS, help)?.round() as u32 {
        microvolts if microvolts <= limit => Ok(microvolts),
        _ => Err(node
            .error(format!(
                "this is above the {} supply",
                show_volts(supply.microvolts())
            ))
            .help(format!(
                "give a voltage from 0V to {}",
                show_volts(supply.microvolts()).replace(' ', "")
            ))),
    }
}

/// Reads a supply voltage, such as `3.3V`.
pub fn supply(node: &Node) -> Result<Supply> {
    let microvolts = quantity(
        node,
        "a voltage",
        VOLTS,
        "write it with its unit, as in `3.3V`",
    )?;
    Some(Supply::from_microvolts(microvolts.round() as u32))
        .filter(|&supply| supply <= Supply::MAX)
        .ok_or_else(|| {
            node.error("no AVR stands this supply")
                .help("give the voltage on VCC, from 0V to 5.5V")
        })
}

/// Formats a voltage, as in `3.3 V`.
pub fn show_volts(microvolts: u32) -> String {
    format!("{} V", decimal(f64::from(microvolts) / 1e6, 3))
}

/// Formats a number with at most this many decimals, and no trailing zero.
pub fn decimal(number: f64, decimals: usize) -> String {
    let text = format!("{number:.decimals$}");
    match text.contains('.') {
        true => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => text,
    }
}

/// Formats a span in µs, ms or s, whichever suits its length.
pub fn show_span(span: Span, clock: Frequency) -> String {
    match span.0 as f64 / f64::from(clock.hertz()) {
        0.0 => "0 ms".to_owned(),
        seconds @ ..0.001 => format!("{} µs", decimal(seconds * 1e6, 2)),
        seconds @ ..1.0 => format!("{} ms", decimal(seconds * 1e3, 3)),
        seconds => format!("{} s", decimal(seconds, 6)),
    }
}

/// Formats an instant as the time since first power-on.
pub fn show_instant(instant: Instant, clock: Frequency) -> String {
    show_span(instant - Instant::ZERO, clock)
}

/// Converts milliseconds to cycles of `clock`.
pub fn millis(millis: u64, clock: Frequency) -> Span {
    clock.span(Duration::from_millis(millis))
}
