//! A buzzer. A passive one sounds at the frequency that drives it, and an active one while it is on.
//!
//! A lone click, or a frequency that nobody can hear, is neither `sounding` nor `silent`.

use std::ops::RangeInclusive;

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::units::{self, decimal};
use avrig_config::yaml::{Fields, Node};
use avrig_sim::{Frequency, Instant, Span};

use crate::drawing::Widget;
use crate::history::{PeriodMatcher, Phase, Probe, SquareWave, Timeline};
use crate::nets::Terminal;
use crate::part::{Context, Kind, Matcher, Part, PartId, Parts, Redraw, View, Wiring};
use crate::timing::micros;
use crate::wokwi::{Builder, DiagramPart, Model};

pub(super) const KIND: Kind = Kind::new(
    "buzzer",
    "A buzzer or a small speaker",
    &[
        Key::required("pin", ValueType::Terminal, "The leg that is driven"),
        Key::optional("to", ValueType::Terminal, "Its other leg; GND by default"),
        Key::optional(
            "drive",
            ValueType::Choice(&["passive", "active"]),
            "An active one sounds by itself while it is on; passive by default",
        ),
    ],
    read,
)
.with_expect_keys(EXPECT_KEYS)
.with_wokwi(&[WOKWI])
.without_faults();

const EXPECT_KEYS: &[&str] = &["pitch", "tolerance"];
const AUDIBLE_HERTZ: RangeInclusive<f64> = 20.0..=20_000.0;
/// The time without an edge that counts as silence: half a period of the lowest audible tone.
const SILENCE_MS: u64 = 25;
/// The period of the highest audible tone.
const MIN_PERIOD_MICROS: u64 = 50;
/// The pitch that is played for an active buzzer, since the rig does not give one.
const ACTIVE_HERTZ: f64 = 2_300.0;

#[derive(Clone)]
struct Buzzer {
    high_leg: Terminal,
    low_leg: Terminal,
    is_active: bool,
    clock: Frequency,
    silence: Span,
    min_period: Span,
    driven: Timeline<bool>,
    silent_at: Instant,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sound {
    Silent,
    Sounding,
    /// A lone click, or a frequency too high to hear.
    Neither,
}

fn read(fields: &Fields<'_>, wiring: &mut Wiring<'_>) -> Result<Box<dyn Part>> {
    let pin = wiring.input(fields, "pin")?;
    let to = wiring.terminal_or(fields, "to", Terminal::Ground)?;
    if wiring.watch(to) == pin {
        return Err(fields
            .error("both legs of this buzzer are on the same pin")
            .help("set `to` to GND, 5V or another pin"));
    }
    let drives = [("passive", false), ("active", true)];
    let is_active = fields.read("drive", |node| node.choice("a kind of buzzer", &drives))?;
    let (high_leg, low_leg) = if to.is_positive_rail() {
        (to, pin)
    } else {
        (pin, to)
    };
    let clock = wiring.target.clock;
    Ok(Box::new(Buzzer {
        high_leg,
        low_leg,
        is_active: is_active.unwrap_or(false),
        clock,
        silence: units::millis(SILENCE_MS, clock),
        min_period: micros(MIN_PERIOD_MICROS, clock),
        driven: Timeline::new(false),
        silent_at: Instant::NEVER,
    }))
}

impl Buzzer {
    /// Returns the instants of the edges up to and at `at`, latest first.
    fn edges_back_from(&self, at: Instant) -> impl Iterator<Item = Instant> {
        self.driven
            .back_from(at)
            .map(|edge| edge.0)
            .filter(|&edge| edge > Instant::ZERO)
    }

    /// Returns what is heard at `at` and until when, or as `Err` the instant by which that will be
    /// known.
    fn sound_at(
        &self,
        at: Instant,
        unknown_from: Instant,
    ) -> std::result::Result<(Sound, Instant), Instant> {
        let (is_driven, end) = self.driven.value_and_next_change(at);
        let until = end.min(unknown_from);
        if self.is_active {
            return Ok((
                if is_driven {
                    Sound::Sounding
                } else {
                    Sound::Silent
                },
                until,
            ));
        }
        let is_short = |start: Instant, end: Instant| match end {
            Instant::NEVER if unknown_from <= start + self.silence => Err(start + self.silence),
            _ => Ok(end - start < self.silence),
        };
        let mut earlier = self.edges_back_from(at);
        let Some(start) = earlier.next() else {
            return Ok((Sound::Silent, until));
        };
        if !is_short(start, end)? {
            return Ok((Sound::Silent, until));
        }
        let period = match earlier
            .next()
            .filter(|&before| start - before < self.silence)
        {
            Some(before) => Some(end - before),
            None => {
                let after = self.driven.value_and_next_change(end).1;
                is_short(end, after)?.then(|| after - start)
            }
        };
        let is_heard = period.is_some_and(|period| period >= self.min_period);
        Ok((
            if is_heard {
                Sound::Sounding
            } else {
                Sound::Neither
            },
            until,
        ))
    }

    /// Measures the frequency over the last whole periods before `at`. Returns `None` if the next
    /// edge is overdue.
    fn hertz_at(&self, at: Instant) -> Option<f64> {
        let edges: Vec<Instant> = self.edges_back_from(at).step_by(2).take(5).collect();
        let period = *edges.first()? - *edges.get(1)?;
        // Interrupts make single periods jitter, so several similar ones are averaged.
        let is_alike =
            |pair: &&[Instant]| (pair[0] - pair[1]).0.abs_diff(period.0) <= period.0 / 32;
        let periods = edges.windows(2).take_while(is_alike).count();
        let length = (edges[0] - edges[periods]).0 as f64 / periods as f64;
        (at - edges[0] <= period.min(self.silence)).then(|| f64::from(self.clock.hertz()) / length)
    }

    /// Returns the pitch at `at`. As for a check, a tone lasts from its first edge to its last.
    fn pitch_heard_at(&self, at: Instant) -> Option<f64> {
        let unknown_from = match self.silent_at {
            Instant::NEVER => Instant::NEVER,
            _ => at + Span::CYCLE,
        };
        let period_ends = self.driven.after(at).nth(1).map(|edge| edge.0);
        match self.sound_at(at, unknown_from) {
            Ok((Sound::Sounding, _)) => period_ends
                .filter(|&end| end - at < self.silence * 2)
                .and_then(|end| self.hertz_at(end))
                .or_else(|| self.hertz_at(at)),
            Ok(_) => None,
            Err(_) => self.hertz_at(at),
        }
    }

    fn read_expected(&self, value: &Node) -> Result<Expected> {
        if !value.is_map() {
            let sounds = [("silent", Sound::Silent), ("sounding", Sound::Sounding)];
            return value
                .choice("a state of a buzzer", &sounds)
                .map(Expected::Sound);
        }
        let fields = value.fields("a buzzer's state", EXPECT_KEYS)?;
        let pitch = fields.require("pitch")?;
        match units::hertz(pitch)? {
            _ if self.is_active => Err(pitch
                .error("the firmware does not set an active buzzer's pitch")
                .help("expect `sounding`")),
            hertz if !AUDIBLE_HERTZ.contains(&hertz) => Err(pitch
                .error("nobody can hear this pitch")
                .help("give one from 20Hz to 20kHz, or check the pin's `frequency`")),
            hertz => {
                PeriodMatcher::new(Some(hertz), None, &fields, self.clock).map(Expected::Pitch)
            }
        }
    }
}

impl Part for Buzzer {
    fn react(&mut self, context: &mut Context<'_>) {
        let is_driven = context.nets.signal(self.high_leg).is_driven_to(true)
            && context.nets.signal(self.low_leg).is_driven_to(false);
        let moment = context.moment;
        if is_driven != self.driven.latest() {
            self.driven
                .record(moment.now, is_driven, context.keep_details_from());
            self.silent_at = moment.now + self.silence;
        } else if self.silent_at <= moment.now {
            self.silent_at = Instant::NEVER;
        }
    }

    fn matcher(&self, index: usize, value: &Node, _: View<'_>) -> Option<Result<Box<dyn Matcher>>> {
        let expected = self.read_expected(value);
        Some(expected.map(|expected| {
            Box::new(BuzzerMatcher {
                part: PartId::own(self, index),
                expected,
            }) as _
        }))
    }

    fn picture(&self, _: &Parts, at: Instant) -> Option<String> {
        let is_silent = matches!(self.sound_at(at, Instant::NEVER), Ok((Sound::Silent, _)));
        Some(if is_silent { "silent" } else { "sounding" }.to_owned())
    }

    fn unknown_from(&self, view: View<'_>) -> Instant {
        let now = view.now;
        match self.edges_back_from(now).next() {
            Some(edge) if !self.is_active && now - edge < self.silence => edge,
            _ => view.unknown_from(),
        }
    }

    /// Wakes after the last edge, since a tone is known to have ended only after a quiet interval.
    fn next_wake(&self) -> Instant {
        self.silent_at
    }

    fn draw(&self, _: &Parts, at: Instant) -> Vec<Widget> {
        let hertz = match self.is_active {
            true => self.driven.value_at(at).then_some(ACTIVE_HERTZ),
            false => self.pitch_heard_at(at).map(f64::round),
        };
        vec![Widget::Speaker {
            hertz: hertz.filter(|hertz| AUDIBLE_HERTZ.contains(hertz)),
        }]
    }

    /// Waits for a whole period after an edge, or for silence.
    fn redraw(&self, view: View<'_>, at: Instant) -> Redraw {
        let is_known = self.is_active
            || self.silent_at == Instant::NEVER
            || self.driven.after(at).nth(1).is_some()
            || view.now >= at + self.silence * 2;
        Redraw::once_known(at, if is_known { Instant::NEVER } else { at })
    }
}

#[derive(Clone, Copy)]
enum Expected {
    Sound(Sound),
    Pitch(PeriodMatcher),
}

#[derive(Clone)]
struct BuzzerMatcher {
    part: PartId<Buzzer>,
    expected: Expected,
}

impl Matcher for BuzzerMatcher {
    fn probe(&self, view: View<'_>, at: Instant) -> Probe {
        let (buzzer, unknown_from) = (view.parts.get(self.part), view.unknown_from());
        match self.expected {
            Expected::Sound(wanted) => match buzzer.sound_at(at, unknown_from) {
                Ok((sound, until)) => Probe::Known {
                    holds: sound == wanted,
                    until,
                },
                Err(by) => Probe::Pending(by),
            },
            Expected::Pitch(pitch) => {
                let phase = |driven| if driven { Phase::High } else { Phase::Low };
                pitch.probe(
                    &SquareWave {
                        timeline: &buzzer.driven,
                        unknown_from,
                        phase,
                    },
                    at,
                )
            }
        }
    }

    fn observed(&self, view: View<'_>, at: Instant) -> String {
        let buzzer = view.parts.get(self.part);
        match (buzzer.sound_at(at, Instant::NEVER), buzzer.hertz_at(at)) {
            (Ok((Sound::Silent, _)), _) => "silent".to_owned(),
            (Ok((Sound::Neither, _)), None) => "making a click".to_owned(),
            (Ok((Sound::Neither, _)), Some(hertz)) => {
                format!("at {} Hz, which nobody can hear", decimal(hertz, 1))
            }
            (_, Some(hertz)) if !buzzer.is_active => {
                format!("sounding at {} Hz", decimal(hertz, 1))
            }
            _ => "sounding".to_owned(),
        }
    }
}

const WOKWI: Model =
    Model::new(&["wokwi-buzzer"], "1 2", from_wokwi).with_attributes("mode volume");

fn from_wokwi(part: &DiagramPart, rig: &mut Builder<'_>) -> Result<()> {
    let [pin, to] = rig.leg_pair(part, ["2", "1"]);
    rig.add(part, "", "buzzer", vec![("pin", pin), ("to", to)]);
    Ok(())
}
