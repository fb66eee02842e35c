//! Numbers in messages: in text or in binary, each with the bounds that it must keep.

use avrig_config::diagnostic::Result;
use avrig_config::yaml::Node;

/// The keys of a range.
pub const RANGE_KEYS: &[&str] = &["min", "max", "above", "below"];

/// The values that a number may have. There is at least one.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    min: f64,
    max: f64,
}

impl Bounds {
    /// Reads `any`, a number or a range. `round` gives the nearest number that a message can hold.
    fn read_rounded(node: &Node, round: fn(f64) -> f64) -> Result<Self> {
        let read = |node: &Node| read_number(node).map(round);
        let (mut min, mut max) = (f64::NEG_INFINITY, f64::INFINITY);
        if node.is_map() {
            let fields = node.fields("a range", RANGE_KEYS)?;
            if RANGE_KEYS.iter().all(|key| fields.get(key).is_none()) {
                let error = node.error("this range has no bounds");
                return Err(error.help("give `min`, `max` or both, or write `any`"));
            }
            let above = fields.read("above", read)?.map(f64::next_up);
            let below = fields.read("below", read)?.map(f64::next_down);
            min = (fields.read("min", read)?.into_iter().chain(above)).fold(min, f64::max);
            max = (fields.read("max", read)?.into_iter().chain(below)).fold(max, f64::min);
        } else if node.text("a number, a range or `any`")? != "any" {
            min = read(node)?;
            max = min;
        }
        if min > max {
            let error = node.error("no number is in this range");
            return Err(error.help("make the lower bound the smaller"));
        }
        Ok(Self { min, max })
    }

    /// Reads the bounds of a number in text.
    pub fn read(node: &Node) -> Result<Self> {
        Self::read_rounded(node, |number| number)
    }

    pub fn contains(self, number: f64) -> bool {
        (self.min..=self.max).contains(&number)
            || (self.min, self.max) == (-f64::INFINITY, f64::INFINITY)
    }

    /// Returns the only number within them, if there is just one.
    pub fn exact(self) -> Option<f64> {
        (self.min == self.max).then_some(self.min)
    }

    /// Returns a number within them: a whole one near 1, if there is any.
    pub fn example(self) -> f64 {
        let nearest = 1f64.clamp(self.min, self.max);
        let mut whole = [nearest.ceil(), nearest.floor()].into_iter();
        whole.find(|&it| self.contains(it)).unwrap_or(nearest)
    }
}

/// Reads a finite number, in decimal or as in `0x1F`.
fn read_number(node: &Node) -> Result<f64> {
    let text = node.text("a number")?.trim();
    let number = match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok().map(f64::from),
        None => text.parse().ok().filter(|it: &f64| it.is_finite()),
    };
    number.ok_or_else(|| {
        node.error(format!("`{text}` is not a number"))
            .help("write one as in `12`, `-2.5` or `0x1F`, with no unit")
    })
}

/// The type of a binary number.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    /// Its name, which spells out its encoding, its bits and its byte order.
    pub name: &'static str,
}

impl Field {
    pub const NAMES: &[&str] = &[
        "u8", "i8", "u16be", "u16le", "i16be", "i16le", "u32be", "u32le", "i32be", "i32le",
        "f32be", "f32le",
    ];

    pub fn named(name: &str) -> Option<Self> {
        let name = Self::NAMES.iter().find(|known| **known == name)?;
        Some(Self { name })
    }

    /// Returns its size in bytes.
    pub fn size(self) -> usize {
        match self.name.as_bytes()[1] {
            b'8' => 1,
            b'1' => 2,
            _ => 4,
        }
    }

    fn is_float(self) -> bool {
        self.name.starts_with('f')
    }

    /// Returns the least and the greatest number that it holds.
    fn limits(self) -> (f64, f64) {
        let count = 256f64.powi(self.size() as i32);
        match self.name.as_bytes()[0] {
            b'u' => (0.0, count - 1.0),
            b'i' => (-count / 2.0, count / 2.0 - 1.0),
            _ => (f32::MIN.into(), f32::MAX.into()),
        }
    }

    /// Reads bounds within which there is a number that it holds.
    pub fn read_bounds(self, node: &Node) -> Result<Bounds> {
        let bounds = match self.is_float() {
            true => Bounds::read_rounded(node, |number| f64::from(number as f32))?,
            false => Bounds::read(node)?,
        };
        let (least, greatest) = self.limits();
        let (min, max) = (bounds.min.max(least), bounds.max.min(greatest));
        if (if self.is_float() { min } else { min.ceil() }) <= max {
            return Ok(bounds);
        }
        let error = node.error(format!(
            "`{}` does not fit into `{}`",
            node.summary(),
            self.name
        ));
        Err(error.help(match self.is_float() {
            true => "it holds numbers up to 3.4e38".to_owned(),
            false => format!("it holds whole numbers from {least} to {greatest}"),
        }))
    }

    /// Returns the bytes of a number that it holds.
    pub fn encode(self, number: f64) -> Vec<u8> {
        let bits = match self.is_float() {
            true => (number as f32).to_bits(),
            false => number as i64 as u32,
        };
        let mut bytes = bits.to_le_bytes()[..self.size()].to_vec();
        if self.name.ends_with("be") {
            bytes.reverse();
        }
        bytes
    }

    /// Returns the number in as many bytes as it has.
    pub fn decode(self, bytes: &[u8]) -> f64 {
        let add = |bits: u32, &byte: &u8| bits << 8 | u32::from(byte);
        let bits = match self.name.ends_with("be") {
            true => bytes.iter().fold(0, add),
            false => bytes.iter().rev().fold(0, add),
        };
        let (least, greatest) = self.limits();
        match f64::from(bits) {
            _ if self.is_float() => f32::from_bits(bits).into(),
            number if number > greatest => number + 2.0 * least,
            number => number,
        }
    }

    /// Formats the number in these bytes, so that it is read back as the same.
    pub fn show(self, bytes: &[u8]) -> String {
        match self.decode(bytes) {
            number if self.is_float() => (number as f32).to_string(),
            number => number.to_string(),
        }
    }
}

/// What stands at the start of text that is still arriving.
pub(crate) enum Scan {
    /// No number.
    None,
    /// Only the next bytes can tell.
    Open,
    /// A number, of so many bytes.
    Number(f64, usize),
}

/// Reads the number at the start of `text`, as in `-12`, `3.50` or `1.2e+03`.
///
/// An exponent needs its sign, since `X10E5` is two numbers in G-code.
pub(crate) fn scan_number(text: &[u8]) -> Scan {
    let digits = |from: usize| {
        text[from..]
            .iter()
            .take_while(|it| it.is_ascii_digit())
            .count()
    };
    let mut end = usize::from(matches!(text.first(), Some(b'+' | b'-')));
    match digits(end) {
        0 if end < text.len() => return Scan::None,
        count => end += count,
    }
    let (fraction, exponent): (&[&[u8]], &[&[u8]]) = (&[b"."], &[b"eE", b"+-"]);
    for lead in [fraction, exponent] {
        if text[end..]
            .iter()
            .zip(lead)
            .all(|(byte, any_of)| any_of.contains(byte))
        {
            let first = end + lead.len();
            if first >= text.len() {
                return Scan::Open;
            }
            if digits(first) > 0 {
                end = first + digits(first);
            }
        }
    }
    let number = str::from_utf8(&text[..end])
        .ok()
        .and_then(|it| it.parse().ok());
    match number {
        _ if end == text.len() => Scan::Open,
        Some(number) => Scan::Number(number, end),
        None => Scan::None,
    }
}
