//! Reads and judges what `expect` asks of a screen.

use avrig_config::diagnostic::Result;
use avrig_config::text::counted;
use avrig_config::yaml::Node;
use avrig_sim::Instant;

use super::Screen;
use super::frame::{Frame, Region, WIDTH};
use crate::history::Probe;
use crate::part::{Flicker, Matcher, PartId, View};

pub(super) const EXPECT_KEYS: &[&str] = &["region", "lit", "shows", "at"];

#[derive(Clone)]
struct ScreenMatcher {
    part: PartId<Screen>,
    expected: Expected,
}

#[derive(Clone)]
enum Expected {
    IsOn(bool),
    Lit(Region, Amount),
    /// A picture in this region, or with `None` anywhere.
    Picture(Pattern, Option<Region>),
}

#[derive(Clone, Copy)]
enum Amount {
    None,
    Some,
    Exactly(usize),
}

/// An expected picture.
#[derive(Clone)]
struct Pattern {
    /// The pixels that must match, each as x, y and whether it is lit.
    pixels: Vec<(usize, usize, bool)>,
    width: usize,
    height: usize,
}

pub(super) fn read(
    screen: PartId<Screen>,
    whole: Region,
    value: &Node,
) -> Result<Box<dyn Matcher>> {
    Ok(Box::new(ScreenMatcher {
        part: screen,
        expected: read_expected(whole, value)?,
    }))
}

fn read_expected(whole: Region, value: &Node) -> Result<Expected> {
    if !value.is_map() {
        let states = [
            ("on", Ok(true)),
            ("off", Ok(false)),
            ("lit", Err(Amount::Some)),
            ("dark", Err(Amount::None)),
        ];
        let state = value.choice("a state of a screen", &states)?;
        return Ok(state.map_or_else(|amount| Expected::Lit(whole, amount), Expected::IsOn));
    }
    let fields = value.fields("a screen's state", EXPECT_KEYS)?;
    match ["region", "lit", "shows", "at"].map(|key| fields.get(key)) {
        [region, Some(lit), None, None] => {
            let region = region.map_or(Ok(whole), |node| {
                let [x, y, width, height] = read_numbers(node, "[x, y, width, height]")?;
                check_region(
                    Region {
                        x,
                        y,
                        width,
                        height,
                    },
                    whole,
                    node,
                )
            })?;
            Ok(Expected::Lit(region, read_amount(lit, region)?))
        }
        [None, None, Some(shows), at] => {
            let pattern = read_pattern(shows)?;
            let [x, y] = at.map_or(Ok([0, 0]), |node| read_numbers(node, "[x, y]"))?;
            let (width, height) = (pattern.width, pattern.height);
            let region = check_region(
                Region {
                    x,
                    y,
                    width,
                    height,
                },
                whole,
                at.unwrap_or(shows),
            )?;
            Ok(Expected::Picture(pattern, at.map(|_| region)))
        }
        _ => Err(value.error("this needs either `lit` or `shows`").help(
            "write `{ region: [0, 0, 8, 8], lit: some }` or `{ at: [0, 0], shows: \"#.#/.#.\" }`",
        )),
    }
}

fn read_numbers<const N: usize>(node: &Node, form: &str) -> Result<[usize; N]> {
    let numbers = node.list("numbers")?.iter();
    let numbers = numbers
        .map(|number| Ok(number.whole_number("a number of pixels", 0..=WIDTH as u64)? as usize));
    let numbers = numbers.collect::<Result<Vec<_>>>()?;
    numbers.try_into().map_err(|_| {
        node.error(format!("this needs {N} numbers"))
            .help(format!("write `{form}`"))
    })
}

/// Refuses a region that is empty or reaches beyond the screen.
fn check_region(region: Region, whole: Region, node: &Node) -> Result<Region> {
    if region.area() == 0 {
        return Err(node
            .error("this region has no pixel, so it checks nothing")
            .help("give it a width and a height"));
    }
    if region.x + region.width > whole.width || region.y + region.height > whole.height {
        return Err(node
            .error(format!(
                "this reaches beyond the screen's {} by {} pixels",
                whole.width, whole.height
            ))
            .help("x and y count from 0 at the top left"));
    }
    Ok(region)
}

fn read_amount(node: &Node, region: Region) -> Result<Amount> {
    if node
        .text("an amount")?
        .trim()
        .starts_with(|first: char| first.is_ascii_digit())
    {
        let count =
            node.whole_number("a number of this region's pixels", 0..=region.area() as u64)?;
        return Ok(Amount::Exactly(count as usize));
    }
    let amounts = [
        ("none", Amount::None),
        ("some", Amount::Some),
        ("all", Amount::Exactly(region.area())),
    ];
    node.choice("a number or an amount", &amounts)
}

fn read_pattern(node: &Node) -> Result<Pattern> {
    let rows = node
        .text("a picture, such as `#.#/.#.`")?
        .split(['\n', '/']);
    let rows = rows.map(|row| {
        row.chars()
            .filter(|letter| !letter.is_whitespace())
            .collect()
    });
    let rows: Vec<Vec<char>> = rows.filter(|row: &Vec<char>| !row.is_empty()).collect();
    let mut pixels = Vec::new();
    for (y, row) in rows.iter().enumerate() {
        if row.len() != rows[0].len() {
            return Err(node
                .error("the rows of this picture differ in length")
                .help("fill the short ones with `.` or `?`"));
        }
        for (x, letter) in row.iter().enumerate() {
            match letter {
                '#' | '*' | '.' => pixels.push((x, y, *letter != '.')),
                '?' => {}
                _ => {
                    return Err(node
                        .error(format!("`{letter}` means nothing on a screen"))
                        .help("use `#` lit, `.` dark or `?` anything"));
                }
            }
        }
    }
    if pixels.is_empty() {
        return Err(node
            .error("this picture matches anything, so it checks nothing")
            .help("say what at least one pixel shows"));
    }
    // Most of a screen is dark, so lit pixels rule a position out soonest.
    pixels.sort_by_key(|pixel| !pixel.2);
    Ok(Pattern {
        pixels,
        width: rows[0].len(),
        height: rows.len(),
    })
}

impl Pattern {
    /// Returns whether the picture matches with its top at `top`, and its left edge at any bit that
    /// is set in `columns`. All columns are tried at once.
    fn matches(&self, frame: &Frame, top: usize, mut columns: u128) -> bool {
        self.pixels.iter().all(|&(x, y, lit)| {
            let rows = if lit {
                &frame.rows.lit
            } else {
                &frame.rows.dark
            };
            columns &= rows[top + y] << x;
            columns != 0
        })
    }
}

impl Expected {
    fn holds(&self, frame: &Frame) -> bool {
        match *self {
            Self::IsOn(on) => frame.is_on == on,
            Self::Lit(region, Amount::Some) => frame.lit_in(region) > 0,
            Self::Lit(region, Amount::None) => frame.dark_in(region) == region.area(),
            Self::Lit(region, Amount::Exactly(count)) => {
                frame.lit_in(region) == count && frame.dark_in(region) == region.area() - count
            }
            Self::Picture(ref pattern, Some(at)) => {
                pattern.matches(frame, at.y, 1 << (WIDTH - 1 - at.x))
            }
            Self::Picture(ref pattern, None) => (0..=frame.height - pattern.height)
                .any(|top| pattern.matches(frame, top, u128::MAX << (pattern.width - 1))),
        }
    }
}

impl Matcher for ScreenMatcher {
    fn probe(&self, view: View<'_>, at: Instant) -> Probe {
        let frames = &view.parts.get(self.part).frames;
        frames.probe(view.unknown_from(), at, |frame| self.expected.holds(frame))
    }

    fn probe_settled(&self, view: View<'_>, at: Instant, _: Flicker) -> Probe {
        let redraws = &view.parts.get(self.part).redraws;
        redraws.probe_settled(view.unknown_from(), at, |at| self.probe(view, at))
    }

    fn observed(&self, view: View<'_>, at: Instant) -> String {
        let screen = view.parts.get(self.part);
        let frame = screen.frames.value_at(at);
        let (region, scope) = match self.expected {
            _ if frame.lacks_charge_pump => {
                return "off: it was switched on, but its charge pump was not".to_owned();
            }
            _ if !frame.is_on => return format!("off{}", screen.bus.diagnosis()),
            Expected::Picture(_, Some(region)) => {
                return format!("showing this there:\n{}", frame.format_region(region));
            }
            Expected::Lit(region, _) if region.area() < frame.whole().area() => (region, " there"),
            _ => (frame.whole(), ""),
        };
        let lit = frame.lit_in(region);
        let unwritten = match region.area() - lit - frame.dark_in(region) {
            0 => String::new(),
            count => format!(" and {count} never written"),
        };
        format!("on, with {} lit{scope}{unwritten}", counted(lit, "pixel"))
    }
}
