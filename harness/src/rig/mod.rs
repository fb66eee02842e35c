//! The rig file: which chip, which firmware, and what is wired to it.

mod build;
mod firmware;
mod target;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::inputs::Input;
use avrig_config::text::display_path;
use avrig_config::yaml;
use avrig_config::yaml::Node;
pub(crate) use build::{is_sketch, sketch_in};
pub(crate) use firmware::{Built, Firmware, check_format, read_firmware};
pub(crate) use target::Target;

use crate::bench::Nets;
use crate::parts::Parts;
use crate::wokwi::{self, Circuit};

pub(crate) const KEYS: [&str; 4] = ["target", "clock", "firmware", "parts"];
pub(crate) const FILE_NAMES: [&str; 2] = ["avrig.yaml", "avrig.yml"];

/// A rig whose every pin exists on its target, and whose every part is wired.
#[derive(Clone)]
pub(crate) struct Rig {
    pub path: PathBuf,
    pub target: Target,
    firmware: Option<Firmware>,
    /// Parts and nets as they are before power-on.
    pub parts: Parts,
    pub nets: Nets,
    /// The Wokwi diagram that it was made from.
    pub circuit: Option<Arc<Circuit>>,
}

impl Rig {
    pub fn load(path: &Path) -> Result<Self> {
        match wokwi::is_diagram(path) {
            true => wokwi::load_rig(path),
            false => Self::read(&yaml::load(path, "the rig")?, path),
        }
    }

    pub fn with_diagram(self, circuit: Circuit, firmware: Option<Firmware>) -> Self {
        let circuit = Some(Arc::new(circuit));
        Self {
            circuit,
            firmware,
            ..self
        }
    }

    pub fn read(root: &Node, path: &Path) -> Result<Self> {
        let fields = root.fields("a rig", &KEYS)?;
        let target = Target::read(fields.require("target")?, fields.get("clock"))?;
        let firmware = fields.read("firmware", Firmware::read)?;
        let mut nets = Nets::default();
        let parts = match fields.get("parts") {
            Some(parts) if !parts.is_empty() => Parts::read(parts, &target, &mut nets)?,
            _ => Parts::default(),
        };
        let path = path.to_owned();
        Ok(Self {
            path,
            target,
            firmware,
            parts,
            nets,
            circuit: None,
        })
    }

    /// A chip with nothing wired to it, and no firmware of its own.
    pub fn bare(target: Target) -> Self {
        Self {
            path: PathBuf::new(),
            target,
            firmware: None,
            parts: Parts::default(),
            nets: Nets::default(),
            circuit: None,
        }
    }

    pub fn in_folder(folder: &Path) -> Option<PathBuf> {
        first_of(folder, &FILE_NAMES).or_else(|| first_of(folder, &[wokwi::DIAGRAM]))
    }

    /// The nearest rig file at or above `folder`.
    pub fn find(folder: &Path) -> Result<PathBuf> {
        nearest(folder, Self::in_folder).ok_or_else(|| {
            Diagnostic::new(format!(
                "there is no avrig.yaml in or above {}",
                display_path(folder)
            ))
            .help("write one with `avrig init`, or name a rig with --rig")
        })
    }

    /// The nearest Wokwi diagram at or above `folder`.
    pub fn find_diagram(folder: &Path) -> Result<PathBuf> {
        nearest(folder, |folder| first_of(folder, &[wokwi::DIAGRAM])).ok_or_else(|| {
            Diagnostic::new(format!(
                "there is no diagram.json in or above {}, and a Wokwi scenario needs one",
                display_path(folder)
            ))
            .help("name one with --rig; a scenario of avrig's own has no `version`")
        })
    }

    /// Builds the firmware if it has a recipe, and reads it. `replacement` stands in for the rig's.
    pub fn build_firmware(&self, replacement: Option<&Path>) -> Result<Built> {
        let firmware = match (&self.firmware, replacement) {
            (Some(own), Some(path)) => Some(own.replaced_by(path)),
            (own, _) => replacement.map(Firmware::at).or_else(|| own.clone()),
        };
        let firmware = firmware.ok_or_else(|| {
            Diagnostic::new(format!("{} names no firmware", display_path(&self.path))).help(
                match self.circuit {
                    Some(_) => "put a wokwi.toml or a sketch beside it, or pass --firmware",
                    None => "add `firmware: path/to/app.elf`, or pass --firmware",
                },
            )
        })?;
        // Tests in separate processes may all ask for the same build. Where files cannot be
        // locked, they are left to the build tool.
        let _lock = std::fs::File::open(&self.path).and_then(|file| file.lock().map(|()| file));
        firmware.build(&self.target)
    }
}

fn nearest(folder: &Path, look_in: fn(&Path) -> Option<PathBuf>) -> Option<PathBuf> {
    let absolute = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    absolute.ancestors().find_map(look_in)
}

fn first_of(folder: &Path, names: &[&str]) -> Option<PathBuf> {
    let exists = |path: &PathBuf| {
        Input::Path(path.clone()).note();
        path.exists()
    };
    names.iter().map(|name| folder.join(name)).find(exists)
}
