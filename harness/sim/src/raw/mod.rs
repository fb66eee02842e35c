//! Everything that touches simavr's C, and so all of the harness's `unsafe`.
//!
//! [`Core`] owns one `avr_t`. C holds pointers into it and calls back into Rust, so it is only
//! ever reached through its raw pointer, one field at a time, and no reference into it is kept.

mod core;
mod hooks;
mod io_map;
mod modules;
mod state;
mod step;
mod vectors;

pub(crate) use self::core::{Core, Memory};
pub(crate) use hooks::{Machine, ReadKind, RegisterHandler};
pub(crate) use io_map::IoMap;
pub(crate) use modules::{MemoryMap, chip_names};
pub(crate) use state::CoreState;
pub(crate) use step::{Crash, Stop};
