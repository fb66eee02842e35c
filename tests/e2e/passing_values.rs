//! Tests of values that exist only in passing: no check may see them, and no real value may be lost
//! with them.

use crate::project::{PARTS, Project};

/// Returns a project whose firmware runs `body` for ever, under an interrupt every 256 cycles that
/// takes half of them.
fn interrupted(declarations: &str, body: &str, optimisation: &str) -> Project {
    let source = format!(
        "{declarations}
        ISR(TIMER0_OVF_vect) {{ __builtin_avr_delay_cycles(101); }}
        int main(void) {{ TCCR0B = 1; TIMSK0 = _BV(TOIE0); sei(); for (;;) {{ {body}; }} }}"
    );
    let project = Project::with_source(PARTS, "int main(void) {}");
    let flags = [
        "-include",
        "avr/io.h",
        "-include",
        "avr/interrupt.h",
        "-gdwarf-4",
        optimisation,
        "-o",
        "app.elf",
    ];
    project.compile_with(&flags, "atmega328p", &source);
    project
}

#[test]
fn a_wide_variable_is_seen_only_with_values_that_it_was_given() {
    let next = "count < TOP ? count + 1 : TOP - 3";
    for (integer, top) in [("uint16_t", 0x101_u64), ("uint32_t", 0x100_0001)] {
        let declarations = format!(
            "#include <string.h>
            #define TOP {top}
            volatile {integer} count = TOP - 3, *volatile pointer = &count; volatile size_t size = sizeof count;"
        );
        for (body, optimisation) in [
            (format!("count = {next}"), "-Os"),
            (format!("count = {next}"), "-O0"),
            (format!("*pointer = {next}"), "-O2"),
            (
                format!("{integer} value = {next}; memcpy((void *)&count, &value, size)"),
                "-Os",
            ),
            (
                "count++; count++; count++; count = TOP - 3".to_owned(),
                "-Os",
            ),
        ] {
            let project = interrupted(&declarations, &body, optimisation);
            let [low, high] = [top - 4, top + 1];
            let each: String = [top, top - 3, top - 2, top - 1]
                .map(|value| format!("{{ expect: {{ $count: {value} }}, within: 1ms }}, "))
                .concat();
            let never = format!("[$count: {{ max: {low} }}, $count: {{ min: {high} }}]");
            project.write(
                "s.yaml",
                format!("never: {never}\nsteps: [{each}wait: 20ms]"),
            );
            for core in ["fast", "simavr"] {
                project.avrig(&["test", "s.yaml", "--core", core]).passes();
            }
        }
    }
}

#[test]
fn a_write_that_an_interrupt_really_tears_is_seen() {
    let project = Project::with_source(
        PARTS,
        "volatile uint16_t shared;
        ISR(TIMER0_OVF_vect) { shared = 0x2222; }
        int main(void) { TCCR0B = 1; TIMSK0 = _BV(TOIE0); sei(); for (;;) { shared = 0x1111; __builtin_avr_delay_cycles(1); } }",
    );
    project
        .steps("- { expect: { $shared: 0x2211 }, within: 100ms }")
        .passes();
}

#[test]
fn a_never_step_does_not_look_back() {
    let project =
        Project::running(r#"serial_begin(); print("ERROR"); _delay_ms(200); print("ERROR")"#);
    let steps = |wait| format!("- wait: 100ms\n- never: {{ serial: ERROR }}\n- wait: {wait}");
    project.steps(&steps("50ms")).passes();
    project.steps(&steps("1s")).fails("must never hold");
}

#[test]
fn blinking_is_seen_though_its_gaps_look_lit() {
    let blinks = |lit, dark| {
        Project::running(&format!(
            "for (;;) {{ SHOW(LAMP, {lit}); SHOW(0, {dark}); }}"
        ))
    };
    let steps = "- { expect: { lamp: { blinking: 33Hz } }, within: 50ms, for: 200ms }";
    blinks(15, 15).steps(steps).passes();
    blinks(5, 25).steps(steps).passes();
    blinks(10, 10).steps(steps).fails("did not come true");
}

#[test]
fn a_frequency_that_no_pin_can_reach_is_refused() {
    let project = Project::running("");
    project
        .scenario("never: { D13: { frequency: 9MHz } }\nsteps: [wait: 1ms]")
        .refuses("can never match");
}
