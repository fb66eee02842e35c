//! Tests of counts, widths, mean frequencies and delays.

use std::time::Duration;

use avrig::{Bench, Expect, Rig};

use crate::project::Project;

/// Obeys letters, and meanwhile answers each rise of D3 with a pulse on D10, 50 µs later.
const SOURCE: &str = "
    static void pulses(uint8_t count, uint8_t wide) {
        TIMES(count) {
            PORTB |= 1; _delay_us(10);
            if (turn == wide) _delay_us(10);
            PORTB &= ~1; _delay_us(40);
        }
    }
    int main(void) {
        DDRB = 7; serial_begin();
        for (uint8_t answers = 255;;) {
            if (EIFR & _BV(INTF1)) {
                EIFR = _BV(INTF1);
                if (answers) { answers--; _delay_us(50); PORTB |= 4; PORTB &= ~4; }
            }
            EICRA = _BV(ISC11) | _BV(ISC10);
            if (bit_is_clear(PIND, PD2)) { pulses(3, 255); AWAIT_RELEASE(); }
            if (bit_is_set(UCSR0A, RXC0)) switch (UDR0) {
                case 'p': pulses(200, 255); break;
                case 'w': pulses(200, 100); break;
                case 's': pulses(1, 255); PORTB |= 1; break;
                case 'j': TIMES(20) { pulses(1, 255); _delay_us(450); pulses(1, 255); _delay_us(1450); } break;
                case 'f': OCR1A = 7; TCCR1A = _BV(COM1A0); TCCR1B = _BV(WGM12) | _BV(CS10); break;
                case 't': answers = 2; break;
            }
        }
    }";

fn project() -> Project {
    Project::with_source(
        "\n  go: { type: button, pin: D2, pull: up, bounce: 0ms }",
        SOURCE,
    )
}

fn after(letter: &str, check: &str) -> String {
    format!("- wait: 1ms\n- send: {letter}\n- {{ {check} }}")
}

#[test]
fn pulses_are_counted_from_the_last_input() {
    let project = project();
    let steps = "
        - send: p
        - { expect: { D8: { pulses: 200, width: 10us } }, within: 20ms, for: 5ms }
        - send: p
        - wait: 15ms
        - { expect: { D8: { pulses: 200, level: low } }, within: 0ms }
        - { press: go, hold: 2ms, gap: 1ms }
        - { expect: { D8: { pulses: { min: 3 } } }, within: 1ms }
        - { press: go, hold: 2ms, gap: 1ms }
        - { expect: { D8: { pulses: { min: 3 } } }, within: 1ms }
        - power-cycle
        - { expect: { D8: { pulses: 0 } }, for: 1ms }";
    project.steps(steps).warns(&[]);
    project
        .avrig(&["test", "s.yaml", "--core", "simavr"])
        .passes();
    project
        .steps(&after(
            "p",
            "expect: { D8: { pulses: 199 } }, within: 20ms, for: 1ms",
        ))
        .fails("D8 was at 200 pulses since the last input");
    project
        .steps(&after("p", "expect: { D8: { pulses: 199 } }"))
        .warns(&[("seen-in-passing", 4)]);
    project
        .steps(&after(
            "w",
            "expect: { D8: { pulses: 200, width: 10us, tolerance: 10% } }, within: 20ms",
        ))
        .fails(" to 20.");
}

#[test]
fn a_width_needs_a_whole_pulse_and_fails_on_one_that_does_not_end() {
    let project = project();
    let width = "expect: { D8: { width: { min: 10us, max: 11us } } }, within: 1ms, for: 8ms";
    project.steps(&after("p", width)).warns(&[]);
    project
        .steps(&after("w", width))
        .fails("had now been high for 11.06 µs");
    project
        .steps(&after("s", width))
        .fails("had now been high for 11.06 µs");
    project
        .steps(&after("x", width))
        .fails("without a whole high pulse");
    project
        .steps("- send: p\n- wait: 20ms\n- { expect: { D8: { width: 10us } }, for: 1ms }")
        .warns(&[("nothing-measured", 4)]);

    let never = |letter| {
        let steps = format!(
            "steps: [wait: 1ms, send: {letter}, wait: 15ms, {{ expect: {{ D10: low }}, within: 0ms }}]"
        );
        project.scenario(&format!(
            "allow: [passes-without-input]\nnever: [D8: {{ width: {{ min: 15us }} }}]\n{steps}"
        ))
    };
    never("p").warns(&[]);
    never("w").fails("must never hold");
    never("s").fails("must never hold");
    never("x").warns(&[("nothing-measured", 2)]);
}

#[test]
fn a_mean_frequency_evens_out_jitter_and_ends_with_the_signal() {
    let project = project();
    // Periods of 0.5 and 1.5 ms take turns for 40 ms.
    let mean = |hertz, lasting| {
        let check = format!(
            "expect: {{ D8: {{ mean-frequency: {hertz}, over: 9.9ms, tolerance: 1% }} }}, within: 11ms, for: {lasting}"
        );
        project.steps(&after("j", &check))
    };
    mean("1kHz", "28ms").warns(&[]);
    mean("1kHz", "40ms").fails("but then stopped");
    mean("2kHz", "1ms").fails("at a mean of 99");
    // The timer toggles D9 every 8 cycles.
    let fast = "expect: { D9: { mean-frequency: 1MHz, over: 1ms, width: 8cycles, tolerance: 0% } }, within: 2ms, for: 2ms";
    project.steps(&after("f", fast)).warns(&[]);
}

#[test]
fn a_delay_needs_both_edges_and_fails_on_a_missing_answer() {
    let project = project();
    let clocked = |letter, signal| {
        format!(
            "- send: {letter}\n- wait: 1ms\n- set: {{ D3: {signal} }}\n\
             - {{ expect: {{ D10: {{ delay: {{ min: 50us, max: 53us }}, from: D3 }} }}, within: 1ms, for: 5ms }}"
        )
    };
    project.steps(&clocked("x", "{ square: 1kHz }")).warns(&[]);
    project
        .steps(&clocked("t", "{ square: 1kHz }"))
        .fails("yet to answer the rise of D3");
    project
        .steps(&clocked("x", "low"))
        .fails("without a rise of D3");
    let never = "never: [D10: { delay: { min: 60us }, from: D3 }]\nsteps: [send: t, wait: 1ms, set: { D3: { square: 1kHz } }, wait: 5ms]";
    project.scenario(never).fails("must never hold");
    project
        .scenario(&never.replace("send: t", "send: x"))
        .warns(&[]);
}

#[test]
fn never_sees_measures_of_one_pin_that_are_read_at_different_edges() {
    let project = project();
    let never = |width: &str| {
        project.scenario(&format!(
            "never: [D10: {{ delay: {{ max: 60us }}, from: D3, width: {width} }}]\n\
             steps: [send: x, wait: 1ms, set: {{ D3: {{ square: 1kHz }} }}, wait: 5ms]"
        ))
    };
    never("{ max: 1us }").fails("must never hold");
    never("{ min: 2us, max: 3us }").passes();
}

#[test]
fn never_sees_measures_of_two_pins_with_an_input_between_their_readings() {
    let project = project();
    let never = |width: &str| {
        project.scenario(&format!(
            "never: [{{ D8: {{ width: {width} }}, D10: {{ width: {{ max: 1us }} }} }}]\n\
             steps: [send: p, wait: 15ms, set: {{ D3: {{ square: 1kHz }} }}, wait: 3ms]"
        ))
    };
    never("10us").fails("must never hold");
    never("20us").passes();
}

#[test]
fn never_measures_from_its_own_start_across_inputs() {
    let project = project();
    // The 200 pulses take 10 ms, and an input comes every 2 ms.
    let polled = |measure: &str| {
        project.scenario(&format!(
            "never: [D8: {{ {measure} }}]\n\
             steps: [send: p, {{ repeat: 8, steps: [wait: 2ms, set: {{ D4: low }}] }}]"
        ))
    };
    polled("pulses: { min: 200 }").fails("must never hold");
    polled("pulses: { min: 200 }, width: 10us").fails("must never hold");
    polled("pulses: { min: 201 }").passes();
    polled("mean-frequency: { min: 15kHz }, over: 5ms").fails("must never hold");
    polled("mean-frequency: { min: 25kHz }, over: 5ms").passes();

    let no_more_than = |count: u32| {
        project.steps(&format!(
            "- send: p\n- {{ expect: {{ D8: {{ pulses: {{ min: {count} }} }} }}, within: 20ms }}\n\
             - never: [D8: {{ pulses: {{ min: 1 }} }}]\n- wait: 2ms"
        ))
    };
    no_more_than(200).passes();
    no_more_than(199).fails("must never hold");
}

#[test]
fn the_rust_api_measures_edges_from_before_its_first_question() -> Result<(), avrig::Error> {
    let project = project();
    let mut bench = Bench::new(&Rig::load(project.path("avrig.yaml"))?);
    bench.wait(Duration::from_millis(1))?;
    bench.set("D3", "{ square: 1kHz, duty: 1%, repeat: 30 }")?;
    bench.wait(Duration::from_millis(40))?;
    let measures = "{ pulses: 30, delay: 41.5us, from: D3, from-edge: falling }";
    bench.expect(Expect::that("D10", measures).within(Duration::ZERO))?;
    assert_eq!(bench.warnings(), Vec::<String>::new());
    bench.finish()
}

#[test]
fn a_measure_that_cannot_fail_or_cannot_pass_is_refused() {
    let project = project();
    for (measure, words) in [
        ("pulses: { min: 0 }", "any value is within this"),
        ("width: {}", "any value is within this"),
        ("width: { min: 2ms, max: 1ms }", "no value is within this"),
        (
            "pulses: 5, duty: 5%",
            "a check of `pulses` has no key `duty`",
        ),
        ("puses: 5", "did you mean `pulses`?"),
        ("delay: 1ms", "needs `from`"),
        ("delay: 1ms, from: D8", "from one pin to another"),
        ("mean-frequency: 9MHz", "can never match"),
    ] {
        project
            .steps(&format!("- expect: {{ D8: {{ {measure} }} }}"))
            .refuses(words);
    }
}
