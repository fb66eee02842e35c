//! Prints the tables of docs/speed.md. An argument, `race` or `console`, chooses one half.

mod console;
mod peers;
mod race;
mod tools;

fn main() {
    let chosen = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with('-'));
    for (name, report) in [("race", race::report as fn()), ("console", console::report)] {
        if chosen.as_deref().is_none_or(|chosen| chosen == name) {
            report();
        }
    }
}
