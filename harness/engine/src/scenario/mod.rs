//! Reads a scenario file, and checks it against its rig before anything runs.

mod cases;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use avrig_config::allow::Allowed;
use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::files;
use avrig_config::text::{display_path, printable};
use avrig_config::yaml::Node;
use avrig_sim::Image;

pub use self::cases::{Row, Variant};
use crate::condition::Condition;
use crate::profile::{Budget, BudgetMonitor};
use crate::rig::Rig;
use crate::session::{Session, StepResult};
use crate::step::{self, Role, Step, StepKinds, StepReader};
use crate::steps::read_nevers;
use crate::verdict::FailureKind;

/// The keys at the top level of a scenario file.
pub const KEYS: &[&str] = &[
    "name", "rig", "seed", "seeds", "eeprom", "allow", "never", "budget", "cases", "steps",
];

/// The most seeds of one scenario.
const MAX_SEEDS: u64 = 1_000_000;

/// A scenario that names only what its rig has, and that checks something.
pub struct Scenario {
    /// The file that it was read from.
    pub path: PathBuf,
    /// The row of `cases` that it is for, if the file has any.
    pub row: Option<Row>,
    /// The whole file, with the values of that row filled in.
    pub source: Node,
    /// The seed of all that is random in a run, such as bounce and noise.
    pub seed: u64,
    /// The number of seeds to run it with, from `seed` on, if that is more than one.
    pub seeds: Option<u64>,
    /// The contents of the EEPROM at power-on. It is empty if the scenario gives none.
    pub eeprom: Vec<u8>,
    /// The warnings that it or its steps accept.
    pub allowed: Allowed,
    /// The conditions that must not hold at any time in the run.
    pub never: Vec<Arc<Condition>>,
    /// The limits on time, stack and flash.
    pub budget: Option<Budget>,
    /// The conditions in its steps that read variables or pins, whose history must be kept from power-on.
    pub conditions: Vec<Arc<Condition>>,
    /// The same for the steps that use captured values, with an example for each value.
    pub example_conditions: Vec<Arc<Condition>>,
    /// The steps, of which there is at least one.
    pub steps: Vec<Step>,
    /// Whether any of its steps is a search.
    pub has_search: bool,
}

impl Scenario {
    /// Reads a scenario that came from `path` and may use these kinds of step.
    pub fn read(path: &Path, variant: Variant, rig: &Arc<Rig>, kinds: StepKinds) -> Result<Self> {
        let Variant { root, row, names } = variant;
        if !root.is_map() {
            let error = root.error("a scenario is a mapping with `steps`");
            return Err(error.help("put its steps under `steps:`, or start the file's name with `_` if it is only included"));
        }
        let fields = root.fields("a scenario", KEYS)?;
        fields.read("name", |name| name.text("a name"))?;
        let seed = fields.read("seed", |seed| seed.whole_number("a seed", 0..=u64::MAX))?;
        let seeds = fields.read("seeds", |count| {
            count.whole_number("a number of seeds", 1..=MAX_SEEDS)
        })?;
        let eeprom = fields.read("eeprom", |file| read_eeprom(file, rig))?;
        let mut reader = StepReader::new(rig, kinds, Some(path));
        reader.names = names;
        let never = fields.read("never", |entries| {
            reader.names.note_plain(entries);
            read_nevers(entries, rig, &reader.names)
        })?;
        let never = never.unwrap_or_default();
        let budget = fields.read("budget", |budget| {
            Budget::read(budget, rig.target.device, rig.target.clock)
        })?;
        reader.allowed = rig.read_allowed(fields.get("allow"))?;
        let list = fields.require("steps")?;
        let steps = reader.read_list(list)?;
        reader.names.parameters.check_used(&[cases::NAME])?;
        step::check_last(&steps)?;
        if never.is_empty() && budget.is_none() && !steps.iter().any(Step::checks_something) {
            let error = list.error("this scenario checks nothing, so any firmware would pass it");
            return Err(error.help(format!(
                "add an {} step, or a `never` entry",
                checks_among(kinds)
            )));
        }
        Ok(Self {
            path: path.to_owned(),
            row,
            source: root.clone(),
            seed: seed.unwrap_or(0),
            seeds: seeds.filter(|&count| count > 1),
            eeprom: eeprom.unwrap_or_default(),
            allowed: reader.allowed,
            never,
            budget,
            has_search: reader.has_search,
            conditions: reader.conditions,
            example_conditions: reader.example_conditions,
            steps,
        })
    }

    /// Returns the path after which the files that it writes are named. That of a case has its tag, as
    /// in `adc@low.yaml`.
    pub fn output_path(&self) -> PathBuf {
        let Some(row) = &self.row else {
            return self.path.clone();
        };
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        self.path.with_file_name(format!("{stem}@{}.yaml", row.tag))
    }

    /// Runs the scenario to its end or its first failure, on a session that is at power-on.
    pub fn run(&self, session: &mut Session) -> StepResult {
        session.allowed.add(&self.allowed);
        let budget = session.bench.instruments.budget.as_ref();
        if let Some(overrun) = budget.and_then(BudgetMonitor::flash_overrun) {
            return Err(session.failure_now(FailureKind::Budget, overrun));
        }
        for condition in &self.never {
            session.forbid(condition)?;
        }
        step::run_all(session, &self.steps)?;
        let last_step = self.steps.last().and_then(Step::place);
        session
            .finish()
            .and_then(|()| session.check_host_time())
            .map_err(|failure| failure.amend(|diagnostic| diagnostic.at(last_step)))
    }
}

/// Returns a scenario's `name`, or else the stem of its file's name.
pub fn name_of(path: &Path, root: Option<&Node>) -> String {
    match root.and_then(|root| root.get("name")?.text("").ok()) {
        Some(name) if !name.trim().is_empty() => printable(name.trim()),
        _ => printable(&path.file_stem().unwrap_or_default().to_string_lossy()),
    }
}

/// Lists the steps that give a verdict, as in "`expect` or `snapshot`".
fn checks_among(kinds: StepKinds) -> String {
    let checks = kinds
        .iter()
        .filter(|kind| matches!(kind.role, Role::Check | Role::Exchange));
    let mut names: Vec<String> = checks.map(|kind| format!("`{}`", kind.key.name)).collect();
    let last = names.pop().unwrap_or_default();
    format!("{} or {last}", names.join(", "))
}

fn read_eeprom(node: &Node, rig: &Rig) -> Result<Vec<u8>> {
    read_eeprom_file(&node.path("a path")?, rig).map_err(|error| error.at(node.place.as_ref()))
}

/// Reads the contents of the EEPROM from an Intel HEX file, which must fit the rig's chip.
pub fn read_eeprom_file(path: &Path, rig: &Rig) -> Result<Vec<u8>> {
    let file = files::read(path, "the EEPROM file", files::MEBIBYTE);
    file.and_then(|file| {
        Image::parse_eeprom(&file, rig.target.device).map_err(|error| {
            Diagnostic::new(format!("the EEPROM file {} {error}", display_path(path))).help(
                "give an Intel HEX file that starts at address 0, such as the .eep of a build",
            )
        })
    })
}
