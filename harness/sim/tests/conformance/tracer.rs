//! Tests what a fuzzer learns from the chip: the edges that ran, and what the tracer saw.

use std::collections::BTreeMap;

use avrig_sim::{Comparison, EdgeMap, Engine, FaultKind, Image, RunCounts, TraceLog, TraceOptions};

use crate::board::{Board, MILLISECOND, firmware};
use crate::mcu::{MCUS, UNO};

const BOUNDS: TraceOptions = TraceOptions {
    checks_bounds: true,
    logs_comparisons: false,
    logs_waiting: false,
    skips_routine: false,
};
const QUICK_BOUNDS: TraceOptions = TraceOptions {
    skips_routine: true,
    ..BOUNDS
};

/// Returns how often each edge is taken in the first 20 ms, which are run in slices of this length.
fn edges(image: &Image, engine: Engine, options: Option<TraceOptions>, slice: u64) -> Vec<u64> {
    let (map, mut board) = (EdgeMap::of(image), Board::load(image, &[]));
    board.chip.set_engine(engine);
    if let Some(options) = options {
        board.chip.start_tracing(options);
    }
    let (mut counts, mut all) = (RunCounts::new(image.flash()), vec![0; map.size()]);
    for end in (slice..=20 * MILLISECOND).step_by(slice as usize) {
        board.chip.swap_run_counts(&mut counts);
        board.run_to(end);
        board.chip.swap_run_counts(&mut counts);
        map.drain(&mut counts, board.chip.pc(), |edge, count| {
            all[edge] += count
        });
    }
    all
}

#[test]
fn edges_are_counted_alike_on_both_cores_in_skipped_loops_and_under_the_tracer() {
    let body = r#"
        for (volatile uint16_t turn = 0; turn < 700; turn++) {
            if (turn % 7 == 0) ASM("nop $ nop");
        }
        asm volatile("ldi r24, lo8(30000) $ ldi r25, hi8(30000) $ 1: sbiw r24, 1 $ brne 1b" ::: "r24", "r25");
        ADCSRA = _BV(ADEN) | _BV(ADSC) | 7;
        UNTIL(ADCSRA, ADIF);
        SMCR = _BV(SE);
        ASM("cli $ sleep");"#;
    for mcu in MCUS {
        let image = firmware(mcu, "", body);
        let expected = edges(&image, Engine::Simavr, None, 20 * MILLISECOND);
        // The delay loop is entered 30,000 times, of which all but the first are by its branch.
        for count in [30_000, 29_999, 700, 100] {
            assert!(expected.contains(&count), "no edge ran {count} times");
        }
        for (options, slice) in [
            (None, 20),
            (None, 1),
            (Some(BOUNDS), 20),
            (Some(QUICK_BOUNDS), 20),
        ] {
            for engine in [Engine::Interpreter, Engine::Native] {
                assert!(edges(&image, engine, options, slice * MILLISECOND) == expected);
            }
        }
    }
}

#[test]
fn the_first_byte_past_a_global_array_is_a_fault_only_while_bounds_are_checked() {
    let globals = "volatile uint8_t before[5], buffer[8], after[5];";
    let body = "before[0] = after[0] = 1;
                for (uint8_t at = 0, count = ARG(0); at < count; at++) { buffer[at] = at; WAIT(5000); }";
    for mcu in MCUS {
        let image = firmware(mcu, globals, body);
        let fault = |count, checks_bounds| {
            let mut board = Board::load(&image, &[count]);
            board.chip.start_tracing(TraceOptions {
                checks_bounds,
                ..QUICK_BOUNDS
            });
            board.run_to_fault()
        };
        assert_eq!([fault(8, true), fault(9, false)], [None; 2]);
        let Some(FaultKind::Overrun {
            variable: (start, end),
            address,
            is_store,
        }) = fault(9, true)
        else {
            panic!("no overrun was found");
        };
        assert_eq!((end - start, address, is_store), (8, end, true));
    }
}

#[test]
fn an_overrun_by_code_that_has_long_kept_its_bounds_is_found() {
    let body = "for (volatile uint16_t turn = 0;; turn++) buffer[turn >> 8] = 1;";
    let mut board = Board::with_globals(&UNO, "volatile uint8_t buffer[4];", body);
    board.chip.start_tracing(BOUNDS);
    let fault = board.run_to_fault();
    let is_first = matches!(fault, Some(FaultKind::Overrun { variable, address, .. }) if address == variable.1);
    assert!(is_first, "{fault:?}");
}

fn trace(globals: &str, body: &str, from: u64, options: TraceOptions) -> TraceLog {
    let mut board = Board::load(&firmware(&UNO, globals, body), &[0x1234]);
    board.run_to(from);
    board.chip.start_tracing(options);
    board.run_for(MILLISECOND);
    board.chip.stop_tracing()
}

#[test]
fn comparisons_of_numbers_and_of_texts_are_logged_whole() {
    let options = TraceOptions {
        logs_comparisons: true,
        ..TraceOptions::default()
    };
    let body = r#"if (ARG(0) == 0xBEEF) report(1); report(strcmp_P(typed, PSTR("secret")));"#;
    let log = trace(r#"char typed[] = "guess";"#, body, 0, options);
    let by_site: BTreeMap<_, _> = log.comparisons.into_iter().collect();
    let number = Comparison::WithConstant(0x1234, 0xBEEF);
    assert!(by_site.values().any(|logged| *logged == number));
    assert!(by_site.values().any(|logged| matches!(logged,
        Comparison::Texts(a, b) if a.starts_with(b"guess\0") && b.starts_with(b"secret\0"))));
}

#[test]
fn a_loop_is_seen_to_wait_for_hardware_for_a_variable_or_for_nothing() {
    let options = TraceOptions {
        logs_waiting: true,
        ..TraceOptions::default()
    };
    for (body, expected) in [
        ("UNTIL(UCSR0A, RXC0);", (true, 0)),
        ("while (!flag) {}", (false, 1)),
        ("for (;;) flag++;", (false, 0)),
    ] {
        let waiting = trace("volatile uint8_t flag;", body, MILLISECOND, options).waiting;
        assert_eq!(
            (waiting.waits_for_hardware, waiting.polled().count()),
            expected,
            "{body}"
        );
    }
}
