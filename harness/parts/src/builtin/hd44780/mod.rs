//! A character display with an HD44780. It shows text, and the dots that make it up.

mod bus;
mod controller;
mod font;
mod image;
mod matcher;
mod port;
mod wokwi;

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::units;
use avrig_config::yaml::{Fields, Node};
use avrig_sim::{Frequency, Instant, ResetCause};

use self::bus::{Bus, Lines};
use self::font::Glyph;
use self::port::{Backpack, Pins};
use crate::drawing::{Image, TextStyle, Widget};
use crate::history::{Redraws, SharedTimeline};
use crate::i2c;
use crate::part::{
    Bits, Contact, Context, Kind, Matcher, Part, PartId, Parts, Redraw, SerialInput, View, Wiring,
};
use crate::screen::{Pixel, half_blocks};

const COLUMNS: Key = Key::optional("columns", ValueType::Number, "16 by default");
const ROWS: Key = Key::optional("rows", ValueType::Number, "2 by default");

const DRAW_GLYPHS: Key = Key::optional(
    "draw-glyphs",
    ValueType::Choice(&["true", "false"]),
    "Whether snapshots draw the firmware's own glyphs that show",
);

pub(super) const ON_PINS: Kind = Kind::new(
    "hd44780",
    "A character display on four or eight data lines",
    &[
        Key::required("rs", ValueType::Terminal, "Register select"),
        Key::required("enable", ValueType::Terminal, "E"),
        Key::required("data", ValueType::Terminals, "DB4 to DB7, or DB0 to DB7"),
        Key::optional("rw", ValueType::Terminal, "High to read; GND by default"),
        COLUMNS,
        ROWS,
        DRAW_GLYPHS,
    ],
    |fields, wiring| Lcd::with_port(Port::Pins(Pins::read(fields, wiring)?), fields, wiring),
)
.with_expect_keys(matcher::EXPECT_KEYS)
.with_wokwi(&[wokwi::MODEL]);

pub(super) const ON_I2C: Kind = Kind::new(
    "hd44780-i2c",
    "A character display behind a PCF8574 backpack",
    &[
        Key::optional(
            "address",
            ValueType::Number,
            "Its 7-bit address; 0x27 by default",
        ),
        COLUMNS,
        ROWS,
        DRAW_GLYPHS,
        i2c::SDA,
        i2c::SCL,
    ],
    |fields, wiring| {
        Lcd::with_port(
            Port::Backpack(Backpack::read(fields, wiring)?),
            fields,
            wiring,
        )
    },
);

const MAX_CHARACTERS: u64 = 80;

/// The time without a character that ends a redraw. Through a backpack, one takes about 1.3 ms.
const REDRAW_PAUSE_MS: u64 = 5;

#[derive(Clone)]
struct Lcd {
    port: Port,
    bus: Bus,
    clock: Frequency,
    columns: usize,
    rows: usize,
    draws_glyphs: bool,
    history: SharedTimeline<DisplayState>,
    redraws: Redraws,
}

/// The way in which the controller is connected to the chip.
#[derive(Clone)]
enum Port {
    Pins(Pins),
    Backpack(Backpack),
}

impl Port {
    fn lines_at_power_on(&self) -> Lines {
        match self {
            Self::Pins(_) => Lines::default(),
            Self::Backpack(backpack) => backpack.lines(),
        }
    }
}

/// What the display shows at one instant.
#[derive(PartialEq, Clone)]
struct DisplayState {
    rows: Vec<String>,
    /// The dots of each character, row by row, as far as they are known.
    dots: Vec<Option<Glyph>>,
    own_glyphs: [Glyph; 8],
    is_on: bool,
    has_backlight: bool,
}

impl DisplayState {
    fn picture(&self) -> String {
        self.rows.iter().map(|row| format!("│{row}│\n")).collect()
    }

    /// Draws each of the firmware's own glyphs that shows, under its name.
    fn glyph_pictures(&self) -> String {
        let draw = |(glyph, name): (&Glyph, char)| {
            let dot = |x, y: usize| Pixel::of_bit(glyph[y] << x & 0x10 != 0);
            (self.rows.iter().any(|row| row.contains(name)))
                .then(|| format!("{name}\n{}", half_blocks(5, 8, dot)))
        };
        self.own_glyphs.iter().zip('₀'..).filter_map(draw).collect()
    }
}

impl Lcd {
    fn with_port(port: Port, fields: &Fields<'_>, wiring: &Wiring<'_>) -> Result<Box<dyn Part>> {
        let rows = fields.read("rows", |node| {
            node.choice("a number of rows", &[("1", 1), ("2", 2), ("4", 4)])
        })?;
        let rows = rows.unwrap_or(2);
        let columns = fields.read("columns", |node| {
            node.whole_number("a number of columns", 1..=MAX_CHARACTERS / rows)
        })?;
        let (columns, rows) = (columns.unwrap_or(16) as usize, rows as usize);
        let clock = wiring.target.clock;
        Ok(Box::new(Self {
            bus: Bus::new(clock, Instant::ZERO, port.lines_at_power_on()),
            history: SharedTimeline::new(DisplayState {
                rows: vec![" ".repeat(columns); rows],
                dots: vec![Some(Glyph::default()); columns * rows],
                own_glyphs: Default::default(),
                is_on: false,
                has_backlight: true,
            }),
            draws_glyphs: fields.read("draw-glyphs", Node::boolean)? == Some(true),
            redraws: Redraws::new(units::millis(REDRAW_PAUSE_MS, clock)),
            port,
            clock,
            columns,
            rows,
        }))
    }

    /// Records what the display shows now.
    fn record_state(&mut self, context: &Context<'_>) {
        let controller = &self.bus.controller;
        let letter =
            |column, row| controller::character(controller.code_at(column, row, self.columns));
        let state = DisplayState {
            rows: (0..self.rows)
                .map(|row| {
                    (0..self.columns)
                        .map(|column| letter(column, row))
                        .collect()
                })
                .collect(),
            dots: (0..self.rows * self.columns)
                .map(|index| {
                    controller.dots_at(index % self.columns, index / self.columns, self.columns)
                })
                .collect(),
            own_glyphs: std::array::from_fn(|number| controller.own_glyph(number)),
            is_on: controller.is_on,
            has_backlight: match &self.port {
                Port::Pins(_) => true,
                Port::Backpack(backpack) => {
                    backpack.has_backlight() && !backpack.slave.is_unplugged()
                }
            },
        };
        let lights = |state: &DisplayState| (state.is_on, state.has_backlight);
        let latest = self.history.latest();
        match self.bus.controller.take_written(self.columns) {
            Some(position) => self.redraws.note_write(position, context.moment),
            None if state.rows != latest.rows || lights(&state) != lights(latest) => {
                self.redraws.end()
            }
            None => {}
        }
        self.history.record(state, context.moment);
    }

    fn power_on(&mut self, context: &mut Context<'_>) {
        if let Port::Backpack(backpack) = &mut self.port {
            backpack.power_on();
            backpack.slave.power_on(context);
        }
        self.bus = Bus::new(
            self.clock,
            context.moment.now,
            self.port.lines_at_power_on(),
        );
        self.record_state(context);
    }
}

impl Part for Lcd {
    fn react(&mut self, context: &mut Context<'_>) {
        let has_changed = match &mut self.port {
            Port::Pins(pins) => pins.react(&mut self.bus, context),
            Port::Backpack(backpack) => backpack.react(&mut self.bus, context),
        };
        if has_changed {
            self.record_state(context);
        }
    }

    fn serial_input(&self) -> Option<SerialInput> {
        match &self.port {
            Port::Pins(_) => None,
            Port::Backpack(backpack) => Some(backpack.slave.serial_input()),
        }
    }

    fn shift_in(&mut self, bits: Bits, is_acknowledged: bool) {
        if let Port::Backpack(backpack) = &mut self.port {
            backpack.slave.shift_in(bits, is_acknowledged);
        }
    }

    fn chip_was_reset(&mut self, cause: ResetCause, context: &mut Context<'_>) {
        if cause == ResetCause::PowerOn {
            self.power_on(context);
        }
    }

    fn contact(&self) -> Contact {
        match &self.port {
            Port::Pins(pins) => Contact::of(pins.was_written),
            Port::Backpack(backpack) => backpack.slave.contact,
        }
    }

    fn matcher(&self, index: usize, value: &Node, _: View<'_>) -> Option<Result<Box<dyn Matcher>>> {
        Some(matcher::read(PartId::own(self, index), self, value))
    }

    fn picture(&self, _: &Parts, at: Instant) -> Option<String> {
        let state = self.history.value_at(at);
        Some(match (state.is_on, self.draws_glyphs) {
            (true, true) => state.picture() + &state.glyph_pictures(),
            (true, false) => state.picture(),
            (false, _) => "off".to_owned(),
        })
    }

    fn as_expected(&self, _: &Parts, at: Instant) -> Option<String> {
        let state = self.history.value_at(at);
        let rows = state.rows.iter().map(|row| format!("{}\n", row.trim_end()));
        Some(match rows.collect::<String>() {
            _ if !state.is_on => "off".to_owned(),
            text if text.trim().is_empty() => "blank".to_owned(),
            text => text,
        })
    }

    fn image(&self, _: &Parts, at: Instant) -> Option<Image> {
        Some(image::draw(&self.history.value_at(at).dots, self.columns))
    }

    fn draw(&self, _: &Parts, at: Instant) -> Vec<Widget> {
        let state = self.history.value_at(at);
        vec![Widget::Text {
            text: state.rows.join("\n"),
            glyphs: state.own_glyphs.to_vec(),
            style: if state.has_backlight {
                TextStyle::Backlit
            } else {
                TextStyle::Unlit
            },
        }]
    }

    fn redraw(&self, _: View<'_>, at: Instant) -> Redraw {
        Redraw::only_if(self.history.changes_at(at), at)
    }
}
