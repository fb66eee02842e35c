//! Reads steps from YAML, following includes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use avrig_config::allow::Allowed;
use avrig_config::diagnostic::{Diagnostic, Place, Result};
use avrig_config::text::display_path;
use avrig_config::yaml::{Entry, Fields, Node, Value};
use avrig_config::{keys, yaml};

use super::deferred::Deferred;
use super::names::{Examples, note_values};
use super::{COMMON_KEYS, Names, Role, Step, StepKind, StepKinds};
use crate::condition::Condition;
use crate::rig::Rig;

/// The most steps that a scenario may run, counted with repeats and includes expanded.
pub(crate) const MAX_STEPS: u64 = 1_000_000;
/// The most includes that a scenario may have. Each is read again, so a few files that include each
/// other twice could stand for millions.
const MAX_INCLUDES: usize = 10_000;
const MAX_NESTING: usize = 32;

/// A reader of one scenario's steps, which tracks their ids, their includes and their number.
pub struct StepReader {
    /// The rig whose names the steps use.
    pub rig: Arc<Rig>,
    kinds: StepKinds,
    /// Whether any step so far is a search.
    pub(crate) has_search: bool,
    /// The files being read, outermost first.
    open_files: Vec<PathBuf>,
    /// The number of includes so far.
    include_count: usize,
    /// The included files. Each is parsed once, however often it is included.
    files: HashMap<PathBuf, Node>,
    /// How many lists of steps are being read, one within another.
    depth: usize,
    /// How often the steps being read will run.
    multiplier: u64,
    /// The number of steps so far, with repeats and includes expanded.
    step_count: u64,
    /// Where each id so far is declared.
    ids: HashMap<String, Option<Place>>,
    /// Whether the steps have been read once before, when the ids that they name were checked.
    pub(super) has_checked_ids: bool,
    is_within_search: bool,
    /// The conditions so far that read a variable.
    pub conditions: Vec<Arc<Condition>>,
    /// The same for the steps that use captured values, with an example for each value.
    pub example_conditions: Vec<Arc<Condition>>,
    /// The warnings that the steps so far accept, each at its own place.
    pub(crate) allowed: Allowed,
    /// The warnings that the steps being read accept, also for the steps within them.
    inherited: Allowed,
    /// What `${name}` stands for in the steps being read.
    pub(crate) names: Names,
}

impl StepReader {
    /// Makes a reader. `scenario` is the file that the steps come from, which they must not include.
    pub fn new(rig: &Arc<Rig>, kinds: StepKinds, scenario: Option<&Path>) -> Self {
        Self {
            rig: Arc::clone(rig),
            kinds,
            has_search: false,
            open_files: scenario
                .and_then(|path| path.canonicalize().ok())
                .into_iter()
                .collect(),
            include_count: 0,
            files: HashMap::new(),
            depth: 0,
            multiplier: 1,
            step_count: 0,
            ids: HashMap::new(),
            has_checked_ids: false,
            is_within_search: false,
            conditions: Vec::new(),
            example_conditions: Vec::new(),
            allowed: Allowed::default(),
            inherited: Allowed::default(),
            names: Names::default(),
        }
    }

    /// Reads a list of at least one step.
    pub(crate) fn read_list(&mut self, list: &Node) -> Result<Vec<Step>> {
        let nodes = list.list("steps")?;
        if nodes.is_empty() {
            return Err(list
                .error("there are no steps here")
                .help("add at least one"));
        }
        if self.depth == MAX_NESTING {
            let error = list.error(format!(
                "repeats and includes are nested more than {MAX_NESTING} deep"
            ));
            return Err(error.help("flatten them"));
        }
        self.depth += 1;
        let steps = nodes.iter().map(|node| {
            self.step_count = self.step_count.saturating_add(self.multiplier);
            if self.step_count > MAX_STEPS {
                let error = node.error(format!(
                    "this scenario would run more than {MAX_STEPS} steps"
                ));
                return Err(error.help("repeat less often"));
            }
            self.read(node)
        });
        let steps = steps.collect();
        self.depth -= 1;
        steps
    }

    /// Reads a list of steps that a search runs. Their ids and captures mean nothing outside it, since
    /// the search leaves the bench as it was.
    pub fn read_within_search(&mut self, list: &Node) -> Result<Vec<Step>> {
        let (ids, captured) = (self.ids.clone(), self.names.captured.clone());
        self.is_within_search = true;
        let steps = self.read_list(list);
        (self.ids, self.names.captured, self.is_within_search) = (ids, captured, false);
        let steps = steps?;
        super::check_last(&steps)?;
        Ok(steps)
    }

    /// Reads a list of inputs and waits, for [`run_inputs`](super::run_inputs).
    pub fn read_inputs(&mut self, list: &Node) -> Result<Vec<Step>> {
        let refuse = |node: &Node| {
            let error = node.error("only inputs and `wait` can stand here");
            Err(error.help("use `press`, `down`, `up`, `set`, `send` or `wait`"))
        };
        let is_allowed = |node: &Node, role| role == Role::Input || node.get("wait").is_some();
        // A step that itself reads this list must be refused before it is read.
        for node in list.list("steps")? {
            if identify(node, self.kinds).is_ok_and(|(_, kind)| !is_allowed(node, kind.role)) {
                return refuse(node);
            }
        }
        let steps = self.read_list(list)?;
        match steps
            .iter()
            .find(|step| !is_allowed(&step.source, step.role))
        {
            Some(step) => refuse(&step.source),
            None => Ok(steps),
        }
    }

    /// Reads one step, of whichever kind its keys name.
    pub fn read(&mut self, node: &Node) -> Result<Step> {
        let spelt_out;
        let node = match &node.value {
            Value::Text(text)
                if let Some((name, rest)) = text.split_once(' ')
                    && self.kinds.iter().any(|kind| kind.key.name == name) =>
            {
                let error = node.error(format!("a colon is missing after `{name}`"));
                return Err(error.help(format!("write `{name}: {rest}`")));
            }
            // `- reset` is short for `- reset:`.
            Value::Text(name) if !name.contains(':') => {
                let value = Node {
                    value: Value::Empty,
                    ..node.clone()
                };
                let entry = Entry {
                    name: name.clone(),
                    key: node.clone(),
                    value,
                };
                spelt_out = Node {
                    value: Value::Map([entry].into()),
                    ..node.clone()
                };
                &spelt_out
            }
            _ => node,
        };
        // The steps within a step are completed as each of them is read.
        let (finished, examples) = match identify(node, self.kinds) {
            Ok((_, kind)) if matches!(kind.role, Role::Group | Role::Search) => {
                (node.clone(), Vec::new())
            }
            _ => self.names.finish_with_examples(node, Examples::Likely)?,
        };
        if examples.is_empty() {
            return self.read_finished(&finished);
        }
        let known = self.conditions.len();
        let step = self.read_finished(&finished).or_else(|error| {
            // A range may be empty only with the examples.
            let (wide, _) = self.names.finish_with_examples(node, Examples::Wide)?;
            self.read_finished(&wide)
                .map_err(|_| note_values(error, examples))
        })?;
        self.example_conditions
            .extend(self.conditions.drain(known..));
        let (example, kinds) = (step.action, self.kinds);
        Ok(Step {
            action: Box::new(Deferred { example, kinds }),
            source: node.clone(),
            ..step
        })
    }

    /// Reads a step that is a mapping, and in which no `${name}` stands for a value.
    fn read_finished(&mut self, node: &Node) -> Result<Step> {
        let (Entry { name, key, value }, kind) = identify(node, self.kinds)?;
        let what = format!("the step `{name}`");
        let fields = node.fields(
            &what,
            &keys::names(&[&[kind.key], COMMON_KEYS, kind.options]),
        )?;
        if self.is_within_search && !kind.allowed_in_search {
            let error = key.error(format!("`{name}` cannot stand within a search"));
            return Err(error.help("put it before or after the search, or use `expect`"));
        }
        let outer = self.inherited.clone();
        self.inherited.add(
            &fields
                .read("allow", Allowed::read_for_step)?
                .unwrap_or_default(),
        );
        self.allowed
            .add(&self.inherited.clone().only_at(node.place.as_ref()));
        let action = (kind.read)(value, &fields, self);
        self.inherited = outer;
        self.has_search |= kind.role == Role::Search;
        Ok(Step {
            action: action?,
            id: fields.read("id", |id| self.declare_id(id))?,
            role: kind.role,
            source: node.clone(),
        })
    }

    /// Reads steps that will run so many times.
    pub(crate) fn read_repeated(&mut self, list: &Node, times: u64) -> Result<Vec<Step>> {
        let outer = self.multiplier;
        self.multiplier = outer.saturating_mul(times);
        let steps = self.read_list(list);
        self.multiplier = outer;
        steps
    }

    /// Reads the steps under `then`, which a search runs at the end of each of its runs.
    pub fn read_then(&mut self, fields: &Fields<'_>) -> Result<Vec<Step>> {
        let steps = fields.read("then", |list| self.read_within_search(list))?;
        Ok(steps.unwrap_or_default())
    }

    /// Notes a condition of a step, so that the history of its variables and pins is kept from power-on.
    pub(crate) fn note_condition(&mut self, condition: &Arc<Condition>) {
        if condition.reads_variables() || !condition.interest.pins.is_empty() {
            self.conditions.push(Arc::clone(condition));
        }
    }

    /// Reads a step's `id`, which no step elsewhere may have.
    fn declare_id(&mut self, node: &Node) -> Result<String> {
        let id = node.text("an id")?;
        // A file that is included twice declares its ids twice, from the same place.
        match self.ids.insert(id.to_owned(), node.place.clone()).flatten() {
            Some(earlier) if Some(&earlier) != node.place.as_ref() => Err(node
                .error(format!(
                    "the id `{id}` is already used at {}",
                    earlier.file_and_line()
                ))
                .help("choose another")),
            _ => Ok(id.to_owned()),
        }
    }

    /// Checks that an earlier step has the id that `node` names.
    pub(crate) fn check_id(&self, node: &Node) -> Result<()> {
        let id = node.text("an id")?;
        if self.has_checked_ids || self.ids.contains_key(id) {
            return Ok(());
        }
        let mut known: Vec<&String> = self.ids.keys().collect();
        known.sort();
        let error = node.error(format!("no earlier step has the id `{id}`"));
        Err(error
            .help(format!("add `id: {id}` to the step to count from"))
            .suggest(id, known))
    }

    /// Reads the steps in the file that `node` names, with the parameters in the mapping `with`.
    pub(crate) fn include(&mut self, node: &Node, with: Option<&Node>) -> Result<Vec<Step>> {
        let path = self.names.finish(node)?.path("a path")?;
        let identity = path.canonicalize().unwrap_or_else(|_| path.clone());
        if self.open_files.contains(&identity) {
            let error = node.error(format!("{} includes itself", display_path(&path)));
            return Err(error.help("break the circle; use `repeat` to run steps again"));
        }
        self.include_count += 1;
        if self.include_count > MAX_INCLUDES {
            return Err(node
                .error(format!(
                    "this scenario has more than {MAX_INCLUDES} includes"
                ))
                .help("use `repeat`"));
        }
        let root = match self.files.get(&path) {
            Some(root) => root.clone(),
            None => yaml::load(&path, "the included file")
                .map_err(|error| error.at(node.place.as_ref()))?,
        };
        self.files.insert(path, root.clone());
        let outer = self.names.parameters.clone();
        if let Some(with) = with {
            self.names.parameters = outer.with(with)?;
        }
        self.open_files.push(identity);
        let steps = self.read_file(&root);
        self.open_files.pop();
        let inner = std::mem::replace(&mut self.names.parameters, outer);
        let steps = steps.map_err(|error| included_from(error, node.place.as_ref()))?;
        if with.is_some() {
            inner.check_used(&[])?;
        }
        Ok(steps)
    }

    /// Reads the steps of an included file: a list, or a mapping with `steps`.
    fn read_file(&mut self, root: &Node) -> Result<Vec<Step>> {
        let mut list = root;
        if root.is_map() {
            // Other keys are refused: they would be ignored, and an ignored `never` checks nothing.
            let fields = root.fields("an included file", &["name", "defaults", "steps"])?;
            if let Some(defaults) = fields.get("defaults") {
                self.names.parameters = self.names.parameters.with_defaults(defaults)?;
            }
            list = fields.require("steps")?;
        }
        let list = self.names.fill(list)?;
        self.read_list(&list)
    }
}

/// Adds to an error a note of the `include` step that led to it.
pub(crate) fn included_from(error: Diagnostic, place: Option<&Place>) -> Diagnostic {
    place.into_iter().fold(error, |error, place| {
        error.note(format!("included from {}", place.file_and_line()))
    })
}

/// Finds the one key that says which step this is, and the kind that reads it.
fn identify(node: &Node, kinds: StepKinds) -> Result<(&Entry, &'static StepKind)> {
    let entries = node.entries("a step, such as `press: go`")?;
    let kind_of = |entry: &Entry| {
        let is_meant =
            |kind: &&StepKind| kind.key.name == &*entry.name && (kind.applies)(&entry.value);
        kinds.iter().copied().find(is_meant)
    };
    let named = || {
        entries
            .iter()
            .filter_map(|entry| Some((entry, kind_of(entry)?)))
    };
    // One step's name can be another's option.
    let mut steps =
        named().filter(|(entry, _)| !named().any(|(_, kind)| kind.has_option(&entry.name)));
    match (steps.next(), steps.next()) {
        (Some(step), None) => Ok(step),
        (Some((first, _)), Some((second, _))) => Err(second
            .key
            .error(format!(
                "this step is both `{}` and `{}`",
                first.name, second.name
            ))
            .help(format!("start a new step with `- {}:`", second.name))),
        (None, _) => Err(unknown_step(node, entries, kinds)),
    }
}

/// Explains a step in which no key is the name of one.
fn unknown_step(node: &Node, entries: &[Entry], kinds: StepKinds) -> Diagnostic {
    let mut names: Vec<&str> = kinds.iter().map(|kind| kind.key.name).collect();
    names.dedup();
    let is_unknown = |entry: &&Entry| !kinds.iter().any(|kind| kind.has_option(&entry.name));
    match (entries.iter().find(is_unknown), entries.first()) {
        (Some(Entry { name, key, .. }), _) => key
            .error(format!("there is no step `{name}`"))
            .suggest(name, names),
        (None, Some(Entry { name, key, .. })) => key
            .error(format!("`{name}` is no step, but a key of one"))
            .help("remove the `- ` before it, so that it belongs to the step above"),
        (None, None) => node.error("this step is empty").suggest("", names),
    }
}
