//! Notices a build command that left its image as it was, although a source had changed.
//!
//! That is what `make` does when a rule lacks a header.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use avrig_config::dependencies::{Dependency, sources_in};
use avrig_config::files;
use serde::{Deserialize, Serialize};

use super::cache;

/// An image's state, and a hash of each source's contents when the image was last up to date.
#[derive(Serialize, Deserialize)]
struct Record {
    image: u64,
    sources: BTreeMap<PathBuf, u64>,
}

/// Returns a source that has changed since `image` was written, after a build that succeeded.
///
/// `before` is the image's fingerprint before that build. Contents are compared with those in the
/// file `record`, and for an image that is not recorded there, dates are.
pub(super) fn missed_source(
    image: &Path,
    before: u64,
    sources: impl Iterator<Item = PathBuf>,
    record: Option<&Path>,
) -> Option<PathBuf> {
    let now = Record {
        image: Dependency::Path(image.to_owned()).fingerprint(),
        sources: hash_contents(sources),
    };
    let last = record
        .and_then(|path| serde_json::from_slice::<Record>(&fs::read(path).ok()?).ok())
        .filter(|last| last.image == now.image);
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    let has_changed = |path: &&PathBuf| match &last {
        Some(last) => last.sources.get(*path) != now.sources.get(*path),
        None => now.image == before && modified(path) > modified(image),
    };
    let recorded = last.iter().flat_map(|last| last.sources.keys());
    let missed = now.sources.keys().chain(recorded).find(has_changed);
    if let (None, Some(path), Ok(json)) = (missed, record, serde_json::to_string(&now)) {
        _ = files::write(path, &json);
    }
    missed.cloned()
}

/// Hashes each file that is named, and the source code in each folder. A folder's other files, such
/// as notes and objects, give a build no reason to write its image.
fn hash_contents(sources: impl Iterator<Item = PathBuf>) -> BTreeMap<PathBuf, u64> {
    let files = sources.flat_map(|path| match path.is_dir() {
        true => sources_in(&path, true),
        false => vec![path],
    });
    files
        .filter(|file| file.is_file())
        .map(|file| (file.clone(), cache::hash(fs::read(file).ok())))
        .collect()
}
