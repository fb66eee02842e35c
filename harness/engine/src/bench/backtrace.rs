//! Explains faults and resets with backtraces that have function names and source lines.

use avrig_config::diagnostic::Diagnostic;
use avrig_config::text::counted;
use avrig_config::units::show_instant;
use avrig_sim::{Fault, FaultKind, Frame};

use crate::bench::{Bench, PendingReset, ResetKind};
use crate::symbols::{SourceLocation, Symbols};

/// The number of lines that are shown at each end of a long backtrace.
const LINES_AT_EACH_END: usize = 12;

const LARGER_STACK: &str =
    "give the task a larger stack; interrupts and the kernel's saved registers use it too";

/// Describes a fault, with its backtrace and any advice.
///
/// If a budget stopped the chip, the message is that of the overrun.
pub fn explain_fault(bench: &Bench, fault: &Fault) -> Diagnostic {
    if fault.kind == FaultKind::Stopped {
        let budget = bench.instruments.budget.as_ref();
        let diagnostic = budget
            .and_then(|budget| budget.overrun.clone())
            .unwrap_or_else(|| Diagnostic::new("the debugger killed the firmware"));
        let mut frames = fault.backtrace.clone();
        if let (Some(address), Some(innermost)) = (
            budget.and_then(|budget| budget.late_call),
            frames.first_mut(),
        ) {
            innermost.address = address;
        }
        return diagnostic.note(backtrace(bench, &frames));
    }
    if fault.kind == FaultKind::Race
        && let Some(diagnostic) = bench.explain_race(fault.at)
    {
        return diagnostic.note(backtrace(bench, &fault.backtrace));
    }
    if let FaultKind::Overrun {
        variable,
        address,
        is_store,
    } = fault.kind
    {
        return explain_overrun(bench, fault, variable.0, address, is_store);
    }
    let diagnostic = Diagnostic::new(format!(
        "the firmware crashed at {}: {}",
        show_instant(fault.at, bench.clock()),
        fault.kind
    ));
    let diagnostic = diagnostic.note(backtrace(bench, &fault.backtrace));
    match fault.kind {
        FaultKind::UnhandledInterrupt { name, .. } if name != "unnamed" => diagnostic.help(
            format!("write `ISR({name}_vect)`, or do not enable this interrupt"),
        ),
        FaultKind::FlashBusy => diagnostic.help("wait for SPMEN to clear, and then run `boot_rww_enable()`; until then, keep interrupts off or move their vectors"),
FaultKind::StackOverflow { .. } => diagnostic
            .help("look for runaway recursion, a large local array, or too many variables"),
        FaultKind::TaskStackOverflow { bottom, .. } => {
            let symbols = Symbols::of(&bench.image);
            let note = match [bottom, bottom - 1].map(|address| symbols.variable_at(address)) {
                [Some(own), below] => format!(
                    "the stack is in `{}`, of {}{}",
                    own.name,
                    counted(own.size as usize, "byte"),
                    below.map_or(String::new(), |below| format!(
                        ", and ran into `{}`",
                        below.name
                    ))
                ),
                [None, _] => "the stack is a block of the heap".to_owned(),
            };
            diagnostic.note(note).help(LARGER_STACK)
        }
        FaultKind::TaskStackOverrun { .. } => diagnostic
            .note("the backtrace is of the task that overran its stack, when it did so")
            .help(LARGER_STACK),
        FaultKind::JumpToNull => diagnostic
            .help("look for a null function pointer, or an overrun that hit a return address; if it is meant as a restart, write `expect: { reset: software }`"),
        _ => diagnostic,
    }
}

/// Describes an access to `address` through a pointer into the variable that begins at `start`.
fn explain_overrun(
    bench: &Bench,
    fault: &Fault,
    start: u16,
    address: u16,
    is_store: bool,
) -> Diagnostic {
    let symbols = Symbols::of(&bench.image);
    let (name, size) =
        (symbols.variable_at(start)).map_or((String::new(), 0), |own| (own.name, own.size));
    let victim = symbols.variable_at(address);
    Diagnostic::new(format!(
        "the firmware overran `{name}` at {}: it {} byte {} of {size}{}",
        show_instant(fault.at, bench.clock()),
        if is_store { "wrote" } else { "read" },
        address.wrapping_sub(start).cast_signed(),
        victim.map_or(String::new(), |victim| format!(
            ", which is in `{}`",
            victim.name
        ))
    ))
    .note(backtrace(bench, &fault.backtrace))
}

/// Describes a reset that no step expected.
pub fn explain_reset(bench: &Bench, reset: &PendingReset) -> Diagnostic {
    let PendingReset { at, ref frames, .. } = *reset;
    match reset.kind {
        ResetKind::Watchdog => Diagnostic::new(format!(
            "the watchdog reset the chip at {}",
            show_instant(at, bench.clock())
        ))
        .note(backtrace(bench, frames)),
        ResetKind::BrownOut => Diagnostic::new(format!(
            "a brown-out reset the chip at {}",
            show_instant(at, bench.clock())
        )),
        ResetKind::Software => {
            let address = frames.first().map_or(0, |frame| frame.address);
            explain_fault(
                bench,
                &Fault {
                    kind: FaultKind::JumpToNull,
                    at,
                    address,
                    backtrace: frames.clone(),
                },
            )
        }
    }
}

/// Formats the firmware's current backtrace.
pub fn current(bench: &Bench) -> String {
    backtrace(bench, &bench.backtrace())
}

/// Formats one line of a backtrace, from as much as is known of the location.
pub(super) fn describe(
    SourceLocation {
        function,
        file,
        line,
    }: &SourceLocation,
    address: u32,
) -> String {
    match (function, file, line) {
        (Some(function), Some(file), Some(line)) => format!("{function} at {file}:{line}"),
        (Some(function), Some(file), None) => format!("{function} in {file}"),
        (Some(function), None, _) => format!("{function} at {address:#06x}"),
        (None, ..) => format!("the code at {address:#06x}"),
    }
}

/// Formats a backtrace.
pub(crate) fn backtrace(bench: &Bench, frames: &[Frame]) -> String {
    // The image's names say nothing about a program that was uploaded over it.
    let nameless = bench
        .chip
        .runs_upload()
        .then(|| bench.image.with_firmware(&[]).ok());
    let image = nameless
        .as_ref()
        .and_then(Option::as_ref)
        .unwrap_or(&bench.image);
    let symbols = Symbols::of(image);
    let (mut lines, mut has_lines) = (Vec::new(), false);
    for run in frames.chunk_by(|a, b| a == b) {
        let Frame {
            address,
            interrupted_by,
        } = run[0];
        if let Some(vector) = interrupted_by {
            lines.push(format!(
                "-- interrupt {vector} ({}), which came in:",
                image.device().vector_name(vector)
            ));
        }
        if image.bootloader().is_some_and(|start| address >= start) {
            lines.push(format!("the bootloader at {address:#06x}"));
            continue;
        }
        let locations = symbols.locations(address);
        has_lines |= locations.iter().any(|location| location.line.is_some());
        lines.extend(locations.iter().map(|location| describe(location, address)));
        // The callers of `main` are start-up code, which is left out.
        if locations
            .last()
            .is_some_and(|location| location.function.as_deref() == Some("main"))
            && run.len() == 1
        {
            break;
        }
        if run.len() > 1 {
            lines.push(format!("-- the same, {} deep", counted(run.len(), "call")));
        }
    }
    if let Some(hidden @ 2..) = lines.len().checked_sub(2 * LINES_AT_EACH_END) {
        lines.splice(
            LINES_AT_EACH_END..LINES_AT_EACH_END + hidden,
            [format!("-- {hidden} more lines")],
        );
    }
    let heading = match (symbols.has_names(), has_lines) {
        (false, _) => "backtrace (for names, use the ELF file with its symbols):",
        (true, false) => "backtrace (for source lines, build with -g, or `debug = true`):",
        (true, true) => "backtrace:",
    };
    format!("{heading}\n  {}", lines.join("\n  "))
}
