//! Reads `allow`, which names the warnings that a user accepts.

use crate::diagnostic::{Place, Result};
use crate::keys::{Key, ValueType};
use crate::warning::{Warning, WarningKind};
use crate::yaml::Node;

/// The key under which a rig, a scenario or a step names warnings.
pub const ALLOW: Key = Key::optional("allow", ValueType::Warnings, "The warnings to accept");

/// The kinds of warning that are accepted, each everywhere or at one place.
#[derive(Clone, Default)]
pub struct Allowed(Vec<(WarningKind, Option<Place>)>);

impl Allowed {
    /// Reads the value of `allow`, if there is one: a name, or a list of them.
    pub fn read(names: Option<&Node>) -> Result<Self> {
        let Some(names) = names else {
            return Ok(Self::default());
        };
        let names = names.list("").or_else(|_| names.one_or_more("warning"))?;
        let read = |name: &Node| Ok((name.choice("a warning", WarningKind::NAMED)?, None));
        names.iter().map(read).collect::<Result<_>>().map(Self)
    }

    /// Accepts these kinds only in warnings that point at `place`.
    pub fn only_at(mut self, place: Option<&Place>) -> Self {
        for entry in &mut self.0 {
            entry.1 = place.cloned();
        }
        self
    }

    /// Accepts also what `other` accepts.
    pub fn add(&mut self, other: &Self) {
        self.0.extend_from_slice(&other.0);
    }

    /// Returns whether a warning of this kind is accepted at `place`.
    pub fn covers(&self, kind: WarningKind, place: Option<&Place>) -> bool {
        let is_here = |only: &Place| place.is_some_and(|place| place.is(only));
        (self.0.iter()).any(|(allowed, only)| *allowed == kind && only.as_ref().is_none_or(is_here))
    }

    /// Drops the warnings that are accepted.
    pub fn filter(&self, mut warnings: Vec<Warning>) -> Vec<Warning> {
        warnings.retain(|warning| !self.covers(warning.kind, warning.diagnostic.place()));
        warnings
    }
}
