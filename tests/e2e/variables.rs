//! Tests of `$name` in conditions.

use crate::project::{PARTS, Project};

const SOURCE: &str = "
    volatile uint16_t count = 0xFE;
    volatile int8_t offset;
    volatile float volts;
    volatile uint8_t table[3];
    int main(void) {
        TIMES(4) { _delay_ms(10); count++; }
        offset = -3; volts = 2.5; table[2] = 7;
        for (;;) {}
    }
";

#[test]
fn a_variable_is_seen_as_it_is_written_and_never_half_written() {
    let project = Project::with_source(PARTS, SOURCE);
    let scenario = "
        never: [$count: 0x1FF, $count: 0, $offset: { min: 1, as: signed }]
        steps:
          - expect: { $count: 256 }
          - expect: { $offset: -3, $volts: 2.5, '$table[2]': 7, $count: { min: 258, max: 300, as: unsigned } }
          - reset
          - { expect: { $count: 254, $offset: 0 }, within: 1ms, for: 1ms }
          - wait: 50ms";
    project
        .scenario(scenario)
        .passes()
        .waited(&[20.0, 20.0, 0.0]);
    project
        .avrig(&["test", "s.yaml", "--core", "simavr"])
        .passes();
    project
        .scenario(&scenario.replace("as: signed", "as: unsigned"))
        .fails("$offset was 253")
        .at(40.0);
    project
        .steps("- { expect: { $count: 9 }, within: 15ms }")
        .fails("$count was 255");
}

#[test]
fn noise_in_ram_is_no_value() {
    let project = Project::with_source(PARTS, SOURCE);
    for seed in 0..4 {
        project.scenario(&format!("seed: {seed}\nnever: ['$table[0]': {{ min: 1 }}]\nsteps: [wait: 1ms, power-cycle, wait: 1ms]")).passes();
    }
}

#[test]
fn what_a_variable_cannot_tell_is_refused() {
    let project = Project::with_source(PARTS, SOURCE);
    for (condition, words) in [
        ("$cuont: 1", "did you mean `$count`?"),
        ("$offset: 256", "has 8 bits, and cannot hold this"),
        ("$count: 0.5", "has 16 bits, and cannot hold this"),
        ("$count: { min: 0, as: unsigned }", "is always within this"),
        ("$offset: { min: 1 }", "does not tell the type of `offset`"),
        ("$table: 1", "from `$table[0]` to `$table[2]`"),
        ("$count: many", "is not a number"),
    ] {
        project
            .scenario(&format!("never: [{condition}]\nsteps: [wait: 1ms]"))
            .refuses(words);
    }
}

#[test]
fn a_range_goes_by_the_variables_type() {
    let project = Project::with_source(PARTS, SOURCE);
    project.compile_with(
        &["-include", "prelude.h", "-gdwarf-4", "-o", "app.elf"],
        "atmega328p",
        SOURCE,
    );
    let at_the_end = |condition| {
        project.steps(&format!(
            "- wait: 50ms\n- {{ expect: {{ {condition} }}, within: 0ms }}"
        ))
    };
    at_the_end("$offset: { max: 0 }, $volts: { min: 2, max: 3 }, $count: { min: 258 }").passes();
    at_the_end("$offset: { min: 1 }").fails("$offset was -3");
    at_the_end("$volts: { min: 3 }").fails("$volts was 2.5");
    at_the_end("$count: { max: -1 }").refuses("cannot hold this");
}

#[test]
fn c_names_that_are_also_codes_of_cpp_types_keep_their_spelling() {
    let source = "volatile uint8_t Kd, i, x;
        __attribute__((noinline)) void f(void) { Kd = i = x = 7; }
        int main(void) { _delay_ms(1); for (;;) f(); }";
    let project = Project::with_source("", source);
    project
        .scenario("budget: { functions: { f: 1ms } }\nsteps: [expect: { $Kd: 7, $i: 7, $x: 7 }, wait: 1ms]")
        .passes();
    let profile = project.avrig(&["profile", "s.yaml"]).ends_with(0, " f");
    assert!(!profile.stdout.contains("float"), "{}", profile.stdout);
}
