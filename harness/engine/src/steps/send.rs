//! The `send` step.

use avrig_config::diagnostic::{Diagnostic, Place, Result};
use avrig_config::keys::{Key, ValueType};
use avrig_config::text::quoted;
use avrig_config::units;
use avrig_config::warning::{Warning, WarningKind};
use avrig_config::yaml::{Fields, Node, Value};
use avrig_sim::UsbStream;

use crate::bench::Bench;
use crate::message::{Direction, Message, escape_warning};
use crate::rig::Rig;
use crate::session::{Session, StepResult};
use crate::step::{Action, Role, Step, StepKind, StepReader};
use crate::verdict::{Failure, FailureKind};

pub(super) const KIND: StepKind = StepKind::new(
    Key::required(
        "send",
        ValueType::Message,
        "Sends text, bytes or a message with a checksum to a serial port",
    ),
    Role::Input,
    read,
)
.with_options(&[PORT]);

pub(super) const PORT: Key = Key::optional(
    "port",
    ValueType::Choice(&["0", "1", "2", "3", "usb"]),
    "Which serial port of the chip, or which `serial` part sends",
);

/// How long `send` waits for the firmware to switch its receiver on.
const RECEIVER_TIMEOUT_MS: u64 = 1000;
/// How often it checks the receiver in that time.
const RECEIVER_POLL_MS: u64 = 1;

struct SendBytes {
    port: Port,
    data: Vec<u16>,
    /// The warnings about how the data is written.
    warnings: Vec<Warning>,
}

/// A port of the chip that bytes are sent to, or a `serial` part that sends them.
pub(super) struct Port {
    /// The index of its log on the bench.
    pub index: usize,
    /// The value of `port`: a port of the chip, or the name of a part.
    name: String,
    is_part: bool,
    /// The greatest value that one frame holds.
    max: u16,
}

fn read(value: &Node, fields: &Fields<'_>, reader: &mut StepReader) -> Result<Box<dyn Action>> {
    let port = Port::read(value, fields, &reader.rig)?;
    let items = value.list("").unwrap_or(std::slice::from_ref(value));
    let (data, warnings) = if items.iter().any(Node::is_map) {
        let message = Message::read(value, Direction::Sent, &["file"])?;
        (
            message.bytes().into_iter().map(u16::from).collect(),
            message.warnings,
        )
    } else {
        (
            read_bytes(value, port.max)?,
            Vec::from_iter(escape_warning(value)),
        )
    };
    Ok(Box::new(SendBytes {
        port,
        data,
        warnings,
    }))
}

/// Reads `usb`, or the number of a serial port as Arduino has it.
fn read_port_of_chip(node: &Node, rig: &Rig) -> Result<u8> {
    let (name, ports) = (node.text("a serial port")?, rig.target.serial_ports());
    if let Some(usb) = rig
        .target
        .device
        .usb_port(UsbStream::Serial)
        .filter(|_| name == "usb")
    {
        return Ok(usb);
    }
    if name.trim().parse::<i64>().is_err() {
        let names = rig
            .serial_parts()
            .map(|part| rig.parts.name(part.0.index()));
        let error = node.error(format!(
            "`{name}` is not a serial port of this chip, and no `serial` part"
        ));
        return Err(error
            .help("give the number of a port, or the name of such a part")
            .suggest(name, names));
    }
    let last = ports.len() - 1;
    Ok(ports[node.whole_number("a serial port of this chip", 0..=last as u64)? as usize])
}

/// Reads a number up to `max`, in decimal or as in `0x1F`.
pub(super) fn read_number(node: &Node, what: &str, max: u16) -> Result<u16> {
    let digits = node.text(what)?.trim().strip_prefix("0x");
    match digits.and_then(|digits| u16::from_str_radix(digits, 16).ok()) {
        Some(number) if number <= max => Ok(number),
        _ => Ok(node.whole_number(what, 0..=max.into())? as u16),
    }
}

/// Reads text, or a list of bytes. With nine data bits, `max` lets those be above 255.
pub(super) fn read_bytes(value: &Node, max: u16) -> Result<Vec<u16>> {
    if let Value::List(_) = value.value {
        let bytes = value.one_or_more("byte")?.iter();
        return bytes.map(|byte| read_number(byte, "a byte", max)).collect();
    }
    match value.text("text")? {
        "" => Err(value
            .error("this sends nothing")
            .help("give at least one character")),
        text => Ok(text.bytes().map(u16::from).collect()),
    }
}

/// Writes bytes as [`read_bytes`] reads them.
pub(super) fn list_of(bytes: &[impl ToString]) -> Node {
    Node::of_list(bytes.iter().map(|byte| Node::of_text(&byte.to_string())))
}

impl Action for SendBytes {
    fn run(&self, session: &mut Session, step: &Step) -> StepResult {
        self.warnings
            .iter()
            .for_each(|warning| session.warn(warning.clone()));
        self.port.transmit(session, &self.data, &mut |_| false)?;
        self.port.check_settings(session, step.place());
        Ok(())
    }

    fn moves(&self) -> Vec<String> {
        self.port.moves()
    }
}

impl Port {
    /// Reads the `port` of the step that sends `value`.
    pub fn read(value: &Node, fields: &Fields<'_>, rig: &Rig) -> Result<Self> {
        let first = Node {
            place: value.place.clone(),
            ..Node::of_text("0")
        };
        let node = fields.get("port").unwrap_or(&first);
        let name = node.text("a serial port")?;
        let part = rig.serial_part(name);
        let (index, max) = match part {
            Some((part, port)) if part.can_send() => (port, part.format.max_data().max(0xFF)),
            Some(_) => {
                return Err(node
                    .error(format!("`{name}` has no `tx`, so it cannot send"))
                    .help("put its `tx` on the pin on which the firmware receives"));
            }
            None => (read_port_of_chip(node, rig)?.into(), 0xFF),
        };
        Ok(Self {
            index,
            name: name.to_owned(),
            is_part: part.is_some(),
            max,
        })
    }

    /// Returns the subject under which `expect` finds what the firmware sends back.
    pub fn subject(&self) -> String {
        match self
            .name
            .trim()
            .parse::<u8>()
            .ok()
            .filter(|_| !self.is_part)
        {
            Some(0) => "serial".to_owned(),
            Some(number) => format!("serial{number}"),
            None => self.name.clone(),
        }
    }

    /// Names it for [`Action::moves`].
    pub fn moves(&self) -> Vec<String> {
        vec![format!("serial port {}", self.index)]
    }

    /// Sends frames back to back, at the rate of the part or else at that of the firmware, until
    /// `is_paused` says to stop. Returns how many it sent.
    pub fn transmit(
        &self,
        session: &mut Session,
        data: &[u16],
        is_paused: &mut dyn FnMut(&Bench) -> bool,
    ) -> StepResult<usize> {
        let shown: Vec<u8> = data.iter().take(40).map(|&data| data as u8).collect();
        let sender = if self.is_part {
            format!(" from {}", self.name)
        } else {
            String::new()
        };
        session
            .bench
            .add_recent_event(format!("send {}{sender}", quoted(&shown)));

        if !self.is_part && !session.bench.rig.target.device.has_usart() {
            return Err(no_usart(session));
        }
        let (began, mut ends) = (session.state.instant, Vec::new());
        // A device does not know who listens. It only gives firmware the time to start.
        if self.is_part && session.bench.is_just_reset() {
            await_listener(session, self.index)?;
        }
        for &data in data {
            if is_paused(&session.bench) {
                break;
            }
            if !self.is_part && !await_listener(session, self.index)? {
                return Err(receiver_off(session, self.index));
            }
            let frame_began = session.state.instant;
            for (span, event) in session.bench.plan_frame(self.index, data) {
                session.advance_to(session.state.instant + span)?;
                session.bench.apply_serial(event);
            }
            session.bench.record_input(self.index, frame_began, data);
            ends.push(session.state.instant);
        }
        let sent = ends.len();
        let (data, port) = (data[..sent].to_vec(), Node::of_text(&self.name));
        session.record_input(began, move |end| {
            let count = ends.partition_point(|&at| at <= end);
            let step =
                Node::of_entries([("send", list_of(&data[..count])), ("port", port.clone())]);
            Some((step, *ends[..count].last()?))
        });
        Ok(sent)
    }

    /// Warns if the firmware's settings do not let it read what the step at `place` has sent.
    pub fn check_settings(&self, session: &mut Session, place: Option<&Place>) {
        if let Some(diagnosis) = session.bench.input_diagnosis(self.index) {
            let diagnostic = Diagnostic::new(diagnosis)
                .at(place)
                .help("give both the same rate and format");
            session.warn(Warning::new(WarningKind::Protocol, diagnostic));
        }
    }
}

/// Waits for the firmware to listen on a port. Returns false if it does not in time.
fn await_listener(session: &mut Session, port: usize) -> StepResult<bool> {
    let clock = session.bench.clock();
    let deadline = session.state.instant + units::millis(RECEIVER_TIMEOUT_MS, clock);
    while !session.bench.is_open(port) {
        if session.state.instant >= deadline {
            return Ok(false);
        }
        session.advance_to(session.state.instant + units::millis(RECEIVER_POLL_MS, clock))?;
    }
    Ok(true)
}

fn no_usart(session: &Session) -> Box<Failure> {
    let chip = session.bench.rig.target.device.name();
    let diagnostic = Diagnostic::new(format!("the {chip} has no USART to send to"))
        .help("for software serial, add a `serial` part to the rig, and name it with `port`");
    session.failure_now(FailureKind::ReceiverOff, diagnostic)
}

fn receiver_off(session: &Session, port: usize) -> Box<Failure> {
    let timeout = session.show_span(units::millis(RECEIVER_TIMEOUT_MS, session.bench.clock()));
    let diagnostic = match session.bench.usb_status(port) {
        None => Diagnostic::new(format!("the firmware did not switch its serial receiver on within {timeout}"))
            .help("if it does so later, `wait` before sending; software serial needs a `serial` part as its `port`"),
        Some(status) => Diagnostic::new(format!("the firmware did not take text over USB within {timeout}"))
            .note(status.obstacle.unwrap_or("the host's buffer is full"))
            .help("if it does so later, `wait` before sending"),
    };
    session.failure_now(FailureKind::ReceiverOff, diagnostic)
}
