//! Provides what all inputs have in common, and presses buttons.

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::units;
use avrig_config::yaml::{Fields, Node};
use avrig_parts::PartId;
use avrig_parts::builtin::Button;
use avrig_sim::{Frequency, Span};

use super::{Evidence, MainProgram, Session, StepResult};
use crate::bench::Bench;
use crate::write;

impl Session {
    /// Prepares for an input: lets the last press finish, and brings the session's instant up to
    /// the bench's time.
    pub fn begin_input(&mut self) -> StepResult {
        self.advance_to(self.state.next_input_at.max(self.bench.now()))
    }

    /// Presses a button, and returns at the first contact. The release happens as later steps let
    /// time pass.
    pub fn press(&mut self, id: PartId<Button>, press: PressTiming) -> StepResult {
        self.begin_input()?;

        self.note_where_main_is();
        let began = self.state.instant;
        if self.bench.has_just_acted() {
            // Wait one cycle, so that what the chip has just done counts as before the press.
            self.advance_to(self.state.instant + Span::CYCLE)?;
        }
        let name = self.check_position(id, false)?;
        let button = self.bench.parts.get(id);
        let release = self.state.instant + press.hold.unwrap_or(button.hold);
        self.state.next_input_at = release + press.gap.unwrap_or(button.gap);
        self.state.last_contact = self.state.instant;
        if let Some(input) = &mut self.state.input {
            input.is_press = true;
        }

        self.bench.add_recent_event(format!("press {name}"));
        let (contact, bounce) = (self.state.instant, press.bounce);
        let clock = self.bench.clock();
        self.record_input(began, move |end| {
            let span = |span| Node::of_text(&write::span(span, clock));
            let keys = [
                ("press", Node::of_text(&name)),
                ("hold", span(end.min(release) - contact)),
                ("gap", span(Span::ZERO)),
            ];
            let keys = keys
                .into_iter()
                .chain(bounce.map(|bounce| ("bounce", span(bounce))));
            (contact < end).then(|| (Node::of_entries(keys), contact))
        });
        self.bench.with_part_mut(id, |button, _| {
            button.move_at(contact, true, bounce);
            button.move_at(release, false, bounce);
        });
        Ok(())
    }

    /// Checks that a button is now down, or up, and returns its name. A move that changes nothing
    /// is a mistake in the scenario.
    pub(crate) fn check_position(&self, id: PartId<Button>, down: bool) -> StepResult<String> {
        let name = self.bench.parts.name(id.index());
        match (self.bench.parts.get(id).is_down(), down) {
            (true, false) => Err(Diagnostic::new(format!("`{name}` is already down"))
                .help(format!("add `up: {name}` first"))
                .into()),
            (false, true) => Err(Diagnostic::new(format!("`{name}` is not down"))
                .help("remove this step; a `press` lets go by itself")
                .into()),
            _ => Ok(name.to_owned()),
        }
    }

    /// Lets the last press finish, and then restarts the chip with `how`, such as [`Bench::reset`].
    pub fn restart(&mut self, how: impl Fn(&mut Bench) + Send + Sync + 'static) -> StepResult {
        self.begin_input()?;
        how(&mut self.bench);
        self.note_restart(how);
        self.state.main_program = MainProgram::default();
        (self.state.evidence, self.state.answered_at) = (Evidence::Nothing, self.state.instant);
        Ok(())
    }
}

/// The times that a step sets for a press. Where one is `None`, the button's own applies.
#[derive(Clone, Copy)]
pub struct PressTiming {
    /// How long the button is closed.
    pub hold: Option<Span>,
    /// How long the next input waits after the release.
    pub gap: Option<Span>,
    /// How long the contact bounces.
    pub bounce: Option<Span>,
}

impl PressTiming {
    /// Reads the keys `hold`, `gap` and `bounce` of a step.
    pub fn read(fields: &Fields<'_>, clock: Frequency) -> Result<Self> {
        Ok(Self {
            hold: fields.read("hold", |node| units::positive_span(node, clock))?,
            gap: fields.read("gap", |node| units::span(node, clock))?,
            bounce: fields.read("bounce", |node| units::span(node, clock))?,
        })
    }
}
