//! A bench that people play on, a slice of time after another.
//!
//! Inputs happen only where a slice begins, and in the way that steps would make them. So a
//! scenario with round times does exactly what was played.

use std::collections::VecDeque;
use std::sync::Arc;

use avrig_config::text::{plain, printable};
use avrig_config::units::millis;
use avrig_config::yaml::Node;
use avrig_engine::bench::{Bench, SavedBench, backtrace};
use avrig_engine::write;
use avrig_parts::builtin::Led;
use avrig_parts::{Parts, Reply, Setting};
use avrig_sim::{Instant, InterruptedWrite, Span};

use super::diary::{self, Deed, Diary, Sight};
use super::hands::Hands;

const SLICE_MS: u64 = 10;
/// By then an LED's colour is certain.
pub(super) const HINDSIGHT_MS: u64 = 30;
const CHECKPOINT_MS: u64 = 250;
const CHECKPOINTS: usize = 240;
const SERIAL_KEPT: usize = 16 * 1024;
const MAX_WAITING: usize = 64;

/// What waits for the next slice.
pub(super) enum Input {
    Set(Setting, Node),
    Send(Vec<u8>),
    Reset,
    CutPower,
}

/// All that goes back in time with the bench.
#[derive(Clone, Default)]
pub(super) struct Seen {
    pub serial: Arc<str>,
    /// What has been sent since the last line ended, and when its last byte was.
    line: (Instant, Vec<u8>),
    pictures: Vec<String>,
    contact: Option<Instant>,
    pub latency: Option<Span>,
    pub fault: Option<String>,
}

pub(super) struct Live {
    pub bench: Bench,
    pub seen: Seen,
    pub diary: Diary,
    pub hands: Hands,
    /// What the EEPROM held at power-on.
    pub eeprom: Vec<u8>,
    waiting: VecDeque<Input>,
    subjects: Vec<usize>,
    checkpoints: VecDeque<(Instant, SavedBench, Seen, (usize, usize))>,
}

/// Asks each part that knows what an answer is about the press at `contact`.
fn replies(parts: &Parts, contact: Instant) -> impl Iterator<Item = Reply> {
    (0..parts.len()).filter_map(move |index| parts.part(index).reply_to(contact))
}

fn take_line(text: &mut Vec<u8>) -> Sight {
    Sight::Line(
        String::from_utf8_lossy(&std::mem::take(text))
            .trim()
            .to_owned(),
    )
}

impl Live {
    pub fn new(bench: Bench) -> Self {
        let subjects = diary::subjects(&bench.parts);
        Self {
            seen: Seen {
                pictures: vec![String::new(); subjects.len()],
                ..Seen::default()
            },
            eeprom: bench.eeprom(),
            bench,
            diary: Diary::default(),
            hands: Hands::default(),
            waiting: VecDeque::new(),
            subjects,
            checkpoints: VecDeque::new(),
        }
    }

    fn millis(&self, count: u64) -> Span {
        millis(count, self.bench.clock())
    }

    pub fn queue(&mut self, input: Input) {
        // A knob that is turned quickly need only end up in its place.
        self.waiting.retain(|earlier| !matches!((earlier, &input), (Input::Set(a, ..), Input::Set(b, ..)) if a.has_target_of(*b)));
        if self.waiting.len() < MAX_WAITING {
            self.waiting.push_back(input);
        }
    }

    /// To the latest checkpoint that is at least this long ago, or else the oldest.
    pub fn go_back(&mut self, span: Span) {
        let wanted = self.bench.now() - span;
        while self.checkpoints.len() > 1
            && self
                .checkpoints
                .pop_back_if(|checkpoint| checkpoint.0 > wanted)
                .is_some()
        {}
        if let Some((at, bench, seen, diary)) = self.checkpoints.back() {
            self.bench.restore(bench);
            self.seen.clone_from(seen);
            self.diary.go_back(*diary, *at);
            self.hands.forget_times();
            self.waiting.clear();
        }
    }

    /// Runs to `until`, or a little further if it is sending. A chip that has crashed stands still.
    pub fn run_to(&mut self, until: Instant) {
        let slice = self.millis(SLICE_MS);
        if self.seen.fault.is_some() && !self.restart_after_fault() {
            return;
        }
        while self.bench.now() < until && self.seen.fault.is_none() {
            if self.bench.now().0.is_multiple_of(slice.0) {
                self.begin_slice();
            }
            self.advance_to(until.min(Instant((self.bench.now().0 / slice.0 + 1) * slice.0)));
        }
    }

    fn restart_after_fault(&mut self) -> bool {
        let restart = self
            .waiting
            .drain(..)
            .find(|input| matches!(input, Input::Reset | Input::CutPower));
        let Some(restart) = restart else {
            return false;
        };
        // No scenario gets past a crash.
        self.diary
            .full_from
            .get_or_insert(self.bench.now() - Span::CYCLE);
        self.seen.fault = None;
        self.apply(restart);
        true
    }

    fn begin_slice(&mut self) {
        let now = self.bench.now();
        self.look_around();
        let is_due = self
            .checkpoints
            .back()
            .is_none_or(|last| now - last.0 >= self.millis(CHECKPOINT_MS));
        if is_due && self.bench.rig.target.device.can_be_saved() {
            self.checkpoints
                .drain(..self.checkpoints.len().saturating_sub(CHECKPOINTS - 1));
            self.checkpoints.push_back((
                now,
                self.bench.save(),
                self.seen.clone(),
                self.diary.length(),
            ));
        }
        for (button, down) in self.hands.moves(&self.bench.parts, now) {
            let bounce = self.bench.is_just_reset().then_some(Span::ZERO);
            self.bench
                .operate(button, |button, _| button.move_at(now, down, bounce));
            self.diary.did(
                now,
                Deed::Button {
                    name: self.bench.parts.name(button.index()).to_owned(),
                    down,
                },
            );
            if down {
                self.seen.contact = Some(now);
            }
        }
        if let Some(input) = self.waiting.pop_front() {
            self.apply(input);
        }
    }

    fn apply(&mut self, input: Input) {
        let now = self.bench.now();
        let step = match input {
            Input::Set(setting, step) => {
                self.bench.set_part(setting);
                step
            }
            Input::Reset => {
                self.bench.reset();
                write::bare_step("reset")
            }
            Input::CutPower => {
                self.bench.power_cycle(InterruptedWrite::default());
                write::bare_step("power-cycle")
            }
            Input::Send(bytes) => return self.send(&bytes),
        };
        self.diary.did(now, Deed::Step(step));
    }

    /// What a receiver that is off would miss is left out.
    fn send(&mut self, bytes: &[u8]) {
        let (began, mut sent) = (self.bench.now(), Vec::new());
        for &byte in bytes {
            let Some(frame) = self
                .bench
                .serial_frame(0)
                .filter(|_| self.seen.fault.is_none())
            else {
                break;
            };
            self.advance_to(self.bench.now() + frame);
            self.bench.deliver_serial(0, byte);
            sent.push(byte);
        }
        if !sent.is_empty() {
            self.seen.contact = Some(self.bench.now());
            self.diary.did(began, Deed::Send(sent));
        }
    }

    fn advance_to(&mut self, until: Instant) {
        let history = self.millis(2 * HINDSIGHT_MS + SLICE_MS);
        while self.bench.now() < until {
            if let Err(fault) = self.bench.step(until, self.bench.now() - history) {
                self.seen.fault = Some(plain(
                    &backtrace::explain_fault(&self.bench, &fault).render("error"),
                ));
                break;
            }
        }
        self.read_serial();
        while let Some((at, _)) = self.bench.watchdog_resets.pop_front() {
            self.print("\n[the watchdog reset the chip]\n");
            self.diary.saw(at, Sight::WatchdogReset);
        }
    }

    fn print(&mut self, text: &str) {
        let all = format!("{}{text}", self.seen.serial);
        // By halves, so that browsers are seldom sent all of it again.
        let cut = if all.len() > SERIAL_KEPT {
            all.len() - SERIAL_KEPT / 2
        } else {
            0
        };
        self.seen.serial = all[all.ceil_char_boundary(cut)..].into();
    }

    fn read_serial(&mut self) {
        let log = &mut self.bench.serial[0];
        let mut number = log.first_unread();
        let mut bytes = Vec::new();
        while let Some((at, byte)) = log.get(number) {
            match byte {
                b'\n' => self.diary.saw(at, take_line(&mut self.seen.line.1)),
                _ if self.seen.line.1.len() < 200 => self.seen.line.1.push(byte),
                _ => {}
            }
            self.seen.line.0 = at;
            bytes.extend((byte != b'\r').then_some(byte));
            number += 1;
        }
        if let Some(first) = log.next_arrival(self.seen.contact.unwrap_or(Instant::NEVER)) {
            self.answered(first);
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

    /// Takes an output for the answer to the last input, unless a part knows better what an answer is.
    fn answered(&mut self, at: Instant) {
        if replies(&self.bench.parts, at).next().is_none() {
            self.seen.latency = self
                .seen
                .contact
                .take()
                .map(|contact| at - contact)
                .or(self.seen.latency);
        }
    }

    fn look_around(&mut self) {
        let (parts, at) = (
            &self.bench.parts,
            self.bench.now() - self.millis(HINDSIGHT_MS),
        );
        if let (ended, text) = &mut self.seen.line
            && *ended <= at
            && !text.is_empty()
        {
            self.diary.saw(*ended, take_line(text));
        }
        for (&index, known) in self.subjects.iter().zip(&mut self.seen.pictures) {
            if let Some(picture) = parts
                .part(index)
                .as_expected(parts, at)
                .filter(|picture| picture != known)
            {
                known.clone_from(&picture);
                self.diary.saw(at, Sight::Picture(index, picture));
            }
        }
        let Some(contact) = self.seen.contact else {
            return;
        };
        for reply in replies(parts, contact) {
            if let Reply::At(answered) = reply {
                self.seen.latency = Some(answered - contact);
            }
        }
        let changes = parts
            .all::<Led>()
            .filter_map(|led| parts.get(led).seen().after(contact).next());
        if let Some(first) = changes.map(|change| change.0).min() {
            self.answered(first);
        }
    }
}
