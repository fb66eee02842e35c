//! Prints the tables of docs/speed.md and docs/mutate.md. An argument, such as `busy`, chooses one part.

mod console;
mod memory;
mod mutate;
mod peers;
mod qemu;
mod race;
mod tools;
mod workloads;

fn main() {
    let chosen = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with('-'));
    let parts = [
        ("busy", race::report_busy as fn()),
        ("computing", race::report_computing),
        ("console", console::report),
        ("memory", memory::report),
        ("mutate", mutate::report),
    ];
    for (name, report) in parts {
        if chosen.as_deref().is_none_or(|chosen| chosen == name) {
            report();
        }
    }
}
