//! Bad input gets exit status 2, and a message that says where it is and how to fix it.

use std::fmt::Write;

use insta::assert_snapshot;

use crate::project::{Outcome, PARTS, Project};

const GOOD: &str = "steps: [expect: { lamp: on }]";

fn project() -> Project {
    let project = Project::running("PORTB = LAMP");
    project.write("s.yaml", GOOD);
    project
}

/// Runs each bad input and returns all the messages. Each must give a location and a `help` line.
fn messages(inputs: &[&str], run: impl Fn(&str) -> Outcome) -> String {
    inputs.iter().fold(String::new(), |mut all, input| {
        let outcome = run(input).refuses("--> ").refuses("help: ");
        writeln!(all, "{}", outcome.stderr).unwrap();
        all
    })
}

#[test]
fn bad_steps() {
    let project = project();
    project.write("_loop.yaml", "- include: _loop.yaml");
    project.write("_never.yaml", "never: [lamp: on]\nsteps: [wait: 1s]");
    let steps = [
        "- pres: go",
        "- press: og",
        "- press: lamp",
        "- press: []",
        "- press: go\n  wait: 1s",
        "- expect: { lamp: on }\n  whithin: 1s",
        "- expect: { lamp: on }\n- within: 1s",
        "- expect: { lamp: on, within: 1s }",
        "- expect: { lmap: on }",
        "- expect: { D20: high }",
        "- expect: { D13: bright }",
        "- expect: { lamp: red }",
        "- expect: { rgb: purple }",
        "- expect: { go: on }",
        "- expect: { lamp: on, lamp: off }",
        "- expect: { lamp: { brightness: 50 } }",
        "- expect: { lamp: { blinking: 100Hz } }",
        "- expect: { serial: { regex: '(' } }",
        "- wait: 500",
        "- wait: -1s",
        "- wait: 5 parsecs",
        "- wait: 99999999999999999999999min",
        "- { expect: { lamp: on }, after: 2s, within: 1s }",
        "- { expect: { lamp: on }, since: start }",
        "- { wait: 1s, id: a }\n- { wait: 1s, id: a }",
        "- set: { D4: 12V }",
        "- snapshot: ../escape",
        "- play: [5]",
        "- reset: watchdog",
        "- include: _missing.yaml",
        "- include: _loop.yaml",
        "- include: _never.yaml",
        "- { repeat: 0, steps: [wait: 1s] }",
        "- { repeat: 9999, steps: [{ repeat: 9999, steps: [wait: 1s] }] }",
        "- down: go\n- press: go\n- expect: { lamp: on }",
        "- expect: { lamp: on",
        "- expect:\n\tlamp: on",
    ];
    assert_snapshot!(messages(&steps, |steps| project.steps(steps)));
}

#[test]
fn checks_that_any_firmware_would_pass() {
    let project = project();
    let scenarios = [
        "steps: []",
        "steps: [press: go, wait: 1s]",
        "steps: [expect: {}]",
        "steps: [expect: { lamp: off }]",
        "steps: [{ expect: { lamp: on }, for: 0ms }]",
        "steps: [expect: { serial: '' }]",
        "steps: [expect: { serial: { regex: '.*' } }]",
        "steps: [expect: { serial: { quiet: true } }]",
        "steps: [expect: { D13: { tolerance: 5% } }]",
        "steps: [expect: { D13: { duty: 50%, tolerance: 100% } }]",
        "never: [{}]\nsteps: [wait: 1s]",
        "never: [lamp: on]\nsteps: [down: go]",
        "nevr: [lamp: on]\nsteps: [expect: { lamp: on }]",
        "steps: [expect: { lamp: on }]\n---\nsteps: [expect: { lamp: off }]",
    ];
    assert_snapshot!(messages(&scenarios, |scenario| project.scenario(scenario)));
}

#[test]
fn bad_rigs() {
    let project = project();
    let parts = [
        "x: { type: lde, anode: D13 }",
        "x: { type: led, pin: D13 }",
        "x: { type: led }",
        "x: { type: led, anode: D22 }",
        "x: { type: led, anode: GND, cathode: D2 }",
        "D3: { type: button, pin: D3 }",
        "x: { type: button, pin: D3, pull: sideways }",
        "x: { type: grid, rows: [[lamp, rgb], [lamp]] }",
        "x: { type: grid, rows: [[go]] }",
        "x: { type: grid, rows: [[lamp]] }\n  y: { type: tic-tac-toe, grid: x, buttons: [go] }",
    ];
    let parts = parts.map(|part| format!("target: uno\nfirmware: app.elf\nparts:{PARTS}  {part}"));
    let rigs = [
        "target: mega",
        "target: atmega328p",
        "firmware: app.elf",
        "target: uno\nfirmwear: app.elf",
    ];
    let rigs: Vec<&str> = rigs
        .into_iter()
        .chain(parts.iter().map(String::as_str))
        .collect();
    assert_snapshot!(messages(&rigs, |rig| {
        project.write("avrig.yaml", rig);
        project.avrig(&["test"])
    }));
}

#[test]
fn bad_pictures() {
    let parts = "\n  a: { type: rgb-led, red: D8 }\n  b: { type: led, anode: D9 }\n  panel: { type: grid, rows: [[a, b]] }";
    let project = Project::wired(parts, "");
    let pictures = ["'??'", "R", "Z.", "B.", "*."];
    assert_snapshot!(messages(&pictures, |picture| project
        .steps(&format!("- expect:\n    panel: {picture}"))));
}

#[test]
fn bad_images() {
    let project = project();
    project.compile("mega.elf", "atmega2560", "int main(void) { for (;;) {} }");
    project.tool("avr-objcopy", &["-Oihex", "mega.elf", "mega.hex"]);
    project.tool("avr-objcopy", &["-Oihex", "app.elf", "app.hex"]);
    project.tool(
        "avr-gcc",
        &["-mmcu=atmega328p", "-c", "-o", "object.elf", "app.c"],
    );
    let (elf, hex) = (
        std::fs::read(project.path("app.elf")).unwrap(),
        project.read("app.hex"),
    );
    project.write("empty.elf", "");
    project.write("notes.txt", "not firmware");
    project.write("cut-early.elf", &elf[..200]);
    project.write("cut-late.elf", &elf[..elf.len() - 1]);
    // Bytes 18 and 19 of an ELF header name the machine, and 40 is ARM.
    project.write("arm.elf", [&elf[..18], &[40, 0], &elf[20..]].concat());
    project.write("cut.hex", hex.replace(":00000001FF", ""));
    project.write("checksum.hex", ":020000000C945F\n:00000001FF\n");
    project.write("large.hex", ":028000000C94DE\n:00000001FF\n");
    project.write("bootloader.hex", ":027E00000C94E0\n:00000001FF\n");

    let images = [
        "missing.elf",
        "empty.elf",
        "notes.txt",
        "cut-early.elf",
        "cut-late.elf",
        "arm.elf",
        "object.elf",
        "mega.elf",
        "mega.hex",
        "cut.hex",
        "checksum.hex",
        "large.hex",
        "bootloader.hex",
    ];
    assert_snapshot!(messages(&images, |image| {
        project.write(
            "avrig.yaml",
            format!("target: uno\nfirmware: {image}\nparts:{PARTS}"),
        );
        project.avrig(&["test"])
    }));
}

#[test]
fn a_missing_tool_or_a_failed_build_is_explained() {
    let project = project();
    let with_firmware = |firmware: &str| {
        project.write(
            "avrig.yaml",
            format!("target: uno\nfirmware: {firmware}\nparts:{PARTS}"),
        )
    };
    with_firmware("{ path: app.elf, build: no-such-compiler app.c }");
    project.avrig(&["test"]).refuses("install the missing tool");
    // The old image is still there, and must not be tested.
    with_firmware("{ path: app.elf, build: 'echo app.c:3: oops >&2; exit 1' }");
    project.avrig(&["test"]).refuses("app.c:3: oops");
    with_firmware("Cargo.toml");
    project.write("Cargo.toml", "");
    Outcome::of(project.command(&["build"]).env("PATH", "")).refuses("needs `cargo`");
}

#[test]
fn nothing_to_run_is_an_error() {
    let project = project();
    project
        .avrig(&["test", "--filter", "zebra"])
        .refuses("no scenario has `zebra`");
    project
        .avrig(&["test", "missing.yaml"])
        .refuses("does not exist");
    project.avrig(&["test", "--jobs", "0"]).refuses("--jobs");
    Project::empty()
        .avrig(&["test"])
        .refuses("there is no scenario");
    let rigless = Project::empty();
    rigless.write("s.yaml", GOOD);
    rigless.avrig(&["test"]).refuses("there is no avrig.yaml");
}

#[test]
fn one_broken_scenario_does_not_stop_the_others() {
    let project = project();
    project.write("a.yaml", [0xFF, 0x00, 0x80]);
    project.write("b.yaml", "steps: [expect: { rgb: on }]");
    project
        .avrig(&["test"])
        .refuses("1 passed, 1 failed, 1 error");
}

#[test]
fn files_that_would_exhaust_the_host_are_refused() {
    let project = project();
    let aliases: String = (1..40)
        .map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1))
        .collect();
    project
        .scenario(&format!("a0: &a0 x\n{aliases}"))
        .refuses("aliases expand");
    project
        .scenario(&format!("steps: {}{}", "[".repeat(100), "]".repeat(100)))
        .refuses("nested more than");
    project
        .scenario(&"# padding\n".repeat(110_000))
        .refuses("larger than 1 MiB");
    project
        .steps("- { repeat: 25, steps: [wait: 60min] }\n- expect: { lamp: on }")
        .refuses("24 emulated hours");
    project
        .avrig(&["build", "--firmware", "/dev/zero"])
        .refuses("is not a file");
}

#[test]
fn files_as_windows_saves_them_are_understood() {
    let project = project();
    let text = "\u{FEFF}name: Grüße\r\nsteps:\r\n  - expect: { lamp: On, d13: HIGH }\r\n    within: 0.5 s\r\n";
    let utf16 =
        |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<u8>>();
    for bytes in [
        text.as_bytes().to_vec(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        project.write("s.yaml", bytes);
        project.avrig(&["test"]).passes().ends_with(0, "PASS Grüße");
    }
}

#[test]
fn a_missing_colon_is_named() {
    Project::running("")
        .steps("- press go")
        .refuses("write `press: go`");
}
