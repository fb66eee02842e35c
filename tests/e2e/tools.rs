//! Tests of waveforms in sigrok, and of the debugger in avr-gdb.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::project::{Outcome, PARTS, Project};

#[test]
fn sigrok_reads_the_waveforms() {
    let project = Project::running(
        r#"serial_begin(); _delay_ms(1); print("Hi"); TIMES(3) { SHOW(LAMP, 1); SHOW(GREEN, 1); }"#,
    );
    project.write(
        "s.yaml",
        "steps:\n  - expect: { serial: Hi }\n  - wait: 5ms\n",
    );
    project
        .avrig(&["test", "s.yaml", "--vcd", "waves"])
        .passes();
    let decode = |arguments: &[&str]| {
        let mut sigrok = Command::new("sigrok-cli");
        sigrok
            .args(["-I", "vcd:downsample=1000", "-i", "waves/s.vcd"])
            .args(arguments)
            .current_dir(project.path(""));
        Outcome::of(&mut sigrok).ends_with(0, "").stdout
    };
    let bytes = decode(&["-P", "uart:rx=D1:baudrate=10000", "-A", "uart=rx-data"]);
    assert!(bytes.ends_with("uart-1: 48\nuart-1: 69\n"), "{bytes}");
    for signal in ["lamp", "rgb_green"] {
        let times = decode(&["-P", &format!("timing:data={signal}"), "-A", "timing=time"]);
        assert!(times.matches(" 1.00").count() >= 4, "{times}");
    }
}

const PROGRAM: &str = "volatile uint8_t total;
volatile uint8_t ticks;
ISR(TIMER0_OVF_vect) { ticks++; }
__attribute__((noinline)) void add(uint8_t amount) {
    total += amount;
    _delay_us(100);
    PORTB = total;
}
int main(void) {
    DDRB = 0x27; TIMSK0 = 1; TCCR0B = 1; sei();
    for (uint8_t amount = 1; amount <= 3; amount++) add(amount);
    if (total > 100) abort();
    return total;
}";

/// Runs these avr-gdb commands against avrig. Returns what avr-gdb printed, and avrig's exit
/// status.
fn debug(arguments: &[&str], commands: &[&str]) -> (String, i32) {
    let project = Project::wired(PARTS, "");
    project.compile_with(
        &["-include", "prelude.h", "-gdwarf-4", "-o", "app.elf"],
        "atmega328p",
        PROGRAM,
    );
    project.write(
        "s.yaml",
        "steps:\n  - { expect: { $total: 6 }, within: 1ms }\n",
    );
    let mut avrig = project.command(&[arguments, &["--gdb", "0"]].concat());
    let mut avrig = avrig
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut said = BufReader::new(avrig.stderr.take().unwrap()).lines();
    let notice = said.next().unwrap().unwrap();
    let connect = notice.strip_prefix("waiting for avr-gdb: ").unwrap();
    assert!(connect.starts_with("target remote 127.0.0.1:"));

    let mut gdb = Command::new("timeout");
    gdb.args(["60", "avr-gdb", "-batch", "-nx", "app.elf"])
        .current_dir(project.path(""));
    gdb.args(
        [connect]
            .iter()
            .chain(commands)
            .flat_map(|command| ["-ex", command]),
    );
    (
        Outcome::of(&mut gdb).text(),
        avrig.wait().unwrap().code().unwrap(),
    )
}

#[track_caller]
fn shows_in_order(text: &str, wanted: &[&str]) {
    wanted.iter().fold(text, |rest, words| {
        rest.split_once(words)
            .unwrap_or_else(|| panic!("no `{words}` in its place in:\n{text}"))
            .1
    });
}

#[test]
fn gdb_breaks_steps_and_changes_memory() {
    let commands = [
        "break add",
        "continue",
        "continue",
        "backtrace",
        "print total",
        "delete",
        "next",
        "print total",
        "next",
        "set var total = 40",
        "continue",
    ];
    let (text, status) = debug(&["run", "app.elf"], &commands);
    shows_in_order(
        &text,
        &[
            "Breakpoint 1, add",
            "Breakpoint 1, add",
            "in main ()",
            "$1 = 1",
            "_delay_us(100)",
            "$2 = 3",
            "exited with code",
        ],
    );
    assert_eq!(status, 43);
}

#[test]
fn gdb_watches_a_variable_during_a_scenario() {
    let (text, status) = debug(
        &["test", "s.yaml"],
        &[
            "tbreak main",
            "continue",
            "watch total",
            "continue",
            "continue",
            "rwatch ticks",
            "continue",
            "delete",
            "continue",
        ],
    );
    shows_in_order(
        &text,
        &[
            "New value = 1",
            "Old value = 1",
            "New value = 3",
            "Hardware read watchpoint",
            "Value = ",
            "exited normally",
        ],
    );
    assert_eq!(status, 0);
}

#[test]
fn gdb_is_shown_a_fault_and_can_kill_or_leave() {
    let (text, status) = debug(
        &["run", "app.elf"],
        &[
            "break add",
            "continue",
            "set var total = 200",
            "delete",
            "continue",
            "backtrace",
        ],
    );
    shows_in_order(&text, &["SIGABRT", "abort"]);
    assert_eq!(status, 134);
    assert_eq!(debug(&["run", "app.elf"], &["stepi", "detach"]).1, 6);
    assert_eq!(debug(&["test", "s.yaml"], &["stepi", "kill"]).1, 1);
}
