//! Tests of the Rust API.

use std::collections::HashSet;
use std::time::Duration;

use avrig::{Bench, Error, Expect, Play, Rig, Side};

use crate::project::Project;

const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

fn bench(project: &Project) -> Bench {
    Bench::new(&Rig::load(project.path("avrig.yaml")).unwrap())
}

#[test]
fn the_expert_never_loses_whatever_the_first_two_moves() -> Result<(), Error> {
    let rig = Rig::load("scenarios/avrig.yaml")?;
    for (first, second) in (1..=9).flat_map(|first| (0..7).map(move |second| (first, second))) {
        let mut bench = Bench::new(&rig);
        bench.never("game", "X wins")?;
        bench.press("cell8")?;
        bench.press("start")?;
        bench.wait(ms(100))?;
        let mut choices = [first - 1, second].into_iter();
        while bench.picture(&["game"])? == "game: playing" {
            let board = bench.picture(&[])?;
            let cells = board.split_whitespace().skip(1).zip(1..);
            let mut free = cells.filter(|(mark, _)| *mark == ".").map(|(_, cell)| cell);
            let cell = free.nth(choices.next().unwrap_or(0)).unwrap();
            bench.play(
                Play::cells([cell])
                    .firmware_plays(Side::O)
                    .reply_within(ms(500)),
            )?;
        }
        bench.finish()?;
    }
    Ok(())
}

#[test]
fn easys_opening_depends_on_the_seed() -> Result<(), Error> {
    let rig = Rig::load("scenarios/avrig.yaml")?;
    let mut openings = HashSet::new();
    for seed in 0..80 {
        let mut bench = Bench::with_seed(&rig, seed);
        bench.press("cell1")?;
        bench.press("start")?;
        bench.wait(ms(500))?;
        let board = bench.picture(&["board"])?;
        assert_eq!(
            (board.matches('O').count(), board.matches('.').count()),
            (1, 8),
            "{board}"
        );
        openings.insert(board);
    }
    assert_eq!(openings.len(), 9);
    Ok(())
}

#[test]
fn each_step_has_a_method() -> Result<(), Error> {
    let project = Project::running(
        "serial_begin(); put(get() + 1); AWAIT_PRESS(); SHOW(0, 30); SHOW(LAMP | RED, 0)",
    );
    let mut bench = bench(&project);
    bench.send("a")?;
    bench.expect(Expect::serial("b"))?;
    bench.press_for("go", ms(5))?;
    bench.mark("pressed")?;
    assert_eq!(
        bench.expect(Expect::that("D2", "low").lasting(ms(5)))?,
        Duration::ZERO
    );
    let lit = Expect::that("lamp", "{ brightness: 100% }").and("rgb", "red");
    assert_eq!(
        bench
            .expect(lit.since("pressed").after(ms(29)).within(ms(31)))?
            .as_millis(),
        30
    );

    bench.down("go")?;
    bench.set("D4", "high")?;
    bench.reset()?;
    bench.expect(
        Expect::that("D2", "low")
            .and("D4", "high")
            .and("D13", "floating")
            .within(ms(0)),
    )?;
    bench.up("go")?;
    bench.power_cycle()?;
    bench.send([b'0'])?;
    bench.expect(Expect::serial_regex(r"^\d"))?;
    assert_eq!(
        bench.elapsed().as_nanos(),
        u128::from(bench.cycles()) * 125 / 2
    );
    bench.finish()
}

#[test]
fn errors_tell_failures_from_bad_input_and_explain_themselves() {
    let project = Project::running("SHOW(0, 30); SHOW(LAMP, 0)");
    let late = bench(&project)
        .expect(Expect::that("lamp", "on").within(ms(20)))
        .unwrap_err();
    assert!(
        late.is_failure() && format!("{late:?}").contains("too late"),
        "{late}"
    );
    let misspelt = bench(&project).press("og").unwrap_err();
    assert!(
        !misspelt.is_failure() && misspelt.to_string().contains("did you mean `go`?"),
        "{misspelt}"
    );
    let missing = Rig::load_with_firmware(project.path("avrig.yaml"), "missing.elf").unwrap_err();
    assert!(!missing.is_failure());
}

#[test]
fn finish_judges_never_over_the_last_moments() -> Result<(), Error> {
    let project = Project::running("SHOW(LAMP, 30); SHOW(RED, 0)");
    let mut bench = bench(&project);
    bench.never_together([("lamp", "off"), ("rgb", "red")])?;
    bench.wait(ms(31))?;
    assert!(bench.finish().unwrap_err().is_failure());
    Ok(())
}

#[test]
fn a_subject_that_is_given_twice_is_refused() -> Result<(), Error> {
    let mut bench = Bench::new(&Rig::load("scenarios/avrig.yaml")?);
    let error = bench
        .expect(Expect::serial("a").and("serial", "b"))
        .unwrap_err();
    assert!(!error.is_failure() && error.to_string().contains("given twice"));
    Ok(())
}

#[test]
#[should_panic = "must never hold"]
fn a_never_is_judged_without_finish() {
    let mut bench = Bench::new(&Rig::load("scenarios/avrig.yaml").unwrap());
    bench.never("status", "red").unwrap();
    bench.press("cell8").unwrap();
}

#[test]
fn a_failed_bench_goes_on_only_from_a_saved_state_with_its_nevers() -> Result<(), Error> {
    let mut bench = Bench::new(&Rig::load("scenarios/avrig.yaml")?);
    bench.never("status", "red")?;
    let saved = bench.save()?;
    assert!(
        bench
            .expect(Expect::that("status", "blue"))
            .unwrap_err()
            .is_failure()
    );
    assert!(
        bench
            .wait(ms(1))
            .unwrap_err()
            .to_string()
            .contains("cannot go on")
    );
    bench.restore(&saved)?;
    bench.press("cell8")?;
    assert!(
        bench
            .wait(ms(100))
            .unwrap_err()
            .to_string()
            .contains("must never hold")
    );
    Ok(())
}

#[test]
fn a_bench_of_another_rig_refuses_a_saved_state() -> Result<(), Error> {
    let saved = Bench::new(&Rig::load("tests/uno-console/avrig.yaml")?).save()?;
    let refusal = Bench::new(&Rig::load("scenarios/avrig.yaml")?)
        .restore(&saved)
        .unwrap_err();
    assert!(refusal.to_string().contains("another rig"));
    Ok(())
}

#[test]
fn where_a_bench_is_saved_and_restored_never_changes_what_it_shows() -> Result<(), Error> {
    const BUTTONS: [&str; 6] = ["start", "cell1", "cell2", "cell5", "cell8", "cell9"];
    let rig = Rig::load("scenarios/avrig.yaml")?;
    let act = |bench: &mut Bench, random: &mut fastrand::Rng| {
        bench.press_for(
            BUTTONS[random.usize(..BUTTONS.len())],
            ms(random.u64(45..70)),
        )?;
        bench.wait(Duration::from_micros(random.u64(..200_000)))?;
        Ok::<_, Error>((bench.picture(&["board", "status", "game"])?, bench.cycles()))
    };
    let mut seen = HashSet::new();
    for seed in 0..10 {
        let (mut straight, mut hopping) =
            (Bench::with_seed(&rig, seed), Bench::with_seed(&rig, seed));
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..30 {
            let saved = hopping.save()?;
            hopping = Bench::with_seed(&rig, random.u64(..));
            act(&mut hopping, &mut random.fork())?;
            hopping.restore(&saved)?;
            let shown = act(&mut straight, &mut random.clone())?;
            assert_eq!(act(&mut hopping, &mut random)?, shown);
            seen.insert(shown.0);
        }
    }
    assert!(seen.len() > 20, "{seen:?}");
    Ok(())
}
