//! Builds firmware, and only when it is stale. A failed build shows the tool's own output.

mod arduino;
mod cache;
mod cargo;
mod command;
mod depfile;
mod firmware;
mod process_group;
mod sketch;
mod staleness;
mod tool;

pub(crate) use self::firmware::{BuiltFirmware, Firmware, check_format, read_firmware};
pub(crate) use self::sketch::{is_sketch, main_file as sketch_in};
