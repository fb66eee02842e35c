//! The schema of a scenario, and of a file of steps that one includes.

use avrig_config::allow::ALLOW;
use avrig_engine::bench::ResetKind;
use avrig_engine::condition::{PIN_KEYS, USB_SUBJECTS, VARIABLE_KEYS};
use avrig_engine::message;
use avrig_engine::profile::Budget;
use avrig_engine::scenario::KEYS;
use avrig_engine::step::COMMON_KEYS;
use serde_json::{Value, json};

use super::{
    allow_other_keys, anything, condition_ref, described, mapping, mapping_of, one_or_more,
    or_parameter, scalar, steps, warnings,
};
use crate::project::registry;

/// Returns the schema of a scenario file, which may also be a bare list of steps.
pub(super) fn schema() -> Value {
    json!({
        "anyOf": [mapping(KEYS, &["steps"], top_key), included(), steps()],
        "definitions": { "step": or_parameter(step()), "condition": condition(), "message": message() },
    })
}

/// Describes a file that is only included.
fn included() -> Value {
    mapping(&["name", "defaults", "steps"], &["steps"], top_key)
}

fn top_key(key: &str) -> Value {
    let (shape, description) = match key {
        "name" => (scalar(&[]), "Its name in reports"),
        "seed" => (
            scalar(&[]),
            "Decides bounce, noise and what RAM holds at power-on",
        ),
        "seeds" => (
            scalar(&[]),
            "Runs it with this many seeds, and names the one that fails",
        ),
        "rig" => (scalar(&[]), "Its rig, in place of the nearest"),
        "eeprom" => (scalar(&[]), "An Intel HEX file that the EEPROM starts with"),
        "allow" => (warnings(), ALLOW.about),
        "never" => (
            one_or_more(&condition_ref()),
            "Fails if all of one entry holds at once",
        ),
        "budget" => (
            open_mapping(Budget::KEYS),
            "Limits on the time of each call, on stack, flash, time awake and ways of sleeping",
        ),
        "cases" => (
            json!({ "type": "array", "minItems": 1, "items": { "type": "object" } }),
            "Runs once for each row, as a test of its own; `${name}` stands for a value",
        ),
        "defaults" => (
            json!({ "type": "object" }),
            "In an included file, the values for which `with` gives none",
        ),
        "steps" => (steps(), "What to do and to check, from power-on"),
        _ => return anything(),
    };
    described(or_parameter(shape), description)
}

/// Describes a step of any type in the registry.
fn step() -> Value {
    let with_keys = registry::STEPS.iter().map(|kind| {
        let keys = [&[kind.key], COMMON_KEYS, kind.options].concat();
        mapping_of(&keys, |key| key.name == kind.key.name)
    });
    // A step whose value is optional may stand alone, as in `- reset`.
    let alone = registry::STEPS.iter().filter(|kind| !kind.key.required);
    let alone = json!({ "enum": alone.map(|kind| kind.key.name).collect::<Vec<_>>() });
    json!({ "anyOf": with_keys.chain([alone]).collect::<Vec<_>>() })
}

/// Describes a mapping that offers these keys, each with any value, and allows others.
fn open_mapping(keys: &[&str]) -> Value {
    allow_other_keys(mapping(keys, &[], |_| anything()))
}

/// Describes what goes over a serial port.
fn message() -> Value {
    let within = json!({ "$ref": "#/definitions/message" });
    let number =
        json!({ "anyOf": [scalar(&["any"]), mapping(message::RANGE_KEYS, &[], |_| scalar(&[]))] });
    let names = scalar(&message::checksum_names());
    let checksum = mapping(&["type", "as"], &["type"], |key| match key {
        "type" => names.clone(),
        _ => scalar(&["big-endian", "little-endian", "hex"]),
    });
    let keys = mapping(&message::keys(), &[], |key| match key {
        "text" | "line" | "bytes" => within.clone(),
        "hex" | "regex" => scalar(&[]),
        "end" => scalar(&["lf", "cr", "crlf"]),
        "capture" => one_or_more(&scalar(&[])),
        "checksum" => json!({ "anyOf": [names, checksum] }),
        _ => number.clone(),
    });
    json!({ "anyOf": [scalar(&[]), keys, { "type": "array", "minItems": 1, "items": within }] })
}

/// Describes a condition. Parts, pins and variables are named by the user, so any key may stand in
/// it.
fn condition() -> Value {
    let serial = json!({ "anyOf": [{ "$ref": "#/definitions/message" }, mapping(&["quiet"], &["quiet"], |_| scalar(&["true"]))] });
    let ports = ["serial", "serial1", "serial2", "serial3"];
    let mut shape = mapping(&ports, &[], |_| {
        described(serial.clone(), "What this serial port sends")
    });
    for (name, _, about) in USB_SUBJECTS {
        // A part may have this name too.
        shape["properties"][name] =
            described(json!({ "anyOf": [serial.clone(), anything()] }), about);
    }
    shape["properties"]["reset"] = described(
        scalar(
            &ResetKind::NAMED
                .iter()
                .map(|kind| kind.0)
                .collect::<Vec<_>>(),
        ),
        "A reset that is expected here",
    );
    let of_parts = registry::PARTS.iter().flat_map(|kind| kind.expect_keys);
    let state_keys: Vec<&str> = of_parts
        .chain(PIN_KEYS)
        .chain(VARIABLE_KEYS)
        .copied()
        .collect();
    shape["minProperties"] = 1.into();
    shape["additionalProperties"] = json!({ "anyOf": [
        scalar(&["on", "off", "high", "low", "floating"]),
        open_mapping(&state_keys),
        { "type": "array" },
    ] });
    shape
}
