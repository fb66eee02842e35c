//! An EEPROM of the 24 series on I2C. It gathers a page, writes it after the STOP, and answers nothing
//! until that is done.

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::files;
use avrig_config::keys::{Key, ValueType};
use avrig_config::warning::WarningKind;
use avrig_config::yaml::{Fields, Node};
use avrig_sim::{Instant, ResetCause, Span};

use crate::drawing::Widget;
use crate::history::{Probe, SharedTimeline};
use crate::i2c::{self, Event, Slave};
use crate::memory::Memory;
use crate::nets::{Strength, Terminal};
use crate::part::{
    Bits, Contact, Context, Fault, Kind, Matcher, Part, PartId, Parts, Redraw, SerialInput, View,
    Wiring, Writes,
};
use crate::stored_bytes::{self, StoredBytes};

pub(super) const KIND: Kind = Kind::new(
    "24lc",
    "An EEPROM of the 24 series on I2C",
    &[
        Key::optional(
            "chip",
            ValueType::Text,
            "Its name, such as 24LC02B or AT24C32; 24LC256 by default",
        ),
        Key::optional(
            "address",
            ValueType::Number,
            "From 0x50, the default, to 0x57",
        ),
        i2c::SDA,
        i2c::SCL,
        Key::optional(
            "wp",
            ValueType::Terminal,
            "Write protect, active high; GND by default",
        ),
        Key::optional(
            "page",
            ValueType::Number,
            "The bytes in a page, if not the chip's usual number",
        ),
        Key::optional(
            "write-time",
            ValueType::Span,
            "How long a write takes; 5ms by default",
        ),
        Key::optional(
            "contents",
            ValueType::Text,
            "A binary file that it starts with; erased by default",
        ),
    ],
    read,
)
.with_expect_keys(stored_bytes::KEYS);

/// Each size in kilobits, with the bytes in its page.
const PAGES: [(u64, u64); 10] = [
    (1, 8),
    (2, 8),
    (4, 16),
    (8, 16),
    (16, 16),
    (32, 32),
    (64, 32),
    (128, 64),
    (256, 64),
    (512, 128),
];
/// The size in bytes of the largest chip that takes its address in one byte, and the rest from its I2C address.
const MAX_SMALL_SIZE: u64 = 2048;
const ERASED: u8 = 0xFF;
const WRITE_MS: u64 = 5;
/// The number of lines of its contents that the pages show.
const LINES_DRAWN: usize = 4;

#[derive(Clone)]
struct Eeprom {
    bus: Slave,
    write_protect: Terminal,
    /// Whether the chip holds a floating write protect low.
    has_pull_down: bool,
    page: u64,
    write_time: Span,
    /// The address of the next byte.
    pointer: u64,
    /// How many bytes of an address are still to come, and the bits that have.
    awaited: (u8, u64),
    /// The bytes that are to be written, each with its address.
    buffer: Vec<(u64, u8)>,
    /// When the write that is under way ends.
    busy_until: Instant,
    contents: SharedTimeline<Memory>,
    writes: Writes,
}

fn read(fields: &Fields<'_>, wiring: &mut Wiring<'_>) -> Result<Box<dyn Part>> {
    let (size, page, is_microchip) =
        read_chip(fields.get("chip").unwrap_or(&Node::of_text("24LC256")))?;
    let ignored_bits = match size {
        ..=MAX_SMALL_SIZE if is_microchip => 0b111,
        ..=MAX_SMALL_SIZE => ((size - 1) >> 8) as u8,
        _ => 0,
    };
    let addresses: Vec<u8> = (0x50..0x58)
        .filter(|address| address & ignored_bits == 0)
        .collect();
    let pages = [("8", 8), ("16", 16), ("32", 32), ("64", 64), ("128", 128)];
    let mut memory = Memory::new(size, ERASED);
    if let Some(node) = fields.get("contents") {
        let bytes = files::read(
            &node.path("a path")?,
            "the EEPROM's contents",
            files::MEBIBYTE,
        )
        .map_err(|error| error.at(node.place.as_ref()))?;
        if bytes.len() as u64 > size {
            let error = node.error(format!(
                "this file has {} bytes, and the chip {size}",
                bytes.len()
            ));
            return Err(error
                .help("give the bytes themselves and not Intel HEX, or choose a larger `chip`"));
        }
        memory.write(0, &bytes);
    }
    let write_protect = wiring.terminal_or(fields, "wp", Terminal::Ground)?;
    wiring.add_faults(&[Fault::READ_ONLY]);
    Ok(Box::new(Eeprom {
        bus: Slave::read_one_of(fields, wiring, &addresses)?.ignoring(ignored_bits, wiring),
        write_protect: wiring.watch(write_protect),
        has_pull_down: !is_microchip,
        page: (fields.read("page", |node| node.choice("a size of a page", &pages))?)
            .unwrap_or(page),
        write_time: wiring.span_or(fields, "write-time", WRITE_MS)?,
        pointer: 0,
        awaited: (0, 0),
        buffer: Vec::new(),
        busy_until: Instant::NEVER,
        contents: SharedTimeline::new(memory),
        writes: Writes::default(),
    }))
}

/// Reads a chip's name. Returns its size and its page in bytes, and whether it is one of Microchip's,
/// which need a level on WP, and whose small ones ignore their address pins.
fn read_chip(node: &Node) -> Result<(u64, u64, bool)> {
    let name = node.text("the name of a chip")?.trim().to_uppercase();
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let rest = name
        .trim_start_matches(is_letter)
        .strip_prefix("24")
        .unwrap_or("");
    let kilobits = rest.trim_matches(is_letter).parse().ok();
    match PAGES.iter().find(|known| Some(known.0) == kilobits) {
        Some(&(kilobits, page)) => Ok((
            kilobits * 128,
            page,
            rest.starts_with("LC") || rest.starts_with("AA"),
        )),
        None => Err(node
            .error(format!("`{name}` is not an EEPROM that avrig has"))
            .help("name one from 24LC01 to 24LC512, or another maker's such as AT24C32")),
    }
}

impl Eeprom {
    fn size(&self) -> u64 {
        self.contents.latest().size()
    }

    fn receive(&mut self, byte: u8, context: &mut Context<'_>) {
        if let (count @ 1.., bits) = self.awaited {
            self.awaited = (count - 1, bits << 8 | u64::from(byte));
            if count == 1 {
                self.pointer = self.awaited.1 % self.size();
            }
            return;
        }
        let (address, page) = (self.pointer, self.page);
        if address % page == 0 && !self.buffer.is_empty() {
            context.warn(WarningKind::Protocol, "page", |name| {
                Diagnostic::new(format!(
                    "a write to `{name}` ran past the end of its page, and went on at 0x{address:02X}"
                ))
                .help(format!("begin a new write at each multiple of {page}"))
            });
        }
        self.buffer.retain(|earlier| earlier.0 != address);
        self.buffer.push((address, byte));
        self.pointer = address - address % page + (address + 1) % page;
    }

    /// Starts to write the buffer, if its transfer has ended as a write must.
    fn end_transfer(&mut self, context: &mut Context<'_>) {
        let is_protected =
            context.logic(self.write_protect) == Some(true) || context.fault() == Fault::READ_ONLY;
        if self.buffer.is_empty() || is_protected || !self.bus.has_stopped() {
            return self.buffer.clear();
        }
        if !self.has_pull_down {
            context.warn_if_floating(
                "wp",
                self.write_protect,
                Strength::InternalPullUp,
                "began a write",
            );
        }
        self.busy_until = context.moment.now + self.write_time;
        self.writes.note(context.moment.now..self.busy_until);
        self.bus.set_busy(true);
    }

    /// Ends the write that is under way, which a loss of power may have cut short.
    fn end_write(&mut self, context: &Context<'_>) {
        let mut memory = self.contents.latest().clone();
        let mut spoil = (context.moment.now < self.busy_until)
            .then(|| self.writes.interrupt(context.moment.now));
        for (address, new) in self.buffer.drain(..) {
            let old = memory.read(address, 1)[0];
            memory.write(
                address,
                &[spoil.as_mut().map_or(new, |spoil| spoil(old, new))],
            );
        }
        self.contents.record(memory, context.moment);
        self.busy_until = Instant::NEVER;
        self.bus.set_busy(false);
    }

    fn dump(&self, at: Instant) -> Vec<String> {
        let bytes = self.contents.value_at(at).read(0, self.size() as usize);
        match stored_bytes::dump(0, &bytes, ERASED) {
            lines if lines.is_empty() => vec!["erased".to_owned()],
            lines => lines,
        }
    }
}

impl Part for Eeprom {
    fn next_wake(&self) -> Instant {
        self.busy_until
    }

    fn react(&mut self, context: &mut Context<'_>) {
        if self.busy_until <= context.moment.now {
            self.end_write(context);
        }
        match self.bus.react(context) {
            Some(Event::Addressed(address)) => {
                self.buffer.clear();
                self.awaited = match self.size() {
                    ..=MAX_SMALL_SIZE => (1, u64::from(address & 0b111)),
                    _ => (2, 0),
                };
            }
            Some(Event::Written { byte, .. }) => self.receive(byte, context),
            Some(Event::Read) => {
                self.bus
                    .reply(self.contents.latest().read(self.pointer, 1)[0], context);
                self.pointer = (self.pointer + 1) % self.size();
            }
            Some(Event::Ended) => self.end_transfer(context),
            None => {}
        }
    }

    fn serial_input(&self) -> Option<SerialInput> {
        Some(self.bus.serial_input())
    }

    fn shift_in(&mut self, bits: Bits, is_acknowledged: bool) {
        self.bus.shift_in(bits, is_acknowledged);
    }

    fn seed(&mut self, random: fastrand::Rng) {
        self.writes = Writes::new(random);
    }

    fn chip_was_reset(&mut self, cause: ResetCause, context: &mut Context<'_>) {
        if cause == ResetCause::PowerOn {
            if self.busy_until != Instant::NEVER {
                self.end_write(context);
            }
            self.pointer = 0;
            self.bus.power_on(context);
        }
    }

    fn writes(&self) -> Option<&Writes> {
        Some(&self.writes)
    }

    fn writes_mut(&mut self) -> Option<&mut Writes> {
        Some(&mut self.writes)
    }

    fn contact(&self) -> Contact {
        self.bus.contact
    }

    fn matcher(&self, index: usize, value: &Node, _: View<'_>) -> Option<Result<Box<dyn Matcher>>> {
        let expected = StoredBytes::read(value, self.size());
        Some(
            expected
                .map(|expected| Box::new(ContentsMatcher(PartId::own(self, index), expected)) as _),
        )
    }

    fn picture(&self, _: &Parts, at: Instant) -> Option<String> {
        Some(self.dump(at).join("\n"))
    }

    fn as_expected(&self, _: &Parts, _: Instant) -> Option<String> {
        None
    }

    fn draw(&self, _: &Parts, at: Instant) -> Vec<Widget> {
        let mut lines = self.dump(at);
        if lines.len() > LINES_DRAWN {
            lines.splice(LINES_DRAWN.., ["…".to_owned()]);
        }
        vec![Widget::label(lines.join("\n"))]
    }

    fn redraw(&self, _: View<'_>, at: Instant) -> Redraw {
        Redraw::only_if(self.contents.changes_at(at), at)
    }
}

#[derive(Clone)]
struct ContentsMatcher(PartId<Eeprom>, StoredBytes);

impl Matcher for ContentsMatcher {
    fn probe(&self, view: View<'_>, at: Instant) -> Probe {
        let Self(part, wanted) = self;
        view.parts
            .get(*part)
            .contents
            .probe(view.unknown_from(), at, |memory| {
                wanted
                    .bytes
                    .accepts(&memory.read(wanted.at, wanted.bytes.len()))
            })
    }

    fn observed(&self, view: View<'_>, at: Instant) -> String {
        let (eeprom, wanted) = (view.parts.get(self.0), &self.1);
        let bytes = eeprom
            .contents
            .value_at(at)
            .read(wanted.at, wanted.bytes.len());
        wanted.observed(&bytes) + &eeprom.bus.diagnosis()
    }
}
