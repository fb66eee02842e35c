//! Keeps a chip's EEPROM in a file between runs.

use std::path::{Path, PathBuf};

use avrig_config::diagnostic::Result;
use avrig_config::files;
use avrig_engine::bench::Bench;
use avrig_engine::scenario::read_eeprom_file;
use avrig_sim::Image;

/// An Intel HEX file that follows a bench's EEPROM.
pub(crate) struct EepromFile {
    path: PathBuf,
    /// What the file holds.
    pub saved: Vec<u8>,
}

impl EepromFile {
    /// Loads the bench's EEPROM from the file. A missing file is created at once, so that a path
    /// which cannot be written is found before the run.
    pub fn open(path: &Path, bench: &mut Bench) -> Result<Self> {
        match path.exists() {
            true => bench.load_eeprom(&read_eeprom_file(path, &bench.rig)?),
            false => files::write(path, &Image::eeprom_to_hex(&bench.eeprom()))?,
        }
        Ok(Self {
            path: path.to_owned(),
            saved: bench.eeprom(),
        })
    }

    /// Writes the file if the EEPROM has changed since the last call.
    pub fn save(&mut self, bench: &Bench) -> Result<()> {
        let bytes = bench.eeprom();
        if bytes == self.saved {
            return Ok(());
        }
        self.saved = bytes;
        files::write(&self.path, &Image::eeprom_to_hex(&self.saved))
    }
}
