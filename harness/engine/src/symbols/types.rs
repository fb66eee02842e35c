//! Finds how a global variable's bytes are to be read, from its type in DWARF.

use addr2line::gimli::{
    self, AttributeValue, DebuggingInformationEntry, EndianSlice, LittleEndian, Unit,
};

use super::Symbols;

type Reader<'a> = EndianSlice<'a, LittleEndian>;
type Entry<'a> = DebuggingInformationEntry<Reader<'a>>;

/// The number of references that are followed to find a type. Damaged DWARF can lead in a circle.
const MAX_HOPS: usize = 32;

/// The kind of number that a variable's bytes hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Signed,
    Unsigned,
    Float,
}

impl Symbols<'_> {
    /// Returns the encoding of the variable at this address in RAM.
    pub(crate) fn encoding_at(&self, address: u16) -> Option<Encoding> {
        let dwarf = self.dwarf.as_ref()?;
        let mut headers = dwarf.units();
        while let Some(header) = headers.next().ok()? {
            let unit = dwarf.unit(header).ok()?;
            let mut entries = unit.entries();
            while let Some(entry) = entries.next_dfs().ok()? {
                if entry.tag() == gimli::DW_TAG_variable && address_of(entry) == Some(address) {
                    return encoding_of(&unit, entry.clone());
                }
            }
        }
        None
    }
}

fn address_of(variable: &Entry<'_>) -> Option<u16> {
    let location = variable
        .attr_value(gimli::DW_AT_location)?
        .exprloc_value()?;
    match *location.0.slice() {
        // Some compilers leave out the 0x80 that marks data space.
        [operation, low, high] | [operation, low, high, 0x80, 0]
            if operation == gimli::DW_OP_addr.0 =>
        {
            Some(u16::from_le_bytes([low, high]))
        }
        _ => None,
    }
}

/// Follows declarations, typedefs, qualifiers and wrappers such as `Cell` to the encoding of the
/// base type.
fn encoding_of<'a>(unit: &Unit<Reader<'a>>, mut entry: Entry<'a>) -> Option<Encoding> {
    for _ in 0..MAX_HOPS {
        let next = [
            gimli::DW_AT_type,
            gimli::DW_AT_specification,
            gimli::DW_AT_abstract_origin,
        ]
        .into_iter()
        .find_map(|name| entry.attr_value(name));
        entry = match (entry.tag(), next) {
            (gimli::DW_TAG_base_type, _) => {
                return match entry.attr_value(gimli::DW_AT_encoding)? {
                    AttributeValue::Encoding(gimli::DW_ATE_float) => Some(Encoding::Float),
                    AttributeValue::Encoding(gimli::DW_ATE_signed | gimli::DW_ATE_signed_char) => {
                        Some(Encoding::Signed)
                    }
                    _ => Some(Encoding::Unsigned),
                };
            }
            (gimli::DW_TAG_pointer_type, _) => return Some(Encoding::Unsigned),
            (gimli::DW_TAG_array_type, _) => return None,
            (gimli::DW_TAG_structure_type, _) => only_member(unit, &entry)?,
            (_, Some(AttributeValue::UnitRef(offset))) => unit.entry(offset).ok()?,
            _ => return None,
        };
    }
    None
}

fn only_member<'a>(unit: &Unit<Reader<'a>>, structure: &Entry<'a>) -> Option<Entry<'a>> {
    let mut tree = unit.entries_tree(Some(structure.offset())).ok()?;
    let (mut children, mut members) = (tree.root().ok()?.children(), Vec::new());
    while let Some(child) = children.next().ok()? {
        members
            .extend((child.entry().tag() == gimli::DW_TAG_member).then(|| child.entry().clone()));
    }
    members.pop().filter(|_| members.is_empty())
}
