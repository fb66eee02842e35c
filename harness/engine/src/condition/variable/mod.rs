//! Matches the value of a variable, `$name`, or of a piece of one, such as `$name.member`, and sets one.

mod expected;

use std::sync::Arc;

use avrig_config::diagnostic::{Diagnostic, Place, Result};
use avrig_config::text::quoted;
use avrig_config::warning::{Warning, WarningKind};
use avrig_config::yaml::Node;
use avrig_parts::history::Probe;
use avrig_sim::Instant;

pub use self::expected::KEYS;
use self::expected::{Expected, Values};
use super::{Condition, StateMatcher};
use crate::bench::{Bench, MAX_TEXT_BYTES, Variable};
use crate::symbols::{Encoding, Kind, Object, Symbols, too_wide};

const FOLLOWED: &str = "a condition's variables are followed before it is judged";

/// A test of a variable's value.
#[derive(Clone)]
pub(super) struct VariableMatcher {
    /// The variable's path, without the `$`.
    path: String,
    /// The name of its history on the bench. A word can be about other bytes than a number is.
    history: String,
    key: Node,
    expected: Expected,
}

impl VariableMatcher {
    pub fn read(path: &str, key: &Node, value: &Node) -> Result<Self> {
        let expected = Expected::read(value)?;
        Ok(Self {
            path: path.to_owned(),
            history: match expected.values {
                Values::Word => format!("{path} in words"),
                _ => path.to_owned(),
            },
            key: key.clone(),
            expected,
        })
    }

    fn is_word(&self) -> bool {
        matches!(self.expected.values, Values::Word)
    }

    /// Returns whether the object is read as a string. A whole variable of a number's size is read as a number
    /// if one is expected, whatever its type.
    fn is_text(&self, object: &Object) -> bool {
        match object.kind {
            Kind::Text(is_char) => {
                self.is_word() || (is_char && (self.path.contains('.') || !object.is_number()))
            }
            Kind::TextPointer => self.is_word(),
            _ => false,
        }
    }

    /// Has the bench keep the variable's history, and checks that the expected value suits its
    /// type.
    pub(crate) fn follow(&self, bench: &mut Bench) -> Result<()> {
        let at_key = |error: Diagnostic| error.at(self.key.place.as_ref());
        if let Some(object) = bench.variables.object(&self.history) {
            return self.check(object).map_err(at_key);
        }
        let object = Symbols::of(&bench.image).object(&self.path, self.is_word());
        let object = Arc::new(object.map_err(at_key)?);
        self.check(&object).map_err(at_key)?;
        let is_text = self.is_text(&object);
        match bench.follow_variable(&self.history, object, is_text) {
            true => Ok(()),
            false => Err(self
                .key
                .error(format!("`{}` does not lie in the chip's RAM", self.path))
                .help("name another")),
        }
    }

    fn check(&self, object: &Object) -> Result<()> {
        let (path, bytes) = (&self.path, object.addresses.len());
        if self.is_text(object) {
            let limit = usize::from(MAX_TEXT_BYTES) - 1;
            let limit = if matches!(object.kind, Kind::Text(_)) {
                limit.min(bytes)
            } else {
                limit
            };
            let problem = match &self.expected.text {
                None => "is a string, which has no range".to_owned(),
                Some(text) if text.contains('\0') => "ends at its first NUL".to_owned(),
                Some(text) if text.len() > limit => format!("takes at most {limit} bytes of text"),
                Some(_) => return Ok(()),
            };
            let error = self.expected.node.error(format!("`{path}` {problem}"));
            return Err(error.help(format!(
                "give text that fits, or name an element, as in `${path}.0`"
            )));
        }
        match &object.kind {
            Kind::Group(help)
                if self.is_word()
                    || !object.is_number()
                    || self.expected.encoding(object).is_none() =>
            {
                Err(Diagnostic::new(format!("`{path}` is not a single value")).help(help))
            }
            _ if object.is_number() => self.expected.check(path, object),
            _ => Err(too_wide(path, bytes as u64)),
        }
    }

    fn object<'a>(&self, bench: &'a Bench) -> &'a Arc<Object> {
        bench.variables.object(&self.history).expect(FOLLOWED)
    }

    fn variable<'a>(&self, bench: &'a Bench) -> &'a Variable {
        bench.variables.get(&self.history).expect(FOLLOWED)
    }

    fn text(&self) -> &[u8] {
        self.expected.text.as_deref().unwrap_or_default().as_bytes()
    }

    /// Warns if it takes raw bytes where the variable's type suggests another meaning.
    fn warning(&self, bench: &Bench, place: Option<&Place>) -> Option<Warning> {
        let (path, object) = (&self.path, self.object(bench));
        let diagnostic = match &object.kind {
            Kind::Byte(Some(element)) => Diagnostic::new(format!(
                "`${path}` is one byte, but the elements of that array are wider"
            ))
            .help(format!("write `${element}` for the element")),
            Kind::Text(true) if !self.is_text(object) => Diagnostic::new(format!(
                "`${path}` is a string, but its bytes are taken for one number"
            ))
            .help("write `{ text: ... }` for the string"),
            _ => return None,
        };
        Some(Warning::new(WarningKind::RawBytes, diagnostic.at(place)).about(path))
    }

    /// Warns if it asks for `true`, and the variable has been neither that nor `false`.
    fn bool_warning(&self, bench: &Bench, place: Option<&Place>) -> Option<Warning> {
        let (path, variable) = (&self.path, bench.variables.get(&self.history)?);
        let is_float = variable.object.encoding() == Some(Encoding::Float);
        let is_true = self.text().eq_ignore_ascii_case(b"true") && !self.is_word();
        let bits = variable.beyond_one.filter(|_| is_true && !is_float)?;
        let value = self.expected.show(bits, &variable.object);
        let diagnostic = Diagnostic::new(format!("`${path}` was {value}, but `true` is exactly 1"))
            .at(place)
            .help("write `{ min: 1 }` for any value above 0, or `1` for that alone");
        Some(Warning::new(WarningKind::NotABool, diagnostic).about(path))
    }

    /// Returns whether it is a number that the scenario set at this very instant.
    pub(super) fn was_set_at(&self, bench: &Bench, at: Instant) -> bool {
        (bench.variables.get(&self.history)).is_some_and(|variable| variable.set_at == Some(at))
    }

    /// Gives the variable the expected value, which must be a single one.
    fn assign(&self, bench: &mut Bench) -> Result<()> {
        let (object, node) = (Arc::clone(self.object(bench)), &self.expected.node);
        let refuse =
            |problem, help| Err(node.error(format!("`{}` {problem}", self.path)).help(help));
        match (self.is_text(&object), self.expected.bits(&object)) {
            (true, _) if matches!(object.kind, Kind::TextPointer) => {
                return refuse(
                    "points to text, and the room there is unknown",
                    "set the array that it points to",
                );
            }
            (true, _)
                if self.text().len() == object.addresses.len()
                    && matches!(object.kind, Kind::Text(true)) =>
            {
                return refuse("has no room for the NUL after this text", "shorten it");
            }
            (true, _) => {
                let bytes = [self.text(), &[0]].concat();
                bench.write_bytes(
                    object.addresses.start,
                    &bytes[..bytes.len().min(object.addresses.len())],
                );
            }
            (false, Some(bits)) => bench.write_number(&object, bits),
            (false, None) => {
                return refuse(
                    "can only be set to a single value",
                    "give one number, or set its members",
                );
            }
        }
        Ok(())
    }
}

impl StateMatcher for VariableMatcher {
    fn probe(&self, bench: &Bench, at: Instant) -> Probe {
        if let Some(text) = bench.variables.text(&self.history) {
            return text.values.probe(bench.unknown_from(), at, |text| {
                text.as_deref() == Some(self.text())
            });
        }
        let variable = self.variable(bench);
        Probe::of(&variable.values, at, bench.unknown_from(), |bits| {
            bits.is_some_and(|bits| self.expected.accepts(bits, &variable.object))
        })
    }

    fn observed(&self, bench: &Bench, at: Instant) -> String {
        let value = match bench.variables.text(&self.history) {
            Some(text) => {
                let has_begun = bench.variables.main_reached;
                let nothing = || has_begun.then(|| "no pointer into RAM".to_owned());
                text.values
                    .value_at(at)
                    .as_deref()
                    .map(quoted)
                    .or_else(nothing)
            }
            None => {
                let Variable { values, object, .. } = self.variable(bench);
                values
                    .value_at(at)
                    .map(|bits| self.expected.show(bits, object))
            }
        };
        value.unwrap_or_else(|| "not set yet: `main` had not begun".to_owned())
    }
}

impl Condition {
    /// Returns the warnings about its variables, which must be followed, for a step at `place`.
    pub(crate) fn variable_warnings(&self, bench: &Bench, place: Option<&Place>) -> Vec<Warning> {
        let variables = self.variables.iter();
        variables
            .filter_map(|variable| variable.warning(bench, place))
            .collect()
    }

    /// Returns a warning for each variable that it compares with `true`, and that has proved to be no flag.
    pub(crate) fn bool_warnings(&self, bench: &Bench) -> Vec<Warning> {
        let variables = self.variables.iter();
        variables
            .filter_map(|variable| variable.bool_warning(bench, self.place.as_ref()))
            .collect()
    }

    /// Makes what it says of its variables true, by writing them. They must be followed.
    pub(crate) fn assign_variables(&self, bench: &mut Bench) -> Result<()> {
        self.variables
            .iter()
            .try_for_each(|variable| variable.assign(bench))
    }
}
