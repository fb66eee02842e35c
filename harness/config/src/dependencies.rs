//! Tracks the files that a result depends on, and detects changes to them. Builds and `--watch`
//! both use it.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use crate::unix::file::stamp;

const SOURCE_EXTENSIONS: [&str; 21] = [
    "ino", "pde", "c", "cc", "cpp", "cxx", "s", "asm", "h", "hh", "hpp", "tpp", "ipp", "inc", "rs",
    "ld", "mk", "cmake", "toml", "ini", "zig",
];
const SOURCE_NAMES: [&str; 4] = ["makefile", "cmakelists.txt", "sketch.yaml", "sketch.yml"];

/// Something on disk that a result depends on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Dependency {
    /// A file, or a folder's list of names. It need not exist.
    Path(PathBuf),
    /// A file, or all files below a folder.
    Tree(PathBuf),
    /// The names and contents of the source files in a folder.
    Sources(PathBuf),
    /// The names and contents of the source files in a folder and its subfolders.
    SourceTree(PathBuf),
}

/// Dependencies, each with its [state](Dependency::fingerprint) at the time when it was noted.
pub type Fingerprints = BTreeMap<Dependency, u64>;

/// The dependencies that have been noted so far, while [`track`] runs.
static TRACKED: Mutex<Option<Fingerprints>> = Mutex::new(None);

fn tracked() -> MutexGuard<'static, Option<Fingerprints>> {
    TRACKED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work`, and returns every dependency that any thread noted meanwhile.
pub fn track(work: impl FnOnce()) -> Fingerprints {
    *tracked() = Some(Fingerprints::new());
    work();
    tracked().take().unwrap_or_default()
}

/// Returns the first dependency that is no longer as it was noted.
pub fn first_changed(states: &Fingerprints) -> Option<&Dependency> {
    let changed = states
        .iter()
        .find(|&(input, &state)| input.fingerprint() != state);
    changed.map(|(input, _)| input)
}

impl Dependency {
    /// Returns the path of the file or folder.
    pub fn path(&self) -> &Path {
        let (Self::Path(path) | Self::Tree(path) | Self::Sources(path) | Self::SourceTree(path)) =
            self;
        path
    }

    /// Records this dependency with its present state, if [`track`] is running.
    ///
    /// Call it before reading, so that an edit in between counts as a change.
    pub fn note(self) {
        if let Some(states) = &mut *tracked() {
            states.entry(self).or_insert_with_key(Self::fingerprint);
        }
    }

    /// Returns a hash that changes when the dependency does.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        match self {
            Self::Path(path) => stamp(path).hash(&mut hasher),
            Self::Tree(path) if !path.is_dir() => stamp(path).hash(&mut hasher),
            Self::Tree(folder) => {
                for file in files_in(folder, true) {
                    (stamp(&file), file).hash(&mut hasher);
                }
            }
            Self::Sources(folder) | Self::SourceTree(folder) => {
                for file in sources_in(folder, matches!(self, Self::SourceTree(_))) {
                    (fs::read(&file).ok(), file).hash(&mut hasher);
                }
            }
        }
        hasher.finish()
    }

    /// Returns whether the dependency changed after `marker` was last written to.
    pub fn is_newer_than(&self, marker: &Path) -> bool {
        let changed = |path: &Path| stamp(path).map(|stamp| stamp.ctime);
        let path = self.path();
        let latest = match self {
            Self::Path(_) => changed(path),
            _ if !path.is_dir() => changed(path),
            _ => files_in(path, true)
                .iter()
                .filter_map(|file| changed(file))
                .max(),
        };
        latest > stamp(marker).map(|marker| marker.mtime)
    }
}

/// Lists the source files among those that [`files_in`] finds.
pub fn sources_in(folder: &Path, recursive: bool) -> Vec<PathBuf> {
    let mut files = files_in(folder, recursive);
    files.retain(|file| is_source(file));
    files
}

/// Returns whether a file's name is that of source code or of a build script. Hidden files do not
/// count.
pub fn is_source(file: &Path) -> bool {
    let name = lower_case_name(file);
    let extension = name.rsplit_once('.').map_or("", |split| split.1);
    !name.starts_with('.')
        && (SOURCE_NAMES.contains(&&*name) || SOURCE_EXTENSIONS.contains(&extension))
}

/// Lists a folder's files in order of path, and with `recursive` those of its subfolders too.
///
/// Hidden folders, and those that tools write, are left out.
pub fn files_in(folder: &Path, recursive: bool) -> Vec<PathBuf> {
    let (mut files, mut folders) = (Vec::new(), vec![folder.to_owned()]);
    // Symbolic links can form a cycle.
    let mut visited = HashSet::new();
    while let Some(folder) = folders.pop() {
        if !visited.insert(folder.canonicalize().ok()) {
            continue;
        }
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let path = entry.path();
            if path.is_file() {
                files.push(path);
            } else if recursive && !is_skipped(&path) {
                folders.push(path);
            }
        }
    }
    files.sort();
    files
}

/// Returns whether a folder is hidden, or holds the output of a tool, which can be huge.
///
/// `target` is also a usual name for a folder of sources, so only Cargo's own is skipped.
fn is_skipped(folder: &Path) -> bool {
    match &*lower_case_name(folder) {
        "node_modules" | "avrig-failures" => true,
        "target" => {
            folder.with_file_name("Cargo.toml").exists() || folder.join("CACHEDIR.TAG").exists()
        }
        name => name.starts_with('.'),
    }
}

/// Returns the last component of a path in lower case.
pub fn lower_case_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().to_lowercase()
}
