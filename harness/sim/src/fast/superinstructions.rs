//! Lists the sequences that compilers often emit. Each runs in one dispatch.
//!
//! A superinstruction only executes its instructions in turn, so the list decides speed and never
//! results.

use crate::isa::decode::Mnemonic;

/// Hands a macro every instruction by itself, in the order of [`Mnemonic`], and then every
/// superinstruction.
macro_rules! with_superinstructions {
    ($receiver:ident) => {
        $receiver! {
            Slow Nop Nop2 Wdr Mov Movw Ldi Add Adc Sub Sbc Subi Sbci Cp Cpc Cpi Adiw Sbiw Inc Dec Neg
            And Or Eor Andi Ori Com Lsr Ror Asr Swap Bst Bld Mul MulOther Sei Cli SetFlag
            Ldd LdInc LdDec Std StInc StDec Lds Sts In Out InSreg OutSreg OutStack SetBit
            Lpm Elpm Push Pop Breq Brne Brcs Brcc Brlt Brge Brmi Brpl BranchOther
            Cpse Sbrc Sbrs SkipOnIo Rjmp Jmp Rcall Call Ijmp Icall Ret Reti Reserve Poll CountDown;

            [CountDown Dec Brne] [CountDown Sbiw Brne] [CountDown Subi]
            [Poll Lds] [Poll Ldd] [Poll In] [Poll SkipOnIo] [Poll In Sbrs Rjmp] [Poll Lds Sbrs Rjmp] [Poll Lds Sbrc Rjmp]

            [Add Adc] [Add Adc Adc] [Add Adc Adc Adc] [Adc Adc] [Adc Adc Adc Adc]
            [Sub Sbc] [Sub Sbc Sbc] [Sub Sbc Sbc Sbc] [Sbc Sbc]
            [Subi Sbci] [Subi Sbci Sbci Sbci] [Subi Sbc]
            [Cp Cpc] [Cp Cpc Cpc Cpc] [Cpi Cpc] [Cpc Cpc]
            [Lsr Ror] [Lsr Ror Ror] [Lsr Ror Ror Ror] [Asr Ror] [Ror Ror]
            [Ror Ror Ror Ror] [Lsr Lsr] [Add Add] [Add Sbc]
            [And And] [Or Or] [Eor Eor] [Eor Eor Eor Eor] [Andi Andi]
            [Com Com] [Andi Eor] [Swap Andi] [Neg Neg Sbc]
            [Ldi Ldi] [Ldi Ldi Ldi Ldi] [Mov Mov] [Movw Movw]
            [Ldi Eor] [Ldi Eor Ldi Eor] [Mov Ldi] [Ldi Mov] [Ldi Cpc]
            [Mov Andi] [Mov And] [Mov Eor] [Mov Subi] [Mov Add]
            [Movw Add Adc] [Movw Subi Sbci] [Movw And And] [Movw Andi]
            [Movw Ldd] [Movw Ldd Ldd] [Movw Std] [Movw LdInc]
            [Movw Lpm] [Movw Adiw] [Movw Sbiw] [Movw Ldi]
            [Mul Add] [Mul Add Adc] [Mul Add Adc Adc] [Mul Movw]

            [Ldd Ldd] [Ldd Ldd Ldd Ldd] [Ldd Ldd Std Std] [Std Std Std Std] [Ldd Ldd StInc StInc] [Ldd Std] [Ldd Eor] [Ldd And Breq] [Ldd And Brne]
            [Ldd Ldd Or Breq] [Ldd Ldd Or Brne] [Ldd Ldd Sbiw Breq] [Ldd Ldd Sbiw Brne] [Ldd Ldd Cp Cpc Breq] [Ldd Ldd Cp Cpc Brne]
            [Ldd Cpi Breq] [Ldd Cpi Brne] [Lds And Breq] [Lds And Brne] [Lds Cpi Breq] [Lds Cpi Brne] [Movw LdInc Ldd]
            [Lds Lds Sbiw Breq] [Lds Lds Cp Cpc Breq] [Lds Lds Cp Cpc Brne] [Lds Lds Or Breq] [Lds Lds Or Brne] [Sts Sts Sts Sts]
            [Push Push Push] [Push Push Push Push Push Push] [Pop Pop Pop] [Pop Pop Pop Pop Pop Pop] [Pop Pop Pop Pop Ret]
            [Movw Rjmp] [Movw Movw Rjmp] [Mov Mov Movw] [Mov Mov Mov] [Mov Mov Mov Mov] [Movw Movw Movw] [Movw Icall] [Ldi Ldi Ret]
            [Ldi Ldi Rjmp] [Ldi Ldi Call] [Ldi Ldi Ldi] [Ldi Eor Ldi Eor Ldi Eor Ldi Eor] [Adiw Cp Cpc Brne] [Adiw Rjmp] [Sub Sbc Ret]
            [Cp Cpc Cpc Brcs] [Cp Cpc Cpc Brcc] [Cp Cpc Cpc Cpc Brcs] [Cp Cpc Cpc Cpc Brcc] [Cp Cpc Cpc Cpc Breq] [Cp Cpc Cpc Cpc Brne]
            [Subi Sbc Cp Cpc] [Subi Sbci Sbci] [Adc Adc Adc] [Ror Ror Ror] [Eor Eor Eor] [Sbc Sbc Sbc] [Adiw Adc Adc] [Add Adc Adc Adc Dec Brne]
            [Mul Eor Add Adc Adc] [Mul Eor] [Eor Add] [Sbrs Ldi] [Sbrc Ldi] [In In] [SkipOnIo Rjmp]
            [Std Std] [LdInc LdInc] [LdInc Ldd] [LdDec LdDec]
            [StInc StInc] [LdInc StInc] [Lds Lds] [Lds Lds Lds Lds] [Sts Sts]
            [Push Push] [Push Push Push Push] [Pop Pop] [Pop Pop Pop Pop]
            [Pop Ret] [Pop Pop Ret] [Ldi Ret] [Movw Ret] [Mov Ret]
            [InSreg Cli] [Movw Call] [Ldi Call] [Mov Call] [Ldi Rjmp]

            [Cp Breq] [Cp Brne] [Cp Brcs] [Cp Brcc] [Cp Brlt] [Cp Brge]
            [Cpi Breq] [Cpi Brne] [Cpi Brcs] [Cpi Brcc]
            [Cpi Brlt] [Cpi Brge]
            [Cp Cpc Breq] [Cp Cpc Brne] [Cp Cpc Brcs] [Cp Cpc Brcc]
            [Cp Cpc Brlt] [Cp Cpc Brge]
            [Cpi Cpc Breq] [Cpi Cpc Brne] [Cpi Cpc Brcs] [Cpi Cpc Brcc]
            [Cpc Breq] [Cpc Brne] [Cpc Brcs] [Cpc Brcc]
            [And Breq] [And Brne] [And Brmi] [And Brpl]
            [Andi Breq] [Andi Brne] [Or Breq] [Or Brne]
            [Dec Brne] [Dec Brpl] [Subi Brne] [Subi Brcc]
            [Sbiw Brne] [Sbiw Breq] [Subi Sbci Brne]
            [Sbrc Rjmp] [Sbrs Rjmp] [Cpse Rjmp] [Breq Rjmp] [Brne Rjmp]

            // These serve code that times its edges by counting cycles.
            [Nop Nop] [Nop Nop Nop] [Nop Nop2] [Nop2 Nop] [Nop2 Nop2] [Nop2 Nop Nop] [Nop2 Nop2 Nop2]
            [Out Nop] [Out Nop Nop] [Out Nop2] [Out Nop2 Nop] [Out Nop2 Nop2] [Out Out] [Sbrs Out] [Sbrc Out]
        }
    };
}

macro_rules! mnemonics {
    ($($single:ident)+; $($superinstruction:tt)+) => {
        [$(Mnemonic::$single),+]
    };
}

/// Lists the mnemonics by their numbers, since an enum cannot be a generic argument.
pub(super) const MNEMONICS: &[Mnemonic] = &with_superinstructions!(mnemonics);

const _: () = {
    let mut number = 0;
    while number < MNEMONICS.len() {
        assert!(MNEMONICS[number] as usize == number);
        number += 1;
    }
};

pub(super) use with_superinstructions;
