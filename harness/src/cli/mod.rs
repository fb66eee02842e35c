//! The command line, with a module for each command.

mod fuzz;
mod mutate;
mod play;
mod profile;
mod run;
mod selection;
mod setup;
mod test;
mod watch;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use avrig_config::diagnostic::Result;
use avrig_config::units;
use avrig_config::yaml::Node;
use avrig_engine::verdict::Status;
use avrig_sim::{Engine, Frequency};
use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::project::{self, Project};
use crate::report::terminal;
use crate::suite::{self, Options};

const FAILED: u8 = 1;
const BAD_INPUT: u8 = 2;

/// Tests AVR and Arduino firmware without hardware.
#[derive(Parser)]
#[command(name = "avrig", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Runs scenarios
    #[command(
        after_help = "Exit status: 0 all passed; 1 a scenario failed; 2 bad input, a failed build or no scenario."
    )]
    Test(test::Arguments),
    /// Runs one firmware, with its serial port on standard input and output
    #[command(
        after_help = "Exit status: the firmware's own, when it returns from main or calls exit; 2 bad input; 124 timeout; 134 firmware fault. With --tests or --pass-on: 0 passed; 1 did not; 2 bad input."
    )]
    Run(run::Arguments),
    /// Runs a scenario, and shows where cycles and stack went
    #[command(
        after_help = "Exit status: 0; 1 the scenario failed, or something grew past --threshold; 2 bad input."
    )]
    Profile(profile::Arguments),
    /// Grades scenarios by the changes to the firmware that they catch
    #[command(
        after_help = "Exit status: 0; 1 the score is below --min-score; 2 bad input, a scenario that fails unmutated, or no mutant to run."
    )]
    Mutate(mutate::Arguments),
    /// Searches for crashes, hangs, overruns and races, with no scenario
    #[command(
        after_help = "Exit status: 0 nothing was found; 1 a finding; 2 bad input, a failed build, or nothing to try."
    )]
    Fuzz(fuzz::Arguments),
    /// Runs the rig in real time, and serves it to a browser
    Play(play::Arguments),
    #[command(flatten)]
    Setup(setup::Command),
}

#[derive(Args)]
struct Shared {
    /// Use this rig instead of the nearest avrig.yaml
    #[arg(long, value_name = "FILE")]
    rig: Option<PathBuf>,
    /// Use this .elf, .hex, sketch or Cargo.toml instead of the rig's firmware
    #[arg(long, value_name = "FILE")]
    firmware: Option<PathBuf>,
    /// Leave out the parts of a Wokwi diagram with this id or type; can be repeated
    #[arg(long, value_name = "PART", value_delimiter = ',')]
    without: Vec<String>,
    /// Use this seed instead of each scenario's own
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// What executes the instructions. All give the same results
    #[arg(long, value_enum, default_value_t)]
    core: Core,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Core {
    /// Interprets the firmware, and compiles its hot code
    #[default]
    Fast,
    /// Compiles nothing
    Interpreter,
    /// Compiles all code that runs, which serves to test the compiler
    Native,
    /// Runs simavr's own core, the reference
    Simavr,
}

impl Shared {
    /// Reads the rig that `--rig` names, or else the nearest.
    fn project(&self) -> Result<Project> {
        let nearest = || project::find(&suite::default_path());
        Project::load_without(
            &self.rig.clone().map_or_else(nearest, Ok)?,
            &self.without,
            &terminal::print_warning,
        )
    }

    /// Converts the shared arguments to the options of a run.
    fn options(&self) -> Options {
        Options {
            rig: self.rig.clone(),
            firmware: self.firmware.clone(),
            without: self.without.clone(),
            seed: self.seed,
            engine: match self.core {
                Core::Fast => Engine::Fast,
                Core::Interpreter => Engine::Interpreter,
                Core::Native => Engine::Native,
                Core::Simavr => Engine::Simavr,
            },
            ..Options::default()
        }
    }
}

/// Reads an option's span of time, which belongs to no chip and so cannot be in cycles.
fn read_duration(text: &str) -> std::result::Result<Duration, &'static str> {
    let clock = Frequency::MHZ_16;
    let span = units::positive_span(&Node::of_text(text), clock).ok();
    span.filter(|_| !text.to_lowercase().contains("cycle"))
        .map(|span| clock.duration(span))
        .ok_or("write a time above zero and up to 24 hours, in ms, s or min, as in 90s")
}

fn exit_status(status: Status) -> u8 {
    match status {
        Status::Passed => 0,
        Status::Failed => FAILED,
        Status::Error => BAD_INPUT,
    }
}

/// Runs the `avrig` program on the process's arguments, and returns its exit status.
pub fn main() -> ExitCode {
    let status = match Cli::try_parse() {
        Ok(cli) => run_command(cli.command),
        Err(usage) if usage.use_stderr() => usage.exit(),
        // clap would not report a failure to write the help or the version.
        Err(help) => {
            terminal::print(&help.render().ansi().to_string());
            Ok(0)
        }
    };
    let status = status.and_then(|status| terminal::check_output().map(|()| status));
    ExitCode::from(status.unwrap_or_else(|error| {
        terminal::print_error(&error);
        BAD_INPUT
    }))
}

fn run_command(command: Command) -> Result<u8> {
    match command {
        Command::Test(arguments) => test::run(arguments),
        Command::Run(arguments) => run::run(&arguments),
        Command::Profile(arguments) => profile::run(&arguments),
        Command::Mutate(arguments) => mutate::run(&arguments),
        Command::Fuzz(arguments) => fuzz::run(&arguments),
        Command::Play(arguments) => play::run(&arguments),
        Command::Setup(command) => setup::run(&command),
    }
}

#[cfg(test)]
mod tests {
    use avrig_sim::FastCoreStats;

    use super::*;

    #[derive(Parser)]
    struct Arguments {
        #[command(flatten)]
        shared: Shared,
    }

    /// The tests that compare the cores' reports would also pass if both options chose one core.
    #[test]
    fn each_value_of_core_runs_the_core_that_it_names() {
        let options = |flags: &[&str]| {
            Arguments::parse_from([&["avrig"], flags].concat())
                .shared
                .options()
        };
        assert_eq!(options(&[]).engine, Engine::Fast);
        let [fast, interpreter, native, simavr] =
            ["fast", "interpreter", "native", "simavr"].map(|core| {
                let options = options(&["--core", core]);
                let cases = suite::load(&["scenarios/expert/corner.yaml".into()], &options);
                let verdict = cases.unwrap()[0].run(&options);
                assert_eq!(verdict.status(), Status::Passed);
                verdict.run.unwrap().fast_core
            });
        assert!(fast.threaded.0 > 0 && interpreter.threaded.0 > 0);
        assert_eq!(interpreter.native.0, 0);
        assert_eq!(native.native.0 > 0, cfg!(feature = "native"));
        assert_eq!(simavr, FastCoreStats::default());
    }
}
