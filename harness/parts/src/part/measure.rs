//! Physical quantities with a unit and a range, such as the temperature that a sensor measures.

use avrig_config::diagnostic::Result;
use avrig_config::units::decimal;
use avrig_config::yaml::{Fields, Node};
use avrig_sim::Instant;

use super::{Context, Quantity};
use crate::drawing::Widget;
use crate::history::Timeline;

/// The unit in which a part keeps a quantity. A number without a unit is in this one.
#[derive(Clone, Copy)]
pub struct Unit {
    /// What it measures, as in "a temperature".
    pub what: &'static str,
    /// The text that follows a number.
    pub symbol: &'static str,
    /// The other units that may be written, each with the factor and then the offset that convert it.
    pub others: &'static [(&'static str, f64, f64)],
}

impl Unit {
    /// Degrees Celsius.
    pub const CELSIUS: Self = Self::new(
        "a temperature",
        "°C",
        &[
            ("C", 1.0, 0.0),
            ("°F", 5.0 / 9.0, -160.0 / 9.0),
            ("F", 5.0 / 9.0, -160.0 / 9.0),
            ("K", 1.0, -273.15),
        ],
    );
    /// No unit at all.
    pub const NUMBER: Self = Self::new("a number", "", &[]);
    /// Hundredths.
    pub const PERCENT: Self = Self::new("a percentage", "%", &[]);
    /// Centimetres.
    pub const CENTIMETRES: Self = Self::new(
        "a distance",
        "cm",
        &[("mm", 0.1, 0.0), ("m", 100.0, 0.0), ("in", 2.54, 0.0)],
    );

    /// Pascals.
    pub const PASCALS: Self = Self::new(
        "a pressure",
        "Pa",
        &[
            ("hPa", 100.0, 0.0),
            ("kPa", 1000.0, 0.0),
            ("mbar", 100.0, 0.0),
        ],
    );

    /// Describes a unit.
    pub const fn new(
        what: &'static str,
        symbol: &'static str,
        others: &'static [(&'static str, f64, f64)],
    ) -> Self {
        Self {
            what,
            symbol,
            others,
        }
    }

    /// Reads a number within `range`, with or without a unit, such as `-4.5°C`.
    pub fn read(self, node: &Node, [min, max]: [f64; 2]) -> Result<f64> {
        let text = node.text(self.what)?.trim();
        let own = [("", 1.0, 0.0), (self.symbol, 1.0, 0.0)];
        let lower = text.to_lowercase();
        let value = own
            .iter()
            .chain(self.others)
            .find_map(|&(symbol, factor, offset)| {
                let number: f64 = lower
                    .strip_suffix(&symbol.to_lowercase())?
                    .trim_end()
                    .parse()
                    .ok()?;
                Some(number * factor + offset).filter(|value| value.is_finite())
            });
        // A conversion may miss an end of the range by a rounding error.
        let slack = (max - min) * 1e-12;
        let error = match value {
            Some(value) if (min - slack..=max + slack).contains(&value) => {
                return Ok(value.clamp(min, max) + 0.0);
            }
            Some(_) => node.error(format!("`{text}` is out of range")),
            None => node.error(format!("`{text}` is not {}", self.what)),
        };
        let symbols: Vec<&str> = self.others.iter().map(|other| other.0).collect();
        let others = match symbols.is_empty() {
            true => String::new(),
            false => format!("; the other units are {}", symbols.join(", ")),
        };
        Err(error.help(format!(
            "write {} from {} to {}{others}",
            self.what,
            self.show(min),
            self.show(max)
        )))
    }

    /// Reads the value under `key`, or returns `default` if the key is absent.
    pub fn read_or(
        self,
        fields: &Fields<'_>,
        key: &str,
        range: [f64; 2],
        default: f64,
    ) -> Result<f64> {
        Ok(fields
            .read(key, |node| self.read(node, range))?
            .unwrap_or(default))
    }

    /// Formats a value with this unit.
    pub fn show(self, value: f64) -> String {
        format!("{}{}", decimal(value, 4), self.symbol)
    }
}

/// Describes a physical quantity of a type of part.
#[derive(Clone, Copy)]
pub struct Measure {
    /// The key that gives its first value in a rig, and its name in `set: { PART.NAME: ... }`.
    pub name: &'static str,
    /// Its unit.
    pub unit: Unit,
    /// Its lowest and its highest value.
    pub range: [f64; 2],
    /// Its first value, unless the rig gives one.
    pub default: f64,
}

impl Measure {
    /// Describes the quantity `temperature`.
    pub const fn temperature(range: [f64; 2], default: f64) -> Self {
        Self {
            name: "temperature",
            unit: Unit::CELSIUS,
            range,
            default,
        }
    }

    /// Reads a value of it.
    pub fn value_of(self, node: &Node) -> Result<f64> {
        self.unit.read(node, self.range)
    }

    /// Draws the control that sets it, at this value.
    pub fn slider(self, value: f64) -> Widget {
        Widget::Slider {
            quantity: self.name,
            value,
            range: self.range,
            unit: self.unit.symbol,
        }
    }

    /// Reads its first value from a part's entry in a rig.
    pub fn read(self, fields: &Fields<'_>) -> Result<Measured> {
        let first = fields.read(self.name, |node| self.value_of(node))?;
        Ok(Measured {
            measure: self,
            values: Timeline::new(first.unwrap_or(self.default)),
        })
    }
}

/// A physical quantity of one part, with the values that it has had.
#[derive(Clone)]
pub struct Measured {
    measure: Measure,
    values: Timeline<f64>,
}

impl Measured {
    /// Returns its present value.
    pub fn get(&self) -> f64 {
        self.values.latest()
    }

    /// Describes it for [`Part::quantities`](super::Part::quantities).
    pub fn quantity(&self) -> Quantity {
        let measure = self.measure;
        Quantity::new(measure.name, move |node| measure.value_of(node)).continuous()
    }

    /// Takes the arguments of [`Part::set`](super::Part::set), and ignores another quantity's.
    pub fn set(&mut self, quantity: &str, value: f64, context: &Context<'_>) {
        if quantity == self.measure.name {
            self.values
                .record(context.moment.now, value, context.moment.keep_from);
        }
    }

    /// Draws a control that sets it within a part of its range.
    pub fn slider_over(&self, range: [f64; 2], at: Instant) -> Widget {
        let Measure {
            name: quantity,
            unit,
            ..
        } = self.measure;
        Widget::Slider {
            quantity,
            value: self.values.value_at(at),
            range,
            unit: unit.symbol,
        }
    }

    /// Formats its value at `at`, with its unit.
    pub fn show(&self, at: Instant) -> String {
        self.measure.unit.show(self.values.value_at(at))
    }

    /// Draws the control that sets it.
    pub fn slider(&self, at: Instant) -> Widget {
        self.measure.slider(self.values.value_at(at))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(unit: Unit, text: &str) -> Result<f64> {
        unit.read(&Node::of_text(text), [-40.0, 400.0])
    }

    #[test]
    fn other_units_are_converted() {
        for (unit, text, expected) in [
            (Unit::CELSIUS, "-4.5", -4.5),
            (Unit::CELSIUS, "21 °C", 21.0),
            (Unit::CELSIUS, "212F", 100.0),
            (Unit::CELSIUS, "-40°F", -40.0),
            (Unit::CELSIUS, "273.15K", 0.0),
            (Unit::CENTIMETRES, "25mm", 2.5),
            (Unit::CENTIMETRES, "4m", 400.0),
        ] {
            assert!(
                (read(unit, text).unwrap() - expected).abs() < 1e-9,
                "{text}"
            );
        }
    }

    #[test]
    fn a_value_that_does_not_fit_is_told_the_range() {
        for text in ["401", "-41C", "nan", "inf", "3cm", "", "1,5"] {
            let error = read(Unit::CELSIUS, text).unwrap_err().render("error");
            assert!(error.contains("from -40°C to 400°C"), "{error}");
        }
    }
}
