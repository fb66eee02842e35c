//! What the page shows of the bench at one moment, and the messages that bring a page up to date.

use std::sync::Arc;

use avrig_config::text::display_path;
use avrig_engine::bench::Bench;
use avrig_parts::Parts;
use avrig_parts::stage::{self, RenderState, Stage};

use super::pins;
use super::ports::Port;
use super::transcript::Transcript;
use crate::page::live::{Module, PinState, PortText, Status, Update};

/// All that the page shows at one moment.
#[derive(Default)]
pub(super) struct LiveFrame {
    /// The message that describes the rig, as JSON. It is another once the rig has been reloaded.
    pub hello: Arc<str>,
    pub status: Status,
    pub render_states: Vec<RenderState>,
    /// The latest text of each port, and whether the firmware uses that port.
    pub ports: Vec<(Transcript, bool)>,
    /// The state of each pin, once a page has asked for them.
    pub pins: Vec<PinState>,
    /// The present fault of each module.
    pub faults: Vec<&'static str>,
}

impl LiveFrame {
    /// Returns the messages for a page that shows `shown`, less what that page already has.
    pub fn messages(&self, shown: Option<&Self>) -> impl Iterator<Item = String> {
        let shown = shown.filter(|shown| Arc::ptr_eq(&shown.hello, &self.hello));
        let ports = self.ports.iter().enumerate();
        let ports = ports.map(|(index, (transcript, is_used))| {
            let (clears, pieces) = transcript.since(shown.map(|shown| &shown.ports[index].0));
            PortText {
                is_used: *is_used,
                clears,
                pieces,
            }
        });
        let frame = Update::Frame {
            status: &self.status,
            changes: stage::changes(
                shown.map_or(&[], |shown| &shown.render_states),
                &self.render_states,
            ),
            ports: ports.collect(),
            pins: (shown.map(|shown| &shown.pins) != Some(&self.pins)).then_some(&self.pins),
            faults: (shown.map(|shown| &shown.faults) != Some(&self.faults))
                .then_some(&self.faults),
        };
        let hello = shown.is_none().then(|| self.hello.to_string());
        hello.into_iter().chain([frame.to_json()])
    }
}

/// Returns the message that describes a bench's rig.
pub(super) fn hello(bench: &Bench, stage: &Stage, ports: &[Port]) -> Arc<str> {
    let (rig, parts) = (&bench.rig, &bench.parts);
    let module = |index| Module {
        name: parts.name(index),
        faults: parts
            .possible_faults(index)
            .iter()
            .map(|fault| fault.0)
            .collect(),
    };
    let hello = Update::Hello {
        title: format!("{} · {}", rig.target.name, display_path(&rig.path)),
        help: rig.help.as_deref(),
        stage,
        ports: ports.iter().map(Port::describe).collect(),
        pins: pins::describe_all(rig),
        volts: f64::from(rig.target.options.supply.microvolts()) / 1e6,
        modules: modules(parts).map(module).collect(),
        can_rewind: rig.target.device.can_be_saved(),
    };
    hello.to_json().into()
}

/// Returns the indices of the parts that can be given a fault.
pub(super) fn modules(parts: &Parts) -> impl Iterator<Item = usize> {
    (0..parts.len()).filter(|&index| !parts.possible_faults(index).is_empty())
}
