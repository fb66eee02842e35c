//! Matrices of 8 by 8 LEDs, side by side as one screen.

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::units;
use avrig_config::yaml::{Fields, Node};
use avrig_sim::{Instant, ResetCause};

use super::chain::Chain;
use super::{CHAIN, CLK, CS, DIN, MAX_INTENSITY, REDRAW_PAUSE_MS};
use crate::drawing::{BitmapStyle, Image, Widget};
use crate::part::{
    Bits, Contact, Context, Kind, Matcher, Part, Parts, Redraw, SerialInput, View, Wiring,
};
use crate::screen::{self, Canvas, HasScreen, MIRROR, Output, Panel, Pixel, ROTATION, Screen};
use crate::wokwi::{self, Builder, DiagramPart, Model, Outputs};

const LAYOUT: Key = Key::optional(
    "layout",
    ValueType::Choice(&["fc16", "parola", "generic", "icstation"]),
    "How each matrix is wired to its chip; fc16 by default",
);

pub(crate) const KIND: Kind = Kind::new(
    "max7219",
    "Matrices of 8 by 8 LEDs in a row. NAME.out is the terminal for a further chain",
    &[CS, DIN, CLK, CHAIN, LAYOUT, ROTATION, MIRROR],
    read,
)
.with_outputs(&["out"])
.with_wokwi(&[WOKWI]);

/// Returns the digit and the bit of the LED at an x and a y, counted from a matrix's top left.
type Layout = fn(usize, usize) -> (usize, usize);

const LAYOUTS: [(&str, Layout); 4] = [
    ("fc16", |x, y| (y, 7 - x)),
    ("parola", |x, y| (y, x)),
    ("generic", |x, y| (7 - x, 7 - y)),
    ("icstation", |x, y| (7 - y, x)),
];

#[derive(Clone)]
struct Matrix {
    chain: Chain,
    layout: Layout,
    screen: Screen,
}

fn read(fields: &Fields<'_>, wiring: &mut Wiring<'_>) -> Result<Box<dyn Part>> {
    let chain = Chain::read(fields, wiring)?;
    let layout = fields.read("layout", |node| node.choice("a layout", &LAYOUTS))?;
    let panel = Panel {
        width: chain.chips.len() * 8,
        height: 8,
        is_transposed: false,
        style: Some(BitmapStyle::Leds),
        max_intensity: Some(MAX_INTENSITY),
    };
    Ok(Box::new(Matrix {
        chain,
        layout: layout.unwrap_or(LAYOUTS[0].1),
        screen: Screen::read(
            fields,
            panel,
            units::millis(REDRAW_PAUSE_MS, wiring.target.clock),
        )?,
    }))
}

impl Matrix {
    fn output(&self) -> Output {
        if !self.chain.is_on() {
            return Output::Off(None);
        }
        let chips = &self.chain.chips;
        let pixel = |x: usize, y| {
            let (digit, bit) = (self.layout)(x % 8, y);
            let segments = chips[chips.len() - 1 - x / 8].segments(digit);
            segments.map_or(Pixel::UNKNOWN, |segments| {
                Pixel::of_bit(segments >> bit & 1 != 0)
            })
        };
        let row = |y| (0..chips.len() * 8).map(|x| pixel(x, y)).collect();
        let rows = (0..8).map(row).collect();
        Output::On(Canvas { rows }, self.chain.intensity())
    }
}

impl HasScreen for Matrix {
    fn screen(&self) -> &Screen {
        &self.screen
    }

    fn diagnosis(&self) -> String {
        self.chain.diagnosis().to_owned()
    }
}

impl Part for Matrix {
    fn react(&mut self, context: &mut Context<'_>) {
        if let Some(loaded) = self.chain.react(context) {
            self.screen.show(self.output(), loaded.digit, context);
        }
    }

    fn serial_input(&self) -> Option<SerialInput> {
        Some(self.chain.serial_input())
    }

    fn shifted_out(&self) -> Bits {
        self.chain.shifted_out()
    }

    fn shift_in(&mut self, bits: Bits, _: bool) {
        self.chain.shift_in(bits);
    }

    fn chip_was_reset(&mut self, cause: ResetCause, context: &mut Context<'_>) {
        if cause == ResetCause::PowerOn {
            self.chain.power_on(context);
            self.screen.show(self.output(), None, context);
        }
    }

    fn contact(&self) -> Contact {
        Contact::of(self.chain.was_loaded)
    }

    fn matcher(&self, index: usize, value: &Node, _: View<'_>) -> Option<Result<Box<dyn Matcher>>> {
        Some(screen::read_matcher(self, index, value))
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

    /// Leaves the matrix out of recordings, as it is too large for a line of a scenario.
    fn as_expected(&self, _: &Parts, _: Instant) -> Option<String> {
        None
    }
}

const WOKWI: Model = Model::new(&["wokwi-max7219-matrix"], "DIN CS CLK DOUT", from_wokwi)
    .with_supplies("V+ VCC GND")
    .with_attributes("chain layout color")
    .with_screen(wokwi::Screen::Upright)
    .with_outputs(Outputs {
        // `expect-pin` cannot read it.
        title: "",
        terminal: |leg| (leg == "DOUT").then(|| "out".to_owned()),
        expectation: |_, _| None,
    });

fn from_wokwi(part: &DiagramPart, rig: &mut Builder<'_>) -> Result<()> {
    let mut keys = rig.signal_legs(part, &[("din", "DIN"), ("clk", "CLK"), ("cs", "CS")]);
    keys.push(("chain", part.attribute_or("chain", "1")));
    keys.push(("layout", part.attribute_or("layout", "parola")));
    rig.add(part, "", "max7219", keys);
    Ok(())
}
