//! Drives pins, the supply and the quantities of parts from outside: to one value, or with a signal.

use std::sync::Arc;

use avrig_config::diagnostic::Place;
use avrig_parts::nets::{Signal, Strength};
use avrig_sim::{Instant, Level, Pin, Supply};

use super::Bench;
use super::step::Happened;
use crate::stimulus::{Stimulus, Target, Value};

/// The signals that are being played.
#[derive(Clone)]
pub(super) struct Generators {
    all: Vec<Generator>,
    /// When the first of them next changes.
    pub next_change: Instant,
}

impl Default for Generators {
    fn default() -> Self {
        Self {
            all: Vec::new(),
            next_change: Instant::NEVER,
        }
    }
}

#[derive(Clone)]
struct Generator {
    stimulus: Arc<Stimulus>,
    began: Instant,
    /// The number of the next change.
    number: u64,
    /// That change, unless the signal is over.
    next: Option<(Instant, Value)>,
}

impl Generator {
    fn seek(&mut self, number: u64) {
        let change = self.stimulus.change(number);
        self.next = change.map(|(span, value)| (self.began + span, value));
        self.number = number;
    }

    /// Passes the changes up to and at `now`, and returns the last.
    fn take_due(&mut self, now: Instant) -> Option<Value> {
        let mut due = None;
        while let Some((_, value)) = self.next.filter(|next| next.0 <= now) {
            due = Some(value);
            self.seek(self.number + 1);
        }
        due
    }
}

impl Generators {
    fn stop(&mut self, target: Target) {
        self.all.retain(|own| !own.stimulus.target.is(target));
        self.refresh();
    }

    fn refresh(&mut self) {
        let instants = self.all.iter().filter_map(|own| Some(own.next?.0));
        self.next_change = instants.min().unwrap_or(Instant::NEVER);
    }
}

fn microvolts(volts: f64) -> u32 {
    (volts * 1e6).round() as u32
}

fn signal_of(value: Value) -> Signal {
    let level = match value {
        Value::Low => Level::LOW,
        Value::High => Level::HIGH,
        Value::Floating => Level::Floating,
        Value::Number(volts) => return Signal::at_voltage(Strength::Source, microvolts(volts)),
    };
    Signal::new(Strength::Source, level)
}

impl Bench {
    /// Sets a target at the current instant, and ends any signal on it.
    pub(crate) fn hold(&mut self, target: Target, value: Value) {
        self.board.generators.stop(target);
        match (target, value) {
            (Target::Pin(pin), value) => self.force_pin(pin, signal_of(value)),
            (Target::Supply, Value::Number(volts)) => {
                self.set_supply(Supply::from_microvolts(microvolts(volts)))
            }
            (Target::Part(setting), Value::Number(number)) => self.set_part(setting.to(number)),
            _ => {}
        }
    }

    /// Returns whether the scenario drives a pin to a level or a voltage.
    pub(crate) fn is_held(&self, pin: Pin) -> bool {
        self.forced.contains(pin) && self.nets.forced(pin).level != Level::Floating
    }

    /// Starts a signal at the current instant, in place of any other on its target.
    pub(crate) fn play(&mut self, stimulus: &Arc<Stimulus>) {
        let mut generator = Generator {
            stimulus: Arc::clone(stimulus),
            began: self.now,
            number: 0,
            next: None,
        };
        generator.seek(0);
        if let Some(first) = generator.take_due(self.now) {
            self.hold(stimulus.target, first);
        }
        self.board.generators.all.push(generator);
        self.board.generators.refresh();
    }

    /// Lists the recordings that still have their first value, each with the instant of its first change.
    pub(crate) fn silent_recordings(&self) -> Vec<(Place, Instant)> {
        // Changes 0 and 1 both give the first value.
        let all = self.board.generators.all.iter();
        all.filter(|own| own.number <= 2)
            .filter_map(|own| {
                let (span, _) = own.stimulus.change(2)?;
                Some((own.stimulus.file.clone()?, own.began + span))
            })
            .collect()
    }

    /// Makes the changes that are due, all at once, and lets the nets settle.
    #[inline(never)]
    pub(super) fn generate(&mut self) -> Happened {
        let (moment, was_held) = (self.moment(), self.chip.is_held_in_reset());
        for index in 0..self.generators.all.len() {
            let board = &mut self.board;
            let generator = &mut board.generators.all[index];
            match (generator.stimulus.target, generator.take_due(moment.now)) {
                (Target::Pin(pin), Some(value)) => board.nets.force(pin, signal_of(value)),
                (Target::Supply, Some(Value::Number(volts))) => {
                    self.move_supply(Supply::from_microvolts(microvolts(volts)))
                }
                (Target::Part(setting), Some(Value::Number(number))) => {
                    board.parts.set(setting.to(number), &mut board.nets, moment)
                }
                _ => {}
            }
        }
        self.board.generators.refresh();
        let mut happened = self.settle(Happened::GENERATED);
        happened.has_other |= self.chip.is_held_in_reset() != was_held;
        self.follow_reset_hold(was_held);
        happened
    }
}
