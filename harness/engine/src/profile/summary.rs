//! A finished profile, with names. It is also the JSON report, and so a baseline: within a version,
//! fields are only ever added. Times are in cycles.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use avrig_config::diagnostic::{Diagnostic, Result, nearest};
use avrig_sim::{Frequency, Image};
use serde::{Deserialize, Serialize};

use super::code_map::{CodeMap, Function, Inlining};
use super::tally::{Calls, Tally};
use crate::symbols::{Symbols, is_named};

const VERSION: u32 = 1;
const LINES_KEPT: usize = 100;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Profile {
    pub version: u32,
    pub clock_hz: u32,
    pub cycles: u64,
    pub asleep_cycles: u64,
    pub flash_bytes: u64,
    pub static_ram_bytes: u64,
    pub stack_bytes: u64,
    /// Outermost first.
    pub stack_chain: Vec<String>,
    pub interrupts_off_cycles: u64,
    pub interrupts_off_in: Option<String>,
    /// The most total cycles first.
    pub functions: Vec<FunctionRow>,
    pub interrupts: Vec<InterruptRow>,
    pub lines: Vec<LineRow>,
    /// What the image did not tell.
    pub notes: Vec<String>,
    /// Own cycles by chain of calls, outermost first.
    #[serde(skip)]
    pub stacks: BTreeMap<Vec<String>, u64>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FunctionRow {
    pub name: String,
    /// `None` if it ran only where it was inlined.
    pub calls: Option<u64>,
    pub own_cycles: u64,
    pub total_cycles: u64,
    pub fastest_cycles: Option<u64>,
    pub mean_cycles: Option<f64>,
    pub slowest_cycles: Option<u64>,
    /// What a search had done before the slowest call.
    pub slowest_after: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct InterruptRow {
    pub vector: u8,
    pub name: String,
    pub count: u64,
    pub total_cycles: u64,
    pub slowest_cycles: Option<u64>,
    pub worst_latency_cycles: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LineRow {
    pub file: String,
    pub line: u32,
    pub cycles: u64,
}

impl Profile {
    pub fn is_readable(&self) -> bool {
        self.version == VERSION
    }

    /// Only its stacks, each from the outermost call of that function on.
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
            stacks,
            ..Self::default()
        })
    }

    pub fn clock(&self) -> Frequency {
        Frequency::from_hertz(self.clock_hz).unwrap_or(Frequency::MHZ_16)
    }
}

fn chain(tally: &Tally, map: &CodeMap, innermost: (usize, Inlining)) -> Vec<String> {
    let mut names = Vec::new();
    for (node, inlining) in
        std::iter::successors(Some(innermost), |&(node, _)| tally.nodes[node].caller)
    {
        names.extend(map.inlinings[inlining as usize].iter().rev().cloned());
        names.push(map.name(tally.nodes[node].function));
    }
    names.reverse();
    names
}

fn function_rows(
    stacks: &BTreeMap<Vec<String>, u64>,
    tally: &Tally,
    map: &CodeMap,
) -> Vec<FunctionRow> {
    let mut rows: BTreeMap<&str, FunctionRow> = BTreeMap::new();
    for (chain, &cycles) in stacks {
        // Once each, however deep it recurses.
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
    let mut calls: BTreeMap<String, Vec<&Calls>> = BTreeMap::new();
    for (node, counted) in tally.nodes.iter().zip(&tally.calls) {
        calls
            .entry(map.name(node.function))
            .or_default()
            .push(counted);
    }
    for (name, copies) in calls {
        let Some(row) = rows.get_mut(&*name) else {
            continue;
        };
        let sum = |part: fn(&Calls) -> u64| copies.iter().copied().map(part).sum::<u64>();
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
    let by_word = tally
        .runs
        .counts(image)
        .into_iter()
        .zip(&tally.extra_by_word)
        .enumerate();
    let by_word = by_word.map(|(word, (count, &extra))| {
        (
            word,
            (count * u64::from(image.instruction_at(2 * word as u32).1))
                .saturating_add_signed(extra),
        )
    });
    for (word, cycles) in by_word.filter(|word| word.1 > 0) {
        let site = symbols
            .sites(2 * word as u32)
            .into_iter()
            .find_map(|site| site.file.zip(site.line));
        site.into_iter()
            .for_each(|site| *lines.entry(site).or_default() += cycles);
    }
    let mut rows: Vec<LineRow> = lines
        .into_iter()
        .map(|((file, line), cycles)| LineRow { file, line, cycles })
        .collect();
    rows.sort_by_key(|row| Reverse(row.cycles));
    rows.truncate(LINES_KEPT);
    rows
}

pub(super) fn summarise(tally: &Tally, map: &CodeMap, image: &Image, clock: Frequency) -> Profile {
    let mut stacks = BTreeMap::new();
    for (node, spots) in tally.cycles.iter().enumerate() {
        for &(inlining, cycles) in spots {
            *stacks
                .entry(chain(tally, map, (node, inlining)))
                .or_default() += cycles;
        }
    }
    let symbols = Symbols::of(image);
    let (functions, lines) = (
        function_rows(&stacks, tally, map),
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
    let (stack_bytes, stack_chain) = tally.stack.0.clone().unwrap_or_default();
    let interrupts_off = tally.interrupts_off.0.filter(|off| off.0 > 0);
    let place = |address: u32| match map.spot(address).entry {
        Some(entry) => map.name(Function::At(entry)),
        None if address < 4 * 64
            && address.is_multiple_of(4)
            && tally.latencies.contains_key(&((address / 4) as u8)) =>
        {
            map.name(Function::Interrupt((address / 4) as u8))
        }
        None => format!("{address:#06x}"),
    };
    Profile {
        version: VERSION,
        clock_hz: clock.hertz(),
        cycles: tally.passed,
        asleep_cycles: tally.asleep,
        flash_bytes: image.flash().len() as u64,
        static_ram_bytes: image.static_bytes().into(),
        stack_bytes,
        stack_chain: stack_chain
            .into_iter()
            .map(|function| map.name(function))
            .collect(),
        interrupts_off_cycles: interrupts_off.map_or(0, |off| off.0),
        interrupts_off_in: interrupts_off.map(|off| place(off.1)),
        interrupts: interrupts.collect(),
        functions,
        lines,
        notes: note.into_iter().map(str::to_owned).collect(),
        stacks,
    }
}
