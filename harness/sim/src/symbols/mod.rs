//! Finds the addresses in an image that the fault checks must know.

mod stack_area;
mod startup;

use crate::register::DATA_SPACE;
use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use object::read::elf::ElfFile32;
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};

pub use self::stack_area::StackArea;
pub(crate) use self::startup::Startup;
use crate::device::Device;

/// Names a function that ends the program when execution reaches it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum KnownFunction {
    Panic,
    Abort,
    Exit,
}

/// Holds the layout of an image's RAM, and the addresses of its known functions.
#[derive(Clone, Debug)]
pub(crate) struct KnownSymbols {
    pub ram: RangeInclusive<u16>,
    /// Holds the first address after the variables. It is within RAM, or just past it.
    pub static_end: u16,
    /// Holds the address of the variable in which `malloc` keeps the end of the heap.
    pub brkval_address: Option<u16>,
    /// Holds the address of the variable in which it keeps the start.
    heap_start_address: Option<u16>,
    /// Lists the addresses of the variables, in order.
    variables: Vec<Range<u16>>,
    pub code: BTreeMap<u32, KnownFunction>,
}

/// Returns whether a symbol is one of Rust's panic functions. Both of its manglings spell a path's
/// parts in this way.
fn is_panic(symbol: &str) -> bool {
    symbol.contains("4core9panicking") || symbol.ends_with("rust_begin_unwind")
}

impl KnownSymbols {
    pub fn of_flash(flash: &[u8], device: &Device) -> Self {
        let startup = Startup::of(flash);
        let ram = device.ram_start..=device.ram_end;
        Self {
            static_end: startup
                .static_end()
                .filter(|end| ram.contains(end))
                .unwrap_or(device.ram_start),
            brkval_address: None,
            heap_start_address: None,
            variables: Vec::new(),
            code: startup
                .exit()
                .map(|exit| (exit, KnownFunction::Exit))
                .into_iter()
                .collect(),
            ram,
        }
    }

    /// Returns the addresses of the global variable that holds an address. Of two that overlap, it is the
    /// one that begins later, or else the longer.
    pub fn variable_at(&self, address: u16) -> Option<Range<u16>> {
        let count = (self.variables).partition_point(|variable| variable.start <= address);
        let last = self.variables[..count].last();
        last.filter(|variable| variable.contains(&address)).cloned()
    }

    /// Adds what an ELF file's symbols tell. Symbols that cannot be read are ignored, since they do
    /// not change how the image runs.
    pub fn add_symbols(&mut self, elf: &[u8], device: &Device) {
        let Ok(elf) = ElfFile32::<LittleEndian>::parse(elf) else {
            return;
        };
        let mut shared = Vec::new();
        for symbol in elf.symbols() {
            let (name, address) = (symbol.name().unwrap_or_default(), symbol.address());
            let in_ram = address
                .checked_sub(u64::from(DATA_SPACE))
                .and_then(|address| u16::try_from(address).ok());
            let in_ram = in_ram.filter(|address| self.ram.contains(address));
            let section = symbol
                .section_index()
                .and_then(|index| elf.section_by_index(index).ok());
            let is_code = section.is_some_and(|section| section.kind() == SectionKind::Text)
                && address < device.flash_bytes.into();
            if let (Some(start), Ok(size @ 1..)) = (in_ram, u16::try_from(symbol.size())) {
                self.variables.push(start..start.saturating_add(size));
            }
            let function = match name {
                "_end" => {
                    self.static_end = in_ram.unwrap_or(self.static_end);
                    continue;
                }
                "__brkval" => {
                    self.brkval_address = in_ram;
                    continue;
                }
                "__malloc_heap_start" => {
                    self.heap_start_address = in_ram;
                    continue;
                }
                _ if !is_code => continue,
                "_exit" => KnownFunction::Exit,
                "abort" => KnownFunction::Abort,
                _ if is_panic(name) => KnownFunction::Panic,
                _ => {
                    shared.extend((symbol.kind() == SymbolKind::Text).then_some(address as u32));
                    continue;
                }
            };
            self.code.insert(address as u32, function);
        }
        self.variables
            .sort_by_key(|variable| (variable.start, variable.end));
        // A compiler can merge a panic that only halts with a function that does the same.
        self.code.retain(|address, function| {
            *function != KnownFunction::Panic || !shared.contains(address)
        });
    }
}
