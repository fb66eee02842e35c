//! `--watch`, which runs again when anything that the last run read has changed.
//!
//! It polls a few times a second, which also works on network and container mounts, and with
//! editors that replace a file to save it.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use avrig_config::dependencies;
use avrig_config::diagnostic::Result;
use avrig_config::text::display_path;
use clap::Args;

use crate::report::terminal;
use crate::suite;

const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// The wait between a change and the next run, since saving can take an editor several steps.
const DEBOUNCE: Duration = Duration::from_millis(50);
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

#[derive(Args)]
#[group(id = "watching")]
pub(crate) struct Arguments {
    /// Run again whenever a scenario, the rig or the firmware's source changes
    #[arg(long)]
    watch: bool,
}

impl Arguments {
    /// Calls `run` once, or with `--watch` until the process is ended. `paths` hold the scenarios.
    pub fn repeat(&self, paths: &[PathBuf], mut run: impl FnMut() -> Result<u8>) -> Result<u8> {
        if !self.watch {
            return run();
        }
        loop {
            let scenarios = suite::scenario_files(paths);
            let states = dependencies::track(|| {
                if let Err(error) = run() {
                    terminal::print_error(&error);
                }
            });
            terminal::print("\nWatching for changes; Ctrl-C ends it\n");
            terminal::check_output()?;
            let change = loop {
                std::thread::sleep(POLL_INTERVAL);
                if suite::scenario_files(paths) != scenarios {
                    break "The scenarios".to_owned();
                }
                if let Some(input) = dependencies::first_changed(&states) {
                    break display_path(input.path());
                }
            };
            std::thread::sleep(DEBOUNCE);
            if std::io::stdout().is_terminal() {
                terminal::print(CLEAR_SCREEN);
            }
            terminal::print(&format!("{change} changed\n\n"));
        }
    }
}
