//! Tests of `cases`, and of includes with parameters.

use std::sync::LazyLock;

use serde_json::Value;

use crate::project::Project;

/// Returns a project whose firmware echoes each byte, and lights the lamp while the last was `1`.
fn echoing() -> Project {
    static BUILT: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
        let project = Project::running(
            "serial_begin(); for (;;) { uint8_t byte = get(); PORTB = byte == '1' ? LAMP : 0; put(byte); }",
        );
        FILES.map(|name| std::fs::read(project.path(name)).unwrap())
    });
    const FILES: [&str; 2] = ["avrig.yaml", "app.elf"];
    let project = Project::empty();
    for (name, bytes) in FILES.into_iter().zip(&*BUILT) {
        project.write(name, bytes);
    }
    project
}

const TABLE: &str = r#"
name: Echo
cases:
  - { sent: a, back: a }
  - { sent: b, back: c }
  - { name: binary, sent: [49, 50], back: { regex: '1\d' } }
steps:
  - send: ${sent}
  - { expect: { serial: "${back}" }, within: 5ms }
"#;

#[test]
fn each_row_is_a_named_test_in_every_report() {
    let project = echoing();
    project.write("t.yaml", TABLE.replace("1\\d", "2"));
    let reports = "test --json r.json --junit r.xml --html r.html --vcd waves";
    project
        .avrig(&reports.split(' ').collect::<Vec<_>>())
        .fails("FAIL Echo [sent: b, back: c] (t.yaml)")
        .fails("2 passed, 1 failed");
    let names = [
        "Echo [sent: a, back: a]",
        "Echo [sent: b, back: c]",
        "Echo [binary]",
    ];
    let report: Value = serde_json::from_str(&project.read("r.json")).unwrap();
    for (index, status) in ["passed", "failed", "passed"].into_iter().enumerate() {
        let (scenario, name) = (&report["scenarios"][index], names[index]);
        assert_eq!([&scenario["name"], &scenario["status"]], [name, status]);
        assert!(project.read("r.xml").contains(&format!("name=\"{name}\"")));
        assert!(project.read("r.html").contains(name));
    }
    for tag in ["sent-a-back-a", "sent-b-back-c", "binary"] {
        assert!(project.path(&format!("waves/t@{tag}.vcd")).exists());
    }

    let listed = |arguments: &[&str]| project.avrig(&[&["test", "--list"], arguments].concat());
    assert_eq!(
        listed(&["--filter", "binary"]).stdout,
        "t.yaml: Echo [binary]\n"
    );
    assert_eq!(
        listed(&["--shard", "2/2"]).stdout,
        format!("t.yaml: {}\n", names[1])
    );
    project.avrig(&["profile", "t.yaml"]).refuses("--filter");
    (project.avrig(&["profile", "t.yaml", "--filter", "binary"])).ends_with(0, "main");

    let found = avrig::Scenario::find(project.path("t.yaml")).unwrap();
    assert_eq!((found.len(), found[2].case()), (3, Some("binary")));
}

#[test]
fn each_row_has_snapshots_of_its_own_and_catches_mutants() {
    let project = echoing();
    project.write(
        "t.yaml",
        "cases: [{ key: 1 }, { key: -1 }, { key: 2 }]\n\
         steps: [send: '${key}', wait: 25ms, { snapshot: s, of: lamp }]",
    );
    project.avrig(&["test", "--update"]).passes();
    for (tag, shown) in [("key-1", "on"), ("key-1-2", "on"), ("key-2", "off")] {
        let snapshot = project.read(&format!("snapshots/t@{tag}__s.snap"));
        assert!(
            snapshot.ends_with(&format!("lamp: {shown}\n")),
            "{snapshot}"
        );
        assert!(snapshot.contains("\"t.yaml\""));
    }
    let mutate = ["mutate", "--only", "main", "--json", "m.json"];
    project.avrig(&mutate).ends_with(0, "");
    let report: Value = serde_json::from_str(&project.read("m.json")).unwrap();
    let is_by_row = |mutant: &Value| mutant["caught_by_case"] == "key: 1";
    assert!(report["mutants"].as_array().unwrap().iter().any(is_by_row));
}

#[test]
fn values_reach_keys_never_and_included_files() {
    let project = echoing();
    project.write(
        "_echo.yaml",
        "defaults: { limit: 5ms }\n\
         steps: [send: '${text}', { expect: { '${port}': '${text}' }, within: '${limit}' }]",
    );
    let run = |row: &str, with: &str| {
        project.scenario(&format!(
            "cases: [{row}]\nnever: {{ lamp: '${{lamp}}' }}\nsteps: [{{ include: _echo.yaml, with: {with} }}]"
        ))
    };
    let row = "{ port: serial, lamp: on, n: 2 }";
    run(row, "{ text: '$${n}' }").ends_with(0, r#"serial: "$2""#);
    run(row, "{ text: '1${n}' }").fails("`lamp: on` must never hold");
    run(row, "{ text: '${n}', limit: 10us }").fails("within 10");
    run(row, "{ text: '${$}{n}${n}' }").ends_with(0, r#"serial: "${n}2""#);
    run(row, "{ text: '${m}' }").refuses("`${m}` has no value here");
    run(row, "{ text: '${n}', limt: 1s }").refuses("nothing uses `limt`");
    run(row, "{ text: a }").refuses("nothing uses `n`");
    run("{ port: serial, lamp: on, n: [1] }", "{ text: 'a${n}' }").refuses("within other text");
}

#[test]
fn without_named_values_the_characters_stand_for_themselves() {
    let project = echoing();
    project.write("_a.yaml", "- send: '${a}${$}'");
    project
        .steps("- include: _a.yaml\n- expect: { serial: { regex: '\\$\\{a\\}\\$\\{\\$\\}' } }")
        .passes();
}

#[test]
fn a_name_without_a_value_under_never_is_reported() {
    let project = echoing();
    let (never, echo) = (
        "never: [serial: 'e${code}']",
        "send: a, expect: { serial: a }",
    );
    project.write("_no.yaml", format!("[{never}, {echo}]"));
    project
        .steps("- include: _no.yaml")
        .warns(&[("plain-name", 1)]);
    project
        .steps("- { include: _no.yaml, with: { code: '${$}{code}' } }")
        .warns(&[]);
    project
        .scenario(&format!("{never}\nsteps: [{echo}]"))
        .warns(&[("plain-name", 1)]);
    project
        .scenario(&format!("allow: [plain-name]\nsteps: [{never}, {echo}]"))
        .warns(&[]);
}

#[test]
fn tables_that_would_mislead_or_explode_are_refused() {
    let project = echoing();
    let run = |cases: &str| {
        project.scenario(&format!(
            "cases: {cases}\nsteps: [send: '${{a}}', expect: {{ serial: '${{a}}' }}]"
        ))
    };
    run("[]").refuses("nothing would run");
    run("[{ a: 1 }, { a: 1 }]").refuses("an earlier case is `a: 1` too");
    run("[{ b: 1 }]").refuses("`${a}` has no value here");
    run("[{ a b: 1 }]").refuses("cannot name a value");
    run(&format!("[{}]", "{ a: 1 },".repeat(1001))).refuses("more than 1000 cases");
    project
        .steps("- expect: { serial: ${a} }")
        .refuses("put a value with `${...}` in quotes");

    for level in 0..30 {
        let with = "{ a: ['${a}', '${a}', '${a}', '${a}'] }";
        let step = format!("- {{ include: _{}.yaml, with: {with} }}", level + 1);
        project.write(&format!("_{level}.yaml"), step);
    }
    project
        .steps("- { include: _0.yaml, with: { a: 1 } }")
        .refuses("beyond 1000000 values");
}
