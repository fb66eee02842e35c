//! Tests of avrig together with programs on the host: test runners, serial clients and avrdude.

mod platformio;
mod pty;
mod unit_tests;
