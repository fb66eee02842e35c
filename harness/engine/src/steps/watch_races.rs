//! The `watch-races` step, under which a torn read, a torn write or a lost update fails the run.

use std::sync::Arc;

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::keys::{self, Key, ValueType};
use avrig_config::units;
use avrig_config::yaml::{Fields, Node};
use avrig_sim::{DataMap, Instant, Span};

use crate::bench::{Bench, data_map};
use crate::session::{Session, StepResult};
use crate::step::{Action, Role, Step, StepKind, StepReader};

pub(super) const KIND: StepKind = StepKind::new(
    Key::optional(
        "watch-races",
        ValueType::Any,
        "Makes a torn read, a torn write or a lost update fail the run from here on",
    ),
    Role::Passive,
    read,
);

const KEYS: &[Key] = &[
    Key::optional("after", ValueType::Span, "When the watch begins"),
    Key::optional("for", ValueType::Span, "How long it lasts"),
    IGNORE,
];

/// The key that accepts some races.
pub(super) const IGNORE: Key = Key::optional(
    "ignore",
    ValueType::Texts,
    "The variables and registers whose races are accepted",
);

/// The value of [`IGNORE`].
#[derive(Default)]
pub(super) struct Ignored {
    pub source: Option<Node>,
    names: Vec<String>,
}

impl Ignored {
    pub fn read(fields: &Fields<'_>) -> Result<Self> {
        let name = |node: &Node| node.text("a variable or a register").map(str::to_owned);
        let names = fields.read("ignore", |list| {
            list.one_or_more("name")?.iter().map(name).collect()
        })?;
        Ok(Self {
            source: fields.get("ignore").cloned(),
            names: names.unwrap_or_default(),
        })
    }

    /// Describes the firmware's data to the race detector, or refuses a name that it lacks.
    pub fn data_map(&self, bench: &Bench) -> Result<Arc<DataMap>> {
        let device = bench.image.device();
        if !device.is_verified() {
            let error =
                Diagnostic::new(format!("races cannot be detected on the {}", device.name()));
            return Err(error
                .note("it runs on simavr's own peripherals")
                .help("use an ATmega2560 or an ATmega328P"));
        }
        let place = self.source.as_ref().and_then(|node| node.place.as_ref());
        let map = data_map(&bench.image, &self.names).map_err(|error| error.at(place))?;
        Ok(Arc::new(map))
    }
}

#[derive(Default)]
struct WatchRaces {
    after: Span,
    length: Option<Span>,
    ignored: Ignored,
}

fn read(value: &Node, _: &Fields<'_>, reader: &mut StepReader) -> Result<Box<dyn Action>> {
    if value.is_empty() {
        return Ok(Box::<WatchRaces>::default());
    }
    let fields = &value.fields("`watch-races`", &keys::names(&[KEYS]))?;
    let clock = reader.rig.target.clock;
    Ok(Box::new(WatchRaces {
        after: (fields.read("after", |node| units::span(node, clock))?).unwrap_or_default(),
        length: fields.read("for", |node| units::positive_span(node, clock))?,
        ignored: Ignored::read(fields)?,
    }))
}

impl Action for WatchRaces {
    fn run(&self, session: &mut Session, step: &Step) -> StepResult {
        let map = self.ignored.data_map(&session.bench)?;
        let from = session.instant() + self.after;
        let until = self.length.map_or(Instant::NEVER, |length| from + length);
        session.note_check(step.place());
        session.bench.watch_races(from..until, &map, false);
        Ok(())
    }

    fn checks_something(&self) -> bool {
        true
    }

    fn check_as_last(&self, step: &Step) -> Result<()> {
        let error =
            (step.source).error("no time passes after this `watch-races`, so it checks nothing");
        Err(error.help("put it before the steps that it is to watch over"))
    }
}
