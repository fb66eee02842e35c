//! Gives a part access to the bench while it reacts.

use crate::copy_on_write::CopyOnWrite;
use std::sync::Arc;

use avrig_config::diagnostic::Diagnostic;
use avrig_config::warning::{Warning, WarningKind};
use avrig_sim::Instant;

use super::fault::{Fault, Faults};
use super::names::Names;
use super::probe_cache::ProbeCache;
use super::{Part, PartId};
use crate::history::Moment;
use crate::nets::{Nets, Strength, Terminal};

/// What a part can read and change while it handles one event.
pub struct Context<'a> {
    /// The time of the event, and how far back the part must keep its history.
    pub moment: Moment,
    /// The circuit, whose signals the part reads and drives.
    pub nets: &'a mut Nets,
    /// The parts before it, which have already reacted.
    pub(super) earlier: &'a [CopyOnWrite<dyn Part>],
    /// Whether the parts that follow this one react next. A part clears it when an event means
    /// nothing to them, nor to its own drawing.
    pub notifies_followers: bool,
    /// The answers about pictures of LEDs. An LED clears them when it reacts.
    pub(crate) probe_cache: &'a mut ProbeCache,
    pub(super) names: &'a Names,
    pub(super) faults: &'a Faults,
    pub(super) warnings: &'a mut Arc<Vec<PartWarning>>,
    pub(super) lagging: &'a [usize],
    pub(super) judged_from: Instant,
}

impl<'a> Context<'a> {
    /// Returns how far back the part must keep history that only its own matcher reads.
    ///
    /// A slow check of something else holds [`Moment::keep_from`] back, which a fast signal could not afford.
    pub fn keep_details_from(&self) -> Instant {
        match self.lagging.contains(&self.earlier.len()) {
            true => self.moment.keep_from,
            false => self.moment.keep_from.max(self.judged_from),
        }
    }

    /// Returns the fault that the rig or a scenario has given the part.
    #[inline]
    pub fn fault(&self) -> Fault {
        self.faults.of(self.earlier.len())
    }

    /// Returns a terminal's logic level, or `None` while it floats or is between the thresholds.
    #[inline]
    pub fn logic(&self, terminal: Terminal) -> Option<bool> {
        self.nets.signal(terminal).level.logic()
    }

    /// Returns whether a terminal is held high by more than the chip's pull-up, which is too weak
    /// to make a pulse.
    #[inline]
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
        self.warn_once(topic, |name| {
            Warning::new(kind, describe(name)).about(format!("{name}: {topic}"))
        });
    }

    /// Warns once if the leg under `key` is on a pin that is held less firmly than `needed`.
    ///
    /// A part calls it only as it acts on the leg, since every pin floats until the firmware sets it up.
    /// `event` follows the part's name, as in "got a step".
    #[inline]
    pub(crate) fn warn_if_floating(
        &mut self,
        key: &'static str,
        leg: Terminal,
        needed: Strength,
        event: &str,
    ) {
        let strength = self.nets.signal(leg).strength;
        if let Terminal::Pin(pin) = leg
            && strength < needed
        {
            let names = self.names;
            self.warn_once(key, |name| {
                let pin = &names.of_pins[pin.index()];
                let state = match strength {
                    Strength::None => "was floating",
                    _ => "was held only by the chip's pull-up",
                };
                let diagnostic = Diagnostic::new(format!(
                    "`{name}` {event} while its `{key}` on {pin} {state}"
                ))
                .help(format!(
                    "make {pin} an output first, or give it a resistor in the rig"
                ));
                Warning::new(WarningKind::FloatingInput, diagnostic).about(pin)
            });
        }
    }

    #[cold]
    fn warn_once(&mut self, topic: &'static str, make: impl FnOnce(&str) -> Warning) {
        let part = self.earlier.len();
        if !self
            .warnings
            .iter()
            .any(|known| (known.part, known.topic) == (part, topic))
        {
            let warning = make(&self.names.labels[part].name);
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

/// A warning that a part has given.
#[derive(Clone)]
pub(super) struct PartWarning {
    part: usize,
    topic: &'static str,
    pub at: Instant,
    pub warning: Warning,
}
