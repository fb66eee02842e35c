//! A bench that people play on, which runs one slice of time after another.
//!
//! Inputs happen only where a slice begins, and in the way that steps would make them. So a
//! scenario with round times does exactly what was played.

use std::collections::{BTreeMap, VecDeque};

use avrig_config::text::strip_ansi;
use avrig_config::units::millis;
use avrig_config::yaml::Node;
use avrig_engine::bench::{Bench, backtrace};
use avrig_engine::session::{SavedSession, Session, Snapshots};
use avrig_engine::step::StepReader;
use avrig_engine::write;
use avrig_sim::{Instant, InterruptedWrite, Span};

use super::input_log::{Ending, InputLog};
use super::input_queue::{Input, InputQueue};
use super::ports::{Port, take_arrivals};
use super::stopwatch::Stopwatch;
use super::transcript::Transcript;
use super::{HISTORY_MS, SLICE_MS};
use crate::host::HostPort;
use crate::page::live::Speaker;
use crate::project::registry;

const CHECKPOINT_INTERVAL_MS: u64 = 250;
const MAX_CHECKPOINTS: usize = 240;
/// The time that the firmware gets to answer a line, before the next input.
const GAP_AFTER_LINE_MS: u64 = 100;

/// A bench that takes inputs at any time, logs them, and can be rewound.
pub(super) struct LiveBench {
    /// The bench, in a session on which `set` steps can run.
    pub session: Session,
    pub observed: Observed,
    pub log: InputLog,
    pub inputs: InputQueue,
    pub stopwatch: Stopwatch,
    pub ports: Vec<Port>,
    /// The device through which programs on the host use the serial port.
    pub host: Option<HostPort>,
    /// What the EEPROM held at power-on.
    pub eeprom: Vec<u8>,
    /// The states to which it can be rewound, oldest first.
    checkpoints: VecDeque<(Instant, SavedSession, Observed)>,
}

/// What has been observed of the bench. It is rewound together with the bench.
#[derive(Clone, Default)]
pub(super) struct Observed {
    /// The latest text of each port.
    pub transcripts: Vec<Transcript>,
    /// The last value of all that was set, by its name.
    pub settings: BTreeMap<String, String>,
    /// The explanation of the crash, if the chip has crashed.
    pub crash: Option<String>,
}

/// Builds the step that sets a quantity or a pin.
pub(super) fn set_step(name: &str, value: &str) -> Node {
    Node::of_entries([("set", write::step([(name, value)]))])
}

impl LiveBench {
    pub fn new(bench: Bench, host: Option<HostPort>) -> Self {
        let (ports, eeprom) = (Port::all(&bench.rig), bench.eeprom());
        let mut session = Session::new(bench, Snapshots::default());
        session.makes_control_runs = false;
        Self {
            session,
            observed: Observed {
                transcripts: vec![Transcript::default(); ports.len()],
                ..Observed::default()
            },
            log: InputLog::default(),
            inputs: InputQueue::default(),
            stopwatch: Stopwatch::default(),
            ports,
            host,
            eeprom,
            checkpoints: VecDeque::new(),
        }
    }

    pub fn bench(&self) -> &Bench {
        &self.session.bench
    }

    fn millis(&self, count: u64) -> Span {
        millis(count, self.bench().clock())
    }

    /// Returns to the latest checkpoint that is at least `span` ago, or else to the oldest.
    pub fn rewind(&mut self, span: Span) {
        let wanted = self.bench().now() - span;
        let kept = self.checkpoints.partition_point(|saved| saved.0 <= wanted);
        self.checkpoints.truncate(kept.max(1));
        if let Some((at, session, observed)) = self.checkpoints.back() {
            self.session.restore(session);
            self.observed.clone_from(observed);
            self.log.rewind(*at);
            self.stopwatch.clear();
            let (_, moves) = self.inputs.clear(&self.session.bench.parts);
            moves.into_iter().for_each(|input| self.inputs.push(input));
        }
    }

    /// Runs to `until`, or a little further if it is sending. A chip that has crashed stands still.
    pub fn run_to(&mut self, until: Instant) {
        let slice = self.millis(SLICE_MS).0;
        self.poll_host();
        if self.observed.crash.is_some() {
            self.follow_inputs_after_crash();
        }
        while self.bench().now() < until && self.observed.crash.is_none() {
            if self.bench().now().0.is_multiple_of(slice) {
                self.begin_slice();
            }
            self.advance_to(until.min(Instant((self.bench().now().0 / slice + 1) * slice)));
        }
    }

    /// Queues what a program on the host has done with the serial port.
    fn poll_host(&mut self) {
        let Some(host) = self.host.as_mut().filter(|_| self.inputs.is_empty()) else {
            return;
        };
        let bench = &mut self.session.bench;
        let reset = host.poll(bench).then_some(Input::Reset);
        let console = usize::from(bench.rig.target.console());
        let sent = || {
            let place = self.ports.iter().position(|port| port.index == console)?;
            let bytes = host.read(bench, usize::MAX);
            (!bytes.is_empty()).then_some(Input::Send(place, bytes))
        };
        if let Some(input) = reset.or_else(sent) {
            // A program waits for answers by itself, so it needs no gap.
            self.inputs.wait_until(bench.now());
            self.inputs.push(input);
        }
    }

    /// Lets the buttons follow people's hands at once, since no time passes. A reset or a power cut
    /// starts the chip again, with whatever has been set meanwhile.
    fn follow_inputs_after_crash(&mut self) {
        let (pending, moves) = self.inputs.clear(&self.session.bench.parts);
        let is_restart = |input: &&Input| matches!(input, Input::Reset | Input::CutPower);
        let restart = pending.iter().find(is_restart).cloned();
        let settings = pending
            .into_iter()
            .filter(|input| matches!(input, Input::Set(..)));
        moves.into_iter().for_each(|input| self.apply(input));
        match restart {
            Some(restart) => {
                self.observed.crash = None;
                [restart]
                    .into_iter()
                    .chain(settings)
                    .for_each(|input| self.apply(input));
            }
            None => settings.for_each(|input| self.inputs.push(input)),
        }
    }

    /// Takes a checkpoint if one is due, and applies the next input. Buttons can move together.
    fn begin_slice(&mut self) {
        let now = self.bench().now();
        self.stopwatch.follow(&self.session.bench);
        let interval = self.millis(CHECKPOINT_INTERVAL_MS);
        if self
            .checkpoints
            .back()
            .is_none_or(|last| now - last.0 >= interval)
            && let Ok(saved) = self.session.save()
        {
            self.checkpoints
                .drain(..self.checkpoints.len().saturating_sub(MAX_CHECKPOINTS - 1));
            self.checkpoints
                .push_back((now, saved, self.observed.clone()));
        }
        while let Some(input) = self.inputs.pop(&self.session.bench.parts, now) {
            let is_button = matches!(input, Input::Button(..));
            self.apply(input);
            if !is_button {
                break;
            }
        }
    }

    fn apply(&mut self, mut input: Input) {
        let (now, bench) = (self.bench().now(), &mut self.session.bench);
        match input {
            Input::Button(_, false) => {}
            Input::Reset | Input::CutPower => self.stopwatch.clear(),
            _ => self.stopwatch.start(bench),
        }
        match &mut input {
            &mut Input::Button(button, down) => {
                let is_still = bench.is_just_reset() || self.observed.crash.is_some();
                let bounce = is_still.then_some(Span::ZERO);
                bench.with_part_mut(button, |button, _| button.move_at(now, down, bounce));
            }
            Input::Set(name, value) => {
                let step = StepReader::new(&bench.rig, &registry::STEPS, None)
                    .read(&set_step(name, value));
                self.session.set_instant(now);
                if !step.is_ok_and(|step| step.run(&mut self.session).is_ok()) {
                    return;
                }
                self.observed.settings.insert(name.clone(), value.clone());
            }
            Input::Reset => bench.reset(),
            Input::CutPower => bench.power_cycle(InterruptedWrite::default()),
            Input::Send(port, bytes) => return self.send(*port, std::mem::take(bytes)),
        }
        self.log.push(now, input);
    }

    /// Sends bytes to a port at its baud rate. Those that a disabled receiver would miss are left out.
    fn send(&mut self, place: usize, bytes: Vec<u8>) {
        let (began, port) = (self.bench().now(), self.ports[place].index);
        self.observed.transcripts[place].push(Speaker::Person, &bytes);
        // It is logged first, since a crash ends the log.
        self.log.push(began, Input::Send(place, bytes.clone()));
        for (count, &byte) in bytes.iter().enumerate() {
            if self.observed.crash.is_some() {
                return;
            }
            if !self.bench().is_open(port) {
                self.note(place, "the firmware is not listening");
                self.log.cut_send(began, count);
                break;
            }
            for (span, event) in self.bench().plan_frame(port, byte.into()) {
                self.advance_to(self.bench().now() + span);
                self.session.bench.apply_serial(event);
            }
        }
        let now = self.bench().now();
        self.stopwatch.count_from(now);
        self.inputs.wait_until(now + self.millis(GAP_AFTER_LINE_MS));
    }

    /// Adds a remark to a port's text, if the chip has that port.
    fn note(&mut self, place: usize, remark: &str) {
        if let Some(transcript) = self.observed.transcripts.get_mut(place) {
            transcript.push(Speaker::Avrig, remark.as_bytes());
        }
    }

    fn advance_to(&mut self, until: Instant) {
        let (history, bench) = (self.millis(HISTORY_MS), &mut self.session.bench);
        while bench.now() < until && self.observed.crash.is_none() {
            if let Err(fault) = bench.step(until, bench.now() - history) {
                let explanation = backtrace::explain_fault(bench, &fault).render("error");
                self.observed.crash = Some(strip_ansi(&explanation));
                self.log.end(bench.now(), Ending::Crash);
            }
        }
        if let Some(host) = &mut self.host {
            let console = &bench.serial[usize::from(bench.rig.target.console())];
            host.write(bench, &console.unread_at(Instant::NEVER));
        }
        let arrivals = take_arrivals(bench);
        self.stopwatch.hear(&arrivals);
        for (port, transcript) in self.ports.iter().zip(&mut self.observed.transcripts) {
            let own = arrivals.iter().filter(|arrival| arrival.0 == port.index);
            transcript.receive(own.map(|arrival| arrival.2));
        }
        while let Some(reset) = self.session.bench.pending_resets.pop_front() {
            self.note(0, &format!("{} reset", reset.kind.name()));
        }
    }
}
