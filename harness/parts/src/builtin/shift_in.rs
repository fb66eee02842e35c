//! The 74HC165: a shift register that loads eight inputs at once, and gives them out one by one.

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::yaml::{Fields, Node};
use avrig_sim::{Instant, ResetCause};

use super::output::{PUSH_PULL, analog};
use super::readout::{self, Checked, Readout};
use crate::drawing::Widget;
use crate::history::Timeline;
use crate::nets::{DriverId, Signal, Terminal};
use crate::part::{
    Bits, Context, Fault, Kind, Matcher, Part, Parts, Quantity, View, Wiring, read_code,
};
use crate::wokwi::{Builder, DiagramPart, Model, Outputs};

pub(super) const KIND: Kind = Kind::new(
    "74hc165",
    "A shift register for inputs. They are the terminals NAME.d0 to NAME.d7, and NAME.out feeds the next in a chain",
    &[
        Key::required("load", ValueType::Terminal, "PL, also called SH/LD, active low"),
        Key::required("clock", ValueType::Terminal, "CP, also called CLK"),
        Key::optional("data", ValueType::Terminal, "What Q7, also called QH, is wired to"),
        Key::optional("enable", ValueType::Terminal, "CE, also called CLK INH, active low; GND by default"),
        Key::optional("serial", ValueType::Terminal, "DS, also called SER; GND by default"),
        Key::optional("inputs", ValueType::Number, "The levels that resistors pull D7 to D0 to, as in 0xFF; none by default"),
    ],
    read,
)
.with_outputs(&["d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7", "out", "inverted"])
.with_expect_keys(&["readings"])
.with_wokwi(&[WOKWI]);

#[derive(Clone)]
struct ShiftIn {
    load: Terminal,
    /// CP and CE, of which the chip takes the logical or.
    clocks: [Terminal; 2],
    serial: Terminal,
    /// The resistors on D0 to D7.
    pulls: [DriverId; 8],
    /// Q7 and its complement.
    outputs: [DriverId; 2],
    is_loading: bool,
    clock_is_high: bool,
    register: Bits,

    inputs: Timeline<Bits>,
    readings: Timeline<u32>,
}

fn read(fields: &Fields<'_>, wiring: &mut Wiring<'_>) -> Result<Box<dyn Part>> {
    let [enable, serial] = ["enable", "serial"].map(|key| -> Result<_> {
        let terminal = wiring.terminal_or(fields, key, Terminal::Ground)?;
        Ok(wiring.watch(terminal))
    });
    let byte = fields.read("inputs", read_byte)?;
    wiring.add_faults(&[Fault::STUCK]);
    let outputs = [
        wiring.output_to("out", fields, "data")?,
        wiring.output("inverted"),
    ];
    Ok(Box::new(ShiftIn {
        load: wiring.input(fields, "load")?,
        clocks: [wiring.input(fields, "clock")?, enable?],
        serial: serial?,
        pulls: std::array::from_fn(|bit| {
            let input = wiring.watch(wiring.output(&format!("d{bit}")));
            wiring.nets.add_driver(
                input,
                byte.map_or(Signal::default(), |byte| pull(byte, bit)),
            )
        }),
        outputs: outputs.map(|output| wiring.nets.add_driver(output, Signal::default())),
        is_loading: false,
        clock_is_high: false,
        register: [None; 8],

        inputs: Timeline::new([None; 8]),
        readings: Timeline::new(0),
    }))
}

fn read_byte(node: &Node) -> Result<u8> {
    Ok(read_code(node, "a byte", u8::MAX.into())? as u8)
}

fn pull(byte: u8, bit: usize) -> Signal {
    analog((byte >> bit & 1).into())
}

impl Checked for ShiftIn {
    type State = u32;

    const READOUTS: &'static [Readout<u32>] = &[Readout::readings(f64::from)];

    fn states(&self) -> &Timeline<u32> {
        &self.readings
    }
}

impl Part for ShiftIn {
    fn react(&mut self, context: &mut Context<'_>) {
        let moment = context.moment;

        let inputs = self.pulls.map(|pull| context.logic(pull.terminal()));
        self.inputs.record(moment.now, inputs, moment.keep_from);
        let is_loading = context.logic(self.load) == Some(false);
        let clock_is_high = self
            .clocks
            .iter()
            .any(|&clock| context.logic(clock) == Some(true));
        if is_loading {
            self.register = inputs;
        } else if self.is_loading {
            self.readings
                .record(moment.now, self.readings.latest() + 1, moment.keep_from);
        } else if clock_is_high && !self.clock_is_high {
            self.register.copy_within(..7, 1);
            self.register[0] = context.logic(self.serial);
        }
        (self.is_loading, self.clock_is_high) = (is_loading, clock_is_high);
        let shown = if context.fault() == Fault::STUCK {
            Some(false)
        } else {
            self.register[7]
        };
        for (output, inverts) in self.outputs.into_iter().zip([false, true]) {
            let signal = shown.map_or(Signal::default(), |bit| {
                PUSH_PULL[usize::from(bit != inverts)]
            });
            context.nets.drive(output, signal);
        }
    }

    fn chip_was_reset(&mut self, cause: ResetCause, context: &mut Context<'_>) {
        if cause == ResetCause::PowerOn {
            (self.register, self.is_loading) = ([None; 8], false);
            self.react(context);
        }
    }

    fn quantities(&self) -> Vec<Quantity> {
        vec![Quantity::new("inputs", |node| {
            read_byte(node).map(f64::from)
        })]
    }

    fn set(&mut self, _: &str, byte: f64, context: &mut Context<'_>) {
        for (bit, driver) in self.pulls.into_iter().enumerate() {
            context.nets.drive(driver, pull(byte as u8, bit));
        }
    }

    fn matcher(&self, index: usize, value: &Node, _: View<'_>) -> Option<Result<Box<dyn Matcher>>> {
        readout::matcher(self, index, value)
    }

    fn picture(&self, _: &Parts, at: Instant) -> Option<String> {
        Some(super::shift_register::format_bits(Some(
            self.inputs.value_at(at),
        )))
    }

    /// Leaves it out of recordings, since its picture is no value for `expect`.
    fn as_expected(&self, _: &Parts, _: Instant) -> Option<String> {
        None
    }

    fn is_output(&self) -> bool {
        false
    }

    fn draw(&self, parts: &Parts, at: Instant) -> Vec<Widget> {
        let bits = |levels| Widget::Bits {
            prefix: "D",
            levels,
        };
        self.picture(parts, at).map(bits).into_iter().collect()
    }
}

const WOKWI: Model = Model::new(&["wokwi-74hc165"], "D0-7 PL CP CE DS Q7 Q7_N", from_wokwi)
    .with_supplies("GND VCC")
    .with_outputs(Outputs {
        title: "",
        terminal: terminal_of_leg,
        expectation: |_, _| None,
    });

fn from_wokwi(part: &DiagramPart, rig: &mut Builder<'_>) -> Result<()> {
    let mut keys = rig.signal_legs(part, &[("load", "PL"), ("clock", "CP")]);
    keys.extend(rig.optional_legs(part, &[("enable", "CE"), ("serial", "DS")]));
    rig.add(part, "", "74hc165", keys);
    Ok(())
}

/// Returns the rig's name for one of Wokwi's legs, if that is a terminal of its own.
fn terminal_of_leg(leg: &str) -> Option<String> {
    match leg {
        "Q7" => Some("out".to_owned()),
        "Q7_N" => Some("inverted".to_owned()),
        _ => (leg.starts_with('D') && leg != "DS").then(|| leg.to_lowercase()),
    }
}
