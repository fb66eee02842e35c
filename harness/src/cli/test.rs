//! `avrig test`, which runs scenarios and writes reports.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use avrig_config::diagnostic::Result;
use avrig_config::files;
use avrig_config::text::display_path;
use avrig_config::warning::WarningKind;
use avrig_engine::session::{StepRange, ThreadBudget};
use avrig_engine::verdict::Verdict;
use clap::Args;

use super::selection::Selection;
use super::{BAD_INPUT, FAILED, exit_status, read_duration, watch};
use crate::report::terminal::{self, Terminal};
use crate::report::{html, json, junit, lcov};
use crate::suite::{self, Case, Options};

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// List the scenarios and check their files, but build and run nothing
    #[arg(long, conflicts_with_all = ["junit", "json", "update", "html", "vcd", "coverage", "gdb"])]
    list: bool,
    /// Run this many scenarios at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Write the replays of what searches find, and wrong images, here [default: target/avrig-failures]
    #[arg(long, value_name = "DIR")]
    failures: Option<PathBuf>,
    /// Accept new and changed snapshots
    #[arg(long)]
    update: bool,
    /// Fail a scenario that takes longer than this on the host, as in 90s
    #[arg(long, value_name = "SPAN", value_parser = read_duration, conflicts_with = "gdb")]
    time_limit: Option<Duration>,
    /// Leave out the latencies of scenarios that pass
    #[arg(long, short)]
    quiet: bool,
    /// Write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a JSON report
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write a report with a timeline of each scenario, as one HTML file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Put a flame graph of each scenario into the HTML report
    #[arg(long, requires = "html")]
    profile: bool,
    /// Write each scenario's pins as a VCD file into this folder
    #[arg(long, value_name = "DIR")]
    vcd: Option<PathBuf>,
    /// Write the firmware's line coverage as LCOV, and put the source into the HTML report
    #[arg(long, value_name = "FILE")]
    coverage: Option<PathBuf>,
    /// Wait for avr-gdb on this port of the loopback interface; for one scenario
    #[arg(long, value_name = "PORT")]
    gdb: Option<u16>,
    #[command(flatten)]
    watch: watch::Arguments,
}

pub(super) fn run(arguments: Arguments) -> Result<u8> {
    arguments
        .watch
        .repeat(&arguments.selection.paths, || run_once(&arguments))
}

fn run_once(arguments: &Arguments) -> Result<u8> {
    let mut options = Options {
        profile: arguments.profile.then(StepRange::default),
        update_snapshots: arguments.update,

        time_limit: arguments.time_limit,
        failures: arguments.failures.clone(),
        coverage: arguments.coverage.as_ref().map(|_| Arc::default()),
        vcd: arguments.vcd.clone(),
        gdb: arguments
            .gdb
            .map(|port| (port, terminal::announce_debugger as _)),
        ..arguments.selection.options()?
    };
    let (cases, empty_shard) = arguments.selection.load(&options)?;
    let empty_shard =
        empty_shard.filter(|_| !options.allowed.covers(WarningKind::EmptyShard, None));
    if let Some(diagnostic) = empty_shard.clone() {
        let name = WarningKind::EmptyShard.name();
        terminal::print_as_warning(
            &diagnostic.note(format!("`--allow {name}` accepts this warning")),
        );
    }
    let status_if_empty = if empty_shard.is_some() && options.denies_warnings {
        FAILED
    } else {
        0
    };
    let mut terminal = Terminal::new(arguments.quiet);
    if arguments.list {
        return Ok(list(&cases, &mut terminal));
    }

    options.recording_bytes = arguments
        .html
        .as_ref()
        .map(|_| html::bytes_per_recording(cases.len()));
    if arguments.gdb.is_some() {
        suite::single_case(&cases, "--gdb")?;
    }
    let jobs = arguments.jobs.unwrap_or_else(ThreadBudget::host_threads);
    let verdicts = suite::run_all(&cases, &options, jobs, |verdict| terminal.report(verdict));
    // A warning that several scenarios share counts for each.
    let warnings = verdicts
        .iter()
        .map(|verdict| verdict.warnings.len())
        .sum::<usize>()
        + usize::from(empty_shard.is_some());
    terminal::print(&terminal::summary(&verdicts, warnings));

    let junit = arguments
        .junit
        .as_ref()
        .map(|path| files::write(path, &junit::render(&verdicts, warnings)));
    let json = arguments
        .json
        .as_ref()
        .map(|path| files::write(path, &json::render(&verdicts, warnings)));
    let covered = options.coverage.map(|coverage| coverage.by_file());
    let html = arguments.html.as_ref().map(|path| {
        let covered = covered.as_ref().and_then(|files| files.as_ref().ok());
        files::write(path, &html::render(&verdicts, warnings, covered))
    });
    let coverage = covered
        .zip(arguments.coverage.as_ref())
        .map(|(covered, path)| {
            let files = covered?;
            terminal::print(&lcov::summary(&files));
            files::write(path, &lcov::render(&files))
        });
    [junit, json, html, coverage]
        .into_iter()
        .flatten()
        .collect::<Result<()>>()?;

    Ok(verdicts
        .iter()
        .map(Verdict::status)
        .max()
        .map_or(status_if_empty, exit_status))
}

/// Prints each case with any error in its files, and returns the exit status.
fn list(cases: &[Case], terminal: &mut Terminal) -> u8 {
    let mut status = 0;
    for case in cases {
        terminal::print(&format!("{}: {}\n", display_path(&case.path), case.name));
        terminal.report_warnings(&case.warnings);
        if let Some(error) = case.error() {
            terminal.report_error(error);
            status = BAD_INPUT;
        }
    }
    status
}
