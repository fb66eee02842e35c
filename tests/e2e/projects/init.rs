//! Tests of `avrig init`, `schema` and `completions`.

use std::fs;

use super::{avrig, isolated, write_crate};
use crate::project::{Outcome, Project};

const SCENARIO: &str = "scenarios/power-on.yaml";

fn blink(millis: u32) -> String {
    format!(
        "void setup() {{ Serial.begin(9600); Serial.print(\"it's: \"); Serial.println(analogRead(A0)); pinMode(13, OUTPUT); }}
         void loop() {{ digitalWrite(13, HIGH); delay({millis}); digitalWrite(13, LOW); delay({millis}); }}"
    )
}

#[test]
fn a_sketch_gets_a_scenario_that_passes_and_that_notices_a_change() {
    let project = Project::empty();
    project.write("my sketch, #1/my sketch, #1.ino", blink(500));
    avrig(&project, &["init"]).ends_with(0, "PASS It starts");
    assert!(
        project
            .read(SCENARIO)
            .contains("{ serial: { regex: 'it''s: [0-9]+' } }")
    );
    avrig(&project, &["test"]).passes();

    for (file, folder) in [("avrig.yaml", ""), (SCENARIO, "scenarios/")] {
        let text = project.read(file);
        let schema = text
            .lines()
            .next()
            .unwrap()
            .strip_prefix("# yaml-language-server: $schema=");
        let kind = if folder.is_empty() { "rig" } else { "scenario" };
        assert_eq!(
            project.read(&format!("{folder}{}", schema.unwrap())),
            avrig(&project, &["schema", kind]).stdout
        );
    }
    project.write("my sketch, #1/my sketch, #1.ino", blink(400));
    avrig(&project, &["test"]).fails("led: off");
}

#[test]
fn a_sketch_that_needs_a_mega_gets_one() {
    let project = Project::empty();
    project.write(
        "app.ino",
        "void setup() { Serial3.begin(9600); } void loop() {}",
    );
    avrig(&project, &["init"]).ends_with(0, "PASS");
    assert!(
        project
            .read("avrig.yaml")
            .contains("target: mega2560\nfirmware: app.ino\n")
    );
}

#[test]
fn a_pulled_up_input_reads_high_while_it_is_watched() {
    let project = Project::running("PORTD = 4; SHOW(0, 1); if (PIND & 4) PORTB |= LAMP");
    fs::remove_file(project.path("avrig.yaml")).unwrap();
    avrig(&project, &["init"]).ends_with(0, "led: on");
}

#[test]
fn a_crate_is_recognised() {
    let project = Project::empty();
    write_crate(&project);
    let target = concat!(env!("CARGO_TARGET_TMPDIR"), "/init-crate");
    Outcome::of(isolated(&project, &["init"]).env("CARGO_TARGET_DIR", target))
        .ends_with(0, "led: on");
    assert!(
        project
            .read("avrig.yaml")
            .contains("target: uno\nfirmware: Cargo.toml\n")
    );
}

#[test]
fn a_makefile_is_run_and_its_clock_is_read() {
    let project = Project::empty();
    project.write(
        "a.c",
        "#include <avr/io.h>\nint main(void) { DDRC = PORTC = 4; for (;;) {} }",
    );
    project.write("Makefile", "# F_CPU = 1\nA = 1 # F_CPU = 2\nF_CPU ?= 8000000UL\nout/a.elf: a.c\n\tmkdir -p out; avr-gcc -mmcu=atmega328p -o $@ $<\n");
    avrig(&project, &["init"]).ends_with(0, "A2: high");
    assert!(
        project
            .read("avrig.yaml")
            .contains("clock: 8MHz\nfirmware: { path: out/a.elf, build: make }\n")
    );
}

#[test]
fn nothing_is_overwritten() {
    let project = Project::running("PORTB = LAMP");
    let rig = project.read("avrig.yaml");
    avrig(&project, &["init"]).ends_with(0, "D13: high");
    project.write(SCENARIO, "mine");
    project.write(".avrig/scenario.schema.json", "mine");
    avrig(&project, &["init"]).ends_with(0, "Kept the scenarios");
    avrig(&project, &["init", "--target", "nano"]).refuses("overwrites nothing");
    let files =
        ["avrig.yaml", SCENARIO, ".avrig/scenario.schema.json"].map(|name| project.read(name));
    assert_eq!(files, [&rig, "mine", "mine"]);
}

#[test]
fn an_unclear_or_broken_project_is_left_as_it_is() {
    let project = Project::empty();
    avrig(&project, &["init"]).refuses("there is no firmware");
    project.write("a/a.ino", "oops");
    project.write("b/b.ino", "");
    avrig(&project, &["init"])
        .refuses("a/a.ino")
        .refuses("choose one");
    avrig(&project, &["init", "--firmware", "a"]).refuses("a.ino:1:1: error");
    avrig(&project, &["init", "--firmware", "a", "--target", "unp"]).refuses("did you mean `uno`");
    assert!(
        ["avrig.yaml", "scenarios", ".avrig"]
            .iter()
            .all(|name| !project.path(name).exists())
    );
}

#[test]
fn a_firmware_that_faults_is_not_called_good() {
    let project = Project::running("((void (*)(void))0x3000)()");
    fs::remove_file(project.path("avrig.yaml")).unwrap();
    avrig(&project, &["init"]).fails("FAIL It starts");
}

#[test]
fn bash_completes_commands_and_flags() {
    let project = Project::empty();
    project.write(
        "completions",
        avrig(&project, &["completions", "bash"]).stdout,
    );
    let script = "source completions; COMP_WORDS=(avrig test --wat); COMP_CWORD=2; _avrig avrig --wat test; echo $COMPREPLY";
    let mut bash = std::process::Command::new("bash");
    let completed = Outcome::of(bash.args(["-c", script]).current_dir(project.path("")));
    assert_eq!(completed.stdout, "--watch\n");
}
