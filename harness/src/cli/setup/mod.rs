//! The commands that set a project up.

mod build;
mod completions;
mod init;
mod schema;

use avrig_config::diagnostic::Result;
use clap::Subcommand;

pub(super) use self::init::guess_rig;

#[derive(Subcommand)]
pub(super) enum Command {
    /// Builds the rig's firmware, also as Intel HEX, and prints the ELF's path last
    Build(build::Arguments),
    /// Writes a rig and a first scenario for the project in this folder. It overwrites nothing
    Init(init::Arguments),
    /// Prints the JSON Schema of scenarios or rigs, for editors
    Schema(schema::Arguments),
    /// Prints a script that completes avrig's commands in a shell
    Completions(completions::Arguments),
}

pub(super) fn run(command: &Command) -> Result<u8> {
    match command {
        Command::Build(arguments) => build::run(arguments),
        Command::Init(arguments) => init::run(arguments),
        Command::Schema(arguments) => Ok(schema::run(arguments)),
        Command::Completions(arguments) => Ok(completions::run(arguments)),
    }
}
