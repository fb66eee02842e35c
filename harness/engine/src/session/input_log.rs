//! Logs a session's inputs with their times, so that a search can repeat any first part of them.

use std::ops::Range;

use avrig_config::yaml::Node;
use avrig_sim::{Frequency, Instant, Span};

use super::Session;
use crate::write;

/// An input that was made to the bench.
pub(crate) struct Input {
    /// The session's instant when the input began.
    pub at: Instant,
    pub(super) kind: InputKind,
}

/// What an input did, in enough detail to repeat any first part of it.
pub(crate) enum InputKind {
    /// A step that takes no time.
    Step(Node),
    /// A press that made first contact at `contact`.
    Press {
        button: String,
        contact: Instant,
        hold: Span,
        bounce: Option<Span>,
    },
    /// Bytes for a serial port, each with the time of its arrival.
    Send { port: u8, bytes: Vec<(Instant, u8)> },
    /// A watchdog reset that was expected. It is no input, but a run without the step that expects
    /// it would fail.
    WatchdogReset(Instant),
}

impl Input {
    /// Returns a step that repeats as much of the input as came before `end`, and the instant at
    /// which that step ends.
    pub(crate) fn as_step_until(&self, end: Instant, clock: Frequency) -> Option<(Node, Instant)> {
        let span = |span| Node::of_text(&write::span(span, clock));
        match &self.kind {
            InputKind::Step(step) => (self.at <= end).then(|| (step.clone(), self.at)),
            InputKind::Press {
                button,
                contact,
                hold,
                bounce,
            } => {
                let keys = [
                    ("press", Node::of_text(button)),
                    ("hold", span((end - *contact).min(*hold))),
                    ("gap", span(Span::ZERO)),
                ];
                let step = Node::of_entries(
                    keys.into_iter()
                        .chain(bounce.map(|bounce| ("bounce", span(bounce)))),
                );
                (*contact < end).then_some((step, *contact))
            }
            InputKind::WatchdogReset(at) => {
                let keys = [
                    ("expect", write::step([("reset", "watchdog")])),
                    ("within", span(*at - self.at)),
                ];
                (*at <= end).then(|| (Node::of_entries(keys), *at))
            }
            InputKind::Send { port, bytes } => {
                let arrived = &bytes[..bytes.partition_point(|byte| byte.0 <= end)];
                let list = Node::of_list(
                    arrived
                        .iter()
                        .map(|byte| Node::of_text(&byte.1.to_string())),
                );
                Some((
                    Node::of_entries([("send", list), ("port", Node::of_text(&port.to_string()))]),
                    arrived.last()?.0,
                ))
            }
        }
    }
}

impl Session {
    /// Starts to log inputs and EEPROM writes. A write that is under way counts from now.
    pub(crate) fn begin_input_log(&mut self) {
        self.inputs = Some(Vec::new());
        let under_way = self
            .bench
            .eeprom_write
            .clone()
            .filter(|write| write.end > self.state.instant);
        self.bench.eeprom_writes = Some(
            under_way
                .map(|write| self.state.instant..write.end)
                .into_iter()
                .collect(),
        );
    }

    /// Stops logging, and returns the inputs and the times of the EEPROM writes.
    pub(crate) fn end_input_log(&mut self) -> (Vec<Input>, Vec<Range<Instant>>) {
        (
            self.inputs.take().unwrap_or_default(),
            self.bench.eeprom_writes.take().unwrap_or_default(),
        )
    }

    /// Adds an input to the input log, if one is kept.
    pub(crate) fn note_input(&mut self, at: Instant, kind: impl FnOnce() -> InputKind) {
        if let Some(inputs) = &mut self.inputs {
            inputs.push(Input { at, kind: kind() });
        }
    }

    /// Logs an input that takes no time, and that can be repeated by running its step as written.
    pub(crate) fn note_input_step(&mut self, step: &Node) {
        self.note_input(self.state.instant, || {
            let entries = step
                .entries("")
                .unwrap_or_default()
                .iter()
                .filter(|entry| &*entry.name != "id");
            InputKind::Step(Node::of_entries(
                entries.map(|entry| (&entry.name, entry.value.clone())),
            ))
        });
    }
}
