//! A switch that stays where it is put. It breaks one contact, and the one that it makes bounces.

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::yaml::{Fields, Node};
use avrig_sim::{Instant, ResetCause, Span};

use super::Button;
use super::button::{BOUNCE, with_bounce};
use crate::drawing::Widget;
use crate::history::Timeline;
use crate::nets::Terminal;
use crate::part::{Context, Kind, PULL, Part, Parts, Quantity, Wiring};
use crate::wokwi::{Builder, DiagramPart, Model};

pub(super) const KIND: Kind = Kind::new(
    "switch",
    "A slide or toggle switch, which `set` turns on and off",
    &[
        Key::required("pin", ValueType::Terminal, "Its common leg"),
        Key::optional(
            "on",
            ValueType::Terminal,
            "What it joins `pin` to while on; GND by default",
        ),
        Key::optional(
            "off",
            ValueType::Terminal,
            "What it joins `pin` to while off; nothing by default",
        ),
        Key::optional(
            "position",
            ValueType::Choice(&["on", "off"]),
            "Where it starts; off by default",
        ),
        PULL,
        BOUNCE,
    ],
    read,
)
.with_wokwi(&[WOKWI_SLIDE_SWITCH, WOKWI_DIP_SWITCH]);

#[derive(Clone)]
struct Switch {
    /// The contacts, each with the position in which it is closed.
    contacts: Vec<(bool, Button)>,
    positions: Timeline<bool>,
    last_reset: Instant,
}

fn read(fields: &Fields<'_>, wiring: &mut Wiring<'_>) -> Result<Box<dyn Part>> {
    let pin = wiring.terminal(fields.require("pin")?)?;
    let on = wiring.terminal_or(fields, "on", Terminal::Ground)?;
    let off = fields.read("off", |node| wiring.terminal(node))?;
    let is_on = fields.read("position", read_is_on)?.unwrap_or(false);
    let mut contacts = Vec::new();
    for (position, to) in [(true, on)].into_iter().chain(off.map(|off| (false, off))) {
        if to == pin || off == Some(on) || pin.node().or(to.node()).is_none() {
            return Err(fields
                .error("as this switch is wired, it switches no pin")
                .help("put its three legs on different terminals, and a pin in each pair"));
        }
        let mut contact = Button::between(pin, to, fields, wiring)?;
        contact.set_initial(position == is_on, wiring.nets);
        contacts.push((position, contact));
    }
    wiring.pull(fields, pin)?;
    Ok(Box::new(Switch {
        contacts,
        positions: Timeline::new(is_on),
        last_reset: Instant::ZERO,
    }))
}

fn read_is_on(node: &Node) -> Result<bool> {
    match node.text("a position")?.to_lowercase().as_str() {
        "1" | "true" => Ok(true),
        "0" | "false" => Ok(false),
        _ => node.choice("a position of a switch", &[("on", true), ("off", false)]),
    }
}

impl Part for Switch {
    fn next_wake(&self) -> Instant {
        let wakes = self.contacts.iter().map(|contact| contact.1.next_wake());
        wakes.fold(Instant::NEVER, Instant::min)
    }

    fn react(&mut self, context: &mut Context<'_>) {
        self.contacts
            .iter_mut()
            .for_each(|contact| contact.1.react(context));
    }

    fn seed(&mut self, mut random: fastrand::Rng) {
        self.contacts
            .iter_mut()
            .for_each(|contact| contact.1.seed(random.fork()));
    }

    fn chip_was_reset(&mut self, cause: ResetCause, context: &mut Context<'_>) {
        self.last_reset = context.moment.now;
        self.contacts
            .iter_mut()
            .for_each(|contact| contact.1.chip_was_reset(cause, context));
    }

    fn picture(&self, _: &Parts, at: Instant) -> Option<String> {
        Some(
            if self.positions.value_at(at) {
                "on"
            } else {
                "off"
            }
            .to_owned(),
        )
    }

    fn is_output(&self) -> bool {
        false
    }

    fn draw(&self, _: &Parts, at: Instant) -> Vec<Widget> {
        vec![Widget::Toggle {
            quantity: Quantity::OWN,
            on: self.positions.value_at(at),
        }]
    }

    fn quantities(&self) -> Vec<Quantity> {
        vec![Quantity::new(Quantity::OWN, |value| {
            read_is_on(value).map(f64::from)
        })]
    }

    fn set(&mut self, _: &str, position: f64, context: &mut Context<'_>) {
        let (is_on, moment) = (position > 0.0, context.moment);
        if is_on == self.positions.latest() {
            return;
        }
        self.positions.record(moment.now, is_on, moment.keep_from);
        for (position, contact) in &mut self.contacts {
            // A switch that is set before the first instruction has long settled, and does not
            // bounce.
            let bounces = *position == is_on && moment.now > self.last_reset;
            contact.move_at(
                moment.now,
                *position == is_on,
                (!bounces).then_some(Span::ZERO),
            );
        }
    }
}

const WOKWI_SLIDE_SWITCH: Model =
    Model::new(&["wokwi-slide-switch"], "1 2 3", from_slide_switch).with_attributes("value bounce");

const WOKWI_DIP_SWITCH: Model = Model::new(
    &["wokwi-dip-switch-8"],
    "1a 2a 3a 4a 5a 6a 7a 8a 1b 2b 3b 4b 5b 6b 7b 8b",
    from_dip_switch,
);

const DIP_SWITCHES: usize = 8;

fn from_slide_switch(part: &DiagramPart, rig: &mut Builder<'_>) -> Result<()> {
    let mut keys = rig.signal_legs(part, &[("pin", "2"), ("off", "1"), ("on", "3")]);
    keys.push(("position", part.attribute_or("value", "0")));
    rig.add(part, "", "switch", with_bounce(part, keys));
    Ok(())
}

fn from_dip_switch(part: &DiagramPart, rig: &mut Builder<'_>) -> Result<()> {
    for number in 1..=DIP_SWITCHES {
        let [pin, on] = rig.leg_pair(part, [&format!("{number}a"), &format!("{number}b")]);
        rig.add(
            part,
            &format!(".{number}"),
            "switch",
            vec![("pin", pin), ("on", on)],
        );
    }
    Ok(())
}
