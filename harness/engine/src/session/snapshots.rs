//! Reads and writes snapshots in insta's file format. Its macros are not used, since they call
//! cargo and panic.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::files;
use avrig_config::text::display_path;

use crate::verdict::Failure;

/// One scenario's snapshot files.
#[derive(Default)]
pub struct Snapshots {
    /// The scenario's file, beside which the `snapshots` folder lies.
    scenario: PathBuf,
    /// The stem of the files' names.
    stem: String,
    /// Whether a picture that differs replaces the stored one.
    pub(crate) update: bool,
    /// The picture that was taken under each name in this run.
    pub(crate) taken: HashMap<String, String>,
    /// The names of the pictures that `update` is to write once the scenario has passed.
    pub(crate) outdated: Vec<String>,
    /// The failure of the first snapshot that differed. The scenario runs on, so that one run
    /// offers all for review.
    pub mismatch: Option<Box<Failure>>,
}

impl Snapshots {
    /// Locates the snapshots of a scenario file. With `update`, those that differ or are missing
    /// do not fail, and [`Self::commit`] writes them.
    pub fn new(scenario: &Path, update: bool) -> Self {
        Self {
            scenario: scenario.to_owned(),
            update,
            ..Self::default()
        }
        .named_after(scenario)
    }

    /// Names the files after `path`, as those of one case among several are.
    pub fn named_after(self, path: &Path) -> Self {
        let stem = path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        Self { stem, ..self }
    }

    /// Ends a run under `update`. If it passed, this writes the pictures that differ and returns
    /// their files. Otherwise they are only left for review, since broken firmware may have drawn them.
    pub fn commit(&self, has_passed: bool) -> Result<Vec<PathBuf>> {
        let mut written = Vec::new();
        for name in &self.outdated {
            let (path, pending) = (self.path(name, "snap"), self.path(name, "snap.new"));
            self.write(
                if has_passed { &path } else { &pending },
                name,
                &self.taken[name],
            )?;
            if has_passed {
                _ = std::fs::remove_file(pending);
                written.push(path);
            }
        }
        Ok(written)
    }

    /// Returns whether `update` has any picture to write.
    pub fn has_updates(&self) -> bool {
        !self.outdated.is_empty()
    }

    /// Gives another scenario the snapshots that this one has taken so far.
    pub fn copy_for(&self, scenario: &Path) -> Result<()> {
        let other = Self::new(scenario, false);
        self.taken
            .iter()
            .try_for_each(|(name, picture)| other.write(&other.path(name, "snap"), name, picture))
    }

    pub(crate) fn path(&self, name: &str, extension: &str) -> PathBuf {
        files::folder_of(&self.scenario)
            .join("snapshots")
            .join(format!("{}__{name}.{extension}", self.stem))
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
