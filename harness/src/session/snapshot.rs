//! The `snapshot` step, on insta's files but without its macros, which call cargo and panic.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use avrig_config::diagnostic::{Diagnostic, Place, Result};
use avrig_config::files;
use avrig_config::text::{display_path, printable};

use super::{FreshInput, Judged, Session};
use crate::parts::{Glyph, Grid};
use crate::verdict::{Comparison, Drawing, Failure};

/// One scenario's snapshot files.
#[derive(Default)]
pub(crate) struct Snapshots {
    scenario: PathBuf,
    /// Whether to accept what is seen.
    update: bool,
    /// What each name has shown in this run.
    taken: HashMap<String, String>,
    pub updated: Vec<PathBuf>,
    /// The first that differed. The scenario runs on, so that one run offers all for review.
    pub mismatch: Option<Box<Failure>>,
}

impl Snapshots {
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

    fn path(&self, name: &str, extension: &str) -> PathBuf {
        let stem = self
            .scenario
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        files::folder_of(&self.scenario)
            .join("snapshots")
            .join(format!("{stem}__{name}.{extension}"))
    }

    fn write(&self, path: &Path, name: &str, picture: &str) -> Result<()> {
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

/// `None` if there is no such file.
fn read(path: &Path) -> Result<Option<String>> {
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

impl Session {
    pub(super) fn snapshot(
        &mut self,
        name: &str,
        parts: &[usize],
        place: Option<&Place>,
    ) -> Judged {
        if let Some(FreshInput::Press) = self.progress.fresh_input {
            let said =
                Diagnostic::new("a snapshot straight after a press shows what was there before it");
            return Err(said
                .help("first `expect` what the press changes, or `wait`")
                .into());
        }
        self.note_sight();
        let actual = self.picture(parts)?;
        if let Some(earlier) = self.snapshots.taken.insert(name.to_owned(), actual.clone()) {
            if earlier == actual {
                return Ok(());
            }
            let said = Diagnostic::new(format!(
                "the snapshot `{name}` differs from when this run last took it"
            ));
            return Err(self.snapshot_failure(
                said.help("give each picture a name of its own"),
                name,
                Some(&earlier),
                &actual,
            ));
        }

        let snapshots = &mut self.snapshots;
        let (path, pending) = (
            snapshots.path(name, "snap"),
            snapshots.path(name, "snap.new"),
        );
        let stored = read(&path).or_else(|error| {
            if snapshots.update {
                Ok(None)
            } else {
                Err(error)
            }
        })?;
        if stored.as_ref() == Some(&actual) || snapshots.update {
            if stored.as_ref() != Some(&actual) {
                snapshots.write(&path, name, &actual)?;
                snapshots.updated.push(path);
            }
            // Usually there is none.
            _ = std::fs::remove_file(pending);
            return Ok(());
        }

        let mut said = Diagnostic::new(match stored {
            Some(_) => format!("the snapshot `{name}` differs from {}", display_path(&path)),
            None => format!(
                "the snapshot `{name}` is missing: there is no {}",
                display_path(&path)
            ),
        });
        if let Err(error) = snapshots.write(&pending, name, &actual) {
            said = said.note(error.message());
        }
        let said = said.at(place).help("if the actual picture is right, accept it with `avrig test --update` or `cargo insta review`");
        let failure = self.snapshot_failure(said, name, stored.as_deref(), &actual);
        self.snapshots.mismatch.get_or_insert(failure);
        Ok(())
    }

    /// What these parts showed at the session's instant.
    pub fn picture(&mut self, shown: &[usize]) -> Judged<String> {
        let mut text = String::new();
        for &index in shown {
            self.await_hindsight(|bench| bench.parts.part(index).unknown_from(bench))?;
            let parts = &self.bench.parts;
            let picture = parts
                .part(index)
                .picture(parts, self.progress.instant)
                .unwrap_or_default();
            let separator = if picture.contains('\n') { '\n' } else { ' ' };
            text += &format!("{}:{separator}{}\n", parts.name(index), picture.trim_end());
        }
        Ok(text.trim_end().to_owned())
    }

    fn snapshot_failure(
        &self,
        said: Diagnostic,
        name: &str,
        expected: Option<&str>,
        actual: &str,
    ) -> Box<Failure> {
        let comparison = Comparison {
            title: name.to_owned(),
            expected: expected.map(|text| self.colour_in(text)),
            actual: self.colour_in(actual),
        };
        self.failure_with(said, self.progress.instant, vec![comparison])
    }

    /// Colours the lines below a grid's name by its legend.
    fn colour_in(&self, text: &str) -> Drawing {
        let parts = &self.bench.parts;
        let mut grid = None;
        let colour_line = |line: &str| {
            let heading = line.split_once(':').map(|(name, _)| name);
            if let Some(name) = heading {
                grid = parts
                    .all::<Grid>()
                    .find(|id| parts.name(id.index()) == name);
            }
            let legend = grid.filter(|_| heading.is_none()).map(|id| parts.get(id));
            let glyph = |letter| {
                legend
                    .and_then(|grid| grid.read_glyph(letter))
                    .unwrap_or(Glyph {
                        letter,
                        colour: None,
                    })
            };
            printable(line).chars().map(glyph).collect()
        };
        text.lines().map(colour_line).collect()
    }
}
