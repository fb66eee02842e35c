//! Turns a run that failed into a short list of ordinary steps that fails in the same way.

use avrig_config::text::grouped;
use avrig_config::units::millis;
use avrig_config::yaml::Node;
use avrig_sim::{FaultKind, Span};

use super::edges::Counting;
use super::events::Event;
use super::runner::{Check, Failed, Runner};
use crate::search::{Finding, shrink};
use crate::session::Session;
use crate::step;
use crate::steps::run_nodes;
use crate::verdict::FailureKind;
use crate::write;

/// The most characters of the input that the failure's message shows.
const MAX_SHOWN: usize = 160;

/// Shrinks a failure that was found after so many runs. `prelude` leads to the runner's root.
pub(super) fn shrunk(
    runner: &Runner<'_>,
    worker: &mut Session,
    prelude: &[Node],
    failed: Failed,
    runs: u64,
) -> Finding {
    let Failed {
        events,
        mut tail,
        mut check,
        failure,
    } = failed;
    let clock = worker.bench.clock();
    let counting = &mut Counting::new(worker, runner.map);
    let mut kind = failure.kind;
    let steps = runner.steps(counting.worker, &events, tail, check);
    let mut finding = Finding::after([prelude, &steps].concat(), counting.worker, failure);
    if !finding.is_worth_pursuing(counting.worker) {
        return finding;
    }
    let mut play = |events: &[Event], tail, check| {
        let steps = runner.steps(counting.worker, events, tail, check);
        let ran = match check {
            Check::Hang => {
                (runner.check_for_hang(counting, events, tail)).map_err(|failed| failed.failure)
            }
            _ => (run_nodes(counting.worker, &steps))
                .and_then(|()| step::run_all(counting.worker, runner.then))
                .and_then(|()| counting.worker.end_run()),
        };
        // The steps of `then` that have run are all that the log must add.
        let logged = counting.worker.take_step_log().into_iter();
        let then = logged.skip(steps.len()).filter(|_| check != Check::Hang);
        let steps = prelude.iter().chain(&steps).cloned().chain(then);
        ran.map_err(|failure| Finding::after(steps.collect::<Vec<_>>(), counting.worker, failure))
    };

    // An overrun is the cause of whatever went wrong after it.
    let is_overrun =
        |found: &Finding| matches!(found.kind(), FailureKind::Fault(FaultKind::Overrun { .. }));
    let overrun = runner
        .checks_bounds
        .then(|| play(&events, tail, Check::Bounds).err());
    if let Some(overrun) = overrun.flatten().filter(is_overrun) {
        (kind, finding, check) = (overrun.kind(), overrun, Check::Bounds);
    } else if let Err(again) = play(&events, tail, check) {
        (kind, finding) = (again.kind(), again);
    }

    let simplifiers: [&dyn Fn(&Event) -> Event; 1] = [&|&event| match event {
        Event::Byte(input, byte) if !byte.is_ascii_digit() => Event::Byte(input, b'a'),
        Event::Toggle(input) => Event::Press(input),
        event => event,
    }];
    // Shrinking takes many runs, so it checks bounds in the quick way if that finds the same.
    let is_same = |found: &Finding| found.kind() == kind;
    let quick = (check == Check::Bounds).then(|| play(&events, tail, Check::QuickBounds).err());
    let (unshrunk, first, how) = match quick.flatten().filter(is_same) {
        Some(quick) => (Some((events.clone(), finding)), quick, Check::QuickBounds),
        None => (None, finding, check),
    };
    let (mut events, mut finding) = shrink(events, first, &simplifiers, |events| {
        play(events, tail, how)
    });
    for shorter in [1, 10, 100, 1000].map(|count| millis(count, clock)) {
        if shorter < tail
            && let Some(again) = play(&events, shorter, how).err().filter(is_same)
        {
            (finding, tail) = (again, shorter);
        }
    }
    if let Some(unshrunk) = unshrunk {
        let confirmed = play(&events, tail, check).err().filter(is_same);
        (events, finding) = confirmed.map_or(unshrunk, |confirmed| (events, confirmed));
    }

    let steps = runner.steps(counting.worker, &events, Span::ZERO, Check::None);
    let inputs: Vec<String> = steps[..steps.len() - 1]
        .iter()
        .map(write::one_line_of_yaml)
        .collect();
    let mut inputs = inputs.join(", then ");
    if inputs.len() > MAX_SHOWN {
        inputs.replace_range(inputs.floor_char_boundary(MAX_SHOWN).., "...");
    }
    let finding = finding.note(match events.is_empty() {
        true => "it fails with no input at all".to_owned(),
        false => format!(
            "found within {} runs, and shrunk to {inputs}",
            grouped(runs)
        ),
    });
    match kind {
        FailureKind::WatchdogReset | FailureKind::Fault(FaultKind::JumpToNull)
            if !events.is_empty() =>
        {
            finding
                .note("if an input may restart the firmware, give `fuzz` the key `accept: [reset]`")
        }
        _ => finding,
    }
}
