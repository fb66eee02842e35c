//! Datasheet 2549: "Interrupt Vectors", "Alternate Port Functions" and "Register Summary".

use super::{
    Bit, Device, ExternalInterruptSpec, PRR0, PRR1, PeripheralSpecs, SpiSpec, TimerSpec, TwiSpec,
    UartSpec, pin, port, whole_port,
};

#[rustfmt::skip]
pub(super) const DEVICE: Device = Device {
    name: "atmega2560",
    architecture: Some(6),
    flash_bytes: 256 * 1024,
    boot_start: 0x3_E000,
    ram_start: 0x200,
    ram_end: 0x21FF,
    eeprom_bytes: 4096,
    vectors: &[
        "RESET", "INT0", "INT1", "INT2", "INT3", "INT4", "INT5", "INT6", "INT7",
        "PCINT0", "PCINT1", "PCINT2", "WDT",
        "TIMER2_COMPA", "TIMER2_COMPB", "TIMER2_OVF",
        "TIMER1_CAPT", "TIMER1_COMPA", "TIMER1_COMPB", "TIMER1_COMPC", "TIMER1_OVF",
        "TIMER0_COMPA", "TIMER0_COMPB", "TIMER0_OVF",
        "SPI_STC", "USART0_RX", "USART0_UDRE", "USART0_TX", "ANALOG_COMP", "ADC", "EE_READY",
        "TIMER3_CAPT", "TIMER3_COMPA", "TIMER3_COMPB", "TIMER3_COMPC", "TIMER3_OVF",
        "USART1_RX", "USART1_UDRE", "USART1_TX", "TWI", "SPM_READY",
        "TIMER4_CAPT", "TIMER4_COMPA", "TIMER4_COMPB", "TIMER4_COMPC", "TIMER4_OVF",
        "TIMER5_CAPT", "TIMER5_COMPA", "TIMER5_COMPB", "TIMER5_COMPC", "TIMER5_OVF",
        "USART2_RX", "USART2_UDRE", "USART2_TX", "USART3_RX", "USART3_UDRE", "USART3_TX",
    ],
    ports: &[
        port(b'A', 0x20, 0xFF), port(b'B', 0x23, 0xFF), port(b'C', 0x26, 0xFF),
        port(b'D', 0x29, 0xFF), port(b'E', 0x2C, 0xFF), port(b'F', 0x2F, 0xFF),
        port(b'G', 0x32, 0x3F), port(b'H', 0x100, 0xFF), port(b'J', 0x103, 0xFF),
        port(b'K', 0x106, 0xFF), port(b'L', 0x109, 0xFF),
    ],
    analog_inputs: &[
        pin("F0"), pin("F1"), pin("F2"), pin("F3"), pin("F4"), pin("F5"), pin("F6"), pin("F7"),
        pin("K0"), pin("K1"), pin("K2"), pin("K3"), pin("K4"), pin("K5"), pin("K6"), pin("K7"),
    ],
    peripherals: Some(&SPECS),
};

#[rustfmt::skip]
const SPECS: PeripheralSpecs = PeripheralSpecs {
    external_interrupts: &[
        ExternalInterruptSpec { pin: pin("D0"), asynchronous: true },
        ExternalInterruptSpec { pin: pin("D1"), asynchronous: true },
        ExternalInterruptSpec { pin: pin("D2"), asynchronous: true },
        ExternalInterruptSpec { pin: pin("D3"), asynchronous: true },
        ExternalInterruptSpec { pin: pin("E4"), asynchronous: false },
        ExternalInterruptSpec { pin: pin("E5"), asynchronous: false },
        ExternalInterruptSpec { pin: pin("E6"), asynchronous: false },
        ExternalInterruptSpec { pin: pin("E7"), asynchronous: false },
    ],
    pin_change_groups: &[
        whole_port(b'B'),
        [
            Some(pin("E0")), Some(pin("J0")), Some(pin("J1")), Some(pin("J2")),
            Some(pin("J3")), Some(pin("J4")), Some(pin("J5")), Some(pin("J6")),
        ],
        whole_port(b'K'),
    ],
    timers: &[
        TimerSpec {
            number: 0, sixteen_bit: false, base: 0x44, power: Bit::new(PRR0, 5),
            compare_pins: &[pin("B7"), pin("G5")],
            clock_pin: Some(pin("D7")), capture_pin: None,
        },
        TimerSpec {
            number: 1, sixteen_bit: true, base: 0x80, power: Bit::new(PRR0, 3),
            compare_pins: &[pin("B5"), pin("B6"), pin("B7")],
            clock_pin: Some(pin("D6")), capture_pin: Some(pin("D4")),
        },
        TimerSpec {
            number: 2, sixteen_bit: false, base: 0xB0, power: Bit::new(PRR0, 6),
            compare_pins: &[pin("B4"), pin("H6")],
            clock_pin: None, capture_pin: None,
        },
        TimerSpec {
            number: 3, sixteen_bit: true, base: 0x90, power: Bit::new(PRR1, 3),
            compare_pins: &[pin("E3"), pin("E4"), pin("E5")],
            clock_pin: Some(pin("E6")), capture_pin: Some(pin("E7")),
        },
        TimerSpec {
            number: 4, sixteen_bit: true, base: 0xA0, power: Bit::new(PRR1, 4),
            compare_pins: &[pin("H3"), pin("H4"), pin("H5")],
            clock_pin: Some(pin("H7")), capture_pin: Some(pin("L0")),
        },
        TimerSpec {
            number: 5, sixteen_bit: true, base: 0x120, power: Bit::new(PRR1, 5),
            compare_pins: &[pin("L3"), pin("L4"), pin("L5")],
            clock_pin: Some(pin("L2")), capture_pin: Some(pin("L1")),
        },
    ],
    uarts: &[
        UartSpec {
            base: 0xC0, receive_vector: 25, power: Bit::new(PRR0, 1),
            receive_pin: pin("E0"), transmit_pin: pin("E1"),
        },
        UartSpec {
            base: 0xC8, receive_vector: 36, power: Bit::new(PRR1, 0),
            receive_pin: pin("D2"), transmit_pin: pin("D3"),
        },
        UartSpec {
            base: 0xD0, receive_vector: 51, power: Bit::new(PRR1, 1),
            receive_pin: pin("H0"), transmit_pin: pin("H1"),
        },
        UartSpec {
            base: 0x130, receive_vector: 54, power: Bit::new(PRR1, 2),
            receive_pin: pin("J0"), transmit_pin: pin("J1"),
        },
    ],
    spi: SpiSpec { select: pin("B0"), clock: pin("B1"), output: pin("B2"), input: pin("B3") },
    twi: TwiSpec { clock: pin("D0"), data: pin("D1") },
    comparator_inputs: [pin("E2"), pin("E3")],
};
