//! An optional SSD1306 of 128 by 64, as eight rows of text.
//!
//! There is no frame buffer. Each tick, if the bus is free, one run of changed characters goes out.
//! A screen that does not answer is tried again each second, from its set-up on.

mod font;
mod grid;
mod layout;

use tictactoe_game::{Console, Millis, Panel};

use self::grid::{COLUMNS, Grid, Run};
use crate::flash::{Flash, flash};
use crate::twi::{self, Status};

const WRITE_ADDRESS: u8 = 0x3C << 1;
/// The control byte that announces commands. The next two announce one command, and pixels.
const COMMANDS: u8 = 0x00;
const ONE_COMMAND: u8 = 0x80;
const PIXELS: u8 = 0x40;
const SET_COLUMN_LOW: u8 = 0x00;
const SET_COLUMN_HIGH: u8 = 0x10;
const SET_PAGE: u8 = 0xB0;

/// The initialisation commands. They rely on no default, since a reset of the chip does not reset
/// the screen.
#[rustfmt::skip]
const SET_UP: &[u8; 23] = &[
    0xAE,       // dark, until its memory is cleared
    0xD5, 0x80, // the default clock
    0xA8, 0x3F, // 64 rows
    0xD3, 0x00, // no offset
    0x40,       // from the first line
    0x8D, 0x14, // charge pump on
    0x20, 0x02, // page addressing
    0xA1, 0xC8, // upright, with the module's pins at the top
    0xDA, 0x12, // rows wired alternately
    0x81, 0x7F, // middle contrast
    0xD9, 0xF1, // precharge for the charge pump
    0x2E,       // no scrolling
    0xA4, 0xA6, // show memory, and not inverted
];
const SWITCH_ON: &[u8; 1] = &[0xAF];

const WIDTH: u8 = 128;
const CHARACTER_WIDTH: u8 = font::WIDTH as u8 + 1;

/// The wait before the first transfer. A module's own reset circuit holds it in reset for a while
/// after power-on.
const POWER_UP_MS: u16 = 50;
const RETRY_MS: u16 = 1000;
/// The time after which a transfer counts as stuck. The longest takes 4 ms.
const STUCK_MS: u16 = 25;

/// The state of the connection to the screen.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    /// The screen is not set up. Nothing is sent until this many milliseconds after `since`.
    Down(u16),
    /// The screen is set up but still dark, while every character is sent.
    Clearing,
    Drawing,
    UpToDate,
}

pub struct Screen {
    link: Link,
    /// The time when the last transfer began, or the link went down.
    since: Millis,
    grid: Grid,
    shown: Option<Panel>,
}

impl Screen {
    pub fn new(now: Millis) -> Self {
        Self {
            link: Link::Down(POWER_UP_MS),
            since: now,
            grid: Grid::default(),
            shown: None,
        }
    }

    #[inline(never)]
    pub fn show(&mut self, console: &Console) {
        let panel = console.panel();
        if self.shown.as_ref() != Some(&panel) {
            layout::write(self.shown.insert(panel), &mut self.grid);
            if self.link == Link::UpToDate {
                self.link = Link::Drawing;
            }
        }
    }

    /// Starts the next transfer, if one is due and the last is done.
    #[inline(always)]
    pub fn tick(&mut self, now: Millis, pins: &twi::Pins) {
        match self.link {
            Link::UpToDate => {}
            Link::Down(delay) if now.since(self.since) < delay => {}
            Link::Down(_) => {
                twi::reset(pins);
                self.grid.forget();
                send_commands(flash!(SET_UP));
                (self.link, self.since) = (Link::Clearing, now);
            }
            Link::Clearing | Link::Drawing => self.go_on_drawing(now),
        }
    }

    #[inline(never)]
    fn go_on_drawing(&mut self, now: Millis) {
        match twi::status() {
            Status::Busy if now.since(self.since) < STUCK_MS => return,
            Status::Busy | Status::Failed => self.link = Link::Down(RETRY_MS),
            Status::Ready => match self.grid.take_changed_run() {
                Some(run) => send_run(&run),
                None if self.link == Link::Clearing => {
                    send_commands(flash!(SWITCH_ON));
                    self.link = Link::Drawing;
                }
                None => self.link = Link::UpToDate,
            },
        }
        self.since = now;
    }
}

fn send_commands(commands: Flash) {
    twi::push(WRITE_ADDRESS);
    twi::push(COMMANDS);
    commands.for_each(twi::push);
    twi::send();
}

fn send_run(run: &Run<'_>) {
    let left = run.column * CHARACTER_WIDTH;
    twi::push(WRITE_ADDRESS);
    for command in [
        SET_PAGE | run.row,
        SET_COLUMN_LOW | left & 0xF,
        SET_COLUMN_HIGH | left >> 4,
    ] {
        twi::push(ONE_COMMAND);
        twi::push(command);
    }
    twi::push(PIXELS);
    for &character in run.characters {
        font::glyph(character).for_each(twi::push);
        twi::push(0);
    }
    // No character covers the last columns, so clear them: they too hold noise at power-on.
    if run.column + run.characters.len() as u8 == COLUMNS {
        (COLUMNS * CHARACTER_WIDTH..WIDTH).for_each(|_| twi::push(0));
    }
    twi::send();
}
