//! Tests AVR and Arduino firmware without hardware.
//!
//! This is the bench behind `avrig test`, for those who would rather write tests in Rust. A [`Rig`]
//! is read from the same file, and each method of [`Bench`] is a step of a scenario, with the same
//! rules of time.
//!
//! ```
//! use std::time::Duration;
//! use avrig::{Bench, Expect, Rig};
//!
//! let rig = Rig::load("scenarios/avrig.yaml")?;
//! let mut bench = Bench::new(&rig);
//! bench.never("led5", "red")?;
//! bench.expect(Expect::that("status", "green"))?;
//! for button in ["cell8", "start", "cell1"] {
//!     bench.press(button)?;
//! }
//! let limit = Duration::from_millis(500);
//! let latency = bench.expect(Expect::that("board", "X../.O./...").within(limit))?;
//! assert!(latency >= Duration::from_millis(50));
//! bench.finish()?;
//! # Ok::<(), avrig::Error>(())
//! ```
//!
//! [`Scenario`] runs scenario files from Rust, for instance each as a test under `cargo test`.

mod api;
mod build;
mod cli;
mod game;
mod gdb;
mod host;
mod judge;
mod page;
mod play;
mod project;
mod report;
mod suite;
mod wokwi;

pub use api::*;
/// Runs the command line. It is exported for this package's own binary only.
#[doc(hidden)]
pub use cli::main as cli_main;
