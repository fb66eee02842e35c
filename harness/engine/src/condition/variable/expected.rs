//! Reads the value that a variable is to have, and compares its bits with that.

use std::ops::RangeInclusive;

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::yaml::Node;

use crate::symbols::{Encoding, Kind, NEEDS_DWARF, Names, Object, is_named};

/// The keys of a variable's value.
pub const KEYS: &[&str] = &["min", "max", "as", "text"];
const ENCODINGS: [(&str, Encoding); 3] = [
    ("signed", Encoding::Signed),
    ("unsigned", Encoding::Unsigned),
    ("float", Encoding::Float),
];

/// The values that a variable may have.
#[derive(Clone)]
pub(super) struct Expected {
    pub values: Values,
    /// The encoding that the `as` key gives.
    stated_encoding: Option<Encoding>,
    /// The value as it is written, unless it is a range.
    pub text: Option<String>,
    pub node: Node,
}

#[derive(Clone)]
pub(super) enum Values {
    /// An integer with these bits, whether it is signed or not.
    Equal(i128),
    Between(RangeInclusive<i128>),
    Float(RangeInclusive<f32>),
    /// The name of an enum's value, a letter or a string, as the variable's type decides.
    Word,
}

fn not_a_number(node: &Node) -> Diagnostic {
    node.error(format!("`{}` is not a number", node.summary()))
        .help("write one as in `12`, `-3`, `0x1F`, `true` or `2.5`, or a range as `{ min: 1, max: 5 }`")
}

impl Expected {
    pub fn read(node: &Node) -> Result<Self> {
        let (values, text) = match (node.text(""), node.get("text")) {
            (Ok(text), _) => {
                let float = || parse_float(text).map(|number| Values::Float(number..=number));
                let number = parse_integer(text).map(Values::Equal).or_else(float);
                (number.unwrap_or(Values::Word), Some(text))
            }
            (_, Some(text)) => {
                node.fields("a string", &["text"])?;
                (Values::Word, Some(text.text("text")?))
            }
            _ if node.is_map() => (read_range(node)?, None),
            _ => return Err(not_a_number(node)),
        };
        let encoding = node
            .get("as")
            .map(|node| node.choice("a kind of number", &ENCODINGS));
        Ok(Self {
            values,
            stated_encoding: encoding.transpose()?,
            text: text.map(str::to_owned),
            node: node.clone(),
        })
    }

    /// Returns how to read the object's bits. If no type is known, the expected value may still imply one.
    pub fn encoding(&self, object: &Object) -> Option<Encoding> {
        let is_negative = |bound: &i128| (i128::MIN + 1..0).contains(bound);
        let implied = match &self.values {
            Values::Float(_) => Some(Encoding::Float),
            Values::Equal(..0) => Some(Encoding::Signed),
            Values::Between(range) if is_negative(range.start()) || is_negative(range.end()) => {
                Some(Encoding::Signed)
            }
            Values::Between(_) if !matches!(object.kind, Kind::Byte(_)) => None,
            _ => Some(Encoding::Unsigned),
        };
        self.stated_encoding.or(object.encoding()).or(implied)
    }

    /// Checks that a number can have these values, and others too.
    pub fn check(&self, name: &str, object: &Object) -> Result<()> {
        let Some(encoding) = self.encoding(object) else {
            let error = self.node.error(format!(
                "the firmware does not tell the type of `{name}`, and this range depends on it"
            ));
            return Err(error.help(format!(
                "{NEEDS_DWARF}, or add `as: unsigned`, `as: signed` or `as: float`"
            )));
        };
        let bits = object.width();
        let (min, max) = (-(1i128 << (bits - 1)), (1i128 << bits) - 1);
        let problem = match (&self.values, encoding) {
            (Values::Word, _) => return self.check_word(name, object),
            (Values::Float(range), Encoding::Float) if bits == 32 && !range.is_empty() => {
                return Ok(());
            }
            (Values::Float(_), _) => "cannot hold this",
            (Values::Between(range), _) if range.is_empty() => "cannot hold this",
            (_, Encoding::Float) if bits != 32 => "cannot hold this",
            (_, Encoding::Float) => return Ok(()),
            (Values::Equal(number), _) if (min..=max).contains(number) => return Ok(()),
            (Values::Equal(_), _) => "cannot hold this",
            (Values::Between(range), _) => {
                let (min, max) = if encoding == Encoding::Signed {
                    (min, max / 2)
                } else {
                    (0, max)
                };
                if *range.start() > max || *range.end() < min {
                    "cannot hold this"
                } else if range.contains(&min) && range.contains(&max) {
                    "is always within this"
                } else {
                    return Ok(());
                }
            }
        };
        Err(self
            .node
            .error(format!("`{name}` has {bits} bits, and {problem}"))
            .help("check the value, and the variable's type"))
    }

    fn word(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    /// Returns whether the word is this name, with or without the enum's own before it.
    fn names(&self, name: &str) -> bool {
        is_named(self.word(), name)
    }

    fn check_word(&self, name: &str, object: &Object) -> Result<()> {
        match &object.kind {
            _ if self.bits(object).is_some() => Ok(()),
            Kind::Enum(_, Names { values, otherwise }) => {
                if otherwise.as_ref().is_some_and(|name| self.names(name)) {
                    return Ok(());
                }
                let known = values.iter().map(|value| &value.0).chain(otherwise);
                let error = self.node.error(format!("`{name}` has no value `{}`", self.word()));
                Err(error.suggest(self.word(), known))
            }
            Kind::Unknown => Err(not_a_number(&self.node).note(format!(
                "the firmware does not tell the type of `{name}`; for an enum or a string, {NEEDS_DWARF}"
            ))),
            _ => Err(not_a_number(&self.node).note(format!("`{name}` is no enum and no string"))),
        }
    }

    /// Returns the bits that it stands for in this number, if it is one value.
    pub fn bits(&self, object: &Object) -> Option<u64> {
        let number = match (&self.values, &object.kind, self.word().as_bytes()) {
            (Values::Equal(number), Kind::Number(Encoding::Float), _) => {
                (*number as f32).to_bits().into()
            }
            (Values::Equal(number), ..) => *number,
            (Values::Float(range), ..) if self.text.is_some() => range.start().to_bits().into(),
            (Values::Word, Kind::Enum(_, names), _) => {
                names.values.iter().find(|value| self.names(&value.0))?.1
            }
            (Values::Word, Kind::Letter(_), &[letter]) => letter.into(),
            _ => return None,
        };
        Some(truncated(number, object))
    }

    pub fn accepts(&self, bits: u64, object: &Object) -> bool {
        let (encoding, float) = (self.encoding(object), f32::from_bits(bits as u32));
        match (&self.values, encoding) {
            (Values::Word, _) => match self.bits(object) {
                Some(wanted) => bits == wanted,
                None => name_of(bits, object).is_some_and(|name| self.names(name)),
            },
            (Values::Float(range), _) => range.contains(&float),
            (Values::Equal(number), Some(Encoding::Float)) => float == *number as f32,
            (Values::Between(range), Some(Encoding::Float)) => {
                (*range.start() as f32..=*range.end() as f32).contains(&float)
            }
            (Values::Equal(number), _) => bits == truncated(*number, object),
            (Values::Between(range), _) => range.contains(&to_integer(bits, object, encoding)),
        }
    }

    /// Formats a number's bits as its type has it.
    pub fn show(&self, bits: u64, object: &Object) -> String {
        let encoding = self.encoding(object);
        let number = to_integer(bits, object, encoding);
        match (
            name_of(bits, object),
            &object.kind,
            char::from_u32(bits as u32),
        ) {
            _ if encoding == Some(Encoding::Float) => f32::from_bits(bits as u32).to_string(),
            (Some(name), ..) => format!("{name} ({number})"),
            (_, Kind::Letter(_), Some(letter @ ' '..='~')) => format!("{number} ('{letter}')"),
            _ => number.to_string(),
        }
    }
}

fn read_range(node: &Node) -> Result<Values> {
    let fields = node.fields("a range", KEYS)?;
    let bounds = [fields.get("min"), fields.get("max")];
    let float = |node: Option<&Node>, open| {
        node.map_or(Ok(open), |node| {
            parse_float(&node.summary()).ok_or_else(|| not_a_number(node))
        })
    };
    match bounds.map(|bound| bound.map(|node| parse_integer(&node.summary()))) {
        [None, None] => Err(node
            .error("this checks nothing")
            .help("give `min`, `max` or both")),
        [min @ (None | Some(Some(_))), max @ (None | Some(Some(_)))] => Ok(Values::Between(
            min.flatten().unwrap_or(i128::MIN)..=max.flatten().unwrap_or(i128::MAX),
        )),
        _ => Ok(Values::Float(
            float(bounds[0], f32::NEG_INFINITY)?..=float(bounds[1], f32::INFINITY)?,
        )),
    }
}

fn parse_float(text: &str) -> Option<f32> {
    text.parse().ok().filter(|number: &f32| number.is_finite())
}

/// Parses a decimal, hexadecimal or binary integer, or `true` or `false`.
fn parse_integer(text: &str) -> Option<i128> {
    let text = text.trim().replace('_', "").to_lowercase();
    let (sign, digits) = text
        .strip_prefix('-')
        .map_or((1, &*text), |digits| (-1, digits));
    let magnitude = match (digits, digits.strip_prefix("0x"), digits.strip_prefix("0b")) {
        ("true", ..) => Ok(1),
        ("false", ..) => Ok(0),
        (_, Some(hex), _) => u64::from_str_radix(hex, 16),
        (_, _, Some(binary)) => u64::from_str_radix(binary, 2),
        _ => digits.parse(),
    };
    Some(sign * i128::from(magnitude.ok()?))
}

/// Returns the bits that an integer has in an object.
fn truncated(number: i128, object: &Object) -> u64 {
    number as u64 & u64::MAX >> (64 - object.width())
}

/// Converts an object's bits to an integer, extending the sign if it has one.
fn to_integer(bits: u64, object: &Object, encoding: Option<Encoding>) -> i128 {
    let unused = 128 - object.width();
    match encoding {
        Some(Encoding::Signed) => i128::from(bits) << unused >> unused,
        _ => bits.into(),
    }
}

/// Returns the name that an enum has for these bits.
fn name_of(bits: u64, object: &Object) -> Option<&str> {
    let Kind::Enum(_, names) = &object.kind else {
        return None;
    };
    let named = names
        .values
        .iter()
        .find(|value| truncated(value.1, object) == bits);
    named.map(|value| &*value.0).or(names.otherwise.as_deref())
}
