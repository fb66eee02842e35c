//! Keeps the checksum at the end of a frame right while the frame is changed.

use crate::message::Checksum as Method;

/// The checksums that are looked for, in this order. Each further one of a single byte would make more
/// frames fit by chance.
const METHODS: [&str; 9] = [
    "crc32",
    "crc16-modbus",
    "crc16-ccitt",
    "crc16-xmodem",
    "fletcher8",
    "nmea",
    "sum8",
    "lrc",
    "xor",
];
/// The most bytes before those that are summed, and after the checksum.
const MAX_HEAD: usize = 3;
const MAX_END: usize = 2;

/// Where a frame has its checksum, and of which kind.
#[derive(Clone, Copy)]
pub(super) struct Checksum {
    method: Method,
    /// The bytes before those that are summed.
    head: usize,
    /// The bytes after the checksum.
    end: usize,
}

impl Checksum {
    /// Returns the checksum that these bytes end in, if they do. A short one can fit by chance.
    pub fn find(bytes: &[u8]) -> Option<Self> {
        let places = || (0..=MAX_END).flat_map(|end| (0..=MAX_HEAD).map(move |head| (head, end)));
        let of = |method| places().map(move |(head, end)| Self { method, head, end });
        METHODS
            .into_iter()
            .filter_map(Method::find)
            .flat_map(of)
            .find(|checksum| {
                (checksum.due(bytes)).is_some_and(|(at, due)| {
                    at > checksum.head + 1 && bytes[at..].starts_with(&due)
                })
            })
    }

    /// Returns where the checksum of these bytes belongs, and what it must be.
    pub fn due(self, bytes: &[u8]) -> Option<(usize, Vec<u8>)> {
        let at = (bytes.len()).checked_sub(self.end + self.method.of(&[]).len())?;
        Some((at, self.method.of(bytes.get(self.head..at)?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The CRCs are the catalogued check values of CRC-16/MODBUS, CRC-16/IBM-3740 and CRC-16/XMODEM. The
    /// digits add up to 477, which is 0x1DD, and their exclusive or is 0x31.
    #[test]
    fn each_method_is_found_from_its_check_value() {
        for (method, end) in [
            ("crc16-modbus", &b"\x37\x4B"[..]),
            ("crc16-ccitt", b"\x29\xB1"),
            ("crc16-xmodem", b"\x31\xC3"),
            ("sum8", b"\xDD"),
            ("lrc", b"\x23"),
            ("xor", b"\x31"),
        ] {
            let found = Checksum::find(&[b"$123456789", end].concat()).unwrap();
            assert_eq!((found.method.name, found.head), (method, 1));
        }
        assert!(METHODS.into_iter().all(|name| Method::find(name).is_some()));
    }
}
