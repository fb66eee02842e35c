//! Tests of variables that are read and set by their types in DWARF.

use std::time::Duration;

use avrig::{Bench, Expect, Rig};

use crate::project::Project;

const C: &str = "
    #include <string.h>
    enum state { FAULT = -1, IDLE, RUN };
    volatile enum state state;
    volatile uint16_t limit[3];
    volatile struct {
        uint8_t mode;
        struct { int16_t x; float gain; } axes[2][2];
        unsigned low : 3; int across : 7; unsigned top : 6;
        union { uint16_t word; uint8_t bytes[2]; };
        char unit;
    } config;
    char name[8], line[12];
    const char *volatile message = \"cold\";
    volatile uint8_t count = 1, hold = 1;
    __attribute__((noinline)) static void tick(void) { static volatile uint8_t count; count += 3; }
    int main(void) {
        static volatile uint8_t local;
        DDRB = LAMP;
        if (count == 9) PORTB = LAMP;
        _delay_ms(1);
        local += 4; limit[0] = 300; limit[1] = 7; state = RUN; tick();
        config.axes[1][0].x = -5; config.axes[1][1].gain = 2.5;
        config.low = 5; config.across = -33; config.top = 63; config.word = 0x1234; config.unit = 'C';
        strcpy(name, \"1234\"); strcpy(line, \"G1 X5\"); message = line;
        while (hold) {}
        if (state == FAULT && config.across == 9 && config.low == 5 && config.top == 63
            && config.axes[0][1].gain == 3 && !strcmp(line, \"M2\")) PORTB = LAMP;
        for (;;) {}
    }";

const CPP: &str = "
    enum class Mode : unsigned char { Idle, Run };
    struct Base { volatile signed char trim; static volatile int shared; };
    volatile int Base::shared;
    struct Timed { volatile long ticks; };
    namespace app {
        class Motor : public Base, public Timed {
            volatile Mode mode;
        public:
            virtual void run();
        } motor;
        void Motor::run() { static volatile int runs; runs++; trim = -2; ticks = 70000; mode = Mode::Run; shared = 6; }
    }
    extern \"C\" void loop() { static volatile int rounds; rounds += 2; }
    int main() { __builtin_avr_delay_cycles(1600); app::motor.run(); loop(); for (;;) {} }";

fn built(flags: &[&str]) -> Project {
    let project = Project::with_source("\n  lamp: { type: led, anode: D13 }", C);
    let common = ["-include", "prelude.h", "-o", "app.elf"];
    project.compile_with(&[flags, &common].concat(), "atmega328p", C);
    project
}

#[test]
fn members_elements_enums_strings_and_statics_are_read() {
    let steps = "
        - { expect: { $message: cold, $state: IDLE, $line: '' }, within: 1ms, for: 500us }
        - expect:
            $limit.0: 300
            $limit.1: 7
            $state: RUN
            $local: 4
            $count: 1
            $tick::count: 3
            $config.axes.1.0.x: { max: -5 }
            $config.axes.1.1.gain: 2.5
            $config.low: 5
            $config.across: { min: -33, max: -33 }
            $config.top: 63
            $config.bytes.1: 0x12
            $config.unit: C
            $name: { text: 1234 }
            $line: G1 X5
            $message: G1 X5";
    for flags in [&["-gdwarf-2", "-flto"][..], &["-gdwarf-4"]] {
        built(flags).steps(steps).warns(&[]);
    }
}

#[test]
fn failures_and_errors_speak_of_the_type() {
    let project = built(&["-gdwarf-4"]);
    let check =
        |condition| project.steps(&format!("- {{ expect: {{ {condition} }}, within: 2ms }}"));
    check("$state: FAULT").fails("$state was RUN (1)");
    check("$line: G2").fails("$line was \"G1 X5\"");
    // 300 is 0x012C, and the letters are 0x31 to 0x34.
    check("'$limit[1]': 1")
        .warns(&[("raw-bytes", 2)])
        .ends_with(0, "write `$limit.1`");
    check("$name: 0x34333231").warns(&[("raw-bytes", 2)]);
    check("'$line[1]': 0x31").warns(&[]);
    for (condition, words) in [
        ("$state: RUNN", "did you mean `RUN`?"),
        ("$config.mdoe: 1", "did you mean `mode`?"),
        ("$config: 1", "with one of: mode, axes, low"),
        ("$limit: 1", "from `$limit.0` to `$limit.2`"),
        ("$limit.3: 1", "has 3 elements"),
        ("'$config.axes[1][0].x': 1", "as in `$config.axes.1.0.x`"),
        ("$config.low: 8", "has 3 bits, and cannot hold this"),
        ("$name: far too long", "at most 8 bytes"),
        ("$count: many", "no enum and no string"),
    ] {
        check(condition).refuses(words);
    }
    built(&[])
        .steps("- expect: { $config.low: 5 }")
        .refuses("build with -gdwarf-4");
}

#[test]
fn a_variable_is_set_as_its_type_has_it() {
    let project = built(&["-gdwarf-4"]);
    let steps = "
        - wait: 2ms
        - set: { $state: FAULT, $config.across: 9, $config.axes.0.1.gain: 3, $line: M2, $hold: false }
        - { expect: { lamp: on, $message: M2 }, within: 1ms }";
    project.steps(steps).warns(&[]);
    project
        .avrig(&["test", "s.yaml", "--core", "simavr"])
        .passes();
    // `main` reads this one at once, and start-up code has set it just before.
    project
        .steps("- set: { $count: 9 }\n- { expect: { lamp: on }, within: 1ms }")
        .warns(&[]);
    project
        .steps("- wait: 2ms\n- set: { $count: 9 }\n- expect: { $count: 9 }")
        .warns(&[("passes-without-firmware", 4)]);
    for (change, words) in [
        ("$count: { min: 3 }", "only be set to a single value"),
        ("$count: 256", "cannot hold this"),
        ("$message: hot", "the room there is unknown"),
        ("$name: eight ch", "no room for the NUL"),
        ("RESET: low, $count: 2", "`main` did not begin"),
    ] {
        project
            .steps(&format!("- set: {{ {change} }}\n- expect: {{ lamp: on }}"))
            .refuses(words);
    }
}

#[test]
fn classes_have_the_members_of_their_bases() {
    let project = Project::empty();
    project.write("avrig.yaml", "target: uno\nfirmware: app.elf");
    project.write("app.cpp", CPP);
    for options in ["-flto", "-fno-lto"] {
        let flags = [
            "-mmcu=atmega328p",
            "-std=gnu++11",
            "-Os",
            "-gdwarf-2",
            "-o",
            "app.elf",
        ];
        project.tool("avr-g++", &[&flags[..], &[options, "app.cpp"]].concat());
        let values = "$motor.trim: -2, $app::motor.ticks: 70000, $motor.mode: Mode::Run, $Base::shared: 6, $Motor::run::runs: 1, $loop::rounds: { min: 2 }";
        project
            .steps(&format!("- expect: {{ {values} }}"))
            .warns(&[]);
    }
}

#[test]
fn rust_statics_are_read_through_their_cells() -> Result<(), avrig::Error> {
    let mut bench = Bench::new(&Rig::load("scenarios/avrig.yaml")?);
    bench.wait(Duration::from_millis(20))?;
    bench.set("$tick::COUNTED.now", "1000")?;
    let waited = bench.expect(Expect::that("$COUNTED.now", "1010"))?;
    assert!((9..=10).contains(&waited.as_millis()), "{waited:?}");
    bench.expect(Expect::that("$TRANSFER.status", "Busy"))?;
    bench.finish()
}
