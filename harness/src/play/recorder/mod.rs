//! Turns a log of inputs into a scenario that checks what each input caused.
//!
//! Inputs keep their times, since firmware may derive random numbers from them. The time after each is
//! traced twice, with the input and without, and what differs is proposed as checks. The [`Script`]
//! keeps those that pass, and that avrig's own control runs find no fault with.

mod effects;
mod probe;
mod screen;
mod script;
#[cfg(test)]
mod tests;
mod trace;

use std::sync::Arc;

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::text::counted;
use avrig_config::units::show_instant;
use avrig_config::yaml::{Node, Value};
use avrig_engine::bench::{Bench, SavedBench};
use avrig_engine::rig::Rig;
use avrig_engine::write;
use avrig_sim::{Image, Instant, Pin, PinSet};

use self::effects::Comparison;
use self::probe::Probe;
use self::script::Script;
use self::trace::Trace;
use super::input_log::{Ending, InputLog};
use super::input_queue::Input;
use super::ports::Port;
use super::{SLICE_MS, pins};
use crate::page::live::Recording;

/// The longest pause between two settings of one turn of a knob.
const TURN_PAUSE_MS: u64 = 200;
/// How much longer the control run is traced, since an input can bring a line forward without causing it.
const CONTROL_SLACK_MS: u64 = 100;
/// How long a scenario goes on after the instant of a crash.
const PAST_CRASH_MS: u64 = 100;
/// How many of the inputs that have no check the advice names.
const MAX_NAMED_INPUTS: usize = 5;

type Logged = (Instant, Input);

/// A script that is being written, and the means to see what to put into it.
struct Recorder {
    script: Script,
    /// The bench on which runs are traced.
    scout: Bench,
    probes: Vec<Probe>,
    ports: Vec<Port>,
    /// The trace of a chip that does nothing, with which a start is compared.
    at_rest: Trace,
    /// The inputs that no check follows, in words.
    unchecked: Vec<String>,
}

/// Writes a scenario that repeats the log up to `now`. `bench` must be at power-on.
pub(super) fn record(
    mut bench: Bench,
    eeprom: &[u8],
    log: &InputLog,
    now: Instant,
) -> Result<Recording> {
    let pins = free_pins(&bench.rig, log);
    bench.load_eeprom(eeprom);
    bench.record_pins(pins.iter().copied().collect());
    let (seed, probes) = (bench.seed, Probe::all(&bench.rig, &pins));
    let mut recorder = Recorder {
        scout: bench.fork(),
        ports: Port::all(&bench.rig),
        at_rest: Trace::at_rest(&bench, &probes),
        probes,
        script: Script::new(bench),
        unchecked: Vec::new(),
    };
    let mut advice = recorder.write_log(log, now)?;
    advice.extend(recorder.advice_on_unchecked());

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
    // A crash may have come before anything could be expected, but a scenario needs some check.
    let no_hang = || {
        (
            "never",
            Node::of_list([write::step([("reset", "watchdog")])]),
        )
    };
    keys.extend((recorder.script.checks == 0).then(no_hang));
    let files = if eeprom.is_some() { "both files" } else { "it" };
    advice.push(format!(
        "Save {files} among your scenarios, and delete what you do not mean to check."
    ));
    Ok(Recording {
        yaml: Some(write::scenario(&keys, &recorder.script.into_steps())),
        eeprom,
        advice: advice.join(" "),
    })
}

/// Lists the pins that stand for themselves: no part is wired to them, nor the serial port, and nobody set them.
fn free_pins(rig: &Rig, log: &InputLog) -> Vec<Pin> {
    let set = log.inputs.iter().filter_map(|input| match &input.1 {
        Input::Set(name, _) => rig.target.find_pin(name),
        _ => None,
    });
    let serial = rig.target.device.serial_pins(rig.target.console().into());
    let taken: PinSet = set.chain(serial.into_iter().flatten()).collect();
    let mut pins = rig.target.header_pins();
    pins.retain(|&pin| !taken.contains(pin) && pins::parts_on(rig, pin).next().is_none());
    pins
}

/// Writes bytes as a list of numbers.
fn list_of(bytes: &[u8]) -> Node {
    Node::of_list(
        bytes
            .iter()
            .map(|byte| Node::of_text(&format!("0x{byte:02X}"))),
    )
}

impl Recorder {
    /// Writes all of a log, and returns what there is to say of the outcome.
    fn write_log(&mut self, log: &InputLog, now: Instant) -> Result<Vec<String>> {
        let (slice, clock) = (self.script.millis(SLICE_MS).0, self.scout.clock());
        let round = |at: Instant| Instant(at.0 / slice * slice);
        if let Some((crash, Ending::Crash)) = log.ending {
            let end = round(crash + self.script.millis(PAST_CRASH_MS));
            return match self
                .write_inputs(&log.inputs, end)
                .and_then(|()| self.script.wait_until(end))
            {
                Err(error) if self.script.session.bench.now() >= crash => Ok(vec![format!(
                    "This fails at the crash, {} after power-on: {}. Once that is mended, add an `expect` for what should happen instead.",
                    show_instant(crash, clock),
                    error.message()
                )]),
                Err(error) => Err(error),
                Ok(()) => Err(Diagnostic::new(
                    "the crash did not come again when the inputs were repeated",
                )),
            };
        }
        let end = round(log.ending.map_or(now, |ending| ending.0));
        self.write_inputs(
            &log.inputs[..log.inputs.partition_point(|input| input.0 < end)],
            end,
        )?;
        if self.script.checks == 0 {
            return Err(Diagnostic::new(
                "nothing has been seen that a scenario could expect",
            ));
        }
        self.script
            .session
            .finish()
            .map_err(|failure| failure.diagnostic)?;
        let passed = format!(
            "This has just passed, with {}.",
            counted(self.script.checks, "check")
        );
        let cut = log
            .ending
            .map(|_| "It ends early, where there was no room for more.".to_owned());
        Ok([passed].into_iter().chain(cut).collect())
    }

    fn advice_on_unchecked(&self) -> Option<String> {
        let named = self.unchecked[..self.unchecked.len().min(MAX_NAMED_INPUTS)].join(", ");
        let rest = match self.unchecked.len().saturating_sub(MAX_NAMED_INPUTS) {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        (!named.is_empty()).then(|| {
            format!(
                "No effect was seen of {named}{rest}, so firmware that ignores that may pass too."
            )
        })
    }

    /// Writes a step for each input, and after each the checks of what it caused before the next, or `end`.
    fn write_inputs(&mut self, mut inputs: &[Logged], end: Instant) -> Result<()> {
        let next_of = |inputs: &[Logged]| inputs.first().map_or(end, |input| input.0);
        self.write_checks(None, Instant::ZERO, next_of(inputs))?;
        while let [(began, _), ..] = inputs {
            self.script.wait_until(*began)?;
            let (before, checks) = (self.script.session.bench.save(), self.script.checks);
            let (gesture, rest) = inputs.split_at(self.gesture_length(inputs));
            inputs = rest;
            self.write_gesture(gesture, next_of(rest), !rest.is_empty())?;
            let step = self.script.steps.last().map(write::without_id);
            let since = match gesture {
                [.., (last, Input::Set(..))] => *last,
                _ => *began,
            };
            self.write_checks(Some(&before), since, next_of(rest))?;
            if let Some(step) = step.filter(|_| self.script.checks == checks) {
                let name = Node::of_entries(
                    step.entries("")?
                        .iter()
                        .take(1)
                        .map(|entry| (&entry.name, entry.value.clone())),
                );
                let at = show_instant(*began, self.scout.clock());
                self.unchecked
                    .push(format!("`{}` at {at}", write::one_line(&name)));
            }
        }
        Ok(())
    }

    /// Counts the first inputs that are one gesture: a press with its release, or a turn of a knob.
    fn gesture_length(&self, inputs: &[Logged]) -> usize {
        let goes_on = |pair: &&[Logged]| match pair {
            [(first, Input::Set(a, _)), (second, Input::Set(b, _))] => {
                a == b && *second - *first <= self.script.millis(TURN_PAUSE_MS)
            }
            [(_, Input::Button(a, true)), (_, Input::Button(b, false))] => {
                a.index() == b.index() && !self.script.session.bench.is_just_reset()
            }
            _ => false,
        };
        1 + inputs.windows(2).take_while(goes_on).count()
    }

    /// Writes the steps of a gesture. If `is_followed`, the next input comes at `next`.
    fn write_gesture(
        &mut self,
        gesture: &[Logged],
        next: Instant,
        is_followed: bool,
    ) -> Result<()> {
        let rig = Arc::clone(&self.scout.rig);
        if let [(down, Input::Button(id, true)), (up, _)] = *gesture {
            let (button, hold, gap) = (rig.parts.get(id), up - down, next - up);
            let mut keys = vec![("press", Node::of_text(rig.parts.name(id.index())))];
            keys.extend((hold != button.hold).then(|| ("hold", self.script.span(hold))));
            keys.extend((is_followed && gap < button.gap).then(|| ("gap", self.script.span(gap))));
            return self.script.give(keys);
        }
        for (at, input) in gesture {
            let bare = |name| {
                vec![(
                    name,
                    Node {
                        value: Value::Empty,
                        place: None,
                    },
                )]
            };
            self.script.wait_until(*at)?;
            self.script.give(match input {
                Input::Button(id, down) => {
                    vec![(
                        if *down { "down" } else { "up" },
                        Node::of_text(rig.parts.name(id.index())),
                    )]
                }
                Input::Set(name, value) => vec![("set", write::step([(name, value)]))],
                Input::Send(port, bytes) => {
                    let text = str::from_utf8(bytes).map_or_else(|_| list_of(bytes), Node::of_text);
                    let port = self.ports[*port]
                        .in_send()
                        .map(|port| ("port", Node::of_text(&port)));
                    [("send", text)].into_iter().chain(port).collect()
                }
                Input::Reset => bare("reset"),
                Input::CutPower => bare("power-cycle"),
            })?;
        }
        Ok(())
    }

    /// Writes the checks of what happens from `since` until `next`, and would not have happened from the
    /// state `before`. A start has no such state.
    fn write_checks(
        &mut self,
        mut before: Option<&SavedBench>,
        mut since: Instant,
        next: Instant,
    ) -> Result<()> {
        loop {
            let control = before.take().map(|before| {
                self.scout.restore(before);
                let until = next + self.script.millis(CONTROL_SLACK_MS);
                Trace::of(&mut self.scout, &self.probes, since, until)
            });
            self.scout.restore(&self.script.session.bench.save());
            let real = Trace::of(&mut self.scout, &self.probes, since, next);
            let comparison = Comparison {
                real: &real,
                control: control.as_ref().unwrap_or(&self.at_rest),
                probes: &self.probes,
                ports: &self.ports,
                clock: self.scout.clock(),
            };
            for effect in comparison.effects() {
                self.script.expect(&effect, real.end)?;
            }
            let Some(kind) = real.reset else {
                return Ok(());
            };
            self.script.expect_reset(kind, real.end)?;
            since = real.end;
        }
    }
}
