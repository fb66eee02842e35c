//! Turns an event log into a scenario, and runs each step as it is written, so that the scenario is
//! known to pass.
//!
//! Inputs keep their times, since firmware may derive random numbers from them. After each come
//! expectations on the outputs that were new and lasted. One that fails in the run, or that
//! passes without its input, is left out.

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::units::millis;
use avrig_config::yaml::Node;
use avrig_engine::bench::Bench;
use avrig_engine::session::{Session, Snapshots};
use avrig_engine::step::StepReader;
use avrig_engine::write;
use avrig_parts::builtin::Button;
use avrig_sim::{Image, Instant, Span};

use super::event_log::{EventLog, InputEvent, OutputEvent, recordable_parts};
use super::live_bench::OBSERVATION_DELAY_MS;
use crate::project::registry;

/// The time for which an output must last to be expected. A shorter one is only a transition.
const MIN_STABLE_MS: u64 = 100;
const MAX_LINES_PER_INPUT: usize = 3;
/// The values that an output has between two blinks or notes.
const IDLE_VALUES: [&str; 2] = ["off", "silent"];

/// The files of a recorded scenario, and advice for the person who saves them.
pub(super) struct RecordedScenario {
    pub yaml: String,
    /// The EEPROM's contents at power-on as Intel HEX, unless it was blank.
    pub eeprom: Option<String>,
    pub advice: String,
}

/// The steps that have been written so far, and the session that has run them.
struct Writer<'a> {
    session: Session,
    reader: StepReader,
    event_log: &'a EventLog,
    steps: Vec<Node>,
    expectations: usize,
    /// The time at which the last press, with its gap, is over.
    press_ends: Instant,
}

/// An output that the scenario could expect.
struct Candidate {
    at: Instant,
    subject: String,
    value: String,
    /// Whether the value still stood at the next input.
    is_final: bool,
}

/// Writes a scenario that repeats the log up to `now`. `bench` must be at power-on.
pub(super) fn record(
    mut bench: Bench,
    eeprom: &[u8],
    event_log: &EventLog,
    now: Instant,
) -> Result<RecordedScenario> {
    bench.load_eeprom(eeprom);
    let (seed, round) = (bench.seed, millis(10, bench.clock()).0);
    let end = Instant(event_log.full_from.unwrap_or(now).0 / round * round);
    let reader = StepReader::new(&bench.rig, &registry::STEPS, None);
    let session = Session::new(bench, Snapshots::default());
    let mut writer = Writer {
        session,
        reader,
        event_log,
        steps: Vec::new(),
        expectations: 0,
        press_ends: Instant::ZERO,
    };
    writer.write_all(end)?;
    if writer.expectations == 0 {
        return Err(Diagnostic::new(
            "nothing has been seen that a scenario could expect",
        ));
    }

    let eeprom = eeprom
        .iter()
        .any(|&byte| byte != 0xFF)
        .then(|| Image::eeprom_to_hex(eeprom));
    let mut keys = vec![("name", Node::of_text("Recorded by playing"))];
    keys.extend((seed != 0).then(|| ("seed", Node::of_text(&seed.to_string()))));
    keys.extend(
        eeprom
            .as_ref()
            .map(|_| ("eeprom", Node::of_text("recording.hex"))),
    );
    let files = if eeprom.is_some() { "both files" } else { "it" };
    let mut advice = format!(
        "This has just passed. Save {files} among your scenarios, and delete what you do not mean to check."
    );
    if event_log.full_from.is_some() {
        advice += " It ends early, at a crash or where there was no room for more.";
    }
    Ok(RecordedScenario {
        yaml: write::scenario(&keys, &writer.steps),
        eeprom,
        advice,
    })
}

impl Writer<'_> {
    fn millis(&self, count: u64) -> Span {
        millis(count, self.session.bench.clock())
    }

    fn span(&self, span: Span) -> Node {
        Node::of_text(&write::span(span, self.session.bench.clock()))
    }

    /// Runs a step, and adds it to the scenario if it passes.
    fn run(&mut self, node: Node) -> Result<()> {
        let step = self.reader.read(&node)?;
        step.run(&mut self.session)
            .map_err(|failure| failure.diagnostic)?;
        self.steps.push(node);
        Ok(())
    }

    /// Adds a `wait` until `at`, unless that is when the last press ends: an input waits for that
    /// by itself.
    fn wait_until(&mut self, at: Instant) -> Result<()> {
        match at - self.session.instant() {
            span if span == Span::ZERO || at == self.press_ends => Ok(()),
            span => self.run(Node::of_entries([("wait", self.span(span))])),
        }
    }

    /// Writes a step for each input before `end`, and after each the expectations.
    fn write_all(&mut self, end: Instant) -> Result<()> {
        let inputs =
            &self.event_log.inputs[..self.event_log.inputs.partition_point(|input| input.0 < end)];
        let time_of = |index: usize| inputs.get(index).map_or(end, |input| input.0);
        self.expect_between(Instant::ZERO, time_of(0), inputs.is_empty())?;
        let mut index = 0;
        while let Some((at, input)) = inputs.get(index) {
            self.wait_until(*at)?;
            let step = match (input, inputs.get(index + 1)) {
                (
                    InputEvent::Button { name, down: true },
                    Some((release, InputEvent::Button { name: released, .. })),
                ) if name == released && !self.session.bench.is_just_reset() => {
                    index += 1;
                    let (hold, gap) = (*release - *at, time_of(index + 1) - *release);
                    let button = self.session.bench.parts.get(
                        self.session
                            .bench
                            .parts
                            .find::<Button>(&Node::of_text(name), "a button")?,
                    );
                    let timing = [("hold", hold, button.hold), ("gap", gap, button.gap)];
                    // The last gap would only make the scenario longer.
                    let timing = timing
                        .into_iter()
                        .take(if index + 1 < inputs.len() { 2 } else { 1 })
                        .filter(|(_, span, usual)| span != usual);
                    self.press_ends = *release + gap;
                    Node::of_entries(
                        [("press", Node::of_text(name))]
                            .into_iter()
                            .chain(timing.map(|(key, span, _)| (key, self.span(span)))),
                    )
                }
                (InputEvent::Button { name, down }, _) => {
                    write::step([(if *down { "down" } else { "up" }, name)])
                }
                (InputEvent::Step(step), _) => step.clone(),
                (InputEvent::Send(bytes), _) => {
                    write::step([("send", &String::from_utf8_lossy(bytes))])
                }
            };
            self.run(step)?;
            index += 1;
            self.expect_between(*at, time_of(index), index == inputs.len())?;
        }
        self.session.finish().map_err(|failure| failure.diagnostic)
    }

    /// Expects what was seen between two inputs.
    fn expect_between(&mut self, from: Instant, next: Instant, is_last: bool) -> Result<()> {
        // An expectation that waits ends at an arbitrary cycle, so the `wait` up to the next input
        // would not be a round time. Unless a press's gap absorbs that, only the present is
        // checked, with a `within` of zero.
        let can_wait = is_last || self.press_ends == next;
        let mut outputs = self.worth_expecting(from, next - self.millis(OBSERVATION_DELAY_MS));
        if !can_wait && outputs.iter().all(|output| output.subject != "reset") {
            outputs.retain(|output| output.is_final);
            let settled = outputs
                .iter()
                .map(|output| output.at)
                .max()
                .map(|last| last + self.millis(MIN_STABLE_MS / 2));
            let round = self.millis(10).0;
            if let Some(at) = settled
                .map(|at| {
                    Instant(at.0 / round * round).min(next - self.millis(OBSERVATION_DELAY_MS))
                })
                .filter(|&at| at > self.session.instant())
            {
                self.wait_until(at)?;
            }
            for Candidate { subject, value, .. } in outputs
                .into_iter()
                .filter(|output| output.subject != "serial")
            {
                self.try_to_expect(&subject, &value, Some(Span::ZERO), next)?;
            }
            return Ok(());
        }
        for Candidate {
            at, subject, value, ..
        } in outputs
        {
            // The limit is twice the time that it took, in whole seconds, unless the default of a
            // second covers that.
            let taken = (at - self.session.instant()) * 2;
            let within = (taken > self.millis(1000))
                .then(|| self.millis(1000) * taken.0.div_ceil(self.millis(1000).0));
            self.try_to_expect(
                &subject,
                &value,
                within,
                if is_last { Instant::NEVER } else { next },
            )?;
        }
        Ok(())
    }

    /// Adds an `expect` if it passes before `next` and not in its control run. Otherwise it is undone.
    fn try_to_expect(
        &mut self,
        subject: &str,
        value: &str,
        within: Option<Span>,
        next: Instant,
    ) -> Result<()> {
        let keys = [("expect", write::step([(subject, value)]))]
            .into_iter()
            .chain(within.map(|within| ("within", self.span(within))));
        let (saved, count) = (self.session.save()?, self.steps.len());
        let suspect_checks = self.session.suspect_checks();
        let has_passed = self.run(Node::of_entries(keys)).is_ok();
        let proves_something = self.session.suspect_checks() == suspect_checks
            && (subject == "reset" || self.session.instant() != self.session.bench.last_reset());
        if has_passed && proves_something && self.session.bench.now() <= next {
            self.expectations += 1;
        } else {
            self.session.restore(&saved);
            self.steps.truncate(count);
        }
        Ok(())
    }

    /// Chooses the outputs between `from` and `to` that are worth expecting, in order of time.
    fn worth_expecting(&self, from: Instant, to: Instant) -> Vec<Candidate> {
        let (parts, outputs) = (&self.session.bench.parts, &self.event_log.outputs);
        // Pictures are logged with a delay, so the log is only nearly in order.
        let first = outputs
            .partition_point(|output| output.0 + self.millis(2 * OBSERVATION_DELAY_MS) < from);
        let nearby = outputs[first..]
            .iter()
            .take_while(|output| output.0 < to + self.millis(2 * OBSERVATION_DELAY_MS));
        let within: Vec<_> = nearby
            .filter(|output| from < output.0 && output.0 <= to)
            .collect();

        let mut chosen = Vec::new();
        let lines = within.iter().filter_map(|(at, output)| match output {
            OutputEvent::Line(line) if !line.is_empty() && !line.contains('\u{FFFD}') => {
                Some(Candidate {
                    at: *at,
                    subject: "serial".to_owned(),
                    value: line.clone(),
                    is_final: true,
                })
            }
            _ => None,
        });
        chosen.extend(lines.take(MAX_LINES_PER_INPUT));
        let resets = within
            .iter()
            .filter(|output| matches!(output.1, OutputEvent::WatchdogReset));
        chosen.extend(resets.map(|output| Candidate {
            at: output.0,
            subject: "reset".to_owned(),
            value: "watchdog".to_owned(),
            is_final: false,
        }));
        for index in recordable_parts(parts) {
            let picture = |output: &'_ (Instant, OutputEvent)| match &output.1 {
                OutputEvent::Picture(part, picture) if *part == index => {
                    Some((output.0, picture.clone()))
                }
                _ => None,
            };
            let before = outputs[..(first + within.len() + 1).min(outputs.len())]
                .iter()
                .rev()
                .filter(|output| output.0 <= from)
                .find_map(picture);
            let changes: Vec<_> = within.iter().copied().filter_map(picture).collect();
            let is_new = |change: usize| {
                before
                    .iter()
                    .chain(&changes[..change])
                    .all(|earlier| earlier.1 != changes[change].1)
            };
            let is_last = |change: usize| change + 1 == changes.len();
            let lasts = |change: usize| {
                is_last(change)
                    || changes[change + 1].0 - changes[change].0 >= self.millis(MIN_STABLE_MS)
            };
            let is_worth = |&change: &usize| {
                is_new(change)
                    && lasts(change)
                    && (!IDLE_VALUES.contains(&&*changes[change].1) || changes.len() == 1)
            };
            // Takes the first such change, and the second too if it is the last of all.
            let chosen_changes = (0..changes.len())
                .filter(is_worth)
                .enumerate()
                .filter(|&(nth, change)| nth == 0 || (nth == 1 && is_last(change)));
            for (_, change) in chosen_changes {
                chosen.push(Candidate {
                    at: changes[change].0,
                    subject: parts.name(index).to_owned(),
                    value: changes[change].1.clone(),
                    is_final: is_last(change),
                });
            }
        }
        chosen.sort_by_key(|candidate| candidate.at);
        chosen
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use avrig_config::yaml;

    use super::*;
    use crate::play::live_bench::LiveBench;
    use crate::project::Project;

    /// A program that reads no input. It makes D13 an output, counts 0x0F0000 turns of five cycles,
    /// which take 307 ms, and drives D13 high.
    const LIGHTS_LATER: [u16; 10] = [
        0x9A25, 0xE020, 0xE030, 0xE04F, 0x5021, 0x4030, 0x4040, 0xF7E1, 0x9A2D, 0xCFFF,
    ];

    #[test]
    fn what_would_have_come_without_an_input_is_not_recorded_as_its_answer() {
        let rig =
            yaml::inline("{ target: uno, parts: { lamp: { type: led, anode: D13 } } }").unwrap();
        let rig = Project::read(&rig, "avrig.yaml".as_ref()).unwrap().rig;
        let flash = LIGHTS_LATER.map(u16::to_le_bytes).concat();
        let image = Arc::new(Image::from_flash(&flash, rig.target.device).unwrap());
        let bench = || Bench::new(Arc::clone(&rig), Arc::clone(&image), 0, &[]);
        let at = |count| Instant::ZERO + millis(count, rig.target.clock);
        let mut live = LiveBench::new(bench());
        live.run_to(at(500));
        let recorded =
            |log: &EventLog| record(bench(), &[], log, at(500)).map(|scenario| scenario.yaml);
        assert!(recorded(&live.event_log).unwrap().contains("lamp: on"));

        let input = Node::of_entries([("set", write::step([("A0", "low")]))]);
        live.event_log.log_input(at(200), InputEvent::Step(input));
        let error = recorded(&live.event_log).unwrap_err();
        assert!(
            error.message().contains("nothing has been seen"),
            "{error:?}"
        );
    }
}
