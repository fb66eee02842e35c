//! `avrig mutate`, which grades scenarios by the changes to the firmware that they catch.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use avrig_config::diagnostic::Result;
use avrig_config::yaml::Node;
use avrig_config::{files, units};
use avrig_engine::session::ThreadBudget;
use clap::Args;

use super::selection::Selection;
use super::{FAILED, read_duration};
use crate::report::{grade, html, terminal};
use crate::suite::{self, Plan};

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// Mutate only this function, source file or folder/, with what is inlined there; can be repeated
    #[arg(long, value_name = "FUNCTION")]
    only: Vec<String>,
    /// Mutate libraries and start-up code too
    #[arg(long)]
    include_libraries: bool,
    /// Run only this many mutants, drawn at random
    #[arg(long, value_name = "N")]
    sample: Option<NonZeroUsize>,
    /// Draw the sample with this seed
    #[arg(long, value_name = "N", default_value_t = 0, requires = "sample")]
    sample_seed: u64,
    /// Give up on a mutant after this much emulated time, over all scenarios
    #[arg(long, value_name = "SPAN", default_value = "3min", value_parser = read_duration)]
    effort: Duration,
    /// Exit with status 1 if the score is below this, as in 80%
    #[arg(long, value_name = "PERCENT", value_parser = read_score)]
    min_score: Option<f64>,
    /// Run this many mutants at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Write a JSON report
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the source with its coverage and the mutants that were not caught, as one HTML file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub(super) fn run(arguments: &Arguments) -> Result<u8> {
    let options = arguments.selection.options()?;
    let plan = Plan {
        only: arguments.only.clone(),
        includes_libraries: arguments.include_libraries,
        sample: arguments.sample.map(|size| (size, arguments.sample_seed)),
        effort: arguments.effort,
        jobs: arguments.jobs.unwrap_or_else(ThreadBudget::host_threads),
    };
    let (cases, empty_shard) = arguments.selection.load(&options)?;
    empty_shard.map_or(Ok(()), Err)?;
    let graded = suite::grade(&cases, &options, &plan, &terminal::print_warning)?;
    terminal::print(&grade::render(&graded));
    if let Some(path) = &arguments.json {
        files::write(path, &grade::to_json(&graded))?;
    }
    if let Some(path) = &arguments.html {
        files::write(path, &html::render_grade(&graded))?;
    }
    // The margin is for rounding: a score that is exactly the minimum passes.
    match arguments.min_score {
        Some(least) if graded.score() < least - 1e-12 => {
            let least = units::decimal(least * 100.0, 6);
            terminal::print(&format!("that is below the minimum of {least}%\n"));
            Ok(FAILED)
        }
        _ => Ok(0),
    }
}

fn read_score(text: &str) -> std::result::Result<f64, &'static str> {
    units::percentage(&Node::of_text(text))
        .map_err(|_| "write a number from 0 to 100 and a percent sign, as in 80%")
}
