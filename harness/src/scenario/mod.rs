//! The scenario file, checked against its rig once, before anything runs.

mod expectation;
mod play;
mod reader;
mod search;
mod step;
pub(crate) mod write;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::files;
use avrig_config::text::{display_path, printable};
use avrig_config::yaml::Node;
use avrig_sim::Image;

pub(crate) use self::expectation::Expectation;
pub(crate) use self::play::Play;
pub(crate) use self::reader::{STEPS, StepReader, included_from};
pub(crate) use self::search::{CutPower, Games, Monkey, Search, Sequences};
pub(crate) use self::step::{Action, Press, Setting, Step};
use crate::condition::Condition;
use crate::profile::Budget;
use crate::rig::Rig;

pub(crate) const KEYS: &[&str] = &["name", "rig", "seed", "eeprom", "never", "budget", "steps"];

/// A scenario that names only what its rig has, and that checks something.
pub(crate) struct Scenario {
    pub path: PathBuf,
    pub source: Node,
    pub seed: u64,
    pub eeprom: Vec<u8>,
    pub never: Vec<Arc<Condition>>,
    pub budget: Option<Budget>,
    /// Those of its steps that read variables, whose history must be kept from the start.
    pub conditions: Vec<Arc<Condition>>,
    pub steps: Vec<Step>,
}

/// Its `name`, or else its file's.
pub(crate) fn name_of(path: &Path, root: Option<&Node>) -> String {
    match root.and_then(|root| root.get("name")?.text("").ok()) {
        Some(name) if !name.trim().is_empty() => printable(name.trim()),
        _ => printable(&path.file_stem().unwrap_or_default().to_string_lossy()),
    }
}

impl Scenario {
    pub fn read(path: &Path, root: &Node, rig: &Rig) -> Result<Self> {
        if !root.is_map() {
            let error = root.error("a scenario is a mapping with `steps`");
            return Err(error.help("put its steps under `steps:`, or start the file's name with `_` if it is only included"));
        }
        let fields = root.fields("a scenario", KEYS)?;
        fields.read("name", |name| name.text("a name"))?;
        let seed = fields.read("seed", |seed| seed.whole_number("a seed", 0..=u64::MAX))?;
        let eeprom = fields.read("eeprom", |file| read_eeprom(file, rig))?;
        let never = fields
            .read("never", |entries| read_nevers(entries, rig))?
            .unwrap_or_default();

        let budget = fields.read("budget", |budget| Budget::read(budget, rig.target.clock))?;
        let mut reader = StepReader::new(Some(path));
        let list = fields.require("steps")?;
        let steps = reader.read_list(list, rig)?;
        Step::check_last(&steps)?;
        if never.is_empty() && budget.is_none() && !steps.iter().any(Step::checks_something) {
            let error = list.error("this scenario checks nothing, so any firmware would pass it");
            return Err(
                error.help("add an `expect`, `snapshot` or `play` step, or a `never` entry")
            );
        }
        Ok(Self {
            path: path.to_owned(),
            source: root.clone(),
            seed: seed.unwrap_or(0),
            eeprom: eeprom.unwrap_or_default(),
            never,
            budget,
            conditions: reader.conditions,
            steps,
        })
    }
}

fn read_nevers(entries: &Node, rig: &Rig) -> Result<Vec<Arc<Condition>>> {
    entries
        .one_or_more("condition")?
        .iter()
        .map(|entry| read_never(entry, rig))
        .collect()
}

pub(crate) fn read_never(entry: &Node, rig: &Rig) -> Result<Arc<Condition>> {
    let condition = Condition::read(entry, rig)?;
    if condition.wants_quiet() {
        return Err(entry
            .error("`quiet` cannot stand under `never`")
            .help("use `expect` with `for`"));
    }
    Ok(Arc::new(condition))
}

fn read_truth(node: &Node) -> Result<bool> {
    let words = [
        ("true", true),
        ("false", false),
        ("yes", true),
        ("no", false),
        ("on", true),
        ("off", false),
    ];
    node.choice("true or false", &words)
}

fn read_eeprom(node: &Node, rig: &Rig) -> Result<Vec<u8>> {
    read_eeprom_file(&node.path("a path")?, rig).map_err(|error| error.at(node.place.as_ref()))
}

pub(crate) fn read_eeprom_file(path: &Path, rig: &Rig) -> Result<Vec<u8>> {
    let file = files::read(path, "the EEPROM file", files::MEBIBYTE);
    file.and_then(|file| {
        Image::parse_eeprom(&file, rig.target.device).map_err(|error| {
            Diagnostic::new(format!("the EEPROM file {} {error}", display_path(path))).help(
                "give an Intel HEX file that starts at address 0, such as the .eep of a build",
            )
        })
    })
}
