//! Writes what a search found as a scenario of its own.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::files;
use avrig_config::text::display_path;
use avrig_config::yaml::{Entry, Node, Value};
use avrig_engine::scenario::Scenario;
use avrig_engine::session::Session;
use avrig_engine::step::StepReader;
use avrig_engine::verdict::{Failure, FailureKind};
use avrig_engine::write;

use super::Options;
use crate::project::registry;

/// The default folder for replays and images. The search for scenarios never enters a folder named `target`.
pub(super) const DEFAULT_FOLDER: &str = "target/avrig-failures";
/// The longest file stem that is kept whole. File systems allow 255 bytes.
const MAX_NAME_BYTES: usize = 100;

/// Returns the stem for a scenario's output files.
///
/// It is made from the whole path, so that scenarios of one name in two folders differ.
pub(super) fn file_stem(scenario: &Path) -> String {
    let path = display_path(&scenario.with_extension(""));
    let name = path.trim_start_matches(['.', '/', '_']).replace('/', "__");
    if name.len() <= MAX_NAME_BYTES {
        return name;
    }
    let mut hasher = DefaultHasher::new();
    path.hash(&mut hasher);
    format!(
        "{:08x}-{}",
        hasher.finish() as u32,
        &name[name.ceil_char_boundary(name.len() - MAX_NAME_BYTES)..]
    )
}

/// Returns whether the steps that a session has logged would fail again in this way.
pub(super) fn can_repeat(failure: &Failure, session: &Session) -> bool {
    let is_of_steps = !matches!(
        failure.kind,
        FailureKind::BadInput
            | FailureKind::Search
            | FailureKind::TimeLimit
            | FailureKind::Snapshot
    );
    is_of_steps && !session.meter.is_verdict_only()
}

/// Writes a scenario of the steps before the search and those that it `found`, and returns its
/// path.
pub(super) fn write(
    found: Vec<Node>,
    session: &mut Session,
    scenario: &Scenario,
    name: &str,
    options: &Options,
) -> Result<PathBuf> {
    let folder = options
        .failures
        .clone()
        .unwrap_or_else(|| DEFAULT_FOLDER.into());
    std::fs::create_dir_all(&folder).map_err(|error| {
        Diagnostic::new(format!("cannot create {}: {error}", display_path(&folder)))
    })?;
    let path = folder.join(file_stem(&scenario.output_path()) + ".yaml");

    let source = &scenario.source;
    let mut keys = vec![
        ("name", Node::of_text(&format!("Replay of {name}"))),
        (
            "rig",
            write::relative_path(&folder, &session.bench.rig.path),
        ),
        ("seed", Node::of_text(&session.bench.seed.to_string())),
    ];
    if let Some(eeprom) = source.get("eeprom") {
        keys.push((
            "eeprom",
            write::relative_path(&folder, &eeprom.path("a path")?),
        ));
    }
    keys.extend(
        ["allow", "never", "budget"]
            .into_iter()
            .filter_map(|key| Some((key, source.get(key)?.clone()))),
    );

    let mut steps = [session.take_step_log(), found].concat();
    // A fault fails a run without any check, but a scenario that checks nothing is refused.
    let mut reader = StepReader::new(&session.bench.rig, &registry::STEPS, None);
    let checks = |step: &Node| reader.read(step).is_ok_and(|step| step.checks_something());
    if !steps.iter().any(checks) && keys.iter().all(|key| !matches!(key.0, "never" | "budget")) {
        keys.push(("never", write::step([("reset", "watchdog")])));
    }
    steps.retain(|step| step.get("wait").is_none_or(|wait| wait.summary() != "0s"));
    session.snapshots.copy_for(&path)?;
    let keys: Vec<_> = keys
        .iter()
        .map(|(key, value)| (*key, with_files_from(&folder, value)))
        .collect();
    let steps: Vec<_> = steps
        .iter()
        .map(|step| with_files_from(&folder, step))
        .collect();
    files::write(&path, &write::scenario(&keys, &steps))?;
    Ok(path)
}

/// Returns a value in which the paths of images, sent files and waveforms are relative to `folder`.
fn with_files_from(folder: &Path, node: &Node) -> Node {
    let entry = |Entry { name, value, .. }: &Entry| {
        let is_path = ["image", "screenshot", "file", "waveform"].contains(&&**name);
        match value.path("").ok().filter(|path| is_path && path.is_file()) {
            Some(path) => (name.clone(), write::relative_path(folder, &path)),
            None => (name.clone(), with_files_from(folder, value)),
        }
    };
    match &node.value {
        Value::Map(entries) => Node::of_entries(entries.iter().map(entry)),
        Value::List(items) => Node::of_list(items.iter().map(|item| with_files_from(folder, item))),
        _ => node.clone(),
    }
}

/// Returns the shell command that runs a replay.
pub(super) fn command(path: &Path, options: &Options) -> String {
    let quoted = |path: &Path| match display_path(path) {
        plain
            if plain
                .chars()
                .all(|letter| letter.is_alphanumeric() || "./-_".contains(letter)) =>
        {
            plain
        }
        other => format!("'{}'", other.replace('\'', r"'\''")),
    };
    let firmware = options.firmware.as_deref().map_or(String::new(), |file| {
        format!(" --firmware {}", quoted(file))
    });
    format!("avrig test {}{firmware}", quoted(path))
}
