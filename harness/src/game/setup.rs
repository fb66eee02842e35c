//! Reads a `tic-tac-toe` part from a rig: how the console shows a game, and how it takes a move.

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::units;
use avrig_config::yaml::{Fields, Node};
use avrig_parts::builtin::{Button, Grid, Led, VISIBLE_GAP_MS};
use avrig_parts::drawing::{Colour, Glyph};
use avrig_parts::{PartId, Parts, Wiring};
use avrig_sim::{Frequency, Span};

use super::board::{CursorLook, Palette};
use super::rules::Outcome;

/// The keys of the part.
pub(super) const KEYS: &[Key] = &[
    Key::required(
        "grid",
        ValueType::Text,
        "A 3 by 3 grid whose legend has X and O",
    ),
    Key::optional(
        "buttons",
        ValueType::List,
        "A button for each cell, row by row",
    ),
    Key::optional(
        "reach",
        ValueType::Any,
        "The steps that reach each of the nine cells, or that move a cursor in each direction",
    ),
    Key::optional(
        "select",
        ValueType::List,
        "The steps that play the cell that was reached",
    ),
    Key::optional(
        "cursor",
        ValueType::Any,
        "The cursor's colour, or `{ blink: SPAN }` for a mark that blinks",
    ),
    Key::optional("start", ValueType::Text, "The button that begins a game"),
    Key::optional("free", ValueType::Text, "The colour of a free cell"),
    Key::optional(
        "settle",
        ValueType::Span,
        "How long the board is still once its start animation is over",
    ),
    Key::optional(
        "dark-while-thinking",
        ValueType::Text,
        "Whether the board may go dark between a move and its answer",
    ),
    Key::optional(
        "endings",
        ValueType::Map,
        "For each outcome, the picture that is shown in place of the last mark",
    ),
];

/// How a person makes a move.
pub(super) enum Inputs {
    /// By one button for each cell.
    Buttons([PartId<Button>; 9]),
    /// By steps, which can be read only once the whole rig is known.
    Steps { reach: Node, select: Option<Node> },
}

/// All that the rig says of one console.
pub(super) struct Setup {
    pub grid: PartId<Grid>,
    pub leds: [PartId<Led>; 9],
    pub inputs: Inputs,
    pub start: Option<PartId<Button>>,
    pub palette: Palette,
    /// How long the board must be still before a game's first move.
    pub settle: Option<Span>,
    /// Whether the scan may stop between a move and the firmware's answer.
    pub may_stall: bool,
    /// The longest that one scan of a multiplexed board can take and still look steady.
    pub max_scan_period: Span,
}

impl Setup {
    pub fn read(fields: &Fields<'_>, wiring: &Wiring<'_>) -> Result<Self> {
        let (parts, clock) = (wiring.parts, wiring.target.clock);
        let grid_name = fields.require("grid")?;
        let grid: PartId<Grid> = parts.find(grid_name, "a grid")?;
        let (Ok(leds), 3) = (
            <[PartId<Led>; 9]>::try_from(parts.get(grid).cells()),
            parts.get(grid).width(),
        ) else {
            return Err(grid_name
                .error("this grid is not 3 by 3")
                .help("name one with three rows of three LEDs"));
        };
        Ok(Self {
            palette: read_palette(fields, parts.get(grid), parts, clock)?,
            inputs: read_inputs(fields, parts)?,
            start: fields.read("start", |name| parts.find(name, "a button"))?,
            settle: fields.read("settle", |span| units::positive_span(span, clock))?,
            may_stall: fields.read("dark-while-thinking", Node::boolean)? != Some(false),
            max_scan_period: units::millis(VISIBLE_GAP_MS, clock),
            grid,
            leds,
        })
    }
}

fn read_inputs(fields: &Fields<'_>, parts: &Parts) -> Result<Inputs> {
    let (reach, select) = (fields.get("reach"), fields.get("select"));
    if let (Some(reach), None) = (reach, fields.get("buttons")) {
        let lacks = |key: &&str| reach.is_map() && fields.get(key).is_none();
        if let Some(key) = ["cursor", "select"].into_iter().find(lacks) {
            return Err(reach
                .error(format!("a cursor that is moved needs `{key}` too"))
                .help("say how it looks, as in `cursor: blue`, and how its cell is played, as in `select: [press: ok]`"));
        }
        let (reach, select) = (reach.clone(), select.cloned());
        return Ok(Inputs::Steps { reach, select });
    }
    let names = fields.require("buttons").map_err(|error| {
        error.note("a console that has no button for each cell takes `reach` instead")
    })?;
    if let Some(steps) = reach.or(select) {
        return Err(steps
            .error("this game already has a button for each cell")
            .help("keep either `buttons`, or `reach` and `select`"));
    }
    let buttons = names.list("buttons")?.iter();
    let buttons = buttons.map(|name| parts.find(name, "a button"));
    let buttons = buttons.collect::<Result<Vec<_>>>()?.try_into();
    buttons.map(Inputs::Buttons).map_err(|_| {
        names
            .error("a game needs nine buttons")
            .help("list one for each cell, row by row from the top left")
    })
}

fn read_palette(
    fields: &Fields<'_>,
    grid: &Grid,
    parts: &Parts,
    clock: Frequency,
) -> Result<Palette> {
    let grid_name = fields.require("grid")?;
    let can_show = |colour| (grid.cells().iter()).all(|&led| parts.get(led).can_show(colour));
    let colour_of = |letter| {
        let colour = grid.colour_of(letter).filter(|&colour| can_show(colour));
        colour.ok_or_else(|| {
            grid_name
                .error(format!(
                    "this grid has no colour for {letter} that all of its LEDs can show"
                ))
                .help("give it RGB LEDs and a legend such as `{ X: green, O: blue }`")
        })
    };
    let sides = [colour_of('X')?, colour_of('O')?];
    let unused_colour = |node: &Node, used: &[Colour]| {
        let colour = node.choice("a colour", &Colour::NAMED)?;
        if used.contains(&colour) {
            return Err(node
                .error(format!("{colour} already means something else on this board"))
                .help("name another colour; a cursor that blinks in a side's colour is `{ blink: SPAN }`"));
        }
        if !can_show(colour) {
            return Err(node
                .error(format!("not all of the grid's LEDs can show {colour}"))
                .help("wire the missing channel in the rig"));
        }
        Ok(colour)
    };
    let free = fields.read("free", |node| unused_colour(node, &sides))?;
    let free = free.unwrap_or(Colour::DARK);
    let cursor = fields.read("cursor", |node| {
        if !node.is_map() {
            let used = [sides[0], sides[1], free, Colour::DARK];
            return unused_colour(node, &used).map(CursorLook::Colour);
        }
        let blink = node.fields("a cursor", &["blink"])?.require("blink")?;
        units::positive_span(blink, clock).map(CursorLook::Blink)
    })?;
    let endings = fields.read("endings", |node| read_endings(node, grid, parts, free))?;
    Ok(Palette {
        sides,
        free,
        cursor,
        endings: endings.unwrap_or_default(),
    })
}

fn read_endings(
    node: &Node,
    grid: &Grid,
    parts: &Parts,
    free: Colour,
) -> Result<Vec<(Outcome, Vec<Glyph>)>> {
    let entries =
        node.entries("outcomes with their pictures, such as `{ X wins: XXX/XXX/XXX }`")?;
    let endings = entries.iter().map(|entry| {
        let outcome = entry.key.choice("an outcome", &Outcome::NAMED)?;
        let picture = grid.read_picture(&entry.value, parts)?;
        let is_all = |colour| picture.iter().all(|glyph| glyph.accepts(colour));
        if is_all(Colour::DARK) || is_all(free) {
            let error =
                "an empty board matches this, so a console that hangs or restarts would pass";
            return Err(entry.value.error(error).help("give a picture with marks"));
        }
        Ok((outcome, picture.to_vec()))
    });
    endings.collect()
}
