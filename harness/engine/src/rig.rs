//! Describes a chip with its parts wired to it, as they are before power-on.

use std::path::{Path, PathBuf};

use avrig_config::allow::Allowed;
use avrig_config::diagnostic::Result;
use avrig_config::yaml::Node;
use avrig_parts::builtin::SerialDevice;
use avrig_parts::nets::Nets;
use avrig_parts::target::Target;
use avrig_parts::{Kind, PartId, Parts, View};
use avrig_sim::Instant;

/// A rig whose every pin exists on its target, and whose every part is wired.
#[derive(Clone)]
pub struct Rig {
    /// The file that it was read from.
    pub path: PathBuf,
    /// The board or the chip.
    pub target: Target,
    /// The parts as they are before power-on.
    pub parts: Parts,
    /// The nets as they are before power-on.
    pub nets: Nets,
    /// The warnings that are accepted in every run on it.
    pub allowed: Allowed,
    /// The lines that the live page shows above the board.
    pub help: Option<String>,
}

impl Rig {
    /// Wires up the value of a rig file's `parts`, each of which must be of one of these kinds.
    pub fn read(
        path: &Path,
        target: Target,
        parts: Option<&Node>,
        kinds: &[&'static Kind],
    ) -> Result<Self> {
        let mut rig = Self {
            path: path.to_owned(),
            ..Self::bare(target)
        };
        if let Some(parts) = parts.filter(|parts| !parts.is_empty()) {
            rig.parts = Parts::read(parts, kinds, &rig.target, &mut rig.nets)?;
        }
        Ok(rig)
    }

    /// Reads the value of `allow` in a rig or a scenario, if there is one.
    pub fn read_allowed(&self, value: Option<&Node>) -> Result<Allowed> {
        Allowed::read(value, |pin| Ok(self.target.name_of(self.target.pin(pin)?)))
    }

    /// Makes a rig with nothing wired to its chip.
    pub fn bare(target: Target) -> Self {
        let mut nets = Nets::default();
        nets.set_supply(target.options.supply);
        Self {
            path: PathBuf::new(),
            target,
            parts: Parts::default(),
            nets,
            allowed: Allowed::default(),
            help: None,
        }
    }

    /// Returns each `serial` part with the number of its port. Those follow the chip's own ports.
    pub fn serial_parts(&self) -> impl Iterator<Item = (PartId<SerialDevice>, usize)> {
        self.parts.all().zip(self.target.device.text_ports()..)
    }

    /// Returns the `serial` part with this name and the number of its port, if there is one.
    pub(crate) fn serial_part(&self, name: &str) -> Option<(&SerialDevice, usize)> {
        let index = self.parts.index_of(name)?;
        let (id, port) = self.serial_parts().find(|part| part.0.index() == index)?;
        Some((self.parts.get(id), port))
    }

    /// Returns what the parts can see before power-on.
    pub fn view(&self) -> View<'_> {
        View {
            parts: &self.parts,
            now: Instant::ZERO,
            clock: self.target.clock,
        }
    }
}
