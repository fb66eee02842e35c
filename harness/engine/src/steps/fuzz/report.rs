//! Says what a search that found nothing has covered.

use std::cmp::Reverse;

use avrig_config::text::grouped;
use avrig_sim::{EdgeMap, Image};

use super::campaign::Campaign;
use super::edges::EdgeSet;
use crate::symbols::Symbols;
use crate::verdict::{Counter, SearchReport};

/// The keys of the counters in a report.
pub(super) const COUNTERS: &[&str] = &["kept_inputs", "reached_blocks", "all_blocks"];

/// The most functions that are named as never entered.
const MAX_FUNCTIONS: usize = 6;

/// Makes the report. `before` holds the edges that ran with no input.
pub(super) fn report(campaign: &Campaign<'_>, image: &Image, before: &EdgeSet) -> SearchReport {
    let runner = &campaign.runner;
    let has_run = |block: &u32| {
        let edge = EdgeMap::edge_into(*block);
        before.contains(edge) || campaign.seen[edge] != 0
    };
    let mut functions = Symbols::of(image).functions();
    functions.retain(|function| function.size > 0);
    let blocks_of = |address, size| runner.map.blocks_in(address..address + size);
    let blocks: Vec<u32> = match functions.is_empty() {
        true => blocks_of(0, image.flash().len() as u32).collect(),
        false => (functions
            .iter()
            .flat_map(|function| blocks_of(function.address, function.size)))
        .collect(),
    };
    let counts = [
        ("of them kept", Some(campaign.corpus.len() - 1)),
        (
            "blocks reached",
            Some(blocks.iter().copied().filter(has_run).count()),
        ),
        // Without symbols, constants cannot be told from code.
        (
            "blocks in all",
            (!functions.is_empty()).then_some(blocks.len()),
        ),
    ];
    let counters = COUNTERS
        .iter()
        .zip(counts)
        .filter_map(|(key, (label, value))| {
            let value = value? as u64;
            Some(Counter { key, label, value })
        });

    let names: Vec<&str> = runner.inputs.iter().map(|input| &*input.name).collect();
    let mut notes = vec![format!(
        "moved {}; the last new code came in run {}",
        names.join(", "),
        grouped(campaign.last_progress)
    )];
    functions.retain(|function| {
        let mut blocks = blocks_of(function.address, function.size).peekable();
        !function.name.starts_with('_')
            && blocks.peek().is_some()
            && !blocks.any(|block| has_run(&block))
    });
    functions.sort_by_key(|function| Reverse(function.size));
    let names: Vec<&str> = functions
        .iter()
        .take(MAX_FUNCTIONS)
        .map(|function| &*function.name)
        .collect();
    match functions.len() - names.len() {
        _ if names.is_empty() => {}
        0 => notes.push(format!("no run entered {}", names.join(", "))),
        more => notes.push(format!(
            "no run entered {} and {more} more",
            names.join(", ")
        )),
    }

    let not_covered = [
        Some("other seeds"),
        Some("all but these inputs"),
        Some(match runner.checks_bounds {
            true => "overruns within a structure, on the stack or on the heap",
            false => "overruns",
        }),
        match &runner.hang {
            None => Some("hangs"),
            Some(hang) => (hang.within.is_none()).then_some("endless waits for a clock or a pin"),
        },
    ];
    let not_covered: Vec<_> = not_covered.into_iter().flatten().collect();
    SearchReport {
        counters: counters.collect(),
        notes,
        ..SearchReport::new("fuzz", campaign.runs, "run", &not_covered)
    }
}
