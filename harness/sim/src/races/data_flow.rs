//! Tracks from which loads the value in each register and each byte of memory was made.

use crate::isa::decode::{Instruction, Mnemonic, Operands};
use crate::time::Instant;

/// The most loads that a value is traced to. The more direct ones are kept.
const MAX_ORIGINS: usize = 4;
/// The masks of SREG's T and I.
const T_FLAG: u8 = 0x40;
const I_FLAG: u8 = 0x80;

/// Identifies a load that went into a value.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub at: Instant,
    pub address: u16,
    /// Holds the bits of the loaded byte that the value would carry back, if it were stored there. There
    /// are none once it has been through a global variable, or only through the carry.
    pub bits: u8,
}

/// Lists the loads that went into a value.
#[derive(Clone, Copy, Default)]
pub(super) struct Origins([Option<Origin>; MAX_ORIGINS]);

impl Origins {
    pub fn iter(&self) -> impl Iterator<Item = &Origin> {
        self.0.iter().map_while(Option::as_ref)
    }

    fn add(&mut self, new: Origin) {
        for slot in &mut self.0 {
            match slot {
                Some(known) if known.at == new.at => return known.bits |= new.bits,
                Some(_) => {}
                None => return *slot = Some(new),
            }
        }
    }

    /// Joins two lists, taking from each in turn.
    fn with(self, other: Self) -> Self {
        if other.0[0].is_none() {
            return self;
        }
        let mut joined = Self::default();
        for pair in self.0.into_iter().zip(other.0) {
            pair.0
                .into_iter()
                .chain(pair.1)
                .for_each(|origin| joined.add(origin));
        }
        joined
    }

    fn map_bits(mut self, change: impl Fn(u8) -> u8) -> Self {
        for origin in self.0.iter_mut().flatten() {
            origin.bits = change(origin.bits);
        }
        self
    }

    fn masked(self, mask: u8) -> Self {
        self.map_bits(|bits| bits & mask)
    }

    /// Returns the origins after arithmetic or a shift, in which any bit may affect any other.
    fn computed(self) -> Self {
        self.map_bits(|bits| if bits == 0 { 0 } else { u8::MAX })
    }
}

/// Describes how an instruction has acted on a value, beyond making another from it.
pub(super) enum Use {
    /// It branched or skipped on the value.
    Decision { origins: Origins, is_equality: bool },
    /// It took the value as an address.
    Pointer(Origins),
}

/// Holds the origins of all values.
#[derive(Clone)]
pub(super) struct DataFlow {
    /// Holds those of data space, of which the first 32 bytes are the registers.
    bytes: Vec<Origins>,
    /// Holds those of the last result that set flags.
    flags: Origins,
    t_flag: Origins,
}

impl DataFlow {
    pub fn new(size: usize) -> Self {
        Self {
            bytes: vec![Origins::default(); size],
            flags: Origins::default(),
            t_flag: Origins::default(),
        }
    }

    /// Follows a load into a register.
    pub fn load(&mut self, register: u8, address: u16, at: Instant) {
        let mut origins = Origins::default();
        let bits = u8::MAX;
        origins.add(Origin { at, address, bits });
        self.bytes[usize::from(register)] = origins.with(self.bytes[usize::from(address)]);
    }

    /// Follows a store of a register, and returns the origins of its value.
    pub fn store(&mut self, register: u8, address: u16, is_on_stack: bool) -> Origins {
        let origins = self.bytes[usize::from(register)];
        self.bytes[usize::from(address)] = if is_on_stack {
            origins
        } else {
            origins.masked(0)
        };
        origins
    }

    pub fn push(&mut self, register: u8, address: u16) {
        self.bytes[usize::from(address)] = self.bytes[usize::from(register)];
    }

    pub fn pop(&mut self, register: u8, address: u16) {
        self.bytes[usize::from(register)] = self.bytes[usize::from(address)];
    }

    fn pair(&self, low: u8) -> Origins {
        self.bytes[usize::from(low)].with(self.bytes[usize::from(low) + 1])
    }

    /// Follows an instruction, but for what it loads or stores. `values` held its operands `d` and `r`.
    pub fn execute(&mut self, instruction: &Instruction, values: [u8; 2]) -> Option<Use> {
        use Mnemonic::*;
        let Operands { d, r: constant, .. } = instruction.operands;
        let (d, r) = (usize::from(d % 32), usize::from(constant % 32));
        let (of_d, of_r, none) = (self.bytes[d], self.bytes[r], Origins::default());
        let carry = || self.flags.masked(0);
        let decision = |origins, is_equality| {
            Some(Use::Decision {
                origins,
                is_equality,
            })
        };
        let result = match instruction.mnemonic {
            Eor | Sub if d == r => none,
            Sbc if d == r => carry(),
            And | Or if d == r => of_d,
            And => of_d.masked(values[1]).with(of_r.masked(values[0])),
            Or => of_d.masked(!values[1]).with(of_r.masked(!values[0])),
            Andi => of_d.masked(constant),
            Ori => of_d.masked(!constant),
            Eor => of_d.with(of_r),
            Com => of_d,
            Add | Sub => of_d.with(of_r).computed(),
            Adc | Sbc => of_d.with(of_r).computed().with(carry()),
            Subi | Inc | Dec | Neg | Lsr | Asr => of_d.computed(),
            Sbci | Ror => of_d.computed().with(carry()),
            Adiw | Sbiw => {
                self.bytes[d + 1] = self.bytes[d + 1].computed().with(of_d.masked(0));
                (self.bytes[d], self.flags) = (of_d.computed(), self.bytes[d + 1]);
                return None;
            }
            Mul | MulOther => {
                self.flags = of_d.with(of_r).computed();
                self.bytes[..2].fill(self.flags);
                return None;
            }
            Cp | Cpc | Cpi | OutSreg => {
                self.flags = match instruction.mnemonic {
                    Cp => of_d.with(of_r),
                    Cpc => of_d.with(of_r).with(self.flags),
                    _ => of_d,
                };
                return None;
            }
            Mov | Movw | Ldi | Swap | Bld | InSreg => {
                self.bytes[d] = match instruction.mnemonic {
                    Mov | Movw => of_r,
                    Swap => of_d.computed(),
                    Bld => of_d.masked(!constant).with(self.t_flag.masked(0)),
                    InSreg => carry(),
                    _ => none,
                };
                if instruction.mnemonic == Movw {
                    self.bytes[d + 1] = self.bytes[r + 1];
                }
                return None;
            }
            Bst => {
                self.t_flag = of_d;
                return None;
            }
            Breq | Brne => return decision(self.flags, true),
            BranchOther if constant == I_FLAG => return None,
            BranchOther if constant == T_FLAG => return decision(self.t_flag, false),
            Brcs | Brcc | Brlt | Brge | Brmi | Brpl | BranchOther => {
                return decision(self.flags, false);
            }
            Cpse => return decision(of_d.with(of_r), true),
            Sbrc | Sbrs => return decision(of_d, true),
            Lpm | Elpm => {
                let pointer = self.pair(constant);
                self.bytes[d] = none;
                return Some(Use::Pointer(pointer));
            }
            Ldd | LdInc | LdDec | Std | StInc | StDec | Ijmp | Icall => {
                return Some(Use::Pointer(self.pair(constant)));
            }
            _ => return None,
        };
        (self.bytes[d], self.flags) = (result, result);
        None
    }
}
