//! Plays on a small firmware, and runs the recordings on it and on its broken twins.

use std::process::Command;
use std::sync::Arc;

use avrig_config::units::millis;
use avrig_config::yaml::{self, Node};
use avrig_engine::bench::Bench;
use avrig_engine::session::{Session, Snapshots};
use avrig_engine::step::StepReader;
use avrig_sim::{Image, PinSet};

use crate::page::live::Recording;
use crate::play::input_queue::Input;
use crate::play::live_bench::LiveBench;
use crate::project::{Project, registry};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/played");

/// Makes a bench for one twin of the firmware.
fn bench(twin: &str) -> Bench {
    let rig = Project::load(format!("{FOLDER}/avrig.yaml").as_ref(), &|_| {})
        .unwrap()
        .rig;
    let elf = tempfile::NamedTempFile::new().unwrap();
    let mut gcc = Command::new("avr-gcc");
    gcc.args([
        "-mmcu=atmega328p",
        "-Os",
        &format!("-DTWIN={twin}"),
        &format!("{FOLDER}/main.c"),
        "-o",
    ]);
    assert!(gcc.arg(elf.path()).status().unwrap().success());
    let image = Image::parse(&std::fs::read(&elf).unwrap(), rig.target.device).unwrap();
    Bench::new(rig, Arc::new(image), 0, &[])
}

/// A person at the original firmware.
struct Player(LiveBench);

impl Player {
    /// Powers on, and waits so many milliseconds.
    fn after(ms: u64) -> Self {
        let mut player = Self(LiveBench::new(bench("ORIGINAL"), None));
        player.wait(ms);
        player
    }

    fn wait(&mut self, ms: u64) -> &mut Self {
        self.0
            .run_to(self.0.bench().now() + millis(ms, self.0.bench().clock()));
        self
    }

    fn give(&mut self, input: Input) -> &mut Self {
        self.0.inputs.push(input);
        self
    }

    fn send(&mut self, line: &str) -> &mut Self {
        self.give(Input::Send(0, format!("{line}\n").into()))
    }

    fn set(&mut self, name: &str, value: &str) -> &mut Self {
        self.give(Input::Set(name.to_owned(), value.to_owned()))
    }

    fn click(&mut self, name: &str) -> &mut Self {
        let button = self.0.bench().parts.find(&Node::of_text(name), "").unwrap();
        self.0.inputs.press(0, button, true);
        self.0.inputs.press(0, button, false);
        self
    }

    fn text(&self) -> String {
        let pieces = self.0.observed.transcripts[0].since(None).1;
        pieces.iter().map(|piece| &*piece.text).collect()
    }

    /// Returns the recording's scenario and its advice.
    fn record(&self) -> (String, String) {
        let bench = self.0.bench();
        let Recording { yaml, advice, .. } =
            super::record(bench.fork(), &[], &self.0.log, bench.now()).unwrap();
        (yaml.unwrap(), advice)
    }
}

/// Runs a scenario on a twin. Returns the failure's message, or else how many checks proved nothing.
fn run(scenario: &str, twin: &str) -> Result<u64, String> {
    let mut bench = bench(twin);
    bench.record_pins(PinSet::ALL);
    let mut reader = StepReader::new(&bench.rig, &registry::STEPS, None);
    let (root, mut session) = (
        yaml::of_text("recording.yaml", scenario).unwrap(),
        Session::new(bench, Snapshots::default()),
    );
    for step in root.get("steps").unwrap().list("").unwrap() {
        let outcome = reader.read(step).unwrap().run(&mut session);
        outcome.map_err(|failure| failure.diagnostic.message().to_owned())?;
    }
    Ok(session.suspect_checks())
}

/// Asserts that a scenario has these words in this order, passes, and fails on each twin.
#[track_caller]
fn assert_tells_apart(scenario: &str, words: &[&str], twins: &[&str]) {
    let rest = words
        .iter()
        .try_fold(scenario, |rest, words| Some(rest.split_once(words)?.1));
    assert!(rest.is_some(), "{scenario}");
    assert_eq!(run(scenario, "ORIGINAL"), Ok(0), "{scenario}");
    for twin in twins {
        assert!(run(scenario, twin).is_err(), "{twin} passes {scenario}");
    }
}

#[test]
fn each_reply_is_checked_though_all_lines_were_sent_at_once() {
    let mut player = Player::after(50);
    player
        .send("a")
        .send("b")
        .send("a")
        .send("c")
        .send("r")
        .wait(600);
    let words = [
        "line: ready",
        "line: alpha",
        "line: beta",
        "line: alpha",
        "line: gamma",
        "bytes: [0xFE, 0x01]",
    ];
    assert_tells_apart(&player.record().0, &words, &["WRONG_REPLY"]);
}

#[test]
fn a_turn_of_a_knob_is_checked_where_it_ends() {
    let mut player = Player::after(50);
    player.send("k").wait(110);
    for value in ["50%", "100%", "60%"] {
        player.set("knob", value).wait(50);
    }
    // The line for 100% lies unread from the turn before.
    player
        .wait(250)
        .set("knob", "50%")
        .wait(50)
        .set("knob", "100%")
        .wait(250)
        .set("knob", "0%")
        .wait(250);
    // 60% of 1024 is 614, and a quarter of that is 153 of 255.
    let words = [
        "knob: 60%",
        "brightness: 60%",
        "line: 614",
        "brightness: 100%",
        "line: 1023",
        "lamp: off",
        "line: 0",
    ];
    assert_tells_apart(&player.record().0, &words, &["DEAF_KNOB"]);
}

#[test]
fn a_blink_is_recorded_as_one_and_is_no_answer_to_a_press() {
    let mut player = Player::after(700);
    player.click("spare").wait(400);
    assert_eq!(player.0.stopwatch.latency, None);
    let (scenario, advice) = player.record();
    assert_tells_apart(
        &scenario,
        &["blinker: { blinking: 5Hz }"],
        &["STUCK_BLINK", "SLOW_BLINK"],
    );
    assert!(
        scenario.ends_with("- press: spare\n") && !scenario.contains("blinker: on"),
        "{scenario}"
    );
    assert!(
        advice.contains("No effect was seen of `press: spare` at 700"),
        "{advice}"
    );

    // The buttons are read every 20 ms.
    player.click("greet").wait(100);
    let latency = player.0.stopwatch.latency.unwrap();
    assert!(
        latency < millis(26, player.0.bench().clock()),
        "{latency:?}"
    );
}

#[test]
fn a_fade_is_checked_on_its_way() {
    let mut player = Player::after(50);
    player.send("f").wait(400);
    assert_tells_apart(
        &player.record().0,
        &["send", "brightness", "brightness"],
        &["SLOW_FADE"],
    );
}

#[test]
fn a_pin_with_no_part_is_driven_and_checked() {
    let mut player = Player::after(200);
    player
        .set("D8", "low")
        .wait(250)
        .set("D8", "floating")
        .wait(250);
    assert_tells_apart(
        &player.record().0,
        &["D8: low", "D9: low", "D8: floating", "D9: high"],
        &["DEAF_PIN"],
    );
}

#[test]
fn a_watchdog_reset_is_expected_and_so_is_the_start_after_it() {
    let mut player = Player::after(50);
    player.send("w").wait(200);
    assert_tells_apart(&player.record().0, &["reset: watchdog", "line: ready"], &[]);
}

#[test]
fn a_crash_gives_a_scenario_that_fails_and_lets_go_of_its_button() {
    let mut player = Player::after(50);
    player.click("crash").wait(100);
    assert!(player.0.observed.crash.is_some());
    player.give(Input::Reset).wait(10).wait(100);
    assert_eq!(
        (&player.0.observed.crash, &*player.text()),
        (&None, "ready\nready\n")
    );

    let (scenario, advice) = player.record();
    assert!(advice.starts_with("This fails at the crash"), "{advice}");
    assert!(run(&scenario, "ORIGINAL").is_err(), "{scenario}");
    assert_eq!(run(&scenario, "NO_CRASH"), Ok(0), "{scenario}");
}

#[test]
fn inputs_that_wait_keep_their_order() {
    let mut player = Player::after(50);
    player
        .click("greet")
        .send("a")
        .click("count")
        .click("greet")
        .wait(800);
    assert_eq!(player.text(), "ready\nhello\na\nalpha\ncount 1\nhello\n");
}
