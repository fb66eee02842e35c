//! Tests "System Control and Reset": what a reset clears, what it keeps, and how its cause shows.

use avrig_sim::{Chip, Drive, Frequency, InterruptedWrite, ResetCause};

use crate::board::{Board, MILLISECOND, firmware};
use crate::mcu::{MCUS, pin};

const PORF: u16 = 1;
const EXTRF: u16 = 2;
const WDRF: u16 = 8;

#[test]
fn one_clock_runs_through_every_kind_of_reset() {
    for mcu in MCUS {
        let mut board = Board::new(mcu, "MARK(); MARK(); wdt_enable(WDTO_15MS); HALT();");
        let start_up = board.next_mark();
        board.run_to(10_000);
        let pressed = board.now();
        board.chip.reset();
        board.run_to(20_000);
        let cut = board.now();
        board.chip.power_cycle(InterruptedWrite::Old);
        let trace = board.run_for(20 * MILLISECOND);

        let [
            (first, ResetCause::Pin),
            (second, ResetCause::PowerOn),
            (third, ResetCause::Watchdog),
        ] = trace.resets()[..]
        else {
            panic!("other resets came: {:?}", trace.resets());
        };
        assert_eq!((first, second), (pressed, cut));
        assert!(third > cut + 16 * MILLISECOND);
        let starts = [0, first, second, third].map(|reset| reset + start_up);
        assert_eq!(trace.times_of(pin("C0"), Drive::PullUp), starts);
        assert!(trace.0.is_sorted_by_key(|event| event.0));
    }
}

#[test]
fn cause_flags_add_up_until_cleared_or_the_power_is_cut() {
    for mcu in MCUS {
        let mut board = Board::new(
            mcu,
            "uint8_t causes = MCUSR;
             if (causes == (_BV(PORF) | _BV(EXTRF))) { wdt_enable(WDTO_15MS); HALT(); }
             if (causes & _BV(WDRF)) { MCUSR = 0; wdt_disable(); }
             report(causes);",
        );
        assert_eq!(board.finish(), [PORF]);
        let mut after = |reset: fn(&mut Chip)| {
            board.trace.0.clear();
            reset(&mut board.chip);
            board.finish()
        };
        assert_eq!(after(Chip::reset), [PORF | EXTRF | WDRF]);
        assert_eq!(after(Chip::reset), [EXTRF]);
        assert_eq!(
            after(|chip| chip.power_cycle(InterruptedWrite::Old)),
            [PORF]
        );
    }
}

#[test]
fn a_reset_lets_go_of_outputs_and_keeps_outside_levels() {
    for mcu in MCUS {
        let mut board = Board::new(mcu, "report(PINB & 1); DDRB = 2; PORTB = 2;");
        board.hold(pin("B0"), true);
        board.finish();
        let pressed = board.now();
        board.chip.reset();
        assert_eq!(
            board.run_for(10).times_of(pin("B1"), Drive::None),
            [pressed]
        );
        board.trace.0.clear();
        assert_eq!(board.finish(), [1]);
    }
}

#[test]
fn registers_have_their_initial_values_after_power_on_and_after_a_reset() {
    // Each with its initial value, and one that the firmware leaves in it.
    #[rustfmt::skip]
    let registers = [
        ("DDRB", 0, 0xFF), ("PORTB", 0, 0xFF), ("GPIOR0", 0, 1), ("SMCR", 0, 5), ("MCUCR", 0, 0x10),
        ("EICRA", 0, 5), ("EIMSK", 0, 1), ("PCICR", 0, 1), ("PCMSK0", 0, 1), ("EECR", 0, 8),
        ("TCCR0A", 0, 3), ("TCCR0B", 0, 1), ("TCNT0", 0, 9), ("OCR0A", 0, 9), ("TIMSK0", 0, 7),
        ("TIFR0", 0, 0), ("TCCR1B", 0, 1), ("TCNT1", 0, 999), ("OCR1A", 0, 999), ("TCCR2B", 0, 1),
        ("UCSR0A", 0x20, 2), ("UCSR0B", 0, 0x18), ("UCSR0C", 6, 0x2E), ("UBRR0", 0, 300),
        ("ADMUX", 0, 0x41), ("ADCSRA", 0, 0xC7), ("ADC", 0, -1), ("SPCR", 0, 0x50), ("SPSR", 0, 1),
        ("TWBR", 0, 72), ("TWSR", 0xF8, 1), ("TWCR", 0, 4),
        ("WDTCSR", 0, 0x40), ("PRR0", 0, 0x40),
    ];
    let read = registers
        .map(|(name, ..)| format!("report({name});"))
        .concat();
    let writable = registers.iter().filter(|register| register.2 >= 0);
    let spoil: String = writable
        .map(|(name, _, value)| format!("{name} = {value};"))
        .collect();
    let body = format!(
        "{read} if (!BIT(MCUSR, EXTRF) && ARG(0)) {{ {spoil} WAIT(5000); MARK(); DDRC = 1; HALT(); }}"
    );
    for mcu in MCUS {
        let image = firmware(mcu, "", &body);
        for spoiled in [false, true] {
            let mut board = Board::load(&image, &[spoiled.into()]);
            if spoiled {
                board.next_mark();
                board.chip.reset();
            }
            let found: Vec<_> = registers.iter().map(|r| r.0).zip(board.finish()).collect();
            assert_eq!(found, registers.map(|(name, initial, _)| (name, initial)));
        }
    }
}

#[test]
fn ram_survives_a_reset_but_not_a_power_cut() {
    for mcu in MCUS {
        let mut board = Board::with_globals(
            mcu,
            "volatile uint32_t sign KEPT;",
            "report(sign == 0x12345678); sign = 0x12345678;",
        );
        assert_eq!(board.finish(), [0]);
        board.trace.0.clear();
        board.chip.reset();
        assert_eq!(board.finish(), [1]);
        board.trace.0.clear();
        board.chip.power_cycle(InterruptedWrite::Old);
        assert_eq!(board.finish(), [0]);
    }
}

#[test]
fn uninitialised_ram_depends_on_the_seed_alone() {
    for mcu in MCUS {
        let image = firmware(
            mcu,
            "volatile uint16_t unset[8] KEPT;",
            "for (uint8_t n = 0; n < 8; n++) report(unset[n]);",
        );
        let contents = |seed| Board::from_chip(Chip::new(&image, Frequency::MHZ_16, seed)).finish();
        assert_eq!(contents(1), contents(1));
        assert_ne!(contents(1), contents(2));
    }
}

#[test]
fn the_stack_pointer_starts_at_the_end_of_ram_with_interrupts_off() {
    // Runs before avr-libc's start-up code sets either.
    let globals = r#"volatile uint16_t stack KEPT; volatile uint8_t status KEPT;
        __attribute__((naked, used, section(".init1"))) void early(void) { status = SREG; stack = SP; }"#;
    for mcu in MCUS {
        let mut board = Board::with_globals(
            mcu,
            globals,
            "report(stack); report(status); sei(); WAIT(1000);",
        );
        board.run_for(500);
        board.chip.reset();
        assert_eq!(board.finish(), [mcu.ram_end, 0]);
    }
}

#[test]
fn reserved_bits_read_as_zero() {
    #[rustfmt::skip]
    let registers = [
        ("TCCR0A", 0xF3), ("TCCR0B", 0x0F), ("TIMSK0", 0x07), ("TCCR1B", 0xDF), ("TCCR2A", 0xF3),
        ("TIMSK2", 0x07), ("PCICR", 0x07), ("SMCR", 0x0F), ("UBRR0H", 0x0F), ("SPSR", 0x01),
    ];
    let body = registers
        .map(|(name, _)| format!("{name} = 0xFF; report({name}); {name} = 0;"))
        .concat();
    for mcu in MCUS {
        let names = registers.map(|register| register.0);
        let found: Vec<_> = names
            .into_iter()
            .zip(Board::new(mcu, &body).finish())
            .collect();
        assert_eq!(found, registers);
    }
}
