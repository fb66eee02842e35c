//! The ten buttons: cells on D2 to D10, and start on D12. Each closes to ground.

use tictactoe_game::ButtonSet;

use crate::{PORT_B, PORT_D};

/// The cell buttons on D2 to D7.
const PORT_D_CELLS: u8 = 0b1111_1100;
/// The cell buttons on D8 to D10.
const PORT_B_CELLS: u8 = 0b0000_0111;
const PORT_B_START: u8 = 1 << 4;

/// Enables the buttons' pull-ups.
pub fn set_up() {
    PORT_D.output.write(PORT_D_CELLS);
    PORT_B.output.write(PORT_B_CELLS | PORT_B_START);
}

#[inline(always)]
pub fn closed() -> ButtonSet {
    let (d, b) = (!PORT_D.input.read(), !PORT_B.input.read());
    // Shift start (D12) down into the bit of the buzzer's pin (D11), next to cell 9.
    let d8_up = b & PORT_B_CELLS | (b & PORT_B_START) >> 1;
    ButtonSet::from_bits(u16::from_le_bytes([d, d8_up]) >> 2)
}
