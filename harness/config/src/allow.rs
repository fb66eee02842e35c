//! Reads `allow`, which names the warnings that a user accepts.

use crate::diagnostic::{Place, Result};
use crate::keys::{Key, ValueType};
use crate::warning::{Warning, WarningKind};
use crate::yaml::Node;

/// The key under which a rig, a scenario or a step names warnings.
pub const ALLOW: Key = Key::optional("allow", ValueType::Warnings, "The warnings to accept");

/// The kinds of warning that are about a pin, and so can be allowed for single pins.
pub const ABOUT_PINS: [WarningKind; 2] = [WarningKind::FloatingInput, WarningKind::Contention];

/// The kinds of warning that point at a step, and so can be allowed beside one.
const ABOUT_STEPS: [WarningKind; 5] = [
    WarningKind::PassesWithoutInput,
    WarningKind::PassesWithoutFirmware,
    WarningKind::Unresponsive,
    WarningKind::SeenInPassing,
    WarningKind::SearchLimit,
];

/// The warnings that are accepted.
#[derive(Clone, Default)]
pub struct Allowed(Vec<Rule>);

/// One kind of warning that is accepted, perhaps only at one place or for one pin.
#[derive(Clone)]
struct Rule {
    kind: WarningKind,
    place: Option<Place>,
    pin: Option<String>,
}

impl Allowed {
    /// Reads the value of `allow`, if there is one: an entry, or a list of them. An entry is a name,
    /// or a mapping from names to pins. `name_pin` gives the name that warnings have for a pin.
    pub fn read(value: Option<&Node>, name_pin: impl Fn(&Node) -> Result<String>) -> Result<Self> {
        let mut rules = Vec::new();
        let read_kind = |name: &Node| name.choice("a warning", WarningKind::NAMED);
        let mut add = |kind, pin| {
            rules.push(Rule {
                kind,
                place: None,
                pin,
            })
        };
        for item in value
            .iter()
            .flat_map(|value| value.list("").unwrap_or(std::slice::from_ref(value)))
        {
            let Ok(entries) = item.entries("") else {
                add(read_kind(item)?, None);
                continue;
            };
            for entry in entries {
                let kind = read_kind(&entry.key)?;
                if !ABOUT_PINS.contains(&kind) {
                    let error = entry
                        .value
                        .error(format!("`{}` is not about a pin", kind.name()));
                    return Err(error.help(
                        "give its name alone; beside a step, `allow` holds for that step only",
                    ));
                }
                for pin in entry.value.one_or_more("pin")? {
                    add(kind, Some(name_pin(pin)?));
                }
            }
        }
        Ok(Self(rules))
    }

    /// Reads names alone, as from the command line.
    pub fn named<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Result<Self> {
        let names = Node::of_list(names.into_iter().map(|name| Node::of_text(name.as_ref())));
        Self::read(Some(&names), |pin| Ok(pin.summary()))
    }

    /// Reads the value of `allow` beside a step.
    pub fn read_for_step(value: &Node) -> Result<Self> {
        let allowed = Self::read(Some(value), |pin| Ok(pin.summary()))?;
        match allowed
            .0
            .iter()
            .find(|rule| !ABOUT_STEPS.contains(&rule.kind))
        {
            Some(rule) => Err(value
                .error(format!("`{}` is not about a step", rule.kind.name()))
                .help("allow it at the top of the scenario, or in the rig")),
            None => Ok(allowed),
        }
    }

    /// Accepts these kinds only in warnings that point at `place`.
    pub fn only_at(mut self, place: Option<&Place>) -> Self {
        for rule in &mut self.0 {
            rule.place = place.cloned();
        }
        self
    }

    /// Accepts also what `other` accepts.
    pub fn add(&mut self, other: &Self) {
        self.0.extend_from_slice(&other.0);
    }

    fn rules_for(&self, kind: WarningKind, place: Option<&Place>) -> impl Iterator<Item = &Rule> {
        let is_here = move |only: &Place| place.is_some_and(|place| place.is(only));
        (self.0.iter())
            .filter(move |rule| rule.kind == kind && rule.place.as_ref().is_none_or(is_here))
    }

    /// Returns whether every warning of this kind is accepted at `place`.
    pub fn covers(&self, kind: WarningKind, place: Option<&Place>) -> bool {
        self.rules_for(kind, place).any(|rule| rule.pin.is_none())
    }

    /// Drops the warnings that are accepted.
    pub fn filter(&self, mut warnings: Vec<Warning>) -> Vec<Warning> {
        warnings.retain(|warning| {
            let mut rules = self.rules_for(warning.kind, warning.diagnostic.place());
            !rules.any(|rule| rule.pin.as_ref().is_none_or(|pin| warning.is_about(pin)))
        });
        warnings
    }
}
