//! Reads and evaluates the conditions of `expect` and `never`: clauses that must all hold at once.
//!
//! A condition is not sampled. It is probed at an instant of the recorded past, and says how long
//! its answer stands, or that the bench must first run on.

mod automaton;
mod hints;
mod measure;
mod monitor;
mod pattern;
mod pin;
mod sequence;
mod serial;
mod usb;
mod variable;

use std::collections::HashSet;

use avrig_config::diagnostic::{Diagnostic, Place, Result, nearest};
use avrig_config::text::quoted;
use avrig_config::warning::Warning;
use avrig_config::yaml::{Entry, Node};
use avrig_parts::drawing::ImageMismatch;
use avrig_parts::history::Probe;
use avrig_parts::{Flicker, Illustration, Matcher, Parts};
use avrig_sim::Instant;
use dyn_clone::DynClone;

use self::measure::Measure;
pub use self::monitor::ConditionMonitor;
use self::pattern::Pattern;
pub(crate) use self::pattern::{XOFF, XON};
pub use self::pin::KEYS as PIN_KEYS;
pub(crate) use self::pin::read_level;
use self::serial::{read_serial, serial_port};
pub use self::usb::SUBJECTS as USB_SUBJECTS;
pub use self::variable::KEYS as VARIABLE_KEYS;
use self::variable::VariableMatcher;
use crate::bench::{Bench, Interest, ResetKind};
use crate::message::{self, escape_warning};
use crate::rig::Rig;

/// One or more clauses, each on a subject that the rig has and with a value that it can take.
#[derive(Clone)]
pub struct Condition {
    clauses: Vec<Clause>,
    variables: Vec<VariableMatcher>,
    /// The events that can change whether it holds.
    pub interest: Interest,
    /// The indices of the parts that it names.
    pub(crate) parts: Vec<usize>,
    /// Where the condition is written.
    pub place: Option<Place>,
    /// The warning about how it is written as a whole.
    pub(crate) warning: Option<Warning>,
}

/// One entry of a condition, such as `lamp: on`.
#[derive(Clone)]
struct Clause {
    /// The key, which names what is tested.
    subject: String,
    /// The value, as messages show it.
    expected: String,
    /// Whether the value is the word `off` or `dark`.
    wants_off: bool,
    /// The warning about how its serial text is written, if that is plain text.
    warning: Option<Warning>,
    test: Test,
}

/// What one clause tests.
#[derive(Clone)]
enum Test {
    /// A pin, a variable or a part is in some state.
    State(Box<dyn StateMatcher>),
    /// The serial port with this number has sent text that matches.
    SerialText(usize, Pattern),
    /// The serial port with this number sends nothing.
    SerialQuiet(usize),
    /// Such a reset has come.
    Reset(ResetKind),
}

/// A test of a pin, a variable or a part, which needs only the bench's history.
trait StateMatcher: DynClone + Send + Sync {
    /// Tests the state at `at`, which is never later than the bench's time.
    fn probe(&self, bench: &Bench, at: Instant) -> Probe;

    /// Tests as [`Matcher::probe_settled`] does.
    fn probe_settled(&self, bench: &Bench, at: Instant, _: Flicker) -> Probe {
        self.probe(bench, at)
    }

    /// Describes the state at `at`, in words that follow "it was".
    fn observed(&self, bench: &Bench, at: Instant) -> String;

    /// Does what [`Matcher::image_mismatch`] does.
    fn image_mismatch(&self, _: &Bench, _at: Instant) -> Option<ImageMismatch> {
        None
    }

    /// Returns whether it tests nothing but the period of a pin's square wave.
    fn is_of_wave(&self) -> bool {
        false
    }

    /// Lists what it has the bench measure on pins.
    fn measures(&self) -> &[Measure] {
        &[]
    }

    /// Names the part to draw when the test fails.
    fn illustration(&self, _parts: &Parts) -> Option<Illustration> {
        None
    }
}

dyn_clone::clone_trait_object!(StateMatcher);

impl StateMatcher for Box<dyn Matcher> {
    fn probe(&self, bench: &Bench, at: Instant) -> Probe {
        Matcher::probe(&**self, bench.view(), at)
    }

    fn probe_settled(&self, bench: &Bench, at: Instant, flicker: Flicker) -> Probe {
        Matcher::probe_settled(&**self, bench.view(), at, flicker)
    }

    fn observed(&self, bench: &Bench, at: Instant) -> String {
        Matcher::observed(&**self, bench.view(), at)
    }

    fn image_mismatch(&self, bench: &Bench, at: Instant) -> Option<ImageMismatch> {
        Matcher::image_mismatch(&**self, bench.view(), at)
    }

    fn illustration(&self, parts: &Parts) -> Option<Illustration> {
        Matcher::illustration(&**self, parts)
    }
}

impl Condition {
    /// Reads a mapping from subjects to their values, and checks it against the rig.
    pub fn read(node: &Node, rig: &Rig) -> Result<Self> {
        let entries = node.entries("subjects with their values, such as `{ lamp: on }`")?;
        if entries.is_empty() {
            return Err(node
                .error("this checks nothing")
                .help("name a subject and its value, as in `{ lamp: on }`"));
        }
        // YAML cannot have the same key twice, but a condition from the Rust API can.
        let mut names = HashSet::new();
        if let Some(Entry { name, key, .. }) =
            entries.iter().find(|entry| !names.insert(&entry.name))
        {
            return Err(key
                .error(format!("`{name}` is given twice"))
                .help("check the second in a step of its own"));
        }
        let variables = entries.iter().filter_map(|entry| {
            Some(VariableMatcher::read(
                entry.name.strip_prefix('$')?,
                &entry.key,
                &entry.value,
            ))
        });
        let variables = variables.collect::<Result<_>>()?;
        let clauses: Vec<Clause> = entries
            .iter()
            .map(|entry| Clause::read(entry, rig))
            .collect::<Result<_>>()?;
        let subjects = || entries.iter().map(|entry| &*entry.name);
        let parts: Vec<usize> = subjects()
            .filter(|name| rig.serial_part(name).is_none())
            .filter_map(|name| rig.parts.index_of(name))
            .collect();
        let measures = clauses.iter().flat_map(|clause| clause.test.measures());
        let interest = Interest {
            pins: subjects()
                .filter_map(|name| rig.target.find_pin(name))
                .chain(measures.filter_map(Measure::other_pin))
                .collect(),
            parts: !parts.is_empty(),
            serial: clauses
                .iter()
                .any(|clause| matches!(clause.test, Test::SerialText(..) | Test::SerialQuiet(_))),
        };
        Ok(Self {
            variables,
            clauses,
            interest,
            parts,
            place: node.place.clone(),
            warning: None,
        })
    }

    /// Looks up the condition's variables in the image, and has the bench keep their history and that
    /// of its pins.
    ///
    /// This must be done before the condition is probed. Only the image tells whether they exist,
    /// so [`Self::read`] cannot check them.
    pub fn follow_subjects(&self, bench: &mut Bench) -> Result<()> {
        bench.record_pins(self.interest.pins);
        self.measures().for_each(|(_, own)| own.follow(bench));
        if let Some(kind) = self.wanted_reset() {
            bench.watch_for_reset(kind);
        }
        self.variables
            .iter()
            .try_for_each(|variable| variable.follow(bench))
    }

    /// Returns the names of what it tests.
    pub(crate) fn subjects(&self) -> Vec<String> {
        self.clauses
            .iter()
            .map(|clause| clause.subject.clone())
            .collect()
    }

    /// Lists the subjects of which it asks more than to be `off` or `dark`, as a display is until it is written.
    pub(crate) fn subjects_not_off(&self) -> impl Iterator<Item = &str> {
        let clauses = self.clauses.iter().filter(|clause| !clause.wants_off);
        clauses.map(|clause| &*clause.subject)
    }

    /// Returns whether it is only about pins that the scenario drives, and variables that the scenario set at `at`.
    pub(crate) fn is_about_stimuli(&self, bench: &Bench, at: Instant) -> bool {
        let is_plain = |clause: &Clause| {
            clause.subject.starts_with('$') || bench.rig.target.find_pin(&clause.subject).is_some()
        };
        self.parts.is_empty()
            && self.clauses.iter().all(is_plain)
            && self.interest.pins.into_iter().all(|pin| bench.is_held(pin))
            && self.variables.iter().all(|own| own.was_set_at(bench, at))
    }

    /// Lists the ports whose text it tests, each with its subject.
    pub(crate) fn ports(&self) -> impl Iterator<Item = (&str, usize)> {
        self.clauses.iter().filter_map(|clause| match clause.test {
            Test::SerialText(port, _) | Test::SerialQuiet(port) => Some((&*clause.subject, port)),
            _ => None,
        })
    }

    pub(crate) fn reads_variables(&self) -> bool {
        !self.variables.is_empty()
    }

    /// Returns the events at which a wait for it to come true must look.
    ///
    /// Silence and a variable's first value begin with no event of their own, so any event will do.
    pub(crate) fn awaited(&self) -> Interest {
        if self.reads_variables() || self.wants_quiet() {
            Interest::ALL
        } else {
            self.interest
        }
    }

    pub(crate) fn wants_quiet(&self) -> bool {
        self.clauses
            .iter()
            .any(|clause| matches!(clause.test, Test::SerialQuiet(_)))
    }

    pub(crate) fn wants_text(&self) -> bool {
        self.clauses
            .iter()
            .any(|clause| matches!(clause.test, Test::SerialText(..)))
    }

    pub(crate) fn wants_only_text(&self) -> bool {
        self.clauses
            .iter()
            .all(|clause| matches!(clause.test, Test::SerialText(..)))
    }

    pub(crate) fn wanted_reset(&self) -> Option<ResetKind> {
        self.clauses.iter().find_map(|clause| match clause.test {
            Test::Reset(kind) => Some(kind),
            _ => None,
        })
    }

    pub(crate) fn wants_only_waves(&self) -> bool {
        self.clauses
            .iter()
            .all(|clause| matches!(&clause.test, Test::State(matcher) if matcher.is_of_wave()))
    }

    /// Formats the condition on one line, as in `lamp: on, D2: low`.
    pub fn summary(&self) -> String {
        let clauses = self
            .clauses
            .iter()
            .map(|clause| format!("{}: {}", clause.subject, clause.expected));
        clauses.collect::<Vec<_>>().join(", ")
    }
}

impl Clause {
    fn read(entry: &Entry, rig: &Rig) -> Result<Self> {
        let Entry { name, key, value } = entry;
        let mut expected = value.summary();
        let as_text = || {
            value
                .text("")
                .map_or_else(|_| value.summary(), |text| quoted(text.as_bytes()))
        };
        let test = if let Some(port) = serial_port(name, key, rig)? {
            expected = as_text();
            read_serial(port, value)?
        } else if let Some((stream, port)) = usb::subject(name, rig) {
            expected = as_text();
            usb::read(stream, port, value)?
        } else if &**name == "reset" {
            Test::Reset(value.choice("a reset that can be expected", ResetKind::NAMED)?)
        } else if let Some(name) = name.strip_prefix('$') {
            Test::State(Box::new(VariableMatcher::read(name, key, value)?))
        } else if let Some(index) = rig.parts.index_of(name) {
            let matcher = rig
                .parts
                .part(index)
                .matcher(index, value, rig.view())
                .ok_or_else(|| {
                    key.error(format!(
                        "`{name}` is a {}, which shows nothing",
                        rig.parts.kind(index)
                    ))
                    .help("check its pin, or what the firmware does about it")
                })??;
            if let Some(picture) = matcher
                .illustration(&rig.parts)
                .and_then(|shown| shown.expected)
            {
                expected = picture.on_one_line();
            }
            Test::State(Box::new(matcher))
        } else if let Some(pin) = rig.target.find_pin(name) {
            Test::State(pin::read(pin, value, rig)?)
        } else {
            let of_usb = USB_SUBJECTS.iter().map(|subject| subject.0);
            let of_usb = of_usb.filter(|name| usb::subject(name, rig).is_some());
            let others: Vec<_> = ["serial", "reset"].into_iter().chain(of_usb).collect();
            return Err(hints::maybe_variable(
                unknown_subject(key, name, rig, &others),
                entry,
                rig,
            ));
        };
        if matches!(&test, Test::SerialText(_, pattern) if pattern.sequence().is_some()) {
            expected = message::summary(value);
        }
        Ok(Self {
            subject: name.to_string(),
            expected,
            wants_off: value
                .text("")
                .is_ok_and(|word| matches!(&*word.to_lowercase(), "off" | "dark")),
            warning: escape_warning(value).filter(|_| matches!(test, Test::SerialText(..))),
            test,
        })
    }
}

/// Reports a name that is neither a part nor a pin. `others` are further words that could stand
/// there.
pub(crate) fn unknown_subject(key: &Node, name: &str, rig: &Rig, others: &[&str]) -> Diagnostic {
    let error = key.error(format!("the rig has no part or pin `{name}`"));
    let known: Vec<String> = rig
        .parts
        .names()
        .chain(others.iter().copied())
        .map(str::to_owned)
        .collect();
    let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
    if ["within", "after", "for", "since", "id"].contains(&name) {
        error.help(format!(
            "`{name}` is a key of the step: put it on its own line, in line with the step's name"
        ))
    } else if prefix.len() < name.len() && prefix.len() <= 2 && nearest(name, &known).is_none() {
        error.help(rig.target.describe_pins())
    } else {
        error.help(rig.target.describe_pins()).suggest(name, known)
    }
}
