//! Warnings, which report what is suspect but fails no scenario.

use crate::diagnostic::Diagnostic;

/// The cause of a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarningKind {
    /// The chip's model was not checked against its datasheet.
    UnverifiedChip,
    /// The firmware used a feature of the chip or of a part that is not modelled.
    NotModelled,
    /// The firmware read a pin that nothing drove.
    FloatingInput,
    /// Two outputs drove one net to different levels.
    Contention,
    /// Parts kept switching each other at one instant.
    Oscillation,
    /// A signal broke a part's timing limits.
    Timing,
    /// A part received data that its protocol does not allow.
    Protocol,
    /// A part written in Rust reported a misuse.
    CustomPart,
    /// An `expect` already held before the input that it follows.
    AlreadyHeld,
    /// An `expect` matched text that arrived before the `send` that it follows.
    StaleText,
    /// An `expect` held at a reset, before the firmware had begun.
    BeforeStart,
    /// An input came after the firmware had ended.
    InputAfterExit,
    /// The scenario ended at an input, so `never` could not see its effect.
    UnwatchedInput,
    /// A search stopped at its `limit`.
    SearchLimit,
    /// A search never reached the steps that were given for one of its outcomes.
    UnusedSteps,
    /// A function with a budget is inlined in places, where it is not timed.
    InlinedFunction,
    /// An imported file holds something that avrig passes over.
    Ignored,
}

/// A warning, with its message for a person.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    /// The cause.
    pub kind: WarningKind,
    /// The message.
    pub diagnostic: Diagnostic,
    /// What the warning is about, such as a pin's name. It tells apart warnings of one kind and
    /// place.
    subject: String,
}

/// Receives each warning as it arises, so that an error after it does not lose it.
pub type WarningSink<'a> = &'a dyn Fn(&Warning);

impl Warning {
    /// Makes a warning of this kind.
    pub fn new(kind: WarningKind, diagnostic: Diagnostic) -> Self {
        Self {
            kind,
            diagnostic,
            subject: String::new(),
        }
    }

    /// Names what the warning is about.
    pub fn about(self, subject: impl Into<String>) -> Self {
        Self {
            subject: subject.into(),
            ..self
        }
    }

    /// Changes the message.
    pub fn amend(self, change: impl FnOnce(Diagnostic) -> Diagnostic) -> Self {
        Self {
            diagnostic: change(self.diagnostic),
            ..self
        }
    }

    /// Returns whether both have the same kind, place and subject, whenever each happened.
    pub fn repeats(&self, other: &Self) -> bool {
        (self.kind, &self.subject, self.diagnostic.place())
            == (other.kind, &other.subject, other.diagnostic.place())
    }

    /// Renders the message in colour.
    pub fn render(&self) -> String {
        self.diagnostic.render("warning")
    }
}
