//! Finds what a path such as `config.limits.2` names in RAM.

use std::ops::Range;

use avrig_config::diagnostic::{Diagnostic, Result, nearest};

use super::members::Piece;
use super::types::{Declared, Encoding, Names, Shape, Type, Types};
use super::{Symbol, Symbols, is_named};

/// The advice for an image that tells no types.
pub(crate) const NEEDS_DWARF: &str = "build with -gdwarf-4";

/// A variable, or a member, an element or a byte of one.
#[derive(Clone)]
pub struct Object {
    /// The addresses of the bytes that hold it.
    pub addresses: Range<u16>,
    /// The bits of those bytes, which but for a bit field are all.
    pub bits: Range<u32>,
    pub kind: Kind,
}

/// Says how an object's bytes are to be read.
#[derive(Clone)]
pub enum Kind {
    /// The image does not tell.
    Unknown,
    /// One byte, from `[N]`. If its array has wider elements, this is the path of the element with that number.
    Byte(Option<String>),
    Number(Encoding),
    /// A plain `char`, which also takes a letter.
    Letter(Encoding),
    Enum(Encoding, Names),
    /// An array of bytes, and whether they are plain `char`s.
    Text(bool),
    /// A pointer to such bytes.
    TextPointer,
    /// Any other array or struct, with the advice on how to name a piece of it.
    Group(String),
}

impl Object {
    /// Returns its size in bits.
    pub fn width(&self) -> u32 {
        self.bits.end - self.bits.start
    }

    /// Returns the bits of a number within its bytes.
    pub fn mask(&self) -> u128 {
        ((1 << self.width()) - 1) << self.bits.start
    }

    /// Returns whether it can be read as one number.
    pub fn is_number(&self) -> bool {
        let is_scalar = matches!(
            self.kind,
            Kind::Number(_) | Kind::Enum(..) | Kind::Letter(_)
        );
        matches!(self.width(), 8 | 16 | 32 | 64) || (is_scalar && self.width() <= 64)
    }

    pub fn encoding(&self) -> Option<Encoding> {
        match self.kind {
            Kind::Number(encoding) | Kind::Letter(encoding) | Kind::Enum(encoding, _) => {
                Some(encoding)
            }
            Kind::TextPointer => Some(Encoding::Unsigned),
            _ => None,
        }
    }

    fn within(variable: &Symbol, bit_offset: u64, bits: u64, kind: Kind) -> Option<Self> {
        let address = |bytes| u16::try_from(u64::from(variable.address) + bytes).ok();
        let (end, first) = ((bit_offset + bits).div_ceil(8), (bit_offset % 8) as u32);
        (bits > 0 && end <= variable.size.into()).then_some(Self {
            addresses: address(bit_offset / 8)?..address(end)?,
            bits: first..first + bits as u32,
            kind,
        })
    }
}

impl Symbols<'_> {
    /// Finds what a path names. If a word is expected `as_word`, a Rust enum stands for its tag, and an
    /// Arduino `String` for its pointer.
    pub(crate) fn object(&self, path: &str, as_word: bool) -> Result<Object> {
        let (path, byte) = split_byte(path)?;
        let mut steps = path.split('.');
        let name = steps.next().unwrap_or_default();
        let types = self.dwarf.as_ref().map(Types::of);
        let (variable, declared) = self.find_variable(name, types.as_ref())?;
        let typed = types.as_ref().zip(declared);
        let typed = typed.and_then(|(types, declared)| Some((types, types.type_of(declared.die)?)));

        let (mut start, mut bits, mut kind, mut has_wide_elements) =
            (0, 8 * u64::from(variable.size), Kind::Unknown, false);
        if let Some((types, whole)) = typed {
            let (mut piece, mut walked) = (Piece::whole(whole), name.len());
            for step in steps {
                piece = piece.step(step, &path[..walked], types)?;
                walked += 1 + step.len();
            }
            let inner = piece.unwrapped(types);
            has_wide_elements =
                matches!(&inner.kind.shape, Shape::Array(element, _) if element.bytes > 1);
            if byte.is_none() {
                (piece, kind) = classify(inner, path, as_word, types);
            }
            // An array that is declared without a length has the size of its symbol.
            if piece.bits > 0 || path != name {
                (start, bits) = (piece.bit_offset, piece.bits);
            }
        } else if path != name {
            let error = Diagnostic::new(format!("the firmware does not tell the type of `{name}`"));
            return Err(error.help(format!(
                "{NEEDS_DWARF}, or name one of its bytes, as in `${name}[0]`, in quotes"
            )));
        }
        if let Some(byte) = byte {
            if byte >= bits / 8 {
                return Err(too_wide(path, bits / 8));
            }
            let element = has_wide_elements.then(|| format!("{path}.{byte}"));
            (start, bits, kind) = (start + 8 * byte, 8, Kind::Byte(element));
        }
        Object::within(&variable, start, bits, kind).ok_or_else(|| {
            Diagnostic::new(format!("`{path}` does not lie within its variable"))
                .help("name another")
        })
    }

    /// Finds a variable by its whole path, or else by the end of it, and its entry in DWARF.
    fn find_variable<'t>(
        &self,
        name: &str,
        types: Option<&'t Types<'_, '_>>,
    ) -> Result<(Symbol, Option<&'t Declared>)> {
        let with_declaration = |mut symbol: Symbol| {
            let mut declared = types.into_iter().flat_map(|types| &types.variables);
            let declared = declared.find(|own| {
                u32::from(own.address) == symbol.address && is_named(&symbol.name, &own.name)
            });
            // In C only DWARF tells whose static it is.
            if let Some(function) = declared.and_then(|own| own.function.as_ref())
                && !symbol.name.contains("::")
            {
                symbol.name = format!("{function}::{}", symbol.name);
            }
            (symbol, declared)
        };
        let (mut found, others): (Vec<_>, Vec<_>) =
            (self.variables().into_iter().map(with_declaration))
                .partition(|own| is_named(&own.0.name, name));
        if found.iter().any(|own| own.0.name == name) {
            found.retain(|own| own.0.name == name);
        }
        if found.len() > 1 {
            let paths: Vec<_> = found.iter().map(|own| format!("${}", own.0.name)).collect();
            return Err(
                Diagnostic::new(format!("more than one variable is named `{name}`"))
                    .note(format!("there are {}", paths.join(", ")))
                    .help("give its whole path, or rename one"),
            );
        }
        found.pop().ok_or_else(|| {
            let last = |own: &(Symbol, _)| own.0.name.rsplit("::").next().unwrap_or_default().to_owned();
            let names: Vec<String> = others.iter().map(last).collect();
            let advice = "use the unstripped ELF file, and make the variable `volatile` so that it is not optimised away";
            let help = match nearest(name.rsplit("::").next().unwrap_or_default(), &names) {
                Some(near) => format!("did you mean `${near}`? If not, {advice}"),
                None => advice.to_owned(),
            };
            Diagnostic::new(format!("the firmware has no global variable `{name}`")).help(help)
        })
    }
}

/// Splits `[N]` from the end of a path.
fn split_byte(path: &str) -> Result<(&str, Option<u64>)> {
    let Some((before, rest)) = path.split_once('[') else {
        return Ok((path, None));
    };
    match rest.strip_suffix(']').map(|number| number.trim().parse()) {
        Some(Ok(byte)) => Ok((before, Some(byte))),
        _ => {
            let dotted = path.replace('[', ".").replace(']', "");
            Err(
                Diagnostic::new("`[N]` names a byte by its decimal number, and can only come last")
                    .help(format!("an element follows a dot, as in `${dotted}`")),
            )
        }
    }
}

/// Reports an object that is too large to be one number, and whose type is of no help.
pub(crate) fn too_wide(path: &str, bytes: u64) -> Diagnostic {
    let last = bytes.saturating_sub(1);
    Diagnostic::new(format!("`{path}` has {bytes} bytes")).help(format!(
        "name one of them, from `${path}[0]` to `${path}[{last}]`, in quotes"
    ))
}

/// Says how a piece is read, and narrows it to what holds its value.
fn classify(piece: Piece, path: &str, as_word: bool, types: &Types<'_, '_>) -> (Piece, Kind) {
    let is_byte = |kind: &Type| kind.bytes == 1 && matches!(kind.shape, Shape::Number(_));
    let kind = match &piece.kind.shape {
        Shape::Number(encoding) if piece.kind.name == "char" => Kind::Letter(*encoding),
        Shape::Number(encoding) => Kind::Number(*encoding),
        Shape::Enum(encoding, names) => Kind::Enum(*encoding, names.clone()),
        Shape::Pointer(die) if types.type_of(*die).as_ref().is_some_and(is_byte) => {
            Kind::TextPointer
        }
        Shape::Pointer(_) => Kind::Number(Encoding::Unsigned),
        Shape::Array(element, _) if is_byte(element) => Kind::Text(element.name == "char"),
        Shape::Array(_, count) => Kind::Group(format!(
            "name one of its elements, from `${path}.0` to `${path}.{}`",
            count.saturating_sub(1)
        )),
        Shape::Record(_, tag) => {
            if as_word
                && let Some((tag, names)) = tag
                && let Some(tag) = piece.enter(tag, types)
            {
                return (tag, Kind::Enum(Encoding::Unsigned, names.clone()));
            }
            let members = piece.members(types);
            let buffer = members.iter().find(|member| member.0 == "buffer");
            if let Some((_, buffer)) = buffer.filter(|_| as_word && piece.kind.name == "String") {
                return (buffer.clone(), Kind::TextPointer);
            }
            let names: Vec<&str> = members.iter().map(|member| &*member.0).collect();
            Kind::Group(format!(
                "write `${path}.MEMBER`, with one of: {}",
                names.join(", ")
            ))
        }
    };
    (piece, kind)
}
