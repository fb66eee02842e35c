//! Times the firmware's answer to the last input.
//!
//! The answer is the first change of an LED, or the first byte, that a control run without the input
//! does not have by then. A part that knows better, as a game's referee does, is asked instead.

use std::collections::{BTreeMap, VecDeque};

use avrig_config::units::millis;
use avrig_engine::bench::Bench;
use avrig_parts::Reply;
use avrig_parts::builtin::Led;
use avrig_parts::drawing::Colour;
use avrig_sim::{Instant, Span};

use super::ports::{Arrival, take_arrivals};
use super::{HISTORY_MS, OBSERVATION_DELAY_MS};

/// How long an answer is waited for.
const TIMEOUT_MS: u64 = 5000;
/// An input can shift the firmware's timing without being answered: by this much, and by one part in
/// [`DRIFT`] of the time since.
const JITTER_MS: u64 = 2;
const DRIFT: u64 = 16;

/// The time from the last input to its answer, and the means to find it.
#[derive(Default)]
pub(super) struct Stopwatch {
    /// The latency of the last input, once it is known.
    pub latency: Option<Span>,
    /// When the last input was complete.
    contact: Option<Instant>,
    /// The bench of the control runs, from when it is first needed.
    control: Option<Bench>,
    /// The outputs of the real run and of the control run that have yet to be compared.
    outputs: Option<[Outputs; 2]>,
}

/// What one run has put out, by where it came from.
struct Outputs {
    events: BTreeMap<Source, VecDeque<(Instant, Event)>>,
    /// The instant up to which the LEDs have been looked at.
    seen_to: Instant,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    Led(usize),
    Port(usize),
}

#[derive(Clone, Copy, PartialEq)]
enum Event {
    Light(Colour),
    Byte(u8),
}

impl Outputs {
    fn add_arrivals(&mut self, arrivals: &[Arrival]) {
        for &(port, at, byte) in arrivals {
            let events = self.events.entry(Source::Port(port)).or_default();
            events.push_back((at, Event::Byte(byte)));
        }
    }

    fn add_lights(&mut self, bench: &Bench) {
        let until = bench.now() - millis(OBSERVATION_DELAY_MS, bench.clock());
        for led in bench.parts.all::<Led>() {
            let changes = bench.parts.get(led).seen().after(self.seen_to);
            for (at, colour) in changes.take_while(|change| change.0 <= until) {
                let events = self.events.entry(Source::Led(led.index())).or_default();
                events.push_back((at, Event::Light(colour)));
            }
        }
        self.seen_to = self.seen_to.max(until);
    }
}

impl Stopwatch {
    /// Starts to time an input that `bench` is about to get.
    pub fn start(&mut self, bench: &Bench) {
        self.clear();
        self.contact = Some(bench.now());
        if bench.rig.target.device.can_be_saved() && replies(bench, bench.now()).next().is_none() {
            self.control
                .get_or_insert_with(|| bench.fork())
                .restore(&bench.save());
            self.outputs = Some([(); 2].map(|()| Outputs {
                events: BTreeMap::new(),
                seen_to: bench.now(),
            }));
        }
    }

    /// Counts from `at`, for an input that has taken time.
    pub fn count_from(&mut self, at: Instant) {
        self.contact = Some(at);
    }

    /// Forgets the last input.
    pub fn clear(&mut self) {
        (self.latency, self.contact, self.outputs) = (None, None, None);
    }

    /// Notes what the firmware has sent in the real run.
    pub fn hear(&mut self, arrivals: &[Arrival]) {
        if let Some([real, _]) = &mut self.outputs {
            real.add_arrivals(arrivals);
        }
    }

    /// Looks for the answer in what `bench` has done so far.
    pub fn follow(&mut self, bench: &Bench) {
        let Some(contact) = self.contact else {
            return;
        };
        for reply in replies(bench, contact) {
            if let Reply::At(answered) = reply {
                self.latency = Some(answered - contact);
            }
        }
        let (Some(control), Some([real, without])) = (&mut self.control, &mut self.outputs) else {
            return;
        };
        let clock = bench.clock();
        let keep_from = without.seen_to - millis(HISTORY_MS, clock);
        // A control run that has crashed puts out nothing more.
        while control.now() < bench.now() && control.step(bench.now(), keep_from).is_ok() {}
        without.add_arrivals(&take_arrivals(control));
        without.add_lights(control);
        real.add_lights(bench);

        let latest = |at: Instant| at + millis(JITTER_MS, clock) + Span((at - contact).0 / DRIFT);
        let answers = real.events.iter_mut().filter_map(|(source, events)| {
            let others = without.events.entry(*source).or_default();
            while let Some((at, event)) =
                events.pop_front_if(|first| latest(first.0) <= real.seen_to)
            {
                let twin = others.pop_front_if(|other| other.1 == event && other.0 <= latest(at));
                if twin.is_none() && at >= contact {
                    return Some(at);
                }
            }
            None
        });
        self.latency = answers.min().map(|at| at - contact);
        if self.latency.is_some() || bench.now() - contact > millis(TIMEOUT_MS, clock) {
            self.outputs = None;
        }
    }
}

/// Asks each part that defines what an answer is when the press at `contact` was answered.
fn replies(bench: &Bench, contact: Instant) -> impl Iterator<Item = Reply> {
    (0..bench.parts.len()).filter_map(move |index| bench.parts.part(index).reply_to(contact))
}
