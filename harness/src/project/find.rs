//! Finds the rig file or the Wokwi diagram that a folder belongs to.

use std::path::{Path, PathBuf};

use avrig_config::dependencies::Dependency;
use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::text::display_path;

use crate::wokwi;

/// The names that a rig file can have, the preferred one first.
pub(crate) const FILE_NAMES: [&str; 2] = ["avrig.yaml", "avrig.yml"];

/// Returns the rig file in `folder` itself, or else its Wokwi diagram.
pub(crate) fn in_folder(folder: &Path) -> Option<PathBuf> {
    first_of(folder, &FILE_NAMES).or_else(|| first_of(folder, &[wokwi::DIAGRAM]))
}

/// Finds the nearest rig file or Wokwi diagram at or above `folder`.
pub(crate) fn find(folder: &Path) -> Result<PathBuf> {
    nearest(folder, in_folder).ok_or_else(|| {
        Diagnostic::new(format!(
            "there is no avrig.yaml in or above {}",
            display_path(folder)
        ))
        .help("write one with `avrig init`, or name a rig with --rig")
    })
}

/// Finds the nearest Wokwi diagram at or above `folder`.
pub(crate) fn find_diagram(folder: &Path) -> Result<PathBuf> {
    nearest(folder, |folder| first_of(folder, &[wokwi::DIAGRAM])).ok_or_else(|| {
        Diagnostic::new(format!(
            "there is no diagram.json in or above {}, and a Wokwi scenario needs one",
            display_path(folder)
        ))
        .help("name one with --rig; a scenario of avrig's own has no `version`")
    })
}

fn nearest(folder: &Path, look_in: fn(&Path) -> Option<PathBuf>) -> Option<PathBuf> {
    let absolute = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    absolute.ancestors().find_map(look_in)
}

/// Returns the first of `names` that exists in `folder`. Each that is tried is noted for `--watch`.
fn first_of(folder: &Path, names: &[&str]) -> Option<PathBuf> {
    let exists = |path: &PathBuf| {
        Dependency::Path(path.clone()).note();
        path.exists()
    };
    names.iter().map(|name| folder.join(name)).find(exists)
}
