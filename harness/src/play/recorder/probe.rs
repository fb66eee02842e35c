//! Reads one property of a part or a pin at an instant, as a value that a scenario could expect.

use avrig_config::yaml::Node;
use avrig_engine::bench::Bench;
use avrig_engine::rig::Rig;
use avrig_engine::write;
use avrig_parts::PartId;
use avrig_parts::builtin::{Grid, Led};
use avrig_parts::drawing::{Colour, Light, Widget};
use avrig_parts::history::{Phase, SquareWave};
use avrig_sim::{Instant, Pin, Span};

use super::screen::Bitmap;
use crate::play::pins::{self, show_hertz, three_digits};

/// The longest value that is written into a scenario.
const MAX_VALUE_BYTES: usize = 600;
/// The share by which two measurements may differ and still be of the same thing.
const JITTER: f64 = 0.02;

/// One property of one subject.
pub(super) struct Probe {
    /// The name of the part or the pin.
    pub subject: String,
    property: Property,
}

#[derive(Clone, Copy)]
enum Property {
    /// The value that the part with this index gives for itself.
    Value(usize),
    /// The pitch or the pixels that the part with this index draws.
    Drawing(usize),
    Brightness(PartId<Led>),
    Blinking(PartId<Led>),
    Level(Pin),
    Wave(Pin),
}

/// What a [`Probe`] has found.
#[derive(Clone, PartialEq)]
pub(super) enum Reading {
    Value(String),
    Pixels(Bitmap),
    /// The share of the time for which an LED is lit.
    Brightness(f64),
    /// The levels that a strip's pixel was sent.
    Levels(Light),
    /// A frequency, and the colour if the LED has several.
    Blinking(f64, Option<Colour>),
    Pitch(f64),
    /// A frequency and a duty.
    Wave(f64, f64),
}

impl Probe {
    /// Lists the probes of a rig's outputs, and of these pins. A grid stands for its LEDs.
    pub fn all(rig: &Rig, pins: &[Pin]) -> Vec<Self> {
        let parts = &rig.parts;
        let cells: Vec<usize> = parts
            .all::<Grid>()
            .flat_map(|grid| parts.get(grid).cells().iter().map(|cell| cell.index()))
            .collect();
        let mut probes = Vec::new();
        let mut add = |subject: &str, properties: [Property; 2]| {
            probes.extend(properties.map(|property| Self {
                subject: subject.to_owned(),
                property,
            }));
        };
        let is_own = |index: &usize| !cells.contains(index) && !parts.is_member(*index);
        for index in (0..parts.len()).filter(is_own) {
            // What a person sets says nothing of the firmware.
            let part = parts.part(index);
            if part.is_output()
                || (part.quantities().is_empty() && part.picture(parts, Instant::ZERO).is_some())
            {
                add(
                    parts.name(index),
                    [Property::Value(index), Property::Drawing(index)],
                );
            }
        }
        for led in parts.all::<Led>().filter(|led| is_own(&led.index())) {
            add(
                parts.name(led.index()),
                [Property::Brightness(led), Property::Blinking(led)],
            );
        }
        for &pin in pins {
            add(
                &rig.target.short_name_of(pin),
                [Property::Level(pin), Property::Wave(pin)],
            );
        }
        probes
    }

    /// Reads the property at `at`, if it has a value. A pin's level must have stood for `steady`.
    pub fn read(&self, bench: &Bench, at: Instant, steady: Span) -> Option<Reading> {
        let parts = &bench.parts;
        match self.property {
            Property::Value(index) => {
                let value = parts.part(index).as_expected(parts, at)?;
                (value.len() <= MAX_VALUE_BYTES).then_some(Reading::Value(value))
            }
            Property::Drawing(index) => match parts.part(index).draw(parts, at).pop()? {
                Widget::Speaker { hertz } => hertz.map(Reading::Pitch),
                Widget::Bitmap { width, pixels, .. } => {
                    Some(Reading::Pixels(Bitmap { width, pixels }))
                }
                _ => None,
            },
            Property::Brightness(led) => {
                let (led, light) = (parts.get(led), parts.get(led).light_at(at));
                let brightest = light.into_iter().max().filter(|&level| level > 0)?;
                Some(match led.is_pixel() {
                    true => Reading::Levels(light),
                    false => Reading::Brightness(f64::from(brightest) / 255.0),
                })
            }
            Property::Blinking(led) => blinking(bench, parts.get(led), at),
            Property::Level(pin) => {
                let (since, level) = bench.pin(pin).back_from(at).next()?;
                let word = pins::word_for(level)
                    .filter(|_| since + steady <= at || since == Instant::ZERO)?;
                Some(Reading::Value(word.to_owned()))
            }
            Property::Wave(pin) => {
                pins::wave(bench, pin, at).map(|(hertz, duty)| Reading::Wave(hertz, duty))
            }
        }
    }
}

fn blinking(bench: &Bench, led: &Led, at: Instant) -> Option<Reading> {
    let wave = SquareWave {
        timeline: led.seen(),
        unknown_from: bench.unknown_from(),
        phase: |colour: Colour| {
            if colour.is_lit() {
                Phase::High
            } else {
                Phase::Low
            }
        },
    };
    let hertz = wave.period_near(at, bench.clock())?.hertz;
    let (_, colour) = led.seen().back_from(at).find(|change| change.1.is_lit())?;
    Some(Reading::Blinking(
        hertz,
        led.can_show(colour).then_some(colour),
    ))
}

impl Reading {
    /// Returns whether two readings are the same, but for jitter.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_near = |a: f64, b: f64| (a - b).abs() <= JITTER * a;
        match (self, other) {
            (&Self::Brightness(a), &Self::Brightness(b)) | (&Self::Pitch(a), &Self::Pitch(b)) => {
                is_near(a, b)
            }
            (&Self::Blinking(a, own), &Self::Blinking(b, others)) => is_near(a, b) && own == others,
            (&Self::Wave(a, own), &Self::Wave(b, others)) => is_near(a, b) && is_near(own, others),
            _ => self == other,
        }
    }

    /// Returns the frequency, if it is a reading of something that goes on and off.
    pub fn rhythm(&self) -> Option<f64> {
        match *self {
            Self::Blinking(hertz, _) | Self::Wave(hertz, _) => Some(hertz),
            _ => None,
        }
    }

    /// Returns the value for an `expect` that tells it from `other`, unless another probe says the same
    /// in fewer words.
    pub fn as_expected(&self, other: Option<&Self>) -> Option<Node> {
        let percent = |share: f64| format!("{}%", three_digits(share * 100.0));
        Some(match self {
            Self::Value(value) => Node::of_text(value),
            Self::Pixels(own) => match other? {
                Self::Pixels(others) => own.difference_from(others)?,
                _ => return None,
            },
            Self::Brightness(1.0) if other.is_none() => return None,
            Self::Brightness(share) => write::step([("brightness", &percent(*share))]),
            Self::Levels(light) => {
                let levels = light.map(|level| Node::of_text(&level.to_string()));
                Node::of_entries([("rgb", Node::of_list(levels))])
            }
            Self::Blinking(hertz, None) => write::step([("blinking", &show_hertz(*hertz))]),
            Self::Blinking(hertz, Some(colour)) => {
                write::step([("blinking", &show_hertz(*hertz)), ("colour", colour.name())])
            }
            Self::Pitch(hertz) => write::step([("pitch", &show_hertz(*hertz))]),
            Self::Wave(hertz, duty) => write::step([
                ("frequency", &show_hertz(*hertz)),
                ("duty", &percent(*duty)),
            ]),
        })
    }
}
