//! Plain and RGB LEDs. A channel is lit while its anode is driven high and its cathode low.
//!
//! A pull-up does not light one: the faint glow of a forgotten `pinMode` is a bug.

mod brightness;
mod image;
mod matcher;
mod modulation;
mod persistence;
mod rgbw;
mod wokwi;

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::yaml::{Fields, Node};
use avrig_sim::{Frequency, Instant, ResetCause};

pub(super) use self::image::LedRows;
pub(super) use self::persistence::PersistenceFilter;
pub use self::persistence::VISIBLE_GAP_MS;
use super::ws2812::Strip;
use crate::drawing::{Colour, Image, LED_SIZE, Light, Widget};
use crate::history::Timeline;
use crate::nets::Terminal;
use crate::part::{Context, Kind, Matcher, Part, PartId, Parts, Redraw, View, Wiring};

pub(super) const PLAIN: Kind = Kind::new(
    "led",
    "An LED of one colour",
    &[
        Key::required("anode", ValueType::Terminal, "The leg that must be high"),
        Key::optional(
            "cathode",
            ValueType::Terminal,
            "The leg that must be low; GND by default",
        ),
    ],
    read_plain,
)
.with_expect_keys(matcher::EXPECT_KEYS)
.with_wokwi(&[wokwi::LED, wokwi::BAR_GRAPH])
.without_faults();

pub(super) const RGB: Kind = Kind::new(
    "rgb-led",
    "An LED with up to three channels",
    &[
        Key::optional("red", ValueType::Terminal, "Its red leg"),
        Key::optional("green", ValueType::Terminal, "Its green leg"),
        Key::optional("blue", ValueType::Terminal, "Its blue leg"),
        Key::optional(
            "common",
            ValueType::Terminal,
            "Its common leg; GND by default, and `none` if it has only two legs",
        ),
        COMMON_IS,
    ],
    read_rgb,
)
.with_expect_keys(matcher::EXPECT_KEYS)
.with_wokwi(&[wokwi::RGB_LED])
.without_faults();

pub(super) const COMMON_IS: Key = Key::optional(
    "common-is",
    ValueType::Choice(&["anode", "cathode"]),
    "By default the anode if `common` is 5V, and else the cathode",
);

/// A plain LED, an RGB LED or a pixel of a strip, with the history of what a person saw of it.
#[derive(Clone)]
pub struct Led {
    source: Source,
    is_rgb: bool,
    emitted: Timeline<Colour>,
    persistence: PersistenceFilter,
}

/// What switches an LED.
#[derive(Clone)]
enum Source {
    /// Its own legs. Only the first `count` channels are wired.
    Wires {
        channels: [Channel; 3],
        count: usize,
    },
    /// The strip that it is a pixel of.
    Pixel {
        strip: PartId<Strip>,
        follows: [usize; 1],
        index: usize,
        lights: Timeline<Light>,
        /// The levels of red, green, blue and white, if it has a white LED too.
        rgbw: Option<Timeline<[u8; 4]>>,
    },
}

#[derive(Clone, Copy)]
struct Channel {
    colour: Colour,
    anode: Terminal,
    cathode: Terminal,
}

/// Reads [`COMMON_IS`], and returns whether the common leg is the anode.
pub(super) fn has_common_anode(fields: &Fields<'_>, common: Terminal) -> Result<bool> {
    let ends = [("anode", true), ("cathode", false)];
    let is_anode = fields.read("common-is", |node| node.choice("an end of an LED", &ends))?;
    Ok(is_anode.unwrap_or(common.is_positive_rail()))
}

/// Returns whether no pin could ever switch an LED between these terminals.
pub(super) fn is_unswitchable(anode: Terminal, cathode: Terminal) -> bool {
    anode.node().or(cathode.node()).is_none()
        || anode == cathode
        || anode == Terminal::Ground
        || cathode.is_positive_rail()
}

fn read_plain(fields: &Fields<'_>, wiring: &mut Wiring<'_>) -> Result<Box<dyn Part>> {
    let channel = Channel {
        colour: Colour::WHITE,
        anode: wiring.terminal(fields.require("anode")?)?,
        cathode: fields
            .read("cathode", |node| wiring.terminal(node))?
            .unwrap_or(Terminal::Ground),
    };
    Led::wired(vec![channel], false, fields, wiring)
}

fn read_rgb(fields: &Fields<'_>, wiring: &mut Wiring<'_>) -> Result<Box<dyn Part>> {
    let mut legs = Vec::new();
    for colour in Colour::CHANNELS {
        let leg = fields.read(colour.name(), |node| wiring.terminal(node))?;
        legs.extend(leg.map(|leg| (colour, leg)));
    }
    if legs.is_empty() {
        return Err(fields
            .error("this LED has no channel")
            .help("give a pin for `red`, `green` or `blue`"));
    }
    let channel = |colour, anode, cathode| Channel {
        colour,
        anode,
        cathode,
    };
    let channels = match fields.get("common") {
        Some(node) if node.text("a terminal").is_ok_and(|name| name == "none") => {
            let (&[(first, a), (second, b)], None) = (&legs[..], fields.get(COMMON_IS.name)) else {
                return Err(node
                    .error("an LED with no common leg has two colours, and no `common-is`")
                    .help("give each colour the leg that is high for it, as in `{ red: D2, green: D3, common: none }`"));
            };
            vec![channel(first, a, b), channel(second, b, a)]
        }
        node => {
            let common = node.map_or(Ok(Terminal::Ground), |node| wiring.terminal(node))?;
            let common_anode = has_common_anode(fields, common)?;
            let wire = |(colour, own)| match common_anode {
                true => channel(colour, common, own),
                false => channel(colour, own, common),
            };
            legs.into_iter().map(wire).collect()
        }
    };
    Led::wired(channels, true, fields, wiring)
}

impl Led {
    fn wired(
        channels: Vec<Channel>,
        is_rgb: bool,
        fields: &Fields<'_>,
        wiring: &mut Wiring<'_>,
    ) -> Result<Box<dyn Part>> {
        for &Channel { anode, cathode, .. } in &channels {
            if is_unswitchable(wiring.watch(anode), wiring.watch(cathode)) {
                return Err(fields
                    .error("as this LED is wired, no pin can switch it")
                    .help("put its anode on a pin or 5V, and its cathode on another pin or GND"));
            }
        }
        let count = channels.len();
        let channels = std::array::from_fn(|index| channels[index % count]);
        Ok(Box::new(Self {
            persistence: PersistenceFilter::new(wiring.target.clock, count),
            emitted: Timeline::new(Colour::DARK),
            source: Source::Wires { channels, count },
            is_rgb,
        }))
    }

    /// Makes the pixel at this index of a strip, from 0.
    pub(super) fn pixel(
        strip: PartId<Strip>,
        index: usize,
        has_white: bool,
        clock: Frequency,
    ) -> Self {
        Self {
            source: Source::Pixel {
                strip,
                follows: [strip.index()],
                index,
                lights: Timeline::new([0; 3]),
                rgbw: has_white.then(|| Timeline::new([0; 4])),
            },
            is_rgb: true,
            emitted: Timeline::new(Colour::DARK),
            // Its channels change at one instant, so there is no handover to wait for.
            persistence: PersistenceFilter::new(clock, 1),
        }
    }

    /// Returns the history of what a pixel was told to show, or `None` for an LED on pins.
    fn lights(&self) -> Option<&Timeline<Light>> {
        match &self.source {
            Source::Wires { .. } => None,
            Source::Pixel { lights, .. } => Some(lights),
        }
    }

    /// Returns the history of a pixel's four levels, if it has a white LED.
    fn rgbw(&self) -> Option<&Timeline<[u8; 4]>> {
        match &self.source {
            Source::Wires { .. } => None,
            Source::Pixel { rgbw, .. } => rgbw.as_ref(),
        }
    }

    /// Returns how bright each channel looks at `at`.
    pub fn light_at(&self, at: Instant) -> Light {
        if let Some(lights) = self.lights() {
            return lights.value_at(at);
        }
        let seen = self.persistence.likely_at(at);
        Colour::CHANNELS.map(|channel| match seen.includes(channel) {
            true => {
                brightness::of_channel(&self.emitted, channel, at, self.persistence.visible_gap)
            }
            false => 0,
        })
    }

    /// Returns whether the two edges after the one at `at` repeat the two before it.
    fn is_steady_wave_at(&self, at: Instant) -> bool {
        let (mut back, mut on) = (self.emitted.back_from(at).skip(1), self.emitted.after(at));
        let (Some(one), Some(zero), Some(three), Some(four)) =
            (back.next(), back.next(), on.next(), on.next())
        else {
            return false;
        };
        let period = at - zero.0;
        three == (one.0 + period, one.1) && four == (at + period, zero.1)
    }

    /// Returns the history of what a person sees. It is complete only before
    /// [`Led::undecided_from`].
    pub fn seen(&self) -> &Timeline<Colour> {
        &self.persistence.seen
    }

    /// Returns the first instant for which what is seen is undecided, or [`Instant::NEVER`].
    ///
    /// A dark gap is undecided until it has either ended or lasted long enough to be seen.
    pub fn undecided_from(&self) -> Instant {
        self.persistence.undecided_from().unwrap_or(Instant::NEVER)
    }

    /// Returns whether it is a pixel of a strip.
    pub fn is_pixel(&self) -> bool {
        self.lights().is_some()
    }

    pub(crate) fn is_rgb(&self) -> bool {
        self.is_rgb
    }

    /// Returns whether the LED has every channel of a colour. A plain LED has no colours.
    pub fn can_show(&self, colour: Colour) -> bool {
        let all = match &self.source {
            Source::Wires { channels, .. } => channels
                .iter()
                .fold(Colour::DARK, |all, channel| all.with(channel.colour, true)),
            Source::Pixel { .. } => Colour::WHITE,
        };
        self.is_rgb && all.includes(colour)
    }

    /// Returns the word for a colour on this LED, which is `on` for a plain LED that is lit.
    pub fn describe(&self, colour: Colour) -> &'static str {
        if colour.is_lit() && !self.is_rgb {
            "on"
        } else {
            colour.name()
        }
    }
}

impl Part for Led {
    fn follows(&self) -> &[usize] {
        match &self.source {
            Source::Wires { .. } => &[],
            Source::Pixel { follows, .. } => follows,
        }
    }

    fn next_wake(&self) -> Instant {
        self.persistence.next_decision()
    }

    fn react(&mut self, context: &mut Context<'_>) {
        context.probe_cache.clear();
        let moment = context.moment;
        let before = self.emitted.latest();
        let mut colour = before;
        let mut set = |channel: Colour, lit: bool| {
            if lit != colour.includes(channel) {
                colour = colour.with(channel, lit);
                self.persistence.edge(moment.now, channel, lit);
            }
        };
        match &mut self.source {
            Source::Wires { channels, count } => {
                for channel in &channels[..*count] {
                    let lit = context.nets.signal(channel.anode).is_driven_to(true)
                        && context.nets.signal(channel.cathode).is_driven_to(false);
                    set(channel.colour, lit);
                }
            }
            Source::Pixel {
                strip,
                index,
                lights,
                rgbw,
                ..
            } => {
                let levels @ [red, green, blue, white] = context.earlier(*strip).levels(*index);
                if let Some(rgbw) = rgbw {
                    rgbw.record(moment.now, levels, moment.keep_from);
                }
                let light = [red, green, blue].map(|level| level.saturating_add(white));
                lights.record(moment.now, light, moment.keep_from);
                for (channel, level) in Colour::CHANNELS.into_iter().zip(light) {
                    set(channel, level > 0);
                }
            }
        }
        if colour != before {
            // Brightness is measured from earlier pulses, and a recording asks for it a visible gap late.
            let keep_from =
                context.keep_details_from().min(moment.now) - self.persistence.visible_gap * 3;
            self.emitted.record(moment.now, colour, keep_from);
        }
        self.persistence.decide(moment);
    }

    /// Updates a pixel, since a strip that has lost power has cleared its pixels.
    fn chip_was_reset(&mut self, _: ResetCause, context: &mut Context<'_>) {
        if self.lights().is_some() {
            self.react(context);
        }
    }

    fn image(&self, _: &Parts, at: Instant) -> Option<Image> {
        let light = self.lights()?.value_at(at);
        Some(Image::from_fn(LED_SIZE, LED_SIZE, |_, _| Some(light)))
    }

    fn draw(&self, _: &Parts, at: Instant) -> Vec<Widget> {
        vec![Widget::Lamp {
            light: self.light_at(at),
            plain: !self.is_rgb,
        }]
    }

    /// Waits for a visible gap, since the brightness at an edge is that of the period which it begins.
    fn redraw(&self, view: View<'_>, at: Instant) -> Redraw {
        if let Some(lights) = self.lights() {
            return Redraw::only_if(lights.changes_at(at), at);
        }
        let known = at + self.persistence.visible_gap;
        if !self.emitted.changes_at(at) {
            Redraw::Needless
        } else if view.now < known || self.undecided_from() <= at {
            Redraw::Pending
        } else if self.emitted.after(at).next().is_none() {
            // Only the time that has passed since shows that this is no pulse.
            Redraw::As(known)
        } else {
            Redraw::only_if(
                self.seen().changes_at(at) || !self.is_steady_wave_at(at),
                at,
            )
        }
    }

    fn matcher(
        &self,
        index: usize,
        value: &Node,
        view: View<'_>,
    ) -> Option<Result<Box<dyn Matcher>>> {
        Some(matcher::read(PartId::own(self, index), value, view))
    }

    fn picture(&self, _: &Parts, at: Instant) -> Option<String> {
        Some(self.describe(self.seen().value_at(at)).to_owned())
    }

    fn unknown_from(&self, view: View<'_>) -> Instant {
        self.undecided_from().min(view.unknown_from())
    }
}
