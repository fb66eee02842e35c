//! How a type of part describes itself, for the rig's reader and for editors.

use avrig_config::diagnostic::Result;
use avrig_config::yaml::Fields;

use super::{Part, Wiring};

/// A value of `type` in a rig.
pub(crate) struct Kind {
    pub name: &'static str,
    pub about: &'static str,
    pub keys: &'static [Key],
    /// Its legs that other parts can be wired to, as `PART.LEG`. An empty one is `PART` itself.
    pub(super) outputs: &'static [&'static str],
    pub(super) read: Read,
}

type Reader<T> = fn(&Fields<'_>, &mut Wiring<'_>) -> Result<T>;

pub(super) enum Read {
    Part(Reader<Box<dyn Part>>),
    /// Gives a name of its own to the part with this index.
    Name(Reader<usize>),
}

pub(crate) struct Key {
    pub name: &'static str,
    pub value: Holds,
    pub required: bool,
    pub about: &'static str,
}

/// What a key takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Holds {
    /// A pin, a rail, a junction or a part's output.
    Terminal,
    /// One terminal, or a list of them.
    Terminals,
    Span,
    /// A percentage.
    Share,
    /// A number, perhaps written as text such as `0x3C` or `4.7k`.
    Number,
    Choice(&'static [&'static str]),
    /// The name of a part.
    Name,
    /// A list of names, of texts, or of lists of them.
    List,
    Map,
}

impl Kind {
    pub(super) const fn new(
        name: &'static str,
        about: &'static str,
        keys: &'static [Key],
        read: Reader<Box<dyn Part>>,
    ) -> Self {
        Self {
            name,
            about,
            keys,
            outputs: &[],
            read: Read::Part(read),
        }
    }

    pub(super) const fn with_outputs(self, outputs: &'static [&'static str]) -> Self {
        Self { outputs, ..self }
    }
}

impl Key {
    pub(super) const fn required(name: &'static str, value: Holds, about: &'static str) -> Self {
        Self {
            name,
            value,
            required: true,
            about,
        }
    }

    pub(super) const fn optional(name: &'static str, value: Holds, about: &'static str) -> Self {
        Self {
            name,
            value,
            required: false,
            about,
        }
    }
}
