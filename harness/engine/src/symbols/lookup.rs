//! Functions and variables, by the names that a person would give them.

use object::{Object, ObjectSymbol, SymbolKind};

use super::{Function, Symbols};

/// avr-ld gives RAM addresses from here up.
const DATA_SPACE: std::ops::Range<u64> = 0x80_0000..0x81_0000;

/// Demangled, and without parameters or what compilers add to the copies that they make.
pub(crate) fn short_name(symbol: &str) -> String {
    let name = addr2line::demangle_auto(symbol.into(), None);
    let name = name.replace("(anonymous namespace)::", "");
    let mut depth = 0;
    let is_end = |letter| {
        depth += i32::from(letter == '<') - i32::from(letter == '>');
        depth <= 0 && matches!(letter, '(' | '.')
    };
    match name.find(is_end) {
        Some(end @ 1..) => name[..end].to_owned(),
        _ => name,
    }
}

/// Whether `wanted` is the whole of a short name, or the last parts of its path.
pub(crate) fn is_named(name: &str, wanted: &str) -> bool {
    let is_tail = |name: &str| {
        name.strip_suffix(wanted)
            .is_some_and(|rest| rest.is_empty() || rest.ends_with("::"))
    };
    let plain = name
        .split_once("::<")
        .or(name.split_once('<'))
        .map(|(before, _)| before);
    is_tail(name) || plain.is_some_and(is_tail)
}

#[derive(Clone)]
pub struct Named {
    pub name: String,
    pub address: u32,
    pub size: u32,
}

impl Symbols<'_> {
    /// In the order of their addresses. A label in assembly has size 0.
    pub fn functions(&self) -> Vec<Named> {
        let at_one_address = self.functions.chunk_by(|a, b| a.start == b.start);
        let named = |function: &Function<'_>| Named {
            name: short_name(function.name),
            address: function.start as u32,
            size: function.size as u32,
        };
        at_one_address.filter_map(<[_]>::last).map(named).collect()
    }

    /// With every alias.
    pub(crate) fn function_names(&self) -> impl Iterator<Item = (String, u32)> {
        self.functions
            .iter()
            .map(|function| (short_name(function.name), function.start as u32))
    }

    /// Where the function around this address begins.
    pub(crate) fn entry_of(&self, address: u32) -> Option<u32> {
        self.function_at(address.into())
            .map(|function| function.start as u32)
    }

    /// Addresses are in data space.
    pub fn variables(&self) -> Vec<Named> {
        let symbols = self.elf.iter().flat_map(|elf| elf.symbols());
        let in_ram = symbols.filter(|symbol| {
            DATA_SPACE.contains(&symbol.address())
                && symbol.size() > 0
                && symbol.kind() != SymbolKind::Section
        });
        let named = in_ram.filter_map(|symbol| {
            let address = (symbol.address() - DATA_SPACE.start) as u32;
            Some(Named {
                name: short_name(symbol.name().ok()?),
                address,
                size: u32::try_from(symbol.size()).ok()?,
            })
        });
        named.collect()
    }
}
