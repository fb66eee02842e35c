//! Reads source lines from the stabs format, which is what plain `-g` gives with Debian's avr-gcc.

use std::ffi::CStr;
use std::path::{Path, PathBuf};

/// The header of a compilation unit, whose value is the size of the unit's strings.
const N_UNDF: u8 = 0x00;
/// The start of a function, or its end if the name is empty.
const N_FUN: u8 = 0x24;
/// A source line, whose value is an offset from the start of the function.
const N_SLINE: u8 = 0x44;
/// The main source file, or its folder if the name ends in a slash.
const N_SO: u8 = 0x64;
/// An included source file.
const N_SOL: u8 = 0x84;

/// Returns the file and line of an address in the function that begins at `function`.
pub(super) fn line_at(
    stabs: &[u8],
    strings: &[u8],
    function: u64,
    address: u64,
) -> Option<(PathBuf, u32)> {
    let (mut unit_strings, mut next_unit_strings) = (0, 0);
    let (mut folder, mut file) = ("", "");
    let (mut is_inside, mut found) = (false, None);
    for &[n0, n1, n2, n3, kind, _, l0, l1, v0, v1, v2, v3] in stabs.as_chunks::<12>().0 {
        let value = u64::from(u32::from_le_bytes([v0, v1, v2, v3]));
        let name = || {
            let start =
                usize::try_from(unit_strings + u64::from(u32::from_le_bytes([n0, n1, n2, n3])))
                    .ok()?;
            CStr::from_bytes_until_nul(strings.get(start..)?)
                .ok()?
                .to_str()
                .ok()
        };
        match kind {
            N_UNDF => {
                (unit_strings, next_unit_strings) = (next_unit_strings, next_unit_strings + value)
            }
            N_SO if name()?.ends_with('/') => folder = name()?,
            N_SO | N_SOL => file = name()?,
            N_FUN => is_inside = value == function && !name()?.is_empty(),

            N_SLINE if is_inside && function + value <= address => {
                found = Some((
                    Path::new(folder).join(file),
                    u16::from_le_bytes([l0, l1]).into(),
                ));
            }
            _ => {}
        }
    }
    found
}
