//! Files as people save them give the same result as clean ones, or a message that names the cause.

use crate::project::Project;

const RIG: &str = "target: uno\nfirmware: app.hex\nparts:\n  lamp: { type: led, anode: D13 }\n  go: { type: button, pin: D2, pull: up }\n";
const SCENARIO: &str = "name: Grüße\nsteps:\n  - expect: { lamp: on, D13: high }\n    within: 500ms\n  - include: _more.yaml\n";
const INCLUDED: &str = "- press: go\n- expect: { D2: low }\n  within: 0ms\n";

fn project() -> Project {
    let project = Project::running("SHOW(0, 10); PORTB = LAMP");
    project.tool("avr-objcopy", &["-Oihex", "app.elf", "app.hex"]);
    project.write("app.hex", project.read("app.hex").replace('\r', ""));
    project.write("avrig.yaml", RIG);
    project.write("s.yaml", SCENARIO);
    project.write("_more.yaml", INCLUDED);
    project
}

fn report(project: &Project) -> String {
    project.avrig(&["test"]).passes().text()
}

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

#[test]
fn encodings_and_line_ends_change_nothing_in_any_file() {
    let project = project();
    let clean = report(&project);
    let savers: [fn(&str) -> Vec<u8>; 10] = [
        |text| format!("\u{FEFF}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.replace('\n', " \t\n").into(),
        |text| text.replace(": ", ":\t").into(),
        |text| text.trim_end().into(),
        |text| format!("{text}\n\n\x1a").into(),
        |text| utf16(&format!("\u{FEFF}{text}"), u16::to_le_bytes),
        |text| utf16(&format!("\u{FEFF}{text}"), u16::to_be_bytes),
        |text| text.replace(' ', "\u{A0}").into(),
    ];
    for name in ["avrig.yaml", "s.yaml", "_more.yaml", "app.hex"] {
        let text = project.read(name);
        for (index, save) in savers.iter().enumerate() {
            project.write(name, save(&text));
            match index {
                9 if name != "app.hex" => _ = project.avrig(&["test"]).refuses("no-break space"),
                _ => assert_eq!(report(&project), clean, "{name}, saver {index}"),
            }
        }
        project.write(name, text);
    }
}

#[test]
fn a_hex_file_may_have_blank_lines_and_lower_case() {
    let project = project();
    let clean = report(&project);
    project.write(
        "app.hex",
        format!(
            "\n{}",
            project.read("app.hex").to_lowercase().replace('\n', "\n\n")
        ),
    );
    assert_eq!(report(&project), clean);
}

#[test]
fn values_may_be_spelt_in_many_ways() {
    let project = project();
    project.write("avrig.yaml", "target: Uno\nfirmware: .\\app.hex\nparts:\n  lamp: { type: LED, anode: d13, cathode: gnd }");
    for condition in [
        "d13: HIGH",
        "13: 1",
        "pb5: true",
        "D13: On",
        "lamp: On",
        "lamp: true",
        "lamp: 'TRUE'",
    ] {
        for span in [
            "500 ms",
            "0.5s",
            ".5 S",
            "500MS",
            "500_000 µs",
            "0.5 sec",
            "500 milliseconds",
        ] {
            project
                .steps(&format!(
                    "- {{ expect: {{ {condition} }}, within: {span} }}"
                ))
                .ends_with(0, "limit 500 ms")
                .waited(&[10.0]);
        }
    }
}

#[test]
fn paths_and_names_may_have_spaces_and_accents() {
    let project = project();
    project.write(
        "Mes tests/avrig.yml",
        "target: uno\nfirmware: é è.hex\nparts: { la lumière: { type: led, anode: D13 } }",
    );
    project.write("Mes tests/é è.hex", project.read("app.hex"));
    project.write(
        "Mes tests/ça va.YML",
        "steps: [expect: { la lumière: on }, snapshot: à midi]",
    );
    project
        .avrig(&["test", "Mes tests", "--update"])
        .ends_with(0, "PASS ça va (Mes tests/ça va.YML)");
    assert!(
        project
            .read("Mes tests/snapshots/ça va__à midi.snap")
            .contains("la lumière")
    );
}

#[test]
fn anchors_and_merge_keys_are_followed() {
    let project = project();
    let rig = RIG.replace(
        "go: {",
        "stop: &button { type: button, pin: D3, pull: up }\n  go: { <<: *button, pin: D2 } #",
    );
    let clean = report(&project);
    project.write("avrig.yaml", rig);
    assert_eq!(report(&project), clean);
}

#[test]
fn what_cannot_be_understood_names_its_cause() {
    let project = project();
    for (text, cause) in [
        (&b"steps:\n\t- expect: { lamp: on }"[..], "spaces, not tabs"),
        (b"```yaml\nsteps: [wait: 1s]\n```", "belong to Markdown"),
        (
            b"steps:\n  - wait: 1s\nsteps:\n  - expect: { lamp: on }",
            "`steps` is given twice",
        ),
        (
            b"steps:\n  - expect: { lamp: on }\n    within: 0,5s",
            "with a point",
        ),
        (
            b"steps: [expect: { lamp: on }]\nname: Gr\xfc\xdfe",
            "line 2",
        ),
        ("steps: [expect: { lamp: “on” }]".as_bytes(), "curly quotes"),
        (
            "never: [serial: “error”]\nsteps: [wait: 1s]".as_bytes(),
            "curly quotes",
        ),
    ] {
        project.write("s.yaml", text);
        project.avrig(&["test"]).refuses(cause);
    }
}

#[test]
fn includes_and_repeats_that_multiply_are_refused() {
    let project = project();
    for level in 0..20 {
        project.write(
            &format!("_{level}.yaml"),
            format!("[include: _{0}.yaml, include: _{0}.yaml]", level + 1),
        );
    }
    project.write("_20.yaml", "[wait: 1ms]");
    project
        .steps("- include: _0.yaml")
        .refuses("more than 10000 includes");
    project.write(
        "_20.yaml",
        format!("[wait: 1ms]\n{}", "# padding\n".repeat(100_000)),
    );
    project
        .steps("- include: _0.yaml")
        .refuses("more than 10000 includes");
    project.write("_20.yaml", "[include: sub/../_3.yaml]");
    project.write("sub/empty", "");
    project
        .steps("- include: _0.yaml")
        .refuses("_3.yaml includes itself");
    let nested = (0..20).fold("[wait: 1ms]".to_owned(), |steps, _| {
        format!("[{{ repeat: 1000000, steps: {steps} }}]")
    });
    project
        .scenario(&format!("steps: {nested}"))
        .refuses("more than 1000000 steps");
    let long = format!(
        "- {{ wait: &a {} }}\n- expect: {{ lamp: [{}] }}",
        "x".repeat(500_000),
        "*a,".repeat(100_000)
    );
    project.steps(&long).refuses("aliases expand");
}

#[test]
fn names_stay_text_on_the_terminal_in_reports_and_in_file_names() {
    let project = project();
    project.write("odd/avrig.yaml", "target: uno\nfirmware: ../app.hex\nparts: { '<a> & \"b\"/../c': { type: led, anode: D13 } }");
    project.write(
        "odd/\x1b[2J\n.yaml",
        "name: \"../../\\e]0;x\\a\\u202E\"\nsteps: [expect: { D13: high }, snapshot: ..]",
    );
    project.write("odd/b.yaml", "steps: [expect: { \"\\e[31m\": on }]");
    project.write("odd/c.yaml", "steps: [oops] # \u{9B}2J");
    project.write("odd/d.yaml", "steps: [oops] # \x1b[2J \u{202E}");
    let arguments = [
        "test", "odd", "--update", "--junit", "r.xml", "--json", "r.json", "--vcd", "waves",
    ];
    let shown = project.avrig(&arguments).refuses("1 passed").text();
    let is_unsafe = |letter: char| letter.is_control() && letter != '\n' || letter == '\u{202E}';
    assert!(!shown.contains(is_unsafe), "{shown:?}");
    roxmltree::Document::parse(&project.read("r.xml")).unwrap();
    serde_json::from_str::<serde_json::Value>(&project.read("r.json")).unwrap();
    for folder in ["odd/snapshots", "waves"] {
        assert_eq!(project.path(folder).read_dir().unwrap().count(), 1);
    }
}

#[test]
fn wide_files_are_read_in_their_rarer_forms() {
    let project = project();
    let clean = report(&project);
    let (hex, scenario) = (project.read("app.hex"), project.read("s.yaml"));
    let marked = format!("\u{FEFF}{hex}");
    let utf32 = marked.chars().flat_map(|c| u32::from(c).to_le_bytes());
    // `copy /a` ends a file with one byte of Ctrl-Z, whatever its encoding.
    let odd_length = [utf16(&marked, u16::to_le_bytes), vec![0x1A]].concat();
    for (name, bytes) in [
        ("app.hex", utf32.collect()),
        ("app.hex", odd_length),
        ("s.yaml", utf16(&scenario, u16::to_le_bytes)),
        ("s.yaml", utf16(&scenario, u16::to_be_bytes)),
    ] {
        project.write(name, bytes);
        assert_eq!(report(&project), clean, "{name}");
    }
}
