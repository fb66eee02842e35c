//! Other people's projects: sketches, crates and Wokwi's.

mod builds;
mod docs;
mod init;
mod licences;
mod saved_files;
mod settings;
mod stock_sketches;
mod watch;
mod wokwi;
mod wokwi_parts;
mod wokwi_sensors;
mod writing;

use std::process::Command;

use crate::project::{Outcome, Project};

/// avrig with a cache and a sketchbook inside the project, so that tests share nothing.
fn isolated(project: &Project, arguments: &[&str]) -> Command {
    let mut command = project.command(arguments);
    command
        .env("XDG_CACHE_HOME", project.path(".cache"))
        .env("ARDUINO_DIRECTORIES_USER", project.path(".sketchbook"));
    command
}

fn avrig(project: &Project, arguments: &[&str]) -> Outcome {
    Outcome::of(&mut isolated(project, arguments))
}

/// Copies the repository's smallest Rust firmware, and makes it drive D13 to `level::LEVEL`.
fn write_crate(project: &Project) {
    for name in ["Cargo.toml", "Cargo.lock", ".cargo/config.toml"] {
        project.write(
            name,
            std::fs::read(format!("tests/rust-panic/{name}")).unwrap(),
        );
    }
    project.write("src/level.rs", "pub const LEVEL: u8 = 0x20;");
    let main = "#![no_std]\n#![no_main]\nmod level;
        #[unsafe(no_mangle)] extern \"C\" fn main() -> ! { loop { unsafe {
            (0x24 as *mut u8).write_volatile(0x20);
            (0x25 as *mut u8).write_volatile(level::LEVEL);
        } } }
        #[panic_handler] fn halt(_: &core::panic::PanicInfo) -> ! { loop {} }";
    project.write("src/main.rs", main);
}
