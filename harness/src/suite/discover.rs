//! Finds scenario files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::files;
use avrig_config::text::{decode, display_path};

use crate::project;

/// The folders that are not searched. They hold what tools write, and can be huge.
const SKIPPED_FOLDERS: [&str; 3] = ["target", "node_modules", "snapshots"];
/// The YAML files that arduino-cli keeps beside a sketch.
const ARDUINO_SETTINGS: [&str; 3] = ["sketch.yaml", "sketch.yml", "arduino-cli.yaml"];

/// Returns the folder to search when no path is given.
pub(crate) fn default_path() -> PathBuf {
    if Path::new("scenarios").is_dir() {
        "scenarios"
    } else {
        "."
    }
    .into()
}

/// Lists the scenario files at or below `paths`, each once: in the order of `paths`, and within a
/// folder by name.
pub(crate) fn scenario_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut walker = Walker::default();
    for path in paths {
        if path.is_dir() {
            walker.folder(path)?;
        } else if !path.exists() {
            let error = Diagnostic::new(format!("{} does not exist", display_path(path)));
            return Err(error.help("name a scenario file, or a folder of them"));
        } else if !is_support_file(path) {
            walker.file(path);
        }
    }
    Ok(walker.files)
}

/// A recursive walk through folders that collects scenario files.
#[derive(Default)]
struct Walker {
    files: Vec<PathBuf>,
    /// The canonical paths seen so far. Links can lead to the same path twice, or in a circle.
    visited: HashSet<PathBuf>,
}

impl Walker {
    fn is_new(&mut self, path: &Path) -> bool {
        self.visited
            .insert(path.canonicalize().unwrap_or_else(|_| path.to_owned()))
    }

    fn file(&mut self, path: &Path) {
        if self.is_new(path) {
            self.files.push(path.to_owned());
        }
    }

    fn folder(&mut self, folder: &Path) -> Result<()> {
        if !self.is_new(folder) {
            return Ok(());
        }
        let entries = folder
            .read_dir()
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut entries: Vec<PathBuf> = entries.map_err(|error| {
            Diagnostic::new(format!("cannot read {}: {error}", display_path(folder)))
        })?;
        entries.sort();
        for path in entries {
            let name = path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .to_lowercase();
            if name.starts_with('.') {
                continue;
            }
            if path.is_dir() {
                if !SKIPPED_FOLDERS.contains(&&*name) {
                    self.folder(&path)?;
                }
            } else if (name.ends_with(".yaml") || name.ends_with(".yml")) && !is_support_file(&path)
            {
                self.file(&path);
            }
        }
        Ok(())
    }
}

/// Returns whether a YAML file is no scenario, but a rig, steps to be included, or arduino-cli's
/// settings.
fn is_support_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('_')
        || project::FILE_NAMES.contains(&&*name)
        || (ARDUINO_SETTINGS.contains(&&*name) && !mentions_steps(path))
}

/// Returns whether a file contains the word `steps`, or cannot be read. This tells a scenario that
/// is named `sketch.yaml` from arduino-cli's settings.
fn mentions_steps(path: &Path) -> bool {
    let Ok(bytes) = files::read(path, "the file", files::MEBIBYTE) else {
        return true;
    };
    decode(&bytes).0.contains("steps")
}
