//! `avrig run`, which runs one firmware as if it were a program of the host.

mod choose;
mod runner;
mod stdin;

use std::path::PathBuf;
use std::sync::Arc;

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::files;
use avrig_config::units::{self, show_instant};
use avrig_config::yaml::Node;
use avrig_engine::bench::{Bench, backtrace};
use avrig_engine::profile::{Coverage, RunCounts};
use avrig_sim::Instant;
use clap::{ArgGroup, Args};
use regex_lite::Regex;

use self::runner::{Ending, Runner};
use super::{BAD_INPUT, FAILED, Shared};
use crate::gdb::GdbServer;
use crate::host::{EepromFile, Pace, PortOptions};
use crate::judge::{self, Failure, Judge};
use crate::report::{junit, lcov, terminal};

/// The exit status for a time-out, as the `timeout` command has it.
const TIMED_OUT: u8 = 124;
/// The exit status for a firmware fault, as a shell reports `abort`.
const FAULTED: u8 = 134;
/// The time-out of a run that waits for a verdict, so that a test which hangs does not hang its caller.
const VERDICT_TIMEOUT: &str = "5min";

#[derive(Args)]
#[command(group(ArgGroup::new("verdict").args(["tests", "pass_on"])))]
pub(super) struct Arguments {
    /// An .elf, .hex, sketch or Cargo.toml [default: the rig's]
    #[arg(value_name = "FIRMWARE", conflicts_with = "firmware")]
    image: Option<PathBuf>,
    #[command(flatten)]
    shared: Shared,
    /// A board or a chip, with nothing wired to it [default: the nearest rig's, or the one that the image was built for]
    #[arg(long, value_name = "NAME", conflicts_with = "rig")]
    target: Option<String>,
    /// The chip's clock, where there is no rig [default: 16MHz]
    #[arg(long, value_name = "FREQUENCY", conflicts_with = "rig")]
    clock: Option<String>,
    /// Give up after this much emulated time, as in 10s [default: 5min with --tests or --pass-on]
    #[arg(long, value_name = "SPAN")]
    timeout: Option<String>,
    /// Wait for avr-gdb on this port of the loopback interface
    #[arg(long, value_name = "PORT")]
    gdb: Option<u16>,
    /// End at the summary of Unity, AUnit or ArduinoUnit, and pass if tests ran and all passed
    #[arg(long, conflicts_with = "pty")]
    tests: bool,
    /// End, and pass, at a line of serial text that matches; can be repeated
    #[arg(long, value_name = "REGEX", value_parser = judge::read_pattern)]
    pass_on: Vec<Regex>,
    /// End, and fail, at a line of serial text that matches; can be repeated
    #[arg(long, value_name = "REGEX", value_parser = judge::read_pattern)]
    fail_on: Vec<Regex>,
    /// Write a JUnit report, with a case for each unit test
    #[arg(long, value_name = "FILE", requires = "verdict")]
    junit: Option<PathBuf>,
    /// Write the firmware's line coverage as LCOV
    #[arg(long, value_name = "FILE")]
    coverage: Option<PathBuf>,
    #[command(flatten)]
    port: PortOptions,
    /// Run no faster than the real chip
    #[arg(long)]
    real_time: bool,
    /// Keep the EEPROM in this Intel HEX file between runs
    #[arg(long, value_name = "FILE")]
    eeprom: Option<PathBuf>,
}

pub(super) fn run(arguments: &Arguments) -> Result<u8> {
    let mut runner = prepare(arguments)?;
    let ending = runner.run();
    if let Some(port) = runner.port.take() {
        port.close();
    }
    let saved = runner.eeprom.as_mut().map(|file| file.save(&runner.bench));
    let status = conclude(ending, &mut runner, arguments);
    if let Some(debugger) = runner.bench.recorders.debugger.take() {
        debugger.finish(*status.as_ref().unwrap_or(&BAD_INPUT));
    }
    saved.transpose()?;
    if let Some((path, counts)) = arguments
        .coverage
        .as_ref()
        .zip(runner.bench.instruments.coverage.as_ref())
    {
        let (coverage, image) = (Coverage::default(), &runner.bench.image);
        coverage.add(image, counts.counts(image.flash()));
        let files = coverage.by_file()?;
        terminal::print_remark(&lcov::summary(&files));
        files::write(path, &lcov::render(&files))?;
    }
    status
}

/// Builds the firmware, and ties its bench to all that the arguments ask for.
fn prepare(arguments: &Arguments) -> Result<Runner> {
    let firmware = arguments
        .image
        .as_deref()
        .or(arguments.shared.firmware.as_deref());
    let project = choose::project(arguments, firmware)?;
    let clock = project.rig.target.clock;
    let judge = Judge::new(
        arguments.tests,
        &arguments.pass_on,
        &arguments.fail_on,
        clock,
    );
    let is_real_time = arguments.real_time || arguments.port.pty.is_some();
    let default = judge
        .as_ref()
        .filter(|judge| judge.awaits_text())
        .map(|_| VERDICT_TIMEOUT);
    let timeout = (arguments.timeout.as_deref().or(default))
        .map(|span| units::positive_span(&Node::of_text(span), clock));
    let deadline = timeout
        .transpose()?
        .map_or(Instant::NEVER, |span| Instant::ZERO + span);
    let image = Arc::new(project.flash(firmware, &terminal::print_warning)?);

    let mut bench = Bench::new(project.rig, image, arguments.shared.seed.unwrap_or(0), &[]);
    bench.set_engine(arguments.shared.options().engine);
    if arguments.coverage.is_some() {
        bench.instruments.coverage = Some(RunCounts::new(bench.image.flash()));
        bench.instruments.trusted_until = Instant::NEVER;
    }
    let eeprom = arguments
        .eeprom
        .as_ref()
        .map(|path| EepromFile::open(path, &mut bench));
    let eeprom = eeprom.transpose()?;
    let port = arguments.port.open(&mut bench)?;
    bench.recorders.debugger = arguments
        .gdb
        .map(|port| GdbServer::listen(port, terminal::announce_debugger))
        .transpose()?;
    Ok(Runner {
        bench,
        deadline,
        port,
        pace: is_real_time.then(Pace::start),
        eeprom,
        judge,
    })
}

/// Explains how the run ended, writes its report, and returns the process's exit status.
fn conclude(ending: Ending, runner: &mut Runner, arguments: &Arguments) -> Result<u8> {
    let bench = &runner.bench;
    let now = show_instant(bench.now(), bench.clock());
    let has_exited = matches!(ending, Ending::Exited(_));
    let is_fault = matches!(ending, Ending::Faulted(_) | Ending::Exited(..=-1 | 1..));
    let (status, stop) = match ending {
        Ending::Judged => (0, None),
        Ending::Exited(status) => {
            let message = format!("the firmware ended with status {status}");
            (exit_status(status), Some(Diagnostic::new(message)))
        }
        Ending::Faulted(diagnostic) => (FAULTED, Some(diagnostic)),
        Ending::TimedOut => {
            let diagnostic = Diagnostic::new(format!("the firmware was still running after {now}"));
            (TIMED_OUT, Some(diagnostic.note(backtrace::current(bench))))
        }
        Ending::Halted => {
            let diagnostic = Diagnostic::new(format!(
                "the firmware had come to rest by {now}, and nothing is left that could wake it"
            ))
            .note(backtrace::current(bench))
            .help("to end with a status, return from `main` or call `exit`");
            (TIMED_OUT, Some(diagnostic))
        }
        Ending::OutputFailed(error) => {
            return terminal::check_write_error(&error).map(|()| BAD_INPUT);
        }
        Ending::EepromFailed(error) => return Err(error),
    };
    if let Some(judge) = &mut runner.judge {
        if has_exited {
            judge.end_line(bench.now());
        }
        let failure = judge.verdict(bench.now(), stop.clone(), is_fault);
        if let Some(Failure::Run(diagnostic) | Failure::Tests(diagnostic)) = &failure {
            terminal::print_error(diagnostic);
        }
        if let Some(path) = &arguments.junit {
            files::write(
                path,
                &junit::render_run(judge, failure.as_ref(), bench.clock()),
            )?;
        }
        if failure.is_some() || judge.awaits_text() {
            return Ok(failure.map_or(0, |_| FAILED));
        }
    }
    stop.filter(|_| !has_exited).inspect(terminal::print_error);
    Ok(status)
}

/// Converts the firmware's exit status to the eight bits of a process's. One that is not zero stays
/// so, since 256 failed tests must not look like none.
fn exit_status(status: i16) -> u8 {
    match status as u8 {
        0 if status != 0 => 1,
        low_byte => low_byte,
    }
}
