//! Runs a part that was written against the public API.

use std::ops::RangeInclusive;
use std::sync::Arc;

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::text::quoted;
use avrig_config::warning::WarningKind;
use avrig_config::yaml::Node;
use avrig_sim::{Frequency, Instant, Level, ResetCause, Supply};
use dyn_clone::DynClone;

use crate::drawing::Widget;
use crate::history::{Probe, SharedTimeline};
use crate::nets::{DriverId, Nets, Signal, Terminal};
use crate::part::{Context, Label, Matcher, Part, PartId, Parts, Quantity, View, check_name};
use crate::target::Target;

/// The object-safe form of the public `avrig::Part` trait.
pub trait DynPart: DynClone + Send + Sync {
    /// Reacts to power-on, to a change on a leg, or to the wake that the part asked for.
    fn react(&mut self, legs: CallContext<'_>);
    /// Returns the values that `set` may give the part, or `None` if it takes none.
    fn range(&self) -> Option<RangeInclusive<f64>>;
    /// Takes a value within [`DynPart::range`].
    fn set(&mut self, value: f64, legs: CallContext<'_>);
}

dyn_clone::clone_trait_object!(DynPart);

/// The state of one leg of a custom part.
#[derive(Clone, Copy, Default)]
pub struct Leg {
    /// The voltage on its pin.
    pub level: Level,
    /// Its logic level, which stays as it was while the pin floats or is between the thresholds.
    pub is_high: bool,
    /// Its logic level at the part's previous call.
    pub was_high: bool,
    /// The signal that the part drives it with.
    pub output: Signal,
}

/// The inputs and outputs of one call of a [`DynPart`].
pub struct CallContext<'a> {
    /// The instant of the call.
    pub now: Instant,
    /// The chip's clock.
    pub clock: Frequency,
    /// The supply, of which the legs' levels are shares.
    pub supply: Supply,
    /// Whether this is the call that the part asked for with `wake`.
    pub woke: bool,
    /// The legs, in the order in which their pins were given.
    pub legs: &'a mut [Leg],
    /// The instant at which the part asks to be called next.
    pub wake: &'a mut Instant,
    /// The new text that the part shows, if this call sets one.
    pub shown: &'a mut Option<String>,
    /// The warning that this call gives, if any.
    pub warning: &'a mut Option<String>,
}

/// The [`Part`] that runs a [`DynPart`] on the bench.
#[derive(Clone)]
struct CustomPart {
    /// The part as it was given, which a power cycle restores.
    initial: Arc<dyn DynPart>,
    behaviour: Box<dyn DynPart>,
    clock: Frequency,
    wiring: Arc<[(Terminal, DriverId)]>,
    legs: Vec<Leg>,
    /// The instant of power-on, until the part has had its first call.
    powered_on: Option<Instant>,
    wake: Instant,
    /// The last value from `set`, which is given again after a power cycle.
    setting: Option<f64>,
    shown: SharedTimeline<String>,
}

impl Parts {
    /// Adds a part that is written in Rust, with a leg on each of `pins`.
    pub fn add_custom(
        &mut self,
        name: &str,
        pins: &[&str],
        behaviour: Box<dyn DynPart>,
        target: &Target,
        nets: &mut Nets,
    ) -> Result<()> {
        check_name(name, &Node::of_text(name), target)?;
        if self.index_of(name).is_some() {
            return Err(
                Diagnostic::new(format!("the rig already has a part `{name}`"))
                    .help("choose another name"),
            );
        }
        let pins = pins
            .iter()
            .map(|pin| target.pin(&Node::of_text(pin)))
            .collect::<Result<Vec<_>>>()?;
        let terminals: Vec<Terminal> = pins.iter().copied().map(Terminal::Pin).collect();
        nets.set_owner(self.len());
        let part = CustomPart {
            initial: behaviour.clone().into(),
            behaviour,
            clock: target.clock,
            wiring: terminals
                .iter()
                .map(|&leg| (leg, nets.add_driver(leg, Signal::default())))
                .collect(),
            legs: vec![Leg::default(); pins.len()],
            powered_on: Some(Instant::ZERO),
            wake: Instant::NEVER,
            setting: None,
            shown: SharedTimeline::new(String::new()),
        };
        let legs = pins.into_iter().map(|pin| ("pins", pin)).collect();
        self.add(
            Label::new(name.into(), "custom part", legs),
            Box::new(part),
            &terminals,
        );
        Ok(())
    }
}

impl CustomPart {
    /// Makes one call of the part, and applies its outputs, its text and its warning.
    fn call(
        &mut self,
        woke: bool,
        context: &mut Context<'_>,
        call: impl FnOnce(&mut dyn DynPart, CallContext<'_>),
    ) {
        let (mut shown, mut warning) = (None, None);
        let legs = CallContext {
            now: context.moment.now,
            clock: self.clock,
            supply: context.nets.supply(),
            woke,
            legs: &mut self.legs,
            wake: &mut self.wake,
            shown: &mut shown,
            warning: &mut warning,
        };
        call(&mut *self.behaviour, legs);
        for (leg, &(_, driver)) in self.legs.iter_mut().zip(self.wiring.iter()) {
            leg.was_high = leg.is_high;
            context.nets.drive(driver, leg.output);
        }
        if let Some(text) = shown {
            self.shown.record(text, context.moment);
        }
        if let Some(message) = warning {
            context.warn(WarningKind::CustomPart, "own", |name| {
                Diagnostic::new(format!("`{name}`: {message}"))
            });
        }
    }
}

impl Part for CustomPart {
    fn next_wake(&self) -> Instant {
        self.powered_on.unwrap_or(self.wake)
    }

    fn react(&mut self, context: &mut Context<'_>) {
        let is_first = self.powered_on.take().is_some();
        for (leg, &(terminal, _)) in self.legs.iter_mut().zip(self.wiring.iter()) {
            leg.level = context.nets.signal(terminal).level;
            leg.is_high = leg.level.logic().unwrap_or(leg.is_high);
            // A level that is already high at power-on is no rising edge.
            leg.was_high |= is_first && leg.is_high;
        }
        let woke = self.wake <= context.moment.now;
        if woke {
            self.wake = Instant::NEVER;
        }
        self.call(woke, context, |part, legs| part.react(legs));
        if let Some(value) = self.setting.filter(|_| is_first) {
            self.set(Quantity::OWN, value, context);
        }
    }

    fn chip_was_reset(&mut self, cause: ResetCause, context: &mut Context<'_>) {
        if cause == ResetCause::PowerOn {
            self.behaviour = dyn_clone::clone_box(&*self.initial);
            self.legs.fill(Leg::default());
            (self.powered_on, self.wake) = (Some(context.moment.now), Instant::NEVER);
            self.call(false, context, |_, legs| *legs.shown = Some(String::new()));
        }
    }

    fn matcher(&self, index: usize, value: &Node, _: View<'_>) -> Option<Result<Box<dyn Matcher>>> {
        let text = value.text("the text that it shows");
        Some(text.map(|text| {
            Box::new(TextMatcher {
                part: PartId::own(self, index),
                expected: text.to_owned(),
            }) as _
        }))
    }

    fn picture(&self, _: &Parts, at: Instant) -> Option<String> {
        Some(self.shown.value_at(at).clone())
    }

    fn draw(&self, _: &Parts, at: Instant) -> Vec<Widget> {
        vec![Widget::label(self.shown.value_at(at))]
    }

    fn quantities(&self) -> Vec<Quantity> {
        let Some(range) = self.behaviour.range() else {
            return Vec::new();
        };
        let read = move |value: &Node| {
            let number = value
                .text("")
                .ok()
                .and_then(|text| text.trim().parse().ok());
            number
                .filter(|number| range.contains(number))
                .ok_or_else(|| {
                    value
                        .error(format!("this part cannot be set to `{}`", value.summary()))
                        .help(format!(
                            "give a number from {} to {}",
                            range.start(),
                            range.end()
                        ))
                })
        };
        vec![Quantity::new(Quantity::OWN, read).continuous()]
    }

    fn set(&mut self, _: &str, value: f64, context: &mut Context<'_>) {
        self.setting = Some(value);
        self.call(false, context, |part, legs| part.set(value, legs));
    }
}

/// A test that a custom part shows exactly this text.
#[derive(Clone)]
struct TextMatcher {
    part: PartId<CustomPart>,
    expected: String,
}

impl Matcher for TextMatcher {
    fn probe(&self, view: View<'_>, at: Instant) -> Probe {
        view.parts
            .get(self.part)
            .shown
            .probe(view.unknown_from(), at, |shown| *shown == self.expected)
    }

    fn observed(&self, view: View<'_>, at: Instant) -> String {
        format!(
            "showing {}",
            quoted(view.parts.get(self.part).shown.value_at(at).as_bytes())
        )
    }
}
