//! LEDs in rows, read and written as a picture with one character for each.

use std::sync::Arc;

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::text::counted;
use avrig_config::yaml::{Fields, Node};
use avrig_sim::Instant;

use super::Led;
use super::led::LedRows;
use crate::drawing::{Colour, Glyph, Image, Picture, WILDCARD, Widget};
use crate::history::Probe;
use crate::part::{Illustration, Kind, Matcher, Part, PartId, Parts, View, Wiring};

pub(super) const KIND: Kind = Kind::new(
    "grid",
    "LEDs in rows, checked as one picture",
    &[
        Key::required("rows", ValueType::List, "Lists of the names of LEDs"),
        Key::optional(
            "legend",
            ValueType::Map,
            "Letters for colours, as in { X: green }",
        ),
    ],
    read,
)
.without_faults();

const DARK: char = '.';
const LIT: char = '*';
const ROW_END: char = '/';
/// The number of LEDs from which looking an answer up is quicker than comparing them all.
const MIN_CACHED_CELLS: usize = 16;

/// LEDs of the rig, arranged in rows so that one picture checks them all.
#[derive(Clone)]
pub struct Grid {
    /// The LEDs, row by row.
    cells: Arc<[PartId<Led>]>,
    width: usize,
    legend: Arc<[(char, Colour)]>,
}

fn read(fields: &Fields<'_>, wiring: &mut Wiring<'_>) -> Result<Box<dyn Part>> {
    let rows = fields.require("rows")?;
    let mut cells = Vec::new();
    let mut width = None;
    for row in rows.list("rows")? {
        let names = row.list("LEDs")?;
        let expected = *width.get_or_insert(names.len());
        if names.len() != expected {
            let error = row.error(format!(
                "this row has {}, but the first has {expected}",
                counted(names.len(), "LED")
            ));
            return Err(error.help("make all rows equally long"));
        }
        for name in names {
            cells.push(wiring.parts.find(name, "an LED")?);
        }
    }
    let Some(width @ 1..) = width else {
        return Err(rows
            .error("this grid has no LED")
            .help("write `rows: [[a, b], [c, d]]`"));
    };
    let legend = fields
        .read("legend", read_legend)?
        .unwrap_or_default()
        .into();
    Ok(Box::new(Grid {
        cells: cells.into(),
        width,
        legend,
    }))
}

fn read_legend(node: &Node) -> Result<Vec<(char, Colour)>> {
    let mut legend: Vec<(char, Colour)> = Vec::new();
    for entry in node.entries("a legend, such as `{ X: green }`")? {
        let letter = entry
            .name
            .parse()
            .ok()
            .filter(|letter: &char| letter.is_alphanumeric())
            .ok_or_else(|| {
                entry
                    .key
                    .error(format!("`{}` cannot stand for a colour", entry.name))
                    .help("use one letter or digit")
            })?;
        let colour = entry.value.choice("a colour", &Colour::NAMED)?;
        if let Some((other, _)) = legend.iter().find(|known| known.1 == colour) {
            return Err(entry
                .value
                .error(format!("{colour} is already `{other}`"))
                .help("give each letter its own colour"));
        }
        legend.push((letter, colour));
    }
    Ok(legend)
}

impl Grid {
    /// Makes a grid of one row, with no legend.
    pub(super) fn row_of(cells: Vec<PartId<Led>>) -> Self {
        Self {
            width: cells.len(),
            cells: cells.into(),
            legend: Arc::default(),
        }
    }

    /// Tests whether every LED matches its glyph at `at`.
    pub(super) fn probe(&self, glyphs: &Arc<[Glyph]>, view: View<'_>, at: Instant) -> Probe {
        if at >= view.unknown_from() {
            return Probe::AWAITING_EVENT;
        }
        // This answer stands until an LED reacts, however far the bench runs meanwhile.
        let compare =
            || {
                let cells = self.cells.iter().zip(glyphs.iter());
                Probe::all(cells.filter(|(_, glyph)| glyph.letter != WILDCARD).map(
                    |(&cell, glyph)| {
                        let led = view.parts.get(cell);
                        Probe::of(led.seen(), at, led.undecided_from(), |shown| {
                            glyph.accepts(shown)
                        })
                    },
                ))
            };
        let answer = match self.cells.len() < MIN_CACHED_CELLS {
            true => compare(),
            false => view.parts.probe_cache.get_or_probe(glyphs, at, compare),
        };
        match answer {
            Probe::Known { holds, until } => Probe::Known {
                holds,
                until: until.min(view.unknown_from()),
            },
            pending => pending,
        }
    }

    pub(super) fn rows(&self) -> LedRows {
        LedRows {
            cells: Arc::clone(&self.cells),
            width: self.width,
        }
    }

    /// Returns the LEDs, row by row from the top left.
    pub fn cells(&self) -> &[PartId<Led>] {
        &self.cells
    }

    /// Returns the number of LEDs in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Returns the letters that stand for colours.
    pub fn legend(&self) -> &[(char, Colour)] {
        &self.legend
    }

    /// Returns the colour that the legend gives to a letter.
    pub fn colour_of(&self, letter: char) -> Option<Colour> {
        self.legend
            .iter()
            .find(|entry| entry.0 == letter)
            .map(|entry| entry.1)
    }

    /// Returns the glyph that writes a colour: `.` for dark, else its letter in the legend, else
    /// its initial.
    ///
    /// The initial is a capital, unless the legend has taken that.
    pub fn glyph_of(&self, colour: Colour) -> Glyph {
        let initial = colour.name().chars().next().unwrap_or(LIT);
        let letter = match self.legend.iter().find(|entry| entry.1 == colour) {
            _ if !colour.is_lit() => DARK,
            Some(entry) => entry.0,
            None if self.colour_of(initial.to_ascii_uppercase()).is_some() => initial,
            None => initial.to_ascii_uppercase(),
        };
        Glyph {
            letter,
            colour: Some(colour),
        }
    }

    /// Splits one glyph for each LED into the grid's rows.
    pub fn arrange(&self, glyphs: impl IntoIterator<Item = Glyph>) -> Picture {
        let glyphs: Vec<Glyph> = glyphs.into_iter().collect();
        Picture {
            rows: glyphs.chunks(self.width).map(<[Glyph]>::to_vec).collect(),
        }
    }

    pub(crate) fn picture_at(&self, parts: &Parts, at: Instant) -> Picture {
        self.arrange(self.cells.iter().map(|&cell| {
            let led = parts.get(cell);
            match self.glyph_of(led.seen().value_at(at)) {
                glyph if glyph.letter != DARK && !led.is_rgb() => Glyph {
                    letter: LIT,
                    ..glyph
                },
                glyph => glyph,
            }
        }))
    }

    /// Reads one letter of a picture. Returns `None` if it means nothing in this grid.
    pub fn read_glyph(&self, letter: char) -> Option<Glyph> {
        let by_initial = || {
            Colour::NAMED
                .into_iter()
                .find(|(name, _)| name.starts_with(letter.to_ascii_lowercase()))
        };
        let colour = match letter {
            LIT | WILDCARD => None,
            DARK => Some(Colour::DARK),
            _ => Some(
                self.colour_of(letter)
                    .or_else(|| by_initial().map(|named| named.1))
                    .or_else(|| self.colour_of(letter.to_ascii_uppercase()))?,
            ),
        };
        Some(Glyph { letter, colour })
    }

    /// Reads an expected picture as one glyph for each LED. Refuses one that can never match, or
    /// that always does.
    pub fn read_picture(&self, node: &Node, parts: &Parts) -> Result<Arc<[Glyph]>> {
        let rows: Vec<Vec<char>> = node
            .text("a picture, such as `X../.O./...`")?
            .split(['\n', ROW_END])
            .map(|row| {
                row.chars()
                    .filter(|letter| !letter.is_whitespace())
                    .collect()
            })
            .filter(|row: &Vec<char>| !row.is_empty())
            .collect();
        let height = self.cells.len() / self.width;
        if rows.len() != height || rows.iter().any(|row| row.len() != self.width) {
            let error = node.error(format!(
                "this picture is not {} of {}",
                counted(height, "row"),
                counted(self.width, "cell")
            ));
            return Err(error.help(
                "end each row with `/`, or start with `|` and put each on a line of its own",
            ));
        }

        let mut glyphs = Vec::new();
        for (letter, &cell) in rows.concat().into_iter().zip(self.cells.iter()) {
            let glyph = self.read_glyph(letter).ok_or_else(|| {
                let legend: String = self
                    .legend
                    .iter()
                    .map(|(letter, colour)| format!("`{letter}` {colour}, "))
                    .collect();
                node.error(format!("`{letter}` means nothing in this grid"))
                    .help(format!(
                        "use `.` dark, `*` lit, `?` anything, {legend}or a colour's initial"
                    ))
            })?;
            if let Some(colour) = glyph
                .colour
                .filter(|&colour| colour.is_lit() && !parts.get(cell).can_show(colour))
            {
                let error = node.error(format!(
                    "`{}` cannot show {colour}",
                    parts.name(cell.index())
                ));
                return Err(
                    error.help("use `*` for a plain LED, or wire the missing channel in the rig")
                );
            }
            glyphs.push(glyph);
        }
        if glyphs.iter().all(|glyph| glyph.letter == WILDCARD) {
            return Err(node
                .error("this picture matches anything, so it checks nothing")
                .help("say what at least one cell shows"));
        }
        Ok(glyphs.into())
    }
}

impl Part for Grid {
    fn matcher(
        &self,
        index: usize,
        value: &Node,
        view: View<'_>,
    ) -> Option<Result<Box<dyn Matcher>>> {
        if value.is_map() {
            return Some(self.rows().read_matcher(value, view.parts));
        }
        let grid = PartId::own(self, index);
        Some(
            self.read_picture(value, view.parts)
                .map(|glyphs| Box::new(GridMatcher { grid, glyphs }) as _),
        )
    }

    fn picture(&self, parts: &Parts, at: Instant) -> Option<String> {
        Some(self.picture_at(parts, at).join(" ", "\n") + "\n")
    }

    fn draw(&self, parts: &Parts, _: Instant) -> Vec<Widget> {
        let names = |row: &[PartId<Led>]| {
            row.iter()
                .map(|led| parts.name(led.index()).to_owned())
                .collect()
        };
        vec![Widget::Grid {
            rows: self.cells.chunks(self.width).map(names).collect(),
        }]
    }

    fn image(&self, parts: &Parts, at: Instant) -> Option<Image> {
        self.rows().image(parts, at)
    }

    fn illustrate(&self, parts: &Parts, at: Instant) -> Option<Picture> {
        Some(self.picture_at(parts, at))
    }

    fn as_expected(&self, parts: &Parts, at: Instant) -> Option<String> {
        Some(self.picture_at(parts, at).on_one_line())
    }

    fn unknown_from(&self, view: View<'_>) -> Instant {
        let cells = self
            .cells
            .iter()
            .map(|&cell| view.parts.get(cell).undecided_from());
        cells.fold(view.unknown_from(), Instant::min)
    }
}

#[derive(Clone)]
struct GridMatcher {
    grid: PartId<Grid>,
    glyphs: Arc<[Glyph]>,
}

impl Matcher for GridMatcher {
    fn probe(&self, view: View<'_>, at: Instant) -> Probe {
        view.parts.get(self.grid).probe(&self.glyphs, view, at)
    }

    fn observed(&self, view: View<'_>, at: Instant) -> String {
        view.parts
            .get(self.grid)
            .picture_at(view.parts, at)
            .on_one_line()
    }

    fn illustration(&self, parts: &Parts) -> Option<Illustration> {
        Some(Illustration {
            part: self.grid.index(),
            expected: Some(parts.get(self.grid).arrange(self.glyphs.iter().copied())),
        })
    }
}
