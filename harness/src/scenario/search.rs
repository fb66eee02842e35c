//! The steps `explore`, `monkey` and `cut-power`.

use avrig_config::diagnostic::Result;
use avrig_config::units;
use avrig_config::yaml::{Fields, Node};
use avrig_sim::Span;

use super::reader::read_buttons;
use super::{Play, Step, StepReader};
use crate::parts::{Button, Outcome, PartId};
use crate::rig::Rig;

/// The keys that `explore` hands on to `play`.
const PLAY_KEYS: [&str; 8] = [
    "game",
    "firmware-plays",
    "first",
    "never",
    "optimal",
    "reply-within",
    "hold",
    "gap",
];
const GAME_KEYS: [&str; 4] = ["merge", "positions", "then", "limit"];
const INPUTS_KEYS: [&str; 6] = ["inputs", "depth", "hold", "gap", "then", "limit"];
const MONKEY_KEYS: [&str; 5] = ["inputs", "presses", "runs", "hold", "then"];
const CUT_POWER_KEYS: [&str; 2] = ["during", "then"];

const DEEPEST: u64 = 64;
/// Days of work on one machine.
const MOST_SEQUENCES: u64 = 100_000_000;
const DEFAULT_PRESSES: u64 = 200;
const DEFAULT_RUNS: u64 = 50;

pub(crate) enum Search {
    Games(Games),
    Sequences(Sequences),
    Monkey(Monkey),
    CutPower(CutPower),
}

pub(crate) struct Games {
    /// Strict, and with no cells.
    pub play: Play,
    /// As they were written, for a `play` that does the same.
    pub play_keys: Vec<(&'static str, Node)>,
    pub merge: bool,
    pub positions: Option<u64>,
    /// What to run at the end of a game with that outcome, or with any.
    pub then: Vec<(Option<Outcome>, Vec<Step>)>,
    pub limit: Option<u64>,
}

pub(crate) struct Sequences {
    /// A `press` step for each input.
    pub presses: Vec<(String, Step)>,
    pub depth: usize,
    pub then: Vec<Step>,
    pub limit: Option<u64>,
}

pub(crate) struct Monkey {
    pub inputs: Vec<PartId<Button>>,
    pub presses: usize,
    pub runs: u64,
    pub longest_hold: Option<Span>,
    pub then: Vec<Step>,
}

pub(crate) struct CutPower {
    pub during: Vec<Step>,
    pub then: Vec<Step>,
}

impl Search {
    /// Every key that the step with this name can hold, in any of its forms.
    pub(crate) fn keys(name: &str) -> Vec<&'static str> {
        match name {
            "explore" => [&PLAY_KEYS[..], &GAME_KEYS, &INPUTS_KEYS].concat(),
            "monkey" => MONKEY_KEYS.to_vec(),
            _ => CUT_POWER_KEYS.to_vec(),
        }
    }

    pub(super) fn read(
        name: &str,
        value: &Node,
        reader: &mut StepReader,
        rig: &Rig,
    ) -> Result<Self> {
        let what = format!("`{name}`");
        Ok(match name {
            "explore" if value.get("inputs").or(value.get("depth")).is_some() => {
                Self::Sequences(read_sequences(
                    &value.fields("`explore` with inputs", &INPUTS_KEYS)?,
                    reader,
                    rig,
                )?)
            }
            "explore" => {
                let fields =
                    value.fields(&what, &[&PLAY_KEYS[..], &GAME_KEYS, &["inputs"]].concat())?;
                Self::Games(read_games(value, &fields, reader, rig)?)
            }
            "monkey" => Self::Monkey(read_monkey(
                &value.fields(&what, &MONKEY_KEYS)?,
                reader,
                rig,
            )?),
            _ => Self::CutPower(read_cut_power(
                &value.fields(&what, &CUT_POWER_KEYS)?,
                reader,
                rig,
            )?),
        })
    }
}

fn read_then(fields: &Fields<'_>, reader: &mut StepReader, rig: &Rig) -> Result<Vec<Step>> {
    Ok(fields
        .read("then", |list| reader.read_within_search(list, rig))?
        .unwrap_or_default())
}

fn read_limit(fields: &Fields<'_>) -> Result<Option<u64>> {
    fields.read("limit", |node| {
        node.whole_number("a number of presses", 1..=u64::MAX)
    })
}

fn read_inputs(fields: &Fields<'_>, rig: &Rig) -> Result<Vec<PartId<Button>>> {
    let node = fields.require("inputs")?;
    let inputs = read_buttons(node, rig)?;
    let is_repeated = |&at: &usize| {
        inputs[..at]
            .iter()
            .any(|earlier| earlier.index() == inputs[at].index())
    };
    match (0..inputs.len()).find(is_repeated) {
        Some(at) => Err(node.one_or_more("button")?[at]
            .error("this input is named twice")
            .help("remove one")),
        None => Ok(inputs),
    }
}

fn read_games(
    value: &Node,
    fields: &Fields<'_>,
    reader: &mut StepReader,
    rig: &Rig,
) -> Result<Games> {
    let play = Play {
        strict: true,
        ..Play::read_rules(value, fields, rig)?
    };
    let then = match fields.get("then") {
        Some(by_outcome) if by_outcome.is_map() => {
            let entries = by_outcome.entries("")?.iter().map(|entry| {
                let outcome = entry.key.choice("an outcome", &Outcome::NAMED)?;
                Ok((Some(outcome), reader.read_within_search(&entry.value, rig)?))
            });
            entries.collect::<Result<_>>()?
        }
        _ => vec![(None, read_then(fields, reader, rig)?)],
    };
    Ok(Games {
        merge: fields
            .read("merge", super::read_truth)?
            .unwrap_or(play.firmware_plays.is_none()),
        positions: fields.read("positions", |node| {
            node.whole_number("a number of positions", 1..=19_683)
        })?,
        play_keys: PLAY_KEYS
            .into_iter()
            .filter_map(|key| Some((key, fields.get(key)?.clone())))
            .collect(),
        limit: read_limit(fields)?,
        play,
        then,
    })
}

fn read_sequences(fields: &Fields<'_>, reader: &mut StepReader, rig: &Rig) -> Result<Sequences> {
    let (inputs, limit) = (read_inputs(fields, rig)?, read_limit(fields)?);
    let depth_node = fields.require("depth")?;
    let depth = depth_node.whole_number("a depth", 1..=DEEPEST)?;
    if limit.is_none() && (inputs.len() as u64).saturating_pow(depth as u32) > MOST_SEQUENCES {
        let error = depth_node.error(format!("this makes more than {MOST_SEQUENCES} sequences"));
        return Err(
            error.help("give a smaller depth or fewer inputs, set a `limit`, or use `monkey`")
        );
    }
    let presses = inputs.iter().map(|input| {
        let name = rig.parts.name(input.index());
        let timing = ["hold", "gap"]
            .into_iter()
            .filter_map(|key| Some((key, fields.get(key)?.clone())));
        let step = Node::of_entries([("press", Node::of_text(name))].into_iter().chain(timing));
        Ok((name.to_owned(), reader.read(&step, rig)?))
    });
    let presses = presses.collect::<Result<_>>()?;
    Ok(Sequences {
        presses,
        depth: depth as usize,
        then: read_then(fields, reader, rig)?,
        limit,
    })
}

fn read_monkey(fields: &Fields<'_>, reader: &mut StepReader, rig: &Rig) -> Result<Monkey> {
    let presses = fields.read("presses", |node| {
        node.whole_number("a number of presses", 1..=100_000)
    })?;
    let runs = fields.read("runs", |node| {
        node.whole_number("a number of runs", 1..=1_000_000)
    })?;
    Ok(Monkey {
        inputs: read_inputs(fields, rig)?,
        presses: presses.unwrap_or(DEFAULT_PRESSES) as usize,
        runs: runs.unwrap_or(DEFAULT_RUNS),
        longest_hold: fields.read("hold", |node| units::positive_span(node, rig.target.clock))?,
        then: read_then(fields, reader, rig)?,
    })
}

fn read_cut_power(fields: &Fields<'_>, reader: &mut StepReader, rig: &Rig) -> Result<CutPower> {
    let during = reader.read_within_search(fields.require("during")?, rig)?;
    let list = fields.require("then")?;
    let then = reader.read_within_search(list, rig)?;
    if !then.iter().any(Step::checks_something) {
        let error =
            list.error("these steps check nothing, so any contents of the EEPROM would pass");
        return Err(error.help("add an `expect` on what the firmware has kept"));
    }
    Ok(CutPower { during, then })
}
