//! Checks that each field of a report keeps its name, its type and its meaning.

use std::fs;
use std::mem::discriminant;

use serde_json::{Value, json};

use super::{Project, list, number, run, text};

const CYCLES_A_MILLISECOND: u64 = 16_000;
/// The scenarios that `reports/test.json` was written for.
const REPORTED: &str = "board/budget.yaml board/buttons.yaml board/garbled.yaml \
    board/searches.yaml console/explore.yaml failing/within.yaml failing/explore.yaml \
    refused/unknown-key.yaml";

/// Whether `now` has all the fields of `stored`, with the same types. A stored null allows any
/// type, and each stored item of a list needs some item like it.
fn has_fields_of(now: &Value, stored: &Value) -> bool {
    match (now, stored) {
        (_, Value::Null) => true,
        (Value::Object(now), Value::Object(stored)) => stored
            .iter()
            .all(|(key, stored)| now.get(key).is_some_and(|now| has_fields_of(now, stored))),
        (Value::Array(now), Value::Array(stored)) => stored
            .iter()
            .all(|stored| now.iter().any(|now| has_fields_of(now, stored))),
        (Value::Number(now), Value::Number(stored)) => now.is_u64() || !stored.is_u64(),
        _ => discriminant(now) == discriminant(stored),
    }
}

/// Checks that these fields, separated by spaces, have their stored values.
#[track_caller]
fn same(now: &Value, stored: &Value, fields: &str) {
    for field in fields.split_whitespace() {
        assert_eq!(now[field], stored[field], "`{field}` of {now:#}");
    }
}

/// Checks that these figures are within a tenth of the stored ones, or null where those are.
#[track_caller]
fn near(now: &Value, stored: &Value, fields: &str) {
    for field in fields.split_whitespace() {
        let is_near = match (now[field].as_f64(), stored[field].as_f64()) {
            (Some(now), Some(stored)) => (now - stored).abs() <= stored / 10.0,
            (now, stored) => now == stored,
        };
        assert!(is_near, "`{field}` was {}: {now:#}", stored[field]);
    }
}

/// Pairs each item of a stored list with the first present one that has the same `key`.
#[track_caller]
fn pairs<'a>(now: &'a Value, stored: &'a Value, key: &str) -> Vec<(&'a Value, &'a Value)> {
    let pair = |stored: &'a Value| {
        let twin = list(now).iter().find(|now| now[key] == stored[key]);
        (twin.unwrap_or_else(|| panic!("{stored} is gone")), stored)
    };
    list(stored).iter().map(pair).collect()
}

#[test]
fn a_missing_or_retyped_field_is_noticed() {
    let stored = json!({ "list": [{ "count": 1, "name": null }] });
    let grown = json!({ "list": [{ "count": 2, "name": "a", "new": 1 }], "new": 1 });
    assert!(has_fields_of(&grown, &stored));
    for broken in [
        json!({ "list": [] }),
        json!({ "list": [{ "count": 1 }] }),
        json!({ "list": [{ "count": 1.5, "name": null }] }),
        json!({ "list": [{ "count": "1", "name": null }] }),
    ] {
        assert!(!has_fields_of(&broken, &stored), "{broken}");
    }
}

#[test]
fn the_json_report_keeps_its_fields() {
    let project = Project::new();
    assert_eq!(project.test(REPORTED, 2).len(), 8);
    let (now, stored) = (project.json("out.json"), project.json("reports/test.json"));
    same(&now, &stored, "version passed failed errors");
    for (now, stored) in pairs(&now["scenarios"], &stored["scenarios"], "file") {
        assert!(has_fields_of(now, stored), "{now:#}\nwas {stored:#}");
        same(now, stored, "name status seed clock_hz");
        near(now, stored, "cycles");

        let failure = &now["failure"];
        assert_eq!(failure.is_null(), stored["failure"].is_null());
        same(failure, &stored["failure"], "file line column replay");
        near(failure, &stored["failure"], "at_cycle");
        for entry in list(&now["warnings"]).iter().chain([failure]) {
            if !entry.is_null() {
                let message = text(&entry["message"]);
                assert!(!message.is_empty() && text(&entry["text"]).contains(message));
            }
        }

        for (now, stored) in pairs(&now["searches"], &stored["searches"], "line") {
            same(now, stored, "kind complete");
            if stored["complete"] == true {
                same(now, stored, "runs positions x_wins o_wins draws");
                near(now, stored, "presses");
            }
            let (now, stored) = (&now["replies"], &stored["replies"]);
            same(now, stored, "count");
            near(now, stored, "fastest_cycles median_cycles slowest_cycles");
        }

        for (now, stored) in pairs(&now["budget"], &stored["budget"], "what") {
            same(now, stored, "limit calls");
            near(now, stored, "most");
        }
    }
}

#[test]
fn latencies_count_cycles_from_the_step_before() {
    let scenarios = Project::new().test("board/buttons.yaml board/time.yaml", 0);
    let latency = |scenario: usize, file: &str, line: u64| {
        let mut latencies = list(&scenarios[scenario]["latencies"]).iter();
        let found = latencies.find(|latency| latency["file"] == file && latency["line"] == line);
        found.unwrap()
    };
    // The button is held for 80 ms, and the firmware needs two scans, 4 ms apart, to see it open.
    let release = latency(0, "board/buttons.yaml", 9);
    assert_eq!(release["count"], 1);
    assert_eq!(release["limit_cycles"], 100 * CYCLES_A_MILLISECOND);
    assert_eq!(release["fastest_cycles"], release["slowest_cycles"]);
    let milliseconds = number(&release["slowest_cycles"]) / CYCLES_A_MILLISECOND;
    assert!((84..92).contains(&milliseconds), "{release}");
    // This file is included three times by a `repeat`, and once more after it.
    let repeated = latency(1, "board/_flash.yaml", 4);
    assert!(number(&repeated["count"]) >= 3, "{repeated}");
    assert!(number(&repeated["fastest_cycles"]) <= number(&repeated["slowest_cycles"]));
}

#[test]
fn junit_has_a_case_for_each_scenario() {
    let project = Project::new();
    let files = "board/budget.yaml failing/led.yaml refused/no-unit.yaml";
    project.avrig(&format!("test {files} --junit out.xml"), 2);
    let xml = project.read("out.xml");
    let xml = roxmltree::Document::parse(&xml).unwrap();
    let named = |tag| xml.descendants().filter(move |node| node.has_tag_name(tag));
    let suites: Vec<_> = named("testsuite").collect();
    assert_eq!(suites.len(), 1);
    let totals = ["name", "tests", "failures", "errors"].map(|key| suites[0].attribute(key));
    assert_eq!(totals, ["avrig", "3", "1", "1"].map(Some));
    let cases: Vec<_> = named("testcase").collect();
    let classes = cases.iter().map(|case| case.attribute("classname"));
    assert!(classes.eq(files.split(' ').map(Some)));
    assert_eq!(cases[0].attribute("name"), Some("Budgets"));
    let seconds: f64 = cases[0].attribute("time").unwrap().parse().unwrap();
    assert!((0.2..0.22).contains(&seconds), "{seconds}");
    assert!(
        named("failure")
            .map(|node| node.parent())
            .eq([Some(cases[1])])
    );
    assert!(
        named("error")
            .map(|node| node.parent())
            .eq([Some(cases[2])])
    );
}

#[test]
fn the_profile_keeps_its_fields() {
    let project = Project::new();
    project.avrig("profile board/budget.yaml --json out.json", 0);
    let now = project.json("out.json");
    let stored = project.json("reports/profile.json");
    assert!(has_fields_of(&now, &stored), "{now:#}");
    same(
        &now,
        &stored,
        "version clock_hz flash_bytes static_ram_bytes",
    );
    near(&now, &stored, "cycles asleep_cycles stack_bytes");
    near(&now, &stored, "interrupts_off_cycles");
    assert!(list(&now["stack_chain"]).contains(&"main".into()));
    let is_leaf = |row: &Value| ["scan", "shift_out", "put"].contains(&text(&row["name"]));
    let functions = list(&stored["functions"]).iter().filter(|row| is_leaf(row));
    let functions: Value = functions.cloned().collect();
    assert_eq!(list(&functions).len(), 3);
    for (now, stored) in pairs(&now["functions"], &functions, "name") {
        near(now, stored, "calls own_cycles total_cycles");
        near(now, stored, "fastest_cycles mean_cycles slowest_cycles");
    }
    for (now, stored) in pairs(&now["interrupts"], &stored["interrupts"], "vector") {
        same(now, stored, "name");
        near(now, stored, "count total_cycles slowest_cycles");
    }
    same(&now["lines"][0], &stored["lines"][0], "file line");
    near(&now["lines"][0], &stored["lines"][0], "cycles");
}

#[test]
fn the_stored_profile_is_a_baseline() {
    let project = Project::new();
    let compare = "profile board/budget.yaml --threshold 50% --baseline";
    project.avrig(&format!("{compare} reports/profile.json"), 0);

    let stored = project.json("reports/profile.json");
    let mut functions = list(&stored["functions"]).iter();
    let row = functions.position(|row| row["name"] == "shift_out");
    let function = format!("/functions/{}/slowest_cycles", row.unwrap());
    for figure in ["/stack_bytes", "/flash_bytes", &function] {
        let mut halved = stored.clone();
        let value = halved.pointer_mut(figure).unwrap();
        *value = (number(value) / 2).into();
        fs::write(project.path("halved.json"), halved.to_string()).unwrap();
        project.avrig(&format!("{compare} halved.json --json halved.json"), 1);
        assert_eq!(project.json("halved.json"), halved, "it was overwritten");
    }
}

#[test]
fn coverage_waveforms_and_pages_are_written() {
    let project = Project::new();
    let options = "--coverage ../out.info --vcd ../waves --html ../out.html --profile";
    let mut test = project.command(&format!("test ../board/budget.yaml {options}"));
    // The image names its source by a path from there.
    run(test.current_dir(project.path("firmware")), "", 0);

    let (lcov, source) = (project.read("out.info"), project.read("firmware/board.c"));
    assert!(lcov.contains("board.c\n") && lcov.contains("end_of_record"));
    for (code, has_run) in [("case 'c'", true), ("case 'w'", false)] {
        let line = source.lines().position(|line| line.contains(code)).unwrap() + 1;
        let prefix = format!("DA:{line},");
        let count = lcov.lines().find_map(|line| line.strip_prefix(&prefix));
        assert_eq!(count.unwrap() != "0", has_run, "{code}");
    }

    let waves = project.path("waves").read_dir().unwrap();
    let waves: Vec<_> = waves.map(|entry| entry.unwrap().path()).collect();
    assert_eq!(waves.len(), 1);
    let vcd = fs::read_to_string(&waves[0]).unwrap();
    assert!(vcd.contains("$enddefinitions") && vcd.contains("dimmed"));

    let page = project.read("out.html");
    assert!(page.contains("Budgets") && page.contains("shift_out"));
}
