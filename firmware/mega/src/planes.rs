//! A picture as port bytes, worked out once so that the interrupt only copies them.
//!
//! | pins | port bits |
//! |---|---|
//! | D22 to D29 | PA0 up to PA7 |
//! | D30 to D37 | PC7 down to PC0 |
//! | D38 | PD7 |
//! | D39 to D41 | PG2 down to PG0 |
//! | D42 to D48 | PL7 down to PL1 |
//! | D6 to D8 | PH3 up to PH5 |

use tictactoe_game::{Colour, Picture};

/// One byte for each of the ports A, C, D, G, H and L.
pub type Plane = [u8; 6];

/// The six bit planes of a frame. Plane 0 has every lit channel, and is shown for one unit of time.
/// The others are the five bits of `level - 1`, shown for 1, 2, 4, 8 and 16 units. So a channel at
/// level n is lit for n of 32 units.
pub type Planes = [Plane; 6];

const A: u8 = 0;
const C: u8 = 1;
const D: u8 = 2;
const G: u8 = 3;
const H: u8 = 4;
const L: u8 = 5;

/// The port and the bit of red, green and blue, for each cell and then the status LED.
const PINS: [[(u8, u8); 3]; 10] = [
    [(A, 1 << 0), (A, 1 << 1), (A, 1 << 2)],
    [(A, 1 << 3), (A, 1 << 4), (A, 1 << 5)],
    [(A, 1 << 6), (A, 1 << 7), (C, 1 << 7)],
    [(C, 1 << 6), (C, 1 << 5), (C, 1 << 4)],
    [(C, 1 << 3), (C, 1 << 2), (C, 1 << 1)],
    [(C, 1 << 0), (D, 1 << 7), (G, 1 << 2)],
    [(G, 1 << 1), (G, 1 << 0), (L, 1 << 7)],
    [(L, 1 << 6), (L, 1 << 5), (L, 1 << 4)],
    [(L, 1 << 3), (L, 1 << 2), (L, 1 << 1)],
    [(H, 1 << 3), (H, 1 << 4), (H, 1 << 5)],
];

/// Every pin in [`PINS`].
pub const ALL_PINS: Plane = [
    0xFF,
    0xFF,
    0b1000_0000,
    0b0000_0111,
    0b0011_1000,
    0b1111_1110,
];

pub fn of(picture: &Picture) -> Planes {
    let mut planes = Planes::default();
    for (light, pins) in picture.lights().zip(&PINS) {
        let Some(above_one) = light.level.checked_sub(1) else {
            continue;
        };
        let mut channel = |colour, (port, pin): (u8, u8)| {
            if light.colour.has(colour) {
                add(&mut planes, port, pin, above_one << 1 | 1);
            }
        };
        channel(Colour::RED, pins[0]);
        channel(Colour::GREEN, pins[1]);
        channel(Colour::BLUE, pins[2]);
    }
    planes
}

/// Lights a pin in each plane whose bit is set in `lit_in`.
fn add(planes: &mut Planes, port: u8, pin: u8, mut lit_in: u8) {
    for plane in planes {
        if lit_in & 1 != 0
            && let Some(byte) = plane.get_mut(usize::from(port))
        {
            *byte |= pin;
        }
        lit_in >>= 1;
    }
}
