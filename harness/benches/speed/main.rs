//! Prints the tables of docs/speed.md and docs/mutate.md. An argument, such as `race`, chooses one part.

mod console;
mod mutate;
mod peers;
mod race;
mod tools;

fn main() {
    let chosen = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with('-'));
    for (name, report) in [
        ("race", race::report as fn()),
        ("console", console::report),
        ("mutate", mutate::report),
    ] {
        if chosen.as_deref().is_none_or(|chosen| chosen == name) {
            report();
        }
    }
}
