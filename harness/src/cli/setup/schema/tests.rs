//! The schemas accept every file in the repository, and refuse common slips.

use std::path::Path;

use avrig_config::dependencies::files_in;
use avrig_config::yaml::{self, Node, Value};
use regex_automata::dfa::regex::Regex;
use serde_json::Value as Json;

use super::File;

/// Validates `node` against `schema`. It knows only the keywords that the schemas use, and panics
/// at any other.
fn accepts(root: &Json, schema: &Json, node: &Node) -> bool {
    let Some(keywords) = schema.as_object() else {
        return schema == true;
    };
    let (text, items) = (node.text("").ok(), node.list("").ok());
    let entries = node.entries("").unwrap_or_default();
    let fits = |schema: &Json| accepts(root, schema, node);
    let is_a = |name: &Json| match node.value {
        Value::Empty => name == "null",
        Value::Text(_) => name == "string",
        Value::List(_) => name == "array",
        Value::Map(_) => name == "object",
    };
    keywords.iter().all(|(keyword, value)| {
        let mut list = value
            .as_array()
            .map_or(std::slice::from_ref(value), |list| list)
            .iter();
        match &**keyword {
            "type" => list.any(is_a),
            "enum" | "const" => list.any(|word| word.as_str() == text),
            "pattern" => {
                text.is_none_or(|text| Regex::new(value.as_str().unwrap()).unwrap().is_match(text))
            }
            "anyOf" => list.any(fits),
            "allOf" => list.all(fits),
            "if" => !fits(value) || fits(&schema["then"]),
            "$ref" => fits(root.pointer(&value.as_str().unwrap()[1..]).unwrap()),
            "items" => items
                .unwrap_or_default()
                .iter()
                .all(|item| accepts(root, value, item)),
            "minItems" => items.is_none_or(|items| !items.is_empty()),
            "minProperties" => !node.is_map() || !entries.is_empty(),
            "required" => {
                !node.is_map() || list.all(|key| node.get(key.as_str().unwrap()).is_some())
            }
            "properties" | "additionalProperties" => entries.iter().all(|entry| {
                let own = schema["properties"].get(&*entry.name);
                own.or(schema.get("additionalProperties"))
                    .is_none_or(|shape| accepts(root, shape, &entry.value))
            }),
            "then" | "description" | "examples" | "definitions" | "title" | "$schema" => true,
            _ => panic!("`{keyword}` is not known here"),
        }
    })
}

#[test]
fn every_file_in_the_repository_is_valid() {
    let schemas = [File::Rig, File::Scenario, File::Part].map(File::schema);
    let mut counts = [0; 3];
    for folder in ["scenarios", "examples", "tests", "harness/parts/src"] {
        for path in files_in(Path::new(folder), true) {
            // The frozen samples also hold files that must be refused, and those of other tools.
            let is_invalid = |folder| {
                path.starts_with("tests/released") && path.iter().any(|name| name == folder)
            };
            if path.extension().is_none_or(|extension| extension != "yaml")
                || ["refused", "wokwi"].into_iter().any(is_invalid)
            {
                continue;
            }
            let file = yaml::load(&path, "the file").unwrap();
            // That key marks a scenario in Wokwi's format.
            if file.get("version").is_none() {
                let kind = match avrig_parts::is_description(&path.to_string_lossy()) {
                    true => 2,
                    false => usize::from(file.get("target").is_none()),
                };
                assert!(accepts(&schemas[kind], &schemas[kind], &file), "{path:?}");
                counts[kind] += 1;
            }
        }
    }
    assert!(
        counts[0] >= 3 && counts[1] >= 40 && counts[2] >= 4,
        "{counts:?}"
    );
}

#[test]
fn typos_are_refused() {
    for (kind, text) in [
        (File::Rig, "{ firmware: a.elf }"),
        (
            File::Rig,
            "{ target: uno, firmware: { path: a.ino, define: A } }",
        ),
        (File::Rig, "{ target: uno, parts: { a: { type: lde } } }"),
        (
            File::Rig,
            "{ target: uno, parts: { a: { type: led, pull: up } } }",
        ),
        (
            File::Rig,
            "{ target: uno, parts: { a: { type: ./a.yaml } } }",
        ),
        (File::Part, "{ registers: { A: { address: 1 } } }"),
        (
            File::Part,
            "{ registers: { A: { at: 1, fields: { B: { bit: 1 } } } } }",
        ),
        (File::Part, "{ registers: {}, effects: [{ on: A }] }"),
        (File::Scenario, "{ step: [wait: 1s] }"),
        (File::Scenario, "{ steps: [pres: go] }"),
        (File::Scenario, "{ steps: [wait: 500] }"),
        (
            File::Scenario,
            "{ steps: [expect: { serial: { lines: a } }] }",
        ),
        (File::Scenario, "{ cases: { a: 1 }, steps: [wait: 1s] }"),
        (File::Scenario, "{ steps: [expect: {}] }"),
        (File::Scenario, "{ steps: [set: { A0: { ramp: 5V } }] }"),
        (File::Scenario, "{ steps: [set: { A0: { over: 2 } }] }"),
        (File::Scenario, "{ steps: [{ press: go, within: 1s }] }"),
        (File::Scenario, "{ steps: [{ repeat: 2, steps: [rest] }] }"),
    ] {
        let schema = kind.schema();
        assert!(
            !accepts(&schema, &schema, &yaml::inline(text).unwrap()),
            "{text}"
        );
    }
}

#[test]
fn signals_measures_and_variables_are_valid() {
    let schema = File::Scenario.schema();
    for step in [
        "set: { D4: { square: 10kHz, duty: 25%, repeat: forever, delay: 1ms } }",
        "set: { A0: { ramp: [0V, 5V], over: 2s }, A1: { sine: 1Hz, between: [1V, 2V] } }",
        "set: { D2: { waveform: [high: 9ms, low] }, D3: { waveform: a.csv, channel: 1 } }",
        "set: { $config.mode: RUN, $name: { text: 12 } }",
        "expect: { D8: { pulses: 200, width: { min: 2us } }, $limit.1: 7 }",
        "expect: { D8: { delay: 5us, from: D3, mean-frequency: 1kHz, over: 1s } }",
    ] {
        let steps = yaml::inline(&format!("{{ steps: [{step}] }}")).unwrap();
        assert!(accepts(&schema, &schema, &steps), "{step}");
    }
}
