//! From YAML to steps, following includes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use avrig_config::diagnostic::{Diagnostic, Place, Result};
use avrig_config::text::display_path;
use avrig_config::yaml::{Entry, Fields, Node, Value};
use avrig_config::{units, yaml};
use avrig_sim::{Instant, InterruptedWrite, Level};

use super::{Action, Expectation, Play, Press, Search, Setting, Step};
use crate::condition::{Condition, read_level, unknown_subject};
use crate::parts::{Button, Grid, PartId};
use crate::rig::Rig;

/// Counted with repeats and includes expanded.
const MOST_STEPS: u64 = 1_000_000;
/// Each is read again, so a few files that include each other twice could stand for millions.
const MOST_INCLUDES: usize = 10_000;
const DEEPEST_NESTING: usize = 32;

/// Each step's name, and the keys that may stand beside it. `id` always may.
pub(crate) const STEPS: [(&str, &[&str]); 17] = [
    ("press", &["hold", "gap", "bounce"]),
    ("down", &["bounce"]),
    ("up", &["bounce"]),
    ("set", &[]),
    ("send", &["port"]),
    ("wait", &[]),
    ("never", &[]),
    ("expect", &["within", "after", "for", "since"]),
    ("snapshot", &["of"]),
    (
        "play",
        &[
            "firmware-plays",
            "first",
            "reply-within",
            "never",
            "optimal",
            "strict",
            "game",
            "hold",
            "gap",
        ],
    ),
    ("reset", &[]),
    ("power-cycle", &[]),
    ("include", &[]),
    ("repeat", &["steps"]),
    ("explore", &[]),
    ("monkey", &[]),
    ("cut-power", &[]),
];

pub(crate) struct StepReader {
    /// The files being read, outermost first.
    open_files: Vec<PathBuf>,
    includes: usize,
    /// Each is parsed once, however often it is included.
    files: HashMap<PathBuf, Node>,
    depth: usize,
    /// How often the steps being read will run.
    multiplier: u64,
    steps: u64,
    ids: HashMap<String, Option<Place>>,
    is_within_search: bool,
    /// Of every `expect` so far that reads a variable.
    pub conditions: Vec<Arc<Condition>>,
}

impl StepReader {
    pub fn new(scenario: Option<&Path>) -> Self {
        Self {
            open_files: scenario
                .and_then(|path| path.canonicalize().ok())
                .into_iter()
                .collect(),
            includes: 0,
            files: HashMap::new(),
            depth: 0,
            multiplier: 1,
            steps: 0,
            ids: HashMap::new(),
            is_within_search: false,
            conditions: Vec::new(),
        }
    }

    pub fn read_list(&mut self, list: &Node, rig: &Rig) -> Result<Vec<Step>> {
        let nodes = list.list("steps")?;
        if nodes.is_empty() {
            return Err(list
                .error("there are no steps here")
                .help("add at least one"));
        }
        if self.depth == DEEPEST_NESTING {
            let error = list.error(format!(
                "repeats and includes are nested more than {DEEPEST_NESTING} deep"
            ));
            return Err(error.help("flatten them"));
        }
        self.depth += 1;
        let steps = nodes.iter().map(|node| {
            self.steps = self.steps.saturating_add(self.multiplier);
            if self.steps > MOST_STEPS {
                let error = node.error(format!(
                    "this scenario would run more than {MOST_STEPS} steps"
                ));
                return Err(error.help("repeat less often"));
            }
            self.read(node, rig)
        });
        let steps = steps.collect();
        self.depth -= 1;
        steps
    }

    /// Ids in these steps mean nothing outside them, since the search leaves the bench as it was.
    pub(super) fn read_within_search(&mut self, list: &Node, rig: &Rig) -> Result<Vec<Step>> {
        let ids = self.ids.clone();
        self.is_within_search = true;
        let steps = self.read_list(list, rig);
        (self.ids, self.is_within_search) = (ids, false);
        let steps = steps?;
        Step::check_last(&steps)?;
        Ok(steps)
    }

    pub fn read(&mut self, node: &Node, rig: &Rig) -> Result<Step> {
        let spelt_out;
        let node = match &node.value {
            Value::Text(text)
                if let Some((name, rest)) = text.split_once(' ')
                    && STEPS.iter().any(|step| step.0 == name) =>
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
        let (entry, keys) = identify(node)?;
        let what = format!("the step `{}`", entry.name);
        let fields = node.fields(&what, &[&[&*entry.name, "id"], keys].concat())?;
        let action = self.read_action(entry, &fields, rig)?;
        let id = fields.read("id", |id| self.declare(id))?;
        Ok(Step {
            action,
            id,
            place: node.place.clone(),
            source: node.clone(),
        })
    }

    fn read_action(
        &mut self,
        Entry { name, key, value }: &Entry,
        fields: &Fields<'_>,
        rig: &Rig,
    ) -> Result<Action> {
        let clock = rig.target.clock;
        let press = Press::read(fields, clock)?;
        Ok(match &**name {
            "explore" | "monkey" | "cut-power" | "snapshot" if self.is_within_search => {
                let error = key.error(format!("`{name}` cannot stand within a search"));
                return Err(error.help("put it before or after the search, or use `expect`"));
            }
            "explore" | "monkey" | "cut-power" => {
                Action::Search(Box::new(Search::read(name, value, self, rig)?))
            }
            "press" => Action::Press(read_buttons(value, rig)?, press),
            "down" | "up" => Action::Hold {
                buttons: read_buttons(value, rig)?,
                down: &**name == "down",
                bounce: press.bounce,
            },
            "set" => Action::Set(read_settings(value, rig)?),
            "send" => Action::Send {
                port: fields
                    .read("port", |node| {
                        node.whole_number(
                            "a serial port of this chip",
                            0..=rig.target.device.serial_ports() as u64 - 1,
                        )
                    })?
                    .unwrap_or(0) as u8,
                bytes: read_bytes(value)?,
            },
            "wait" => Action::Wait(units::span(value, clock)?),
            "expect" => {
                fields.read("since", |id| self.look_up(id))?;
                let expectation = Expectation::read(value, fields, rig)?;
                self.conditions.extend(
                    Some(Arc::clone(&expectation.condition))
                        .filter(|condition| condition.reads_variables()),
                );
                Action::Expect(expectation)
            }
            "never" => {
                let conditions = super::read_nevers(value, rig)?;
                self.conditions.extend(
                    conditions
                        .iter()
                        .filter(|condition| condition.reads_variables())
                        .cloned(),
                );
                Action::Never(conditions)
            }
            "snapshot" => Action::Snapshot {
                name: read_snapshot_name(value)?,
                parts: read_shown_parts(fields, rig)?,
            },
            "play" => Action::Play(Play::read(value, fields, rig)?),
            "reset" if value.is_empty() => Action::Reset,
            "reset" => {
                let error = value.error("the step `reset` takes no value");
                return Err(error
                    .help("write `- reset`, or `- expect: { reset: watchdog }` to wait for one"));
            }
            "power-cycle" => Action::PowerCycle(read_interrupted_write(value)?),
            "include" => Action::Include(self.include(value, rig)?),
            _ => {
                let times = value.whole_number("a number of repeats", 1..=MOST_STEPS)?;
                let outer = self.multiplier;
                self.multiplier = outer.saturating_mul(times);
                let steps = self.read_list(fields.require("steps")?, rig)?;
                self.multiplier = outer;
                Action::Repeat(times, steps)
            }
        })
    }

    fn declare(&mut self, node: &Node) -> Result<String> {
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

    fn look_up(&self, node: &Node) -> Result<()> {
        let id = node.text("an id")?;
        if self.ids.contains_key(id) {
            return Ok(());
        }
        let mut known: Vec<&String> = self.ids.keys().collect();
        known.sort();
        let error = node.error(format!("no earlier step has the id `{id}`"));
        Err(error
            .help(format!("add `id: {id}` to the step to count from"))
            .suggest(id, known))
    }

    fn include(&mut self, node: &Node, rig: &Rig) -> Result<Vec<Step>> {
        let path = node.path("a path")?;
        let identity = path.canonicalize().unwrap_or_else(|_| path.clone());
        if self.open_files.contains(&identity) {
            let error = node.error(format!("{} includes itself", display_path(&path)));
            return Err(error.help("break the circle; use `repeat` to run steps again"));
        }
        self.includes += 1;
        if self.includes > MOST_INCLUDES {
            return Err(node
                .error(format!(
                    "this scenario has more than {MOST_INCLUDES} includes"
                ))
                .help("use `repeat`"));
        }
        let root = match self.files.get(&path) {
            Some(root) => root.clone(),
            None => yaml::load(&path, "the included file")
                .map_err(|error| error.at(node.place.as_ref()))?,
        };
        self.files.insert(path, root.clone());
        self.open_files.push(identity);
        // Any other key would be passed over, and a `never` that is passed over checks nothing.
        let list = match root.is_map() {
            true => root
                .fields("an included file", &["name", "steps"])
                .and_then(|fields| fields.require("steps")),
            false => Ok(&root),
        };
        let steps = list.and_then(|list| self.read_list(list, rig));
        self.open_files.pop();
        steps.map_err(|error| included_from(error, node.place.as_ref()))
    }
}

pub(crate) fn included_from(error: Diagnostic, place: Option<&Place>) -> Diagnostic {
    place.into_iter().fold(error, |error, place| {
        error.note(format!("included from {}", place.file_and_line()))
    })
}

/// Finds the one key that says which step this is.
fn identify(node: &Node) -> Result<(&Entry, &'static [&'static str])> {
    let entries = node.entries("a step, such as `press: go`")?;
    // `never` is also a key of `play`.
    let is_key = |entry: &&Entry| &*entry.name == "never" && node.get("play").is_some();
    let mut steps = entries
        .iter()
        .filter(|entry| !is_key(entry))
        .filter_map(|entry| {
            let (_, keys) = STEPS.iter().find(|step| step.0 == &*entry.name)?;
            Some((entry, *keys))
        });
    let names = STEPS.map(|step| step.0);
    match (steps.next(), steps.next()) {
        (Some(step), None) => Ok(step),
        (Some((first, _)), Some((second, _))) => Err(second
            .key
            .error(format!(
                "this step is both `{}` and `{}`",
                first.name, second.name
            ))
            .help(format!("start a new step with `- {}:`", second.name))),
        _ => {
            let owner = |entry: &Entry| {
                STEPS
                    .iter()
                    .find(|step| step.1.contains(&&*entry.name) || &*entry.name == "id")
            };
            Err(
                match (
                    entries.iter().find(|entry| owner(entry).is_none()),
                    entries.first(),
                ) {
                    (Some(Entry { name, key, .. }), _) => key
                        .error(format!("there is no step `{name}`"))
                        .suggest(name, names),
                    (None, Some(Entry { name, key, .. })) => key
                        .error(format!("`{name}` is no step, but a key of one"))
                        .help("remove the `- ` before it, so that it belongs to the step above"),
                    (None, None) => node.error("this step is empty").suggest("", names),
                },
            )
        }
    }
}

pub(super) fn read_buttons(value: &Node, rig: &Rig) -> Result<Vec<PartId<Button>>> {
    value
        .one_or_more("button")?
        .iter()
        .map(|name| rig.parts.find(name, "a button"))
        .collect()
}

fn read_settings(value: &Node, rig: &Rig) -> Result<Vec<(Setting, String)>> {
    let entries = value.entries("parts or pins with their values, such as `{ D2: low }`")?;
    if entries.is_empty() {
        return Err(value
            .error("this sets nothing")
            .help("name a pin or a part, as in `{ D2: low }`"));
    }
    let read = |Entry { name, key, value }: &Entry| {
        let setting = if let Some(index) = rig.parts.index_of(name) {
            let position = rig.parts.part(index).read_position(value).ok_or_else(|| {
                key.error(format!(
                    "`{name}` is a {}, which cannot be set",
                    rig.parts.kind(index)
                ))
                .help(
                    "`set` takes pins, potentiometers, switches and I2C modules; a button takes `press`, `down` and `up`",
                )
            })??;
            Setting::Part { index, position }
        } else {
            let pin = rig
                .target
                .find_pin(name)
                .ok_or_else(|| unknown_subject(key, name, rig, &[]))?;
            let help = "write `high`, `low`, `floating` or a voltage such as `2.5V`";
            let voltage = |_| units::microvolts(value, "a level", help).map(Level::Microvolts);
            Setting::Pin(pin, read_level(value).or_else(voltage)?)
        };
        Ok((setting, format!("set {name} to {}", value.summary())))
    };
    entries.iter().map(read).collect()
}

/// Text, or a list of bytes.
fn read_bytes(value: &Node) -> Result<Vec<u8>> {
    if let Value::List(_) = value.value {
        let bytes = value.one_or_more("byte")?.iter();
        return bytes
            .map(|byte| Ok(byte.whole_number("a byte", 0..=255)? as u8))
            .collect();
    }
    match value.text("text")? {
        "" => Err(value
            .error("this sends nothing")
            .help("give at least one character")),
        text => Ok(text.into()),
    }
}

/// It becomes part of a file's name.
fn read_snapshot_name(value: &Node) -> Result<String> {
    let name = value.text("a name")?;
    let is_allowed =
        |letter: char| letter.is_alphanumeric() || matches!(letter, '-' | '_' | ' ' | '.');
    if name.is_empty() || name.len() > 100 || !name.chars().all(is_allowed) {
        let error = value.error(format!("`{name}` cannot name a snapshot"));
        return Err(
            error.help("use up to 100 letters, digits, spaces, dots, dashes and underscores")
        );
    }
    Ok(name.to_owned())
}

fn read_shown_parts(fields: &Fields<'_>, rig: &Rig) -> Result<Vec<usize>> {
    let parts = &rig.parts;
    let Some(names) = fields.get("of") else {
        let grids: Vec<usize> = parts.all::<Grid>().map(PartId::index).collect();
        let shown = if grids.is_empty() {
            parts.outputs()
        } else {
            grids
        };
        return match shown.is_empty() {
            true => Err(fields
                .error("the rig has nothing that a snapshot could show")
                .help("add an LED to it")),
            false => Ok(shown),
        };
    };
    let read = |node: &Node| {
        let name = node.text("the name of a part")?;
        let index = parts.index_of(name);
        let index = index.ok_or_else(|| {
            node.error(format!("the rig has no part `{name}`"))
                .suggest(name, parts.names())
        })?;
        match parts.part(index).picture(parts, Instant::ZERO) {
            Some(_) => Ok(index),
            None => Err(node
                .error(format!(
                    "`{name}` is a {}, which shows nothing",
                    parts.kind(index)
                ))
                .help("leave it out")),
        }
    };
    names.one_or_more("part")?.iter().map(read).collect()
}

fn read_interrupted_write(value: &Node) -> Result<InterruptedWrite> {
    use InterruptedWrite::{Erased, Old, Torn};
    if value.is_empty() {
        return Ok(InterruptedWrite::default());
    }
    let fields = value.fields("`power-cycle`", &["byte"])?;
    fields.require("byte")?.choice(
        "a state of a byte",
        &[("old", Old), ("erased", Erased), ("torn", Torn)],
    )
}
