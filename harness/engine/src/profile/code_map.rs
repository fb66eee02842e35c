//! What the profiler needs to know of each word of flash, looked up once.

use std::collections::HashMap;

use avrig_sim::{Device, Image};

use crate::symbols::{Symbols, short_name};

/// Code that is jumped to and works on behalf of the function that jumps.
const HELPERS: [&str; 5] = [
    "__vectors",
    "__prologue_saves__",
    "__epilogue_restores__",
    "__tablejump__",
    "__tablejump2__",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Function {
    /// Start-up code.
    Reset,
    Interrupt(u8),
    /// By the byte address of its first instruction.
    At(u32),
}

/// The functions that are inlined at an address, as an index. 0 is none.
pub(super) type Inlining = u32;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Spot {
    /// The function that it is in, if symbols tell and it is no helper.
    pub entry: Option<u32>,
    pub inlining: Inlining,
}

/// What follows a word, if no branch is taken.
#[derive(Clone, Copy, Default)]
pub(super) struct Way {
    /// The address at which the spot changes.
    pub spot_ends: u32,
    /// The cycles to the end of flash. Only differences mean anything.
    pub cycles: u32,
}

pub(super) struct CodeMap {
    pub device: &'static Device,
    /// By word.
    pub spots: Vec<Spot>,
    ways: Vec<Way>,
    pub image: Image,
    /// Each outermost first.
    pub inlinings: Vec<Vec<String>>,
    names: HashMap<u32, String>,
}

impl CodeMap {
    pub fn of(image: &Image) -> Self {
        let symbols = Symbols::of(image);
        let names: HashMap<u32, String> = symbols
            .functions()
            .into_iter()
            .map(|function| (function.address, function.name))
            .collect();
        let helpers: Vec<u32> = symbols
            .function_names()
            .filter(|(name, _)| HELPERS.contains(&&**name))
            .map(|helper| helper.1)
            .collect();
        let (mut inlinings, mut known) = (vec![Vec::new()], HashMap::from([(Vec::new(), 0)]));
        let spots = (0..image.flash().len() as u32).step_by(2).map(|address| {
            let inlining = *known
                .entry(symbols.inlined_at(address))
                .or_insert_with_key(|raw| {
                    inlinings.push(raw.iter().rev().map(|name| short_name(name)).collect());
                    inlinings.len() as Inlining - 1
                });
            Spot {
                entry: symbols
                    .entry_of(address)
                    .filter(|entry| !helpers.contains(entry)),
                inlining,
            }
        });
        let spots: Vec<Spot> = spots.collect();
        let mut ways = vec![Way::default(); spots.len() + 2];
        for word in (0..spots.len()).rev() {
            let (bytes, cycles) = image.instruction_at(2 * word as u32);
            let next = word + bytes as usize / 2;
            let spot_ends = if spots.get(next) == Some(&spots[word]) {
                ways[next].spot_ends
            } else {
                2 * next as u32
            };
            ways[word] = Way {
                spot_ends,
                cycles: ways[next].cycles + u32::from(cycles),
            };
        }
        Self {
            device: image.device(),
            spots,
            ways,
            image: image.clone(),
            inlinings,
            names,
        }
    }

    #[inline]
    pub(crate) fn spot(&self, address: u32) -> Spot {
        self.spots
            .get(address as usize / 2)
            .copied()
            .unwrap_or_default()
    }

    #[inline]
    pub(crate) fn way(&self, address: u32) -> Way {
        self.ways
            .get(address as usize / 2)
            .copied()
            .unwrap_or_default()
    }

    /// The C library's names for it all begin so.
    pub(crate) fn is_start_up(&self, entry: u32) -> bool {
        self.names
            .get(&entry)
            .is_some_and(|name| name.starts_with('_'))
    }

    pub fn name(&self, function: Function) -> String {
        match function {
            Function::Reset => "(start-up)".to_owned(),
            Function::Interrupt(vector) => {
                format!("(interrupt {vector}, {})", self.device.vector_name(vector))
            }
            Function::At(address) => self
                .names
                .get(&address)
                .cloned()
                .unwrap_or_else(|| format!("{address:#06x}")),
        }
    }
}
