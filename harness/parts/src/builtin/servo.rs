//! A hobby servo. It reports the angle that it is told to take; the arm's travel is not modelled.

use std::ops::RangeInclusive;

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::keys::{Key, ValueType};
use avrig_config::units::{self, decimal, show_span};
use avrig_config::warning::WarningKind;
use avrig_config::yaml::{Fields, Node};
use avrig_sim::{Frequency, Instant, ResetCause, Span};

use crate::drawing::Widget;
use crate::history::{Probe, Timeline};
use crate::nets::Terminal;
use crate::part::{Context, Kind, Matcher, Part, PartId, Parts, View, Wiring};
use crate::timing::micros;
use crate::wokwi::{Builder, DiagramPart, Model};

pub(super) const KIND: Kind = Kind::new(
    "servo",
    "A hobby servo, steered by the width of pulses",
    &[
        Key::required("pin", ValueType::Terminal, "Its signal"),
        Key::optional(
            "shortest",
            ValueType::Span,
            "The pulse for 0°; 544us by default",
        ),
        Key::optional(
            "longest",
            ValueType::Span,
            "The pulse for the end of its travel; 2400us by default",
        ),
        Key::optional("travel", ValueType::Number, "In degrees; 180 by default"),
    ],
    read,
)
.with_expect_keys(EXPECT_KEYS)
.with_wokwi(&[WOKWI]);

const EXPECT_KEYS: &[&str] = &["angle", "tolerance"];
/// The default range of pulse widths, which is that of Arduino's Servo library.
const DEFAULT_PULSE_MICROS: RangeInclusive<u64> = 544..=2_400;
const DEFAULT_TRAVEL: u64 = 180;
/// How far out of range a pulse may be. The arm then rests against its stop.
const OVERSHOOT_MICROS: u64 = 200;
/// The accepted periods of the pulses. 20 ms is usual, and digital servos follow 333 Hz.
const PERIOD_MICROS: RangeInclusive<u64> = 3_000..=50_000;
const DEFAULT_TOLERANCE_DEGREES: f64 = 2.0;

#[derive(Clone)]
struct Servo {
    input: Terminal,
    clock: Frequency,
    min_pulse: Span,
    max_pulse: Span,
    travel: f64,
    widths: RangeInclusive<Span>,
    periods: RangeInclusive<Span>,
    is_high: bool,
    /// The starts of the last pulse and of the one before.
    rises: [Option<Instant>; 2],
    idle_at: Instant,
    /// The width of the pulses that it follows, or `None` while it is idle.
    pulse_width: Timeline<Option<Span>>,
}

fn read(fields: &Fields<'_>, wiring: &mut Wiring<'_>) -> Result<Box<dyn Part>> {
    let clock = wiring.target.clock;
    let pulse = |key, default: &u64| {
        let span = fields.read(key, |node| units::positive_span(node, clock))?;
        Ok(span.unwrap_or(micros(*default, clock)))
    };
    let min_pulse = pulse("shortest", DEFAULT_PULSE_MICROS.start())?;
    let max_pulse = pulse("longest", DEFAULT_PULSE_MICROS.end())?;
    if min_pulse >= max_pulse {
        return Err(fields
            .error("`shortest` is not shorter than `longest`")
            .help("write them as in `shortest: 1ms, longest: 2ms`"));
    }
    let travel = fields.read("travel", |node| {
        node.whole_number("a number of degrees", 10..=3600)
    })?;
    let overshoot = micros(OVERSHOOT_MICROS, clock);
    Ok(Box::new(Servo {
        input: wiring.input(fields, "pin")?,
        clock,
        min_pulse,
        max_pulse,
        travel: travel.unwrap_or(DEFAULT_TRAVEL) as f64,
        widths: Span(min_pulse.0.saturating_sub(overshoot.0))..=max_pulse + overshoot,
        periods: micros(*PERIOD_MICROS.start(), clock)..=micros(*PERIOD_MICROS.end(), clock),
        is_high: false,
        rises: [None; 2],
        idle_at: Instant::NEVER,
        pulse_width: Timeline::new(None),
    }))
}

impl Servo {
    fn degrees(&self, width: Span) -> f64 {
        let share = (width.0 as f64 - self.min_pulse.0 as f64)
            / (self.max_pulse.0 - self.min_pulse.0) as f64;
        share.clamp(0.0, 1.0) * self.travel
    }

    fn follow(&mut self, width: Option<Span>, context: &Context<'_>) {
        let moment = context.moment;
        self.pulse_width.record(moment.now, width, moment.keep_from);
        self.idle_at = width.map_or(Instant::NEVER, |_| moment.now + *self.periods.end());
    }

    /// Checks the pulse that has just ended, and follows it if it is valid.
    ///
    /// A single pulse moves no servo, so the first of a train only starts the period.
    fn pulse_ended(&mut self, context: &mut Context<'_>) {
        let [Some(rose), Some(before)] = self.rises else {
            return;
        };
        let (width, period) = (context.moment.now - rose, rose - before);
        let is_valid = self.widths.contains(&width) && self.periods.contains(&period);
        self.follow(is_valid.then_some(width), context);
        if !is_valid && period <= *self.periods.end() {
            let show = |span: &Span| show_span(*span, self.clock);
            context.warn(WarningKind::Timing, "timing", |name| {
                Diagnostic::new(format!(
                    "`{name}` cannot follow a pulse of {} that came {} after the last",
                    show(&width),
                    show(&period)
                ))
                .help(format!(
                    "send one of {} to {} about every 20 ms",
                    show(&self.min_pulse),
                    show(&self.max_pulse)
                ))
            });
        }
    }

    /// Reads the range of angles that `expect` accepts, or `None` for `idle`.
    fn read_expected(&self, value: &Node) -> Result<Option<RangeInclusive<f64>>> {
        if value
            .text("")
            .is_ok_and(|word| word.eq_ignore_ascii_case("idle"))
        {
            return Ok(None);
        }
        let (angle, tolerance) = match value.is_map() {
            false => (value, None),
            true => {
                let fields = value.fields("a servo's state", EXPECT_KEYS)?;
                (fields.require("angle")?, fields.get("tolerance"))
            }
        };
        let angle = read_degrees(angle, self.travel)?;
        let tolerance = tolerance.map_or(Ok(DEFAULT_TOLERANCE_DEGREES), |node| {
            read_degrees(node, self.travel / 4.0)
        })?;
        Ok(Some(angle - tolerance..=angle + tolerance))
    }
}

fn read_degrees(node: &Node, max: f64) -> Result<f64> {
    let text = node.text("an angle")?;
    let number = text
        .trim()
        .trim_end_matches("deg")
        .trim_end_matches('°')
        .trim_end()
        .parse();
    number
        .ok()
        .filter(|degrees| (0.0..=max).contains(degrees))
        .ok_or_else(|| {
            node.error(format!("`{text}` is not an angle that fits here"))
                .help(format!(
                    "write degrees from 0 to {max}, or `idle` for no pulses"
                ))
        })
}

impl Part for Servo {
    fn next_wake(&self) -> Instant {
        self.idle_at
    }

    fn react(&mut self, context: &mut Context<'_>) {
        let is_high = context.is_driven_high(self.input);
        match (std::mem::replace(&mut self.is_high, is_high), is_high) {
            (false, true) => self.rises = [Some(context.moment.now), self.rises[0]],
            (true, false) => self.pulse_ended(context),
            _ => {}
        }
        if self.idle_at <= context.moment.now {
            self.follow(None, context);
        }
    }

    /// Goes idle. A pulse that a reset cuts short is no fault of the firmware.
    fn chip_was_reset(&mut self, _: ResetCause, context: &mut Context<'_>) {
        self.rises = [None; 2];
        self.follow(None, context);
    }

    fn matcher(&self, index: usize, value: &Node, _: View<'_>) -> Option<Result<Box<dyn Matcher>>> {
        let expected = self.read_expected(value);
        Some(expected.map(|expected| {
            Box::new(ServoMatcher {
                part: PartId::own(self, index),
                expected,
            }) as _
        }))
    }

    fn picture(&self, _: &Parts, at: Instant) -> Option<String> {
        let width = self.pulse_width.value_at(at);
        Some(width.map_or("idle".to_owned(), |width| {
            format!("{:.0}°", self.degrees(width))
        }))
    }

    fn draw(&self, _: &Parts, at: Instant) -> Vec<Widget> {
        let degrees = self
            .pulse_width
            .value_at(at)
            .map(|width| self.degrees(width).round());
        vec![Widget::Gauge {
            degrees,
            reading: degrees.map_or("idle".to_owned(), |degrees| format!("{degrees}°")),
        }]
    }
}

/// A test that a servo's angle is within a range of degrees, or with `None` that it is idle.
#[derive(Clone)]
struct ServoMatcher {
    part: PartId<Servo>,
    expected: Option<RangeInclusive<f64>>,
}

impl Matcher for ServoMatcher {
    fn probe(&self, view: View<'_>, at: Instant) -> Probe {
        let servo = view.parts.get(self.part);
        Probe::of(
            &servo.pulse_width,
            at,
            view.unknown_from(),
            |width| match (width, &self.expected) {
                (Some(width), Some(wanted)) => wanted.contains(&servo.degrees(width)),
                (width, wanted) => width.is_none() && wanted.is_none(),
            },
        )
    }

    fn observed(&self, view: View<'_>, at: Instant) -> String {
        let servo = view.parts.get(self.part);
        servo
            .pulse_width
            .value_at(at)
            .map_or("idle".to_owned(), |width| {
                format!(
                    "at {}°, from pulses of {}",
                    decimal(servo.degrees(width), 1),
                    show_span(width, servo.clock)
                )
            })
    }
}

const WOKWI: Model = Model::new(&["wokwi-servo"], "PWM", from_wokwi)
    .with_supplies("V+ GND")
    .with_attributes("horn hornColor");

fn from_wokwi(part: &DiagramPart, rig: &mut Builder<'_>) -> Result<()> {
    let keys = rig.signal_legs(part, &[("pin", "PWM")]);
    rig.add(part, "", "servo", keys);
    Ok(())
}
