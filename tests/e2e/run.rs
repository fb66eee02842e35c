//! Tests of `avrig run`.

use std::fs::File;
use std::io::{Read, Write};
use std::process::Stdio;

use crate::project::{Outcome, Project};

/// Returns a project with no rig, and with these statements built as `app.elf` and `app.hex`.
fn firmware(chip: &str, statements: &str) -> Project {
    let project = Project::empty();
    project.compile(
        "app.elf",
        chip,
        &format!("int main(void) {{ serial_begin(); {statements}; }}"),
    );
    project.tool("avr-objcopy", &["-O", "ihex", "app.elf", "app.hex"]);
    project
}

#[test]
fn it_ends_with_the_status_of_the_firmware_after_all_of_its_output() {
    for chip in ["atmega328p", "atmega2560"] {
        for (ending, status) in [
            ("return 0", 0),
            ("return 7", 7),
            ("exit(3)", 3),
            ("return -1", 255),
            ("return 256", 1),
        ] {
            let project = firmware(chip, &format!("print(\"hello\\r\\n\"); {ending}"));
            for image in ["app.elf", "app.hex"] {
                let outcome = project.avrig(&["run", image]);
                assert_eq!(
                    (outcome.status, &*outcome.stdout, &*outcome.stderr),
                    (status, "hello\r\n", ""),
                    "{chip} {ending} {image}"
                );
            }
        }
    }
}

#[test]
fn every_byte_of_standard_input_reaches_the_firmware_at_the_baud_rate() {
    let project = firmware("atmega328p", "TIMES(256) put(~get()); return 0");
    project.write("input", Vec::from_iter(0..=255u8));
    let run = |timeout| {
        let mut command = project.command(&["run", "app.elf", "--timeout", timeout]);
        command
            .stdin(File::open(project.path("input")).unwrap())
            .output()
            .unwrap()
    };
    let whole = run("260ms");
    assert_eq!(
        (whole.status.code(), whole.stdout),
        (Some(0), Vec::from_iter((0..=255).rev()))
    );
    assert_eq!(run("255ms").status.code(), Some(124));
}

#[test]
fn output_comes_at_once_so_that_a_dialogue_is_possible() {
    let project = firmware("atmega328p", "print(\"?\"); return get()");
    let mut child = project
        .command(&["run", "app.elf"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut question = [0];
    child
        .stdout
        .as_mut()
        .unwrap()
        .read_exact(&mut question)
        .unwrap();
    child.stdin.as_mut().unwrap().write_all(&[42]).unwrap();
    assert_eq!((&question, child.wait().unwrap().code()), (b"?", Some(42)));
}

#[test]
fn the_timeout_is_emulated_time_at_the_given_clock() {
    let project = firmware("atmega328p", "_delay_ms(100); return 0");
    let run = |arguments: &[&str]| project.avrig(&[&["run", "app.elf"], arguments].concat());
    run(&["--timeout", "101ms"]).ends_with(0, "");
    run(&["--timeout", "99ms"]).ends_with(124, "still running after 99 ms");
    run(&["--timeout", "199ms", "--clock", "8MHz"]).ends_with(124, "still running");
}

#[test]
fn a_firmware_that_stops_without_a_status_is_no_success() {
    for ending in [
        "for (;;) {}",
        "cli(); for (;;) {}",
        "sleep_mode(); return 0",
    ] {
        let project = firmware("atmega328p", ending);
        for image in ["app.elf", "app.hex"] {
            project
                .avrig(&["run", image])
                .ends_with(124, "nothing is left that could wake it");
            project
                .avrig(&["run", image, "--timeout", "60min"])
                .ends_with(124, "still running after 3600 s");
        }
    }
}

#[test]
fn a_fault_gives_134_and_a_backtrace() {
    for (ending, cause) in [
        ("abort()", "`abort`"),
        ("wdt_enable(WDTO_15MS); for (;;) {}", "watchdog"),
    ] {
        let outcome = firmware("atmega2560", ending).avrig(&["run", "app.elf"]);
        assert_eq!(
            outcome
                .ends_with(134, cause)
                .ends_with(134, "main at ")
                .stdout,
            ""
        );
    }
}

#[test]
fn it_uses_the_parts_of_the_nearest_rig_unless_a_target_is_named() {
    let project = Project::running("_delay_us(1); return bit_is_set(PIND, PD2) ? 5 : 6");
    project.avrig(&["run"]).ends_with(5, "");
    project.avrig(&["run", "app.elf"]).ends_with(5, "");
    project
        .avrig(&["run", "app.elf", "--target", "uno"])
        .ends_with(6, "while it was floating");
}

#[test]
fn bad_input_is_refused() {
    let project = firmware("atmega328p", "return 0");
    project.write("junk.elf", "junk");
    project.write("bare.hex", ":02000000FFCF30\n:00000001FF\n");
    for (arguments, words) in [
        (&[][..], "there is no firmware to run"),
        (&["missing.elf"], "does not exist"),
        (&["junk.elf"], "neither an ELF nor an Intel HEX file"),
        (&["bare.hex"], "does not say which chip"),
        (
            &["app.elf", "--target", "mega2560"],
            "was built for the atmega328p",
        ),
        (&["app.elf", "--target", "un0"], "did you mean `uno`?"),
        (&["app.elf", "--timeout", "5"], "not a span of time"),
    ] {
        Outcome::of(&mut project.command(&[&["run"], arguments].concat())).refuses(words);
    }
}
