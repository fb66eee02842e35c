//! Tests of the signals that `set` plays.

mod recordings;

use std::time::Duration;

use avrig::{Bench, Expect, Rig};

use crate::project::Project;

/// Times rising edges on D8 with the capture unit, counts them on D4 with timer 0, and converts A0.
/// The first edge on D8 is saved in the EEPROM.
const METER: &str = "
    volatile uint16_t edges, period, shortest = 0xFFFF, longest, level;
    volatile uint8_t counted, saved;
    ISR(TIMER1_CAPT_vect) {
        static uint16_t last;
        uint16_t now = ICR1;
        if (edges++) {
            period = now - last;
            if (period < shortest) shortest = period;
            if (period > longest) longest = period;
        }
        last = now;
    }
    int main(void) {
        saved = eeprom_read_byte(0);
        TCCR1B = _BV(ICES1) | _BV(CS10); TIMSK1 = _BV(ICIE1); TCCR0B = 7;
        ADMUX = _BV(REFS0); ADCSRA = _BV(ADEN) | 6;
        sei();
        for (;;) {
            ADCSRA |= _BV(ADSC);
            loop_until_bit_is_clear(ADCSRA, ADSC);
            level = ADC; counted = TCNT0;
            if (edges == 1) eeprom_update_byte(0, 1);
        }
    }";

fn meter() -> Project {
    let parts = "
  knob: { type: potentiometer, pin: A0 }
  door: { type: switch, pin: D7 }";
    let project = Project::with_source(parts, METER);
    project.write(
        "burst.csv",
        "t [us],D0,D1\n0,0,0\n100,0,1\n200,0,0\n350,0,1\n400,0,0\n",
    );
    project
}

/// Returns steps that play a signal after start-up, and then check a state at each of these times.
fn play(signal: &str, checks: &[(u32, &str)]) -> String {
    let (mut steps, mut now) = (format!("- wait: 1ms\n- set: {{ {signal} }}\n"), 0);
    for (micros, state) in checks {
        let wait = micros - std::mem::replace(&mut now, *micros);
        steps += &format!("- wait: {wait}us\n- {{ expect: {{ {state} }}, within: 0ms }}\n");
    }
    steps
}

fn near(level: u16) -> String {
    format!(
        "$level: {{ min: {}, max: {}, as: unsigned }}",
        level - 4,
        level + 4
    )
}

#[test]
fn edges_are_exact_to_the_cycle_and_do_not_drift() {
    let project = meter();
    for (signal, micros, state) in [
        // 7 kHz is 2285.7 cycles, and edge 701 comes at 100 ms. Periods of 2286 would make it 12 µs late.
        (
            "D8: { square: 7kHz }",
            100_008,
            "$edges: 701, $shortest: 2285, $longest: 2286",
        ),
        (
            "D4: { square: 4MHz, repeat: 200 }",
            500,
            "$counted: 200, D4: low",
        ),
        (
            "D8: { square: 1kHz, delay: 5ms, between: [0V, 3.3V] }",
            7_500,
            "$edges: 3",
        ),
        (
            "D8: { waveform: [low: 1ms, high: 1001cycles, low: 2cycles, high] }",
            2_000,
            "$period: 1003, D8: high",
        ),
        (
            "D8: { waveform: burst.csv, channel: D1 }",
            2_000,
            "$edges: 2, $period: 4000",
        ),
        (
            "D8: { waveform: burst.csv, channel: D1, repeat: 3 }",
            2_000,
            "$edges: 6, $shortest: 2400",
        ),
        (
            "D8: { waveform: burst.csv, channel: D1, between: [high, low] }",
            2_000,
            "$edges: 3, $period: 3200",
        ),
    ] {
        project.steps(&play(signal, &[(micros, state)])).warns(&[]);
        project
            .avrig(&["test", "s.yaml", "--core", "simavr"])
            .passes();
    }
}

#[test]
fn a_signal_outlasts_a_power_cycle_and_ends_at_the_next_set() {
    let steps = "
        - set: { D8: { square: 10kHz, duty: 25% } }
        - power-cycle
        - expect: { $period: 1600, D8: { frequency: 10kHz, duty: 25%, tolerance: 0% } }
        - set: { D8: low }
        - { expect: { D8: low }, for: 1ms }";
    meter().steps(steps).passes();
}

#[test]
fn voltages_and_quantities_follow_ramps_sines_and_recordings() {
    let project = meter();
    project.write("cell.csv", "time [ms];A [mV]\n0;-20\n25;2500\n75;5100\n");
    project.write("knob.csv", "ms,knob\n0,0%\n25,50%\n75,100%\n");
    let ramp = [(50_000, &*near(512)), (101_000, "$level: 1023")];
    for signal in [
        "A0: { ramp: [0V, 5V], over: 100ms }",
        "knob: { ramp: [0%, 100%], over: 100ms }",
        "A0: { waveform: cell.csv }",
        "knob: { waveform: knob.csv }",
    ] {
        project.steps(&play(signal, &ramp)).warns(&[]);
    }
    // 4 V and 1 V of 5 V, at the crest and in the trough.
    let sine = [(25_000, &*near(819)), (75_000, &*near(205))];
    project
        .steps(&play("A0: { sine: 10Hz, between: [1V, 4V] }", &sine))
        .warns(&[]);
    let stairs = "A0: { ramp: [0V, 4V, 0V], over: 8ms, step: 2ms }";
    project
        .steps(&play(stairs, &[(3_900, &near(410)), (5_900, &near(819))]))
        .passes();

    // The chip browns out below 2.675 V and starts again above 2.725 V, and this moves by 1 V in 10 ms.
    let dip = "
        - wait: 1ms
        - { set: { VCC: { ramp: [5V, 2V, 5V], over: 60ms } }, id: dip }
        - { expect: { reset: brown-out }, after: 23.24ms, within: 23.27ms }
        - { expect: { $saved: 255 }, since: dip, after: 37.24ms, within: 37.3ms }";
    project.steps(dip).passes();
}

#[test]
fn a_recording_that_has_not_changed_by_the_end_is_reported() {
    let steps = "
        - wait: 1ms
        - { expect: { $saved: 255 }, within: 0ms }
        - set: { D8: { waveform: burst.csv, channel: D1, delay: 1s } }
        - { expect: { $edges: 0 }, for: 1ms }";
    meter().steps(steps).warns(&[("passes-without-input", 4)]);
}

#[test]
fn a_check_of_the_scenarios_own_stimulus_is_reported() {
    let project = meter();
    let run = |set: &str, check: &str| {
        project.steps(&format!(
            "- expect: {{ $saved: 255 }}\n- set: {{ {set} }}\n- expect: {{ {check} }}"
        ))
    };
    let own = [("passes-without-firmware", 4)];
    run("D8: { square: 1kHz }", "D8: { pulses: { min: 3 } }").warns(&own);
    run("D8: { square: 1kHz }", "D8: high, $edges: 3").warns(&[]);
    run("$edges: 7", "$edges: 7").warns(&own);
}

#[test]
fn never_true_is_reported_for_a_variable_that_is_no_flag() {
    let project = meter();
    let never = |name: &str| {
        project.scenario(&format!(
            "never: [${name}: true]\nsteps: [expect: {{ $saved: 255 }}, wait: 1ms]"
        ))
    };
    never("saved").warns(&[("not-a-bool", 1)]);
    never("edges").warns(&[]);
}

#[test]
fn control_runs_and_searches_repeat_a_signal() {
    let project = meter();
    project
        .steps(&play(
            "D4: { square: 1kHz }",
            &[(5_000, "$edges: 0, $saved: 255")],
        ))
        .warns(&[("passes-without-input", 5)]);
    let search = |saved| {
        project.steps(&format!(
            "- wait: 1ms\n- cut-power:\n    during: [set: {{ D8: {{ waveform: burst.csv, channel: D1 }} }}, wait: 1ms]\n    \
             then: [wait: 1ms, {{ expect: {{ $saved: {saved} }}, within: 0ms }}]"
        ))
    };
    let failure = search(255).fails("the power was cut");
    let replay = failure
        .stdout
        .split_whitespace()
        .rfind(|word| word.ends_with(".yaml") && *word != "s.yaml");
    project
        .avrig(&["test", replay.unwrap()])
        .fails("$saved was");
}

#[test]
fn a_saved_bench_goes_on_in_the_middle_of_a_signal() -> Result<(), avrig::Error> {
    let project = meter();
    let mut bench = Bench::new(&Rig::load(project.path("avrig.yaml"))?);
    bench.set("D8", "{ waveform: [low: 3ms, high: 1ms], repeat: forever }")?;
    bench.wait(Duration::from_millis(5))?;
    let saved = bench.save()?;
    for _ in 0..2 {
        assert_eq!(
            bench.expect(Expect::that("D8", "high"))?,
            Duration::from_millis(2)
        );
        bench.set("D8", "low")?;
        bench.restore(&saved)?;
    }
    Ok(())
}

#[test]
fn a_signal_that_cannot_be_played_is_refused() {
    let project = meter();
    project.write("counts.csv", "t,adc\n0,0\n1,1023\n");
    let huge = std::fs::File::create(project.path("huge.vcd")).unwrap();
    huge.set_len((256 << 20) + 1).unwrap();
    for (signal, words) in [
        ("D8: { sqare: 1kHz }", "did you mean `square`?"),
        ("D8: { duty: 5% }", "has no shape"),
        ("D8: { square: 9MHz }", "less than one cycle"),
        (
            "D8: { square: 1kHz, over: 1s }",
            "this `square` has no key `over`",
        ),
        ("D99: { square: 1kHz }", "no part or pin `D99`"),
        ("VCC: { square: 1kHz }", "needs `between`"),
        (
            "A0: { sine: 8MHz, between: [0V, 1V] }",
            "sooner than its steps",
        ),
        (
            "A0: { ramp: [low, 5V], over: 1s }",
            "`low` is not a voltage",
        ),
        (
            "door: { ramp: [off, on], over: 1s }",
            "cannot change smoothly",
        ),
        ("D8: { waveform: [low: 10ms] }", "never changes"),
        (
            "D8: { waveform: burst.csv }",
            "add `channel`, with one of: D0, D1",
        ),
        (
            "A0: { waveform: counts.csv }",
            "goes from 0 to 1023, and the chip takes 0V to 5V",
        ),
        ("D8: { waveform: huge.vcd }", "larger than 256 MiB"),
    ] {
        project
            .steps(&play(signal, &[(1, "D8: low")]))
            .refuses(words);
    }
}
