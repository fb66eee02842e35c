//! The ten buttons, on A1 to A10. Each closes to ground.

use tictactoe_drivers::ports;
use tictactoe_game::ButtonSet;

ports!(PORT_F = 0x2F, PORT_K = 0x106);
/// The buttons on A1 to A7. A0 stays open, as the source of noise.
const PORT_F_PINS: u8 = 0b1111_1110;
/// The buttons on A8 to A10.
const PORT_K_PINS: u8 = 0b0000_0111;

/// Enables the buttons' pull-ups.
pub fn set_up() {
    PORT_F.output.write(PORT_F_PINS);
    PORT_K.output.write(PORT_K_PINS);
}

#[inline(always)]
pub fn closed() -> ButtonSet {
    let a0_to_a15 = u16::from_le_bytes([PORT_F.input.read(), PORT_K.input.read()]);
    ButtonSet::from_bits(!a0_to_a15 >> 1)
}
