//! Tests "Reading the Signature Row from Software".

use crate::board::{Board, firmware};
use crate::mcu::MCUS;

#[test]
fn the_row_names_the_chip() {
    for mcu in MCUS {
        let body = "for (uint8_t at = 0; at < 6; at += 2) report(boot_signature_byte_get(at));";
        assert_eq!(Board::new(mcu, body).finish(), mcu.signature);
    }
}

#[test]
fn the_whole_row_is_the_same_in_every_run() {
    for mcu in MCUS {
        let body = "for (uint8_t at = 0; at < 32; at++) report(boot_signature_byte_get(at));";
        let image = firmware(mcu, "", body);
        let first = Board::load(&image, &[]).finish();
        assert_eq!(first.len(), 32);
        assert_eq!(Board::load(&image, &[]).finish(), first);
    }
}

#[test]
fn lpm_reads_flash_again_after_the_read_or_after_three_cycles() {
    for mcu in MCUS {
        let body = "boot_signature_byte_get(0); report(pgm_read_word(0)); report(SPMCSR);
                    SET(SPMCSR, _BV(SIGRD) | _BV(SPMEN)); WAIT(6); report(SPMCSR); report(pgm_read_word(0));";
        let jmp = 0x940C;
        assert_eq!(Board::new(mcu, body).finish(), [jmp, 0, 0, jmp]);
    }
}
