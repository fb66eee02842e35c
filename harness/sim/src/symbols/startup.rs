//! Reads what avr-libc's start-up code gives away about an image that has no symbols.

use crate::isa::{CLI, is_call, jump_target, length};

/// Start-up code, with the loops that fill RAM and run constructors, is shorter than this.
const MAX_WORDS: u32 = 96;

/// Holds the start-up code, which the reset vector leads to.
pub(crate) struct Startup<'a> {
    flash: &'a [u8],
    address: u32,
    words: Vec<u16>,
}

fn word(flash: &[u8], address: u32) -> Option<u16> {
    Some(u16::from_le_bytes(
        *flash.get(address as usize..)?.first_chunk()?,
    ))
}

fn jump_at(flash: &[u8], address: u32) -> Option<u32> {
    jump_target(
        address,
        word(flash, address)?,
        word(flash, address + 2).unwrap_or(0),
    )
}

/// Returns the constant of an LDI or a CPI.
fn constant(opcode: u16) -> u16 {
    (opcode >> 4) & 0xF0 | opcode & 0x0F
}

impl<'a> Startup<'a> {
    pub fn of(flash: &'a [u8]) -> Self {
        let address = jump_at(flash, 0);
        let words = (0..MAX_WORDS).map_while(|n| word(flash, address? + 2 * n));
        let mut startup = Self {
            flash,
            address: address.unwrap_or(0),
            words: words.collect(),
        };
        if let Some((end, _)) = startup.jump_to_exit() {
            startup.words.truncate(end + 2);
        }
        startup
    }

    /// Returns the first stack pointer, from `ldi r28, low; ldi r29, high; out SPH, r29; out SPL,
    /// r28`.
    pub fn initial_stack(&self) -> Option<u16> {
        self.words.windows(4).take(16).find_map(|code| match *code {
            [low, high, 0xBFDE, 0xBFCD] if low & 0xF0F0 == 0xE0C0 && high & 0xF0F0 == 0xE0D0 => {
                Some(constant(high) << 8 | constant(low))
            }
            _ => None,
        })
    }

    /// Returns the end of static data, from the loops that copy `.data` and clear `.bss`. Each ends
    /// in `st X+; cpi r26, low; cpc r27, rN`, and loads `rN` before it begins.
    pub fn static_end(&self) -> Option<u16> {
        let ends = self
            .words
            .windows(3)
            .enumerate()
            .filter_map(|(index, code)| {
                let &[0x920D | 0x921D, compare_low, compare_high] = code else {
                    return None;
                };
                if compare_low & 0xF0F0 != 0x30A0 || compare_high & 0xFFF0 != 0x07B0 {
                    return None;
                }
                let load = 0xE000 | (compare_high & 0xF) << 4;
                let high = self.words[..index]
                    .iter()
                    .rfind(|&&opcode| opcode & 0xF0F0 == load)?;
                Some(constant(*high) << 8 | constant(compare_low))
            });
        ends.max()
    }

    /// Returns its byte addresses, or none if it does not end as avr-libc's does.
    pub fn range(&self) -> std::ops::Range<u32> {
        let words = self.jump_to_exit().map_or(0, |(index, _)| index + 1);
        self.address..self.address + 2 * words as u32
    }

    /// Returns where `main` returns to.
    pub fn exit(&self) -> Option<u32> {
        self.jump_to_exit().map(|(_, exit)| exit)
    }

    /// Returns the index of the jump in `call main; jmp exit`, and the `_exit` that it leads to.
    fn jump_to_exit(&self) -> Option<(usize, u32)> {
        let calls = self
            .words
            .iter()
            .enumerate()
            .filter(|&(_, &opcode)| is_call(opcode));
        calls.into_iter().find_map(|(index, &call)| {
            let jump = self.address + 2 * index as u32 + length(call);
            let exit =
                jump_at(self.flash, jump).filter(|&exit| word(self.flash, exit) == Some(CLI))?;
            // The C library's `exit` is itself `cli; jmp _exit`.
            let onward = jump_at(self.flash, exit + 2).filter(|&onward| onward != exit + 2);
            let onward = onward.filter(|&onward| word(self.flash, onward) == Some(CLI));
            Some(((jump - self.address) as usize / 2, onward.unwrap_or(exit)))
        })
    }
}
