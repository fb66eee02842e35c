//! Describes the keys of a mapping. Readers take the allowed names from here, and the JSON Schema
//! takes the rest.

/// A key of a part or of a step.
#[derive(Clone, Copy)]
pub struct Key {
    /// The key as it is written.
    pub name: &'static str,
    /// What the key takes.
    pub value: ValueType,
    /// Whether the mapping must have this key.
    pub required: bool,
    /// The description that an editor shows.
    pub about: &'static str,
}

/// What a key takes.
#[derive(Clone, Copy)]
pub enum ValueType {
    /// A pin, a rail, a junction or a part's output.
    Terminal,
    /// One terminal, or a list of them.
    Terminals,
    /// A span of time, such as `100ms`.
    Span,
    /// A percentage.
    Percentage,
    /// A number, perhaps written as text such as `0x3C` or `4.7k`.
    Number,
    /// One of these words.
    Choice(&'static [&'static str]),
    /// A name, a path or other text.
    Text,
    /// One text, or a list of them.
    Texts,
    /// A list of names, of texts, or of lists of them.
    List,
    /// A mapping whose keys the user chooses.
    Map,
    /// A mapping whose keys the user chooses, and whose values may be mappings with these keys.
    MapOf(&'static [Key]),
    /// A mapping with these keys.
    Keys(&'static [&'static [Key]]),
    /// A mapping from what is checked, such as a part or a pin, to its expected value.
    Condition,
    /// What goes over a serial port: text, a list of bytes, or a mapping such as `{ hex: 01 A5 }`.
    Message,
    /// A list of steps.
    Steps,
    /// A list of steps, or a mapping from names to such lists.
    StepsByName,
    /// The name of a warning, or a list of them.
    Warnings,
    /// No value at all.
    Nothing,
    /// A value that only its reader can check.
    Any,
}

impl Key {
    /// Describes a key that must be given.
    pub const fn required(name: &'static str, value: ValueType, about: &'static str) -> Self {
        Self {
            name,
            value,
            required: true,
            about,
        }
    }

    /// Describes a key that may be left out.
    pub const fn optional(name: &'static str, value: ValueType, about: &'static str) -> Self {
        Self {
            name,
            value,
            required: false,
            about,
        }
    }
}

/// Returns the names of all keys in these groups.
pub fn names(groups: &[&[Key]]) -> Vec<&'static str> {
    groups
        .iter()
        .copied()
        .flatten()
        .map(|key| key.name)
        .collect()
}
