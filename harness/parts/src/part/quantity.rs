//! The quantities of a part that `set` changes, such as a knob's position.

use avrig_config::diagnostic::Result;
use avrig_config::yaml::Node;

use super::fault::FAULT;
use super::{Fault, Parts};

type Reader = Box<dyn Fn(&Node) -> Result<f64>>;

/// A quantity that `set` changes as `PART.NAME`.
pub struct Quantity {
    name: &'static str,
    read: Reader,
    is_continuous: bool,
}

impl Quantity {
    /// The name of the quantity that goes by the part's name alone.
    pub(crate) const OWN: &str = "";

    /// Describes a quantity. `read` turns a scenario's value into the number that the part is given.
    pub fn new(name: &'static str, read: impl Fn(&Node) -> Result<f64> + 'static) -> Self {
        Self {
            name,
            read: Box::new(read),
            is_continuous: false,
        }
    }

    /// Says that it takes every number between two that it takes, so that it can follow a ramp or a sine.
    pub fn continuous(self) -> Self {
        Self {
            is_continuous: true,
            ..self
        }
    }

    /// Describes a quantity that is one of these words. The part is given the word's index.
    ///
    /// `what` names such a word in an error, as in "a direction".
    pub fn choice(name: &'static str, what: &'static str, words: &'static [&'static str]) -> Self {
        let choices: Vec<_> = words.iter().copied().zip(0u32..).collect();
        Self::new(name, move |node| node.choice(what, &choices).map(f64::from))
    }
}

/// Reads a whole number up to `max`, in decimal or as `0x1F` or `0b101`.
pub(crate) fn read_code(node: &Node, what: &str, max: u16) -> Result<u16> {
    let text = node.text(what)?.trim().to_lowercase().replace('_', "");
    let number = match text.split_at_checked(2) {
        Some(("0x", digits)) => u16::from_str_radix(digits, 16),
        Some(("0b", digits)) => u16::from_str_radix(digits, 2),
        _ => text.parse(),
    };
    number.ok().filter(|&number| number <= max).ok_or_else(|| {
        node.error(format!("`{}` is not {what}", node.summary()))
            .help(format!(
                "write a number from 0 to {max}, or from 0x00 to 0x{max:X}"
            ))
    })
}

/// A value for one quantity of one part, which that quantity has accepted.
#[derive(Clone, Copy)]
pub struct Setting {
    pub(super) part: usize,
    pub(super) quantity: &'static str,
    pub(super) value: f64,
    is_continuous: bool,
}

impl Setting {
    /// Returns the number that the part is given.
    pub fn value(self) -> f64 {
        self.value
    }

    /// Returns a setting of the same quantity to another value, which that must accept too.
    pub fn to(self, value: f64) -> Self {
        Self { value, ..self }
    }

    /// Returns whether its quantity is [continuous](Quantity::continuous).
    pub fn is_continuous(self) -> bool {
        self.is_continuous
    }

    /// Returns whether both change the same quantity of the same part.
    pub fn has_target_of(self, other: Self) -> bool {
        (self.part, self.quantity) == (other.part, other.quantity)
    }
}

impl Parts {
    /// Reads one entry of `set`, whose key is `PART` or `PART.QUANTITY`.
    ///
    /// Returns `None` if the key names no part, or one that has nothing to set.
    pub fn read_setting(&self, key: &Node, value: &Node) -> Option<Result<Setting>> {
        let name = key.text("").ok()?;
        let (part, wanted) = match self.index_of(name) {
            Some(part) => (part, Quantity::OWN),
            None => {
                let (part, quantity) = name.rsplit_once('.').filter(|split| !split.1.is_empty())?;
                (self.index_of(part)?, quantity)
            }
        };
        let (quantities, faults) = (self.part(part).quantities(), self.possible_faults(part));
        let setting = |quantity, value, is_continuous| Setting {
            part,
            quantity,
            value,
            is_continuous,
        };
        let read = |quantity: &Quantity| {
            (quantity.read)(value)
                .map(|value| setting(quantity.name, value, quantity.is_continuous))
        };
        if let Some(quantity) = quantities.iter().find(|quantity| quantity.name == wanted) {
            return Some(read(quantity));
        }
        let fault = Fault::read(value, self.name(part), faults)
            .map(|index| setting(FAULT.name, index as f64, false));
        match (wanted, &quantities[..]) {
            _ if wanted == FAULT.name && !faults.is_empty() => return Some(fault),
            // The part's name alone stands for its fault, or for its only quantity.
            (Quantity::OWN, _) if fault.is_ok() => return Some(fault),
            (Quantity::OWN, [only]) => return Some(read(only)),
            (Quantity::OWN, []) => return faults.contains(&Fault::STUCK).then_some(fault),
            _ => {}
        }
        let names = (quantities.iter().map(|quantity| quantity.name))
            .chain(faults.first().map(|_| FAULT.name));
        let known: Vec<String> = names
            .map(|own| match own {
                Quantity::OWN => self.name(part).to_owned(),
                own => format!("{}.{own}", self.name(part)),
            })
            .collect();
        let error = key.error(format!("`{name}` is no quantity that can be set"));
        (!known.is_empty()).then(|| Err(error.suggest("", known)))
    }
}

#[cfg(test)]
mod tests {
    use avrig_config::units;

    use super::*;
    use crate::part::{Label, Part};

    #[derive(Clone)]
    struct Sensor;

    impl Part for Sensor {
        fn quantities(&self) -> Vec<Quantity> {
            vec![
                Quantity::new("humidity", units::percentage),
                Quantity::new("hum", units::hertz),
            ]
        }
    }

    fn read(key: &str, value: &str) -> Option<Result<Setting>> {
        let mut parts = Parts::default();
        parts.add(
            Label::new("air".into(), "sensor", Vec::new()),
            Box::new(Sensor),
            &[],
        );
        parts.read_setting(&Node::of_text(key), &Node::of_text(value))
    }

    #[test]
    fn each_quantity_is_read_in_its_own_unit() {
        for (key, text, expected) in [
            ("air.humidity", "40%", ("humidity", 0.4)),
            ("air.hum", "1kHz", ("hum", 1000.0)),
        ] {
            let setting = read(key, text).unwrap().unwrap();
            assert_eq!((setting.quantity, setting.value), expected);
        }
        assert!(read("air.humidity", "1kHz").unwrap().is_err());
    }

    #[test]
    fn an_unknown_quantity_lists_the_known_ones() {
        for key in ["air", "air.pressure"] {
            let error = read(key, "1").unwrap().err().unwrap().render("error");
            assert!(
                error.contains("use one of: air.humidity, air.hum"),
                "{error}"
            );
        }
        assert!(read("water.humidity", "40%").is_none());
    }
}
