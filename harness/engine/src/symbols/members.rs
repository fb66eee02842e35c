//! Walks from a variable to its members and elements.

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::text::counted;

use super::types::{MAX_HOPS, Member, Shape, Type, Types};

/// The most bases and anonymous members that are searched for one name.
const MAX_BASES: usize = 256;

/// A piece of a variable.
#[derive(Clone)]
pub(super) struct Piece {
    /// Where it begins within the variable.
    pub bit_offset: u64,
    pub bits: u64,
    pub kind: Type,
}

impl Piece {
    pub fn whole(kind: Type) -> Self {
        Self {
            bit_offset: 0,
            bits: 8 * kind.bytes,
            kind,
        }
    }

    pub fn enter(&self, member: &Member, types: &Types<'_, '_>) -> Option<Self> {
        let kind = types.type_of(member.die)?;
        Some(Self {
            bit_offset: self.bit_offset + member.bit_offset,
            bits: member.bits.unwrap_or(8 * kind.bytes),
            kind,
        })
    }

    /// Lists its named members, and after them those of its bases and its anonymous members.
    pub fn members(&self, types: &Types<'_, '_>) -> Vec<(String, Self)> {
        let (mut records, mut named) = (vec![self.clone()], Vec::new());
        for index in 0..MAX_BASES {
            let Some(record) = records.get(index).cloned() else {
                break;
            };
            let Shape::Record(members, _) = &record.kind.shape else {
                continue;
            };
            for member in members {
                match (&member.name, record.enter(member, types)) {
                    (Some(name), Some(piece)) if piece.bits > 0 && !name.starts_with("_vptr") => {
                        // Rust calls the fields of a tuple `__0`, `__1` and so on.
                        let number = name
                            .strip_prefix("__")
                            .filter(|rest| rest.parse::<u8>().is_ok());
                        named.push((number.unwrap_or(name).to_owned(), piece));
                    }
                    (None, Some(piece)) => records.push(piece),
                    _ => {}
                }
            }
        }
        named
    }

    /// Lists it, and what it only wraps, as `Cell`, `RefCell` and a struct of one member do, from the outside in.
    fn layers(&self, types: &Types<'_, '_>) -> Vec<Self> {
        let inner = |outer: &Self| {
            let mut members = outer.members(types);
            if outer.kind.name.starts_with("RefCell<") {
                members.retain(|member| member.0 == "value");
            }
            let has_tag = matches!(outer.kind.shape, Shape::Record(_, Some(_)));
            members
                .pop()
                .filter(|_| members.is_empty() && !has_tag)
                .map(|only| only.1)
        };
        std::iter::successors(Some(self.clone()), inner)
            .take(MAX_HOPS)
            .collect()
    }

    /// Returns what is inside all wrappers.
    pub fn unwrapped(&self, types: &Types<'_, '_>) -> Self {
        self.layers(types).pop().unwrap_or_else(|| self.clone())
    }

    /// Returns the member with this name, or the element with this number. `path` names this piece.
    pub fn step(&self, name: &str, path: &str, types: &Types<'_, '_>) -> Result<Self> {
        let inner = self.unwrapped(types);
        let refuse = |problem: &str| Diagnostic::new(format!("`{path}` {problem}"));
        let index = name.parse::<u64>().ok();
        if let (Shape::Array(element, count), Some(index)) = (&inner.kind.shape, index) {
            if index >= *count {
                let error = refuse(&format!("has {}", counted(*count as usize, "element")));
                return Err(error.help("they are numbered from 0"));
            }
            return Ok(Self {
                bit_offset: inner.bit_offset + 8 * element.bytes * index,
                ..Self::whole((**element).clone())
            });
        }
        // The innermost goes first, since a wrapper's own member may also be called `value` or `0`.
        let layers = self.layers(types).into_iter().rev();
        let mut members = layers.flat_map(|layer| layer.members(types));
        if let Some((_, member)) = members.find(|member| member.0 == name) {
            return Ok(member);
        }
        let error = refuse(&format!("has no member `{name}`"));
        Err(match inner.kind.shape {
            Shape::Record(..) => error.suggest(
                name,
                inner.members(types).into_iter().map(|member| member.0),
            ),
            Shape::Array(..) => error.help(format!("name an element first, as in `${path}.0`")),
            Shape::Pointer(_) => error.help("it is a pointer; name the variable that it points to"),
            _ => error.help(format!("it is a single value, so write `${path}`")),
        })
    }
}
