//! `avrig completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::cli::Cli;
use crate::report::terminal;

#[derive(Args)]
pub(crate) struct Arguments {
    shell: Shell,
}

pub(super) fn run(arguments: &Arguments) -> u8 {
    // Straight to a closed pipe, clap would panic.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Cli::command(), "avrig", &mut script);
    terminal::print(&String::from_utf8_lossy(&script));
    0
}
