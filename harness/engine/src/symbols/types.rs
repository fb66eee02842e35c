//! Reads variables and their types from DWARF. Whatever is missing or damaged has no type.

use addr2line::gimli::{
    self, AttributeValue, DebuggingInformationEntry, DwAt, Dwarf, EndianSlice, LittleEndian,
    Operation, Unit, UnitOffset,
};

type Reader<'a> = EndianSlice<'a, LittleEndian>;
type Entry<'a> = DebuggingInformationEntry<Reader<'a>>;

/// The number of references that are followed to find a type. Damaged DWARF can lead in a circle.
pub(super) const MAX_HOPS: usize = 32;
const POINTER_BYTES: u64 = 2;

/// The kind of number that a variable's bytes hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Signed,
    Unsigned,
    Float,
}

/// The names of an enum's values.
#[derive(Clone, Default)]
pub struct Names {
    pub values: Vec<(String, i128)>,
    /// The variant of a Rust enum that every other value stands for.
    pub otherwise: Option<String>,
}

/// Refers to an entry, by the index of its unit and its offset there.
#[derive(Clone, Copy)]
pub(super) struct Die(usize, UnitOffset);

/// A type, without its typedefs and qualifiers.
#[derive(Clone)]
pub(super) struct Type {
    pub name: String,
    pub bytes: u64,
    pub shape: Shape,
}

#[derive(Clone)]
pub(super) enum Shape {
    Number(Encoding),
    Enum(Encoding, Names),
    /// A pointer, with its own entry.
    Pointer(Die),
    /// So many elements of a type.
    Array(Box<Type>, u64),
    /// A struct, a class or a union. A Rust enum with data is one too, with a tag that names a member.
    Record(Vec<Member>, Option<(Member, Names)>),
}

#[derive(Clone)]
pub(super) struct Member {
    /// Its name, which a base class and an anonymous union lack.
    pub name: Option<String>,
    pub bit_offset: u64,
    /// Its width, if it is a bit field.
    pub bits: Option<u64>,
    pub die: Die,
}

/// A variable that has a fixed address.
pub(super) struct Declared {
    pub address: u16,
    pub name: String,
    /// The function of which it is a static.
    pub function: Option<String>,
    pub die: Die,
}

/// The units of an image's DWARF.
pub(super) struct Types<'s, 'a> {
    dwarf: &'s Dwarf<Reader<'a>>,
    units: Vec<Unit<Reader<'a>>>,
    pub variables: Vec<Declared>,
    /// The classes that are defined. A unit only declares one whose virtual functions are in another.
    classes: Vec<Die>,
}

impl<'s, 'a> Types<'s, 'a> {
    pub fn of(dwarf: &'s Dwarf<Reader<'a>>) -> Self {
        let mut headers = dwarf.units();
        let headers = std::iter::from_fn(|| headers.next().ok()?);
        let mut types = Self {
            dwarf,
            units: headers
                .filter_map(|header| dwarf.unit(header).ok())
                .collect(),
            variables: Vec::new(),
            classes: Vec::new(),
        };
        let (mut variables, mut classes) = (Vec::new(), Vec::new());
        for (index, unit) in types.units.iter().enumerate() {
            let (mut entries, mut functions) = (unit.entries(), Vec::<(isize, Die)>::new());
            while let Ok(Some(entry)) = entries.next_dfs() {
                let die = Die(index, entry.offset());
                while functions.pop_if(|outer| outer.0 >= entry.depth()).is_some() {}
                match entry.tag() {
                    gimli::DW_TAG_subprogram | gimli::DW_TAG_inlined_subroutine => {
                        functions.push((entry.depth(), die))
                    }
                    gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type
                        if !is_declaration(entry) =>
                    {
                        classes.push(die)
                    }
                    gimli::DW_TAG_variable => {
                        variables.extend(address_of(entry).and_then(|address| {
                            Some(Declared {
                                address,
                                name: types.name(die)?,
                                function: functions
                                    .last()
                                    .and_then(|function| types.name(function.1)),
                                die,
                            })
                        }))
                    }
                    _ => {}
                }
            }
        }
        (types.variables, types.classes) = (variables, classes);
        types
    }

    fn entry(&self, Die(unit, offset): Die) -> Option<Entry<'a>> {
        self.units[unit].entry(offset).ok()
    }

    fn reference(&self, die: Die, attribute: DwAt) -> Option<Die> {
        match self.entry(die)?.attr_value(attribute)? {
            AttributeValue::UnitRef(offset) => Some(Die(die.0, offset)),
            AttributeValue::DebugInfoRef(offset) => {
                let mut units = self.units.iter().enumerate();
                units.find_map(|(index, unit)| {
                    Some(Die(index, offset.to_unit_offset(&unit.header)?))
                })
            }
            _ => None,
        }
    }

    /// Lists an entry and the declarations that it completes.
    fn with_origins(&self, die: Die) -> impl Iterator<Item = Die> {
        let origin = |&die: &Die| {
            self.reference(die, gimli::DW_AT_specification)
                .or_else(|| self.reference(die, gimli::DW_AT_abstract_origin))
        };
        std::iter::successors(Some(die), origin).take(MAX_HOPS)
    }

    fn name(&self, die: Die) -> Option<String> {
        self.with_origins(die).find_map(|die| {
            let name = self.entry(die)?.attr_value(gimli::DW_AT_name)?;
            let name = self.dwarf.attr_string(&self.units[die.0], name).ok()?;
            Some(name.to_string_lossy().into_owned())
        })
    }

    fn number(&self, die: Die, attribute: DwAt) -> Option<i128> {
        match self.entry(die)?.attr_value(attribute)? {
            AttributeValue::Sdata(number) => Some(number.into()),
            value => value.udata_value().map(i128::from),
        }
    }

    /// Reads a size, a count or an offset, none of which exceeds 24 bits on an AVR.
    fn extent(&self, die: Die, attribute: DwAt) -> Option<u64> {
        u64::try_from(self.number(die, attribute)?)
            .ok()
            .filter(|&number| number < 1 << 24)
    }

    fn children(&self, Die(unit, offset): Die, tags: &[gimli::DwTag]) -> Vec<Die> {
        let list = || {
            let mut tree = self.units[unit].entries_tree(Some(offset)).ok()?;
            let (mut children, mut found) = (tree.root().ok()?.children(), Vec::new());
            while let Some(child) = children.next().ok()? {
                let entry = child.entry();
                if tags.contains(&entry.tag()) && !is_declaration(entry) {
                    found.push(Die(unit, entry.offset()));
                }
            }
            Some(found)
        };
        list().unwrap_or_default()
    }

    /// Returns the type of a variable or a member, or that which a pointer points to.
    pub fn type_of(&self, die: Die) -> Option<Type> {
        self.type_within(die, MAX_HOPS)
    }

    fn type_within(&self, owner: Die, hops: usize) -> Option<Type> {
        let hops = hops.checked_sub(1)?;
        let die = self
            .with_origins(owner)
            .find_map(|die| self.reference(die, gimli::DW_AT_type))?;
        let (entry, name) = (self.entry(die)?, self.name(die).unwrap_or_default());
        let (bytes, shape) = match entry.tag() {
            gimli::DW_TAG_base_type => (
                self.extent(die, gimli::DW_AT_byte_size)?,
                Shape::Number(encoding_of(&entry)),
            ),
            gimli::DW_TAG_pointer_type | gimli::DW_TAG_reference_type => (
                self.extent(die, gimli::DW_AT_byte_size)
                    .unwrap_or(POINTER_BYTES),
                Shape::Pointer(die),
            ),
            gimli::DW_TAG_enumeration_type => (
                self.extent(die, gimli::DW_AT_byte_size)?,
                self.enumeration(die, hops),
            ),
            gimli::DW_TAG_array_type => return self.array(die, hops),
            gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type | gimli::DW_TAG_union_type => {
                let is_it = |&class: &Die| self.name(class).as_ref() == Some(&name);
                let die = match is_declaration(&entry) {
                    true => self.classes.iter().copied().find(is_it)?,
                    false => die,
                };
                (self.extent(die, gimli::DW_AT_byte_size)?, self.record(die))
            }
            _ => return self.type_within(die, hops),
        };
        Some(Type { name, bytes, shape })
    }

    fn enumeration(&self, die: Die, hops: usize) -> Shape {
        let named = |die| {
            self.name(die)
                .zip(self.number(die, gimli::DW_AT_const_value))
        };
        let values: Vec<_> = self
            .children(die, &[gimli::DW_TAG_enumerator])
            .into_iter()
            .filter_map(named)
            .collect();
        let encoding = match self.type_within(die, hops).map(|base| base.shape) {
            Some(Shape::Number(encoding)) => encoding,
            _ if values.iter().any(|value| value.1 < 0) => Encoding::Signed,
            _ => Encoding::Unsigned,
        };
        Shape::Enum(
            encoding,
            Names {
                values,
                otherwise: None,
            },
        )
    }

    fn array(&self, die: Die, hops: usize) -> Option<Type> {
        let dimensions = self.children(die, &[gimli::DW_TAG_subrange_type]);
        dimensions.into_iter().take(MAX_HOPS).try_rfold(
            self.type_within(die, hops)?,
            |element, range| {
                let last = || Some(self.extent(range, gimli::DW_AT_upper_bound)? + 1);
                let count = self
                    .extent(range, gimli::DW_AT_count)
                    .or_else(last)
                    .unwrap_or(0);
                Some(Type {
                    name: String::new(),
                    bytes: Some(element.bytes * count).filter(|&bytes| bytes < 1 << 24)?,
                    shape: Shape::Array(Box::new(element), count),
                })
            },
        )
    }

    fn record(&self, die: Die) -> Shape {
        let members_of = |die| {
            let members = self.children(die, &[gimli::DW_TAG_member, gimli::DW_TAG_inheritance]);
            members.into_iter().filter_map(|die| self.member(die))
        };
        let Some(&part) = self.children(die, &[gimli::DW_TAG_variant_part]).first() else {
            return Shape::Record(members_of(die).collect(), None);
        };
        let (mut members, mut names) = (Vec::new(), Names::default());
        for variant in self.children(part, &[gimli::DW_TAG_variant]) {
            for member in members_of(variant) {
                let name = member.name.clone().unwrap_or_default();
                match self.number(variant, gimli::DW_AT_discr_value) {
                    Some(value) => names.values.push((name, value)),
                    None => names.otherwise = Some(name),
                }
                members.push(member);
            }
        }
        let tag = self
            .reference(part, gimli::DW_AT_discr)
            .and_then(|tag| self.member(tag));
        Shape::Record(members, tag.map(|tag| (tag, names)))
    }

    /// Reads a member. A virtual base has no fixed place, and gives `None`.
    fn member(&self, die: Die) -> Option<Member> {
        let location = self
            .entry(die)?
            .attr_value(gimli::DW_AT_data_member_location);
        let bytes = match location.map(|location| location.exprloc_value()) {
            None => 0,
            Some(None) => self.extent(die, gimli::DW_AT_data_member_location)?,
            Some(Some(mut expression)) => {
                match Operation::parse(&mut expression.0, self.units[die.0].encoding()) {
                    Ok(Operation::PlusConstant { value }) if value < 1 << 24 => value,
                    _ => return None,
                }
            }
        };
        let bits = self.extent(die, gimli::DW_AT_bit_size);
        // Before DWARF 4, a bit field is placed from the top of a unit of storage.
        let within = match self.number(die, gimli::DW_AT_bit_offset).zip(bits) {
            Some((from_top, bits)) => {
                8 * self.number(die, gimli::DW_AT_byte_size)? - from_top - i128::from(bits)
            }
            None => self.number(die, gimli::DW_AT_data_bit_offset).unwrap_or(0),
        };
        Some(Member {
            name: self.name(die),
            bit_offset: u32::try_from(8 * i128::from(bytes) + within).ok()?.into(),
            bits,
            die,
        })
    }
}

fn is_declaration(entry: &Entry<'_>) -> bool {
    entry.attr_value(gimli::DW_AT_declaration).is_some()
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

fn encoding_of(base: &Entry<'_>) -> Encoding {
    match base.attr_value(gimli::DW_AT_encoding) {
        Some(AttributeValue::Encoding(gimli::DW_ATE_float)) => Encoding::Float,
        Some(AttributeValue::Encoding(gimli::DW_ATE_signed | gimli::DW_ATE_signed_char)) => {
            Encoding::Signed
        }
        _ => Encoding::Unsigned,
    }
}
