//! Uses every public item of the crate, so that a changed signature or a lost trait fails to compile.

use std::fmt::{Debug, Display};
use std::ops::RangeInclusive;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::time::Duration;

use avrig::{Bench, Drive, Error, Expect, Part, Pins, Play, Rig, Saved, Scenario, Side};

use super::Project;

type Done = Result<(), Error>;

/// Compiles only if the type has these traits.
macro_rules! implements {
    ($type:ty: $($bounds:tt)+) => {
        const _: fn() = || {
            fn check<T: $($bounds)+>() {}
            check::<$type>();
        };
    };
}

implements!(Bench: Debug + Send + Unpin + 'static);
implements!(Saved: Clone + Debug + Send + Sync + Unpin + 'static);
implements!(Rig: Clone + Debug + Send + Sync + Unpin + 'static);
implements!(Scenario: Debug + Send + Sync + Unpin + 'static);
implements!(Error: std::error::Error + Display + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
implements!(Expect: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static);
implements!(Play: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static);
implements!(Side: Copy + Debug + Eq + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
implements!(Drive: Copy + Debug + PartialEq + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
implements!(Pins<'static>: Debug + Send + Sync + Unpin + RefUnwindSafe);

const _: fn(&Error) -> bool = Error::is_failure;

const _: fn(PathBuf) -> Result<Rig, Error> = Rig::load;
const _: fn(&'static str) -> Result<Rig, Error> = Rig::load;
const _: fn(String, &'static Path) -> Result<Rig, Error> = Rig::load_with_firmware;
const _: fn(&Rig, &str, &[&str], Counter) -> Result<Rig, Error> = Rig::with_part;

const _: fn(&'static str) -> Result<Vec<Scenario>, Error> = Scenario::find;
const _: fn(&Scenario) -> &Path = Scenario::path;
const _: fn(&Scenario) -> &str = Scenario::name;
const _: fn(&Scenario) -> Done = Scenario::run;

const _: fn(&Rig) -> Bench = Bench::new;
const _: fn(&Rig, u64) -> Bench = Bench::with_seed;
const _: [fn(&mut Bench, &str) -> Done; 4] = [Bench::press, Bench::down, Bench::up, Bench::mark];
const _: fn(&mut Bench, &str, Duration) -> Done = Bench::press_for;
const _: [fn(&mut Bench, &str, &str) -> Done; 2] = [Bench::set, Bench::never];
const _: fn(&mut Bench, &'static str) -> Done = Bench::send;
const _: fn(&mut Bench, Vec<u8>) -> Done = Bench::send;
const _: fn(&mut Bench, Duration) -> Done = Bench::wait;
const _: fn(&mut Bench, Expect) -> Result<Duration, Error> = Bench::expect;
const _: fn(&mut Bench, Vec<(&'static str, &'static str)>) -> Done = Bench::never_together;
const _: fn(&mut Bench, Play) -> Done = Bench::play;
const _: fn(&mut Bench, &[&str]) -> Result<String, Error> = Bench::picture;
const _: [fn(&mut Bench) -> Done; 2] = [Bench::reset, Bench::power_cycle];
const _: fn(&Bench) -> Duration = Bench::elapsed;
const _: fn(&Bench) -> u64 = Bench::cycles;
const _: fn(Bench) -> Done = Bench::finish;
const _: fn(&Bench) -> Result<Saved, Error> = Bench::save;
const _: fn(&mut Bench, &Saved) -> Done = Bench::restore;
const _: fn(&Bench) -> Vec<String> = Bench::warnings;

const _: fn(&str, &str) -> Expect = Expect::that;
const _: [fn(&str) -> Expect; 2] = [Expect::serial, Expect::serial_regex];
const _: fn(Expect, &str, &str) -> Expect = Expect::and;
const _: [fn(Expect, Duration) -> Expect; 3] = [Expect::within, Expect::after, Expect::lasting];
const _: fn(Expect, &str) -> Expect = Expect::since;

const _: fn(Vec<u8>) -> Play = Play::cells;
const _: fn(RangeInclusive<u8>) -> Play = Play::cells;
const _: [fn(Play, Side) -> Play; 2] = [Play::firmware_plays, Play::first];
const _: fn(Play, Duration) -> Play = Play::reply_within;

const _: fn(&Pins<'static>) -> Duration = Pins::now;
const _: [fn(&Pins<'static>, usize) -> bool; 3] = [Pins::is_high, Pins::rose, Pins::fell];
const _: fn(&Pins<'static>, usize) -> Option<f64> = Pins::volts;
const _: fn(&mut Pins<'static>, usize, Drive) = Pins::drive;
const _: fn(&mut Pins<'static>, Duration) = Pins::wake_after;
const _: fn(&Pins<'static>) -> bool = Pins::woke;
const _: [fn(&mut Pins<'static>, String); 2] = [Pins::show, Pins::warn];
const _: [fn(&mut Pins<'static>, &'static str); 2] = [Pins::show, Pins::warn];

/// `Side` can be matched with no wildcard.
const _: fn(Side) -> bool = |side| match side {
    Side::X => true,
    Side::O => false,
};

/// Code that is generic over parts can rely on the supertraits.
fn _supertraits(part: impl Part) -> impl Clone + Send + Sync + 'static {
    part
}

/// Counts the edges on its leg. It has only the required method and traits.
#[derive(Clone)]
struct Counter {
    rises: u32,
    falls: u32,
}

impl Part for Counter {
    fn react(&mut self, pins: &mut Pins<'_>) {
        self.rises += u32::from(pins.rose(0));
        self.falls += u32::from(pins.fell(0));
        let level = if pins.is_high(0) { "high" } else { "low" };
        pins.show(format!("{} up {} down {level}", self.rises, self.falls));
    }
}

/// Applies one of `DRIVES` 5 ms after it is set, and shows the voltage on its leg.
#[derive(Clone, Default)]
struct Source {
    choice: usize,
    due: Duration,
}

const DRIVES: [Drive; 6] = [
    Drive::High,
    Drive::Low,
    Drive::PullUp,
    Drive::PullDown,
    Drive::Volts(2.5),
    Drive::Released,
];

impl Part for Source {
    fn react(&mut self, pins: &mut Pins<'_>) {
        if pins.woke() {
            assert!(pins.now().abs_diff(self.due) < Duration::from_micros(1));
            pins.drive(0, DRIVES[self.choice]);
            pins.warn("the source was switched");
        }
        let volts = pins.volts(0);
        pins.show(volts.map_or("floating".into(), |volts| format!("{volts:.1} V")));
    }

    fn range(&self) -> Option<RangeInclusive<f64>> {
        Some(0.0..=5.0)
    }

    fn set(&mut self, value: f64, pins: &mut Pins<'_>) {
        self.choice = value as usize;
        self.due = pins.now() + ms(5);
        pins.wake_after(ms(5));
    }
}

fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

fn board() -> Result<Rig, Error> {
    Rig::load(Project::new().path("board/avrig.yaml"))
}

fn started(rig: &Rig) -> Result<Bench, Error> {
    let mut bench = Bench::new(rig);
    bench.expect(Expect::serial("ready\r\n"))?;
    Ok(bench)
}

#[test]
fn each_step_acts_as_in_a_scenario() -> Done {
    let mut bench = Bench::with_seed(&board()?, 3);
    bench.never("status", "green")?;
    bench.never_together([("lamp", "on"), ("sink", "on")])?;
    bench.expect(Expect::serial("ready"))?;

    bench.press("go")?;
    bench.mark("pressed")?;
    let closed = bench.expect(Expect::serial("+g").within(ms(15)))?;
    assert!((ms(4)..ms(15)).contains(&closed));
    let opened = Expect::serial("-g").since("pressed");
    bench.expect(opened.after(ms(80)).within(ms(95)))?;
    bench.press_for("go", ms(200))?;
    bench.expect(Expect::serial("-g").after(ms(200)).within(ms(215)))?;
    bench.down("firm")?;
    bench.expect(Expect::serial("+h"))?;
    bench.up("firm")?;
    bench.expect(Expect::serial("-h"))?;

    bench.set("knob", "75%")?;
    bench.send("a0\n")?;
    bench.expect(Expect::serial_regex("analog 76[78]$"))?;
    bench.send(b"l1\nb100\n")?;
    let lit = Expect::that("lamp", "on").and("status", "{ blinking: 5Hz }");
    bench.expect(lit.within(ms(500)).lasting(ms(200)))?;
    assert_eq!(bench.picture(&["lamp"])?.trim_end(), "lamp: on");
    assert!(bench.picture(&[])?.starts_with("panel:\n* .\n"));

    let before = bench.cycles();
    bench.wait(ms(100))?;
    assert_eq!(bench.cycles() - before, 1_600_000);
    assert_eq!(bench.elapsed().as_micros(), u128::from(bench.cycles() / 16));

    bench.reset()?;
    bench.expect(Expect::serial("ready"))?;
    bench.wait(ms(10))?;
    bench.power_cycle()?;
    bench.expect(Expect::serial("ready"))?;
    bench.finish()
}

#[test]
fn a_failure_stops_a_bench_until_it_is_restored() -> Done {
    let rig = board()?;
    let mut bench = started(&rig)?;
    let saved = bench.save()?;
    assert!(!bench.press("no-such-button").unwrap_err().is_failure());
    let error = bench.expect(Expect::that("lamp", "on")).unwrap_err();
    assert!(error.is_failure() && error.to_string().contains("lamp"));
    assert!(bench.wait(ms(1)).is_err());
    bench.restore(&saved)?;
    bench.never("lamp", "on")?;
    let ending = bench.send("l1\n").and_then(|()| bench.wait(ms(5)));
    assert!(ending.and(bench.finish()).unwrap_err().is_failure());

    let elsewhere = std::thread::spawn(move || {
        let mut bench = Bench::new(&rig);
        bench.restore(&saved)?;
        assert!(bench.cycles() > 0);
        bench.send("l1\n")?;
        bench.expect(Expect::that("lamp", "on"))?;
        bench.finish()
    });
    elsewhere.join().unwrap()
}

#[test]
fn parts_in_rust_read_and_drive_pins() -> Done {
    let rig = board()?
        .with_part("counter", &["D22"], Counter { rises: 0, falls: 0 })?
        .with_part("source", &["A2"], Source::default())?;
    let mut bench = started(&rig)?;
    bench.send("l1\nl0\nl1\n")?;
    bench.expect(Expect::that("counter", "2 up 1 down high"))?;
    let shown = ["5.0 V", "0.0 V", "5.0 V", "0.0 V", "2.5 V", "floating"];
    for (choice, shown) in shown.into_iter().enumerate() {
        bench.set("source", &choice.to_string())?;
        bench.expect(Expect::that("source", shown).after(ms(4)).within(ms(6)))?;
    }
    assert!(!bench.set("source", "6").unwrap_err().is_failure());
    let warnings = bench.warnings().concat();
    assert!(warnings.contains("the source was switched"));
    bench.finish()
}

#[test]
fn a_game_is_played() -> Done {
    let project = Project::new();
    let rig = Rig::load_with_firmware(
        project.path("present/_mega.yaml"),
        project.path("firmware/console.hex"),
    )?;
    let mut bench = Bench::new(&rig);
    for button in ["cell8", "cell1", "start"] {
        bench.press(button)?;
    }
    let play = Play::cells([5]).firmware_plays(Side::O).first(Side::O);
    bench.play(play.reply_within(ms(500)))?;
    assert_eq!(
        bench.picture(&[])?.trim_end(),
        "board:\nO O .\n. X .\n. . ."
    );
    bench.finish()
}

#[test]
fn scenarios_are_found_and_run() -> Done {
    let project = Project::new();
    assert_eq!(Scenario::find(project.path("targets"))?.len(), 5);
    let found = Scenario::find(project.path("board/leds.yaml"))?;
    assert_eq!(found[0].name(), "LEDs and grids");
    assert_eq!(found[0].path(), project.path("board/leds.yaml"));
    found[0].run()?;
    for (file, is_failure) in [("failing/led.yaml", true), ("refused/no-unit.yaml", false)] {
        let error = Scenario::find(project.path(file))?[0].run().unwrap_err();
        assert_eq!(error.is_failure(), is_failure);
    }
    assert!(Scenario::find(project.path("firmware")).is_err());
    Ok(())
}
