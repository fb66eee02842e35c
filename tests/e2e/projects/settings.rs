//! Tests that a project's own settings are followed: `sketch.yaml`, a board's options, `Ravedude.toml`
//! and a pinned toolchain.

use std::fs;

use super::builds::{stand_in, test};
use super::{avrig, isolated};
use crate::project::{Outcome, Project};

/// A core with one board, whose options set its clock, and its flags in the way of MiniCore's LTO menu.
/// The core is a single file, which builds quickly.
const BOARDS: &str = "menu.speed=Speed
tiny.name=Tiny
tiny.build.board=TINY
tiny.build.core=own
tiny.build.mcu=atmega328p
tiny.menu.speed.fast=Fast
tiny.menu.speed.fast.build.f_cpu=16000000L
tiny.menu.speed.slow=Slow
tiny.menu.speed.slow.build.f_cpu=8000000L
tiny.menu.speed.slow.compiler.cpp.extra_flags=-DSLOW=32
";
const SKETCH: &str = "#include <avr/io.h>\n#ifndef SLOW\n#define SLOW 0\n#endif\nint main() { DDRB = 32; PORTB = SLOW; for (;;) {} }";

/// Returns a project with that sketch, and that core in its sketchbook as `own:avr`.
fn with_own_core() -> Project {
    let project = Project::empty();
    let write =
        |name, text: &str| project.write(&format!(".sketchbook/hardware/own/avr/{name}"), text);
    write("boards.txt", BOARDS);
    write("cores/own/Arduino.h", "");
    write("cores/own/core.c", "int unused;");
    write(
        "platform.txt",
        &fs::read_to_string("/usr/share/arduino/hardware/arduino/avr/platform.txt").unwrap(),
    );
    project.write("app/app.ino", SKETCH);
    project
}

#[test]
fn init_follows_a_profile_and_a_build_keeps_the_flags_of_its_options() {
    let project = with_own_core();
    project.write(
        "app/sketch.yaml",
        "default_fqbn: arduino:avr:mega\ndefault_profile: battery\nprofiles:\n  battery: { fqbn: 'own:avr:tiny:speed=slow' }",
    );
    avrig(&project, &["init"])
        .ends_with(0, "led: on")
        .ends_with(0, "not those of the profile `battery`");
    let rig = project.read("avrig.yaml");
    let expected = "target: uno\nclock: 8MHz\nfirmware: { path: app/app.ino, fqbn: 'own:avr:tiny:speed=slow' }";
    assert!(rig.contains(expected), "{rig}");
}

/// The stand-in answers as a board with the chip that its name asks for, and logs each build's options.
#[test]
fn arduino_cli_gets_the_board_options_and_the_profile_that_apply() {
    let project = Project::running("PORTB = LAMP");
    let script = r#"
        for word; do [ "$last" != --build-path ] || out=$word; last=$word; done
        case "$*" in
            *atmega168*--show-properties*) echo build.mcu=atmega168 ;;
            *--show-properties*) echo build.mcu=atmega328p ;;
            *) echo "$* $(ls "$(dirname "$last")")" >options; cp app.elf "$out/app.ino.elf" ;;
        esac"#;
    stand_in(&project, "arduino-cli", script);
    project.write("app/app.ino", "");
    project.write("libs/Lib/Lib.h", "");
    let profiles = "profiles:\n  old: { fqbn: 'arduino:avr:nano:cpu=atmega328old' }\n  esp: { fqbn: 'esp32:esp32:esp32' }\n";
    let (old, own) = ("nano:cpu=atmega328old ", "nano:cpu=atmega328 ");
    #[rustfmt::skip]
    let cases: [(&str, &str, &[&str], &str, &str); 7] = [
        ("default_fqbn: arduino:avr:nano:cpu=atmega328old", "", &[old], "--profile", ""),
        ("default_fqbn: arduino:avr:nano:cpu=atmega168", "", &[own], "--profile", ""),
        ("default_fqbn: arduino:avr:uno", "", &[own], "--profile", ""),
        ("", "profile: old", &["--profile old", old, "sketch.yaml"], "--libraries", ""),
        ("default_profile: old", "libraries: libs", &[old, "sketch.yaml"], "--libraries", "passes over the rig's `libraries`"),
        ("default_profile: old", "libraries: libs, profile: none", &["--libraries"], "sketch.yaml", ""),
        ("default_profile: esp", "libraries: libs", &[own, "--libraries"], "sketch.yaml", ""),
    ];
    for (default, keys, passed, left_out, warning) in cases {
        project.write("app/sketch.yaml", format!("{profiles}{default}"));
        project.write(
            "avrig.yaml",
            format!("target: nano\nfirmware: {{ path: app, {keys} }}"),
        );
        let outcome = test(&project, "{ D13: high }").ends_with(0, warning);
        assert_eq!(outcome.text().contains("warning"), !warning.is_empty());
        let options = project.read("options");
        assert!(
            passed.iter().all(|word| options.contains(word)) && !options.contains(left_out),
            "{default} {keys}: {options}"
        );
    }
    project.write(
        "avrig.yaml",
        "target: nano\nfirmware: { path: app, profile: olde }",
    );
    test(&project, "{ D13: high }").refuses("did you mean `old`");
    project.write("app/sketch.yaml", "default_profile: gone");
    test(&project, "{ D13: high }").refuses("has no profile `gone`");
}

/// The stand-in for cargo logs the toolchain that rustup would be told to take.
#[test]
fn a_crate_keeps_its_board_and_its_pinned_toolchain() {
    let project = Project::running("PORTB = LAMP");
    let script =
        r#"echo "<$RUSTUP_TOOLCHAIN>" >toolchain; echo "{\"executable\": \"$PWD/app.elf\"}""#;
    stand_in(&project, "cargo", script);
    project.write("Cargo.toml", "");
    let path = format!(
        "{}:{}",
        project.path(".bin").display(),
        std::env::var("PATH").unwrap()
    );
    let init = || {
        _ = fs::remove_file(project.path("avrig.yaml"));
        let mut command = isolated(&project, &["init", "--firmware", "Cargo.toml"]);
        Outcome::of(command.env("PATH", &path).env("RUSTUP_TOOLCHAIN", "outer"))
    };
    for (file, text, target, toolchain) in [
        (
            ".cargo/config.toml",
            "[target.avr-none]\nrunner = 'ravedude -cb 57600 nano-new'",
            "nano",
            "<outer>\n",
        ),
        ("rust-toolchain.toml", "", "nano", "<>\n"),
        (
            "Ravedude.toml",
            "[general]\n# board = 'uno'\nboard = 'promini-3v3'",
            "pro-mini-3v3",
            "<>\n",
        ),
        (
            "Ravedude.toml",
            "[board]\ninherit = 'promini-5v'",
            "pro-mini",
            "<>\n",
        ),
    ] {
        project.write(file, text);
        init().ends_with(0, "Wrote avrig.yaml");
        assert!(
            project
                .read("avrig.yaml")
                .contains(&format!("target: {target}\nfirmware"))
        );
        assert_eq!(project.read("toolchain"), toolchain);
    }
    project.write("Ravedude.toml", "[general");
    init().refuses("Ravedude.toml is not valid TOML");
}
