//! Builds firmware, and only when it is stale. A failed build shows the tool's own output.

mod arduino;
mod cache;
mod cargo;
mod command;
mod depfile;
mod firmware;
mod sketch;
mod sketch_build;
mod sketch_project;
mod staleness;
mod tool;

pub(crate) use self::firmware::{
    BuiltFirmware, Firmware, bootloader_alone, check_format, read_firmware,
};
pub(crate) use self::sketch::{board_of, is_sketch, main_file as sketch_in};
pub(crate) use self::sketch_project::{SketchProject, agree as fqbns_agree};
pub(crate) use self::tool::{ask, on_path};
