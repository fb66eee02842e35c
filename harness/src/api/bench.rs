//! A bench that is driven from Rust.

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use avrig_config::allow::Allowed;
use avrig_config::diagnostic::Diagnostic;
use avrig_config::text::strip_ansi;
use avrig_config::yaml::{self, Node};
use avrig_engine::session::{SavedSession, Session, Snapshots, StepResult};
use avrig_engine::step::{Step, StepReader};
use avrig_engine::steps::{read_never, shown_parts};
use avrig_engine::write;
use avrig_sim::{Instant, Span};

use super::{Error, Expect, Fuzz, Message, Play, Race, Rig, bad_input, list_of, print_warnings};
use crate::project::registry;

/// An emulated chip that runs a rig's firmware, with the rig's parts wired to it.
///
/// A bench starts at power-on, and each of its methods is a step of a scenario. Emulated time
/// passes only within steps. Each step has an *instant*, from which the next one counts: the first
/// contact of a press, the moment at which an expectation came true (or the end of its
/// [`lasting`](Expect::lasting)), and the end of any other step.
///
/// # Errors
/// A step fails if its arguments are bad, or if a check fails while it runs: its own, a
/// [`never`](Bench::never), or one for faults such as a crash. A check that fails may run on to say
/// by how much, so every later step is refused until a [`Bench::restore`].
///
/// # Panics
/// Dropping a bench without [`Bench::finish`] panics if a [`never`](Bench::never) was violated in
/// its last moments, or if there is a warning and those are [denied](Bench::deny_warnings).
pub struct Bench {
    rig: Arc<avrig_engine::rig::Rig>,
    session: Session,
    reader: StepReader,
    /// Whether a check has failed, or the last one has been made.
    is_over: bool,
    denies_warnings: bool,
}

/// The whole state of a [`Bench`] at one moment: chip, parts, time, and the `never` entries in
/// force.
///
/// [`Bench::save`] makes one, and [`Bench::restore`] returns to it.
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
    /// Makes a bench at power-on with seed 0, the seed of a scenario that names none.
    pub fn new(rig: &Rig) -> Self {
        Self::with_seed(rig, 0)
    }

    /// Makes a bench at power-on with the given seed, which decides contact bounce, analog noise
    /// and what RAM holds at power-on.
    pub fn with_seed(rig: &Rig, seed: u64) -> Self {
        let mut bench = avrig_engine::bench::Bench::new(
            Arc::clone(&rig.wiring),
            Arc::clone(&rig.image),
            seed,
            &[],
        );
        // A later call may ask about any pin.
        bench.measure_pins(avrig_sim::PinSet::ALL);
        Self {
            rig: Arc::clone(&rig.wiring),
            session: Session::new(bench, Snapshots::default()),
            reader: StepReader::new(&rig.wiring, &registry::STEPS, None),
            is_over: false,
            denies_warnings: false,
        }
    }

    /// Makes [`Bench::finish`] fail if there is any [warning](Bench::warnings), as
    /// `avrig test --deny-warnings` does.
    pub fn deny_warnings(&mut self) {
        self.denies_warnings = true;
    }

    /// Accepts the warnings with this name, such as `floating-input`, as `allow` does in a scenario.
    ///
    /// # Errors
    /// Fails if no warning has that name.
    pub fn allow(&mut self, warning: &str) -> Result<(), Error> {
        let allowed = Allowed::named([warning]).map_err(bad_input)?;
        self.session.allowed.add(&allowed);
        Ok(())
    }

    /// Ends the run, and fails on a warning if those are denied. Otherwise it prints them.
    fn end(session: &mut Session, denies_warnings: bool) -> StepResult {
        session.finish()?;
        if denies_warnings {
            return session.deny_warnings();
        }
        print_warnings(&session.warnings());
        Ok(())
    }

    fn read(&mut self, step: &Node) -> Result<Step, Error> {
        self.reader.read(step).map_err(bad_input)
    }

    fn run(&mut self, step: &Node) -> Result<(), Error> {
        let step = self.read(step)?;
        self.judge(|session| step.run(session))
    }

    /// Runs `action` on the session, and refuses further steps if a check fails in it.
    fn judge<T>(&mut self, action: impl FnOnce(&mut Session) -> StepResult<T>) -> Result<T, Error> {
        self.check_not_over()?;
        let outcome = action(&mut self.session)
            .map_err(|failure| Error(crate::suite::images::save(failure, None, None)));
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

    /// Presses a button for its `hold` time.
    ///
    /// It returns at the first contact, so a check that follows runs while the button is still
    /// down. The next input waits for the release and for the button's `gap`.
    pub fn press(&mut self, button: &str) -> Result<(), Error> {
        self.step([("press", Node::of_text(button))])
    }

    /// Presses a button as [`Bench::press`] does, but holds it for `hold`.
    pub fn press_for(&mut self, button: &str, hold: Duration) -> Result<(), Error> {
        self.step([
            ("press", Node::of_text(button)),
            ("hold", write::duration(hold)),
        ])
    }

    /// Holds a button down until [`Bench::up`], through resets too.
    pub fn down(&mut self, button: &str) -> Result<(), Error> {
        self.step([("down", Node::of_text(button))])
    }

    /// Releases a button that [`Bench::down`] holds.
    pub fn up(&mut self, button: &str) -> Result<(), Error> {
        self.step([("up", Node::of_text(button))])
    }

    /// Sets a part to a value (`"50%"`), or drives a pin (`"high"`, `"low"`, `"floating"`,
    /// `"2.5V"`).
    ///
    /// A value that starts with `{` is a signal as in a scenario, such as `"{ square: 10kHz }"`. The path
    /// of a waveform starts from the working directory. A name that starts with `$` is a variable, which is
    /// written once `main` has begun.
    pub fn set(&mut self, part_or_pin: &str, value: &str) -> Result<(), Error> {
        let value = yaml::inline(value).map_err(bad_input)?;
        self.step([("set", Node::of_entries([(part_or_pin, value)]))])
    }

    /// Sends bytes to `serial`: the chip's first USART, at its baud rate, or a board's USB port.
    ///
    /// It waits up to a second for the firmware to switch the receiver on.
    pub fn send(&mut self, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
        self.step([("send", list_of(bytes.as_ref()))])
    }

    /// Sends a [`Message`]: to any port, with a checksum, or from a file under flow control.
    pub fn send_message(&mut self, message: Message) -> Result<(), Error> {
        self.run(&message.into_step().map_err(bad_input)?)
    }

    /// Returns the value that an expectation has last captured under this name, as in
    /// `Expect::that("serial", "{ number: any, capture: count }")`.
    ///
    /// `${name}` stands for it only in included files. In Rust, format it into the next step.
    pub fn captured(&self, name: &str) -> Option<&str> {
        self.session.captured(name)
    }

    /// Runs the steps in a file, as `include` does. There, `${name}` stands for the value that `with` has
    /// under that name. A value that starts with `{` is read as YAML.
    pub fn include(&mut self, path: impl AsRef<Path>, with: &[(&str, &str)]) -> Result<(), Error> {
        let path = Node::of_text(&path.as_ref().to_string_lossy());
        let values = with
            .iter()
            .map(|&(name, value)| Ok((name, yaml::inline(value)?)));
        match values
            .collect::<Result<Vec<_>, Diagnostic>>()
            .map_err(bad_input)?
        {
            values if values.is_empty() => self.step([("include", path)]),
            values => self.step([("include", path), ("with", Node::of_entries(values))]),
        }
    }

    /// Lets emulated time pass.
    pub fn wait(&mut self, length: Duration) -> Result<(), Error> {
        self.step([("wait", write::duration(length))])
    }

    /// Waits until the condition holds, and returns how long that took in emulated time.
    ///
    /// It fails if the condition does not hold in time, which by default is within a second.
    pub fn expect(&mut self, expect: Expect) -> Result<Duration, Error> {
        self.run(&expect.into_step().map_err(bad_input)?)?;
        Ok(self.duration(self.session.last_latency))
    }

    /// Forbids a condition: from now on, any step fails during which `subject` has `value`.
    ///
    /// Both are written as for [`Expect::that`]. End the test with [`Bench::finish`], which judges
    /// the last moments.
    pub fn never(&mut self, subject: &str, value: &str) -> Result<(), Error> {
        self.never_together([(subject, value)])
    }

    /// Forbids a combination, as [`Bench::never`] does one condition: the subjects must never all
    /// have their values at once.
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

    /// Plays cells of the rig's tic-tac-toe game. After each press it waits for the mark, and for
    /// the firmware's answer if the firmware plays a side.
    pub fn play(&mut self, play: Play) -> Result<(), Error> {
        self.run(&play.into_step())
    }

    /// Searches for races, as the `race` step does, and leaves the bench as it was.
    ///
    /// It fails at a torn read, a torn write or a lost update, and at any check that fails in one of its runs.
    pub fn race(&mut self, race: Race) -> Result<(), Error> {
        self.run(&race.into_step().map_err(bad_input)?)
    }

    /// Searches from here for inputs that crash or hang the firmware, or that break a `never`. The bench
    /// stays as it was. The error shows the shortest input that was found.
    pub fn fuzz(&mut self, fuzz: Fuzz) -> Result<(), Error> {
        self.run(&fuzz.into_step())
    }

    /// From now on, fails at an access that runs out of a global variable. It makes the chip much slower.
    pub fn check_bounds(&mut self) -> Result<(), Error> {
        self.run(&write::bare_step("check-bounds"))
    }

    /// Gives the instant of the last step a name, from which [`Expect::since`] can count.
    pub fn mark(&mut self, name: &str) -> Result<(), Error> {
        self.step([
            ("wait", write::duration(Duration::ZERO)),
            ("id", Node::of_text(name)),
        ])
    }

    /// Returns what these parts show, as the text that a snapshot would hold.
    ///
    /// If `parts` is empty, it shows the rig's grids, or all outputs where there is no grid.
    pub fn picture(&mut self, parts: &[&str]) -> Result<String, Error> {
        let names =
            (!parts.is_empty()).then(|| Node::of_list(parts.iter().copied().map(Node::of_text)));
        let shown = shown_parts(names.as_ref(), &self.rig).map_err(bad_input)?;
        self.judge(|session| session.picture(&shown, &|| "a picture".to_owned(), None))
    }

    /// Pulses the reset pin. RAM is kept, and an EEPROM write that has begun finishes.
    pub fn reset(&mut self) -> Result<(), Error> {
        self.run(&write::bare_step("reset"))
    }

    /// Cuts the power and restores it.
    ///
    /// Only the EEPROM survives, and a byte that is being written to it is left torn.
    pub fn power_cycle(&mut self) -> Result<(), Error> {
        self.run(&write::bare_step("power-cycle"))
    }

    /// Returns the emulated time from the first power-on to the instant of the last step.
    pub fn elapsed(&self) -> Duration {
        self.duration(Span(self.cycles()))
    }

    /// Returns [`Bench::elapsed`] in cycles of the chip's clock.
    pub fn cycles(&self) -> u64 {
        (self.session.instant() - Instant::ZERO).0
    }

    /// Ends the test as a scenario ends: lets a last press finish, and judges each
    /// [`never`](Bench::never) over the last moments.
    ///
    /// What a part such as an LED shows is known only some milliseconds later, so no earlier step
    /// can judge them. Any [warnings](Bench::warnings) are printed, unless they are
    /// [denied](Bench::deny_warnings).
    pub fn finish(mut self) -> Result<(), Error> {
        let denies_warnings = self.denies_warnings;
        let outcome = self.judge(|session| Self::end(session, denies_warnings));
        self.is_over = true;
        outcome
    }

    /// Saves the state of the whole bench, for [`Bench::restore`]. This takes microseconds.
    ///
    /// # Errors
    /// Fails after a failed check, and on a chip that runs on simavr's own peripherals.
    pub fn save(&self) -> Result<Saved, Error> {
        self.check_not_over()?;
        let session = self.session.save().map_err(bad_input)?;
        Ok(Saved {
            rig: Arc::clone(&self.rig),
            session,
        })
    }

    /// Returns to a state that was saved from this bench, or from another of the same [`Rig`]. A
    /// bench on which a check has failed then takes steps again.
    ///
    /// # Errors
    /// It first judges each [`never`](Bench::never) up to now, and fails without restoring if one
    /// was violated. It also fails if the state is of another rig.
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
        self.session.forget_input();
        self.session.restore(&saved.session);
        self.is_over = false;
        Ok(())
    }

    /// Returns the warnings so far, each as the command line would print it.
    ///
    /// They include those of control runs: a check that also passes without the input before it, and a
    /// test whose checks so far also pass on a chip that does nothing.
    pub fn warnings(&self) -> Vec<String> {
        let warnings = self.session.warnings_so_far();
        warnings
            .iter()
            .map(|warning| strip_ansi(&warning.render()))
            .collect()
    }

    fn duration(&self, span: Span) -> Duration {
        self.rig.target.clock.duration(span)
    }
}

/// Judges the last moments, so that a forgotten `finish` does not let a violated `never` pass.
impl Drop for Bench {
    fn drop(&mut self) {
        if !self.is_over
            && (self.session.has_nevers() || self.denies_warnings)
            && !std::thread::panicking()
            && let Err(error) = Self::end(&mut self.session, self.denies_warnings).map_err(Error)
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
