//! `avrig test`, which runs scenarios and writes reports.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use avrig_config::allow::Allowed;
use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::files;
use avrig_config::text::{counted, display_path};
use avrig_config::warning::WarningKind;
use avrig_engine::session::{StepRange, ThreadBudget};
use avrig_engine::verdict::Verdict;
use clap::Args;

use super::{BAD_INPUT, FAILED, Shared, exit_status, read_duration, watch};
use crate::report::terminal::{self, Terminal};
use crate::report::{html, json, junit, lcov};
use crate::suite::{self, Case, Options};

#[derive(Args)]
pub(super) struct Arguments {
    /// Scenario files, and folders of them [default: scenarios/, else .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    shared: Shared,
    /// Run only the scenarios with this text in their name or path
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Leave out the scenarios with this text in their name or path; can be repeated
    #[arg(long, value_name = "TEXT")]
    exclude: Vec<String>,
    /// List the scenarios and check their files, but build and run nothing
    #[arg(long, conflicts_with_all = ["junit", "json", "update", "html", "vcd", "coverage", "gdb"])]
    list: bool,
    /// Run this many scenarios at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Run only every Nth scenario, from the Ith on, as in 2/5
    #[arg(long, value_name = "I/N", value_parser = read_shard)]
    shard: Option<(usize, usize)>,
    /// Write the replays of what searches find here [default: target/avrig-failures]
    #[arg(long, value_name = "DIR")]
    failures: Option<PathBuf>,
    /// Accept new and changed snapshots
    #[arg(long)]
    update: bool,
    /// Fail a scenario that gives a warning
    #[arg(long)]
    deny_warnings: bool,
    /// Accept the warnings with this name; can be repeated
    #[arg(long, value_name = "WARNING", value_delimiter = ',')]
    allow: Vec<String>,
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
    /// Write the firmware's line coverage as LCOV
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
        .repeat(&arguments.paths, || run_once(&arguments))
}

fn run_once(arguments: &Arguments) -> Result<u8> {
    let mut options = Options {
        allowed: Allowed::named(&arguments.allow)?,
        profile: arguments.profile.then(StepRange::default),
        update_snapshots: arguments.update,
        denies_warnings: arguments.deny_warnings,
        time_limit: arguments.time_limit,
        failures: arguments.failures.clone(),
        coverage: arguments.coverage.as_ref().map(|_| Arc::default()),
        vcd: arguments.vcd.clone(),
        gdb: arguments
            .gdb
            .map(|port| (port, terminal::announce_debugger as _)),
        ..arguments.shared.options()
    };
    let mut cases = suite::load(&arguments.paths, &options)?;
    if let Some(text) = &arguments.filter {
        filter(&mut cases, text, true)?;
    }
    for text in &arguments.exclude {
        filter(&mut cases, text, false)?;
    }
    let mut status_if_empty = 0;
    if let Some((shard, shards)) = arguments.shard {
        let total = cases.len();
        cases = take_shard(cases, shard, shards);
        if cases.is_empty() && !options.allowed.covers(WarningKind::EmptyShard, None) {
            terminal::print_as_warning(&empty_shard(shard, shards, total));
            status_if_empty = if arguments.deny_warnings { FAILED } else { 0 };
        }
    }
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
    terminal::print(&terminal::summary(&verdicts));

    let junit = arguments
        .junit
        .as_ref()
        .map(|path| files::write(path, &junit::render(&verdicts)));
    let json = arguments
        .json
        .as_ref()
        .map(|path| files::write(path, &json::render(&verdicts)));
    let html = arguments
        .html
        .as_ref()
        .map(|path| files::write(path, &html::render(&verdicts)));
    let coverage = options
        .coverage
        .zip(arguments.coverage.as_ref())
        .map(|(coverage, path)| {
            let files = coverage.by_file()?;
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

pub(super) fn read_shard(text: &str) -> std::result::Result<(usize, usize), &'static str> {
    let numbers = text
        .split_once('/')
        .and_then(|(shard, shards)| Some((shard.parse().ok()?, shards.parse().ok()?)));
    numbers
        .filter(|&(shard, shards)| (1..=shards).contains(&shard))
        .ok_or("write I/N with I from 1 to N, as in 2/5")
}

/// Keeps the cases of one shard, counted from 1.
///
/// They are dealt out in order of path, so that machines which name the same files in another order
/// still agree.
pub(super) fn take_shard(mut cases: Vec<Case>, shard: usize, shards: usize) -> Vec<Case> {
    cases.sort_by_cached_key(|case| display_path(&case.path));
    cases.into_iter().skip(shard - 1).step_by(shards).collect()
}

/// Explains a shard that is left with none of the `total` scenarios.
fn empty_shard(shard: usize, shards: usize, total: usize) -> Diagnostic {
    let name = WarningKind::EmptyShard.name();
    Diagnostic::new(format!(
        "shard {shard}/{shards} has no scenario, so it tests nothing"
    ))
    .note(format!("`--allow {name}` accepts this warning"))
    .help(format!("use at most {}", counted(total, "shard")))
}

/// Keeps, or else drops, the cases with `text` in their name or path. It fails if none is left.
pub(super) fn filter(cases: &mut Vec<Case>, text: &str, keep: bool) -> Result<()> {
    let wanted = text.to_lowercase();
    let matches = |text: &str| text.to_lowercase().contains(&wanted);
    cases.retain(|case| (matches(&case.name) || matches(&display_path(&case.path))) == keep);
    match cases.is_empty() {
        true => Err(Diagnostic::new(format!(
            "{} scenario has `{text}` in its name or path",
            if keep { "no" } else { "every" }
        ))
        .help("see them all with --list")),
        false => Ok(()),
    }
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
