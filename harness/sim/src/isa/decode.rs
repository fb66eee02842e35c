//! Decodes an opcode into what it does and its operands, following the AVR Instruction Set Manual.

use super::opcode::{Class, classify, jump_target, length};
use super::stack_pointer::{is_relative_stack_write, other_stack_half_follows};
use crate::register::{IO_START, SREG};

const X: u8 = 26;
const Y: u8 = 28;
const Z: u8 = 30;

/// Names what an instruction does. Most go by their names in the manual.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub(crate) enum Mnemonic {
    /// Anything that is left to simavr's core and the checks around it.
    #[default]
    Slow,
    Nop,
    /// The jump to the next instruction with which timed code waits for two cycles.
    Nop2,
    Wdr, Mov, Movw, Ldi,
    Add, Adc, Sub, Sbc, Subi, Sbci, Cp, Cpc, Cpi, Adiw, Sbiw, Inc, Dec, Neg,
    And, Or, Eor, Andi, Ori, Com, Lsr, Ror, Asr, Swap, Bst, Bld,
    Mul,
    /// The signed and fractional multiplications, told apart by [`Operands::k`].
    MulOther,
    Sei, Cli,
    /// The other forms of BSET and BCLR.
    SetFlag,
    /// Loads and stores through a pointer: with a displacement, a post-increment or a pre-decrement.
    Ldd, LdInc, LdDec, Std, StInc, StDec,
    Lds, Sts, In, Out, InSreg, OutSreg,
    /// An OUT to a half of the stack pointer.
    OutStack,
    /// SBI and CBI.
    SetBit,
    Lpm, Elpm, Push, Pop,
    Breq, Brne, Brcs, Brcc, Brlt, Brge, Brmi, Brpl,
    /// The branches on V, H, T or I.
    BranchOther,
    Cpse, Sbrc, Sbrs,
    /// SBIC and SBIS.
    SkipOnIo,
    Rjmp, Jmp, Rcall, Call, Ijmp, Icall, Ret, Reti,
    /// The call to the next instruction with which compilers make room on the stack.
    Reserve,
    /// A pseudo-instruction that marks the head of a loop which only reads and tests.
    Poll,
    /// A pseudo-instruction that marks the head of a delay loop, whose iterations are counted and
    /// not run.
    CountDown,
}

/// Bits of [`Operands::k`] for [`Mnemonic::MulOther`].
pub(crate) const SIGNED_D: u16 = 1;
pub(crate) const SIGNED_R: u16 = 2;
pub(crate) const FRACTIONAL: u16 = 4;

/// Bits of [`Operands::r`] for [`Mnemonic::OutStack`].
pub(crate) const FIRST_HALF: u8 = 1;
pub(crate) const RELATIVE: u8 = 2;

/// Holds an instruction's operands, whose meaning depends on its mnemonic.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Operands {
    /// A register.
    pub d: u8,
    /// A second register, a pointer's low register, a constant or a mask.
    pub r: u8,
    /// An address, a displacement, or the words from this instruction to where it may go.
    pub k: u16,
}

/// Describes one decoded instruction.
#[derive(Clone, Copy, Default)]
pub(crate) struct Instruction {
    pub mnemonic: Mnemonic,
    pub operands: Operands,
    /// Gives the word address that it can go to, where the opcode tells.
    pub target: Option<usize>,
}

impl Instruction {
    /// Returns the instruction at `index` as it acts in a flash of so many words. With 8 KB, linkers reach
    /// a far target by letting RJMP or RCALL wrap around.
    pub fn wrapped(mut self, index: usize, flash_words: usize) -> Self {
        if flash_words <= 0x1000 && matches!(self.mnemonic, Mnemonic::Rjmp | Mnemonic::Rcall) {
            self.target = self.target.map(|target| target % flash_words);
            self.operands.k = self
                .target
                .map_or(0, |target| target.wrapping_sub(index) as u16);
        }
        self
    }
}

impl Mnemonic {
    pub const fn words(self) -> usize {
        match self {
            Self::Poll | Self::CountDown => 0,
            Self::Lds | Self::Sts | Self::Jmp | Self::Call => 2,
            _ => 1,
        }
    }

    /// Returns its cycles, with a branch or a skip not taken. `address_bytes` is the size of a
    /// return address.
    #[inline(always)]
    #[rustfmt::skip]
    pub const fn cycles(self, address_bytes: u8) -> u8 {
        use Mnemonic::*;
        match self {
            Slow | Poll | CountDown => 0,
            Adiw | Sbiw | Mul | MulOther | Ldd | LdInc | LdDec | Std | StInc | StDec | Lds | Sts
            | SetBit | Push | Pop | Rjmp | Ijmp | Nop2 => 2,
            Lpm | Elpm | Jmp => 3,
            Rcall | Icall | Reserve => 1 + address_bytes,
            Call | Ret | Reti => 2 + address_bytes,
            _ => 1,
        }
    }

    /// Returns whether [`Operands::k`] is the distance in words to a place where it may go.
#[inline(always)]
#[rustfmt::skip]
    pub const fn is_relative(self) -> bool {
        use Mnemonic::*;
        matches!(
            self,
            Breq | Brne | Brcs | Brcc | Brlt | Brge | Brmi | Brpl | BranchOther
                | Cpse | Sbrc | Sbrs | SkipOnIo | Rjmp | Rcall
        )
    }

    /// Returns whether it can read or write RAM by its address.
    #[inline(always)]
    pub const fn can_access_ram(self) -> bool {
        use Mnemonic::*;
        matches!(self, Ldd | LdInc | LdDec | Lds | Std | StInc | StDec | Sts)
    }

    /// Returns whether it can read or write an I/O register by its address.
    #[inline(always)]
    pub const fn can_access_io(self) -> bool {
        use Mnemonic::*;
        self.can_access_ram() || matches!(self, In | SkipOnIo | Out | SetBit)
    }

    /// Returns whether the instruction after it can be the next to run.
    #[inline(always)]
    pub const fn falls_through(self) -> bool {
        use Mnemonic::*;
        !matches!(
            self,
            Slow | Rjmp | Jmp | Rcall | Call | Ijmp | Icall | Ret | Reti
        )
    }
}

fn plain(mnemonic: Mnemonic, d: u8, r: u8, k: u16) -> Instruction {
    Instruction {
        mnemonic,
        operands: Operands { d, r, k },
        target: None,
    }
}

/// Decodes the instruction at `index`. That and the argument of `word` are word addresses.
pub(crate) fn decode(index: usize, word: impl Fn(usize) -> u16) -> Instruction {
    use Mnemonic::*;
    let (opcode, next) = (word(index), word(index + 1));
    let d = (opcode >> 4 & 0x1F) as u8;
    let r = (opcode >> 5 & 0x10 | opcode & 0xF) as u8;
    let bit = 1 << (opcode & 7);
    let registers = |mnemonic| plain(mnemonic, d, r, 0);
    let immediate = |mnemonic| {
        plain(
            mnemonic,
            d | 16,
            (opcode >> 4 & 0xF0 | opcode & 0xF) as u8,
            0,
        )
    };
    let relative = |mnemonic, d, r, words: i16| Instruction {
        // A target before address 0 wraps around, which is left to simavr.
        target: Some(index.wrapping_add_signed(words.into())),
        ..plain(mnemonic, d, r, words.cast_unsigned())
    };
    let skip = |mnemonic, d, r| relative(mnemonic, d, r, 1 + length(next) as i16 / 2);
    let io_bit = (opcode >> 3 & 0x1F) as u8 + IO_START as u8;
    let io = (opcode >> 5 & 0x30 | opcode & 0xF) + IO_START;
    let is_store = opcode & 0x0200 != 0;

    match classify(opcode) {
        Class::Plain
        | Class::Call
        | Class::Return
        | Class::Push
        | Class::LoadProgram
        | Class::LoadFarProgram
        | Class::FarJump
        | Class::FarCall => {}
        Class::SetStack => {
            let in_bytes = |address: u32| word(address as usize / 2);
            let site = 2 * index as u32;
            let kind = if other_stack_half_follows(opcode, site, in_bytes) {
                FIRST_HALF
            } else if is_relative_stack_write(site, in_bytes) {
                RELATIVE
            } else {
                0
            };
            return plain(OutStack, d, kind, io);
        }
        Class::WatchdogReset => return registers(Wdr),
        _ => return Instruction::default(),
    }
    match opcode {
        0x0000..=0x00FF => registers(Nop),
        0x0100..=0x01FF => plain(Movw, (d & 0xF) * 2, (r & 0xF) * 2, 0),
        0x0200..=0x02FF => plain(MulOther, d | 16, r | 16, SIGNED_D | SIGNED_R),
        0x0300..=0x03FF => {
            let kind = match opcode & 0x88 {
                0x00 => SIGNED_D,
                0x08 => FRACTIONAL,
                0x80 => FRACTIONAL | SIGNED_D | SIGNED_R,
                _ => FRACTIONAL | SIGNED_D,
            };
            plain(MulOther, d & 7 | 16, r & 7 | 16, kind)
        }
        0x1000..=0x13FF => skip(Cpse, d, r),
        0x0400..=0x2FFF => {
            let by_number = [Nop, Cpc, Sbc, Add, Cpse, Cp, Sub, Adc, And, Eor, Or, Mov];
            registers(by_number[usize::from(opcode >> 10)])
        }
        0x3000..=0x7FFF => immediate([Cpi, Sbci, Subi, Ori, Andi][usize::from(opcode >> 12) - 3]),
        0x8000..=0x8FFF | 0xA000..=0xAFFF => {
            let displacement = opcode >> 8 & 0x20 | opcode >> 7 & 0x18 | opcode & 7;
            let pointer = if opcode & 8 == 0 { Z } else { Y };
            plain(if is_store { Std } else { Ldd }, d, pointer, displacement)
        }
        0x9000..=0x93FF => {
            let (pair, pointer, k) = match opcode & 0xF {
                0x0 => ([Lds, Sts], 0, next),
                0x4 | 0x5 => ([Lpm, Slow], Z, opcode & 1),
                0x6 | 0x7 => ([Elpm, Slow], Z, opcode & 1),
                0xC => ([Ldd, Std], X, 0),
                0xF => ([Pop, Push], 0, 0),
                form => {
                    let pair = if form & 1 != 0 {
                        [LdInc, StInc]
                    } else {
                        [LdDec, StDec]
                    };
                    (pair, [Z, Z, Y, X][usize::from(form >> 2)], 0)
                }
            };
            plain(pair[usize::from(is_store)], d, pointer, k)
        }
        0x9409 | 0x9419 => plain(Ijmp, 0, Z, opcode & 0x10),
        0x9509 | 0x9519 => plain(Icall, 0, Z, opcode & 0x10),
        0x9478 => registers(Sei),
        0x94F8 => registers(Cli),
        0x9508 => registers(Ret),
        0x9518 => registers(Reti),
        0x9598 => registers(Nop),
        0x95C8 => plain(Lpm, 0, Z, 0),
        0x95D8 => plain(Elpm, 0, Z, 0),
        0x9400..=0x95FF => match opcode & 0xF {
            0x8 => plain(SetFlag, 0, 1 << (d & 7), u16::from(d & 8 == 0)),
            0xA => registers(Dec),
            0xC..=0xF => {
                let target = jump_target(0, opcode & !2, next).unwrap_or(0) as usize / 2;
                let mnemonic = if opcode & 2 == 0 { Jmp } else { Call };
                Instruction {
                    target: Some(target),
                    ..plain(mnemonic, 0, (target >> 16) as u8, next)
                }
            }
            form => registers([Com, Neg, Swap, Inc, Slow, Asr, Lsr, Ror][usize::from(form & 7)]),
        },
        0x9600..=0x97FF => {
            let constant = (opcode >> 2 & 0x30 | opcode & 0xF) as u8;
            plain(
                if opcode < 0x9700 { Adiw } else { Sbiw },
                24 + (d & 3) * 2,
                constant,
                0,
            )
        }
        0x9800..=0x9BFF if opcode & 0x0100 == 0 => plain(SetBit, io_bit, bit, is_store.into()),
        // The address is below 0x80, so its top bit can say "if set".
        0x9800..=0x9BFF => skip(SkipOnIo, io_bit | u8::from(is_store) << 7, bit),
        0x9C00..=0x9FFF => registers(Mul),
        0xB000..=0xB7FF => plain(if io == SREG { InSreg } else { In }, d, 0, io),
        0xB800..=0xBFFF => plain(if io == SREG { OutSreg } else { Out }, d, 0, io),
        0xC000 => registers(Nop2),
        0xD000 => registers(Reserve),
        0xC001..=0xCFFF | 0xD001..=0xDFFF => {
            let mnemonic = if opcode < 0xD000 { Rjmp } else { Rcall };
            relative(mnemonic, 0, 0, 1 + ((opcode << 4).cast_signed() >> 4))
        }
        0xE000..=0xEFFF => immediate(Ldi),
        0xF000..=0xF7FF => {
            let if_set = opcode & 0x0400 == 0;
            let pair = match opcode & 7 {
                0 => [Brcc, Brcs],
                1 => [Brne, Breq],
                2 => [Brpl, Brmi],
                4 => [Brge, Brlt],
                _ => [BranchOther; 2],
            };
            let words = 1 + ((opcode << 6).cast_signed() >> 9);
            relative(pair[usize::from(if_set)], if_set.into(), bit, words)
        }
        0xF800..=0xFBFF => plain(if is_store { Bst } else { Bld }, d, bit, 0),
        0xFC00.. => skip(if is_store { Sbrs } else { Sbrc }, d, bit),
    }
}

/// Returns the bytes and the cycles of the instruction at a byte address, with a branch not taken.
/// One that is always alone in its [`Event::Executed`](crate::Event::Executed) may give no cycles.
pub(crate) fn measure(address: u32, word: impl Fn(usize) -> u16, address_bytes: u8) -> (u32, u8) {
    let index = address as usize / 2;
    (
        length(word(index)),
        decode(index, word).mnemonic.cycles(address_bytes),
    )
}
