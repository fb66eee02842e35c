//! Logs what the program compares, so that a fuzzer can give it the value that it looks for.

use std::collections::BTreeMap;

use super::{Next, decode_at};
use crate::isa::decode::{Mnemonic, Operands};

/// The most comparisons that are kept for one instruction.
const MAX_PER_SITE: usize = 48;
/// How many bytes of memory are kept from each side.
const TEXT_BYTES: u32 = 24;

/// Describes one comparison.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// Two numbers of up to four bytes were compared.
    Numbers(u32, u32),
    /// The same, where the second is a constant in the code.
    WithConstant(u32, u32),
    /// Two bytes differed, as in `strcmp`. Each side has its byte, and then those that follow it in the
    /// memory from which it was loaded.
    Texts(Vec<u8>, Vec<u8>),
}

/// Tells where a register was loaded from through a pointer.
#[derive(Clone, Copy)]
enum Source {
    Data(u16),
    Flash(u32),
}

#[derive(Clone, Default)]
pub(super) struct ComparisonLog {
    sources: [Option<Source>; 32],
    /// The comparison that the last instruction began or carried on: its operands, and their bytes so far.
    open: Option<(u32, u32, u32)>,
    /// Whether that began with a constant.
    is_constant: bool,
    by_site: BTreeMap<u32, Vec<Comparison>>,
}

impl ComparisonLog {
    pub fn trace(&mut self, next: &Next<'_>) {
        use Mnemonic::*;
        let (mnemonic, Operands { d, r, .. }) =
            (next.instruction.mnemonic, next.instruction.operands);
        let left = u32::from(next.register(d & 31));
        let right = match mnemonic {
            Cp | Cpc | Cpse | Sub | Sbc => next.register(r).into(),
            _ => u32::from(r),
        };
        if matches!(mnemonic, Cp | Cpse | Sub) && left != right {
            self.log_texts(next, [d, r]);
        }
        if matches!(mnemonic, Cp | Cpi | Sub | Subi | Sbiw) {
            self.is_constant = !matches!(mnemonic, Cp | Sub) || r == 1;
        }
        self.open = match (mnemonic, self.open) {
            (Cp | Cpi | Sub | Subi, _) => Some((left, right, 1)),
            (Sbiw, _) => Some((next.core.get_word(d.into()).into(), right, 2)),
            (Cpc | Sbc | Sbci, Some((a, b, bytes @ ..4))) => {
                Some((a | left << (8 * bytes), b | right << (8 * bytes), bytes + 1))
            }
            // These leave the flags alone, and compilers put them within a comparison.
            (Ldi | Mov | Movw | Lds | Ldd, open) => open,
            (Breq | Brne | Brcs | Brcc | Brlt | Brge | Brmi | Brpl, Some((a, b, _))) => {
                let comparison = match self.is_constant {
                    true => Comparison::WithConstant(a, b),
                    false => Comparison::Numbers(a, b),
                };
                self.log(next.site, || comparison);
                None
            }
            (Cpse, _) => {
                self.log(next.site, || Comparison::Numbers(left, right));
                None
            }
            _ => None,
        };
        self.sources[usize::from(d & 31)] = match mnemonic {
            Ldd | LdInc | LdDec => next.address.map(Source::Data),
            Lpm => Some(Source::Flash(next.core.pointers().z.into())),
            Elpm => Some(Source::Flash(next.core.extended_z())),
            Mov => self.sources[usize::from(r)],
            Ldi | Lds | In | Pop | Movw | Add | Adc | Eor => None,
            _ => return,
        };
    }

    fn log_texts(&mut self, next: &Next<'_>, registers: [u8; 2]) {
        let sources = registers.map(|register| self.sources[usize::from(register)]);
        // A test for the end of a text compares with the zero register.
        if sources.iter().all(Option::is_none) || registers.contains(&1) {
            return;
        }
        // A subtraction is a comparison only if a test follows it.
        let following = decode_at(next.core, next.site as usize / 2 + 1).mnemonic;
        if next.instruction.mnemonic == Mnemonic::Sub
            && !matches!(following, Mnemonic::Cpse | Mnemonic::Breq | Mnemonic::Brne)
        {
            return;
        }
        let text = |side: usize| {
            let byte = |offset: u32| match sources[side]? {
                Source::Data(address) => Some(next.core.get(address.checked_add(offset as u16)?)),
                Source::Flash(address) => {
                    let at = address + offset;
                    Some(next.core.flash_word(at & !1).to_le_bytes()[at as usize % 2])
                }
            };
            let first = byte(0).unwrap_or(next.register(registers[side]));
            let rest = (1..TEXT_BYTES).map_while(byte);
            [first].into_iter().chain(rest).collect()
        };
        self.log(next.site, || Comparison::Texts(text(0), text(1)));
    }

    fn log(&mut self, site: u32, comparison: impl FnOnce() -> Comparison) {
        let known = self.by_site.entry(site).or_default();
        if known.len() < MAX_PER_SITE {
            let comparison = comparison();
            if !known.contains(&comparison) {
                known.push(comparison);
            }
        }
    }

    /// Forgets what the registers held, after a stretch that was not traced.
    pub fn resume(&mut self) {
        (self.sources, self.open) = ([None; 32], None);
    }

    pub fn finish(self) -> Vec<(u32, Comparison)> {
        let with_site = |(site, all): (u32, Vec<_>)| all.into_iter().map(move |one| (site, one));
        self.by_site.into_iter().flat_map(with_site).collect()
    }
}
