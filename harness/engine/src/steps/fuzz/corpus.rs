//! Keeps the inputs that reached something new in a folder, for the next search to begin with.

use std::path::Path;

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::files;
use avrig_config::text::display_path;
use avrig_config::yaml::{self, Node};

use super::events::{self, Event};
use super::inputs::Input;
use crate::write;

/// Reads a folder, which need not exist. A YAML file holds steps, and any other file bytes for the first
/// serial input. Steps for other inputs are passed over.
pub(super) fn read(folder: &Path, inputs: &[Input]) -> Result<Vec<Vec<Event>>> {
    let listed = folder
        .read_dir()
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<std::path::PathBuf> = match listed {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
        listed => listed.map_err(|error| {
            Diagnostic::new(format!(
                "the corpus {} cannot be read: {error}",
                display_path(folder)
            ))
            .help("give the path of a folder")
        })?,
    };
    let is_hidden = |path: &Path| {
        path.file_name()
            .is_some_and(|name| name.to_string_lossy().starts_with('.'))
    };
    paths.retain(|path| path.is_file() && !is_hidden(path));
    paths.sort();
    let mut all = Vec::new();
    for path in paths {
        if path
            .extension()
            .is_some_and(|extension| extension == "yaml")
        {
            let root = yaml::load(&path, "the corpus's file")?;
            let steps = root.get("steps").unwrap_or(&root).list("steps")?.iter();
            all.push(
                steps
                    .filter_map(|step| events::from_step(step, inputs))
                    .flatten()
                    .collect(),
            );
        } else if let Some(input) = inputs.iter().position(Input::is_serial) {
            let bytes = files::read(&path, "the corpus's file", files::MEBIBYTE)?;
            all.push(events::sending(input, &bytes));
            // A log of many lines is longer than an input may be.
            if bytes.is_ascii() {
                let lines = bytes.split_inclusive(|&byte| byte == b'\n');
                all.extend(
                    lines
                        .take(MAX_LINES)
                        .map(|line| events::sending(input, line)),
                );
            }
        }
    }
    all.sort_by_key(Vec::len);
    Ok(all)
}

/// The most lines of one file that are tried by themselves.
const MAX_LINES: usize = 200;

/// Adds an input to a folder. Its name starts with `_`, so that it is not taken for a scenario.
pub(super) fn add(folder: &Path, steps: &[Node]) -> Result<()> {
    let text = write::scenario(&[], steps);
    // This is FNV-1a, which unlike the standard library's hash stays the same between releases.
    let hash = text.bytes().fold(0xCBF2_9CE4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3)
    });
    let path = folder.join(format!("_{hash:016x}.yaml"));
    match path.exists() {
        true => Ok(()),
        false => files::write(&path, &text),
    }
}
