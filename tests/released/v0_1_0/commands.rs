//! Checks the commands, their flags and their exit statuses.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::Value;

use super::{Project, number, run, text};

const SHARED_FLAGS: &str = "--rig --firmware --seed --core";

/// A process that is ended when its test is.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn files(scenarios: &[Value]) -> Vec<&str> {
    scenarios.iter().map(|one| text(&one["file"])).collect()
}

#[test]
fn every_flag_is_offered() {
    let project = Project::new();
    let test = "--filter --exclude --list -j --jobs --shard --failures --update --deny-warnings \
        -q --quiet --junit --json --html --profile --vcd --coverage --gdb --watch";
    let profile =
        "--from --to --top -j --jobs --json --svg --folded --focus --baseline --threshold";
    for (command, flags) in [
        ("test", [SHARED_FLAGS, test]),
        ("run", [SHARED_FLAGS, "--target --clock --timeout --gdb"]),
        ("profile", [SHARED_FLAGS, profile]),
        (
            "play",
            [SHARED_FLAGS, "--port --host --allow-host --token --eeprom"],
        ),
        ("build", [SHARED_FLAGS, ""]),
        ("init", ["--firmware --target", ""]),
    ] {
        let help = project.avrig(&format!("{command} --help"), 0);
        let words: Vec<&str> = help.split([' ', ',', '\n', '=', '[']).collect();
        for flag in flags.iter().flat_map(|flags| flags.split_whitespace()) {
            assert!(words.contains(&flag), "`avrig {command}` has no {flag}");
        }
    }
    assert!(project.avrig("--version", 0).starts_with("avrig "));
}

#[test]
fn bad_usage_and_missing_files_exit_with_2() {
    let project = Project::new();
    for arguments in [
        "no-such-command",
        "test --no-such-flag",
        "test missing.yaml",
        "test firmware",
        "test board/leds.yaml --firmware missing.elf",
        "run missing.elf",
        "profile missing.yaml",
        "profile board/budget.yaml --baseline reports/test.json",
        "build --rig missing.yaml",
    ] {
        project.avrig(arguments, 2);
    }
}

#[test]
fn test_chooses_scenarios() {
    let project = Project::new();
    let chosen = project.test("targets --filter atmega --exclude 2560 -q -j 1", 0);
    assert_eq!(files(&chosen), ["targets/atmega328p.yaml"]);
    let chosen = project.test("targets --shard 2/3 --quiet --jobs 2", 0);
    assert_eq!(
        files(&chosen),
        ["targets/atmega328p.yaml", "targets/uno.yaml"]
    );
    let listed = project.avrig("test --list failing", 0);
    assert!(listed.contains("failing/led.yaml"));
    project.avrig("test --list refused", 2);
    let mut by_default = project.command("test");
    let printed = run(by_default.current_dir(project.path("init")), "", 0);
    assert!(printed.contains("scenarios/power-on.yaml"));
}

#[test]
fn test_replaces_the_rig_the_firmware_and_the_seed() {
    let project = Project::new();
    let scenarios = project.test("board/leds.yaml --firmware firmware/board.hex --seed 9", 0);
    assert_eq!(scenarios[0]["seed"], 9);
    project.test(
        "board/leds.yaml --firmware firmware/blink-atmega2560.hex",
        1,
    );
    project.test("builds/command --rig targets/_uno.yaml", 0);
    project.test("builds/command --rig targets/_nano.yaml", 1);
}

#[test]
fn test_denies_warnings_updates_snapshots_and_writes_replays() {
    let project = Project::new();
    project.avrig("test board/garbled.yaml --deny-warnings", 1);

    let snapshot = "failing/snapshots/snapshot__dark.snap";
    project.avrig("test failing/snapshot.yaml", 1);
    assert!(
        project
            .read(&format!("{snapshot}.new"))
            .ends_with("lamp: on\n")
    );
    project.avrig("test failing/snapshot.yaml --update", 0);
    assert!(project.read(snapshot).ends_with("lamp: on\n"));

    let scenarios = project.test("failing/explore.yaml --failures found", 1);
    let replay = text(&scenarios[0]["failure"]["replay"]);
    assert!(replay.starts_with("found/"));
    project.avrig(&format!("test {replay}"), 1);
}

#[test]
fn run_joins_the_serial_port_and_passes_on_the_status() {
    let project = Project::new();
    let board = |options: &str, input, status| {
        run(
            &mut project.command(&format!("run {options}")),
            input,
            status,
        )
    };
    let printed = board("firmware/board.elf", "r\nx0\n", 0);
    assert_eq!(printed, "ready\r\neeprom 255\r\n");
    board(
        "firmware/board.hex --target mega2560 --clock 8MHz",
        "x7\n",
        7,
    );
    board("--rig board/avrig.yaml --seed 1 --core simavr", "x256\n", 1);
    board("--firmware firmware/board.elf", "j\n", 134);
    board("firmware/board.elf --timeout 10ms", "", 124);
}

#[test]
fn profile_takes_a_range_and_writes_stacks() {
    let project = Project::new();
    let range = "--from ready --to shifted --top 3 -j 1 --json out.json";
    let stacks = "--focus obey --folded out.folded --svg out.svg";
    project.avrig(&format!("profile board/budget.yaml {range} {stacks}"), 0);
    // A wait of 100 ms and six bytes at 38,400 baud lie between the two steps.
    let cycles = number(&project.json("out.json")["cycles"]);
    assert!((1_600_000..1_700_000).contains(&cycles), "{cycles}");
    let folded = project.read("out.folded");
    assert!(folded.lines().all(|line| line.starts_with("obey")));
    assert!(folded.contains("obey;shift_out "), "{folded}");
    let svg = project.read("out.svg");
    assert!(svg.contains("<svg") && svg.contains("shift_out"));
    project.avrig("profile failing/led.yaml", 1);
}

#[test]
fn build_writes_hex_and_names_the_elf() {
    let project = Project::new();
    fs::remove_file(project.path("firmware/board.hex")).unwrap();
    let printed = project.avrig("build --rig board/avrig.yaml", 0);
    assert!(printed.trim_end().ends_with("firmware/board.elf"));
    project.avrig("test board/leds.yaml --firmware firmware/board.hex", 0);
}

#[test]
fn init_starts_a_project_that_passes() {
    let project = Project::new();
    fs::create_dir(project.path("new")).unwrap();
    let mut init = project.command("init --firmware ../firmware/board.hex --target mega2560");
    run(init.current_dir(project.path("new")), "", 0);
    assert_eq!(
        files(&project.test("new", 0)),
        ["new/scenarios/power-on.yaml"]
    );
}

#[test]
fn schemas_and_completions_are_printed() {
    let project = Project::new();
    for (file, key) in [("rig", "target"), ("scenario", "steps"), ("", "steps")] {
        let schema = project.avrig(&format!("schema {file}"), 0);
        assert!(serde_json::from_str::<Value>(&schema).unwrap().is_object());
        assert!(schema.contains(&format!("\"{key}\"")));
    }
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = project.avrig(&format!("completions {shell}"), 0);
        assert!(script.contains("deny-warnings"));
    }
}

#[test]
fn play_serves_the_page_to_holders_of_the_token() {
    let project = Project::new();
    let mut play = project.command(
        "play --rig console/avrig.yaml --eeprom console/records-mega.hex \
        --host 127.0.0.1 --port 0 --allow-host bench.example --token twelve-letters",
    );
    let mut server = Running(play.stdout(Stdio::piped()).spawn().unwrap());
    let mut printed = BufReader::new(server.0.stdout.as_mut().unwrap()).lines();
    let url = printed.find_map(|line| Some(line.unwrap().split_once("http://")?.1.to_owned()));
    let url = url.unwrap();
    let (address, query) = url.split_once('/').unwrap();
    let is_served = |query: &str| {
        let mut stream = TcpStream::connect(address).unwrap();
        let request = format!("GET /{query} HTTP/1.1\r\nHost: bench.example\r\n\r\n");
        stream.write_all(request.as_bytes()).unwrap();
        let mut status = [0; 12];
        stream.read_exact(&mut status).unwrap();
        status.ends_with(b" 200")
    };
    assert!(query.contains("twelve-letters"));
    assert!(is_served(query) && !is_served(""));
}
