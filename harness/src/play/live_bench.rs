//! A bench that people play on, which runs one slice of time after another.
//!
//! Inputs happen only where a slice begins, and in the way that steps would make them. So a
//! scenario with round times does exactly what was played.

use std::collections::VecDeque;
use std::sync::Arc;

use avrig_config::text::{printable, strip_ansi};
use avrig_config::units::millis;
use avrig_config::yaml::Node;
use avrig_engine::bench::{Bench, SavedBench, backtrace};
use avrig_engine::write;
use avrig_parts::builtin::Led;
use avrig_parts::{Parts, Reply, Setting};
use avrig_sim::{Instant, InterruptedWrite, Span};

use super::button_queue::ButtonQueue;
use super::event_log::{self, EventLog, InputEvent, OutputEvent};
use crate::host::HostPort;

const SLICE_MS: u64 = 10;
/// How far behind the chip the outputs are observed. By then an LED's colour is certain.
pub(super) const OBSERVATION_DELAY_MS: u64 = 30;
const CHECKPOINT_INTERVAL_MS: u64 = 250;
const MAX_CHECKPOINTS: usize = 240;
/// The most serial text that is kept for the page.
const MAX_SERIAL_BYTES: usize = 16 * 1024;
const MAX_PENDING_INPUTS: usize = 64;

/// A bench that takes inputs at any time, logs what happens, and can be rewound.
pub(super) struct LiveBench {
    pub bench: Bench,
    pub observed: Observed,
    pub event_log: EventLog,
    pub buttons: ButtonQueue,
    /// What the EEPROM held at power-on.
    pub eeprom: Vec<u8>,
    /// The device through which programs on the host use the serial port.
    pub port: Option<HostPort>,
    pending: VecDeque<PendingInput>,
    recordable_parts: Vec<usize>,
    checkpoints: VecDeque<Checkpoint>,
}

/// An input that waits for the next slice.
pub(super) enum PendingInput {
    /// A setting of a part, with the `set` step that repeats it.
    Set(Setting, Node),
    Send(Vec<u8>),
    Reset,
    CutPower,
}

/// What has been observed of the bench. It is rewound together with the bench.
#[derive(Clone, Default)]
pub(super) struct Observed {
    /// The latest serial text, as the page shows it.
    pub serial: Arc<str>,
    /// The time of the last serial byte, and the bytes since the last line ended.
    line: (Instant, Vec<u8>),
    /// What each recordable part last showed.
    pictures: Vec<String>,
    /// The time of the last input, from which the latency is measured.
    contact: Option<Instant>,
    pub latency: Option<Span>,
    /// The explanation of the crash, if the chip has crashed.
    pub fault: Option<String>,
}

/// A state to which the bench can be rewound.
struct Checkpoint {
    at: Instant,
    bench: SavedBench,
    observed: Observed,
    log_lengths: (usize, usize),
}

impl LiveBench {
    pub fn new(bench: Bench) -> Self {
        let recordable_parts = event_log::recordable_parts(&bench.parts);
        Self {
            observed: Observed {
                pictures: vec![String::new(); recordable_parts.len()],
                ..Observed::default()
            },
            eeprom: bench.eeprom(),
            bench,
            event_log: EventLog::default(),
            buttons: ButtonQueue::default(),
            port: None,
            pending: VecDeque::new(),
            recordable_parts,
            checkpoints: VecDeque::new(),
        }
    }

    fn millis(&self, count: u64) -> Span {
        millis(count, self.bench.clock())
    }

    /// Queues an input for a coming slice. It is dropped if too many are waiting.
    pub fn queue(&mut self, input: PendingInput) {
        // Only the last setting of a knob that is turned quickly matters.
        self.pending.retain(|earlier| match (earlier, &input) {
            (PendingInput::Set(a, _), PendingInput::Set(b, _)) => !a.has_target_of(*b),
            _ => true,
        });
        if self.pending.len() < MAX_PENDING_INPUTS {
            self.pending.push_back(input);
        }
    }

    /// Returns to the latest checkpoint that is at least `span` ago, or else to the oldest.
    pub fn rewind(&mut self, span: Span) {
        let wanted = self.bench.now() - span;
        while self.checkpoints.len() > 1
            && self
                .checkpoints
                .pop_back_if(|checkpoint| checkpoint.at > wanted)
                .is_some()
        {}
        if let Some(checkpoint) = self.checkpoints.back() {
            self.bench.restore(&checkpoint.bench);
            self.observed.clone_from(&checkpoint.observed);
            self.event_log.rewind(checkpoint.log_lengths, checkpoint.at);
            self.buttons.reset_timing();
            self.pending.clear();
        }
    }

    /// Runs to `until`, or a little further if it is sending. A chip that has crashed stands still.
    pub fn run_to(&mut self, until: Instant) {
        let slice = self.millis(SLICE_MS);
        self.poll_port();
        if self.observed.fault.is_some() && !self.restart_after_fault() {
            return;
        }
        while self.bench.now() < until && self.observed.fault.is_none() {
            if self.bench.now().0.is_multiple_of(slice.0) {
                self.begin_slice();
            }
            self.advance_to(until.min(Instant((self.bench.now().0 / slice.0 + 1) * slice.0)));
        }
    }

    /// Queues what a program on the host has done with the serial port.
    fn poll_port(&mut self) {
        let Some(port) = self.port.as_mut().filter(|_| self.pending.is_empty()) else {
            return;
        };
        let reset = port.poll(&mut self.bench).then_some(PendingInput::Reset);
        let mut sent =
            || Some(port.read(&self.bench, usize::MAX)).filter(|bytes| !bytes.is_empty());
        self.pending
            .extend(reset.or_else(|| sent().map(PendingInput::Send)));
    }

    /// Applies a queued reset or power cut to a crashed chip, and drops all other inputs. Returns
    /// whether there was one.
    fn restart_after_fault(&mut self) -> bool {
        let restart = self
            .pending
            .drain(..)
            .find(|input| matches!(input, PendingInput::Reset | PendingInput::CutPower));
        let Some(restart) = restart else {
            return false;
        };
        // No scenario gets past a crash.
        self.event_log
            .full_from
            .get_or_insert(self.bench.now() - Span::CYCLE);
        self.observed.fault = None;
        self.apply(restart);
        true
    }

    /// Observes the outputs, takes a checkpoint if one is due, and applies the inputs that wait.
    fn begin_slice(&mut self) {
        let now = self.bench.now();
        self.observe_outputs();
        let is_due = self
            .checkpoints
            .back()
            .is_none_or(|last| now - last.at >= self.millis(CHECKPOINT_INTERVAL_MS));
        if is_due && self.bench.rig.target.device.can_be_saved() {
            self.checkpoints
                .drain(..self.checkpoints.len().saturating_sub(MAX_CHECKPOINTS - 1));
            self.checkpoints.push_back(Checkpoint {
                at: now,
                bench: self.bench.save(),
                observed: self.observed.clone(),
                log_lengths: self.event_log.lengths(),
            });
        }
        for (button, down) in self.buttons.moves(&self.bench.parts, now) {
            let bounce = self.bench.is_just_reset().then_some(Span::ZERO);
            self.bench
                .with_part_mut(button, |button, _| button.move_at(now, down, bounce));
            self.event_log.log_input(
                now,
                InputEvent::Button {
                    name: self.bench.parts.name(button.index()).to_owned(),
                    down,
                },
            );
            if down {
                self.observed.contact = Some(now);
            }
        }
        if let Some(input) = self.pending.pop_front() {
            self.apply(input);
        }
    }

    fn apply(&mut self, input: PendingInput) {
        let now = self.bench.now();
        let step = match input {
            PendingInput::Set(setting, step) => {
                self.bench.set_part(setting);
                step
            }
            PendingInput::Reset => {
                self.bench.reset();
                write::bare_step("reset")
            }
            PendingInput::CutPower => {
                self.bench.power_cycle(InterruptedWrite::default());
                write::bare_step("power-cycle")
            }
            PendingInput::Send(bytes) => return self.send(&bytes),
        };
        self.event_log.log_input(now, InputEvent::Step(step));
    }

    /// Sends bytes to the serial port at its baud rate. Those that a disabled receiver would miss
    /// are left out.
    fn send(&mut self, bytes: &[u8]) {
        let (began, mut sent) = (self.bench.now(), Vec::new());
        let port = self.bench.rig.target.console().into();
        for &byte in bytes {
            if !self.bench.is_listening(port) || self.observed.fault.is_some() {
                break;
            }
            for (span, event) in self.bench.plan_frame(port, byte.into()) {
                self.advance_to(self.bench.now() + span);
                self.bench.apply_serial(event);
            }
            sent.push(byte);
        }
        if !sent.is_empty() {
            self.observed.contact = Some(self.bench.now());
            self.event_log.log_input(began, InputEvent::Send(sent));
        }
    }

    fn advance_to(&mut self, until: Instant) {
        let history = self.millis(2 * OBSERVATION_DELAY_MS + SLICE_MS);
        while self.bench.now() < until {
            if let Err(fault) = self.bench.step(until, self.bench.now() - history) {
                self.observed.fault = Some(strip_ansi(
                    &backtrace::explain_fault(&self.bench, &fault).render("error"),
                ));
                break;
            }
        }
        self.read_serial();
        while let Some(reset) = self.bench.pending_resets.pop_front() {
            self.print("\n[the watchdog reset the chip]\n");
            self.event_log
                .log_output(reset.at, OutputEvent::WatchdogReset);
        }
    }

    /// Appends to the serial text that the page shows.
    fn print(&mut self, text: &str) {
        let all = format!("{}{text}", self.observed.serial);
        // Old text is dropped half at a time, so that browsers are seldom sent all of it again.
        let cut = if all.len() > MAX_SERIAL_BYTES {
            all.len() - MAX_SERIAL_BYTES / 2
        } else {
            0
        };
        self.observed.serial = all[all.ceil_char_boundary(cut)..].into();
    }

    /// Moves new serial output to the page's text and to the log.
    fn read_serial(&mut self) {
        let port = usize::from(self.bench.rig.target.console());
        if let Some(host) = &mut self.port {
            host.write(
                &self.bench,
                &self.bench.serial[port].unread_at(Instant::NEVER),
            );
        }
        let log = &mut self.bench.serial[port];
        let mut number = log.first_unread();
        let mut bytes = Vec::new();
        while let Some((at, byte)) = log.get(number) {
            match byte {
                b'\n' => self
                    .event_log
                    .log_output(at, take_line(&mut self.observed.line.1)),
                _ if self.observed.line.1.len() < 200 => self.observed.line.1.push(byte),
                _ => {}
            }
            self.observed.line.0 = at;
            bytes.extend((byte != b'\r').then_some(byte));
            number += 1;
        }
        if let Some(first) = log.next_arrival(self.observed.contact.unwrap_or(Instant::NEVER)) {
            self.measure_latency(first);
        }
        self.bench
            .serial
            .iter_mut()
            .for_each(|log| log.read_to(u64::MAX));
        if !bytes.is_empty() {
            self.print(
                &String::from_utf8_lossy(&bytes)
                    .split('\n')
                    .map(printable)
                    .collect::<Vec<_>>()
                    .join("\n"),
            );
        }
    }

    /// Takes an output at `at` for the answer to the last input, unless some part defines what an
    /// answer is.
    fn measure_latency(&mut self, at: Instant) {
        if replies(&self.bench.parts, at).next().is_none() {
            self.observed.latency = self
                .observed
                .contact
                .take()
                .map(|contact| at - contact)
                .or(self.observed.latency);
        }
    }

    /// Logs the parts whose pictures have changed and any serial text that has paused, and updates
    /// the latency.
    fn observe_outputs(&mut self) {
        let (parts, at) = (
            &self.bench.parts,
            self.bench.now() - self.millis(OBSERVATION_DELAY_MS),
        );
        if let (ended, text) = &mut self.observed.line
            && *ended <= at
            && !text.is_empty()
        {
            self.event_log.log_output(*ended, take_line(text));
        }
        for (&index, known) in self
            .recordable_parts
            .iter()
            .zip(&mut self.observed.pictures)
        {
            if let Some(picture) = parts
                .part(index)
                .as_expected(parts, at)
                .filter(|picture| picture != known)
            {
                known.clone_from(&picture);
                self.event_log
                    .log_output(at, OutputEvent::Picture(index, picture));
            }
        }
        let Some(contact) = self.observed.contact else {
            return;
        };
        for reply in replies(parts, contact) {
            if let Reply::At(answered) = reply {
                self.observed.latency = Some(answered - contact);
            }
        }
        let changes = parts
            .all::<Led>()
            .filter_map(|led| parts.get(led).seen().after(contact).next());
        if let Some(first) = changes.map(|change| change.0).min() {
            self.measure_latency(first);
        }
    }
}

/// Asks each part that defines what an answer is when the press at `contact` was answered.
fn replies(parts: &Parts, contact: Instant) -> impl Iterator<Item = Reply> {
    (0..parts.len()).filter_map(move |index| parts.part(index).reply_to(contact))
}

fn take_line(text: &mut Vec<u8>) -> OutputEvent {
    OutputEvent::Line(
        String::from_utf8_lossy(&std::mem::take(text))
            .trim()
            .to_owned(),
    )
}
