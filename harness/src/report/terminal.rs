//! The report on the terminal. Errors in the input go to standard error, the rest to standard output.

use std::collections::HashSet;
use std::io::{self, Write};
use std::net::SocketAddr;
use std::sync::OnceLock;

use anstyle::{AnsiColor, Style};
use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::text::{counted, display_path, grouped};
use avrig_config::units::show_span;
use avrig_config::warning::Warning;
use avrig_engine::profile::{BudgetUsage, Unit, show_millionths};
use avrig_engine::progress::suspend_progress;
use avrig_engine::verdict::{FailureKind, Latency, Run, Status, Verdict};
use avrig_sim::Span;

use super::{count, failure, search};

const DIM: Style = Style::new().dimmed();

/// The first error in writing to standard output.
static OUTPUT_ERROR: OnceLock<io::Error> = OnceLock::new();

/// Writes to standard output. An error is kept for [`check_output`], so that a run still ends and
/// writes its reports.
pub(crate) fn print(text: &str) {
    suspend_progress(|| {
        let mut output = anstream::stdout();
        if let Err(error) = output
            .write_all(text.as_bytes())
            .and_then(|()| output.flush())
        {
            _ = OUTPUT_ERROR.set(error);
        }
    });
}

/// Fails if something could not be printed.
pub(crate) fn check_output() -> Result<()> {
    OUTPUT_ERROR.get().map_or(Ok(()), check_write_error)
}

/// Fails for an error in writing to standard output, unless a reader such as `head` has closed it.
pub(crate) fn check_write_error(error: &io::Error) -> Result<()> {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Ok(()),
        _ => Err(Diagnostic::new(format!(
            "cannot write to standard output: {error}"
        ))),
    }
}

/// Writes an error to standard error.
pub(crate) fn print_error(error: &Diagnostic) {
    suspend_progress(|| _ = writeln!(anstream::stderr(), "{}", error.render("error")));
}

/// Writes a warning to standard error.
pub(crate) fn print_warning(warning: &Warning) {
    print_as_warning(&warning.named());
}

/// Prints an error that avrig goes on after.
pub(crate) fn print_as_warning(diagnostic: &Diagnostic) {
    suspend_progress(|| _ = writeln!(anstream::stderr(), "{}", diagnostic.render("warning")));
}

/// Writes to standard error, where standard output is the firmware's.
pub(crate) fn print_remark(text: &str) {
    _ = write!(anstream::stderr(), "{text}");
}

/// Tells the user where to connect avr-gdb.
pub(crate) fn announce_debugger(address: SocketAddr) {
    _ = writeln!(
        anstream::stderr(),
        "waiting for avr-gdb: target remote {address}"
    );
}

fn style(status: Status) -> Style {
    let colour = if status == Status::Passed {
        AnsiColor::Green
    } else {
        AnsiColor::Red
    };
    colour.on_default().bold()
}

/// A printer of verdicts, which prints each distinct error and warning only once.
pub(crate) struct Terminal {
    /// Whether latencies are left out.
    quiet: bool,
    /// The errors and warnings printed so far. A broken rig gives all its scenarios the same error.
    reported: HashSet<Diagnostic>,
}

impl Terminal {
    pub fn new(quiet: bool) -> Self {
        Self {
            quiet,
            reported: HashSet::new(),
        }
    }

    /// Prints one scenario's verdict, with its measurements, its failure and any new warnings.
    pub fn report(&mut self, verdict: &Verdict) {
        let status = verdict.status();
        let word = ["PASS", "FAIL", "ERROR"][status as usize];
        let style = style(status);
        let mut text = format!(
            "{style}{word}{style:#} {} {DIM}({}){DIM:#}\n",
            verdict.name,
            display_path(&verdict.path)
        );
        if let Some(run) = &verdict.run {
            if status == Status::Passed && !self.quiet {
                text += &latencies(verdict, run);
            }
            text += &searches(run);
            if status == Status::Passed {
                text += &usage(run);
            }
            text.extend(
                run.updated_snapshots
                    .iter()
                    .map(|path| format!("  wrote {}\n", display_path(path))),
            );
        }
        match &verdict.failure {
            Some(failure) if status == Status::Failed => {
                print(&(text + &failure::render(failure) + "\n"))
            }
            Some(failure) => {
                print(&text);
                self.report_error(&failure.diagnostic);
            }
            None => print(&text),
        }
        // A warning that is denied has just been shown as the failure.
        let is_denied = verdict
            .failure
            .as_ref()
            .is_some_and(|failure| failure.kind == FailureKind::DeniedWarning);
        self.report_warnings(&verdict.warnings[usize::from(is_denied)..]);
    }

    /// Prints the warnings that have not been printed before.
    pub fn report_warnings(&mut self, warnings: &[Warning]) {
        for warning in warnings {
            if self.is_first_report(&warning.diagnostic) {
                print_warning(warning);
            }
        }
    }

    /// Prints an error, unless it has been printed before.
    pub fn report_error(&mut self, error: &Diagnostic) {
        if self.is_first_report(error) {
            print_error(error);
        }
    }

    fn is_first_report(&mut self, diagnostic: &Diagnostic) -> bool {
        self.reported.insert(diagnostic.clone())
    }
}

/// Renders a line for each step that had to wait.
pub(super) fn latencies(verdict: &Verdict, run: &Run) -> String {
    let line = |latency: &Latency| {
        let [fastest, slowest] =
            [latency.fastest, latency.slowest].map(|span| show_span(span, run.clock));
        let mut remarks = vec![match latency.place.source.path == verdict.path {
            true => format!("line {}", latency.place.line()),
            false => latency.place.file_and_line(),
        }];
        remarks.extend(
            latency
                .limit
                .map(|limit| format!("limit {}", show_span(limit, run.clock))),
        );
        remarks.extend(
            (latency.count > 1).then(|| format!("slowest of {}, fastest {fastest}", latency.count)),
        );
        format!(
            "  {slowest:>12}  {} {DIM}({}){DIM:#}\n",
            latency.what,
            remarks.join(", ")
        )
    };
    run.latencies
        .iter()
        .filter(|latency| latency.slowest > Span::ZERO)
        .map(line)
        .collect()
}

/// Renders a line for each budget, with how much of it was used.
pub(super) fn usage(run: &Run) -> String {
    let line = |usage: &BudgetUsage| {
        let (amount, mut remarks) = match usage.unit {
            Unit::Cycles { calls } => {
                let [most, limit] =
                    [usage.peak, usage.limit].map(|cycles| show_span(Span(cycles), run.clock));
                (
                    most,
                    format!("budget {limit}, slowest of {}", grouped(calls)),
                )
            }
            Unit::Millionths => (
                show_millionths(usage.peak),
                format!("budget {}", show_millionths(usage.limit)),
            ),
            Unit::Bytes => (
                format!("{} bytes", usage.peak),
                format!("budget {}", usage.limit),
            ),
        };
        if !usage.after.is_empty() {
            remarks += &format!(", after {}", usage.after);
        }
        format!("  {amount:>12}  {} {DIM}({remarks}){DIM:#}\n", usage.what)
    };
    run.usage.iter().map(line).collect()
}

/// Renders what each search covered.
pub(super) fn searches(run: &Run) -> String {
    let lines = run
        .searches
        .iter()
        .map(|report| search::lines(report, run.clock).join("\n    "));
    lines.map(|lines| format!("  {lines}\n")).collect()
}

/// Renders the last line, which counts the scenarios that passed and failed, and their warnings.
pub(crate) fn summary(verdicts: &[Verdict], warnings: usize) -> String {
    let style = style(
        verdicts
            .iter()
            .map(Verdict::status)
            .max()
            .unwrap_or(Status::Passed),
    );
    let mut text = format!(
        "{} passed, {} failed",
        count(verdicts, Status::Passed),
        count(verdicts, Status::Failed)
    );
    if let errors @ 1.. = count(verdicts, Status::Error) {
        text += &format!(", {}", counted(errors, "error"));
    }
    if warnings > 0 {
        text += &format!(", {}", counted(warnings, "warning"));
    }
    format!("\n{style}{text}{style:#}\n")
}
