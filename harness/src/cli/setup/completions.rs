//! `avrig completions`, which prints a shell's completion script.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::cli::Cli;
use crate::report::terminal;

#[derive(Args)]
pub(crate) struct Arguments {
    shell: Shell,
}

pub(super) fn run(arguments: &Arguments) -> u8 {
    // The script is buffered, because clap would panic on writing to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Cli::command(), "avrig", &mut script);
    terminal::print(&String::from_utf8_lossy(&script));
    0
}
