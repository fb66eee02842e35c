//! Finds the parts of flash that hold functions, and not constants.

use std::ops::Range;

use object::{Object, ObjectSymbol, SymbolKind};

use super::Symbols;

impl Symbols<'_> {
    /// Returns the byte addresses of each function whose symbol has a size.
    pub(crate) fn function_extents(&self) -> Vec<Range<u32>> {
        let symbols = self.elf.iter().flat_map(|elf| elf.symbols());
        symbols
            .filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.size() > 0)
            .filter_map(|symbol| {
                let end = u32::try_from(symbol.address() + symbol.size()).ok()?;
                Some(symbol.address() as u32..end)
            })
            .collect()
    }
}
