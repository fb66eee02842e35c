//! Reads and writes what Unix keeps about a file besides its contents.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::{fs, io};

use atomic_write_file::AtomicWriteFile;
use atomic_write_file::unix::OpenOptionsExt;

/// The metadata that shows whether a file has changed.
///
/// A copy or an archive can bring back an old `mtime`, but nothing can set `ctime`.
#[derive(Hash)]
pub(crate) struct FileStamp {
    inode: u64,
    size: u64,
    pub mtime: (i64, i64),
    pub ctime: (i64, i64),
}

/// Returns the stamp of a file or a folder, if it exists.
pub(crate) fn stamp(path: &Path) -> Option<FileStamp> {
    let metadata = fs::metadata(path).ok()?;
    Some(FileStamp {
        inode: metadata.ino(),
        size: metadata.size(),
        mtime: (metadata.mtime(), metadata.mtime_nsec()),
        ctime: (metadata.ctime(), metadata.ctime_nsec()),
    })
}

/// Returns whether a path is a link such as `/dev/stdout`, which is a stream even when it leads to a
/// file.
pub(crate) fn is_stream_link(path: &Path) -> bool {
    path.is_symlink() && (path.starts_with("/dev") || path.starts_with("/proc"))
}

/// Opens a file that will replace the one at `path`, with the same mode where that can be set.
pub(crate) fn open_replacement(path: &Path) -> io::Result<AtomicWriteFile> {
    // The library would fail where the owner or the mode cannot be copied, as in a container.
    let file = AtomicWriteFile::options()
        .preserve_owner(false)
        .preserve_mode(false)
        .open(path)?;
    if let Ok(existing) = fs::metadata(path) {
        _ = file.set_permissions(existing.permissions());
    }
    Ok(file)
}
