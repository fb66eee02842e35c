//! Says where the firmware was: faults and warnings, with function names and source lines.

use avrig_config::diagnostic::Diagnostic;
use avrig_config::text::counted;
use avrig_config::units::show_instant;
use avrig_sim::{Fault, FaultKind, Frame, Image, Instant, WarningKind};

use crate::bench::Bench;
use crate::symbols::{Site, Symbols};

/// Of a longer backtrace, only so many lines at each end are shown.
const LINES_AT_EACH_END: usize = 12;

pub(crate) fn explain_fault(bench: &Bench, fault: &Fault) -> Diagnostic {
    if fault.kind == FaultKind::Stopped {
        let budget = bench.instruments.budget.as_ref();
        let said = budget
            .and_then(|budget| budget.overrun.clone())
            .unwrap_or_else(|| Diagnostic::new("the debugger killed the firmware"));
        let mut frames = fault.backtrace.clone();
        if let (Some(address), Some(innermost)) = (
            budget.and_then(|budget| budget.late_call),
            frames.first_mut(),
        ) {
            innermost.address = address;
        }
        return said.note(backtrace(&bench.image, &frames));
    }
    let said = Diagnostic::new(format!(
        "the firmware crashed at {}: {}",
        show_instant(fault.at, bench.clock()),
        fault.kind
    ));
    let said = said.note(backtrace(&bench.image, &fault.backtrace));
    match fault.kind {
        FaultKind::UnhandledInterrupt { name, .. } if name != "unnamed" => said.help(format!(
            "write `ISR({name}_vect)`, or do not enable this interrupt"
        )),
        FaultKind::StackOverflow { .. } => {
            said.help("look for runaway recursion, a large local array, or too many variables")
        }
        FaultKind::JumpToNull => {
            said.help("look for a null function pointer, or an overrun that hit a return address")
        }
        _ => said,
    }
}

pub(crate) fn explain_watchdog_reset(bench: &Bench, at: Instant, frames: &[Frame]) -> Diagnostic {
    Diagnostic::new(format!(
        "the watchdog reset the chip at {}",
        show_instant(at, bench.clock())
    ))
    .note(backtrace(&bench.image, frames))
}

/// Where the firmware is now.
pub(crate) fn here(bench: &Bench) -> String {
    backtrace(&bench.image, &bench.backtrace())
}

/// All that the bench has to warn of, each once.
pub(crate) fn warnings(bench: &Bench) -> Vec<Diagnostic> {
    let (target, mut warnings) = (&bench.rig.target, Vec::new());
    let when = |at| show_instant(at, bench.clock());
    if !target.device.is_verified() {
        let notice = Diagnostic::new(format!(
            "the {} is not verified against its datasheet",
            target.device.name()
        ));
        warnings.push(notice.note(match target.device.can_be_saved() {
            true => "it runs with the peripherals of its verified relative",
            false => "it runs on simavr's own peripherals, whose PWM, serial and EEPROM timing can be wrong",
        }));
    }
    let of_chip = bench.chip_warnings();
    let symbols = if of_chip.is_empty() {
        Symbols::default()
    } else {
        Symbols::of(&bench.image)
    };
    for warning in of_chip {
        let said = match warning.kind {
            WarningKind::FloatingInput(pin) => Diagnostic::new(format!(
                "the firmware read {} at {}, while it was floating", target.name_of(pin), when(warning.at)
            )).help("enable its pull-up, or give it a resistor or a level in the rig or the scenario; a real chip reads noise"),
            WarningKind::NotModelled(feature) => {
                Diagnostic::new(format!("the firmware used a feature that is not modelled, at {}: {feature}", when(warning.at)))
            }
        };
        let site = &symbols.sites(warning.address)[0];
        warnings.push(said.note(format!("in {}", describe(site, warning.address))));
    }
    for (at, said) in bench.parts.warnings() {
        warnings.push(said.clone().note(format!("first at {}", when(at))));
    }
    for &(at, pin) in bench.fights() {
        let said = Diagnostic::new(format!(
            "two outputs fought over {} at {}: one drove it high and one low",
            target.name_of(pin),
            when(at)
        ));
        warnings
            .push(said.help("on a real board this is a short circuit; make one of them an input"));
    }
    warnings
}

fn describe(
    Site {
        function,
        file,
        line,
    }: &Site,
    address: u32,
) -> String {
    match (function, file, line) {
        (Some(function), Some(file), Some(line)) => format!("{function} at {file}:{line}"),
        (Some(function), Some(file), None) => format!("{function} in {file}"),
        (Some(function), None, _) => format!("{function} at {address:#06x}"),
        (None, ..) => format!("the code at {address:#06x}"),
    }
}

fn backtrace(image: &Image, frames: &[Frame]) -> String {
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
        let sites = symbols.sites(address);
        has_lines |= sites.iter().any(|site| site.line.is_some());
        lines.extend(sites.iter().map(|site| describe(site, address)));
        // What calls `main` is start-up code.
        if sites
            .last()
            .is_some_and(|site| site.function.as_deref() == Some("main"))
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
