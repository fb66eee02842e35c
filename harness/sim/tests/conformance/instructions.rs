//! Tests "Instruction Set Summary": the cycles of each form of instruction.

use crate::board::Board;
use crate::mcu::{MCUS, MEGA, Mcu};

/// Runs before each case, so that X, Y and Z point into free RAM, r18 is 0, r19 is 1, and Z and C
/// are clear.
const SET_UP: &str = "ldi r26, 0 $ ldi r27, 7 $ movw r28, r26 $ movw r30, r26 $ \
    ldi r18, 0 $ ldi r19, 1 $ clz $ clc";
const Z_TO_LABEL: &str = "ldi r30, pm_lo8(1f) $ ldi r31, pm_hi8(1f)";

/// Times each piece of code between two marks.
fn check(mcu: &Mcu, cases: &[(&str, u64)]) {
    let timed = |(code, _): &(&str, u64)| {
        format!(r#"ASM("{SET_UP}"); MARK(); ASM("{code}"); MARK(); ASM("clr r1");"#)
    };
    let body: String = cases.iter().map(timed).collect();
    let laps = Board::new(mcu, &body).laps();
    let cycles = laps.iter().step_by(2).map(|lap| lap - 2);
    let measured: Vec<_> = cases.iter().map(|case| case.0).zip(cycles).collect();
    assert_eq!(measured, cases);
}

fn check_all(cycles: u64, forms: &str) {
    let cases: Vec<_> = forms.split(';').map(|form| (form, cycles)).collect();
    MCUS.into_iter().for_each(|mcu| check(mcu, &cases));
}

#[test]
fn register_and_io_instructions_take_one_cycle() {
    check_all(
        1,
        "nop; add r18, r19; adc r18, r19; sub r18, r19; subi r18, 1; sbc r18, r19; sbci r18, 1; \
         and r18, r19; andi r18, 1; or r18, r19; ori r18, 1; eor r18, r19; com r18; neg r18; \
         inc r18; dec r18; cp r18, r19; cpc r18, r19; cpi r18, 1; lsr r18; ror r18; asr r18; \
         swap r18; bst r18, 0; bld r18, 0; sec; clt; cli; mov r18, r19; movw r20, r18; \
         ldi r18, 1; in r18, 0x1E; out 0x1E, r18; in r18, 0x03; out 0x05, r18; wdr; sleep; break",
    );
}

#[test]
fn word_arithmetic_and_multiplication_take_two_cycles() {
    check_all(
        2,
        "adiw r26, 1; sbiw r26, 1; mul r18, r19; muls r18, r19; mulsu r18, r19; fmul r18, r19; \
         fmuls r18, r19; fmulsu r18, r19",
    );
}

#[test]
fn data_accesses_take_two_cycles() {
    check_all(
        2,
        "ld r18, X; ld r18, X+; ld r18, -X; ld r18, Y; ld r18, Y+; ld r18, -Y; ldd r18, Y+5; \
         ld r18, Z; ld r18, Z+; ld r18, -Z; ldd r18, Z+5; lds r18, 0x700; lds r18, 0x84; \
         st X, r18; st X+, r18; st -X, r18; st Y, r18; st Y+, r18; st -Y, r18; std Y+5, r18; \
         st Z, r18; st Z+, r18; st -Z, r18; std Z+5, r18; sts 0x700, r18; sts 0x84, r18; \
         push r18; pop r18; sbi 0x1E, 0; cbi 0x1E, 0; sbi 0x05, 0; cbi 0x05, 0",
    );
}

#[test]
fn flash_reads_take_three_cycles() {
    check_all(3, "lpm; lpm r18, Z; lpm r18, Z+");
    check(
        &MEGA,
        &[("elpm", 3), ("elpm r18, Z", 3), ("elpm r18, Z+", 3)],
    );
}

#[test]
fn a_branch_takes_one_cycle_more_when_taken() {
    check_all(1, "breq .+0; brcs .+0");
    check_all(2, "brne .+0; brcc .+0; rjmp .+0");
}

#[test]
fn a_skip_takes_one_cycle_more_for_each_word_skipped() {
    check_all(1, "cpse r18, r19; sbrc r19, 0; sbrs r18, 0; sbis 0x1E, 0");
    check_all(
        2,
        "cpse r18, r1 $ nop; sbrc r18, 0 $ nop; sbrs r19, 0 $ nop; sbic 0x1E, 0 $ nop",
    );
    check_all(
        3,
        "cpse r18, r1 $ jmp 0; sbrc r18, 0 $ call 0; sbrs r19, 0 $ lds r18, 0x700; \
         sbic 0x1E, 0 $ sts 0x700, r18",
    );
}

#[test]
fn calls_and_returns_take_a_cycle_for_each_byte_of_the_address() {
    for mcu in MCUS {
        let bytes = mcu.address_bytes;
        let push_label = format!(
            "{Z_TO_LABEL} $ push r30 $ push r31 {}",
            "$ push r1".repeat(bytes as usize - 2)
        );
        check(
            mcu,
            &[
                ("jmp 1f $ 1:", 3),
                (&format!("{Z_TO_LABEL} $ ijmp $ 1:"), 2 + 2),
                ("rcall 1f $ 1:", 1 + bytes),
                ("call 1f $ 1:", 2 + bytes),
                (&format!("{Z_TO_LABEL} $ icall $ 1:"), 2 + 1 + bytes),
                (
                    &format!("{push_label} $ ret $ 1:"),
                    2 + 2 * bytes + 2 + bytes,
                ),
                (
                    &format!("{push_label} $ reti $ 1:"),
                    2 + 2 * bytes + 2 + bytes,
                ),
            ],
        );
    }
    check(
        &MEGA,
        &[
            (&format!("{Z_TO_LABEL} $ eijmp $ 1:"), 2 + 2),
            (&format!("{Z_TO_LABEL} $ eicall $ 1:"), 2 + 4),
        ],
    );
}
