//! Tests that firmware which goes astray ends in a fault or does no harm, and never takes the host
//! with it.

use avrig_sim::{FaultKind, Instant, Output};

use crate::board::{Board, SECOND, firmware};
use crate::mcu::{MCUS, MEGA, Mcu, UNO};

fn fault_of(mcu: &Mcu, body: &str) -> FaultKind {
    Board::new(mcu, body).run_to_fault().expect("no fault came")
}

#[test]
fn stores_to_reserved_io_addresses_are_harmless() {
    for (mcu, reserved) in [(&MEGA, 0x137..0x200), (&UNO, 0xC7..0x100)] {
        let body = format!(
            "for (uint16_t at = {}; at < {}; at++) {{ _SFR_MEM8(at) = 0xFF; _SFR_MEM8(at); }}
             report(1);",
            reserved.start, reserved.end
        );
        assert_eq!(Board::new(mcu, &body).finish(), [1]);
    }
}

#[test]
fn every_bit_of_the_flag_registers_can_be_set_and_cleared() {
    let poke =
        |bit| format!("SBI(PCIFR, {bit}); CBI(PCIFR, {bit}); SBI(EIFR, {bit}); SBI(TIFR0, {bit});");
    let body = (0..8).map(poke).collect::<String>() + "report(PCIFR | EIFR | TIFR0);";
    for mcu in MCUS {
        assert_eq!(Board::new(mcu, &body).finish(), [0]);
    }
}

#[test]
fn runaway_recursion_is_a_fault() {
    for mcu in MCUS {
        let mut board = Board::with_globals(
            mcu,
            "void dive(uint8_t depth) { volatile uint8_t kept = depth; dive(depth + 1); kept++; }",
            "dive(0);",
        );
        assert!(matches!(
            board.run_to_fault(),
            Some(FaultKind::StackOverflow { .. })
        ));
    }
}

#[test]
fn the_stack_may_fill_free_ram_but_not_the_heap() {
    let globals = "#include <stdlib.h>
        extern char *__brkval;
        void *volatile block;";
    // Pushes until so many bytes are left above the heap, and then takes them all back.
    let body = r#"block = malloc(100);
        uint16_t top = SP, pushes = top + 1 - (uint16_t)__brkval - (int16_t)ARG(0);
        while (pushes--) ASM("push r1");
        SP = top; report(1);"#;
    for mcu in MCUS {
        let image = firmware(mcu, globals, body);
        assert_eq!(Board::load(&image, &[0]).finish(), [1]);
        let fault = Board::load(&image, &[(-1_i16).cast_unsigned()]).run_to_fault();
        assert!(
            matches!(fault, Some(FaultKind::StackOverflow { .. })),
            "{fault:?}"
        );
    }
}

/// A prologue writes SP in two halves, and between them it can point up to 255 bytes too low.
#[test]
fn a_half_written_stack_pointer_is_no_overflow() {
    let globals = "extern char __heap_start;
        __attribute__((noinline)) void with_frame(void) { volatile uint8_t frame[40]; frame[0] = 1; frame[39] = frame[0]; }";
    let body = r#"uint16_t top = SP;
        while (SP > (uint16_t)&__heap_start + 50) { with_frame(); ASM("push r1"); }
        SP = top; report(1);"#;
    for mcu in MCUS {
        // Static data is made to end high in its page of 256 bytes, where this bites.
        let globals = format!("{globals} uint8_t filler[180] __attribute__((used));");
        assert_eq!(Board::with_globals(mcu, &globals, body).finish(), [1]);
    }
}

#[test]
fn abort_is_a_fault() {
    for mcu in MCUS {
        assert_eq!(fault_of(mcu, "__builtin_abort();"), FaultKind::Abort);
    }
}

#[test]
fn an_access_past_ram_is_a_fault_that_names_the_address() {
    for mcu in MCUS {
        let last = mcu.ram_end;
        for address in [last + 1, 0x8000, 0xFFFF] {
            for access in [
                format!("_SFR_MEM8({address}) = 1;"),
                format!("_SFR_MEM8({address});"),
                format!("volatile uint8_t *volatile at = (uint8_t *){address}; *at = 1;"),
            ] {
                assert_eq!(
                    fault_of(mcu, &access),
                    FaultKind::OutsideRam { address, last }
                );
            }
        }
    }
}

#[test]
fn the_last_bytes_of_ram_and_flash_can_be_used() {
    for mcu in MCUS {
        let read = if mcu.is_mega() {
            "pgm_read_byte_far"
        } else {
            "pgm_read_byte"
        };
        let body =
            format!("_SFR_MEM8(RAMEND) = 42; report(_SFR_MEM8(RAMEND)); report({read}(FLASHEND));");
        assert_eq!(Board::new(mcu, &body).finish(), [42, 0xFF]);
    }
}

#[test]
fn a_read_past_flash_is_a_fault() {
    for (mcu, read, address) in [
        (&UNO, "pgm_read_byte", 0x8000),
        (&UNO, "pgm_read_byte", 0xFFFF),
        (&MEGA, "pgm_read_byte_far", 0x4_0000),
        (&MEGA, "pgm_read_byte_far", 0xFF_FFFF),
    ] {
        let last = mcu.flash_end;
        let fault = fault_of(mcu, &format!("report({read}({address}));"));
        assert_eq!(fault, FaultKind::OutsideFlash { address, last });
    }
}

/// Follows "Boot Loader Support": SPM is disabled when executed from the application section.
#[test]
fn spm_from_the_application_section_changes_nothing() {
    for mcu in MCUS {
        let reports = Board::new(
            mcu,
            "boot_page_erase(0); WAIT(100000); report(pgm_read_word(0));
             boot_page_fill(0x4000, 0x1234); boot_page_write(0x4000); WAIT(100000);
             report(pgm_read_word(0x4000));
             boot_page_erase(FLASHEND + 1UL); boot_page_write(FLASHEND + 1UL);",
        )
        .finish();
        let jmp = 0x940C;
        assert_eq!(reports, [jmp, 0xFFFF]);
    }
}

#[test]
fn opcodes_that_the_chip_lacks_are_faults() {
    // Unassigned ones, then the XMEGA's DES, XCH and SPM Z+.
    let neither = [
        0x0001, 0x9003, 0x9404, 0x9528, 0xF808, 0x940B, 0x9204, 0x95F8,
    ];
    // ELPM in its three forms, EIJMP and EICALL.
    let large_chips_only = [0x95D8, 0x9006, 0x9007, 0x9419, 0x9519];
    for (mcu, opcodes) in [
        (&MEGA, &neither[..]),
        (&UNO, &neither),
        (&UNO, &large_chips_only),
    ] {
        for &opcode in opcodes {
            let fault = fault_of(mcu, &format!(r#"ASM(".word {opcode}");"#));
            assert_eq!(fault, FaultKind::InvalidOpcode(opcode));
        }
    }
}

#[test]
fn a_jump_into_erased_flash_or_past_its_end_is_a_fault() {
    for mcu in MCUS {
        for target in [0x4000, mcu.flash_end + 1, 0x7F_FFFE] {
            let words = target / 2;
            let jmp = 0x940C | (words >> 17) << 4 | (words >> 16) & 1;
            let fault = fault_of(mcu, &format!(r#"ASM(".word {jmp}, {}");"#, words & 0xFFFF));
            assert_eq!(fault, FaultKind::JumpOutsideProgram { target });
        }
    }
}

#[test]
fn a_call_through_null_is_a_fault() {
    for mcu in MCUS {
        let fault = fault_of(mcu, "void (*volatile callback)(void) = 0; callback();");
        assert_eq!(fault, FaultKind::JumpToNull);
    }
}

#[test]
fn an_interrupt_with_no_handler_is_a_fault_that_names_it() {
    for (mcu, vector) in [(&MEGA, 23), (&UNO, 16)] {
        let fault = fault_of(mcu, "TIMSK0 = _BV(TOIE0); TCCR0B = 1; sei(); HALT();");
        let name = "TIMER0_OVF";
        assert_eq!(fault, FaultKind::UnhandledInterrupt { vector, name });
    }
}

#[test]
fn a_fault_gives_its_place_and_time_and_lasts_until_a_reset() {
    for mcu in MCUS {
        let image = firmware(mcu, "", r#"MARK(); WAIT(100); ASM(".word 0x9404");"#);
        let mut board = Board::load(&image, &[]);
        for _ in 0..2 {
            let start = board.next_mark();
            board.run_to_fault();
            let fault = board.chip.fault().unwrap().clone();
            assert_eq!(fault.at.0, start + 100);
            assert_eq!(image.flash()[fault.address as usize..][..2], [0x04, 0x94]);

            board.chip.run_until(Instant(SECOND));
            assert_eq!(board.chip.now(), fault.at);
            board.chip.reset();
            board.run_for(1);
        }
    }
}

#[test]
fn returning_from_main_gives_the_status_and_is_no_fault() {
    for mcu in MCUS {
        let mut board = Board::new(mcu, "return 1;");
        let outputs = &board.run_for(3600 * SECOND).0;
        assert!(matches!(outputs[..], [(_, Output::Exit(1))]), "{outputs:?}");
    }
}
