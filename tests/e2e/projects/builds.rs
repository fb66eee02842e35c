//! Firmware is built when it is stale, and only then.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::time::SystemTime;

use super::{avrig, isolated, write_crate};
use crate::project::{Outcome, Project};

const PRINTS_VALUE: &str = "void setup() { Serial.begin(115200); Serial.print('<'); Serial.print(VALUE); Serial.print('>'); }\nvoid loop() {}\n";

fn write_rig(project: &Project, firmware: &str) {
    project.write("avrig.yaml", format!("target: uno\nfirmware: {firmware}"));
}

/// Puts a program of this name first on the PATH that `test` uses. It logs each call that is no
/// mere question, then runs `script`.
pub(super) fn stand_in(project: &Project, name: &str, script: &str) {
    let (path, log) = (format!(".bin/{name}"), project.path(".calls"));
    project.write(".calls", "");
    let log = log.display();
    project.write(
        &path,
        format!("#!/bin/sh\ncase $* in *-dump-prefs* | *--show-properties*) ;; *) echo >>'{log}' ;; esac\nPATH=${{PATH#*:}}\n{script}\n"),
    );
    fs::set_permissions(project.path(&path), Permissions::from_mode(0o755)).unwrap();
}

fn stand_in_calls(project: &Project) -> usize {
    project.read(".calls").lines().count()
}

pub(super) fn test(project: &Project, expectation: &str) -> Outcome {
    project.write(
        "s.yaml",
        format!("steps: [wait: 1ms, expect: {expectation}]"),
    );
    let path = format!(
        "{}:{}",
        project.path(".bin").display(),
        std::env::var("PATH").unwrap()
    );
    let mut command = isolated(project, &["test", "s.yaml"]);
    // The tests share a target folder, so that `core` is compiled only once.
    let target = concat!(env!("CARGO_TARGET_TMPDIR"), "/stale-crate");
    Outcome::of(command.env("PATH", path).env("CARGO_TARGET_DIR", target))
}

#[track_caller]
fn assert_prints(project: &Project, value: &str) {
    test(project, &format!("{{ serial: '<{value}>' }}")).passes();
}

/// Writes a file with an old modification time, as unpacking an archive or restoring a backup does.
fn write_with_an_old_date(project: &Project, name: &str, contents: &str) {
    project.write(name, contents);
    let file = File::options()
        .write(true)
        .open(project.path(name))
        .unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
}

#[test]
fn a_sketch_is_rebuilt_for_each_kind_of_change_and_for_nothing_else() {
    let project = Project::empty();
    stand_in(&project, "arduino-builder", "exec arduino-builder \"$@\"");
    write_rig(&project, "Café au lait");
    let sketch = format!("#include <Lib.h>\n#include \"own.h\"\n{PRINTS_VALUE}");
    project.write("Café au lait/Café au lait.ino", &sketch);
    project.write("Café au lait/own.h", "#define VALUE 10 + LIB");
    project.write(".sketchbook/libraries/Lib/Lib.h", "#define LIB 1");
    assert_prints(&project, "11");
    project.write("Café au lait/Café au lait.ino", &sketch);
    project.write("Café au lait/notes.txt", "no source");
    assert_prints(&project, "11");
    assert_eq!(stand_in_calls(&project), 1);

    write_with_an_old_date(&project, "Café au lait/own.h", "#define VALUE 20 + LIB");
    assert_prints(&project, "21");
    write_with_an_old_date(&project, ".sketchbook/libraries/Lib/Lib.h", "#define LIB 2");
    assert_prints(&project, "22");
    project.write(
        ".sketchbook/libraries/Lib/new.cpp",
        "#error added to the library",
    );
    test(&project, "{ serial: '<22>' }").refuses("added to the library");
}

#[test]
fn a_broken_sketch_shows_the_compilers_words_and_never_the_last_image() {
    let project = Project::empty();
    write_rig(
        &project,
        "{ path: app/main.ino, defines: ['VALUE=\"a b\"', UNUSED] }",
    );
    project.write("app/main.ino", PRINTS_VALUE);
    assert_prints(&project, "a b");
    project.write("app/src/extra.cpp", "\nint broken = missing;");
    for _ in 0..2 {
        test(&project, "{ serial: '<a b>' }").refuses("app/src/extra.cpp:2:14: error");
    }
}

#[test]
fn a_sketch_is_built_for_the_rigs_board_clock_and_libraries_with_line_numbers() {
    let project = Project::empty();
    project.write(
        "avrig.yaml",
        "target: mega2560\nclock: 8MHz\nfirmware: { path: app.ino, libraries: lib }",
    );
    project.write("lib/Lib/Lib.h", "#define VALUE F_CPU + NUM_DIGITAL_PINS");
    project.write("app.ino", format!("#include <Lib.h>\n{PRINTS_VALUE}"));
    assert_prints(&project, "8000070");
    let built = avrig(&project, &["build"]).ends_with(0, "app.ino.elf");
    let elf = built.stdout.lines().last().unwrap();
    let mut readelf = std::process::Command::new("avr-readelf");
    readelf
        .current_dir(project.path(""))
        .args(["--debug-dump=rawline", elf]);
    Outcome::of(&mut readelf).ends_with(0, "\tapp.ino");
}

/// Checks that `arduino-cli` is used if it is on the PATH. The stand-in takes its documented flags
/// and, like the real one, insists on the name of the sketch's folder.
#[test]
fn arduino_cli_is_preferred() {
    let project = Project::empty();
    let script = r#"
        [ "$1 $2" = "compile --clean" ] || exit 9
        shift 2
        for word; do
            shift
            case $word in
                --fqbn|--build-path|--libraries) word=${word#-} ;;
                --build-property) word=-prefs ;;
                --show-properties) word=-dump-prefs ;;
                compiler.cpp.*) word="$word -DDECIMAL_DIG=9" ;;
                -*) exit 9 ;;
            esac
            set -- "$@" "$word"
        done
        [ "$(basename "$(dirname "$word")").ino" = "$(basename "$word")" ] || exit 9
        exec arduino-builder -hardware /usr/share/arduino/hardware \
            -hardware /usr/share/arduino-builder -tools /usr/share/arduino "$@""#;
    stand_in(&project, "arduino-cli", script);
    write_rig(&project, "sketch.ino");
    project.write(
        "sketch.ino",
        format!("#include \"more/value.h\"\n{PRINTS_VALUE}"),
    );
    project.write("more/value.h", "#define VALUE 7");
    assert_prints(&project, "7");
    assert_prints(&project, "7");
    assert_eq!(stand_in_calls(&project), 1);
    project.write("more/value.h", "#error stale");
    let place = project.path("more/value.h:1");
    test(&project, "{ serial: '<7>' }").refuses(place.to_str().unwrap());
}

#[test]
fn a_crate_is_left_to_cargo_only_when_something_has_changed() {
    let project = Project::empty();
    stand_in(&project, "cargo", "exec cargo \"$@\"");
    write_crate(&project);
    write_rig(&project, ".");
    test(&project, "{ D13: high }").passes();
    test(&project, "{ D13: high }").passes();
    assert_eq!(stand_in_calls(&project), 1);
    project.write("src/level.rs", "pub const LEVEL: u8 = 0x00;");
    test(&project, "{ D13: low }").passes();
    write_with_an_old_date(&project, "src/level.rs", "pub const LEVEL: u8 = 0x20;");
    test(&project, "{ D13: high }").passes();
    let config = project.read(".cargo/config.toml");
    project.write(".cargo/config.toml", format!("{config}\n[broken"));
    test(&project, "{ D13: low }").refuses("config.toml");
}

#[test]
fn a_command_runs_every_time_unless_its_sources_are_named() {
    let project = Project::running("PORTB = LAMP");
    stand_in(&project, "compile", "cp app.elf out.elf");
    project.write("src/a.txt", "");
    let calls_after_a_test = || {
        test(&project, "{ D13: high }").passes();
        stand_in_calls(&project)
    };
    write_rig(&project, "{ path: out.elf, build: compile }");
    assert_eq!([calls_after_a_test(), calls_after_a_test()], [1, 2]);
    write_rig(
        &project,
        "{ path: out.elf, build: compile, sources: [src, app.elf] }",
    );
    assert_eq!([calls_after_a_test(), calls_after_a_test()], [3, 3]);
    project.write("src/deep/b.txt", "");
    assert_eq!(calls_after_a_test(), 4);
    project.write("out.elf", "overwritten");
    assert_eq!([calls_after_a_test(), calls_after_a_test()], [5, 5]);
}

#[test]
fn an_edit_during_a_build_makes_it_stale() {
    let project = Project::empty();
    let script = "arduino-builder \"$@\" || exit
        case $* in *-dump-prefs*) ;; *) echo '#define VALUE 2' >.sketchbook/libraries/Lib/Lib.h ;; esac";
    stand_in(&project, "arduino-builder", script);
    write_rig(&project, "app.ino");
    project.write("app.ino", format!("#include <Lib.h>\n{PRINTS_VALUE}"));
    project.write(".sketchbook/libraries/Lib/Lib.h", "#define VALUE 1");
    assert_prints(&project, "1");
    assert_prints(&project, "2");
}

#[test]
fn settings_that_would_do_nothing_are_refused() {
    let project = Project::running("");
    project.write("two/a.ino", "");
    project.write("two/b.ino", "");
    for (firmware, words) in [
        ("{ path: app.elf, defines: [A] }", "are for sketches"),
        ("{ path: two/a.ino, defines: [-DA] }", "cannot name a macro"),
        (
            "{ path: two/a.ino, libraries: nowhere }",
            "no folder nowhere",
        ),
        ("{ path: two/a.ino, sources: two }", "when to run `build`"),
        (
            "{ path: app.elf, build: 'true', sources: '*.c' }",
            "*.c does not exist",
        ),
        ("two", "clearly the main one"),
    ] {
        write_rig(&project, firmware);
        test(&project, "{ D13: low }")
            .refuses(words)
            .refuses("avrig.yaml:2");
    }
    write_rig(&project, "two/a.ino");
    Outcome::of(isolated(&project, &["build"]).env("PATH", "")).refuses("neither is on the PATH");
}

#[test]
fn a_source_added_anywhere_in_a_library_is_built() {
    let project = Project::empty();
    write_rig(&project, "{ path: app/app.ino, libraries: lib }");
    project.write(
        "app/app.ino",
        format!("#include <Old.h>\n#include <New.h>\n#include <Named.h>\n{PRINTS_VALUE}"),
    );
    project.write("lib/Old/Old.h", "#define VALUE 1");
    project.write("lib/New/src/New.h", "");
    // The library whose folder has the name of a header is preferred.
    project.write("lib/Other/Named.h", "");
    project.write("lib/New/library.properties", "name=New\nversion=1\nauthor=a\nmaintainer=a\nsentence=a\nparagraph=a\nurl=a\ncategory=Other");
    let added = [
        "lib/Old/utility/a.cpp",
        "lib/New/src/deep/target/a.cpp",
        "lib/Named/Named.h",
    ];
    for file in added {
        fs::create_dir_all(project.path(file).parent().unwrap()).unwrap();
    }
    for file in added {
        assert_prints(&project, "1");
        project.write(file, "#error added");
        test(&project, "{ serial: '<1>' }").refuses(file);
        fs::remove_file(project.path(file)).unwrap();
    }
}

#[test]
fn no_failed_command_of_a_build_goes_unreported() {
    let project = Project::running("PORTB = LAMP");
    let build = |command: &str| {
        write_rig(
            &project,
            &format!("{{ path: app.elf, build: {command:?} }}"),
        );
        test(&project, "{ D13: high }")
    };
    for command in [
        "avr-gcc -c missing.c\ntrue",
        "avr-gcc -c missing.c 2>&1 | cat; true",
        "make missing\ntrue",
        "true\nfalse && true",
    ] {
        build(command).refuses("build failed");
    }
    for command in [
        "mkdir .\ntrue",
        "false; true",
        "false | cat\ntrue",
        "(false; true) 2>/dev/null",
        "false | cat",
        "cd missing && make\ntrue",
        "missing-gcc && true\ntrue",
    ] {
        build(command).ends_with(0, "`allow: [stale-image]`");
    }
    for command in [
        "false || true\ntrue",
        "yes | head -1",
        "true | grep x | cat",
        "[ -d x ] && rmdir x\ntrue",
    ] {
        assert_eq!(build(command).passes().stderr, "");
    }
    build("avr-gcc -c missing.c && true\ntrue").ends_with(0, "went on after an error");
}

#[test]
fn a_build_that_passes_over_a_changed_source_warns_until_that_is_mended() {
    let project = Project::running("PORTB = LAMP");
    project.write("s.yaml", "steps: [expect: { D13: high }]");
    project.write("src/config.h", "1");
    write_rig(
        &project,
        "{ path: out.elf, build: '[ -e out.elf ] || cp app.elf out.elf', sources: src }",
    );
    let strict = || avrig(&project, &["test", "--deny-warnings"]);
    strict().passes();
    project.write("src/config.h", "1");
    project.write("src/notes.txt", "no source");
    strict().passes();

    write_with_an_old_date(&project, "src/config.h", "2");
    strict().fails("src/config.h has changed");
    strict().fails("stale-image");
    avrig(&project, &["test"]).passes();
    avrig(&project, &["build"]).ends_with(0, "stale-image");
    project.write("src/config.h", "1");
    strict().passes();

    // With no record of the image, dates decide.
    fs::remove_dir_all(project.path(".cache")).unwrap();
    strict().fails("src/config.h has changed");
    fs::remove_file(project.path("out.elf")).unwrap();
    strict().passes();
}

#[test]
fn a_signal_ends_the_build_and_its_children() {
    let project = Project::empty();
    project.write("s.yaml", "steps: [expect: { D13: high }]");
    project.tool("mkfifo", &["alive"]);
    write_rig(
        &project,
        "{ path: app.elf, build: '(sleep 30; echo outlived) >alive & wait' }",
    );
    for (signal, command) in [
        ("-TERM", &["test"][..]),
        ("-HUP", &["run"]),
        ("-KILL", &["test", "--watch"]),
    ] {
        let mut child = isolated(&project, command).spawn().unwrap();
        // The pipe opens once the build runs, and closes once all that hold it have ended.
        let pipe = File::open(project.path("alive")).unwrap();
        project.tool("sh", &["-c", &format!("kill {signal} {}", child.id())]);
        assert!(!child.wait().unwrap().success());
        assert_eq!(std::io::read_to_string(pipe).unwrap(), "");
    }
}

#[test]
fn a_hex_file_with_other_memories_runs_and_can_fill_the_eeprom() {
    let source = "#include <avr/eeprom.h>\n#include <avr/signature.h>
        uint8_t EEMEM kept = LAMP; FUSES = { .low = 0xFF }; LOCKBITS = 0xCF;
        int main(void) { DDRB = LAMP; PORTB = eeprom_read_byte(&kept) == LAMP ? LAMP : 0; for (;;) {} }";
    let project = Project::with_source("", source);
    project.tool("avr-objcopy", &["-Oihex", "app.elf", "app.hex"]);
    write_rig(&project, "app.hex");
    project
        .steps("- wait: 1ms\n- expect: { D13: low }")
        .passes();
    project
        .scenario("eeprom: app.hex\nsteps: [expect: { D13: high }]")
        .passes();
}
