//! Checks the emulated chips against their datasheets, with tiny firmwares built by avr-gcc.
//!
//! Every expected figure comes from a datasheet (2549 for the ATmega2560, 8271 for the ATmega328P,
//! and those that [`families`] names) or from arithmetic. Register names come from avr-libc and pin functions from [`mcu`], so the
//! suite shares no table with the model. Where a datasheet leaves room, a comment says which
//! choice is being checked. Times are in cycles of a 16 MHz clock.

mod board;
mod families;
mod mcu;
#[path = "../support/toolchain.rs"]
mod toolchain;
mod trace;

mod adc;
mod arduino;
mod arithmetic;
mod chips;
mod comparator;
mod compare;
mod counters;
mod eeprom;
mod external_interrupts;
mod faults;
mod files;
mod flash;
mod instructions;
mod interrupts;
mod old_megas;
mod other_chips;
mod ports;
mod replay;
mod reset;
mod signature;
mod sleep;
mod spi;
mod timer4;
mod tiny_timer;
mod tracer;
mod twi;
mod twi_slave;
mod uart;
mod uart_clocked;
mod uart_receiver;
mod usb;
mod usi;
mod watchdog;
mod waveforms;
