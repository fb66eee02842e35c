//! What a running part may touch.

use std::sync::Arc;

use avrig_config::diagnostic::Diagnostic;
use avrig_config::warning::{Warning, WarningKind};
use avrig_sim::Instant;

use super::names::Names;
use super::{Part, PartId};
use crate::history::Moment;
use crate::nets::{Nets, Strength, Terminal};

/// A warning that a part has given.
#[derive(Clone)]
pub(super) struct PartWarning {
    part: usize,
    topic: &'static str,
    pub at: Instant,
    pub warning: Warning,
}

pub struct Context<'a> {
    pub moment: Moment,
    pub nets: &'a mut Nets,
    /// The parts before it, which have already reacted.
    pub(super) earlier: &'a [Arc<dyn Part>],
    /// A part clears this to spare its followers an event that means nothing to them.
    pub notifies_followers: bool,
    pub(super) names: &'a Names,
    pub(super) warnings: &'a mut Arc<Vec<PartWarning>>,
}

impl<'a> Context<'a> {
    /// `None` while it floats, or is between the thresholds.
    pub fn logic(&self, terminal: Terminal) -> Option<bool> {
        self.nets.signal(terminal).level.logic()
    }

    /// Whether more than the chip's pull-up holds it high, which is too weak to make a pulse.
    pub(crate) fn is_driven_high(&self, terminal: Terminal) -> bool {
        let signal = self.nets.signal(terminal);
        signal.strength > Strength::InternalPullUp && signal.level.logic() == Some(true)
    }

    /// Gives a warning, unless the part has already given one on this topic.
    ///
    /// `describe` is passed the part's name.
    pub fn warn(
        &mut self,
        kind: WarningKind,
        topic: &'static str,
        describe: impl FnOnce(&str) -> Diagnostic,
    ) {
        let part = self.earlier.len();
        if !self
            .warnings
            .iter()
            .any(|known| (known.part, known.topic) == (part, topic))
        {
            let name = &self.names.labels[part].name;
            let warning = Warning::new(kind, describe(name)).about(format!("{name}: {topic}"));
            Arc::make_mut(self.warnings).push(PartWarning {
                part,
                topic,
                at: self.moment.now,
                warning,
            });
        }
    }

    /// Returns a part that comes before this one, and so has already reacted.
    pub fn earlier<P: Part>(&self, id: PartId<P>) -> &'a P {
        id.within(self.earlier)
    }
}
