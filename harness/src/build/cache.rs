//! Remembers what each build was made from, so that it is repeated only when that has changed.
//!
//! Any doubt counts as a change: a missing or damaged record, an edit during the build, a new avrig.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use avrig_config::dependencies::Dependency;
use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::files;
use avrig_config::text::display_path;
use serde::{Deserialize, Serialize};

/// The time after its last build at which an entry is removed.
const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// The file that is locked during a build. It is written at the start, so its date is the build's.
const LOCK_FILE: &str = "lock";
const RECORD_FILE: &str = "record.json";
/// The environment variables that a shell changes by itself, and that therefore do not count.
const VOLATILE_VARIABLES: [&str; 4] = ["_", "PWD", "OLDPWD", "SHLVL"];

/// One build's folder in the cache. It is locked against other processes while this is held.
pub(super) struct CacheEntry {
    pub folder: PathBuf,
    lock: File,
}

/// What the last build was made from and what it made, with a hash of the state of each.
#[derive(Serialize, Deserialize)]
struct Record {
    settings: u64,
    inputs: Vec<(Dependency, u64)>,
    image: PathBuf,
    image_state: u64,
}

/// The image that a build made, and the inputs that it turned out to have.
pub(super) struct BuildOutput {
    pub image: PathBuf,
    /// The inputs, or `None` if they could not be found out.
    pub inputs: Option<Vec<Dependency>>,
}

impl CacheEntry {
    /// Opens or creates the entry for `key`, and waits for its lock.
    pub fn open(key: impl Hash) -> Result<Self> {
        let cache = std::env::var_os("XDG_CACHE_HOME")
            .map(PathBuf::from)
            .filter(|path| path.is_absolute())
            .or_else(|| Some(std::env::home_dir()?.join(".cache")))
            .unwrap_or_default();
        let folder = cache.join(format!("avrig/{:016x}", hash(key)));
        let open = || -> io::Result<Self> {
            fs::create_dir_all(&folder)?;
            let lock = File::options()
                .create(true)
                .append(true)
                .open(folder.join(LOCK_FILE))?;
            lock.lock()?;
            let folder = folder.canonicalize()?;
            Ok(Self { folder, lock })
        };
        open().map_err(|error| unwritable(&folder, &error))
    }

    /// Returns the image's path. It calls `build` first, unless `settings`, the `known` inputs and
    /// those that the last build found are all unchanged.
    pub fn image(
        &self,
        settings: impl Hash,
        known: Vec<Dependency>,
        build: impl FnOnce() -> Result<BuildOutput>,
    ) -> Result<PathBuf> {
        let settings = hash((env!("CARGO_PKG_VERSION"), settings));
        let mut inputs: Vec<_> = known.into_iter().map(fingerprint).collect();
        let path = self.folder.join(RECORD_FILE);
        let last = fs::read(&path)
            .ok()
            .and_then(|json| serde_json::from_slice::<Record>(&json).ok());
        if let Some(last) = last {
            let found = last.inputs.iter().skip(inputs.len());
            let found: Vec<_> = found.map(|(input, _)| fingerprint(input.clone())).collect();
            if last.settings == settings
                && last.inputs.iter().eq(inputs.iter().chain(&found))
                && last.image_state == Dependency::Path(last.image.clone()).fingerprint()
            {
                return Ok(last.image);
            }
        }

        _ = fs::remove_file(&path);
        let is_marked = self
            .lock
            .set_len(0)
            .and_then(|()| (&self.lock).write_all(b"\n"))
            .is_ok();
        self.evict_old_builds();
        let BuildOutput {
            image,
            inputs: found,
        } = build()?;
        let Some(mut found) = found else {
            return Ok(image);
        };
        found.sort();
        found.dedup();
        inputs.extend(found.iter().cloned().map(fingerprint));
        let start = self.folder.join(LOCK_FILE);
        if is_marked && !found.iter().any(|input| input.is_newer_than(&start)) {
            let record = Record {
                settings,
                inputs,
                image_state: Dependency::Path(image.clone()).fingerprint(),
                image: image.clone(),
            };
            // Without a record the next run builds again, which is slower but right.
            if let Ok(json) = serde_json::to_string(&record) {
                _ = files::write(&path, &json);
            }
        }
        Ok(image)
    }

    fn evict_old_builds(&self) {
        let entries = files::folder_of(&self.folder).read_dir();
        for entry in entries.into_iter().flatten().flatten() {
            let built = fs::metadata(entry.path().join(LOCK_FILE)).and_then(|lock| lock.modified());
            let is_old = built.is_ok_and(|built| built.elapsed().is_ok_and(|age| age > MAX_AGE));
            if is_old && entry.path() != self.folder {
                _ = fs::remove_dir_all(entry.path());
            }
        }
    }
}

/// Pairs an input with a hash of its state, and notes it for `--watch`.
fn fingerprint(input: Dependency) -> (Dependency, u64) {
    input.clone().note();
    let state = input.fingerprint();
    (input, state)
}

/// Hashes a value, alike in every run.
pub(super) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Returns the environment variables whose names start with `prefix`, for hashing.
pub(super) fn environment(prefix: &str) -> impl Hash + use<> {
    let mut variables: Vec<_> = std::env::vars_os().collect();
    variables.retain(|(name, _)| {
        let name = name.to_string_lossy();
        name.starts_with(prefix) && !VOLATILE_VARIABLES.contains(&&*name)
    });
    variables.sort();
    variables
}

/// Makes the error for a folder of the cache that cannot be written to.
pub(super) fn unwritable(folder: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot build in {}: {error}", display_path(folder)))
        .help("set XDG_CACHE_HOME to a folder that can be written to")
}

/// Makes a path absolute and resolves its links, so that it means the same from any working
/// directory.
pub(super) fn absolute(path: &Path) -> PathBuf {
    path.canonicalize()
        .or_else(|_| std::path::absolute(path))
        .unwrap_or_else(|_| path.to_owned())
}
