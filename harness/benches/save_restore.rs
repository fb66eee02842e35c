//! Measures saving and restoring the console's whole bench in mid-game, against reaching that state
//! again.

use std::hint::black_box;

use avrig::{Bench, Error, Play, Rig, Side};
use criterion::Criterion;

fn in_mid_game(rig: &Rig) -> Result<Bench, Error> {
    let mut bench = Bench::new(rig);
    bench.press("cell8")?;
    bench.press("start")?;
    bench.play(Play::cells([1, 9]).firmware_plays(Side::O))?;
    Ok(bench)
}

fn main() -> Result<(), Error> {
    let rig = Rig::load("scenarios/avrig.yaml")?;
    let mut bench = in_mid_game(&rig)?;
    let saved = bench.save()?;

    let mut criterion = Criterion::default().configure_from_args();
    criterion.bench_function("save", |timer| timer.iter(|| bench.save().unwrap()));
    criterion.bench_function("restore", |timer| {
        timer.iter(|| bench.restore(black_box(&saved)).unwrap())
    });
    criterion.bench_function("replay from power-on", |timer| {
        timer.iter(|| in_mid_game(&rig).unwrap())
    });
    Ok(())
}
