//! What a running part may touch.

use std::sync::Arc;

use avrig_config::diagnostic::Diagnostic;
use avrig_sim::Instant;

use super::Part;
use super::names::Names;
use crate::bench::{Moment, Nets, Strength, Terminal};

#[derive(Clone)]
pub(super) struct Warning {
    part: usize,
    topic: &'static str,
    pub at: Instant,
    pub said: Diagnostic,
}

pub(crate) struct Context<'a> {
    pub moment: Moment,
    pub nets: &'a mut Nets,
    /// The parts before it, which have already reacted.
    pub(super) earlier: &'a [Arc<dyn Part>],
    /// A part clears this to spare its followers an event that means nothing to them.
    pub(super) has_news: bool,
    pub(super) names: &'a Names,
    pub(super) warnings: &'a mut Arc<Vec<Warning>>,
}

impl Context<'_> {
    /// `None` while it floats, or is between the thresholds.
    pub(super) fn logic(&self, terminal: Terminal) -> Option<bool> {
        self.nets.signal(terminal).level.logic()
    }

    /// Whether more than the chip's pull-up holds it high, which is too weak to make a pulse.
    pub(super) fn is_driven_high(&self, terminal: Terminal) -> bool {
        let signal = self.nets.signal(terminal);
        signal.strength > Strength::InternalPullUp && signal.level.logic() == Some(true)
    }

    /// Only the part's first warning on a topic is kept. `say` is given the part's name.
    pub(super) fn warn(&mut self, topic: &'static str, say: impl FnOnce(&str) -> Diagnostic) {
        let part = self.earlier.len();
        if !self
            .warnings
            .iter()
            .any(|known| (known.part, known.topic) == (part, topic))
        {
            let (at, said) = (self.moment.now, say(&self.names.labels[part].name));
            Arc::make_mut(self.warnings).push(Warning {
                part,
                topic,
                at,
                said,
            });
        }
    }
}
