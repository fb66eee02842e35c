//! The schema of a rig.

use avrig_config::allow::ALLOW;
use avrig_config::keys::{Key, ValueType};
use avrig_parts::Kind;
use avrig_parts::board_options::FUSE_KEYS;
use avrig_parts::target::Target;
use serde_json::{Value, json};

use super::{anything, described, mapping, mapping_of, one_or_more, scalar, warnings};
use crate::build::Firmware;
use crate::project::{self, registry};

/// Returns the schema of a rig file.
pub(super) fn schema() -> Value {
    mapping(&project::KEYS, &["target"], |key| match key {
        "target" => described(
            scalar(&Target::names().collect::<Vec<_>>()),
            "A board, or a chip with `clock`",
        ),
        "clock" => described(scalar(&["16MHz", "8MHz"]), "The chip's clock"),
        "supply" => described(scalar(&["5V", "3.3V"]), "The voltage on VCC at power-on"),
        "bootloader" => described(
            scalar(&["none"]),
            "The .hex file of a bootloader to run, or `none`",
        ),
        "fuses" => described(
            mapping(&FUSE_KEYS, &[], |_| scalar(&["0xFF"])),
            "The fuse bytes and the lock bits that differ from the target's own",
        ),
        "watch-crystal" => described(
            scalar(&["32768Hz", "none"]),
            "What timer 2 counts in its asynchronous mode",
        ),
        "firmware" => described(
            json!({ "anyOf": [{ "type": "string" }, mapping(&Firmware::KEYS, &["path"], firmware_key)] }),
            "An .elf or .hex file, a sketch, or a Cargo.toml",
        ),
        "allow" => described(warnings(), ALLOW.about),
        "help" => described(
            scalar(&[]),
            "A few lines that `avrig play` shows above the board",
        ),
        "parts" => described(
            json!({ "type": ["object", "null"], "additionalProperties": part() }),
            "What is wired to the chip, by name",
        ),
        _ => anything(),
    })
}

fn firmware_key(key: &str) -> Value {
    let (one, many) = (scalar(&[]), one_or_more(&scalar(&[])));
    match key {
        "path" => described(one, "An .elf or .hex file, a sketch, or a Cargo.toml"),
        "build" => described(one, "A shell command that makes `path`"),
        "sources" => described(
            many,
            "All files and folders that `build` reads; it then runs only when they change",
        ),
        "defines" => described(many, "A sketch's macros, as `NAME` or `NAME=value`"),
        "libraries" => described(many, "Folders of libraries for a sketch"),
        "profile" => described(
            one,
            "The profile of sketch.yaml to build a sketch with, or `none`",
        ),
        "fqbn" => described(one, "The board to build a sketch for"),
        _ => anything(),
    }
}

/// Describes a part of any type in the registry.
fn part() -> Value {
    let names = registry::PARTS.iter().map(|kind| match kind.is_file {
        true => {
            json!({ "type": "string", "pattern": "[.]part[.]ya?ml$", "description": kind.about })
        }
        false => json!({ "const": kind.name, "description": kind.about }),
    });
    let with_fixed_keys = registry::PARTS.iter().filter(|kind| !kind.is_file);
    let in_capitals = json!({ "type": "string", "pattern": "[A-Z]" });
    json!({
        "type": "object",
        "properties": { "type": { "anyOf": names.chain([in_capitals]).collect::<Vec<_>>() } },
        "required": ["type"],
        "allOf": with_fixed_keys.map(|kind| part_of_kind(kind)).collect::<Vec<_>>(),
    })
}

/// Describes the keys that a part has if its `type` is this kind.
fn part_of_kind(kind: &Kind) -> Value {
    let own = Key::required("type", ValueType::Any, kind.about);
    let keys: Vec<Key> = kind.all_keys().chain([own]).collect();
    json!({
        "if": { "properties": { "type": { "const": kind.name } }, "required": ["type"] },
        "then": mapping_of(&keys, |key| key.required),
    })
}
