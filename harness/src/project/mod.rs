//! A rig together with the source of its firmware, from a rig file or from a Wokwi project.

mod find;
pub(crate) mod registry;

use std::path::Path;
use std::sync::Arc;

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::files::folder_of;
use avrig_config::text::display_path;
use avrig_config::warning::WarningSink;
use avrig_config::yaml::{self, Node};
use avrig_engine::rig::Rig;
use avrig_parts::board_options::Bootloader;
use avrig_parts::target::Target;
use avrig_parts::wokwi::Circuit;
use avrig_sim::Image;

pub(crate) use self::find::{FILE_NAMES, find, find_diagram, in_folder};
use crate::build::{self, BuiltFirmware, Firmware};
use crate::wokwi;

/// The keys of a rig file.
pub(crate) const KEYS: [&str; 10] = [
    "target",
    "clock",
    "supply",
    "bootloader",
    "fuses",
    "watch-crystal",
    "firmware",
    "allow",
    "help",
    "parts",
];

const MAX_HELP_CHARACTERS: usize = 2000;
const MAX_HELP_LINES: usize = 20;

/// A checked rig, and where its firmware comes from.
pub(crate) struct Project {
    pub rig: Arc<Rig>,
    /// The Wokwi diagram that the rig was made from, if any.
    pub circuit: Option<Circuit>,
    firmware: Option<Firmware>,
}

impl Project {
    /// Reads a rig file or a Wokwi diagram.
    pub fn load(path: &Path, warn: WarningSink<'_>) -> Result<Self> {
        Self::load_without(path, &[], warn)
    }

    /// Reads as [`Project::load`] does, but leaves out the parts of a diagram with these ids or types.
    pub fn load_without(path: &Path, without: &[String], warn: WarningSink<'_>) -> Result<Self> {
        if !wokwi::is_diagram(path) {
            if !without.is_empty() {
                let error = Diagnostic::new(format!(
                    "--without is for Wokwi's diagrams, and {} is none",
                    display_path(path)
                ));
                return Err(error.help("give the part `fault: unplugged` in the rig"));
            }
            return Self::read(&yaml::load(path, "the rig")?, path);
        }
        let models = registry::PARTS.iter().flat_map(|kind| kind.wokwi);
        let circuit = Circuit::load(path, models, without, warn)?;
        Ok(Self {
            rig: Self::read(&circuit.to_rig(warn)?, path)?.rig,
            circuit: Some(circuit),
            firmware: wokwi::firmware(folder_of(path))?,
        })
    }

    /// Reads the contents of the rig file at `path`.
    pub fn read(root: &Node, path: &Path) -> Result<Self> {
        let fields = root.fields("a rig", &KEYS)?;
        let mut target = Target::read(fields.require("target")?, fields.get("clock"))?;
        target.options.read(&fields, target.device)?;
        let firmware = fields.read("firmware", Firmware::read)?;
        let mut rig = Rig::read(path, target, fields.get("parts"), &registry::PARTS)?;
        rig.allowed = rig.read_allowed(fields.get("allow"))?;
        rig.help = fields.read("help", |node| {
            node.prose("a rig's help", MAX_HELP_CHARACTERS, MAX_HELP_LINES)
        })?;
        Ok(Self {
            firmware,
            rig: Arc::new(rig),
            circuit: None,
        })
    }

    /// Makes a project of a chip with nothing wired to it, and no firmware of its own.
    pub fn bare(target: Target) -> Self {
        Self {
            rig: Arc::new(Rig::bare(target)),
            circuit: None,
            firmware: None,
        }
    }

    /// Returns what the board's flash holds: the firmware, or only the bootloader if the rig has one and
    /// no firmware is named.
    pub fn flash(&self, replacement: Option<&Path>, warn: WarningSink<'_>) -> Result<Image> {
        let target = &self.rig.target;
        match (&self.firmware, replacement, &target.options.bootloader) {
            (None, None, Bootloader::File(_)) => build::bootloader_alone(target),
            _ => Ok(self.build_firmware(replacement, warn)?.image),
        }
    }

    /// Builds the firmware if it is stale, and reads it. `replacement` stands in for the rig's own.
    pub fn build_firmware(
        &self,
        replacement: Option<&Path>,
        warn: WarningSink<'_>,
    ) -> Result<BuiltFirmware> {
        let firmware = match (&self.firmware, replacement) {
            (Some(own), Some(path)) => Some(own.replaced_by(path)),
            (own, _) => replacement.map(Firmware::at).or_else(|| own.clone()),
        };
        let firmware = firmware.ok_or_else(|| {
            Diagnostic::new(format!(
                "{} names no firmware",
                display_path(&self.rig.path)
            ))
            .help(match self.circuit {
                Some(_) => "put a wokwi.toml or a sketch beside it, or pass --firmware",
                None => "add `firmware: path/to/app.elf`, or pass --firmware",
            })
        })?;
        // Tests in separate processes may all ask for the same build, so the rig file serves as a
        // lock. Where files cannot be locked, the build tool has to cope.
        let _lock = std::fs::File::open(&self.rig.path).and_then(|file| file.lock().map(|()| file));
        firmware.build(&self.rig.target, &|warning| {
            if !self.rig.allowed.covers(warning.kind, None) {
                warn(warning);
            }
        })
    }
}
