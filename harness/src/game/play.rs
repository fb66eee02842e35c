//! The `play` step.

use std::sync::Arc;

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::units;
use avrig_config::yaml::{Fields, Node};
use avrig_engine::rig::Rig;
use avrig_engine::session::{PressTiming, Session, StepResult};
use avrig_engine::step::{Action, Role, Step, StepKind, StepReader};
use avrig_engine::steps::{GAP, HOLD};
use avrig_parts::PartId;
use avrig_sim::Span;

use super::controls::Controls;
use super::referee::Referee;
use super::rules::{Mark, Outcome, Position};
use super::setup::Setup;
use super::turns;

/// The `play` step's entry in the registry.
pub(crate) const KIND: StepKind = StepKind::new(
    Key::required("play", ValueType::Texts, "Plays these cells of a game"),
    Role::Exchange,
    read,
)
.with_options(&[
    FIRMWARE_PLAYS,
    FIRST,
    REPLY_WITHIN,
    NEVER,
    OPTIMAL,
    LOOK_AHEAD,
    RANDOM_MOVES,
    STRICT,
    REFUSES,
    GAME,
    HOLD,
    GAP,
]);

const SIDE: ValueType = ValueType::Choice(&["X", "O"]);
pub(super) const FIRMWARE_PLAYS: Key = Key::optional("firmware-plays", SIDE, "The firmware's side");
pub(super) const FIRST: Key = Key::optional(
    "first",
    ValueType::Choice(&["X", "O", "either"]),
    "The side that starts",
);
pub(super) const REPLY_WITHIN: Key = Key::optional(
    "reply-within",
    ValueType::Span,
    "From first contact to the answering LED",
);
pub(super) const NEVER: Key =
    Key::optional("never", ValueType::Texts, "The outcomes that fail the step");
pub(super) const OPTIMAL: Key = Key::optional(
    "optimal",
    ValueType::Text,
    "Whether a reply must keep the position's value",
);
pub(super) const LOOK_AHEAD: Key = Key::optional(
    "look-ahead",
    ValueType::Number,
    "Within how many plies a reply must win soonest or lose latest",
);
pub(super) const RANDOM_MOVES: Key = Key::optional(
    "random-moves",
    ValueType::Number,
    "How many of the firmware's first moves need not be good",
);
const STRICT: Key = Key::optional(
    "strict",
    ValueType::Text,
    "Whether a mark that vanishes or only flashes fails the step",
);
const REFUSES: Key = Key::optional(
    "refuses",
    ValueType::Number,
    "A cell to try last, which is taken or comes after the end, and must change nothing",
);
pub(super) const GAME: Key = Key::optional(
    "game",
    ValueType::Text,
    "The referee, if the rig has several",
);
const DEFAULT_REPLY_MS: u64 = 10_000;

/// The side that starts a game.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum First {
    Side(Mark),
    Either,
}

impl First {
    const NAMED: [(&'static str, Self); 3] = [
        ("X", Self::Side(Mark::X)),
        ("O", Self::Side(Mark::O)),
        ("either", Self::Either),
    ];
}

/// A `play` step, as read from a scenario.
pub(super) struct Play {
    pub referee: PartId<Referee>,
    pub setup: Arc<Setup>,
    pub controls: Controls,
    /// The cells to press, counted from 0. Each occurs at most once.
    pub cells: Vec<usize>,
    /// The cell to try after those, which the console must refuse.
    pub refuses: Option<usize>,
    pub firmware_plays: Option<Mark>,
    /// The side that starts, X by default. If it is given, a game in progress must have begun so.
    pub first: Option<First>,
    pub reply_within: Span,
    pub press: PressTiming,
    /// The outcomes that fail the step.
    pub never: Vec<Outcome>,
    /// Whether a reply that worsens the position's value fails the step.
    pub optimal: bool,
    /// The plies within which a reply must win as early, or lose as late, as any other.
    pub look_ahead: Option<i8>,
    /// The number of the firmware's first moves that `optimal` and `look_ahead` do not judge.
    pub random_moves: usize,
    /// Whether a mark that vanishes, changes colour or only flashes fails the step.
    pub strict: bool,
}

fn read(value: &Node, fields: &Fields<'_>, reader: &mut StepReader) -> Result<Box<dyn Action>> {
    let mut cells = Vec::new();
    for node in value.list("cells").or_else(|_| value.one_or_more("cell"))? {
        let cell = read_cell(node)?;
        if cells.contains(&cell) {
            return Err(node
                .error("this cell is played twice")
                .help("use `press` to try a taken cell"));
        }
        cells.push(cell);
    }
    let strict = fields.read("strict", Node::boolean)?.unwrap_or(false);
    Ok(Box::new(Play {
        cells,
        strict,
        refuses: fields.read("refuses", read_cell)?,
        ..Play::read_shared_keys(value, fields, reader)?
    }))
}

fn read_cell(node: &Node) -> Result<usize> {
    Ok(node.whole_number("a cell", 1..=9)? as usize - 1)
}

impl Action for Play {
    fn run(&self, session: &mut Session, step: &Step) -> StepResult {
        turns::play(session, self, step.place())
    }

    fn checks_something(&self) -> bool {
        !self.cells.is_empty() || self.refuses.is_some()
    }
}

impl Play {
    /// Reads the keys that `play` shares with `explore`. The result has no cells and is not strict.
    pub(super) fn read_shared_keys(
        value: &Node,
        fields: &Fields<'_>,
        reader: &mut StepReader,
    ) -> Result<Self> {
        let rig = &Arc::clone(&reader.rig);
        let firmware_plays =
            fields.read("firmware-plays", |node| node.choice("a side", &Mark::NAMED))?;
        let clock = rig.target.clock;
        let reply_within = fields.read("reply-within", |node| units::positive_span(node, clock))?;
        let optimal = fields.read("optimal", |node| match node.boolean()? {
            true if firmware_plays.is_none() => Err(node
                .error("two people play here, so there is no reply that could be optimal")
                .help("say which side is the firmware's with `firmware-plays`")),
            optimal => Ok(optimal),
        })?;
        let look_ahead = fields.read("look-ahead", |node| match firmware_plays {
            Some(_) => Ok(node.whole_number("a number of plies", 1..=9)? as i8),
            None => Err(node
                .error("two people play here, so there is no reply that could look ahead")
                .help("say which side is the firmware's with `firmware-plays`")),
        })?;
        let random_moves = fields.read("random-moves", |node| {
            match optimal == Some(true) || look_ahead.is_some() {
                true => Ok(node.whole_number("a number of moves", 0..=3)? as usize),
                false => Err(node
                    .error("no reply is judged here, so none needs to be excused")
                    .help("add `optimal` or `look-ahead`, or remove this key")),
            }
        })?;
        let never = fields.read("never", |outcomes| {
            outcomes
                .one_or_more("outcome")?
                .iter()
                .map(|node| node.choice("an outcome", &Outcome::NAMED))
                .collect()
        })?;
        let referee = find_referee(value, fields, rig)?;
        let setup = Arc::clone(&rig.parts.get(referee).setup);
        let controls = Controls::read(&setup.inputs, reader)?;
        if let Some(timing) = fields.get("hold").or(fields.get("gap"))
            && controls.has_steps()
        {
            return Err(timing
                .error("this game's moves are made by the steps in its rig")
                .help("give `hold` and `gap` to those steps"));
        }
        Ok(Self {
            referee,
            setup,
            controls,
            refuses: None,
            cells: Vec::new(),
            firmware_plays,
            first: fields.read("first", |node| node.choice("a side", &First::NAMED))?,
            reply_within: reply_within.unwrap_or(units::millis(DEFAULT_REPLY_MS, clock)),
            press: PressTiming::read(fields, clock)?,
            never: never.unwrap_or_default(),
            optimal: optimal.unwrap_or(false),
            look_ahead,
            random_moves: random_moves.unwrap_or(0),
            strict: false,
        })
    }

    /// Returns the side that is to move in `position`. Where either may open, that is the person.
    pub fn side_in(&self, position: Position) -> Mark {
        let first = match self.first {
            Some(First::Side(side)) => Some(side),
            Some(First::Either) => self.firmware_plays.map(Mark::other),
            None => None,
        };
        position.to_move().or(first).unwrap_or(Mark::X)
    }
}

/// Finds the referee that `game` names, or else the rig's only one.
fn find_referee(value: &Node, fields: &Fields<'_>, rig: &Rig) -> Result<PartId<Referee>> {
    if let Some(name) = fields.get("game") {
        return rig.parts.find(name, "a game");
    }
    match rig.parts.all().collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        [] => Err(value
            .error("the rig has no game to play")
            .help("add a part of type tic-tac-toe")),
        _ => Err(value
            .error("the rig has more than one game")
            .help("name one with `game: ...`")),
    }
}
