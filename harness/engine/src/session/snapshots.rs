//! Reads and writes snapshots in insta's file format. Its macros are not used, since they call
//! cargo and panic.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::files;
use avrig_config::text::display_path;

use super::{Session, StepResult};
use crate::verdict::Failure;

/// One scenario's snapshot files.
#[derive(Default)]
pub struct Snapshots {
    /// The scenario's file, beside which the `snapshots` folder lies.
    scenario: PathBuf,
    /// Whether a picture that differs replaces the stored one.
    pub(crate) update: bool,
    /// The picture that was taken under each name in this run.
    pub(crate) taken: HashMap<String, String>,
    /// The files that were written because of `update`.
    pub updated: Vec<PathBuf>,
    /// The failure of the first snapshot that differed. The scenario runs on, so that one run
    /// offers all for review.
    pub mismatch: Option<Box<Failure>>,
}

impl Snapshots {
    /// Locates the snapshots of a scenario file. With `update`, those that differ or are missing
    /// are written, and do not fail.
    pub fn new(scenario: &Path, update: bool) -> Self {
        let scenario = scenario.to_owned();
        Self {
            scenario,
            update,
            ..Self::default()
        }
    }

    /// Gives another scenario the snapshots that this one has taken so far.
    pub fn copy_for(&self, scenario: &Path) -> Result<()> {
        let other = Self::new(scenario, false);
        self.taken
            .iter()
            .try_for_each(|(name, picture)| other.write(&other.path(name, "snap"), name, picture))
    }

    pub(crate) fn path(&self, name: &str, extension: &str) -> PathBuf {
        let stem = self
            .scenario
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        files::folder_of(&self.scenario)
            .join("snapshots")
            .join(format!("{stem}__{name}.{extension}"))
    }

    /// Reads the picture in a snapshot file, or returns `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<String>> {
        if !path.exists() {
            return Ok(None);
        }
        // insta takes a file with no header for one of its oldest format, and prints a warning.
        let has_header = files::read(path, "the snapshot", files::MEBIBYTE)?.starts_with(b"---");
        let snapshot = has_header
            .then(|| insta::Snapshot::from_file(path).ok())
            .flatten();
        match snapshot.as_ref().and_then(insta::Snapshot::as_text) {
            Some(text) => Ok(Some(text.to_string())),
            None => Err(
                Diagnostic::new(format!("{} is not a snapshot file", display_path(path)))
                    .help("restore it, or write it anew with `avrig test --update`"),
            ),
        }
    }

    /// Writes a snapshot file, with a header that names the scenario and the snapshot.
    pub fn write(&self, path: &Path, name: &str, picture: &str) -> Result<()> {
        let source = self
            .scenario
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        // A JSON string is a YAML one too.
        let [source, name] = [&*source, name].map(serde_json::Value::from);
        files::write(
            path,
            &format!("---\nsource: {source}\nexpression: {name}\n---\n{picture}\n"),
        )
    }
}

impl Session {
    /// Returns as text what the parts with these indices showed at the session's instant.
    pub fn picture(&mut self, shown: &[usize]) -> StepResult<String> {
        let mut text = String::new();
        for &index in shown {
            self.await_known(|bench| bench.parts.part(index).unknown_from(bench.view()))?;
            let parts = &self.bench.parts;
            let picture = parts
                .part(index)
                .picture(parts, self.state.instant)
                .unwrap_or_default();
            let separator = if picture.contains('\n') { '\n' } else { ' ' };
            text += &format!("{}:{separator}{}\n", parts.name(index), picture.trim_end());
        }
        Ok(text.trim_end().to_owned())
    }
}
