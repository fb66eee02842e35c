//! The `explore` step for games, which tries every move that a person can make, by inputs and LEDs
//! alone.

use avrig_config::diagnostic::Result;
use avrig_config::keys::{self, Key, ValueType};
use avrig_config::yaml::{Fields, Node};
use avrig_engine::search;
use avrig_engine::session::{Session, StepResult};
use avrig_engine::step::{Action, Role, Step, StepKind, StepReader};
use avrig_engine::steps::{GAP, HOLD, INPUTS, LIMIT, read_limit};

use super::explorer::{self, DARK_REPLIES, ExploreGames, OUTCOME_KEYS, POSITIONS};
use super::play::{self, Play};
use super::rules::Outcome;

/// The form of `explore` that applies when there is neither `inputs` nor `depth`.
pub(crate) const KIND: StepKind = StepKind::new(
    Key::required(
        "explore",
        ValueType::Keys(&[PLAY_KEYS, GAME_KEYS]),
        "Tries every game",
    ),
    Role::Search,
    read,
)
.only_if(|value| value.get(INPUTS.name).or(value.get("depth")).is_none())
.with_counters(&[
    POSITIONS,
    OUTCOME_KEYS[0],
    OUTCOME_KEYS[1],
    OUTCOME_KEYS[2],
    DARK_REPLIES,
]);

/// The keys that are handed on to `play`.
const PLAY_KEYS: &[Key] = &[
    play::GAME,
    play::FIRMWARE_PLAYS,
    play::FIRST,
    play::NEVER,
    play::OPTIMAL,
    play::LOOK_AHEAD,
    play::RANDOM_MOVES,
    play::REPLY_WITHIN,
    HOLD,
    GAP,
];
/// The keys that `play` does not have.
const GAME_KEYS: &[Key] = &[
    Key::optional(
        "merge",
        ValueType::Text,
        "Whether a board that was already seen ends its line",
    ),
    Key::optional(
        "positions",
        ValueType::Number,
        "How many positions the search must reach",
    ),
    Key::optional(
        "then",
        ValueType::StepsByName,
        "The steps to run after each game, or after those with an outcome",
    ),
    LIMIT,
];

fn read(value: &Node, _: &Fields<'_>, reader: &mut StepReader) -> Result<Box<dyn Action>> {
    let fields = &value.fields(
        "`explore`",
        &keys::names(&[PLAY_KEYS, GAME_KEYS, &[INPUTS]]),
    )?;

    let play = Play {
        strict: true,
        ..Play::read_shared_keys(value, fields, reader)?
    };
    let then = match fields.get("then") {
        Some(by_outcome) if by_outcome.is_map() => {
            let entries = by_outcome.entries("")?.iter().map(|entry| {
                let outcome = entry.key.choice("an outcome", &Outcome::NAMED)?;
                Ok((Some(outcome), reader.read_within_search(&entry.value)?))
            });
            entries.collect::<Result<_>>()?
        }
        _ => vec![(None, reader.read_then(fields)?)],
    };
    Ok(Box::new(ExploreGames {
        merge: fields
            .read("merge", Node::boolean)?
            .unwrap_or(play.firmware_plays.is_none()),
        positions: fields.read("positions", |node| {
            node.whole_number("a number of positions", 1..=19_683)
        })?,
        play_keys: PLAY_KEYS
            .iter()
            .filter_map(|key| Some((key.name, fields.get(key.name)?.clone())))
            .collect(),
        limit: read_limit(fields)?,
        play,
        then,
    }))
}

impl Action for ExploreGames {
    fn run(&self, session: &mut Session, step: &Step) -> StepResult {
        search::run(session, step.place(), |pool, root| {
            explorer::search(self, pool, root)
        })
    }

    fn checks_something(&self) -> bool {
        true
    }
}
