//! Steps, with every name already looked up.

use std::sync::Arc;

use avrig_config::diagnostic::{Place, Result};
use avrig_config::units;
use avrig_config::yaml::{Fields, Node};
use avrig_sim::{Frequency, InterruptedWrite, Level, Pin, Span};

use super::{Expectation, Play, Search};
use crate::condition::Condition;
use crate::parts::{Button, PartId};

pub(crate) struct Step {
    pub action: Action,
    pub id: Option<String>,
    pub place: Option<Place>,
    /// As it was written.
    pub source: Node,
}

pub(crate) enum Action {
    Press(Vec<PartId<Button>>, Press),
    /// `down` or `up`.
    Hold {
        buttons: Vec<PartId<Button>>,
        down: bool,
        bounce: Option<Span>,
    },
    /// Each with the words that describe it.
    Set(Vec<(Setting, String)>),
    Send {
        port: u8,
        bytes: Vec<u8>,
    },
    Wait(Span),
    Expect(Expectation),
    /// From here on.
    Never(Vec<Arc<Condition>>),
    Snapshot {
        name: String,
        parts: Vec<usize>,
    },
    Play(Play),
    Reset,
    PowerCycle(InterruptedWrite),
    Include(Vec<Step>),
    Repeat(u64, Vec<Step>),
    Search(Box<Search>),
}

/// What a step sets instead of the button's own.
#[derive(Clone, Copy)]
pub(crate) struct Press {
    pub hold: Option<Span>,
    pub gap: Option<Span>,
    pub bounce: Option<Span>,
}

impl Press {
    pub(super) fn read(fields: &Fields<'_>, clock: Frequency) -> Result<Self> {
        Ok(Self {
            hold: fields.read("hold", |node| units::positive_span(node, clock))?,
            gap: fields.read("gap", |node| units::span(node, clock))?,
            bounce: fields.read("bounce", |node| units::span(node, clock))?,
        })
    }
}

pub(crate) enum Setting {
    Pin(Pin, Level),
    Part { index: usize, position: f64 },
}

impl Step {
    pub fn holds_steps(&self) -> bool {
        matches!(
            self.action,
            Action::Include(_) | Action::Repeat(..) | Action::Search(_)
        )
    }

    /// Of steps that end a run.
    pub(super) fn check_last(steps: &[Self]) -> Result<()> {
        match steps.last().map(|last| (last, &last.action)) {
            Some((_, Action::Include(steps) | Action::Repeat(1, steps))) => Self::check_last(steps),
            Some((last, Action::Never(_))) => Err(last
                .source
                .error("no time passes after this `never`, so it checks nothing")
                .help("put it before the steps that it is to watch over")),
            _ => Ok(()),
        }
    }

    pub fn searches(&self) -> bool {
        match &self.action {
            Action::Include(steps) | Action::Repeat(_, steps) => steps.iter().any(Self::searches),
            action => matches!(action, Action::Search(_)),
        }
    }

    pub fn checks_something(&self) -> bool {
        match &self.action {
            Action::Expect(_) | Action::Never(_) | Action::Snapshot { .. } | Action::Search(_) => {
                true
            }
            Action::Play(play) => !play.cells.is_empty(),
            Action::Include(steps) | Action::Repeat(_, steps) => {
                steps.iter().any(Self::checks_something)
            }
            _ => false,
        }
    }
}
