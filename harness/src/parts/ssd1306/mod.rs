//! An OLED module with an SSD1306, on I2C. What is sent shows when its transfer ends.

mod controller;
mod frame;
mod subject;

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::units;
use avrig_config::yaml::{Fields, Node};
use avrig_sim::{Instant, ResetCause, Span};

use self::controller::{Complaint, Controller};
use self::frame::{Frame, ROWS, WIDTH};
use super::history::History;
use super::i2c::{self, Event, Plug, Slave};
use super::{Context, Holds, Key, Kind, Look, Part, PartId, Parts, Wiring};
use crate::condition::Subject;
use crate::rig::Rig;

pub(super) const KIND: Kind = Kind::new(
    "ssd1306",
    "An OLED screen of 128 by 64 pixels on I2C",
    &[
        Key::optional(
            "address",
            Holds::Number,
            "Its 7-bit address; 0x3C by default",
        ),
        Key::optional("height", Holds::Number, "64 by default, or 32"),
        i2c::SDA,
        i2c::SCL,
    ],
    read,
);

const DEFAULT_ADDRESS: u8 = 0x3C;
/// A long transfer shows as it goes, at about the rate at which the panel is scanned.
const REFRESH_MS: u64 = 10;
/// The bits of a control byte.
const ONE_BYTE_FOLLOWS: u8 = 0x80;
const DATA_FOLLOWS: u8 = 0x40;
/// The bit of the status byte.
const DISPLAY_OFF: u8 = 0x40;

#[derive(Clone)]
struct Screen {
    bus: Slave,
    controller: Controller,
    /// The control byte in force. `None` when the next byte is one.
    control: Option<u8>,
    refresh: Span,
    next_refresh: Instant,
    frames: History<Frame>,
}

fn read(fields: &Fields<'_>, wiring: &mut Wiring<'_>) -> Result<Box<dyn Part>> {
    let heights = [("64", ROWS), ("32", ROWS / 2)];
    let height = fields.read("height", |node| {
        node.choice("a height of this screen", &heights)
    })?;
    Ok(Box::new(Screen {
        bus: Slave::read(fields, wiring, DEFAULT_ADDRESS)?,
        controller: Controller::default(),
        control: None,
        refresh: units::millis(REFRESH_MS, wiring.target.clock),
        next_refresh: Instant::NEVER,
        frames: History::new(Frame::off(height.unwrap_or(ROWS))),
    }))
}

impl Screen {
    fn take(&mut self, byte: u8, is_first: bool, context: &mut Context<'_>) {
        let Some(control) = self.control.filter(|_| !is_first) else {
            self.control = Some(byte);
            return;
        };
        self.control.take_if(|_| control & ONE_BYTE_FOLLOWS != 0);
        self.next_refresh = self.next_refresh.min(context.moment.now + self.refresh);
        if control & DATA_FOLLOWS != 0 {
            return self.controller.data_byte(byte);
        }
        match self.controller.command_byte(byte) {
            Ok(()) => {}
            Err(Complaint::Scrolling) => context.warn("scrolling", |name| {
                Diagnostic::new(format!(
                    "`{name}` was told to scroll, which is not modelled"
                ))
                .note("its pixels meet no expectation until it is stopped and written again")
            }),
            Err(Complaint::UnknownCommand(command)) => context.warn("command", |name| {
                Diagnostic::new(format!(
                    "`{name}` ignored the command 0x{command:02X}, which is unknown or not modelled"
                ))
                .help("if this was meant as pixels, begin the transfer with the control byte 0x40")
            }),
        }
    }

    fn show(&mut self, context: &Context<'_>) {
        self.next_refresh = Instant::NEVER;
        let frame = self.controller.frame(self.frames.latest().height);
        self.frames.record(frame, context.moment);
    }

    fn lose_power(&mut self, context: &Context<'_>) {
        self.controller = Controller::default();
        self.show(context);
    }
}

impl Part for Screen {
    fn next_wake(&self) -> Instant {
        self.next_refresh
    }

    fn react(&mut self, context: &mut Context<'_>) {
        match self.bus.react(context) {
            Some(Event::Written { byte, is_first }) => self.take(byte, is_first, context),
            Some(Event::Read) => {
                let status = if self.frames.latest().is_on {
                    0
                } else {
                    DISPLAY_OFF
                };
                self.bus.reply(status, context);
            }
            Some(Event::Ended) if self.next_refresh != Instant::NEVER => self.show(context),
            _ => {}
        }
        if self.next_refresh <= context.moment.now {
            self.show(context);
        }
    }

    fn chip_was_reset(&mut self, cause: ResetCause, context: &mut Context<'_>) {
        if cause == ResetCause::PowerOn {
            self.bus.set_plug(self.bus.plug(), context);
            self.lose_power(context);
        }
    }

    fn subject(&self, index: usize, value: &Node, _: &Rig) -> Option<Result<Box<dyn Subject>>> {
        Some(subject::read(
            PartId::own(self, index),
            self.frames.latest().whole(),
            value,
        ))
    }

    fn picture(&self, _: &Parts, at: Instant) -> Option<String> {
        let frame = self.frames.value_at(at);
        Some(if frame.is_on {
            frame.picture()
        } else {
            "off".to_owned()
        })
    }

    fn look(&self, _: &Parts, at: Instant) -> Option<Look> {
        let frame = self.frames.value_at(at);
        Some(Look::Screen {
            width: WIDTH,
            height: frame.height,
            pixels: frame.hex(),
            plugged: self.bus.plug() != Plug::Out,
        })
    }

    fn read_position(&self, value: &Node) -> Option<Result<f64>> {
        Some(Plug::read_position(value))
    }

    fn move_to(&mut self, position: f64, context: &mut Context<'_>) {
        self.bus.set_plug(Plug::at(position), context);
        if self.bus.plug() == Plug::Out {
            self.lose_power(context);
        }
    }
}
