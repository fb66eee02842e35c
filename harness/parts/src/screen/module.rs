//! A screen's controller on I2C or SPI, with its reset line.
//!
//! What is sent shows when an I2C transfer ends, when SPI has paused, and at intervals in between.

use std::sync::Arc;

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::units;
use avrig_config::yaml::{Fields, Node};
use avrig_sim::{Instant, ResetCause, Span};

use super::{HasScreen, Output, Panel, Screen, read_matcher};
use crate::drawing::{Image, Widget};
use crate::nets::{Strength, Terminal};
use crate::part::{
    Bits, Contact, Context, Matcher, Part, Parts, Redraw, SerialInput, View, Wiring,
};
use crate::timing::micros;
use crate::{i2c, spi};

pub(crate) const CS: Key = Key::optional(
    "cs",
    ValueType::Terminal,
    "Its chip select, active low; GND by default",
);
pub(crate) const DC: Key = Key::required(
    "dc",
    ValueType::Terminal,
    "Low for commands, and high for data",
);
pub(crate) const RESET: Key = Key::optional(
    "reset",
    ValueType::Terminal,
    "Its reset, active low; 5V by default",
);

/// The interval at which a long transfer shows as it goes, about that of a panel's scan.
const REFRESH_MS: u64 = 10;
/// The time without new pixels that ends a redraw.
const REDRAW_PAUSE_MS: u64 = REFRESH_MS + 5;
/// The time without a byte on SPI after which the picture shows. Libraries raise the chip select
/// after every pixel, so that says nothing.
const SPI_PAUSE_MICROS: u64 = 100;
/// The continuation bit (Co) of an I2C control byte. If it is set, another control byte comes after one
/// byte.
const CONTROL_CO: u8 = 0x80;
/// The D/C# bit of an I2C control byte, which is set for data and clear for commands.
const CONTROL_DC: u8 = 0x40;

/// The chip that holds a screen's memory and takes its commands.
pub(crate) trait Controller: Clone + Send + Sync + 'static {
    /// Does what a pulse on its reset line does, which leaves the memory as it is.
    fn reset(&mut self, now: Instant);

    /// Takes a byte that is marked as a command.
    fn command(&mut self, byte: u8, context: &mut Context<'_>);

    /// Takes a byte that is marked as data. If it is for the memory, returns its place in the order of filling.
    fn data(&mut self, byte: u8, context: &mut Context<'_>) -> Option<usize>;

    /// Returns the byte that it sends on SPI after the one that has just come, if any.
    fn reply(&mut self) -> Option<u8> {
        None
    }

    /// Returns the next byte of a read on I2C, after a control byte for data or for commands.
    fn read(&mut self, _is_data: bool) -> u8 {
        u8::MAX
    }

    /// Returns when the picture next changes by itself.
    fn next_step(&self) -> Instant {
        Instant::NEVER
    }

    /// Makes the change that is due at [`Controller::next_step`].
    fn step(&mut self) {}

    /// Renders what the panel shows.
    fn output(&self) -> Output;
}

/// The bus that a module is on.
#[derive(Clone)]
pub(crate) enum Port {
    I2c(i2c::Slave),
    Spi(spi::Slave),
}

impl Port {
    pub fn read_spi(fields: &Fields<'_>, wiring: &mut Wiring<'_>) -> Result<Self> {
        wiring.signal_terminal(fields.require("dc")?)?;
        let options = spi::Options {
            samples_on_rise: true,
            has_default_miso: false,
        };
        spi::Slave::read(fields, wiring, options).map(Self::Spi)
    }
}

/// A screen with its controller.
#[derive(Clone)]
pub(crate) struct Module<C> {
    port: Port,
    reset: Terminal,
    is_in_reset: bool,
    controller: C,
    /// The controller as it is at power-on.
    initial: Arc<C>,
    /// The last control byte on I2C, and whether the next byte is another.
    control: (u8, bool),
    screen: Screen,
    refresh: Span,
    spi_pause: Span,
    /// When the bytes that do not show yet will at the latest.
    next_refresh: Instant,
    last_byte: Instant,
    /// When to look whether SPI has paused. It is not moved at every byte, which would be slow.
    next_look: Instant,
    /// Where the pixels that do not show yet began.
    written_from: Option<usize>,
}

impl<C: Controller> Module<C> {
    /// Reads [`RESET`] and the keys of a [`Screen`], and makes the part.
    pub fn read(
        fields: &Fields<'_>,
        wiring: &mut Wiring<'_>,
        port: Port,
        panel: Panel,
        controller: C,
    ) -> Result<Box<dyn Part>> {
        let (reset, clock) = (
            wiring.terminal_or(fields, "reset", Terminal::Supply)?,
            wiring.target.clock,
        );
        Ok(Box::new(Self {
            port,
            reset: wiring.watch(reset),
            is_in_reset: false,
            initial: Arc::new(controller.clone()),
            controller,
            control: (0, true),
            screen: Screen::read(fields, panel, units::millis(REDRAW_PAUSE_MS, clock))?,
            refresh: units::millis(REFRESH_MS, clock),
            spi_pause: micros(SPI_PAUSE_MICROS, clock),
            next_refresh: Instant::NEVER,
            last_byte: Instant::ZERO,
            next_look: Instant::NEVER,
            written_from: None,
        }))
    }

    #[inline]
    fn receive(&mut self, byte: u8, is_data: bool, context: &mut Context<'_>) {
        if self.is_in_reset {
            return;
        }
        context.warn_if_floating("reset", self.reset, Strength::InternalPullUp, "got a byte");
        self.next_refresh = self.next_refresh.min(context.moment.now + self.refresh);
        match is_data {
            true => self.written_from = self.written_from.or(self.controller.data(byte, context)),
            false => self.controller.command(byte, context),
        }
    }

    fn follow_i2c(&mut self, event: i2c::Event, context: &mut Context<'_>) {
        let (control, wants_control) = self.control;
        match (event, &mut self.port) {
            (i2c::Event::Written { byte, is_first }, _) if is_first || wants_control => {
                self.control = (byte, false)
            }
            (i2c::Event::Written { byte, .. }, _) => {
                self.control.1 = control & CONTROL_CO != 0;
                self.receive(byte, control & CONTROL_DC != 0, context);
            }
            (i2c::Event::Read, Port::I2c(bus)) => {
                bus.reply(self.controller.read(control & CONTROL_DC != 0), context)
            }
            (i2c::Event::Ended, _) if self.next_refresh != Instant::NEVER => self.show(context),
            _ => {}
        }
    }

    #[inline]
    fn follow_spi(&mut self, byte: u8, is_data: bool, context: &mut Context<'_>) {
        self.receive(byte, is_data, context);
        self.last_byte = context.moment.now;
        self.next_look = self.next_look.min(self.last_byte + self.spi_pause);
        if let (Some(byte), Port::Spi(bus)) = (self.controller.reply(), &mut self.port) {
            bus.reply(byte);
        }
    }

    fn show(&mut self, context: &Context<'_>) {
        (self.next_refresh, self.next_look) = (Instant::NEVER, Instant::NEVER);
        let output = match self.is_in_reset {
            true => Output::Off(Some("its reset line is low")),
            false => self.controller.output(),
        };
        self.screen.show(output, self.written_from.take(), context);
    }
}

impl<C: Controller> HasScreen for Module<C> {
    fn screen(&self) -> &Screen {
        &self.screen
    }

    fn diagnosis(&self) -> String {
        match &self.port {
            Port::I2c(bus) => bus.diagnosis(),
            Port::Spi(bus) => bus.diagnosis().to_owned(),
        }
    }
}

impl<C: Controller> Part for Module<C> {
    fn next_wake(&self) -> Instant {
        let own = (self.next_refresh.min(self.next_look)).min(self.controller.next_step());
        match &self.port {
            Port::I2c(_) => own,
            Port::Spi(bus) => own.min(bus.next_wake()),
        }
    }

    fn react(&mut self, context: &mut Context<'_>) {
        let now = context.moment.now;
        if (context.logic(self.reset) == Some(false)) != self.is_in_reset {
            self.is_in_reset = !self.is_in_reset;
            self.controller.reset(now);
            self.show(context);
        }
        if let Port::I2c(bus) = &mut self.port
            && let Some(event) = bus.react(context)
        {
            self.follow_i2c(event, context);
        }
        while let Port::Spi(bus) = &mut self.port
            && let Some(event) = bus.react(context)
        {
            if let spi::Event::Received { byte, is_data, .. } = event {
                self.follow_spi(byte, is_data, context);
            }
        }
        if self.next_look <= now {
            self.next_look = self.last_byte + self.spi_pause;
        }
        if self.controller.next_step() <= now {
            self.controller.step();
            self.next_refresh = now;
        }
        if self.next_refresh.min(self.next_look) <= now {
            self.show(context);
        }
    }

    fn serial_input(&self) -> Option<SerialInput> {
        match &self.port {
            Port::I2c(bus) => Some(bus.serial_input()),
            Port::Spi(bus) => bus.serial_input(),
        }
    }

    fn shift_in(&mut self, bits: Bits, is_acknowledged: bool) {
        match &mut self.port {
            Port::I2c(bus) => bus.shift_in(bits, is_acknowledged),
            Port::Spi(bus) => bus.shift_in(bits),
        }
    }

    fn chip_was_reset(&mut self, cause: ResetCause, context: &mut Context<'_>) {
        if cause == ResetCause::PowerOn {
            match &mut self.port {
                Port::I2c(bus) => bus.power_on(context),
                Port::Spi(bus) => bus.reset(context),
            }
            (self.controller, self.is_in_reset) = (C::clone(&self.initial), false);
            self.show(context);
        }
    }

    fn contact(&self) -> Contact {
        match &self.port {
            Port::I2c(bus) => bus.contact,
            Port::Spi(bus) => bus.contact,
        }
    }

    fn matcher(&self, index: usize, value: &Node, _: View<'_>) -> Option<Result<Box<dyn Matcher>>> {
        Some(read_matcher(self, index, value))
    }

    fn picture(&self, _: &Parts, at: Instant) -> Option<String> {
        Some(self.screen.picture(at))
    }

    fn image(&self, _: &Parts, at: Instant) -> Option<Image> {
        Some(self.screen.image(at))
    }

    fn draw(&self, _: &Parts, at: Instant) -> Vec<Widget> {
        self.screen.draw(at)
    }

    fn redraw(&self, _: View<'_>, at: Instant) -> Redraw {
        self.screen.redraw(at)
    }

    /// Leaves the screen out of recordings, as it is too large for a line of a scenario.
    fn as_expected(&self, _: &Parts, _: Instant) -> Option<String> {
        None
    }
}
