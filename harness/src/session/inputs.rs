//! The steps that do something to the bench.

use avrig_config::diagnostic::Diagnostic;
use avrig_config::text::quoted;
use avrig_config::units;
use avrig_sim::Span;

use super::trail::InputKind;
use super::{FreshInput, Judged, Session, Sight};
use crate::bench::Bench;
use crate::parts::{Button, PartId};
use crate::scenario::{Press, Setting};

/// How long `send` waits for the firmware to switch its receiver on, and how often it looks.
const RECEIVER_PATIENCE_MS: u64 = 1000;
const RECEIVER_CHECK_MS: u64 = 1;

impl Session {
    /// Lets a press finish, and catches up with the bench.
    pub fn begin_input(&mut self) -> Judged {
        self.progress.fresh_input = None;
        self.pass_to(self.progress.hands_free.max(self.bench.now()))
    }

    fn warn_if_ended(&mut self) {
        if let Some((at, _)) = self.bench.exit {
            let said = format!(
                "the firmware had ended at {}, so it cannot answer a later input",
                self.show(at)
            );
            self.warn(Diagnostic::new(said).help("it returned from `main` or called `exit`"));
        }
    }

    pub(super) fn press(&mut self, id: PartId<Button>, press: Press) -> Judged {
        self.begin_input()?;
        self.warn_if_ended();
        let began = self.progress.instant;
        if self.bench.has_just_acted() {
            // So that what it has just done counts as before the press.
            self.pass_to(self.progress.instant + Span::CYCLE)?;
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

    pub(super) fn hold(&mut self, id: PartId<Button>, down: bool, bounce: Option<Span>) -> Judged {
        self.begin_input()?;
        self.warn_if_ended();
        let name = self.check_position(id, !down)?;
        if down {
            self.progress.last_contact = self.progress.instant;
        }
        self.progress.fresh_input = Some(FreshInput::Change);
        // Before the first instruction, it has been so for a while.
        let bounce = if self.bench.is_just_reset() {
            Some(Span::ZERO)
        } else {
            bounce
        };
        self.bench
            .log_input(format!("{name} {}", if down { "down" } else { "up" }));
        self.bench.operate(id, |button, context| {
            button.move_at(context.moment.now, down, bounce)
        });
        Ok(())
    }

    /// A move that changes nothing is a slip in the scenario. Returns the button's name.
    fn check_position(&self, id: PartId<Button>, down: bool) -> Judged<String> {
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

    pub(super) fn set(&mut self, settings: &[(Setting, String)]) -> Judged {
        self.begin_input()?;
        self.warn_if_ended();
        self.progress.fresh_input = Some(FreshInput::Change);
        for (setting, words) in settings {
            self.bench.log_input(words.clone());
            match *setting {
                Setting::Pin(pin, level) => self.bench.force_pin(pin, level),
                Setting::Part { index, position } => self.bench.move_part(index, position),
            }
        }
        Ok(())
    }

    pub(super) fn send(&mut self, port: u8, bytes: &[u8]) -> Judged {
        self.begin_input()?;
        self.warn_if_ended();
        self.bench
            .log_input(format!("send {}", quoted(&bytes[..bytes.len().min(40)])));
        self.progress.fresh_input = Some(FreshInput::Text(self.progress.instant));
        let (began, mut arrived) = (self.progress.instant, Vec::new());
        for &byte in bytes {
            let frame = self.await_receiver(port)?;
            self.pass_to(self.progress.instant + frame)?;
            self.bench.deliver_serial(port, byte);
            arrived.push((self.progress.instant, byte));
        }
        self.note_input(began, || InputKind::Send {
            port,
            bytes: arrived,
        });
        Ok(())
    }

    /// Until the receiver is on there is no baud rate to send at. Returns the length of a frame.
    fn await_receiver(&mut self, port: u8) -> Judged<Span> {
        let clock = self.bench.clock();
        let patience = units::millis(RECEIVER_PATIENCE_MS, clock);
        let give_up = self.progress.instant + patience;
        loop {
            match self.bench.serial_frame(port) {
                Some(frame) => return Ok(frame),
                None if self.progress.instant < give_up => {
                    self.pass_to(self.progress.instant + units::millis(RECEIVER_CHECK_MS, clock))?
                }
                None => {
                    let said = Diagnostic::new(format!(
                        "the firmware did not switch its serial receiver on within {}",
                        self.show_span(patience)
                    ));
                    return Err(self.failure(
                        said.help("if it does so later, `wait` before sending"),
                        self.progress.instant,
                        Vec::new(),
                    ));
                }
            }
        }
    }

    pub(super) fn restart(&mut self, how: impl FnOnce(&mut Bench)) -> Judged {
        self.begin_input()?;
        how(&mut self.bench);
        self.progress.sight = Sight::Nothing;
        Ok(())
    }
}
