//! Datasheet 8271: "Interrupt Vectors", "Alternate Port Functions" and "Register Summary".

use super::{
    Bit, Device, ExternalInterruptSpec, PRR0, PeripheralSpecs, SpiSpec, TimerSpec, TwiSpec,
    UartSpec, pin, port, whole_port,
};

#[rustfmt::skip]
pub(super) const DEVICE: Device = Device {
    name: "atmega328p",
    architecture: Some(5),
    flash_bytes: 32 * 1024,
    boot_start: 0x7000,
    ram_start: 0x100,
    ram_end: 0x8FF,
    eeprom_bytes: 1024,
    vectors: &[
        "RESET", "INT0", "INT1", "PCINT0", "PCINT1", "PCINT2", "WDT",
        "TIMER2_COMPA", "TIMER2_COMPB", "TIMER2_OVF",
        "TIMER1_CAPT", "TIMER1_COMPA", "TIMER1_COMPB", "TIMER1_OVF",
        "TIMER0_COMPA", "TIMER0_COMPB", "TIMER0_OVF",
        "SPI_STC", "USART_RX", "USART_UDRE", "USART_TX", "ADC", "EE_READY", "ANALOG_COMP",
        "TWI", "SPM_READY",
    ],
    ports: &[port(b'B', 0x23, 0xFF), port(b'C', 0x26, 0x7F), port(b'D', 0x29, 0xFF)],
    // ADC6 and ADC7 belong to no port, so they borrow places in port A, which this chip lacks.
    analog_inputs: &[
        pin("C0"), pin("C1"), pin("C2"), pin("C3"), pin("C4"), pin("C5"), pin("A6"), pin("A7"),
    ],
    peripherals: Some(&SPECS),
};

#[rustfmt::skip]
const SPECS: PeripheralSpecs = PeripheralSpecs {
    external_interrupts: &[
        ExternalInterruptSpec { pin: pin("D2"), asynchronous: false },
        ExternalInterruptSpec { pin: pin("D3"), asynchronous: false },
    ],
    pin_change_groups: &[whole_port(b'B'), whole_port(b'C'), whole_port(b'D')],
    timers: &[
        TimerSpec {
            number: 0, sixteen_bit: false, base: 0x44, power: Bit::new(PRR0, 5),
            compare_pins: &[pin("D6"), pin("D5")],
            clock_pin: Some(pin("D4")), capture_pin: None,
        },
        TimerSpec {
            number: 1, sixteen_bit: true, base: 0x80, power: Bit::new(PRR0, 3),
            compare_pins: &[pin("B1"), pin("B2")],
            clock_pin: Some(pin("D5")), capture_pin: Some(pin("B0")),
        },
        TimerSpec {
            number: 2, sixteen_bit: false, base: 0xB0, power: Bit::new(PRR0, 6),
            compare_pins: &[pin("B3"), pin("D3")],
            clock_pin: None, capture_pin: None,
        },
    ],
    uarts: &[
        UartSpec {
            base: 0xC0, receive_vector: 18, power: Bit::new(PRR0, 1),
            receive_pin: pin("D0"), transmit_pin: pin("D1"),
        },
    ],
    spi: SpiSpec { select: pin("B2"), clock: pin("B5"), output: pin("B3"), input: pin("B4") },
    twi: TwiSpec { clock: pin("C5"), data: pin("C4") },
    comparator_inputs: [pin("D6"), pin("D7")],
};
