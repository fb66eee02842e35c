//! Describes a type of part to the readers of rigs and diagrams, and to editors.

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::yaml::Fields;

use super::fault::FAULT;
use super::{Part, Wiring};
use crate::wokwi::Model;

/// The key that gives any part a caption on the pages.
pub(crate) const LABEL: Key = Key::optional(
    "label",
    ValueType::Text,
    "A few words that the pages show with it",
);

/// A type of part: one value of `type` in a rig.
pub struct Kind {
    /// The value of `type`.
    pub name: &'static str,
    /// The description that an editor shows.
    pub about: &'static str,
    /// Its own keys, which stand beside `type`.
    pub keys: &'static [Key],
    /// The keys that `expect` takes for such a part, which editors offer.
    pub expect_keys: &'static [&'static str],
    /// The parts of Wokwi's that become parts of this type.
    pub wokwi: &'static [Model],
    /// The legs that other parts can be wired to, as `PART.LEG`. An empty one is `PART` itself.
    pub(super) outputs: &'static [&'static str],
    /// Whether it takes `fault`, and can be unplugged.
    pub(super) is_module: bool,
    /// Whether `type` is the path of a file, and not its name. The file says which keys there are.
    pub is_file: bool,
    pub(super) read: Read,
}

type Reader<T> = fn(&Fields<'_>, &mut Wiring<'_>) -> Result<T>;

/// What an entry of a rig stands for.
pub(super) enum Read {
    /// A new part.
    Part(Reader<Box<dyn Part>>),
    /// A new name for the part with this index.
    Alias(Reader<usize>),
}

impl Kind {
    /// Describes a type of part. `read` wires one up from its entry in a rig.
    pub const fn new(
        name: &'static str,
        about: &'static str,
        keys: &'static [Key],
        read: Reader<Box<dyn Part>>,
    ) -> Self {
        Self::read_as(name, about, keys, Read::Part(read))
    }

    /// Describes a type that only names a member of another part. `find` returns that member's index.
    pub(crate) const fn alias(
        name: &'static str,
        about: &'static str,
        keys: &'static [Key],
        find: Reader<usize>,
    ) -> Self {
        Self::read_as(name, about, keys, Read::Alias(find))
    }

    const fn read_as(
        name: &'static str,
        about: &'static str,
        keys: &'static [Key],
        read: Read,
    ) -> Self {
        Self {
            name,
            about,
            keys,
            expect_keys: &[],
            wokwi: &[],
            outputs: &[],
            is_file: false,
            is_module: matches!(read, Read::Part(_)),
            read,
        }
    }

    /// Says that such a part is no module, and so takes no `fault`.
    pub const fn without_faults(self) -> Self {
        Self {
            is_module: false,
            ..self
        }
    }

    /// Says that `type` is the path of a description, and that the reader checks the keys itself.
    pub(crate) const fn read_from_files(self) -> Self {
        Self {
            is_file: true,
            ..self
        }
    }

    /// Returns all keys that may stand beside `type`, with those that every part or module has.
    pub fn all_keys(&self) -> impl Iterator<Item = Key> {
        self.keys
            .iter()
            .copied()
            .chain(self.is_module.then_some(FAULT))
            .chain([LABEL])
    }

    /// Lists the keys that `expect` takes for such a part.
    pub(crate) const fn with_expect_keys(self, expect_keys: &'static [&'static str]) -> Self {
        Self {
            expect_keys,
            ..self
        }
    }

    /// Adds legs that other parts can be wired to.
    pub(crate) const fn with_outputs(self, outputs: &'static [&'static str]) -> Self {
        Self { outputs, ..self }
    }

    /// Adds the parts of Wokwi's that this type stands in for.
    pub(crate) const fn with_wokwi(self, wokwi: &'static [Model]) -> Self {
        Self { wokwi, ..self }
    }
}
