//! Chooses the change to an instruction that imitates a mistake in its source.
//!
//! Instructions that only keep the stack and the calling convention in order get none. No source
//! says them, and any test at all would notice the crash.

use super::{Class, classify, jump_target, length};
use crate::register::{IO_START, SREG};

const NOP: u16 = 0x0000;
const RET: u16 = 0x9508;
/// The low register of Y, which is the frame pointer in a function that has a frame.
const Y: u16 = 28;
/// The data addresses of RAMPZ, EIND, the stack pointer and SREG.
const CORE_REGISTERS: std::ops::RangeInclusive<u16> = SREG - 4..=SREG;
/// The most words between arithmetic on a copy of the stack pointer and the write of its low half.
const STACK_WRITE_WORDS: u32 = 6;

/// Describes what a mutation does to its instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Change {
    /// A branch is taken when it was not, and the other way round.
    InvertBranch,
    /// A test of a bit skips when it did not, and the other way round.
    InvertSkip,
    /// CPSE never skips.
    NeverEqual,
    /// A comparison has the next constant.
    Compare { from: u8, to: u8 },
    /// A constant that is added or subtracted differs by one.
    OffByOne,
    /// One operator stands for another.
    Operator {
        from: &'static str,
        to: &'static str,
    },
    /// An operator with one operand is left out.
    OmitOperator(&'static str),
    /// A store is left out. Its data address is given if the instruction holds it.
    OmitStore(Option<u16>),
    /// A call is left out. Its target is given if the instruction holds it.
    OmitCall(Option<u32>),
}

/// An instruction in its surroundings.
pub(crate) struct Site<'a> {
    pub address: u32,
    /// Returns the word at a byte address.
    pub word: &'a dyn Fn(u32) -> u16,
    /// Whether its function has put a frame on the stack.
    pub has_frame: bool,
    /// Whether it is a jump to the start of another function.
    pub is_tail_call: bool,
}

/// Returns whether the opcode copies the stack pointer to Y, as a prologue does.
pub(crate) fn sets_frame_pointer(opcode: u16) -> bool {
    opcode == 0xB7CD
}

/// Returns where a CALL or an RCALL goes.
pub(crate) fn call_target(address: u32, opcode: u16, next: u16) -> Option<u32> {
    match classify(opcode) {
        Class::Call if length(opcode) == 4 => jump_target(address, opcode & !0x0002, next),
        Class::Call if opcode >> 12 == 0xD => jump_target(address, opcode & !0x1000, next),
        _ => None,
    }
}

impl Site<'_> {
    fn after(&self, words: u32) -> u16 {
        (self.word)(self.address + 2 * words)
    }

    /// Returns the change and the new first word. A second word becomes a NOP.
    pub fn mutate(&self) -> Option<(Change, u16)> {
        self.mutate_flow()
            .or_else(|| self.mutate_store())
            .or_else(|| self.mutate_arithmetic())
    }

    fn mutate_flow(&self) -> Option<(Change, u16)> {
        let (opcode, next) = (self.after(0), self.after(1));
        Some(match opcode {
            _ if self.is_tail_call => (
                Change::OmitCall(jump_target(self.address, opcode, next)),
                RET,
            ),
            _ if matches!(classify(opcode), Class::Call | Class::FarCall) => (
                Change::OmitCall(call_target(self.address, opcode, next)),
                NOP,
            ),
            // A branch to the next instruction only takes time.
            0xF000..=0xF7FF if opcode & 0x03F8 != 0 => (Change::InvertBranch, opcode ^ 0x0400),
            // SBIC, SBIS, SBRC and SBRS.
            0x9900..=0x99FF | 0x9B00..=0x9BFF | 0xFC00..=0xFFF7 => {
                (Change::InvertSkip, opcode ^ 0x0200)
            }
            0x1000..=0x13FF => (Change::NeverEqual, NOP),
            _ => return None,
        })
    }

    fn mutate_store(&self) -> Option<(Change, u16)> {
        let opcode = self.after(0);
        let address = match opcode {
            // STS.
            _ if opcode & 0xFE0F == 0x9200 => Some(self.after(1)),
            // CBI and SBI.
            0x9800..=0x98FF | 0x9A00..=0x9AFF => Some(IO_START + (opcode >> 3 & 0x1F)),
            // OUT.
            0xB800..=0xBFFF => Some(IO_START + (opcode >> 5 & 0x30 | opcode & 0xF)),
            // ST, but not PUSH.
            0x9200..=0x93FF if opcode & 0xF != 0xF => None,
            // STD, but not into the frame, where most stores only save a register.
            _ if opcode & 0xD200 == 0x8200 && !(self.has_frame && opcode & 8 != 0) => None,
            _ => return None,
        };
        let is_core = address.is_some_and(|address| CORE_REGISTERS.contains(&address));
        (!is_core).then_some((Change::OmitStore(address), NOP))
    }

    /// Changes an operator or its constant. Of one that takes several instructions, only the first
    /// is changed, so those that take in a carry have no arm here.
    fn mutate_arithmetic(&self) -> Option<(Change, u16)> {
        let opcode = self.after(0);
        let (d, r) = (opcode >> 4 & 0x1F, opcode >> 5 & 0x10 | opcode & 0xF);
        let constant = (opcode >> 4 & 0xF0 | opcode & 0xF) as u8;
        let with_constant = |k: u8| opcode & 0xF0F0 | u16::from(k & 0xF0) << 4 | u16::from(k & 0xF);
        let swap = |from, to, bits: u16| (Change::Operator { from, to }, opcode ^ bits);
        let omit = |name| (Change::OmitOperator(name), NOP);
        Some(match opcode {
            0x0C00..=0x0FFF if d == r => omit("<<"),
            0x0C00..=0x0FFF => swap("+", "-", 0x1400),
            // With one register twice, these only clear it or test it.
            0x1800..=0x2BFF if d == r => return None,
            0x1800..=0x1BFF => swap("-", "+", 0x1400),
            0x2000..=0x23FF => swap("&", "|", 0x0800),
            0x2400..=0x27FF => swap("^", "&", 0x0400),
            0x2800..=0x2BFF if d.abs_diff(r) < 4 && self.is_test_for_zero() => return None,
            0x2800..=0x2BFF => swap("|", "&", 0x0800),
            0x3000..=0x3FFF => {
                let (from, to) = (constant, constant.checked_add(1).unwrap_or(254));
                (Change::Compare { from, to }, with_constant(to))
            }
            0x5000..=0x5FFF if self.moves_stack(d | 16) => return None,
            // A compiler adds a constant by subtracting its negative. Neither may become zero.
            0x5000..=0x5FFF if constant > 127 => (Change::OffByOne, with_constant(constant - 1)),
            0x5000..=0x5FFF => (Change::OffByOne, with_constant(constant + 1)),
            0x6000..=0x6FFF => swap("|", "&", 0x1000),
            0x7000..=0x7FFF => swap("&", "|", 0x1000),
            0x9400..=0x95FF => match opcode & 0xF {
                0x0 => omit("~"),
                0x1 => omit("-"),
                0x3 => swap("+ 1", "- 1", 0x0009),
                0xA => swap("- 1", "+ 1", 0x0009),
                0x5 | 0x6 => omit(">>"),
                _ => return None,
            },
            0x9600..=0x97FF => return self.mutate_word_arithmetic(),
            _ => return None,
        })
    }

    /// Changes ADIW or SBIW. Before a branch the latter is a comparison, unless it counts a loop down.
    fn mutate_word_arithmetic(&self) -> Option<(Change, u16)> {
        let opcode = self.after(0);
        let constant = (opcode >> 2 & 0x30 | opcode & 0xF) as u8;
        if constant == 0 || self.moves_stack(24 + (opcode >> 3 & 6)) {
            return None;
        }
        let is_countdown = constant == 1 && self.after(1) & 0xFE07 == 0xF601;
        let (from, to) = match opcode & 0x0100 {
            0 => ("+", "-"),
            _ if self.after(1) & 0xF800 == 0xF000 && !is_countdown => {
                let to = if constant == 63 { 62 } else { constant + 1 };
                let word = opcode & 0xFF30 | u16::from(to & 0x30) << 2 | u16::from(to & 0xF);
                return Some((Change::Compare { from: constant, to }, word));
            }
            _ => ("-", "+"),
        };
        Some((Change::Operator { from, to }, opcode ^ 0x0100))
    }

    /// Returns whether only ORs lie between here and a BREQ or a BRNE. That is how a compiler tests
    /// a number of several bytes for zero.
    fn is_test_for_zero(&self) -> bool {
        let mut following = (1..=3).map(|words| self.after(words));
        let other = following.find(|opcode| opcode & 0xFC00 != 0x2800);
        other.is_some_and(|opcode| opcode & 0xF807 == 0xF001)
    }

    /// Returns whether arithmetic on this register moves the frame pointer or the stack pointer.
    fn moves_stack(&self, register: u16) -> bool {
        let out_spl = 0xBE0D | register << 4;
        (self.has_frame && register == Y)
            || (1..=STACK_WRITE_WORDS).any(|words| self.after(words) == out_spl)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mutated(words: &[u16], has_frame: bool) -> Option<u16> {
        let site = Site {
            address: 0,
            word: &|address| words.get(address as usize / 2).copied().unwrap_or(NOP),
            has_frame,
            is_tail_call: false,
        };
        site.mutate().map(|mutation| mutation.1)
    }

    /// The encodings are those of the AVR Instruction Set Manual.
    #[test]
    fn each_kind_of_instruction_becomes_its_counterpart() {
        for (name, words, expected) in [
            ("breq, brne", &[0xF009][..], 0xF409),
            ("sbis, sbic", &[0x9B4A], 0x994A),
            ("sbrc, sbrs", &[0xFD83], 0xFF83),
            ("cpi r24 with 15, 16", &[0x308F], 0x3180),
            ("cpi r24 with 255, 254", &[0x3F8F], 0x3F8E),
            ("add, sub", &[0x0F86], 0x1B86),
            ("and, or", &[0x2386], 0x2B86),
            ("eor, and", &[0x2786], 0x2386),
            ("ori, andi", &[0x6081], 0x7081),
            ("subi r24 with -1, -2", &[0x5F8F], 0x5F8E),
            ("inc, dec", &[0x9583], 0x958A),
            ("adiw, sbiw", &[0x9601], 0x9701),
            (
                "sbiw r24 with 15, 16, before a branch",
                &[0x970F, 0xF009],
                0x9740,
            ),
            ("std Y+1 with no frame", &[0x8389], NOP),
            ("sts", &[0x9380, 0x0100], NOP),
            ("rcall", &[0xD005], NOP),
        ] {
            assert_eq!(mutated(words, false), Some(expected), "{name}");
        }
    }

    #[test]
    fn what_only_keeps_the_stack_in_order_is_left_alone() {
        for (name, words, has_frame) in [
            ("push", &[0x93CF][..], false),
            ("pop", &[0x91CF], false),
            ("rcall .+0", &[0xD000], false),
            ("clr r1", &[0x2411], false),
            ("out SREG", &[0xBE0F], false),
            ("out SPL", &[0xBFCD], false),
            (
                "adiw r24, which goes to SPL",
                &[0x9604, 0xBF9E, 0xBF8D],
                false,
            ),
            ("sbiw r28", &[0x9724], true),
            ("std Y+1", &[0x8389], true),
        ] {
            assert_eq!(mutated(words, has_frame), None, "{name}");
        }
    }

    #[test]
    fn every_mutant_is_another_valid_instruction() {
        for opcode in (0..=u16::MAX).filter(|&opcode| classify(opcode) != Class::Invalid) {
            if let Some(word) = mutated(&[opcode, 0x0100], false) {
                let is_valid = classify(word) == Class::Plain && length(word) == 2;
                assert!(word != opcode && is_valid, "{opcode:#06x}");
            }
        }
    }
}
