//! The PCF8574: eight legs that are each either pulled low or weakly high, and can be read either way.

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::yaml::{Fields, Node};
use avrig_sim::{Instant, ResetCause};

use super::port::{LOW, Levels, Port, RELEASED, WEAK_HIGH, interrupt_leg};
use crate::bit_pattern::BitPattern;
use crate::drawing::Widget;
use crate::history::{Probe, Timeline};
use crate::i2c::{self, Event, Slave};
use crate::nets::DriverId;
use crate::part::{
    Bits, Contact, Context, Kind, Matcher, Part, PartId, Parts, Quantity, SerialInput, View, Wiring,
};

pub(in crate::builtin) const KIND: Kind = Kind::new(
    "pcf8574",
    "A port expander on I2C. Its legs are the terminals NAME.p0 to NAME.p7",
    &[
        Key::optional(
            "address",
            ValueType::Number,
            "From 0x20, the default, to 0x27; or 0x38 to 0x3F for a PCF8574A",
        ),
        i2c::SDA,
        i2c::SCL,
        Key::optional(
            "int",
            ValueType::Terminal,
            "Its interrupt output, which is open-drain",
        ),
    ],
    read,
)
.with_outputs(&LEGS);

const LEGS: [&str; 8] = ["p0", "p1", "p2", "p3", "p4", "p5", "p6", "p7"];

#[derive(Clone)]
struct Pcf8574 {
    bus: Slave,
    port: Port,
    interrupt: Option<DriverId>,
    /// The levels at the last read or write. The interrupt is on while the legs differ from them.
    seen: u8,
    latch: u8,
    /// When the latch was last written, and the legs which that changed. What those do at that instant counts as seen.
    written: (Instant, u8),
    history: Timeline<Levels>,
}

fn read(fields: &Fields<'_>, wiring: &mut Wiring<'_>) -> Result<Box<dyn Part>> {
    let addresses: Vec<u8> = (0x20..0x28).chain(0x38..0x40).collect();
    let port = Port::new(&LEGS, WEAK_HIGH, wiring);
    Ok(Box::new(Pcf8574 {
        bus: Slave::read_one_of(fields, wiring, &addresses)?,
        interrupt: interrupt_leg(fields, "int", wiring)?,
        seen: port.levels.high,
        latch: 0xFF,
        written: (Instant::ZERO, 0xFF),
        history: Timeline::new(port.levels),
        port,
    }))
}

impl Pcf8574 {
    fn write(&mut self, byte: u8, context: &mut Context<'_>) {
        (self.port).drive(
            |mask| if byte & mask == 0 { LOW } else { WEAK_HIGH },
            context,
        );
        self.written = (
            context.moment.now,
            std::mem::replace(&mut self.latch, byte) ^ byte,
        );
        self.seen = self.port.levels.high;
    }

    /// Drives the interrupt, and records the levels.
    fn update(&mut self, context: &mut Context<'_>) {
        let (now, levels) = (context.moment.now, self.port.levels);
        if self.written.0 == now {
            self.seen ^= (self.seen ^ levels.high) & self.written.1;
        }
        if let Some(interrupt) = self.interrupt {
            (context.nets).drive(
                interrupt,
                if levels.high == self.seen {
                    RELEASED
                } else {
                    LOW
                },
            );
        }
        self.history
            .record(now, levels, context.keep_details_from());
    }
}

impl Part for Pcf8574 {
    fn react(&mut self, context: &mut Context<'_>) {
        self.port.sample(context);
        match self.bus.react(context) {
            Some(Event::Written { byte, .. }) => self.write(byte, context),
            Some(Event::Read) => {
                self.bus.reply(self.port.levels.high, context);
                self.seen = self.port.levels.high;
            }
            _ => {}
        }
        self.update(context);
    }

    fn serial_input(&self) -> Option<SerialInput> {
        Some(self.bus.serial_input().answering(true))
    }

    fn shift_in(&mut self, bits: Bits, is_acknowledged: bool) {
        self.bus.shift_in(bits, is_acknowledged);
    }

    fn chip_was_reset(&mut self, cause: ResetCause, context: &mut Context<'_>) {
        if cause == ResetCause::PowerOn {
            self.bus.power_on(context);
            self.write(0xFF, context);
            if self.bus.is_unplugged() {
                self.port.levels.floating = 0xFF;
            }
            self.update(context);
        }
    }

    fn quantities(&self) -> Vec<Quantity> {
        self.port.quantities().collect()
    }

    fn set(&mut self, leg: &str, choice: f64, context: &mut Context<'_>) {
        self.bus.contact.note_set();
        self.port.set(leg, choice, context);
    }

    fn contact(&self) -> Contact {
        self.bus.contact
    }

    fn matcher(&self, index: usize, value: &Node, _: View<'_>) -> Option<Result<Box<dyn Matcher>>> {
        let expected = BitPattern::read(value, 8);
        Some(
            expected
                .map(|expected| Box::new(LevelMatcher(PartId::own(self, index), expected)) as _),
        )
    }

    fn picture(&self, _: &Parts, at: Instant) -> Option<String> {
        Some(self.history.value_at(at).show())
    }

    fn as_expected(&self, parts: &Parts, at: Instant) -> Option<String> {
        self.picture(parts, at)
            .filter(|levels| !levels.contains('-'))
    }

    fn draw(&self, _: &Parts, at: Instant) -> Vec<Widget> {
        let levels = self.history.value_at(at).show();
        vec![Widget::Bits {
            prefix: "P",
            levels,
        }]
    }
}

#[derive(Clone)]
struct LevelMatcher(PartId<Pcf8574>, BitPattern);

impl Matcher for LevelMatcher {
    fn probe(&self, view: View<'_>, at: Instant) -> Probe {
        let history = &view.parts.get(self.0).history;
        Probe::of(history, at, view.unknown_from(), |levels| {
            levels.meet(self.1)
        })
    }

    fn observed(&self, view: View<'_>, at: Instant) -> String {
        let part = view.parts.get(self.0);
        part.history.value_at(at).show() + &part.bus.diagnosis()
    }
}
