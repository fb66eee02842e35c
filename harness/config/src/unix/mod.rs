//! Holds every call that only Unix has. A port to another system replaces this module.

pub(crate) mod file;
pub mod process;
pub mod pty;
