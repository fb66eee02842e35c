//! A strip of WS2812 pixels. Each pixel is an LED that follows the strip.
//!
//! A frame with any bad timing is dropped whole and reported, so no pixel ever shows what it meant.

mod decoder;
mod wokwi;

use std::sync::Arc;

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::keys::{Key, ValueType};
use avrig_config::warning::WarningKind;
use avrig_config::yaml::{Fields, Node};
use avrig_sim::{Frequency, Instant, ResetCause};

use self::decoder::Decoder;
use super::{Grid, Led};
use crate::drawing::{Glyph, Image, Widget};
use crate::history::{Probe, Timeline};
use crate::nets::Terminal;
use crate::part::{Context, Kind, Matcher, Part, PartId, Parts, Redraw, View, Wiring};

pub(super) const STRIP: Kind = Kind::new(
    "ws2812",
    "A strip of WS2812 pixels, which are LEDs named NAME.1, NAME.2 and so on",
    &[
        Key::required("pin", ValueType::Terminal, "Its data input"),
        Key::required("pixels", ValueType::Number, "How many it has"),
        Key::optional(
            "order",
            ValueType::Choice(&["grb", "rgb", "grbw", "rgbw"]),
            "The order of a pixel's bytes, of which w is for a white LED; grb by default",
        ),
    ],
    read_strip,
)
.with_wokwi(&[wokwi::MODEL]);

pub(super) const PIXEL: Kind = Kind::alias(
    "pixel",
    "A name for one pixel of a strip",
    &[
        Key::required("strip", ValueType::Text, "The strip"),
        Key::required(
            "number",
            ValueType::Number,
            "Which pixel, from 1 at the data input",
        ),
    ],
    read_pixel,
);

const MAX_PIXELS: u64 = 2048;

#[derive(Clone)]
pub(super) struct Strip {
    input: Terminal,
    clock: Frequency,
    /// The channel of each of a pixel's bytes, as an index into its levels.
    order: &'static [usize],
    decoder: Decoder,
    /// Each pixel's red, green, blue and white.
    lights: Vec<[u8; 4]>,
    /// The pixels, as a grid of one row.
    row: Grid,
    /// Whether the last frame was dropped.
    garbled: Timeline<bool>,
    /// Whether a reset of the chip cut the frame in progress short, which is no fault of the
    /// firmware.
    was_interrupted: bool,
}

fn read_strip(fields: &Fields<'_>, wiring: &mut Wiring<'_>) -> Result<Box<dyn Part>> {
    let count = fields
        .require("pixels")?
        .whole_number("a number of pixels", 1..=MAX_PIXELS)? as usize;
    let orders: [(_, &[usize]); 4] = [
        ("grb", &[1, 0, 2]),
        ("rgb", &[0, 1, 2]),
        ("grbw", &[1, 0, 2, 3]),
        ("rgbw", &[0, 1, 2, 3]),
    ];
    let order = fields.read("order", |node| node.choice("an order of colours", &orders))?;
    let (order, clock) = (order.unwrap_or(orders[0].1), wiring.target.clock);
    let has_white = order.len() == 4;
    let mut strip = Strip {
        input: wiring.input(fields, "pin")?,
        clock,
        order,
        decoder: Decoder::new(count * order.len(), has_white, clock),
        lights: vec![[0; 4]; count],
        row: Grid::row_of(Vec::new()),
        garbled: Timeline::new(false),
        was_interrupted: false,
    };
    let id = PartId::own(&strip, wiring.index());
    let pixels = (0..count).map(|index| {
        let pixel = Led::pixel(id, index, has_white, clock);
        let own = PartId::own(&pixel, id.index() + 1 + index);
        wiring.add_member(&(index + 1).to_string(), &PIXEL, pixel);
        own
    });
    strip.row = Grid::row_of(pixels.collect());
    Ok(Box::new(strip))
}

fn read_pixel(fields: &Fields<'_>, wiring: &mut Wiring<'_>) -> Result<usize> {
    let parts = wiring.parts;
    let strip: PartId<Strip> = parts.find(fields.require("strip")?, "a strip")?;
    let pixels = parts.get(strip).row.cells();
    let node = fields.require("number")?;
    let number = node.whole_number("a pixel of this strip", 1..=pixels.len() as u64)?;
    let index = pixels[number as usize - 1].index();
    match parts.is_member(index) {
        true => Ok(index),
        false => Err(node
            .error(format!("this pixel is already `{}`", parts.name(index)))
            .help("give each name its own pixel")),
    }
}

impl Strip {
    /// Returns what the pixel at this index, from 0, was last told to show.
    pub(crate) fn levels(&self, index: usize) -> [u8; 4] {
        self.lights[index]
    }

    /// Ends the frame in progress. Shows it, or drops it if its timing was bad.
    #[cold]
    fn latch(&mut self, context: &mut Context<'_>) {
        let (frame, moment) = (self.decoder.take_frame(), context.moment);
        let reports_faults = !std::mem::take(&mut self.was_interrupted);
        self.garbled.record(
            moment.now,
            frame.violation.is_some() && reports_faults,
            moment.keep_from,
        );
        if let Some(violation) = frame.violation {
            if reports_faults {
                context.warn(WarningKind::Timing, "timing", |name| {
                    Diagnostic::new(format!(
                        "`{name}` dropped a frame for its bad timing: {}",
                        violation.describe(self.clock)
                    ))
                    .help(violation.rule(self.order.len() == 4))
                });
            }
            return;
        }
        let bits = self.order.len() * 8;
        if reports_faults && !frame.bits.is_multiple_of(bits) {
            context.warn(WarningKind::Protocol, "length", |name| {
                Diagnostic::new(format!(
                    "`{name}` got a frame of {} bits, which ends within a pixel",
                    frame.bits
                ))
                .help(format!(
                    "send {bits} bits for each pixel, with no pause of 50 µs among them"
                ))
            });
        }
        let whole_pixels = frame
            .bytes
            .chunks_exact(self.order.len())
            .take(frame.bits / bits);
        for (light, bytes) in self.lights.iter_mut().zip(whole_pixels) {
            let mut new = [0; 4];
            (self.order.iter().zip(bytes)).for_each(|(&channel, &level)| new[channel] = level);
            context.notifies_followers |= std::mem::replace(light, new) != new;
        }
    }
}

impl Part for Strip {
    #[inline]
    fn next_wake(&self) -> Instant {
        self.decoder.latches_at()
    }

    #[inline(always)]
    fn react(&mut self, context: &mut Context<'_>) {
        context.notifies_followers = false;
        if self.decoder.latches_at() <= context.moment.now {
            self.latch(context);
        }
        self.decoder
            .set_level(context.is_driven_high(self.input), context.moment.now);
    }

    fn chip_was_reset(&mut self, cause: ResetCause, context: &mut Context<'_>) {
        let moment = context.moment;
        self.decoder.set_level(false, moment.now);
        if cause == ResetCause::PowerOn {
            self.decoder.take_frame();
            self.lights.fill([0; 4]);
            self.garbled.record(moment.now, false, moment.keep_from);
        }
        self.was_interrupted = self.decoder.latches_at() != Instant::NEVER;
    }

    fn matcher(
        &self,
        index: usize,
        value: &Node,
        view: View<'_>,
    ) -> Option<Result<Box<dyn Matcher>>> {
        if value.is_map() {
            return Some(self.row.rows().read_matcher(value, view.parts));
        }
        let strip = PartId::own(self, index);
        let picture = match value.text("") {
            Ok(word) if word.eq_ignore_ascii_case("garbled") => {
                return Some(Ok(Box::new(StripMatcher {
                    part: strip,
                    expected: None,
                })));
            }
            Ok(word) if word.eq_ignore_ascii_case("off") => {
                &Node::of_text(&".".repeat(self.lights.len()))
            }
            _ => value,
        };
        let glyphs = self.row.read_picture(picture, view.parts);
        Some(glyphs.map(|glyphs| {
            Box::new(StripMatcher {
                part: strip,
                expected: Some(glyphs),
            }) as _
        }))
    }

    fn picture(&self, parts: &Parts, at: Instant) -> Option<String> {
        Some(self.row.picture_at(parts, at).on_one_line())
    }

    fn image(&self, parts: &Parts, at: Instant) -> Option<Image> {
        self.row.image(parts, at)
    }

    fn draw(&self, parts: &Parts, at: Instant) -> Vec<Widget> {
        let lights = self
            .row
            .cells()
            .iter()
            .map(|&pixel| parts.get(pixel).light_at(at));
        vec![Widget::Lamps {
            lights: lights.collect(),
        }]
    }

    /// Asks for a drawing at once, since a pixel's levels need no looking ahead.
    fn redraw(&self, _: View<'_>, at: Instant) -> Redraw {
        Redraw::As(at)
    }

    /// Leaves the strip out of a recording if the rig names any LED, since the recording checks
    /// those.
    fn as_expected(&self, parts: &Parts, at: Instant) -> Option<String> {
        let has_named_led = parts.all::<Led>().any(|led| !parts.is_member(led.index()));
        self.picture(parts, at).filter(|_| !has_named_led)
    }

    fn unknown_from(&self, view: View<'_>) -> Instant {
        self.row.unknown_from(view)
    }
}

/// A test that the pixels match a picture, or with `None` that the last frame was dropped.
#[derive(Clone)]
struct StripMatcher {
    part: PartId<Strip>,
    expected: Option<Arc<[Glyph]>>,
}

impl Matcher for StripMatcher {
    fn probe(&self, view: View<'_>, at: Instant) -> Probe {
        let strip = view.parts.get(self.part);
        match &self.expected {
            Some(glyphs) => strip.row.probe(glyphs, view, at),
            None => Probe::of(&strip.garbled, at, view.unknown_from(), |garbled| garbled),
        }
    }

    fn observed(&self, view: View<'_>, at: Instant) -> String {
        let strip = view.parts.get(self.part);
        let picture = strip.picture(view.parts, at).unwrap_or_default();
        match strip.garbled.value_at(at) {
            true => format!("{picture}, and had dropped its last frame for bad timing"),
            false => picture,
        }
    }
}
