//! A bench that is driven from Rust.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use avrig_config::diagnostic::Diagnostic;
use avrig_config::text::plain;
use avrig_config::yaml::{self, Node};
use avrig_engine::session::{SavedSession, Session, Snapshots, StepResult};
use avrig_engine::step::{Step, StepReader};
use avrig_engine::steps::{read_never, shown_parts};
use avrig_engine::write;
use avrig_sim::{Instant, Span};

use super::{Error, Expect, Play, Rig, bad_input};
use crate::project::registry;

/// A chip running a rig's firmware, with its parts wired up. It starts at power-on.
///
/// Each method is a step of a scenario. A check that fails may run on to say by how much, so every
/// later step is refused until a [`Bench::restore`].
///
/// # Panics
/// If it is dropped without [`Bench::finish`] while a [`never`](Bench::never) is broken in its last
/// moments.
pub struct Bench {
    rig: Arc<avrig_engine::rig::Rig>,
    session: Session,
    reader: StepReader,
    /// Whether a check has failed, or the last one has been made.
    is_over: bool,
}

/// All that a [`Bench`] was at one moment: chip, parts, time, and the `never` entries in force.
#[derive(Clone)]
pub struct Saved {
    rig: Arc<avrig_engine::rig::Rig>,
    session: SavedSession,
}

impl fmt::Debug for Saved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Saved").finish_non_exhaustive()
    }
}

impl Bench {
    /// With seed 0, as a scenario that names none.
    pub fn new(rig: &Rig) -> Self {
        Self::with_seed(rig, 0)
    }

    /// The seed decides contact bounce, analog noise and what RAM holds at power-on.
    pub fn with_seed(rig: &Rig, seed: u64) -> Self {
        let bench = avrig_engine::bench::Bench::new(
            Arc::clone(&rig.wiring),
            Arc::clone(&rig.image),
            seed,
            &[],
        );
        Self {
            rig: Arc::clone(&rig.wiring),
            session: Session::new(bench, Snapshots::default()),
            reader: StepReader::new(&rig.wiring, &registry::STEPS, None),
            is_over: false,
        }
    }

    fn read(&mut self, step: &Node) -> Result<Step, Error> {
        self.reader.read(step).map_err(bad_input)
    }

    fn run(&mut self, step: &Node) -> Result<(), Error> {
        let step = self.read(step)?;
        self.judge(|session| step.run(session))
    }

    fn judge<T>(&mut self, action: impl FnOnce(&mut Session) -> StepResult<T>) -> Result<T, Error> {
        self.check_not_over()?;
        let outcome = action(&mut self.session).map_err(Error);
        self.is_over = outcome.as_ref().is_err_and(Error::is_failure);
        outcome
    }

    fn check_not_over(&self) -> Result<(), Error> {
        match self.is_over {
            true => Err(bad_input(
                Diagnostic::new("this bench cannot go on after a check has failed").help(
                    "`save` it before the check and `restore` it afterwards, or make a new one",
                ),
            )),
            false => Ok(()),
        }
    }

    fn step<const N: usize>(&mut self, entries: [(&str, Node); N]) -> Result<(), Error> {
        self.run(&Node::of_entries(entries))
    }

    /// Presses a button for its `hold`. It returns at the first contact; the next input waits for
    /// the release and the button's `gap`.
    pub fn press(&mut self, button: &str) -> Result<(), Error> {
        self.step([("press", Node::of_text(button))])
    }

    /// Like [`Bench::press`], but holds the button for this long.
    pub fn press_for(&mut self, button: &str, hold: Duration) -> Result<(), Error> {
        self.step([
            ("press", Node::of_text(button)),
            ("hold", write::duration(hold)),
        ])
    }

    /// Closes a button and leaves it so, through resets too.
    pub fn down(&mut self, button: &str) -> Result<(), Error> {
        self.step([("down", Node::of_text(button))])
    }

    /// Opens a button that is down.
    pub fn up(&mut self, button: &str) -> Result<(), Error> {
        self.step([("up", Node::of_text(button))])
    }

    /// Moves a part (`"50%"`) or drives a pin (`"high"`, `"low"`, `"floating"`, `"2.5V"`).
    pub fn set(&mut self, part_or_pin: &str, value: &str) -> Result<(), Error> {
        self.step([(
            "set",
            Node::of_entries([(part_or_pin, Node::of_text(value))]),
        )])
    }

    /// Sends to the serial port, at its baud rate.
    pub fn send(&mut self, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
        let bytes = bytes
            .as_ref()
            .iter()
            .map(|byte| Node::of_text(&byte.to_string()));
        self.step([("send", Node::of_list(bytes))])
    }

    /// Lets emulated time pass.
    pub fn wait(&mut self, length: Duration) -> Result<(), Error> {
        self.step([("wait", write::duration(length))])
    }

    /// Waits until the condition holds, and returns how long that took.
    pub fn expect(&mut self, expect: Expect) -> Result<Duration, Error> {
        self.run(&expect.into_step().map_err(bad_input)?)?;
        Ok(self.duration(self.session.last_latency))
    }

    /// From now on any step fails in which this holds. Call [`Bench::finish`] at the end.
    pub fn never(&mut self, subject: &str, value: &str) -> Result<(), Error> {
        self.never_together([(subject, value)])
    }

    /// Like [`Bench::never`], for several subjects that must not all hold at once.
    pub fn never_together<'a>(
        &mut self,
        subjects: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<(), Error> {
        let subjects = subjects
            .into_iter()
            .map(|(subject, value)| Ok((subject, yaml::inline(value)?)));
        let subjects = subjects
            .collect::<Result<Vec<_>, Diagnostic>>()
            .map_err(bad_input)?;
        self.session
            .forbid(&read_never(&Node::of_entries(subjects), &self.rig).map_err(bad_input)?)
            .map_err(bad_input)
    }

    /// Plays cells of the rig's game, each time waiting for the mark and for the firmware's answer.
    pub fn play(&mut self, play: Play) -> Result<(), Error> {
        self.run(&play.into_step())
    }

    /// Names the instant of the last step, for [`Expect::since`].
    pub fn mark(&mut self, name: &str) -> Result<(), Error> {
        self.step([
            ("wait", write::duration(Duration::ZERO)),
            ("id", Node::of_text(name)),
        ])
    }

    /// What these parts show, as a snapshot would hold it. With none named: the grids, or else all outputs.
    pub fn picture(&mut self, parts: &[&str]) -> Result<String, Error> {
        let names =
            (!parts.is_empty()).then(|| Node::of_list(parts.iter().copied().map(Node::of_text)));
        let shown = shown_parts(names.as_ref(), &self.rig).map_err(bad_input)?;
        self.judge(|session| session.picture(&shown))
    }

    /// Pulses the reset pin.
    pub fn reset(&mut self) -> Result<(), Error> {
        self.run(&write::bare_step("reset"))
    }

    /// Cuts the power and restores it. Only the EEPROM survives, and a byte being written is torn.
    pub fn power_cycle(&mut self) -> Result<(), Error> {
        self.run(&write::bare_step("power-cycle"))
    }

    /// Emulated time from first power-on to the instant of the last step.
    pub fn elapsed(&self) -> Duration {
        self.duration(Span(self.cycles()))
    }

    /// The same, in cycles of the chip's clock.
    pub fn cycles(&self) -> u64 {
        (self.session.instant() - Instant::ZERO).0
    }

    /// Ends the test as a scenario ends: lets a last press finish, and judges each
    /// [`never`](Bench::never) over the last moments, which are known only in hindsight.
    pub fn finish(mut self) -> Result<(), Error> {
        let outcome = self.judge(Session::finish);
        self.is_over = true;
        outcome
    }

    /// Takes microseconds. It fails on a chip that runs on simavr's own peripherals.
    pub fn save(&self) -> Result<Saved, Error> {
        self.check_not_over()?;
        let session = self.session.save().map_err(bad_input)?;
        Ok(Saved {
            rig: Arc::clone(&self.rig),
            session,
        })
    }

    /// Goes back to a state of this bench, or of another that was made from the same [`Rig`].
    /// It first judges `never` up to now, and fails without going back if one held.
    pub fn restore(&mut self, saved: &Saved) -> Result<(), Error> {
        if !Arc::ptr_eq(&saved.rig, &self.rig) {
            let diagnostic = Diagnostic::new("this state was saved from a bench of another rig");
            return Err(bad_input(
                diagnostic.help("make both benches from one `Rig`, or from its clones"),
            ));
        }
        if !self.is_over {
            self.judge(Session::conclude_nevers)?;
        }
        self.session.restore(&saved.session);
        self.is_over = false;
        Ok(())
    }

    /// The warnings so far, as the command line would print them.
    pub fn warnings(&self) -> Vec<String> {
        let warnings = self.session.warnings();
        warnings
            .iter()
            .map(|warning| plain(&warning.render()))
            .collect()
    }

    fn duration(&self, span: Span) -> Duration {
        self.rig.target.clock.duration(span)
    }
}

/// A forgotten `finish` must not let a broken `never` pass.
impl Drop for Bench {
    fn drop(&mut self) {
        if !self.is_over
            && self.session.has_nevers()
            && !std::thread::panicking()
            && let Err(error) = self.session.finish().map_err(Error)
            && error.is_failure()
        {
            panic!("{error}");
        }
    }
}

impl fmt::Debug for Bench {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bench")
            .field("elapsed", &self.elapsed())
            .finish_non_exhaustive()
    }
}
