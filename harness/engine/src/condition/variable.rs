//! Matches the value of a global variable, `$name`, or of one byte of it, `$name[3]`.

use std::ops::RangeInclusive;

use avrig_config::diagnostic::{Result, nearest};
use avrig_config::yaml::Node;
use avrig_parts::history::Probe;
use avrig_sim::Instant;

use super::StateMatcher;
use crate::bench::{Bench, Variable};
use crate::symbols::{Encoding, Symbols, is_named};

/// The keys of a variable's range.
pub const KEYS: &[&str] = &["min", "max", "as"];
const ENCODINGS: [(&str, Encoding); 3] = [
    ("signed", Encoding::Signed),
    ("unsigned", Encoding::Unsigned),
    ("float", Encoding::Float),
];

/// A test of a variable's value.
#[derive(Clone)]
pub(super) struct VariableMatcher {
    /// The variable's name, without the `$`.
    name: String,
    key: Node,
    value: Node,
    expected: Expected,
    /// The encoding that the `as` key gives.
    stated_encoding: Option<Encoding>,
}

/// The values that a variable may have.
#[derive(Clone)]
enum Expected {
    /// An integer with these bits, whether it is signed or not.
    Equal(i128),
    Between(RangeInclusive<i128>),
    Float(RangeInclusive<f32>),
}

impl VariableMatcher {
    pub fn read(name: &str, key: &Node, value: &Node) -> Result<Self> {
        let bounds = match value.is_map() {
            true => value
                .fields("a range", KEYS)
                .map(|fields| [fields.get("min"), fields.get("max")])?,
            false => [Some(value); 2],
        };
        let not_a_number = |node: &Node| {
            node.error(format!("`{}` is not a number", node.summary())).help("write one as in `12`, `-3`, `0x1F`, `true` or `2.5`, or a range as `{ min: 1, max: 5 }`")
        };
        let expected = match bounds.map(|bound| bound.map(|node| parse_integer(&node.summary()))) {
            [None, None] => {
                return Err(value
                    .error("this checks nothing")
                    .help("give `min`, `max` or both"));
            }
            [Some(Some(equal)), _] if !value.is_map() => Expected::Equal(equal),
            [min @ (None | Some(Some(_))), max @ (None | Some(Some(_)))] => Expected::Between(
                min.flatten().unwrap_or(i128::MIN)..=max.flatten().unwrap_or(i128::MAX),
            ),
            _ => {
                let float = |node: Option<&Node>, open| {
                    node.map_or(Ok(open), |node| {
                        node.summary()
                            .parse()
                            .ok()
                            .filter(|number: &f32| number.is_finite())
                            .ok_or_else(|| not_a_number(node))
                    })
                };
                Expected::Float(
                    float(bounds[0], f32::NEG_INFINITY)?..=float(bounds[1], f32::INFINITY)?,
                )
            }
        };
        Ok(Self {
            name: name.to_owned(),
            key: key.clone(),
            value: value.clone(),
            expected,
            stated_encoding: value
                .get("as")
                .map(|node| node.choice("a kind of number", &ENCODINGS))
                .transpose()?,
        })
    }

    /// Has the bench keep the variable's history, and checks that the expected value suits its
    /// type.
    pub(crate) fn follow(&self, bench: &mut Bench) -> Result<()> {
        if bench.variables.get(&self.name).is_none() {
            let (address, size) = self.find(bench)?;
            if !bench.follow_variable(&self.name, address, size) {
                return Err(self
                    .key
                    .error(format!("`{}` does not lie in the chip's RAM", self.name))
                    .help("name another"));
            }
        }
        let variable = self.variable(bench);
        let Some(encoding) = self.encoding(variable) else {
            let error = self.value.error(format!(
                "the firmware does not tell the type of `{}`, and this range depends on it",
                self.name
            ));
            return Err(error
                .help("build with -gdwarf-4, or add `as: unsigned`, `as: signed` or `as: float`"));
        };
        let bits = 8 * variable.size();
        let (min, max) = (-(1i128 << (bits - 1)), (1i128 << bits) - 1);
        let problem = match (&self.expected, encoding) {
            (Expected::Float(range), Encoding::Float) if bits == 32 && !range.is_empty() => {
                return Ok(());
            }
            (Expected::Float(_), _) => "cannot hold this",
            (Expected::Between(range), _) if range.is_empty() => "cannot hold this",
            (_, Encoding::Float) if bits != 32 => "cannot hold this",
            (_, Encoding::Float) => return Ok(()),
            (Expected::Equal(number), _) if (min..=max).contains(number) => return Ok(()),
            (Expected::Equal(_), _) => "cannot hold this",
            (Expected::Between(range), _) => {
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
            .value
            .error(format!("`{}` has {bits} bits, and {problem}", self.name))
            .help("check the value, and the variable's type"))
    }

    /// Looks up the variable's address and size in the image.
    fn find(&self, bench: &Bench) -> Result<(u16, u16)> {
        let (name, offset) = match self
            .name
            .strip_suffix(']')
            .and_then(|name| name.split_once('['))
        {
            Some((name, offset)) => (name, Some(offset)),
            None => (&*self.name, None),
        };
        let variables = Symbols::of(&bench.image).variables();
        let found: Vec<_> = variables
            .iter()
            .filter(|variable| is_named(&variable.name, name))
            .collect();
        let variable = match found[..] {
            [only] => only,
            [] => {
                let names: Vec<String> = variables
                    .iter()
                    .map(|variable| {
                        variable
                            .name
                            .rsplit("::")
                            .next()
                            .unwrap_or_default()
                            .to_owned()
                    })
                    .collect();
                let advice = "name a whole variable, not a member; use the unstripped ELF file, and make the variable `volatile` so that it is not optimised away";
                let help = nearest(name, &names).map_or_else(
                    || advice.to_owned(),
                    |near| format!("did you mean `${near}`? If not, {advice}"),
                );
                return Err(self
                    .key
                    .error(format!("the firmware has no global variable `{name}`"))
                    .help(help));
            }
            _ => {
                let error = self
                    .key
                    .error(format!("more than one variable is named `{name}`"));
                return Err(error.help("give its whole path, or rename one"));
            }
        };
        match offset.map(|offset| {
            offset
                .trim()
                .parse::<u32>()
                .ok()
                .filter(|&offset| offset < variable.size)
        }) {
            None if matches!(variable.size, 1 | 2 | 4 | 8) => {
                Ok((variable.address as u16, variable.size as u16))
            }
            Some(Some(offset)) => Ok(((variable.address + offset) as u16, 1)),
            _ => Err(self
                .key
                .error(format!("`{name}` has {} bytes", variable.size))
                .help(format!(
                    "name one of them, from `${name}[0]` to `${name}[{}]`, in quotes",
                    variable.size - 1
                ))),
        }
    }

    fn variable<'a>(&self, bench: &'a Bench) -> &'a Variable {
        bench
            .variables
            .get(&self.name)
            .expect("a condition's variables are followed before it is judged")
    }

    /// Returns how to read the variable's bytes. If no type is known, the expected value may still
    /// imply one.
    fn encoding(&self, variable: &Variable) -> Option<Encoding> {
        let is_negative = |bound: &i128| (i128::MIN + 1..0).contains(bound);
        self.stated_encoding
            .or(variable.encoding)
            .or(match &self.expected {
                Expected::Float(_) => Some(Encoding::Float),
                Expected::Equal(..0) => Some(Encoding::Signed),
                Expected::Between(range)
                    if is_negative(range.start()) || is_negative(range.end()) =>
                {
                    Some(Encoding::Signed)
                }
                Expected::Between(_) if !self.name.ends_with(']') => None,
                _ => Some(Encoding::Unsigned),
            })
    }

    fn accepts(&self, bits: u64, variable: &Variable) -> bool {
        let (encoding, float) = (self.encoding(variable), f32::from_bits(bits as u32));
        match (&self.expected, encoding) {
            (Expected::Float(range), _) => range.contains(&float),
            (Expected::Equal(number), Some(Encoding::Float)) => float == *number as f32,
            (Expected::Between(range), Some(Encoding::Float)) => {
                (*range.start() as f32..=*range.end() as f32).contains(&float)
            }
            (Expected::Equal(number), _) => to_integer(bits, variable, *number < 0) == *number,
            (Expected::Between(range), _) => range.contains(&to_integer(
                bits,
                variable,
                encoding == Some(Encoding::Signed),
            )),
        }
    }
}

impl StateMatcher for VariableMatcher {
    fn probe(&self, bench: &Bench, at: Instant) -> Probe {
        let variable = self.variable(bench);

        Probe::of(&variable.values, at, bench.unknown_from(), |bits| {
            bits.is_some_and(|bits| self.accepts(bits, variable))
        })
    }

    fn observed(&self, bench: &Bench, at: Instant) -> String {
        let variable = self.variable(bench);
        match (variable.values.value_at(at), self.encoding(variable)) {
            (Some(bits), Some(Encoding::Float)) => f32::from_bits(bits as u32).to_string(),
            (Some(bits), encoding) => {
                to_integer(bits, variable, encoding == Some(Encoding::Signed)).to_string()
            }
            (None, _) => "not set yet: `main` had not begun".to_owned(),
        }
    }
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

/// Converts a variable's bits to an integer, extending the sign if it has one.
fn to_integer(bits: u64, variable: &Variable, is_signed: bool) -> i128 {
    let unused = 128 - 8 * variable.size();
    if is_signed {
        i128::from(bits) << unused >> unused
    } else {
        bits.into()
    }
}
