//! `avrig schema`: JSON Schema, for completion and checks in editors.
//!
//! Which keys exist is taken from the readers' own tables. This adds only shapes and words, and a
//! key that it has none for takes any value, so the schema never refuses what avrig accepts.

mod part;
mod rig;
mod scenario;
#[cfg(test)]
mod tests;

use avrig_config::allow::ABOUT_PINS;
use avrig_config::keys::{self, Key, ValueType};
use avrig_config::warning::WarningKind;
use clap::{Args, ValueEnum};
use serde_json::{Map, Value, json};

use crate::report::terminal;

#[derive(Args)]
pub(crate) struct Arguments {
    /// The kind of file that it describes
    #[arg(value_enum, default_value_t)]
    file: File,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(super) enum File {
    #[default]
    Scenario,
    Rig,
    Part,
}

pub(super) fn run(arguments: &Arguments) -> u8 {
    terminal::print(&arguments.file.text());
    0
}

impl File {
    fn schema(self) -> Value {
        let (mut schema, title) = match self {
            Self::Scenario => (scenario::schema(), "An avrig scenario"),
            Self::Rig => (rig::schema(), "An avrig rig"),
            Self::Part => (part::schema(), "The description of a part for avrig"),
        };
        schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
        schema["title"] = title.into();
        schema
    }

    /// Returns the schema as formatted JSON.
    pub fn text(self) -> String {
        format!("{:#}\n", self.schema())
    }
}

/// Describes a mapping with these keys and no others. `shape` describes each key's value.
fn mapping(keys: &[&str], required: &[&str], shape: impl Fn(&str) -> Value) -> Value {
    let properties: Map<_, _> = keys
        .iter()
        .map(|&key| (key.to_owned(), shape(key)))
        .collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

/// Describes a scalar of any type, since an editor takes `13` for a number and `true` for a boolean
/// where avrig reads text.
fn scalar(examples: &[&str]) -> Value {
    json!({ "type": ["string", "number", "boolean"], "examples": examples })
}

fn one_or_more(item: &Value) -> Value {
    json!({ "anyOf": [item, { "type": "array", "minItems": 1, "items": item }] })
}

fn span() -> Value {
    let pattern = "^ *[0-9._]+ *[^0-9._ ]";
    json!({ "type": "string", "pattern": pattern, "examples": ["100ms", "1s"] })
}

fn anything() -> Value {
    json!({})
}

fn described(mut shape: Value, description: &str) -> Value {
    shape["description"] = description.into();
    shape
}

/// Describes a mapping with these keys and no others. `is_required` says which it must have.
fn mapping_of(keys: &[Key], is_required: impl Fn(&Key) -> bool) -> Value {
    let required: Vec<&str> = keys
        .iter()
        .filter(|key| is_required(key))
        .map(|key| key.name)
        .collect();
    let shape = |name: &str| {
        keys.iter()
            .find(|key| key.name == name)
            .map_or_else(anything, shape_of)
    };
    mapping(&keys::names(&[keys]), &required, shape)
}

/// Describes what a key takes.
fn shape_of(key: &Key) -> Value {
    let terminal = || scalar(&["D2", "A0", "GND", "5V"]);
    let shape = match key.value {
        ValueType::Terminal => terminal(),
        ValueType::Terminals => one_or_more(&terminal()),
        ValueType::Span => span(),
        ValueType::Percentage => scalar(&["50%"]),
        ValueType::Choice(words) => scalar(words),
        ValueType::Number | ValueType::Text => scalar(&[]),
        ValueType::Texts => one_or_more(&scalar(&[])),
        ValueType::List => json!({ "type": "array" }),
        ValueType::Map => json!({ "type": "object" }),
        ValueType::MapOf(keys) => {
            let value =
                json!({ "anyOf": [scalar(&[]), allow_other_keys(mapping_of(keys, |_| false))] });
            json!({ "type": "object", "additionalProperties": value })
        }
        ValueType::Keys(groups) => allow_other_keys(mapping_of(&groups.concat(), |_| false)),
        ValueType::Message => json!({ "allOf": [{ "$ref": "#/definitions/message" }] }),
        ValueType::Condition => condition_ref(),
        ValueType::Steps => steps(),
        ValueType::StepsByName => {
            json!({ "anyOf": [steps(), { "type": "object", "additionalProperties": steps() }] })
        }
        ValueType::Warnings => warnings(),
        ValueType::Nothing => json!({ "type": "null" }),
        ValueType::Any => anything(),
    };
    match key.value {
        ValueType::Span
        | ValueType::List
        | ValueType::Map
        | ValueType::Keys(_)
        | ValueType::Condition
        | ValueType::Steps
        | ValueType::StepsByName => described(or_parameter(shape), key.about),
        _ => described(shape, key.about),
    }
}

/// Lets text with `${name}` stand for a value of this shape.
fn or_parameter(shape: Value) -> Value {
    json!({ "anyOf": [shape, { "type": "string", "pattern": r"\$\{" }] })
}

/// Makes a mapping offer its keys, and leaves it to avrig to refuse others.
fn allow_other_keys(mut mapping: Value) -> Value {
    mapping["additionalProperties"] = true.into();
    mapping
}

fn steps() -> Value {
    json!({ "type": "array", "minItems": 1, "items": { "$ref": "#/definitions/step" } })
}

/// Refers to the definition of a condition. The reference is wrapped, because draft 7 ignores a
/// description that stands beside `$ref`.
fn condition_ref() -> Value {
    json!({ "allOf": [{ "$ref": "#/definitions/condition" }] })
}

/// Describes the value of `allow`.
fn warnings() -> Value {
    let names: Vec<&str> = WarningKind::NAMED.iter().map(|named| named.0).collect();
    let for_pins = mapping(&ABOUT_PINS.map(WarningKind::name), &[], |_| {
        one_or_more(&scalar(&[]))
    });
    let entry = json!({ "anyOf": [scalar(&names), for_pins] });
    json!({ "anyOf": [entry, { "type": "array", "items": entry }] })
}
