//! Tests the results and flags of the arithmetic instructions, worked out again in wider integers.

use crate::board::Board;
use crate::mcu::MCUS;

const C: u8 = 1 << 0;
const Z: u8 = 1 << 1;
const N: u8 = 1 << 2;
const V: u8 = 1 << 3;
const S: u8 = 1 << 4;
const H: u8 = 1 << 5;

/// Lists the second operands. The first takes every value, and SREG before the instruction takes
/// those of `FLAGS_BEFORE`.
const SECOND_OPERANDS: [u8; 12] = [
    0, 1, 8, 0x0F, 0x10, 0x55, 0x7F, 0x80, 0x81, 0xAA, 0xF0, 0xFF,
];
const FLAGS_BEFORE: [u8; 4] = [0, C, Z, 0x7F];

/// Holds what an instruction leaves in r25:r24, and in SREG. r24 and r25 hold its operands before.
type Outcome = (u8, u8, u8);

fn with(flags: u8, flag: u8, set: bool) -> u8 {
    if set { flags | flag } else { flags & !flag }
}

/// Sets Z, N, V and S.
fn signed_flags(flags: u8, zero: bool, negative: bool, overflow: bool) -> u8 {
    let flags = with(with(flags, Z, zero), N, negative);
    with(with(flags, V, overflow), S, negative != overflow)
}

fn logic(result: u8, second: u8, flags: u8, overflow: bool) -> Outcome {
    (
        result,
        second,
        signed_flags(flags, result == 0, result > 127, overflow),
    )
}

/// Computes `first + sign * (second + carry)`.
fn sum(first: u8, sign: i32, second: u8, carry: u8, flags: u8) -> Outcome {
    let of = |view: fn(u8) -> i32| view(first) + sign * (view(second) + i32::from(carry));
    let (unsigned, signed) = (of(i32::from), of(|byte| byte.cast_signed().into()));
    let flags = with(flags, C, !(0..256).contains(&unsigned));
    let flags = with(flags, H, !(0..16).contains(&of(|byte| (byte & 15).into())));
    logic(unsigned as u8, second, flags, i8::try_from(signed).is_err())
}

/// Models SBC and its relatives. A zero byte of a longer number keeps Z as the bytes before left
/// it.
fn subtract_with_carry(first: u8, second: u8, flags: u8) -> Outcome {
    let (result, _, after) = sum(first, -1, second, flags & C, flags);
    (result, second, after & (flags | !Z))
}

fn shift_right(first: u8, top: u8, second: u8, flags: u8) -> Outcome {
    let carry = first & 1 == 1;
    logic(
        first >> 1 | top,
        second,
        with(flags, C, carry),
        (top != 0) != carry,
    )
}

fn add_to_word(low: u8, high: u8, amount: i32, flags: u8) -> Outcome {
    let word = u16::from_le_bytes([low, high]);
    let (unsigned, signed) = (
        i32::from(word) + amount,
        i32::from(word.cast_signed()) + amount,
    );
    let flags = with(flags, C, u16::try_from(unsigned).is_err());
    let [low, high] = (unsigned as u16).to_le_bytes();
    (
        low,
        high,
        signed_flags(
            flags,
            low | high == 0,
            high > 127,
            i16::try_from(signed).is_err(),
        ),
    )
}

/// Models a multiplication. The fractional forms shift the product left, after C is taken from it.
fn product(first: impl Into<i32>, second: impl Into<i32>, shift: u32, flags: u8) -> Outcome {
    let product = (first.into() * second.into()) as u16;
    let [low, high] = (product << shift).to_le_bytes();
    (
        low,
        high,
        with(with(flags, C, product > 0x7FFF), Z, low | high == 0),
    )
}

/// Compares the chip's checksum of all outcomes of `code` with the checksum of `model`.
fn check(code: &str, model: fn(u8, u8, u8) -> Outcome) {
    let list = |values: &[u8]| format!("{values:?}").replace('[', "{").replace(']', "}");
    let body = format!(
        r#"static const uint8_t seconds[] = {}, befores[] = {};
        uint16_t checksum = 0;
        for (uint8_t second = 0; second < sizeof seconds; second++)
        for (uint8_t before = 0; before < sizeof befores; before++)
        for (uint16_t first = 0; first < 256; first++) {{
            register uint8_t low asm("r24") = first, high asm("r25") = seconds[second];
            uint8_t flags = befores[before];
            asm volatile("movw r22, r24 $ out __SREG__, %2 $ {code} $ in %2, __SREG__ $ clr r1"
                         : "+r"(low), "+r"(high), "+r"(flags) :: "r22", "r23");
            checksum = (checksum * 31 + (checksum >> 9) + (low | high << 8)) ^ flags;
        }}
        report(checksum);"#,
        list(&SECOND_OPERANDS),
        list(&FLAGS_BEFORE),
    );
    let mut checksum = 0_u16;
    for second in SECOND_OPERANDS {
        for before in FLAGS_BEFORE {
            for first in 0..=u8::MAX {
                let (low, high, flags) = model(first, second, before);
                let stirred = checksum.wrapping_mul(31).wrapping_add(checksum >> 9);
                checksum = stirred.wrapping_add(u16::from_le_bytes([low, high])) ^ u16::from(flags);
            }
        }
    }
    for mcu in MCUS {
        assert_eq!(Board::new(mcu, &body).finish(), [checksum], "{code}");
    }
}

#[test]
fn addition_subtraction_and_comparison() {
    check("add r24, r25", |a, b, flags| sum(a, 1, b, 0, flags));
    check("adc r24, r25", |a, b, flags| sum(a, 1, b, flags & C, flags));
    check("sub r24, r25", |a, b, flags| sum(a, -1, b, 0, flags));
    check("sbc r24, r25", subtract_with_carry);
    check("cp r24, r25", |a, b, flags| {
        (a, b, sum(a, -1, b, 0, flags).2)
    });
    check("cpc r24, r25", |a, b, flags| {
        (a, b, subtract_with_carry(a, b, flags).2)
    });
    check("neg r24 $ mov r25, r22", |a, _, flags| {
        sum(0, -1, a, 0, flags)
    });
    check("subi r24, 0x9C $ ldi r25, 0x9C", |a, _, flags| {
        sum(a, -1, 0x9C, 0, flags)
    });
    check("sbci r24, 0x9C $ ldi r25, 0x9C", |a, _, flags| {
        subtract_with_carry(a, 0x9C, flags)
    });
    check("adiw r24, 37", |a, b, flags| add_to_word(a, b, 37, flags));
    check("sbiw r24, 37", |a, b, flags| add_to_word(a, b, -37, flags));
}

#[test]
fn logic_counting_and_shifts() {
    check("and r24, r25", |a, b, flags| logic(a & b, b, flags, false));
    check("or r24, r25", |a, b, flags| logic(a | b, b, flags, false));
    check("eor r24, r25", |a, b, flags| logic(a ^ b, b, flags, false));
    check("com r24", |a, b, flags| logic(!a, b, flags | C, false));
    check("inc r24", |a, b, flags| {
        logic(a.wrapping_add(1), b, flags, a == 0x7F)
    });
    check("dec r24", |a, b, flags| {
        logic(a.wrapping_sub(1), b, flags, a == 0x80)
    });
    check("lsr r24", |a, b, flags| shift_right(a, 0, b, flags));
    check("asr r24", |a, b, flags| shift_right(a, a & 0x80, b, flags));
    check("ror r24", |a, b, flags| {
        shift_right(a, flags << 7, b, flags)
    });
    check("swap r24", |a, b, flags| (a.rotate_left(4), b, flags));
}

#[test]
fn multiplication() {
    let into_operands = |name| format!("{name} r22, r23 $ movw r24, r0");
    check(&into_operands("mul"), |a, b, flags| product(a, b, 0, flags));
    check(&into_operands("muls"), |a, b, flags| {
        product(a as i8, b as i8, 0, flags)
    });
    check(&into_operands("mulsu"), |a, b, flags| {
        product(a as i8, b, 0, flags)
    });
    check(&into_operands("fmul"), |a, b, flags| {
        product(a, b, 1, flags)
    });
    check(&into_operands("fmuls"), |a, b, flags| {
        product(a as i8, b as i8, 1, flags)
    });
    check(&into_operands("fmulsu"), |a, b, flags| {
        product(a as i8, b, 1, flags)
    });
}
