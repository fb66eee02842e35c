//! The 74HC595: a shift register with a latch, whose outputs are terminals for other parts.
//!
//! A real one comes up holding anything. Here such a bit is unknown: its output floats, and it
//! meets no expectation.

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::keys::{Key, ValueType};
use avrig_config::warning::WarningKind;
use avrig_config::yaml::{Fields, Node};
use avrig_sim::{BusPromise, Instant, Level, ResetCause};

use crate::drawing::Widget;
use crate::history::{Probe, Timeline};
use crate::nets::{DriverId, Signal, Strength, Terminal};
use crate::part::{
    Bits, Context, Kind, Matcher, Part, PartId, Parts, SerialBus, SerialInput, View, Wiring,
};
use crate::wokwi::{Builder, DiagramPart, Model, Outputs};

pub(super) const KIND: Kind = Kind::new(
    "74hc595",
    "A shift register. Its outputs are the terminals NAME.q0 to NAME.q7, and NAME.out for the next in a chain",
    &[
        Key::required("data", ValueType::Terminal, "DS, also called SER"),
        Key::required("clock", ValueType::Terminal, "SHCP, also called SRCLK"),
        Key::required("latch", ValueType::Terminal, "STCP, also called RCLK"),
        Key::optional("enable", ValueType::Terminal, "OE, active low; GND by default"),
        Key::optional("clear", ValueType::Terminal, "MR, also called SRCLR, active low; 5V by default"),
    ],
    read,
)
.with_wokwi(&[WOKWI])
.with_outputs(&OUTPUTS);

const OUTPUTS: [&str; 9] = ["q0", "q1", "q2", "q3", "q4", "q5", "q6", "q7", "out"];

#[derive(Clone)]
struct ShiftRegister {
    data: Terminal,
    clock: Terminal,
    latch: Terminal,
    enable: Terminal,
    clear: Terminal,
    outputs: [DriverId; 9],
    last_data: Option<bool>,
    clock_is_high: bool,
    latch_is_high: bool,
    shift_register: Bits,
    storage_register: Bits,
    /// The levels of Q0 to Q7, or `None` while the outputs are off.
    shown: Timeline<Option<Bits>>,
}

fn read(fields: &Fields<'_>, wiring: &mut Wiring<'_>) -> Result<Box<dyn Part>> {
    let data = wiring.terminal(fields.require("data")?)?;
    let enable = wiring.terminal_or(fields, "enable", Terminal::Ground)?;
    let clear = wiring.terminal_or(fields, "clear", Terminal::Supply)?;
    Ok(Box::new(ShiftRegister {
        data: wiring.watch(data),
        clock: wiring.input(fields, "clock")?,
        latch: wiring.input(fields, "latch")?,
        enable: wiring.watch(enable),
        clear: wiring.watch(clear),
        outputs: OUTPUTS.map(|leg| {
            wiring
                .nets
                .add_driver(wiring.output(leg), Signal::default())
        }),
        last_data: wiring.nets.signal(data).level.logic(),
        clock_is_high: false,
        latch_is_high: false,
        shift_register: [None; 8],
        storage_register: [None; 8],
        shown: Timeline::new((enable == Terminal::Ground).then_some([None; 8])),
    }))
}

impl ShiftRegister {
    /// Drives Q0 to Q7 from the storage register, or switches them off.
    fn update_outputs(&mut self, context: &mut Context<'_>) {
        let shown = (context.logic(self.enable) == Some(false)).then_some(self.storage_register);
        for (output, bit) in self.outputs.into_iter().zip(shown.unwrap_or_default()) {
            context.nets.drive(output, signal_of(bit));
        }
        self.shown
            .record(context.moment.now, shown, context.keep_details_from());
    }

    fn read_bits(&self, node: &Node) -> Result<Option<Bits>> {
        let text = node
            .text("eight bits")?
            .to_lowercase()
            .replace(['_', ' '], "");
        let digits = match text
            .strip_prefix("0x")
            .map(|hex| u8::from_str_radix(hex, 16))
        {
            Some(Ok(byte)) => format!("{byte:08b}"),
            _ => text.trim_start_matches("0b").to_owned(),
        };
        match digits.as_bytes() {
            b"off" if self.enable == Terminal::Ground => Err(node
                .error("its outputs are never off, as `enable` is on GND")
                .help("write `0x00` for all low")),
            b"off" => Ok(None),
            b"????????" => Err(node
                .error("this matches anything, so it checks nothing")
                .help("say what at least one output is")),
            bits if bits.len() == 8 && bits.iter().all(|bit| b"01?".contains(bit)) => {
                Ok(Some(std::array::from_fn(|index| {
                    Some(bits[7 - index])
                        .filter(|&bit| bit != b'?')
                        .map(|bit| bit == b'1')
                })))
            }
            _ => Err(node
                .error(format!(
                    "`{}` is not a state of a shift register",
                    node.summary()
                ))
                .help("write Q7 to Q0 as in `1010??01` or `0xA5`, or `off`")),
        }
    }
}

/// Returns the signal of an output that holds this bit. An unknown bit drives nothing.
fn signal_of(bit: Option<bool>) -> Signal {
    let level = bit.map(|high| if high { Level::HIGH } else { Level::LOW });
    level.map_or(Signal::default(), |level| {
        Signal::new(Strength::Output, level)
    })
}

/// Updates a stored logic level, and returns whether it rose. An undefined level changes nothing.
fn detect_rise(is_high: &mut bool, level: Option<bool>) -> bool {
    let was_high = std::mem::replace(is_high, level.unwrap_or(*is_high));
    *is_high && !was_high
}

/// Formats the outputs with Q7 first, as a byte is written.
pub(super) fn format_bits(shown: Option<Bits>) -> String {
    let letter = |bit: Option<bool>| bit.map_or('?', |high| if high { '1' } else { '0' });
    shown.map_or("off".to_owned(), |bits| {
        bits.into_iter().rev().map(letter).collect()
    })
}

impl Part for ShiftRegister {
    #[inline(always)]
    fn react(&mut self, context: &mut Context<'_>) {
        let data = context.logic(self.data);
        let is_steady = std::mem::replace(&mut self.last_data, data) == data;
        // The latch goes first, so that with both clocks on one pin it is a step behind.
        let latches = detect_rise(&mut self.latch_is_high, context.logic(self.latch));
        if latches {
            self.storage_register = self.shift_register;
        }
        if detect_rise(&mut self.clock_is_high, context.logic(self.clock)) {
            self.shift_register.copy_within(..7, 1);
            self.shift_register[0] = data.filter(|_| is_steady);
            if !is_steady {
                context.warn(WarningKind::Timing, "set-up", |name| {
                    Diagnostic::new(format!("the data of `{name}` changed just as its clock rose, so that bit is unknown"))
                        .help("set the data first, and raise the clock in a later write; with SPI use mode 0")
                });
            }
        }
        if context.logic(self.clear) == Some(false) {
            self.shift_register = [Some(false); 8];
        }
        context
            .nets
            .drive(self.outputs[8], signal_of(self.shift_register[7]));
        let is_enabled = context.logic(self.enable) == Some(false);
        if latches || is_enabled != self.shown.latest().is_some() {
            self.update_outputs(context);
        }
    }

    fn serial_input(&self) -> Option<SerialInput> {
        Some(SerialInput {
            bus: SerialBus::Spi,
            clock: self.clock,
            data: self.data,
            output: Some(self.outputs[8].terminal()),
            promise: BusPromise::Listen,
        })
    }

    fn shifted_out(&self) -> Bits {
        self.shift_register
    }

    fn shift_in(&mut self, bits: Bits, _: bool) {
        self.shift_register = bits;
    }

    fn chip_was_reset(&mut self, cause: ResetCause, context: &mut Context<'_>) {
        if cause == ResetCause::PowerOn {
            (self.shift_register, self.storage_register) = ([None; 8], [None; 8]);
            context.nets.drive(self.outputs[8], Signal::default());
            self.update_outputs(context);
        }
    }

    fn matcher(&self, index: usize, value: &Node, _: View<'_>) -> Option<Result<Box<dyn Matcher>>> {
        let expected = self.read_bits(value);
        Some(expected.map(|expected| {
            Box::new(OutputMatcher {
                part: PartId::own(self, index),
                expected,
            }) as _
        }))
    }

    fn picture(&self, _: &Parts, at: Instant) -> Option<String> {
        Some(format_bits(self.shown.value_at(at)))
    }

    fn draw(&self, _: &Parts, at: Instant) -> Vec<Widget> {
        let levels = match self.shown.value_at(at) {
            None => "-".repeat(8),
            shown => format_bits(shown),
        };
        vec![Widget::Bits {
            prefix: "Q",
            levels,
        }]
    }
}

/// A test of the outputs, or with `None` that they are off. A bit of `None` matches any level.
#[derive(Clone)]
struct OutputMatcher {
    part: PartId<ShiftRegister>,
    expected: Option<Bits>,
}

impl Matcher for OutputMatcher {
    fn probe(&self, view: View<'_>, at: Instant) -> Probe {
        Probe::of(
            &view.parts.get(self.part).shown,
            at,
            view.unknown_from(),
            |shown| match (shown, self.expected) {
                (Some(shown), Some(expected)) => {
                    (0..8).all(|index| expected[index].is_none() || expected[index] == shown[index])
                }
                (shown, expected) => shown == expected,
            },
        )
    }

    fn observed(&self, view: View<'_>, at: Instant) -> String {
        match format_bits(view.parts.get(self.part).shown.value_at(at)) {
            bits if bits.contains('?') => {
                format!("{bits}, where `?` was never shifted in and latched")
            }
            bits => bits,
        }
    }
}

const WOKWI: Model = Model::new(
    &["wokwi-74hc595"],
    "DS SHCP STCP OE MR Q0-7 Q7S",
    from_wokwi,
)
.with_supplies("GND VCC")
.with_outputs(Outputs {
    title: "a 74HC595",
    terminal: output_of_leg,
    expectation: bits_for_leg,
});

fn from_wokwi(part: &DiagramPart, rig: &mut Builder<'_>) -> Result<()> {
    let mut keys = rig.signal_legs(
        part,
        &[("data", "DS"), ("clock", "SHCP"), ("latch", "STCP")],
    );
    keys.extend(rig.optional_legs(part, &[("enable", "OE"), ("clear", "MR")]));
    rig.add(part, "", "74hc595", keys);
    Ok(())
}

/// Returns the rig's name for one of Wokwi's legs, if that is an output.
fn output_of_leg(leg: &str) -> Option<String> {
    match leg {
        "Q7S" => Some("out".to_owned()),
        _ => leg.starts_with('Q').then(|| leg.to_lowercase()),
    }
}

/// Formats the eight outputs, Q7 first, with this leg at a level and the others at any.
fn bits_for_leg(leg: &str, is_high: bool) -> Option<String> {
    let bit: usize = leg.strip_prefix('Q')?.parse().ok()?;
    Some(format!(
        "{}{}{}",
        "?".repeat(7 - bit),
        u8::from(is_high),
        "?".repeat(bit)
    ))
}
