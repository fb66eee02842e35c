//! Describes why a scenario did not pass.

use avrig_config::diagnostic::Diagnostic;
use avrig_parts::drawing::{Glyph, ImageMismatch};
use avrig_sim::{FaultKind, Frequency, Instant};

use crate::bench::recording::Blame;

/// A check that failed, or bad input.
pub struct Failure {
    /// The cause.
    pub kind: FailureKind,
    /// The message.
    pub diagnostic: Diagnostic,
    /// The bench at that moment. Bad input has none.
    pub context: Option<FailureContext>,
}

/// The cause of a failure. It holds no time or address, so two runs that fail for one reason
/// have the same kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// The rig, the image or the scenario is at fault, so nothing is known of the firmware.
    BadInput,
    /// The chip stopped at this fault, whose addresses are left out.
    Fault(FaultKind),
    /// The watchdog reset the chip, and no step expected that.
    WatchdogReset,
    /// The firmware exited with a status other than 0.
    Exit,
    /// The firmware stayed in one loop, whatever input it got.
    Hang,
    /// The firmware overran a budget.
    Budget,
    /// A `never` entry held.
    Never,
    /// A condition did not come true in time.
    Timeout,
    /// A condition came true before its `after`.
    TooSoon,
    /// A condition did not last for its `for`.
    TooShort,
    /// A condition already held before the press that was to cause it.
    AlreadyHeld,
    /// A snapshot is missing or differs.
    Snapshot,
    /// The firmware did not switch its serial receiver on.
    ReceiverOff,
    /// An I2C slave did not acknowledge or answer as expected.
    WrongReply,
    /// A line of an I2C bus did not follow the master.
    BusStuck,
    /// A search as a whole failed, though none of its runs did.
    Search,
    /// There was a warning, and warnings were denied.
    DeniedWarning,
    /// The run was stopped at a limit on its time.
    TimeLimit,
    /// The firmware broke the rule with this name, of a step that is defined outside this crate.
    Rule(&'static str),
}

/// The outcome of a scenario, in order from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// The firmware did all that was expected.
    Passed,
    /// The firmware did not do what was expected.
    Failed,
    /// The input was bad, so nothing is known of the firmware.
    Error,
}

impl Failure {
    /// Returns whether this fails its scenario or makes it an error.
    pub fn status(&self) -> Status {
        match self.kind {
            FailureKind::BadInput => Status::Error,
            _ => Status::Failed,
        }
    }

    /// Returns whether both have the same kind and place, whenever each happened.
    pub(crate) fn repeats(&self, other: &Self) -> bool {
        self.kind == other.kind && self.diagnostic.place() == other.diagnostic.place()
    }

    /// Describes it for a recording.
    pub fn blame(&self) -> Blame<'_> {
        match (&self.context, self.kind) {
            (None, _) => Blame::Error,
            (Some(context), FailureKind::Never) => {
                Blame::Never(context.at, self.diagnostic.place())
            }
            (Some(context), _) => Blame::Step(context.at),
        }
    }

    /// Changes the message.
    pub fn amend(mut self: Box<Self>, change: impl FnOnce(Diagnostic) -> Diagnostic) -> Box<Self> {
        self.diagnostic = change(self.diagnostic);
        self
    }
}

/// A diagnostic by itself reports bad input.
impl From<Diagnostic> for Box<Failure> {
    fn from(diagnostic: Diagnostic) -> Self {
        Box::new(Failure {
            kind: FailureKind::BadInput,
            diagnostic,
            context: None,
        })
    }
}

/// The state of the bench at the moment of a failure.
pub struct FailureContext {
    /// When the failure happened.
    pub at: Instant,
    /// The chip's clock, which converts instants to time.
    pub clock: Frequency,
    /// The pictures of the parts concerned.
    pub comparisons: Vec<Comparison>,
    /// What displays showed in place of the images that were expected.
    pub images: Vec<ImageMismatch>,
    /// The last inputs and LED changes, oldest first.
    pub recent: Vec<(Instant, String)>,
}

/// A picture of what was there, beside one of what was expected.
pub struct Comparison {
    /// The name of the part or the snapshot.
    pub title: String,
    /// What was expected, if that can be drawn.
    pub expected: Option<Drawing>,
    /// What was there.
    pub actual: Drawing,
}

/// Lines of coloured characters.
pub type Drawing = Vec<Vec<Glyph>>;
