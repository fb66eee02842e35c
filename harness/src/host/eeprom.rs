//! Keeps the EEPROM in a file, without losing what the file has held.
//!
//! The file is locked, so that no second avrig writes over it. Going back in time leaves it alone, and
//! it is copied before the firmware's next write replaces what was undone.

use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::files::{self, Output};
use avrig_config::text::display_path;
use avrig_engine::bench::Bench;
use avrig_engine::scenario::read_eeprom_file;
use avrig_sim::Image;

/// A locked file that follows a bench's EEPROM.
pub(crate) struct EepromFile {
    path: PathBuf,
    /// The open file, which holds the lock.
    _lock: File,
    /// What the file holds.
    saved: Vec<u8>,
    /// What the EEPROM held when it was last looked at.
    seen: Vec<u8>,
}

impl EepromFile {
    /// Loads a bench's EEPROM from a file, or creates that file, and locks it.
    pub fn open(path: &Path, bench: &mut Bench) -> Result<Self> {
        let lock = if path.exists() {
            bench.load_eeprom(&read_eeprom_file(path, &bench.rig)?);
            File::open(path).and_then(lock)
        } else {
            write_locked(path, &bench.eeprom())
        };
        let lock = lock.map_err(|error| match error.kind() {
            io::ErrorKind::WouldBlock => Diagnostic::new(format!(
                "another avrig keeps its EEPROM in {}",
                display_path(path)
            ))
            .help("end that one, or give this one another file"),
            _ => files::unwritable(path, &error),
        })?;
        Ok(Self {
            path: path.to_owned(),
            _lock: lock,
            saved: bench.eeprom(),
            seen: bench.eeprom(),
        })
    }

    /// Gives a bench that is at power-on what the file holds, as far as that fits.
    pub fn load_into(&mut self, bench: &mut Bench) {
        bench.load_eeprom(&self.saved[..self.saved.len().min(bench.eeprom().len())]);
        self.seen = bench.eeprom();
    }

    /// Notes that the bench has gone back in time. Returns a notice if that has undone a write.
    pub fn note_rewind(&mut self, bench: &Bench) -> Option<String> {
        self.seen = bench.eeprom();
        let name = display_path(&self.path);
        (self.seen != self.saved).then(|| {
            format!("Going back undid writes to the EEPROM. {name} still has them, and Start over loads it.")
        })
    }

    /// Saves the EEPROM if the firmware has changed it. Returns a notice if a copy had to be made first.
    pub fn save(&mut self, bench: &Bench) -> Result<Option<String>> {
        let bytes = bench.eeprom();
        if bytes == self.seen {
            return Ok(None);
        }
        let was_undone = std::mem::replace(&mut self.seen, bytes) != self.saved;
        let notice = was_undone.then(|| self.copy()).transpose()?;
        self._lock = write_locked(&self.path, &self.seen)
            .map_err(|error| files::unwritable(&self.path, &error))?;
        self.saved.clone_from(&self.seen);
        Ok(notice)
    }

    /// Writes what the file holds to a new file beside it, and says so.
    fn copy(&self) -> Result<String> {
        let mut names = (1..).map(|number| self.path.with_added_extension(format!("{number}.bak")));
        let copy = names.find(|name| !name.exists()).unwrap_or_default();
        files::write(&copy, &Image::eeprom_to_hex(&self.saved))?;
        let [name, copy] = [&self.path, &copy].map(|path| display_path(path));
        Ok(format!(
            "The firmware has written to {name} anew. What it held before is in {copy}."
        ))
    }
}

/// Locks a file. Where files cannot be locked, it goes without.
fn lock(file: File) -> io::Result<File> {
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(io::ErrorKind::WouldBlock.into()),
        _ => Ok(file),
    }
}

/// Replaces a file in one step, with one that is already locked.
fn write_locked(path: &Path, bytes: &[u8]) -> io::Result<File> {
    let output = Output::create(path)?;
    let mut file = lock(output.file().try_clone()?)?;
    file.write_all(Image::eeprom_to_hex(bytes).as_bytes())?;
    output.commit()?;
    Ok(file)
}
