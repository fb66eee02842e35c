//! Boards, and the names that they give to pins.

use avrig_config::diagnostic::{Result, nearest};
use avrig_config::units;
use avrig_config::yaml::Node;
use avrig_sim::{Device, Frequency, Pin, UsbStream};

use crate::board_options::BoardOptions;
use crate::boards::{BOARDS, Board, DIGITAL_HEADER, LEONARDO_A0, LEONARDO_PINS};
pub use crate::boards::{TOOL_NAMES, ToolNames};

/// A chip, its clock, and every name of its pins.
#[derive(Clone, Debug)]
pub struct Target {
    /// The name of the board or of the bare chip, as in `uno`.
    pub name: &'static str,
    /// The chip.
    pub device: &'static Device,
    /// The frequency that the chip runs at.
    pub clock: Frequency,
    /// The supply, the fuses and the bootloader.
    pub options: BoardOptions,
    /// Every name of every pin. A pin's first name is the one that messages use.
    pins: Vec<(String, Pin)>,
    digital_count: usize,
    analog_count: usize,
}

impl Target {
    /// Reads a rig's `target` and `clock`. A board has a clock of its own, and a bare chip needs one.
    pub fn read(target: &Node, clock: Option<&Node>) -> Result<Self> {
        let name = target.text("a board or a chip")?.to_lowercase();
        let clock = clock.map(read_clock).transpose()?;
        if let Some(board) = BOARDS.iter().find(|board| board.name == name) {
            let own = Frequency::from_hertz(board.megahertz * 1_000_000);
            return Ok(Self::of_board(
                board,
                clock.or(own).expect("a board has a clock"),
            ));
        }
        let Some(device) = Device::named(&name) else {
            return Err(target
                .error(format!("there is no target `{name}`"))
                .help(advise_on(&name)));
        };
        let clock = clock.ok_or_else(|| {
            target
                .error("a bare chip needs a `clock`")
                .help("add `clock: 16MHz`, or whatever yours runs at")
        })?;
        Ok(Self::of_chip(device, clock))
    }

    /// Lists the boards and chips that `target` can name.
    pub fn names() -> impl Iterator<Item = &'static str> {
        BOARDS.iter().map(|board| board.name).chain(Device::names())
    }

    fn of_chip(device: &'static Device, clock: Frequency) -> Self {
        Self {
            name: device.name(),
            device,
            clock,
            options: BoardOptions::bare(device),
            pins: device
                .digital_pins()
                .chain([Pin::AREF, Pin::RESET])
                .map(|pin| (pin.to_string(), pin))
                .collect(),
            digital_count: 0,
            analog_count: 0,
        }
    }

    fn of_board(board: &Board, clock: Frequency) -> Self {
        let device = Device::named(board.chip).expect("a board's chip has a table");
        let chip = Self::of_chip(device, clock);
        let port_pin = |name: &str| Pin::new(name.as_bytes()[0], name.as_bytes()[1] - b'0');
        let digital: Vec<Pin> = board.digital.split_whitespace().map(port_pin).collect();
        let numbered = |prefix: &'static str, pins: &[Pin]| -> Vec<(String, Pin)> {
            pins.iter()
                .enumerate()
                .map(|(number, &pin)| (format!("{prefix}{number}"), pin))
                .collect()
        };
        let analog = match board.digital {
            LEONARDO_PINS => &digital[LEONARDO_A0..],
            _ => device.analog_inputs(),
        };
        let analog = numbered("A", &analog[..board.analog_inputs]);
        Self {
            name: board.name,
            options: board.options.clone(),
            // A pin on the digital header goes by that name, even if the ADC can read it.
            pins: [
                numbered("D", &digital[..DIGITAL_HEADER]),
                analog,
                numbered("D", &digital).split_off(DIGITAL_HEADER),
                numbered("", &digital),
                chip.pins,
            ]
            .concat(),
            digital_count: digital.len(),
            analog_count: board.analog_inputs,
            ..chip
        }
    }

    /// Returns the fully qualified board name with which Arduino's tools build for this target.
    pub fn fqbn(&self) -> Option<&'static str> {
        let names = TOOL_NAMES.iter().find(|names| names.target == self.name)?;
        Some(names.fqbn).filter(|fqbn| !fqbn.is_empty())
    }

    /// Returns whether opening the serial port resets the chip, as on a board with no USB of its own.
    pub fn has_auto_reset(&self) -> bool {
        self.digital_count > 0 && self.device.usb_port(UsbStream::Serial).is_none()
    }

    /// Returns the chip's port behind `serial`. As in Arduino, that is USB on a board that has it.
    pub fn console(&self) -> u8 {
        let usb = self.device.usb_port(UsbStream::Serial);
        usb.filter(|_| self.digital_count > 0).unwrap_or(0)
    }

    /// Lists the chip's ports behind `serial`, `serial1` and so on. The one USART of a chip with USB is
    /// USART1, so on the bare chip it has both names.
    pub fn serial_ports(&self) -> Vec<u8> {
        let has_usb = self.device.usb_port(UsbStream::Serial).is_some();
        let usarts = 0..self.device.serial_ports() as u8;
        has_usb
            .then(|| self.console())
            .into_iter()
            .chain(usarts)
            .collect()
    }

    /// Finds a pin by any of its names, such as `D13`, `13` or `PB5`, in any case.
    pub fn find_pin(&self, name: &str) -> Option<Pin> {
        let found = self
            .pins
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
        found.map(|&(_, pin)| pin)
    }

    /// Lists the pins of the ports that a board brings out, in the order of their names.
    pub fn header_pins(&self) -> Vec<Pin> {
        let is_on_board =
            |(name, pin): &&(String, Pin)| self.digital_count == 0 || *name != pin.to_string();
        let mut pins: Vec<Pin> = Vec::new();
        for (name, pin) in self.pins.iter().filter(is_on_board) {
            if self.is_port_pin(name) && !pins.contains(pin) {
                pins.push(*pin);
            }
        }
        pins
    }

    /// Returns whether a name is that of a port's pin. A part may be named like AREF or RESET, and then
    /// hides that pin.
    pub fn is_port_pin(&self, name: &str) -> bool {
        self.find_pin(name)
            .is_some_and(|pin| ![Pin::AREF, Pin::RESET].contains(&pin))
    }

    /// Returns a pin's name on the board, as in `D13`, or else its name on the chip.
    pub fn short_name_of(&self, pin: Pin) -> String {
        let known = self.pins.iter().find(|known| known.1 == pin);
        known.map_or_else(|| pin.to_string(), |known| known.0.clone())
    }

    /// Returns a pin's names on the board and on the chip, as in `D13 (PB5)`.
    pub fn name_of(&self, pin: Pin) -> String {
        match self.pins.iter().find(|known| known.1 == pin) {
            Some((name, _)) if *name != pin.to_string() => format!("{name} ({pin})"),
            _ => pin.to_string(),
        }
    }

    /// Reads the name of a pin, and refuses one that the target lacks.
    pub fn pin(&self, node: &Node) -> Result<Pin> {
        let name = node.text("a pin")?;
        self.find_pin(name).ok_or_else(|| {
            node.error(format!("the {} has no pin `{name}`", self.name))
                .help(self.describe_pins())
        })
    }

    /// Describes how the target's pins are named, for the help of an error.
    pub fn describe_pins(&self) -> String {
        match self.digital_count {
            0 => "a bare chip's pins go by port, as in `PB5`".to_owned(),
            digital => format!(
                "its pins are D0 to D{} and A0 to A{}, or by port, as in `PB5`",
                digital - 1,
                self.analog_count - 1
            ),
        }
    }
}

/// Says what to write in place of a name that is no target.
fn advise_on(name: &str) -> String {
    let boards: Vec<String> = BOARDS.iter().map(|board| board.name.to_owned()).collect();
    let bare = name
        .trim_start_matches("arduino")
        .trim_start_matches([' ', '-', '_']);
    let board = ToolNames::board_of_platformio(name)
        .or_else(|| ToolNames::board_of_fqbn(name))
        .or_else(|| nearest(bare, &boards));
    if let Some(board) = board {
        return format!("did you mean `{board}`?");
    }
    // A chip with a similar name can be quite another, so none is taken to be meant.
    let mut chips: Vec<String> = Device::names().map(str::to_owned).collect();
    let is_ending = |chip: &String| name.len() > 1 && chip.ends_with(name);
    if chips.iter().any(is_ending) {
        chips.retain(is_ending);
    } else {
        let take_nearest = || {
            let chip = nearest(name, &chips)?.to_owned();
            chips.retain(|other| *other != chip);
            Some(chip)
        };
        chips = std::iter::from_fn(take_nearest).take(3).collect();
    }
    match chips.is_empty() {
        true => format!(
            "use a chip such as `atmega328p`, or one of the boards: {}",
            boards.join(", ")
        ),
        false => format!("the chips with the nearest names are: {}", chips.join(", ")),
    }
}

fn read_clock(node: &Node) -> Result<Frequency> {
    Frequency::from_hertz(units::hertz(node)?.round() as u32)
        .filter(|clock| (1_000..=64_000_000).contains(&clock.hertz()))
        .ok_or_else(|| {
            node.error("no AVR runs at this clock")
                .help("give one from 1kHz to 64MHz")
        })
}
