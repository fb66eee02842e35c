//! Measures peak memory over a short run and a long one, where history could pile up.

use std::process::Command;

use crate::tools::{peak_megabytes, scratch, write};
use crate::workloads::{CHATTY, FAST_PINS};

fn row(what: &str, mut commands: [Command; 2]) {
    let [small, large] = commands.each_mut().map(peak_megabytes);
    println!("| {what} | {small:.1} MB, {large:.1} MB |");
}

/// Prints the table.
pub fn report() {
    println!("\n| peak memory | |\n|---|---|");
    let built = FAST_PINS.build();
    // D13 rises once, so whether that begins a period of 0.2 Hz stays open for five seconds.
    let beside_fast_pins = |span: &str| {
        let steps = format!(
            "[set: {{ D13: high }}, wait: 1ms, {{ expect: {{ D6: {{ duty: 25% }} }}, for: {span} }}]"
        );
        built.command(
            "test",
            write(
                &format!("slow-{span}.yaml"),
                &format!("never: [D13: {{ frequency: 0.2Hz }}]\nsteps: {steps}\n"),
            ),
        )
    };
    row(
        "a slow `never` beside three LEDs at 62.5 kHz, for 100 ms and a minute",
        ["100ms", "1min"].map(beside_fast_pins),
    );

    let built = CHATTY.build();
    let chatter = |span: &str| {
        built.command(
            "test",
            write(
                &format!("chatty-{span}.yaml"),
                &format!(
                    "never: [serial: error]\nsteps: [expect: {{ serial: reading }}, wait: {span}]\n"
                ),
            ),
        )
    };
    row(
        "unread serial output at 115200, for five minutes and an hour",
        ["5min", "60min"].map(chatter),
    );

    let suite = |count: usize| {
        for number in 0..count {
            write(
                &format!("many-{count}/{number}.yaml"),
                &format!("seed: {number}\nsteps: [expect: {{ serial: reading 2 }}]\n"),
            );
        }
        built.command("test", scratch(&format!("many-{count}")))
    };
    row("100 scenarios, and 10,000", [100, 10_000].map(suite));
}
