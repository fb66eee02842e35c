//! Reads files up to a size limit, and writes them atomically.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::dependencies::Dependency;
use crate::diagnostic::{Diagnostic, Result};
use crate::text::display_path;
use crate::unix::file::{is_stream_link, open_replacement};

/// The number of bytes in one MiB.
pub const MEBIBYTE: u64 = 1 << 20;

/// Reads a regular file of at most `limit` bytes, and notes it as a [`Dependency`].
///
/// `what` names the file's role in a message, as in "the firmware".
pub fn read(path: &Path, what: &str, limit: u64) -> Result<Vec<u8>> {
    check(path, what, limit)?;
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(path, what, &error))?;
    // Some files have more than their size says.
    check_size(path, what, bytes.len() as u64, limit).map(|()| bytes)
}

/// Refuses a path that [`read`] would refuse, without reading the file, and notes it as a [`Dependency`].
pub fn check(path: &Path, what: &str, limit: u64) -> Result<()> {
    Dependency::Path(path.to_owned()).note();
    let metadata = fs::metadata(path).map_err(|error| unreadable(path, what, &error))?;
    // Opening a pipe would wait for ever.
    if !metadata.is_file() {
        return Err(refusal(path, what, "is not a file").help("give the path of a file"));
    }
    check_size(path, what, metadata.len(), limit)
}

fn check_size(path: &Path, what: &str, size: u64, limit: u64) -> Result<()> {
    match size > limit {
        true => Err(refusal(
            path,
            what,
            &format!("is larger than {} MiB", limit / MEBIBYTE),
        )
        .help("check that this is the right file")),
        false => Ok(()),
    }
}

fn unreadable(path: &Path, what: &str, error: &io::Error) -> Diagnostic {
    match error.kind() {
        io::ErrorKind::NotFound => refusal(path, what, "does not exist").help("check the path"),
        _ => refusal(path, what, &format!("cannot be read: {error}")),
    }
}

fn refusal(path: &Path, what: &str, why: &str) -> Diagnostic {
    Diagnostic::new(format!("{what} {} {why}", display_path(path)))
}

/// Writes a file whole or not at all, and creates its folder.
pub fn write(path: &Path, contents: &str) -> Result<()> {
    let write = || {
        let output = Output::create(path)?;
        output.file().write_all(contents.as_bytes())?;
        output.commit()
    };
    write().map_err(|error| unwritable(path, &error))
}

/// Explains why a file could not be written.
pub fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    let help = match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "make room on the disk",
        _ => "choose a place that can be written to",
    };
    Diagnostic::new(format!("cannot write {}: {error}", display_path(path))).help(help)
}

/// Returns the folder that holds a file, or `.` for a bare name. Relative paths in the file start
/// from there.
pub fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    }
}

/// A file that is being written. A regular file stays as it was until [`Output::commit`], and a
/// writer that is killed leaves nothing behind.
pub enum Output {
    /// A regular file, which is replaced in one step.
    Atomic(AtomicWriteFile),
    /// A pipe or a device, which is written through.
    Stream(File),
}

impl Output {
    /// Opens `path` for writing, and creates its folder.
    pub fn create(path: &Path) -> io::Result<Self> {
        if is_stream_link(path) || fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
            return File::options().append(true).open(path).map(Self::Stream);
        }
        // A link stays a link, even to a file that is not there yet.
        let path = path.canonicalize().unwrap_or_else(|_| {
            fs::read_link(path).map_or_else(|_| path.to_owned(), |to| folder_of(path).join(to))
        });
        fs::create_dir_all(folder_of(&path))?;
        open_replacement(&path).map(Self::Atomic)
    }

    /// Puts the finished file in its place.
    pub fn commit(self) -> io::Result<()> {
        match self {
            Self::Atomic(file) => file.commit(),
            Self::Stream(_) => Ok(()),
        }
    }

    /// Returns the open file.
    pub fn file(&self) -> &File {
        match self {
            Self::Atomic(file) => file.as_file(),
            Self::Stream(file) => file,
        }
    }
}
