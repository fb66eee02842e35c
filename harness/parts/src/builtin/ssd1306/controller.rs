//! The SSD1306's memory and commands, and the way in which a module's panel is wired to it.

use std::sync::Arc;

use super::frame::{Frame, ROWS, Rows, WIDTH};

const LAST_COLUMN: u8 = WIDTH as u8 - 1;
const LAST_PAGE: u8 = 7;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Addressing {
    Horizontal,
    Vertical,
    Page,
}

/// A command that the model cannot follow.
pub(super) enum ProtocolWarning {
    UnknownCommand(u8),
    Scrolling,
}

#[derive(Clone)]
pub(super) struct Controller {
    /// The display RAM, ordered by segment as on the panel. A row's highest bit is on the left.
    gddram: Arc<Rows>,
    command: [u8; 7],
    command_length: usize,
    addressing: Addressing,
    column: u8,
    page: u8,
    columns: (u8, u8),
    pages: (u8, u8),
    /// The column that page addressing returns to at the end of a page.
    page_mode_column: u8,
    is_on: bool,
    has_charge_pump: bool,
    is_inverted: bool,
    is_entire_display_on: bool,
    is_scrolling: bool,
    segments_remapped: bool,
    com_scan_remapped: bool,
    com_pins_alternative: bool,
    com_left_right_remapped: bool,
    multiplex_ratio: usize,
    start_line: usize,
    display_offset: usize,
}

/// The default is the state after reset.
impl Default for Controller {
    fn default() -> Self {
        Self {
            gddram: Rows::UNKNOWN.into(),
            command: [0; 7],
            command_length: 0,
            addressing: Addressing::Page,
            column: 0,
            page: 0,
            columns: (0, LAST_COLUMN),
            pages: (0, LAST_PAGE),
            page_mode_column: 0,
            is_on: false,
            has_charge_pump: false,
            is_inverted: false,
            is_entire_display_on: false,
            is_scrolling: false,
            segments_remapped: false,
            com_scan_remapped: false,
            com_pins_alternative: true,
            com_left_right_remapped: false,
            multiplex_ratio: ROWS,
            start_line: 0,
            display_offset: 0,
        }
    }
}

/// Returns how many bytes of arguments follow a command.
fn argument_count(command: u8) -> usize {
    match command {
        0x20 | 0x23 | 0x81 | 0x8D | 0xA8 | 0xAD | 0xD3 | 0xD5 | 0xD6 | 0xD9 | 0xDA | 0xDB => 1,
        0x21 | 0x22 | 0xA3 => 2,
        0x29 | 0x2A => 5,
        0x26 | 0x27 => 6,
        _ => 0,
    }
}

impl Controller {
    /// Returns where the next byte of data goes, in the order in which memory is filled.
    pub(crate) fn position(&self) -> usize {
        let (column, page) = (usize::from(self.column), usize::from(self.page));
        match self.addressing {
            Addressing::Vertical => column * (ROWS / 8) + page,
            _ => page * WIDTH + column,
        }
    }

    /// Takes one byte of a command, and executes the command once it is complete. Its arguments may
    /// come in later transfers.
    pub(crate) fn command_byte(&mut self, byte: u8) -> Result<(), ProtocolWarning> {
        self.command[self.command_length] = byte;
        self.command_length += 1;
        if self.command_length <= argument_count(self.command[0]) {
            return Ok(());
        }
        self.command_length = 0;
        let [command, first, second, ..] = self.command;
        match command {
            // Set Lower and Higher Column Start Address
            0x00..=0x0F => self.set_start_column(self.page_mode_column & 0xF0 | command),
            0x10..=0x1F => self.set_start_column(self.page_mode_column & 0x0F | (command & 7) << 4),
            // Set Memory Addressing Mode
            0x20 => match first & 3 {
                0 => self.addressing = Addressing::Horizontal,
                1 => self.addressing = Addressing::Vertical,
                2 => self.addressing = Addressing::Page,
                _ => {}
            },
            // Set Column Address
            0x21 => {
                self.columns = (first & LAST_COLUMN, second & LAST_COLUMN);
                self.column = self.columns.0;
            }
            // Set Page Address
            0x22 => {
                self.pages = (first & LAST_PAGE, second & LAST_PAGE);
                self.page = self.pages.0;
            }
            // Deactivate Scroll. Scrolling has moved the RAM itself, which must be written again.
            0x2E if std::mem::take(&mut self.is_scrolling) => self.gddram = Rows::UNKNOWN.into(),
            // Activate Scroll
            0x2F => {
                self.is_scrolling = true;
                return Err(ProtocolWarning::Scrolling);
            }
            // Set Display Start Line
            0x40..=0x7F => self.start_line = usize::from(command) % ROWS,
            // Charge Pump Setting
            0x8D => self.has_charge_pump = first & 0x04 != 0,
            // Set Segment Re-map
            0xA0 | 0xA1 => self.segments_remapped = command & 1 != 0,
            // Entire Display ON
            0xA4 | 0xA5 => self.is_entire_display_on = command & 1 != 0,
            // Set Normal/Inverse Display
            0xA6 | 0xA7 => self.is_inverted = command & 1 != 0,
            // Set Multiplex Ratio
            0xA8 if first & 0x3F >= 15 => self.multiplex_ratio = usize::from(first) % ROWS + 1,
            // Set Display ON/OFF
            0xAE | 0xAF => self.is_on = command & 1 != 0,
            // Set Page Start Address
            0xB0..=0xB7 => self.page = command & LAST_PAGE,
            // Set COM Output Scan Direction
            0xC0..=0xCF => self.com_scan_remapped = command & 0x08 != 0,
            // Set Display Offset
            0xD3 => self.display_offset = usize::from(first) % ROWS,
            // Set COM Pins Hardware Configuration
            0xDA => {
                (self.com_pins_alternative, self.com_left_right_remapped) =
                    (first & 0x10 != 0, first & 0x20 != 0)
            }
            // Commands that switch fading or zooming off change nothing.
            0x23 | 0xD6 if first == 0 => {}
            // Brightness, timing and the set-up of scrolling change no pixel.
            0x26 | 0x27 | 0x29 | 0x2A | 0x2E | 0x81 | 0xA3 | 0xA8 | 0xAD | 0xD5 | 0xD9 | 0xDB
            | 0xE3 => {}
            _ => return Err(ProtocolWarning::UnknownCommand(command)),
        }
        Ok(())
    }

    fn set_start_column(&mut self, column: u8) {
        (self.page_mode_column, self.column) = (column, column);
    }

    /// Writes a column of eight pixels to the RAM, and advances the address.
    pub(crate) fn data_byte(&mut self, byte: u8) {
        // Remapping applies as a byte is written. Modules are upright with it.
        let bit = 1
            << if self.segments_remapped {
                LAST_COLUMN - self.column
            } else {
                self.column
            };
        let gddram = Arc::make_mut(&mut self.gddram);
        for line in 0..8 {
            let row = usize::from(self.page) * 8 + line;
            gddram.dark[row] &= !bit;
            gddram.lit[row] &= !bit;
            match byte >> line & 1 {
                0 => gddram.dark[row] |= bit,
                _ => gddram.lit[row] |= bit,
            }
        }
        let (column, page) = (&mut self.column, &mut self.page);
        let _ = match self.addressing {
            Addressing::Horizontal => {
                advance(column, self.columns, LAST_COLUMN) && advance(page, self.pages, LAST_PAGE)
            }
            Addressing::Vertical => {
                advance(page, self.pages, LAST_PAGE) && advance(column, self.columns, LAST_COLUMN)
            }
            Addressing::Page => advance(column, (self.page_mode_column, LAST_COLUMN), LAST_COLUMN),
        };
    }

    /// Renders what a panel of this height shows.
    pub fn frame(&self, height: usize) -> Frame {
        let mut frame = Frame::off(height);
        frame.lacks_charge_pump = self.is_on && !self.has_charge_pump;
        frame.is_on = self.is_on && self.has_charge_pump;
        for line in (0..self.multiplex_ratio).filter(|_| frame.is_on) {
            let Some(y) = self.panel_row(line, height) else {
                continue;
            };
            let row = (line + self.start_line) % ROWS;
            let (lit, dark) = (self.gddram.lit[row], self.gddram.dark[row]);
            (frame.rows.lit[y], frame.rows.dark[y]) = match self.is_inverted {
                _ if self.is_entire_display_on => (u128::MAX, 0),
                _ if self.is_scrolling => (0, 0),
                true => (dark, lit),
                false => (lit, dark),
            };
        }
        frame
    }

    /// Returns the row of the panel on which a line of the scan appears.
    ///
    /// A panel of 64 rows takes them from the two halves of the COM pins in turn, and one of 32
    /// from the first half only.
    fn panel_row(&self, line: usize, height: usize) -> Option<usize> {
        const HALF: usize = ROWS / 2;
        let common = match self.com_scan_remapped {
            true => self.multiplex_ratio - 1 - line + self.display_offset,
            false => line + ROWS - self.display_offset,
        } % ROWS;
        let pin = if self.com_pins_alternative {
            common / 2 + common % 2 * HALF
        } else {
            common
        };
        let pin = (pin + usize::from(self.com_left_right_remapped) * HALF) % ROWS;
        let from_bottom = if height == ROWS {
            pin % HALF * 2 + pin / HALF
        } else {
            pin
        };
        (height - 1).checked_sub(from_bottom)
    }
}

/// Moves a pointer on within its window. Returns whether it wrapped.
fn advance(pointer: &mut u8, (start, end): (u8, u8), mask: u8) -> bool {
    let wraps = *pointer == end;
    *pointer = if wraps { start } else { (*pointer + 1) & mask };
    wraps
}
