//! Runs a part that was written against the public API.

use std::ops::RangeInclusive;
use std::sync::Arc;

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::text::quoted;
use avrig_config::warning::WarningKind;
use avrig_config::yaml::Node;
use avrig_sim::{Frequency, Instant, Level, ResetCause};
use dyn_clone::DynClone;

use crate::drawing::Widget;
use crate::history::{History, Probe};
use crate::nets::{DriverId, Nets, Signal, Terminal};
use crate::part::{Context, Label, Matcher, Part, PartId, Parts, Quantity, View, check_name};
use crate::target::Target;

/// The public trait, in a form that can be boxed.
pub trait DynPart: DynClone + Send + Sync {
    fn react(&mut self, legs: Legs<'_>);
    fn range(&self) -> Option<RangeInclusive<f64>>;
    fn set(&mut self, value: f64, legs: Legs<'_>);
}

dyn_clone::clone_trait_object!(DynPart);

#[derive(Clone, Copy, Default)]
pub struct Leg {
    pub level: Level,
    pub is_high: bool,
    pub was_high: bool,
    pub output: Signal,
}

/// What one call of the part reads and leaves.
pub struct Legs<'a> {
    pub now: Instant,
    pub clock: Frequency,
    pub woke: bool,
    pub legs: &'a mut [Leg],
    pub wake: &'a mut Instant,
    pub shown: &'a mut Option<String>,
    pub warning: &'a mut Option<String>,
}

#[derive(Clone)]
struct Custom {
    as_given: Arc<dyn DynPart>,
    behaviour: Box<dyn DynPart>,
    clock: Frequency,
    wiring: Arc<[(Terminal, DriverId)]>,
    legs: Vec<Leg>,
    /// Its first call is due then.
    powered_on: Option<Instant>,
    wake: Instant,
    setting: Option<f64>,
    shown: History<String>,
}

impl Parts {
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
        let part = Custom {
            as_given: behaviour.clone().into(),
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
            shown: History::new(String::new()),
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

impl Custom {
    fn call(
        &mut self,
        woke: bool,
        context: &mut Context<'_>,
        call: impl FnOnce(&mut dyn DynPart, Legs<'_>),
    ) {
        let (mut shown, mut warning) = (None, None);
        let legs = Legs {
            now: context.moment.now,
            clock: self.clock,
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

impl Part for Custom {
    fn next_wake(&self) -> Instant {
        self.powered_on.unwrap_or(self.wake)
    }

    fn react(&mut self, context: &mut Context<'_>) {
        let is_first = self.powered_on.take().is_some();
        for (leg, &(terminal, _)) in self.legs.iter_mut().zip(self.wiring.iter()) {
            leg.level = context.nets.signal(terminal).level;
            leg.is_high = leg.level.logic().unwrap_or(leg.is_high);
            // What it finds at power-on is no edge.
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
            self.behaviour = dyn_clone::clone_box(&*self.as_given);
            self.legs.fill(Leg::default());
            (self.powered_on, self.wake) = (Some(context.moment.now), Instant::NEVER);
            self.call(false, context, |_, legs| *legs.shown = Some(String::new()));
        }
    }

    fn matcher(&self, index: usize, value: &Node, _: View<'_>) -> Option<Result<Box<dyn Matcher>>> {
        let text = value.text("the text that it shows");
        Some(text.map(|text| Box::new(Shows(PartId::own(self, index), text.to_owned())) as _))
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
        vec![Quantity::new(Quantity::OWN, read)]
    }

    fn set(&mut self, _: &str, value: f64, context: &mut Context<'_>) {
        self.setting = Some(value);
        self.call(false, context, |part, legs| part.set(value, legs));
    }
}

#[derive(Clone)]
struct Shows(PartId<Custom>, String);

impl Matcher for Shows {
    fn probe(&self, view: View<'_>, at: Instant) -> Probe {
        view.parts
            .get(self.0)
            .shown
            .probe(view.unknown_from(), at, |shown| *shown == self.1)
    }

    fn observed(&self, view: View<'_>, at: Instant) -> String {
        format!(
            "showing {}",
            quoted(view.parts.get(self.0).shown.value_at(at).as_bytes())
        )
    }
}
