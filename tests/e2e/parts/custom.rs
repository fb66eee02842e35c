//! Tests of parts that are written against the public API.

use std::ops::RangeInclusive;
use std::time::Duration;

use avrig::{Bench, Drive, Error, Expect, Part, Pins, Rig};

use crate::project::Project;

const TRIGGER: usize = 0;
const ECHO: usize = 1;

/// An ultrasonic ranger: after a pulse on its trigger, its echo is high for 58 µs a centimetre.
#[derive(Clone, Default)]
struct Ranger {
    centimetres: f64,
    triggered_at: Duration,
    pings: u32,
}

impl Part for Ranger {
    fn react(&mut self, pins: &mut Pins<'_>) {
        if pins.rose(TRIGGER) {
            self.triggered_at = pins.now();
        }
        if pins.fell(TRIGGER) && pins.now() - self.triggered_at < Duration::from_micros(10) {
            pins.warn("the trigger must be high for 10 µs");
        } else if pins.fell(TRIGGER) {
            self.pings += 1;
            pins.drive(ECHO, Drive::High);
            pins.wake_after(Duration::from_secs_f64(self.centimetres * 58e-6));
        } else if pins.woke() || self.pings == 0 {
            pins.drive(ECHO, Drive::Low);
        }
        pins.show(format!("{} pings", self.pings));
    }

    fn range(&self) -> Option<RangeInclusive<f64>> {
        Some(2.0..=400.0)
    }

    fn set(&mut self, centimetres: f64, _: &mut Pins<'_>) {
        self.centimetres = centimetres;
    }
}

/// Returns a rig whose firmware measures the distance every 100 ms, in timer ticks of 4 µs.
fn ranger_rig(trigger_ms: f64) -> Result<Rig, Error> {
    let statements = format!(
        "serial_begin(); TCCR1B = 3; for (;;) {{ SHOW(1, {trigger_ms}); PORTB = 0; TCNT1 = 0;
        loop_until_bit_is_set(PIND, PD3); loop_until_bit_is_clear(PIND, PD3);
        print_number((TCNT1 * 4UL + 29) / 58); _delay_ms(100); }}"
    );
    let rig = Rig::load(Project::running(&statements).path("avrig.yaml"))?;
    rig.with_part("ranger", &["D8", "D3"], Ranger::default())
}

#[test]
fn it_answers_the_firmware_and_takes_settings() -> Result<(), Error> {
    let mut bench = Bench::new(&ranger_rig(0.012)?);
    bench.set("ranger", "25")?;
    bench.expect(Expect::that("serial", "25\n"))?;
    bench.set("ranger", "310")?;
    bench.expect(Expect::that("serial", "310\n"))?;
    assert_eq!(bench.picture(&["ranger"])?, "ranger: 2 pings");
    assert!(
        bench
            .set("ranger", "401")
            .unwrap_err()
            .to_string()
            .contains("from 2 to 400")
    );
    assert_eq!(bench.warnings(), [""; 0]);
    bench.finish()
}

#[test]
fn it_is_saved_with_the_bench_and_starts_afresh_after_a_power_cut() -> Result<(), Error> {
    let mut bench = Bench::new(&ranger_rig(0.012)?);
    bench.set("ranger", "25")?;
    bench.expect(Expect::that("ranger", "2 pings"))?;
    let saved = bench.save()?;
    bench.expect(Expect::that("ranger", "4 pings"))?;
    bench.restore(&saved)?;
    bench.expect(Expect::that("ranger", "3 pings"))?;
    bench.power_cycle()?;
    bench.expect(Expect::that("ranger", "1 pings").and("serial", "25\n"))?;
    bench.finish()
}

#[test]
fn it_reports_what_the_firmware_does_wrong() -> Result<(), Error> {
    let mut bench = Bench::new(&ranger_rig(0.005)?);
    let error = bench.expect(Expect::that("ranger", "1 pings")).unwrap_err();
    assert!(
        error.to_string().contains("ranger was showing \"0 pings\""),
        "{error}"
    );
    assert!(
        bench
            .warnings()
            .concat()
            .contains("`ranger`: the trigger must be high")
    );
    Ok(())
}

/// A part that drives its second leg at half the voltage of its first.
#[derive(Clone)]
struct Halver;

impl Part for Halver {
    fn react(&mut self, pins: &mut Pins<'_>) {
        pins.drive(
            1,
            pins.volts(0)
                .map_or(Drive::PullUp, |volts| Drive::Volts(volts / 2.0)),
        );
        pins.show(format!("{:?}", pins.volts(1)));
    }
}

#[test]
fn it_reads_and_drives_voltages() -> Result<(), Error> {
    let rig = ranger_rig(0.012)?;
    let mut bench = Bench::new(&rig.with_part("half", &["A0", "A1"], Halver)?);
    assert_eq!(bench.picture(&["half"])?, "half: Some(5.0)");
    bench.set("A0", "3V")?;
    assert_eq!(bench.picture(&["half"])?, "half: Some(1.5)");
    assert!(
        bench
            .set("half", "1")
            .unwrap_err()
            .to_string()
            .contains("cannot be set")
    );
    assert!(bench.restore(&Bench::new(&rig).save()?).is_err());
    Ok(())
}

#[test]
fn a_bad_name_or_pin_is_refused() -> Result<(), Error> {
    let rig = ranger_rig(0.012)?;
    for (name, pin, words) in [
        ("lamp", "A0", "already has"),
        ("D2", "A0", "name of a pin"),
        ("half", "D99", "no pin `D99`"),
    ] {
        let error = rig.with_part(name, &[pin], Halver).unwrap_err();
        assert!(
            !error.is_failure() && error.to_string().contains(words),
            "{error}"
        );
    }
    Ok(())
}
