//! Describes a type of step to the reader of scenarios, and to editors.

use avrig_config::allow::ALLOW;
use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::yaml::{Fields, Node};

use super::{Action, StepReader};

/// The keys that may stand beside any step.
pub const COMMON_KEYS: &[Key] = &[
    Key::optional("id", ValueType::Text, "Names this step, for `since`"),
    ALLOW,
];

/// The types of step that a scenario may use. Of several with one name, the first that applies is
/// read.
pub type StepKinds = &'static [&'static StepKind];

/// Reads a step from its value and from the mapping that holds its name and its options.
type Read = fn(&Node, &Fields<'_>, &mut StepReader) -> Result<Box<dyn Action>>;

/// A type of step.
pub struct StepKind {
    /// The step's name and value. If the value is optional, the name may stand alone, as in `- reset`.
    pub key: Key,
    /// The keys that may stand beside the name.
    pub options: &'static [Key],
    /// The keys of the [counters](crate::verdict::Counter) that it reports.
    pub counters: &'static [&'static str],
    /// What it does to a run.
    pub role: Role,
    /// Whether the step may stand within a search.
    pub(super) allowed_in_search: bool,
    /// The test of whether this kind reads a given value, where several kinds share a name.
    pub(super) applies: fn(&Node) -> bool,
    pub(super) read: Read,
}

/// What a step does to a run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It acts on the bench, once the last press is over.
    Input,
    /// It restarts the chip, once the last press is over.
    Restart,
    /// It judges the bench.
    Check,
    /// It acts on the bench, and judges the answer.
    Exchange,
    /// It neither acts nor gives a verdict itself.
    Passive,
    /// It runs other steps in its place.
    Group,
    /// It makes many runs from a saved state, and leaves the bench as it was.
    Search,
}

impl StepKind {
    /// Describes a type of step that has no options.
    pub const fn new(key: Key, role: Role, read: Read) -> Self {
        Self {
            key,
            options: &[],
            counters: &[],
            role,
            allowed_in_search: !matches!(role, Role::Search),
            applies: |_| true,
            read,
        }
    }

    /// Adds keys that may stand beside the name.
    pub const fn with_options(self, options: &'static [Key]) -> Self {
        Self { options, ..self }
    }

    /// Lists the keys of the counters that a search reports.
    pub const fn with_counters(self, counters: &'static [&'static str]) -> Self {
        Self { counters, ..self }
    }

    /// Forbids the step within a search, as a search itself always is.
    pub(crate) const fn outside_searches(self) -> Self {
        Self {
            allowed_in_search: false,
            ..self
        }
    }

    /// Makes this one form of its name, which is read only for the values that `applies` accepts.
    pub const fn only_if(self, applies: fn(&Node) -> bool) -> Self {
        Self { applies, ..self }
    }

    /// Returns whether this key may stand beside the name.
    pub(super) fn has_option(&self, name: &str) -> bool {
        (COMMON_KEYS.iter().chain(self.options)).any(|key| key.name == name)
    }
}
