//! Seven-segment digits that share their segment lines, each with a common leg of its own.

mod digit;
mod shapes;

use std::sync::Arc;

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::text::counted;
use avrig_config::yaml::{Fields, Node};
use avrig_sim::Instant;

use self::digit::{Digit, Flashes};
use self::shapes::POINT;
use super::led::{COMMON_IS, has_common_anode, is_stuck};
use crate::drawing::Widget;
use crate::history::Probe;
use crate::nets::Terminal;
use crate::part::{Context, Kind, Matcher, Part, PartId, Parts, View, Wiring};
use crate::wokwi::{Builder, DiagramPart, Model};

pub(super) const KIND: Kind = Kind::new(
    "seven-segment",
    "One seven-segment digit, or several that are scanned",
    &[
        Key::required(
            "segments",
            ValueType::Terminals,
            "The segments a to g, and then the point if it is wired",
        ),
        Key::optional(
            "common",
            ValueType::Terminals,
            "The common leg of each digit, from the left; GND by default",
        ),
        COMMON_IS,
    ],
    read,
)
.with_wokwi(&[WOKWI]);

const MAX_DIGITS: usize = 32;
const ANYTHING: char = '?';

#[derive(Clone)]
struct Display {
    segments: Arc<[Terminal]>,
    commons: Arc<[Terminal]>,
    has_common_anode: bool,
    digits: Vec<Digit>,
    flashes: Flashes,
}

fn read(fields: &Fields<'_>, wiring: &mut Wiring<'_>) -> Result<Box<dyn Part>> {
    let segments = wiring.distinct(fields.require("segments")?, 7..=8)?;
    let commons = fields.read("common", |node| wiring.distinct(node, 1..=MAX_DIGITS))?;
    let commons = commons.unwrap_or(vec![Terminal::Ground]);
    let has_common_anode = has_common_anode(fields, commons[0])?;
    for &common in &commons {
        wiring.watch(common);
        let is_stuck = |&own: &Terminal| {
            if has_common_anode {
                is_stuck(common, own)
            } else {
                is_stuck(own, common)
            }
        };
        if segments.iter().any(is_stuck) {
            return Err(fields
                .error("as this display is wired, a segment can never be switched")
                .help("give each segment a pin of its own, and check `common` and `common-is`"));
        }
    }
    let clock = wiring.target.clock;
    Ok(Box::new(Display {
        segments: segments
            .into_iter()
            .map(|segment| wiring.watch(segment))
            .collect(),
        digits: vec![Digit::new(clock); commons.len()],
        commons: commons.into(),
        has_common_anode,
        flashes: Flashes::new(clock),
    }))
}

/// The shapes that each digit may have, or `None` for any.
type Wanted = Vec<Option<Vec<u8>>>;

impl Display {
    fn seen_at(&self, at: Instant) -> Vec<u8> {
        self.digits
            .iter()
            .map(|digit| digit.likely_at(at))
            .collect()
    }

    fn read_wanted(&self, value: &Node) -> Result<Wanted> {
        let mut wanted = match value.is_map() {
            true => read_segments(
                value
                    .fields("a display's state", &["segments"])?
                    .require("segments")?,
            )?,
            false => read_text(value)?,
        };
        let Some(blanks) = self.digits.len().checked_sub(wanted.len()) else {
            return Err(value
                .error(format!(
                    "this display has only {}",
                    counted(self.digits.len(), "digit")
                ))
                .help("shorten this, or list more legs under `common` in the rig"));
        };
        wanted.splice(0..0, vec![Some(vec![0]); blanks]);
        if wanted.iter().all(Option::is_none) {
            return Err(value
                .error("this matches anything, so it checks nothing")
                .help("say what at least one digit shows"));
        }
        if self.segments.len() < 8
            && wanted
                .iter()
                .flatten()
                .flatten()
                .any(|shape| shape & POINT != 0)
        {
            return Err(value
                .error("this display's point is not wired")
                .help("add it as the eighth of `segments` in the rig"));
        }
        Ok(wanted)
    }
}

fn read_segments(node: &Node) -> Result<Wanted> {
    let digit = |node: &Node| match shapes::of_names(node.text("segments")?) {
        Some(shape) => Ok(Some(vec![shape])),
        None => Err(node
            .error("these are not segments")
            .help("use the letters a to g, and `.` for the point")),
    };
    node.one_or_more("digit")?.iter().map(digit).collect()
}

fn read_text(node: &Node) -> Result<Wanted> {
    let text = node.text("what the digits show")?;
    let mut wanted = Wanted::new();
    // The word for no light is `dark`, because such a display can spell `off`.
    for letter in text.chars().filter(|_| !text.eq_ignore_ascii_case("dark")) {
        match (letter, wanted.last_mut()) {
            ('.', Some(Some(shapes))) if shapes[0] & POINT == 0 => {
                shapes.iter_mut().for_each(|shape| *shape |= POINT)
            }
            ('.', Some(None)) => {
                *wanted.last_mut().expect("it was just matched") = Some((POINT..=u8::MAX).collect())
            }
            ('.', _) => wanted.push(Some(vec![POINT])),
            (ANYTHING, _) => wanted.push(None),
            _ => {
                match shapes::of_character(letter) {
                    shapes if shapes.is_empty() => {
                        return Err(node
                        .error(format!("seven segments cannot show `{letter}`"))
                        .help("name the segments, as in `{ segments: [abc, dg] }`, or write `dark`"));
                    }
                    shapes => wanted.push(Some(shapes)),
                }
            }
        }
    }
    Ok(wanted)
}

impl Part for Display {
    fn next_wake(&self) -> Instant {
        self.digits
            .iter()
            .map(Digit::next_wake)
            .fold(Instant::NEVER, Instant::min)
    }

    fn react(&mut self, context: &mut Context<'_>) {
        let is_at =
            |terminal: Terminal, high: bool| context.nets.signal(terminal).is_driven_to(high);
        let driven = self.segments.iter().rev().fold(0, |all, &segment| {
            all << 1 | u8::from(is_at(segment, !self.has_common_anode))
        });
        for (digit, &common) in self.digits.iter_mut().zip(self.commons.iter()) {
            let lit = if is_at(common, self.has_common_anode) {
                driven
            } else {
                0
            };
            digit.emit(lit, &mut self.flashes, context.moment);
        }
    }

    fn matcher(&self, index: usize, value: &Node, _: View<'_>) -> Option<Result<Box<dyn Matcher>>> {
        if value.text("") == Ok("off") {
            let error = value.error("`off` could mean no light, or the word");
            return Some(Err(
                error.help("write `dark` for no light, or `oFF` for the word")
            ));
        }
        let wanted = self.read_wanted(value);
        Some(wanted.map(|wanted| Box::new(Reads(PartId::own(self, index), wanted)) as _))
    }

    fn picture(&self, _: &Parts, at: Instant) -> Option<String> {
        Some(shapes::draw(&self.seen_at(at)))
    }

    fn draw(&self, _: &Parts, at: Instant) -> Vec<Widget> {
        vec![Widget::Segments {
            digits: self.seen_at(at),
        }]
    }

    fn unknown_from(&self, view: View<'_>) -> Instant {
        self.digits
            .iter()
            .map(Digit::undecided_from)
            .fold(view.unknown_from(), Instant::min)
    }
}

#[derive(Clone)]
struct Reads(PartId<Display>, Wanted);

impl Matcher for Reads {
    fn probe(&self, view: View<'_>, at: Instant) -> Probe {
        let digits = view.parts.get(self.0).digits.iter().zip(&self.1);
        Probe::all(digits.filter_map(|(digit, shapes)| {
            let (shapes, unknown_from) = (
                shapes.as_ref()?,
                digit.undecided_from().min(view.unknown_from()),
            );
            Some(Probe::of(digit.seen(), at, unknown_from, |seen| {
                shapes.contains(&seen)
            }))
        }))
    }

    fn observed(&self, view: View<'_>, at: Instant) -> String {
        match view.parts.get(self.0).seen_at(at) {
            digits if digits.iter().all(|&digit| digit == 0) => "dark".to_owned(),
            digits => format!(
                "showing \"{}\"",
                digits.into_iter().map(shapes::spell).collect::<String>()
            ),
        }
    }
}

const WOKWI: Model = Model::new(
    &["wokwi-7segment"],
    "A B C D E F G DP COM DIG1-4 CLN",
    from_wokwi,
)
.with_attributes("common digits colon color");

fn from_wokwi(part: &DiagramPart, rig: &mut Builder<'_>) -> Result<()> {
    if let Some((_, end)) = rig.circuit.wiring(&part.leg("CLN")) {
        return Err(end
            .error("avrig's seven-segment displays have no colon")
            .help("leave `CLN` unwired, or put an LED there"));
    }
    let segments = ["A", "B", "C", "D", "E", "F", "G", "DP"];
    let segments = rig.live_list(part, &segments[..7 + usize::from(rig.is_wired(part, "DP"))]);
    let common = match part.count("digits", "1", 1..=4)? {
        1 if !rig.is_wired(part, "DIG1") => rig.live_list(part, ["COM"]),
        digits => rig.live_list(part, (1..=digits).map(|digit| format!("DIG{digit}"))),
    };
    let keys = vec![
        ("segments", segments),
        ("common", common),
        ("common-is", part.attribute_or("common", "anode")),
    ];
    rig.add(part, "", "seven-segment", keys);
    Ok(())
}
