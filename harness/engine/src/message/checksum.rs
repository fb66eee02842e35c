//! The checksums of common protocols, and how each is written into a message.

use avrig_config::diagnostic::Result;
use avrig_config::yaml::Node;
use crc::Crc;

use self::Notation::{Big, Hex, Little, StarDecimal, StarHex};

/// A checksum, with the way in which it is written.
#[derive(Clone, Copy)]
pub(crate) struct Checksum {
    pub name: &'static str,
    /// The size of its value, in bytes.
    size: usize,
    notation: Notation,
    compute: fn(&[u8]) -> u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Notation {
    /// Bytes, the most significant first.
    Big,
    /// Bytes, the least significant first.
    Little,
    /// Hexadecimal digits.
    Hex,
    /// A `*` and hexadecimal digits.
    StarHex,
    /// A `*` and a decimal number.
    StarDecimal,
}

/// Makes the function for a CRC of the catalogue, whose table is built by the compiler.
macro_rules! crc {
    ($width:ty, $algorithm:ident) => {
        |bytes| {
            static CRC: Crc<$width> = Crc::<$width>::new(&crc::$algorithm);
            CRC.checksum(bytes).into()
        }
    };
}

const fn entry(
    name: &'static str,
    size: usize,
    notation: Notation,
    compute: fn(&[u8]) -> u32,
) -> Checksum {
    Checksum {
        name,
        size,
        notation,
        compute,
    }
}

#[rustfmt::skip]
const CHECKSUMS: &[Checksum] = &[
    entry("sum8", 1, Big, sum),
    entry("sum16", 2, Big, sum),
    entry("xor", 1, Big, xor),
    entry("lrc", 1, Big, |bytes| sum(bytes).wrapping_neg()),
    entry("fletcher8", 2, Big, fletcher),
    entry("nmea", 1, StarHex, nmea),
    entry("marlin", 1, StarDecimal, xor),
    entry("modbus-ascii", 1, Hex, lrc_of_digits),
    entry("crc8", 1, Big, crc!(u8, CRC_8_SMBUS)),
    entry("crc8-maxim", 1, Big, crc!(u8, CRC_8_MAXIM_DOW)),
    entry("crc8-sensirion", 1, Big, crc!(u8, CRC_8_NRSC_5)),
    entry("crc8-j1850", 1, Big, crc!(u8, CRC_8_SAE_J1850)),
    entry("crc8-dvb-s2", 1, Big, crc!(u8, CRC_8_DVB_S2)),
    entry("crc16-modbus", 2, Little, crc!(u16, CRC_16_MODBUS)),
    entry("crc16-ccitt", 2, Big, crc!(u16, CRC_16_IBM_3740)),
    entry("crc16-xmodem", 2, Big, crc!(u16, CRC_16_XMODEM)),
    entry("crc16-kermit", 2, Little, crc!(u16, CRC_16_KERMIT)),
    entry("crc16-x25", 2, Little, crc!(u16, CRC_16_IBM_SDLC)),
    entry("crc16-mcrf4xx", 2, Little, crc!(u16, CRC_16_MCRF4XX)),
    entry("crc16-arc", 2, Little, crc!(u16, CRC_16_ARC)),
    entry("crc32", 4, Little, crc!(u32, CRC_32_ISO_HDLC)),
];

/// Lists the names of the checksums.
pub fn names() -> Vec<&'static str> {
    CHECKSUMS.iter().map(|checksum| checksum.name).collect()
}

fn sum(bytes: &[u8]) -> u32 {
    (bytes.iter()).fold(0, |sum: u32, &byte| sum.wrapping_add(byte.into()))
}

fn xor(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0, |all, byte| all ^ byte).into()
}

/// Computes the sum of the bytes and the sum of those sums, each modulo 256, as u-blox's UBX does.
fn fletcher(bytes: &[u8]) -> u32 {
    let sums = bytes.iter().fold([0u8; 2], |[first, second], &byte| {
        let first = first.wrapping_add(byte);
        [first, second.wrapping_add(first)]
    });
    u16::from_be_bytes(sums).into()
}

/// Computes the XOR of a sentence without the character that starts it.
fn nmea(sentence: &[u8]) -> u32 {
    match sentence {
        [b'$' | b'!', rest @ ..] => xor(rest),
        _ => xor(sentence),
    }
}

/// Computes the LRC of the bytes that hexadecimal digits stand for. It passes over the colon.
fn lrc_of_digits(text: &[u8]) -> u32 {
    let digits = text.iter().filter_map(|&it| char::from(it).to_digit(16));
    let values = digits.zip([16, 1].iter().cycle());
    values.fold(0, |lrc, (digit, weight)| lrc.wrapping_sub(digit * weight))
}

impl Checksum {
    /// Reads a checksum's name, or a mapping of its `type` and how it is written, `as`.
    pub fn read(node: &Node) -> Result<Self> {
        if node.is_map() {
            let fields = node.fields("a checksum", &["type", "as"])?;
            let checksum = Self::named(fields.require("type")?)?;
            let notations = [("big-endian", Big), ("little-endian", Little), ("hex", Hex)];
            let notation = fields.read("as", |it| it.choice("a way to write it", &notations))?;
            return Ok(Self {
                notation: notation.unwrap_or(checksum.notation),
                ..checksum
            });
        }
        Self::named(node)
    }

    /// Returns the checksum of this name.
    pub fn find(name: &str) -> Option<Self> {
        CHECKSUMS.iter().find(|it| it.name == name).copied()
    }

    /// Looks up a name. A near one is not suggested, since it would be another algorithm.
    fn named(node: &Node) -> Result<Self> {
        let choices: Vec<_> = CHECKSUMS.iter().map(|it| (it.name, *it)).collect();
        node.choice("a checksum", &choices)
    }

    /// Returns whether it is written as text.
    pub fn is_text(&self) -> bool {
        !matches!(self.notation, Big | Little)
    }

    /// Returns whether it is written after a `*`.
    pub fn has_star(&self) -> bool {
        matches!(self.notation, StarHex | StarDecimal)
    }

    /// Returns the line end that its protocol has.
    pub fn line_end(&self) -> &'static str {
        match self.name {
            "nmea" | "modbus-ascii" => "\r\n",
            _ => "\n",
        }
    }

    /// Returns the checksum of `bytes`, as it follows them.
    pub fn of(&self, bytes: &[u8]) -> Vec<u8> {
        let value = (self.compute)(bytes) & (u32::MAX >> (32 - 8 * self.size));
        let digits = 2 * self.size;
        match self.notation {
            Big => value.to_be_bytes()[4 - self.size..].to_vec(),
            Little => value.to_le_bytes()[..self.size].to_vec(),
            Hex => format!("{value:0digits$X}").into(),
            StarHex => format!("*{value:0digits$X}").into(),
            StarDecimal => format!("*{value}").into(),
        }
    }
}
