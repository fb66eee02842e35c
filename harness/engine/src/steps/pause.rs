//! The `pause` step, which moves the phase of a timer or of the ADC against the program.

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::units;
use avrig_config::yaml::{Fields, Node};
use avrig_sim::Span;

use crate::session::{Session, StepResult};
use crate::step::{Action, Role, Step, StepKind, StepReader};

pub(super) const KIND: StepKind = StepKind::new(
    Key::required(
        "pause",
        ValueType::Choice(&avrig_sim::CLOCKS),
        "Stops the clock of a timer or of the ADC for a while, as later steps let time pass",
    ),
    Role::Passive,
    read,
)
.with_options(&[
    Key::optional("after", ValueType::Span, "When it stops"),
    Key::required("for", ValueType::Span, "How long it stands still"),
]);

struct Pause {
    /// Any vector of the peripheral.
    vector: u8,
    after: Span,
    length: Span,
}

fn read(value: &Node, fields: &Fields<'_>, reader: &mut StepReader) -> Result<Box<dyn Action>> {
    let (device, clock) = (reader.rig.target.device, reader.rig.target.clock);
    let clocks =
        (0..64).filter_map(|vector| device.interrupt_clock(vector).map(|name| (name, vector)));
    let mut clocks: Vec<_> = clocks.collect();
    clocks.dedup_by_key(|clock| clock.0);
    if clocks.is_empty() {
        let error = value.error(format!("no clock of the {} can be paused", device.name()));
        return Err(error
            .note("it runs on simavr's own peripherals")
            .help("remove this step"));
    }
    let vector = value.choice("a timer or the ADC of this chip", &clocks)?;
    Ok(Box::new(Pause {
        vector,
        after: (fields.read("after", |node| units::span(node, clock))?).unwrap_or_default(),
        length: units::positive_span(fields.require("for")?, clock)?,
    }))
}

impl Action for Pause {
    fn run(&self, session: &mut Session, step: &Step) -> StepResult {
        let from = session.instant() + self.after;
        session.bench.pause_clock(self.vector, from, self.length);
        session.record_instant_input(&step.source);
        Ok(())
    }
}
