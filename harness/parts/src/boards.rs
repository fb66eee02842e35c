//! Lists the boards, and what other tools call them.

use avrig_sim::Boot;

use crate::board_options::BoardOptions;

/// An Arduino board.
pub(crate) struct Board {
    pub name: &'static str,
    pub chip: &'static str,
    pub megahertz: u32,
    /// The port pin behind each digital pin, from D0 up.
    pub digital: &'static str,
    pub analog_inputs: usize,
    pub options: BoardOptions,
}

/// Every board has D0 to D13 on its digital header.
pub(crate) const DIGITAL_HEADER: usize = 14;
const UNO_PINS: &str = "D0 D1 D2 D3 D4 D5 D6 D7 B0 B1 B2 B3 B4 B5 C0 C1 C2 C3 C4 C5";
const MEGA_PINS: &str = "E0 E1 E4 E5 G5 E3 H3 H4 H5 H6 B4 B5 B6 B7 J1 J0 H1 H0 D3 D2 D1 D0 \
    A0 A1 A2 A3 A4 A5 A6 A7 C7 C6 C5 C4 C3 C2 C1 C0 D7 G2 G1 G0 L7 L6 L5 L4 L3 L2 L1 L0 \
    B3 B2 B1 B0 F0 F1 F2 F3 F4 F5 F6 F7 K0 K1 K2 K3 K4 K5 K6 K7";

pub(crate) const LEONARDO_PINS: &str = "D2 D3 D1 D0 D4 C6 D7 E6 B4 B5 B6 B7 D6 C7 B3 B1 B2 B0 \
    F7 F6 F5 F4 F1 F0 D4 D7 B4 B5 B6 D6 D5";
/// The digital pin that is A0 on a board with USB, whose analog pins follow no order of the ADC's.
pub(crate) const LEONARDO_A0: usize = 18;

/// Describes a 5 V board with these fuses, whose bootloader is Optiboot or that of the Mega. Both
/// clear the reset flags and stop the watchdog, and both are locked against SPM.
const fn arduino(fuses: [u8; 3]) -> BoardOptions {
    BoardOptions::arduino(5000, fuses, 0xCF, Boot::ApplicationWithFlagsCleared)
}

/// Caterina clears the reset flags and stops the watchdog too, but may be read.
const CATERINA: BoardOptions = BoardOptions::arduino(
    5000,
    [0xFF, 0xD8, 0xCB],
    0xEF,
    Boot::ApplicationWithFlagsCleared,
);

/// Describes a Pro Mini. Its ATmegaBOOT leaves the reset flags and the watchdog alone.
const fn pro_mini(millivolts: u32) -> BoardOptions {
    BoardOptions::arduino(
        millivolts,
        [0xFF, 0xDA, 0xFD],
        0xCF,
        Boot::ApplicationUnlessWatchdog,
    )
}

#[rustfmt::skip]
pub(crate) static BOARDS: [Board; 7] = [
    Board { name: "mega2560", chip: "atmega2560", megahertz: 16, digital: MEGA_PINS, analog_inputs: 16, options: arduino([0xFF, 0xD8, 0xFD]) },
    Board { name: "uno", chip: "atmega328p", megahertz: 16, digital: UNO_PINS, analog_inputs: 6, options: arduino([0xFF, 0xDE, 0xFD]) },
    Board { name: "nano", chip: "atmega328p", megahertz: 16, digital: UNO_PINS, analog_inputs: 8, options: arduino([0xFF, 0xDA, 0xFD]) },
    Board { name: "leonardo", chip: "atmega32u4", megahertz: 16, digital: LEONARDO_PINS, analog_inputs: 12, options: CATERINA },
    Board { name: "micro", chip: "atmega32u4", megahertz: 16, digital: LEONARDO_PINS, analog_inputs: 12, options: CATERINA },
    Board { name: "pro-mini", chip: "atmega328p", megahertz: 16, digital: UNO_PINS, analog_inputs: 8, options: pro_mini(5000) },
    Board { name: "pro-mini-3v3", chip: "atmega328p", megahertz: 8, digital: UNO_PINS, analog_inputs: 8, options: pro_mini(3300) },
];

/// What other tools call a board or a bare chip. An empty text stands for no name.
pub struct ToolNames {
    /// avrig's name.
    pub target: &'static str,
    /// The fully qualified board name with which Arduino's tools build for it.
    pub fqbn: &'static str,
    /// PlatformIO's names.
    pub platformio: &'static [&'static str],
    /// ravedude's names.
    pub ravedude: &'static [&'static str],
    /// Wokwi's type.
    pub wokwi: &'static str,
}

const fn names(
    target: &'static str,
    fqbn: &'static str,
    platformio: &'static [&'static str],
    ravedude: &'static [&'static str],
    wokwi: &'static str,
) -> ToolNames {
    ToolNames {
        target,
        fqbn,
        platformio,
        ravedude,
        wokwi,
    }
}

/// Lists the targets that other tools have a name for. Where several share a name, it means the first.
#[rustfmt::skip]
pub const TOOL_NAMES: &[ToolNames] = &[
    names("uno", "arduino:avr:uno", &["uno"], &["uno"], "wokwi-arduino-uno"),
    names("nano", "arduino:avr:nano:cpu=atmega328", &["nanoatmega328", "nanoatmega328new"], &["nano", "nano-new"], "wokwi-arduino-nano"),
    names("mega2560", "arduino:avr:mega:cpu=atmega2560", &["megaatmega2560"], &["mega2560"], "wokwi-arduino-mega"),
    names("leonardo", "arduino:avr:leonardo", &["leonardo"], &["leonardo"], ""),
    names("micro", "arduino:avr:micro", &["micro"], &["micro"], ""),
    names("pro-mini", "arduino:avr:pro:cpu=16MHzatmega328", &["pro16mhzatmega328"], &["promini-5v"], ""),
    names("pro-mini-3v3", "arduino:avr:pro:cpu=8MHzatmega328", &["pro8mhzatmega328"], &["promini-3v3"], ""),
    names("atmega328p", "arduino:avr:uno", &[], &[], ""),
    names("atmega2560", "arduino:avr:mega:cpu=atmega2560", &[], &[], ""),
    names("atmega1280", "arduino:avr:mega:cpu=atmega1280", &[], &[], ""),
    names("atmega32u4", "arduino:avr:leonardo", &[], &[], ""),
    names("atmega168", "arduino:avr:diecimila:cpu=atmega168", &[], &[], ""),
    names("atmega8", "arduino:avr:atmegang:cpu=atmega8", &[], &[], ""),
    names("attiny85", "", &[], &[], "wokwi-attiny85"),
];

impl ToolNames {
    fn of_boards() -> impl Iterator<Item = &'static Self> {
        TOOL_NAMES
            .iter()
            .filter(|names| BOARDS.iter().any(|board| board.name == names.target))
    }

    /// Returns the board that PlatformIO's name stands for.
    pub fn board_of_platformio(name: &str) -> Option<&'static str> {
        let is_it = |names: &&Self| {
            names
                .platformio
                .iter()
                .any(|own| own.eq_ignore_ascii_case(name))
        };
        Self::of_boards().find(is_it).map(|names| names.target)
    }

    /// Returns the board that ravedude's name stands for.
    pub fn board_of_ravedude(name: &str) -> Option<&'static str> {
        let found = Self::of_boards().find(|names| names.ravedude.contains(&name));
        found.map(|names| names.target)
    }

    /// Returns the board that a fully qualified board name stands for. Its options count only where
    /// they tell two boards apart.
    pub fn board_of_fqbn(fqbn: &str) -> Option<&'static str> {
        let parts = |fqbn: &str| Vec::from_iter(fqbn.split([':', ',']).map(str::to_owned));
        let given = parts(fqbn);
        let same = || Self::of_boards().filter(|names| given.starts_with(&parts(names.fqbn)[..3]));
        let exact = same().find(|names| parts(names.fqbn).iter().all(|part| given.contains(part)));
        exact.or_else(|| same().next()).map(|names| names.target)
    }
}
