//! Tests against the real PlatformIO. It downloads its compilers, so a platform with one board and no
//! tools stands in for `atmelavr`, and a script for `pio run`.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::project::{Outcome, Project, path_with_tools};

const PIO: &str = r#"#!/bin/sh
[ "$1" = run ] || PATH=${PATH#*:} exec pio "$@"
mkdir -p "$BUILD/$3" && cp app.elf "$BUILD/$3/firmware.elf""#;

fn project(statements: &str) -> Project {
    let project = Project::running(statements);
    fs::remove_file(project.path("avrig.yaml")).unwrap();
    let platform = ".core/platforms/atmelavr";
    let name = r#""name": "atmelavr", "version": "5.0.0""#;
    project.write(
        &format!("{platform}/platform.json"),
        format!(r#"{{{name}, "title": "AVR", "description": "", "packages": {{}}}}"#),
    );
    let spec = r#""spec": {"owner": "platformio", "id": 1, "name": "atmelavr", "requirements": null, "uri": null}"#;
    project.write(
        &format!("{platform}/.piopm"),
        format!(r#"{{"type": "platform", {name}, {spec}}}"#),
    );
    for (board, hertz) in [("uno", 16_000_000), ("fio", 8_000_000)] {
        let build = format!(r#""build": {{"mcu": "atmega328p", "f_cpu": "{hertz}L"}}"#);
        project.write(
            &format!("{platform}/boards/{board}.json"),
            format!(r#"{{{build}, "name": "{board}", "url": "", "vendor": "", "upload": {{}}}}"#),
        );
    }
    project.write(".bin/pio", PIO);
    fs::set_permissions(project.path(".bin/pio"), Permissions::from_mode(0o755)).unwrap();
    project
}

/// Runs a command with PlatformIO's folder in the project, and with nothing that it would send or fetch.
fn run(project: &Project, mut command: Command, build_folder: &str) -> Outcome {
    command
        .current_dir(project.path(""))
        .env(
            "PATH",
            format!("{}:{}", project.path(".bin").display(), path_with_tools()),
        )
        .env("BUILD", build_folder)
        .env("PLATFORMIO_CORE_DIR", project.path(".core"))
        .env("PLATFORMIO_SETTING_ENABLE_TELEMETRY", "no")
        .env("PLATFORMIO_DISABLE_UPGRADE_CHECK", "true");
    Outcome::of(&mut command)
}

#[test]
fn init_takes_the_configuration_as_platformio_works_it_out() {
    let project = project("PORTB = LAMP");
    project.write("more.ini", "[slow]\nboard_build.f_cpu = 1000000L\n");
    for (settings, folder, expected) in [
        (
            "[platformio]\ndefault_envs = esp, b\nbuild_dir = out\nextra_configs = more.ini\n\
             [common]\nboard: nanoatmega328 # the old one\n[env:a]\nboard = uno\n[env:esp]\nboard = esp32dev\n\
             [env:b]\nextends = slow\nplatform = atmelavr\nboard = ${common.board}\n",
            "out",
            "target: nano\nclock: 1MHz\nfirmware: { path: out/b/firmware.elf, build: pio run -e b }\n",
        ),
        (
            "[env:a]\r\nplatform = atmelavr\r\nboard = fio ; or set board_build.f_cpu = 2000000L\r\n",
            ".pio/build",
            "target: uno\nclock: 8MHz\nfirmware: { path: .pio/build/a/firmware.elf, build: pio run -e a }\n",
        ),
    ] {
        project.write("platformio.ini", settings);
        run(&project, project.command(&["init"]), folder).ends_with(0, "Wrote avrig.yaml");
        let rig = project.read("avrig.yaml");
        assert!(rig.contains(expected), "{rig}");
        fs::remove_file(project.path("avrig.yaml")).unwrap();
    }
    project.write("platformio.ini", "board = uno");
    run(&project, project.command(&["init"]), "")
        .refuses("`pio project config --json-output` ended with");
}

#[test]
fn pio_test_reads_the_suite_through_the_manuals_recipe() {
    let project = project("");
    project.write(
        "platformio.ini",
        include_str!("../../platformio/platformio.ini"),
    );
    project.write(
        "test/test_sums/main.cpp",
        include_str!("../../platformio/test/test_sums/main.cpp"),
    );
    fs::create_dir_all(project.path(".pio/build/uno")).unwrap();
    for (rest, status, words) in [
        (
            r#"print("\n1 Tests 0 Failures 0 Ignored \nOK\n")"#,
            0,
            "1 test cases: 1 succeeded",
        ),
        // By its lines alone, PlatformIO would pass a suite that crashes.
        ("_delay_ms(3); abort()", 1, "ERRORED"),
    ] {
        let source = format!(
            r#"int main(void) {{ serial_begin(); print("a.c:7:adds:PASS\n"); {rest}; for (;;) {{}} }}"#
        );
        project.compile(".pio/build/uno/firmware.elf", "atmega328p", &source);
        let mut pio = Command::new("pio");
        pio.args(["test", "--without-uploading", "--without-building"]);
        run(&project, pio, "")
            .ends_with(status, "adds")
            .ends_with(status, words);
    }
}
