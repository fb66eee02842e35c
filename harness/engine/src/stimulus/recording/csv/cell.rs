//! Reads the numbers, levels and units in the cells of a CSV file.

use avrig_config::diagnostic::{Diagnostic, Result};
use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime};

use crate::stimulus::Value;

/// The most characters of a cell that an error shows.
const CHARACTERS_SHOWN: usize = 40;

/// Returns the seconds in a unit of time.
pub(super) fn time_unit(unit: &str) -> Option<f64> {
    Some(match &*unit.to_lowercase() {
        "h" | "hours" => 3600.0,
        "min" | "minutes" => 60.0,
        "s" | "sec" | "second" | "seconds" => 1.0,
        "ms" | "millis" | "milliseconds" => 1e-3,
        "us" | "µs" | "μs" | "micros" | "microseconds" => 1e-6,
        "ns" | "nanoseconds" => 1e-9,
        "ps" | "picoseconds" => 1e-12,
        _ => return None,
    })
}

/// Returns the volts in a unit of voltage.
pub(super) fn voltage_unit(unit: &str) -> Option<f64> {
    Some(match &*unit.to_lowercase() {
        "v" | "v dc" | "volt" | "volts" => 1.0,
        "mv" | "millivolts" => 1e-3,
        "uv" | "µv" | "μv" => 1e-6,
        _ => return None,
    })
}

fn level(text: &str) -> Option<Value> {
    Some(match &*text.to_lowercase() {
        "low" | "l" | "false" | "off" => Value::Low,
        "high" | "h" | "true" | "on" => Value::High,
        "floating" | "x" | "z" => Value::Floating,
        _ => return None,
    })
}

/// Splits a cell into its number and the unit after that.
fn split(text: &str) -> (&str, &str) {
    let number = text.trim_end_matches(|letter: char| !letter.is_ascii_digit());
    (number, text[number.len()..].trim_start_matches('.').trim())
}

/// Reads a date with its time as ISO 8601 has them, or a time of day with its seconds.
pub(super) fn timestamp(text: &str) -> Option<NaiveDateTime> {
    let text = Some(text.trim()).filter(|text| text.contains(':'))?;
    let zoned = text.parse::<DateTime<FixedOffset>>();
    let of_day = || NaiveTime::parse_from_str(text, "%T%.f");
    (zoned.map(|zoned| zoned.naive_utc()))
        .or_else(|_| text.replacen(' ', "T", 1).parse())
        .or_else(|_| of_day().map(|time| NaiveDate::default().and_time(time)))
        .ok()
}

/// Returns whether a cell could be a sample or a time.
pub(super) fn is_value(text: &str) -> bool {
    let (number, unit) = split(text.trim());
    let number = number
        .replace('−', "-")
        .replace([',', '.', ' ', '\u{A0}'], "");
    let is_unit = matches!(unit, "" | "%") || unit.starts_with('°');
    let is_unit = is_unit || time_unit(unit).or(voltage_unit(unit)).is_some();
    // A header can be `X` or `H`, so a level counts only if it is a whole word.
    (is_unit && number.parse::<f64>().is_ok())
        || (text.trim().len() > 1 && level(text.trim()).is_some())
        || timestamp(text).is_some()
}

/// Reads a [`timestamp`] as the seconds since `origin`. Counted from 1970, they would lose their nanoseconds.
pub(super) fn seconds_since(origin: NaiveDateTime, text: &str) -> Result<f64> {
    let help = "write every time as the first is written";
    let time = timestamp(text).ok_or_else(|| refuse(text, "is not a time", help))?;
    Ok((time - origin).as_seconds_f64())
}

/// Reads the cells of one file, which must all mark decimals in the same way.
pub(super) struct Cells {
    is_split_at_semicolons: bool,
    /// The decimal mark, once a cell has shown it.
    mark: Option<char>,
    /// The unit of the values, in which a voltage is always `V`.
    pub unit: String,
    /// The factor that converts a value with no unit of its own.
    factor: f64,
}

impl Cells {
    /// Makes a reader for a channel whose header gives this unit.
    pub fn new(delimiter: u8, unit: &str) -> Self {
        let volts = voltage_unit(unit);
        Self {
            is_split_at_semicolons: delimiter == b';',
            mark: None,
            unit: if volts.is_some() { "V" } else { unit }.to_owned(),
            factor: volts.unwrap_or(1.0),
        }
    }

    /// Reads a time. Without a unit of its own, it counts in `unit` seconds.
    pub fn seconds(&mut self, text: &str, unit: f64) -> Result<f64> {
        let (number, own) = split(text);
        let unit = if own.is_empty() {
            Some(unit)
        } else {
            time_unit(own)
        };
        let seconds = self
            .number(number)?
            .zip(unit)
            .map(|(number, unit)| number * unit);
        seconds.ok_or_else(|| refuse(text, "is not a time", "write one as in `0.25` or `250 ms`"))
    }

    pub fn value(&mut self, text: &str) -> Result<Value> {
        let help = "write a number, `high`, `low` or `floating`, or leave the cell empty";
        let (number, unit) = split(text);
        let Some(number) = self.number(number)? else {
            return level(text).ok_or_else(|| refuse(text, "is not a value", help));
        };
        if unit.is_empty() {
            return Ok(Value::Number(number * self.factor));
        }
        let (factor, unit) = voltage_unit(unit).map_or((1.0, unit), |volts| (volts, "V"));
        if !self.unit.is_empty() && self.unit != unit {
            return Err(refuse(
                text,
                "is in another unit than its column",
                "use one unit",
            ));
        }
        unit.clone_into(&mut self.unit);
        Ok(Value::Number(number * factor))
    }

    /// Reads a finite number, or returns `None` if this is none. One that can be read in two ways is refused.
    fn number(&mut self, text: &str) -> Result<Option<f64>> {
        let Some(at) = text.rfind(['.', ',']) else {
            return Ok(parse(text));
        };
        let (whole, rest) = (&text[..at], &text[at + 1..]);
        let (mark, other) = match text.as_bytes()[at] {
            b'.' => ('.', ','),
            _ => (',', '.'),
        };
        let may_be_thousands = mark == ','
            && !(self.is_split_at_semicolons || self.mark.is_some() || whole.contains(other))
            && rest.len() == 3
            && !whole.trim_start_matches('-').starts_with('0');
        let number = match mark == '.' && !whole.contains(other) {
            true => parse(text),
            false if whole.split(other).skip(1).any(|group| group.len() != 3) => None,
            false => parse(&format!("{}.{rest}", whole.replace(other, ""))),
        };
        if number.is_some() && (may_be_thousands || *self.mark.get_or_insert(mark) != mark) {
            let help = "save the file with one decimal mark, and with no mark between thousands";
            return Err(refuse(text, "could have decimals or thousands", help));
        }
        Ok(number)
    }
}

/// Parses a number with a decimal point, whose digits may be in groups.
fn parse(text: &str) -> Option<f64> {
    let plain = || {
        text.replace('−', "-")
            .replace([' ', '\u{A0}', '\u{202F}'], "")
            .parse()
    };
    let number: f64 = text.parse().or_else(|_| plain()).ok()?;
    number.is_finite().then_some(number)
}

fn refuse(cell: &str, problem: &str, help: &str) -> Diagnostic {
    let shown: String = cell.chars().take(CHARACTERS_SHOWN).collect();
    Diagnostic::new(format!("`{shown}` {problem}")).help(help)
}
