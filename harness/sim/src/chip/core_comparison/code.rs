//! Encodes instructions, and generates random code.

use fastrand::Rng;

use crate::device::Device;
use crate::fast::superinstructions;
use crate::isa::decode::{Mnemonic, decode};

pub(super) const NOP: u16 = 0;
pub(super) const SEI: u16 = 0x9478;
pub(super) const JMP: u16 = 0x940C;
pub(super) const CALL: u16 = 0x940E;
pub(super) const IJMP: u16 = 0x9409;
pub(super) const ICALL: u16 = 0x9509;
pub(super) const RET: u16 = 0x9508;
pub(super) const RETI: u16 = 0x9518;
pub(super) const SPIN: u16 = 0xCFFF;

pub(super) fn ldi(register: u16, value: u16) -> u16 {
    0xE000 | (value & 0xF0) << 4 | (register - 16) << 4 | value & 0xF
}

/// Encodes a BRNE to the start of the `words` words before it.
pub(super) fn brne_back(words: usize) -> u16 {
    0xF401 | (0x7F - words as u16) << 3
}

pub(super) fn store(address: u16, value: u16) -> [u16; 3] {
    [ldi(16, value), 0x9300, address]
}

/// Chooses the word after an opcode: an address for LDS and STS, and a word of the program for JMP
/// and CALL.
pub(super) fn second_word(opcode: u16, device: &Device, words: usize, random: &mut Rng) -> u16 {
    match (opcode & 0xFE0C == 0x940C, random.u8(..8)) {
        (true, _) => random.usize(..words) as u16,
        (false, 0) => random.u16(..device.ram_start),
        (false, _) => random.u16(device.ram_start..=device.ram_end + 8),
    }
}

/// Lists the opcodes of each mnemonic that the fast core runs, by the mnemonic's number.
pub(super) fn opcodes_by_mnemonic() -> Vec<Vec<u16>> {
    let mut opcodes = vec![Vec::new(); Mnemonic::CountDown as usize + 1];
    for opcode in 0..=u16::MAX {
        opcodes[decode(0, |index| if index == 0 { opcode } else { NOP }).mnemonic as usize]
            .push(opcode);
    }
    opcodes[Mnemonic::Slow as usize].clear();
    opcodes
}

/// Encodes these instructions with random operands, for a program of `words` words.
pub(super) fn random_instance(
    parts: &[Mnemonic],
    device: &Device,
    opcodes: &[Vec<u16>],
    words: usize,
    random: &mut Rng,
) -> Vec<u16> {
    let mut code = Vec::new();
    for &mnemonic in parts {
        let Some(&opcode) = random.choice(&opcodes[mnemonic as usize]) else {
            continue;
        };
        code.push(match mnemonic {
            Mnemonic::Jmp | Mnemonic::Call => opcode & 0xFE0E,
            Mnemonic::Rjmp | Mnemonic::Rcall => {
                opcode & 0xF000 | random.i16(-8..40).cast_unsigned() & 0xFFF
            }
            _ => opcode,
        });
        code.extend((mnemonic.words() == 2).then(|| second_word(opcode, device, words, random)));
    }
    code
}

/// Generates so many instructions that only compute, in the registers below the pointers.
fn arithmetic(instructions: usize, random: &mut Rng) -> Vec<u16> {
    let instruction = |_| {
        let (d, r) = (random.u16(3..26) << 4, random.u16(..32));
        match random.u8(..3) {
            // CPC, SBC, ADD, CP, SUB, ADC, AND, EOR, OR and MOV.
            0 => {
                random.choice([1, 2, 3, 5, 6, 7, 8, 9, 10, 11]).unwrap() << 10
                    | (r & 16) << 5
                    | d
                    | r & 15
            }
            // CPI, SBCI, SUBI, ORI and ANDI.
            1 => random.u16(0x3000..0x8000) & 0xFF7F,
            // COM, NEG, SWAP, INC, ASR, LSR, ROR and DEC.
            _ => 0x9400 | d | random.choice([0, 1, 2, 3, 5, 6, 7, 10]).unwrap(),
        }
    };
    (0..instructions).map(instruction).collect()
}

pub(super) fn rjmp(words: isize) -> u16 {
    0xC000 | words as u16 & 0xFFF
}

/// Generates code in the shapes that compilers give it, nested so deep: choices, loops, and calls of functions that
/// save registers.
pub(super) fn structured(depth: u16, random: &mut Rng) -> Vec<u16> {
    if depth == 0 {
        return arithmetic(random.usize(1..5), random);
    }
    let [first, second] = [(); 2].map(|()| structured(random.u16(..depth), random));
    let (length, other) = (first.len() as isize, second.len() as isize);
    let branch_over =
        |words: isize, random: &mut Rng| 0xF000 | random.u16(..) & 0x407 | (words as u16) << 3;
    match random.u8(..5) {
        0 if length < 60 => [vec![branch_over(length, random)], first, second].concat(),
        1 if length < 60 => [
            vec![branch_over(length + 1, random)],
            first,
            vec![rjmp(other)],
            second,
        ]
        .concat(),
        // The loop counts in r26, which it keeps on the stack, and leaves by a BREQ over its jump back.
        2 => [
            vec![ldi(26, random.u16(1..4)), 0x93AF],
            first,
            vec![0x91AF, 0x95AA, 0xF009, rjmp(-length - 5)],
            second,
        ]
        .concat(),
        // An RCALL over a jump over the function, which saves r16 and r17.
        3 => [
            vec![0xD001, rjmp(length + 5), 0x930F, 0x931F],
            first,
            vec![0x911F, 0x910F, RET],
            second,
        ]
        .concat(),
        _ => [first, second].concat(),
    }
}

/// Generates superinstructions with random operands, structured code, and loops that count down or wait.
pub(super) fn random_program(device: &Device, opcodes: &[Vec<u16>], random: &mut Rng) -> Vec<u16> {
    const WORDS: usize = 3000;
    let mut code = Vec::new();

    while code.len() < WORDS {
        let counter = random.u16(16..22);
        match random.u8(..40) {
            0 => code.extend([0x940A | counter << 4, brne_back(1)]),
            1 => code.extend([ldi(25, random.u16(..2)), 0x9701, brne_back(1)]),
            2 => {
                let bytes = random.u16(1..=4);
                code.extend(
                    (1..bytes)
                        .map(|byte| ldi(counter + byte, random.u16(..2) * u16::from(byte == 1))),
                );
                code.extend((0..bytes).map(|byte| {
                    (counter + byte - 16) << 4 | if byte == 0 { 0x5001 } else { 0x4000 }
                }));
                code.push(brne_back(bytes.into()));
            }
            // These wait for the handler to run a few times, for a pin to go high, and for TCNT0.
            3 => code.extend([
                SEI,
                0x9100,
                device.ram_start,
                0x930F,
                0x911F,
                0x7003,
                brne_back(5),
            ]),
            4 => code.extend([SEI, 0x9B4A, 0xCFFE]),
            5 => code.extend([0xB506, 0x3C00, 0xF3E8]),
            6 => code.extend([0xB70F, 0x94F8, 0xB905 | counter << 4 & 0xF0, 0xBF0F]),
            7 => code.extend(structured(3, random)),
            _ => {
                let parts = random.choice(superinstructions()).unwrap();
                code.extend(random_instance(parts, device, opcodes, WORDS, random));
            }
        }
    }
    code
}
