//! Turns the profiler's tally into a finished profile, with names.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use avrig_config::diagnostic::{Diagnostic, Result, nearest};
use avrig_sim::{Frequency, Image, SleepState};
use serde::{Deserialize, Serialize};

use super::code_map::{CodeMap, Function, Inlining};
use super::tally::{CallStats, Tally};
use super::tasks::{Names, TaskRow, task_rows};
use crate::symbols::{Symbols, is_named};

const VERSION: u32 = 1;
const MAX_LINE_ROWS: usize = 100;

/// A finished profile. Its times are in cycles.
///
/// It is also the JSON report, and so a baseline: within a version, fields are only ever added.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Profile {
    /// The version of the format.
    pub version: u32,
    /// The frequency of the chip's clock.
    pub clock_hz: u32,
    /// The time that was profiled, sleep included.
    pub cycles: u64,
    /// The time that the chip slept.
    pub asleep_cycles: u64,
    /// The size of the image.
    pub flash_bytes: u64,
    /// The RAM that static variables take.
    pub static_ram_bytes: u64,
    /// The greatest depth of the stack, or of any one task's.
    pub stack_bytes: u64,
    /// The calls that were in progress at that depth, outermost first.
    pub stack_chain: Vec<String>,
    /// The longest time with interrupts disabled, after they were first enabled.
    pub interrupts_off_cycles: u64,
    /// The function in which that time began.
    pub interrupts_off_in: Option<String>,
    /// The functions that ran, in descending order of total cycles.
    pub functions: Vec<FunctionRow>,
    /// The interrupts that were taken, in order of vector.
    pub interrupts: Vec<InterruptRow>,
    /// The tasks, in descending order of cycles, if the firmware switched stacks.
    #[serde(default)]
    pub tasks: Vec<TaskRow>,
    /// The ways in which the chip slept, in descending order of cycles.
    #[serde(default)]
    pub sleep: Vec<SleepRow>,
    /// The source lines that took the most cycles, in descending order.
    pub lines: Vec<LineRow>,
    /// Remarks on what is missing because the image lacks symbols or debug information.
    pub notes: Vec<String>,
    /// The own cycles of each call chain, which lists the outermost function first.
    #[serde(skip)]
    pub stacks: BTreeMap<Vec<String>, u64>,
}

/// One function in a profile.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FunctionRow {
    /// The demangled name, or the address if the image has no symbols.
    pub name: String,
    /// The number of calls, or `None` if it ran only where it was inlined.
    pub calls: Option<u64>,
    /// The cycles in the function itself.
    pub own_cycles: u64,
    /// The cycles in the function and in all that it called.
    pub total_cycles: u64,
    /// The length of the shortest call, if any returned.
    pub fastest_cycles: Option<u64>,
    /// The mean length of the calls that returned.
    pub mean_cycles: Option<f64>,
    /// The length of the longest call, if any returned.
    pub slowest_cycles: Option<u64>,
    /// What a search had done before the slowest call.
    pub slowest_after: Option<String>,
}

/// One interrupt in a profile.
#[derive(Clone, Serialize, Deserialize)]
pub struct InterruptRow {
    /// The vector number.
    pub vector: u8,
    /// The name of the vector.
    pub name: String,
    /// How often the interrupt was taken.
    pub count: u64,
    /// The cycles in its handler and in all that the handler called.
    pub total_cycles: u64,
    /// The length of the handler's longest run, if any returned.
    pub slowest_cycles: Option<u64>,
    /// The longest time that a request waited for its handler.
    pub worst_latency_cycles: u64,
}

/// The time in one sleep mode, with one set of peripherals left on.
#[derive(Clone, Serialize, Deserialize)]
pub struct SleepRow {
    /// The name of the mode, as in a budget.
    pub mode: String,
    /// The peripherals that drew current.
    pub left_on: Vec<String>,
    /// The time that the chip slept so.
    pub cycles: u64,
}

/// One source line in a profile.
#[derive(Clone, Serialize, Deserialize)]
pub struct LineRow {
    /// The path of the source file.
    pub file: String,
    /// The line number, counted from 1.
    pub line: u32,
    /// The cycles in the instructions of this line.
    pub cycles: u64,
}

impl Profile {
    /// Returns whether a profile from a file has the version of the format that this release reads.
    pub fn has_current_version(&self) -> bool {
        self.version == VERSION
    }

    /// Returns a profile that has only the call chains through `function`, each from its outermost
    /// call of that function on.
    pub fn focused_on(&self, function: &str) -> Result<Self> {
        let mut stacks = BTreeMap::new();
        for (chain, cycles) in &self.stacks {
            if let Some(at) = chain.iter().position(|name| is_named(name, function)) {
                *stacks.entry(chain[at..].to_vec()).or_default() += cycles;
            }
        }
        if stacks.is_empty() {
            let names = self
                .functions
                .iter()
                .filter_map(|row| row.name.rsplit("::").next());
            let help = match nearest(function, &names.map(str::to_owned).collect::<Vec<_>>()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => "without --focus, the table lists those that did".to_owned(),
            };
            return Err(Diagnostic::new(format!("no function `{function}` ran")).help(help));
        }
        Ok(Self {
            clock_hz: self.clock_hz,
            cycles: self.cycles,
            stacks,
            ..Self::default()
        })
    }

    /// Returns the chip's clock, or 16 MHz if a file gave an invalid one.
    pub fn clock(&self) -> Frequency {
        Frequency::from_hertz(self.clock_hz).unwrap_or(Frequency::MHZ_16)
    }
}

/// Builds the profile from what the profiler has counted.
pub(super) fn summarise(tally: &Tally, map: &CodeMap, image: &Image, clock: Frequency) -> Profile {
    let (names, mut stacks) = (&Names::new(tally, map), BTreeMap::new());
    for (node, counted) in tally.nodes.iter().enumerate() {
        for &(inlining, cycles) in &counted.cycles {
            *stacks
                .entry(chain(tally, names, (node, inlining)))
                .or_default() += cycles;
        }
    }
    let symbols = Symbols::of(image);
    let (functions, lines) = (
        function_rows(&stacks, tally, names),
        line_rows(tally, image, &symbols),
    );
    let latencies: BTreeMap<_, _> = tally.latencies.iter().collect();
    let interrupts = latencies.into_iter().filter_map(|(&vector, &latency)| {
        let row = functions
            .iter()
            .find(|row| row.name == map.name(Function::Interrupt(vector)))?;
        Some(InterruptRow {
            vector,
            name: map.device.vector_name(vector).to_owned(),
            count: row.calls?,
            total_cycles: row.total_cycles,
            slowest_cycles: row.slowest_cycles,
            worst_latency_cycles: latency,
        })
    });
    let note = match (symbols.has_names(), symbols.has_dwarf(), lines.is_empty()) {
        (false, ..) => Some(
            "the image has no symbols: functions go by their addresses, and tail calls, inlined functions and source lines cannot be shown; use the unstripped ELF file",
        ),
        (true, _, true) => Some(
            "the image has no debug information: inlined functions and source lines cannot be shown; build with -gdwarf-4, or `debug = true`",
        ),
        (true, false, false) => {
            Some("the image has no DWARF: inlined functions cannot be shown; build with -gdwarf-4")
        }
        (true, true, false) => None,
    };
    let deepest = tally
        .tasks
        .iter()
        .max_by_key(|task| (task.stack.amount(), Reverse(task.root)));
    let interrupts_off = tally.interrupts_off.0.filter(|off| off.0 > 0);
    let vector_bytes = image.device().vector_bytes();
    let function_name = |address: u32| match map.region(address).entry {
        Some(entry) => map.name(Function::At(entry)),
        None if address < vector_bytes * 64
            && address.is_multiple_of(vector_bytes)
            && tally
                .latencies
                .contains_key(&((address / vector_bytes) as u8)) =>
        {
            map.name(Function::Interrupt((address / vector_bytes) as u8))
        }
        None => format!("{address:#06x}"),
    };
    Profile {
        version: VERSION,
        clock_hz: clock.hertz(),
        cycles: tally.elapsed,
        asleep_cycles: tally.asleep.values().sum(),
        flash_bytes: image.firmware().len() as u64,
        static_ram_bytes: image.static_bytes().into(),
        stack_bytes: deepest.map_or(0, |task| task.stack.amount()),
        stack_chain: deepest
            .map(|task| names.deepest_chain(task))
            .unwrap_or_default(),
        interrupts_off_cycles: interrupts_off.map_or(0, |off| off.0),
        interrupts_off_in: interrupts_off.map(|off| function_name(off.1)),
        interrupts: interrupts.collect(),
        tasks: task_rows(tally, names, &stacks, &symbols),
        sleep: sleep_rows(tally, image),
        functions,
        lines,
        notes: note.into_iter().map(str::to_owned).collect(),
        stacks,
    }
}

/// Names the call chain that ends at a node, with inlined functions, outermost first.
fn chain(tally: &Tally, names: &Names<'_>, innermost: (usize, Inlining)) -> Vec<String> {
    let mut chain = Vec::new();
    for (node, inlining) in
        std::iter::successors(Some(innermost), |&(node, _)| tally.nodes[node].key.caller)
    {
        chain.extend(names.map.inlinings[inlining as usize].iter().rev().cloned());
        chain.push(names.of(tally.nodes[node].key.function));
    }
    chain.reverse();
    chain
}

fn sleep_rows(tally: &Tally, image: &Image) -> Vec<SleepRow> {
    let row = |(state, &cycles): (&Option<SleepState>, &u64)| {
        let state = state.filter(|_| cycles > 0)?;

        Some(SleepRow {
            mode: state.mode.to_owned(),
            left_on: state.peripherals(image.device()),
            cycles,
        })
    };
    let mut rows: Vec<SleepRow> = tally.asleep.iter().filter_map(row).collect();
    rows.sort_by_key(|row| Reverse(row.cycles));
    rows
}

fn function_rows(
    stacks: &BTreeMap<Vec<String>, u64>,
    tally: &Tally,
    names: &Names<'_>,
) -> Vec<FunctionRow> {
    let mut rows: BTreeMap<&str, FunctionRow> = BTreeMap::new();
    for (chain, &cycles) in stacks {
        // A function counts once in a chain, however deep it recurses.
        for name in chain.iter().collect::<BTreeSet<_>>() {
            let row = rows.entry(name).or_insert_with(|| FunctionRow {
                name: name.clone(),
                ..FunctionRow::default()
            });
            row.total_cycles += cycles;
            row.own_cycles += if chain.last() == Some(name) {
                cycles
            } else {
                0
            };
        }
    }
    let mut calls: BTreeMap<String, Vec<&CallStats>> = BTreeMap::new();
    for node in &tally.nodes {
        calls
            .entry(names.of(node.key.function))
            .or_default()
            .push(&node.calls);
    }
    for (name, copies) in calls {
        let Some(row) = rows.get_mut(&*name) else {
            continue;
        };
        let sum = |part: fn(&CallStats) -> u64| copies.iter().copied().map(part).sum::<u64>();
        let slowest = copies
            .iter()
            .filter_map(|calls| calls.slowest.0.as_ref())
            .max_by_key(|slowest| (slowest.0, Reverse(&slowest.1)));
        row.calls = Some(sum(|calls| calls.begun));
        row.fastest_cycles = copies.iter().filter_map(|calls| calls.fastest).min();
        row.mean_cycles =
            slowest.map(|_| sum(|calls| calls.cycles) as f64 / sum(|calls| calls.ended) as f64);
        row.slowest_cycles = slowest.map(|slowest| slowest.0);
        row.slowest_after = slowest
            .map(|slowest| slowest.1.to_string())
            .filter(|after| !after.is_empty());
    }
    let mut rows: Vec<FunctionRow> = rows.into_values().collect();
    rows.sort_by_key(|row| Reverse(row.total_cycles));
    rows
}

fn line_rows(tally: &Tally, image: &Image, symbols: &Symbols<'_>) -> Vec<LineRow> {
    let mut lines: BTreeMap<(String, u32), u64> = BTreeMap::new();
    for (address, cycles) in tally
        .by_address
        .cycles(|address| image.instruction_at(address))
    {
        let location = symbols
            .locations(address)
            .into_iter()
            .find_map(|location| location.file.zip(location.line));
        location
            .into_iter()
            .for_each(|location| *lines.entry(location).or_default() += cycles);
    }
    let mut rows: Vec<LineRow> = lines
        .into_iter()
        .map(|((file, line), cycles)| LineRow { file, line, cycles })
        .collect();
    rows.sort_by_key(|row| Reverse(row.cycles));
    rows.truncate(MAX_LINE_ROWS);
    rows
}
