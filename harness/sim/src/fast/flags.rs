//! Keeps SREG lazily, as the last results. A flag is computed only when it is read.

pub(super) const SREG_I: u8 = 0x80;
pub(super) const SREG_T: u8 = 0x40;

/// Holds C and Z, which most branches test.
#[derive(Clone, Copy)]
pub(super) struct Flags {
    /// The flag as 0 or 1.
    pub carry: u32,
    /// A value that is zero exactly when Z is set.
    pub nonzero: u32,
}

/// Holds the other six flags.
#[derive(Clone, Copy)]
pub(super) struct UpperFlags {
    /// Holds the result in signed arithmetic, not cut to a byte. N is its bit 7 and S its bit 8. V
    /// is N xor bit 9, which differs from bit 8 only if the firmware wrote SREG so.
    pub signed: i32,
    /// Holds the carries into each bit of the last sum. H is bit 4.
    pub carries: u8,
    /// Holds T and I, at their places in SREG.
    pub t_and_i: u8,
}

pub(super) fn unpack(sreg: u8) -> (Flags, UpperFlags) {
    let bit = |number: u8| i32::from(sreg >> number & 1);
    let flags = Flags {
        carry: bit(0).cast_unsigned(),
        nonzero: (bit(1) ^ 1).cast_unsigned(),
    };
    (
        flags,
        UpperFlags {
            signed: bit(2) << 7 | bit(4) << 8 | (bit(2) ^ bit(3)) << 9,
            carries: sreg >> 1,
            t_and_i: sreg & (SREG_I | SREG_T),
        },
    )
}

pub(super) fn pack(flags: Flags, upper: UpperFlags) -> u8 {
    let bit = |number: u8| (upper.signed >> number & 1) as u8;
    flags.carry as u8
        | u8::from(flags.nonzero == 0) << 1
        | bit(7) << 2
        | (bit(7) ^ bit(9)) << 3
        | bit(8) << 4
        | (upper.carries & 0x10) << 1
        | upper.t_and_i
}
