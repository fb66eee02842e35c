//! What all inputs have in common, and the press of a button.

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::units;
use avrig_config::warning::{Warning, WarningKind};
use avrig_config::yaml::Fields;
use avrig_parts::PartId;
use avrig_parts::builtin::Button;
use avrig_sim::{Frequency, Span};

use super::step_log::InputKind;
use super::{FreshInput, Session, Sight, StepResult};
use crate::bench::Bench;

impl Session {
    /// Lets a press finish, and catches up with the bench.
    pub fn begin_input(&mut self) -> StepResult {
        self.progress.fresh_input = None;
        self.advance_to(self.progress.hands_free.max(self.bench.now()))
    }

    pub(crate) fn warn_if_ended(&mut self) {
        if let Some((at, _)) = self.bench.exit {
            let diagnostic = format!(
                "the firmware had ended at {}, so it cannot answer a later input",
                self.show(at)
            );
            self.warn(Warning::new(
                WarningKind::InputAfterExit,
                Diagnostic::new(diagnostic).help("it returned from `main` or called `exit`"),
            ));
        }
    }

    pub fn press(&mut self, id: PartId<Button>, press: PressTiming) -> StepResult {
        self.begin_input()?;
        self.warn_if_ended();
        let began = self.progress.instant;
        if self.bench.has_just_acted() {
            // So that what it has just done counts as before the press.
            self.advance_to(self.progress.instant + Span::CYCLE)?;
        }
        let name = self.check_position(id, false)?;
        let button = self.bench.parts.get(id);
        let release = self.progress.instant + press.hold.unwrap_or(button.hold);
        self.progress.hands_free = release + press.gap.unwrap_or(button.gap);
        self.progress.last_contact = self.progress.instant;
        self.progress.fresh_input = Some(FreshInput::Press);

        self.bench.log_input(format!("press {name}"));
        let (contact, bounce) = (self.progress.instant, press.bounce);
        self.note_input(began, || InputKind::Press {
            button: name,
            contact,
            hold: release - contact,
            bounce,
        });
        self.bench.operate(id, |button, _| {
            button.move_at(contact, true, bounce);
            button.move_at(release, false, bounce);
        });
        Ok(())
    }

    /// A move that changes nothing is a slip in the scenario. Returns the button's name.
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

    pub fn restart(&mut self, how: impl FnOnce(&mut Bench)) -> StepResult {
        self.begin_input()?;
        how(&mut self.bench);
        self.progress.sight = Sight::Nothing;
        Ok(())
    }
}

/// What a step sets instead of the button's own.
#[derive(Clone, Copy)]
pub struct PressTiming {
    pub hold: Option<Span>,
    pub gap: Option<Span>,
    pub bounce: Option<Span>,
}

impl PressTiming {
    pub fn read(fields: &Fields<'_>, clock: Frequency) -> Result<Self> {
        Ok(Self {
            hold: fields.read("hold", |node| units::positive_span(node, clock))?,
            gap: fields.read("gap", |node| units::span(node, clock))?,
            bounce: fields.read("bounce", |node| units::span(node, clock))?,
        })
    }
}
