//! Enumerates a device, and then serves its serial port (CDC-ACM) and its HID interfaces.

use std::collections::VecDeque;

use super::Timing;
use super::control::{Request, Transfer};
use super::descriptors::{self, BULK, CONFIGURATION, DEVICE, INTERRUPT, Interface, Pipe, REPORT};
use super::hid::Hid;
use crate::output::UsbStream;
use crate::peripherals::usb::controller::Controller;
use crate::peripherals::usb::endpoint::Refusal;
use crate::time::{Instant, Span};

// Each of these is a request's type and number.
const SET_FEATURE: [u8; 2] = [0x00, 3];
const SET_ADDRESS: [u8; 2] = [0x00, 5];
const GET_DESCRIPTOR: [u8; 2] = [0x80, 6];
const GET_INTERFACE_DESCRIPTOR: [u8; 2] = [0x81, 6];
const SET_CONFIGURATION: [u8; 2] = [0x00, 9];
const SET_REPORT: [u8; 2] = [0x21, 0x09];
const SET_IDLE: [u8; 2] = [0x21, 0x0A];
const SET_LINE_CODING: [u8; 2] = [0x21, 0x20];
const SET_CONTROL_LINE_STATE: [u8; 2] = [0x21, 0x22];

// These are classes of interfaces, and a subclass.
const COMMUNICATIONS: u8 = 0x02;
const ABSTRACT_CONTROL_MODEL: u8 = 0x02;
const HUMAN_INTERFACE: u8 = 0x03;
const CDC_DATA: u8 = 0x0A;

const ADDRESS: u8 = 5;
const DEVICE_REMOTE_WAKEUP: u16 = 1;
const DTR_AND_RTS: u16 = 0b11;
/// This follows the rate in a line coding, and says one stop bit, no parity and eight bits.
const FORMAT_8N1: [u8; 3] = [0, 0, 8];
const OUTPUT_REPORT: u16 = 2 << 8;

/// The frames for which a device may give no answer, and for which it may answer NAK.
const SILENCE_LIMIT: u64 = 10;
const NAK_LIMIT: u64 = 5000;
const REQUESTS_PER_FRAME: u64 = 5;

/// Tells what a request is for, and so what to do with its answer.
#[derive(Clone, Copy)]
enum Purpose {
    PacketSize,
    Address,
    Device,
    ConfigurationLength,
    Configuration,
    Configure,
    /// The device may refuse this and the following ones.
    Setting,
    Report(u16, Pipe),
    PortOpen(bool),
}

#[derive(Clone)]
struct SerialPort {
    interface: u16,
    input: Pipe,
    output: Pipe,
    is_open: bool,
    /// Whether it will be open once the queued requests are done.
    will_be_open: bool,
}

/// Describes an interrupt endpoint that the host polls.
#[derive(Clone)]
struct Poll {
    pipe: Pipe,
    /// Gives the HID interface that it belongs to. Other data are dropped.
    interface: Option<u16>,
    is_due: bool,
}

/// Holds what the host knows of a device, from one reset of the bus to the next.
#[derive(Clone, Default)]
pub(super) struct Drivers {
    address: u8,
    control_packet: usize,
    requests: VecDeque<(Purpose, Transfer)>,
    /// Gives when the first request could last go on.
    waiting_since: Option<Instant>,
    not_before: Instant,
    is_configured: bool,
    port: Option<SerialPort>,
    polls: Vec<Poll>,
    hid: Hid,
}

fn request([request_type, request]: [u8; 2], value: u16, index: u16) -> Request {
    Request {
        request_type,
        request,
        value,
        index,
        ..Request::default()
    }
}

fn get_descriptor(kind: u8, wanted: u16) -> Request {
    Request {
        wanted,
        ..request(GET_DESCRIPTOR, u16::from(kind) << 8, 0)
    }
}

fn pause(timing: Timing) -> Span {
    Span(timing.frame.0 / REQUESTS_PER_FRAME)
}

impl Drivers {
    /// Begins with a device that has just been reset.
    pub fn enumerate(now: Instant, timing: Timing) -> Self {
        let mut drivers = Self {
            control_packet: 8,
            not_before: now + pause(timing),
            ..Self::default()
        };
        drivers.ask(Purpose::PacketSize, get_descriptor(DEVICE, 8));
        drivers.ask(Purpose::Address, request(SET_ADDRESS, ADDRESS.into(), 0));
        drivers.ask(Purpose::Device, get_descriptor(DEVICE, 18));
        let header = get_descriptor(CONFIGURATION, 9);
        drivers.ask(Purpose::ConfigurationLength, header);
        drivers
    }

    fn ask(&mut self, purpose: Purpose, request: Request) {
        self.requests.push_back((purpose, Transfer::new(request)));
    }

    pub fn is_idle(&self) -> bool {
        self.requests.is_empty()
    }

    /// Returns whether the device is configured, and all its interfaces are set up.
    pub fn is_ready(&self) -> bool {
        self.is_configured && self.is_idle()
    }

    pub fn held_keys(&self) -> Vec<String> {
        self.hid.held_keys()
    }

    pub fn has_port(&self) -> bool {
        self.port.is_some()
    }

    pub fn listens_to(&self, stream: UsbStream) -> bool {
        match stream {
            UsbStream::Serial => self.port.as_ref().is_some_and(|port| port.is_open),
            UsbStream::Keyboard | UsbStream::Keys => self.hid.has_keyboard,
            UsbStream::Mouse => self.hid.has_mouse,
        }
    }

    /// Returns when the pause before the next request ends.
    pub fn next_request(&self, now: Instant) -> Instant {
        match !self.is_idle() && self.not_before > now {
            true => self.not_before,
            false => Instant::NEVER,
        }
    }

    pub fn start_frame(&mut self, number: u16) {
        for poll in &mut self.polls {
            poll.is_due = number.is_multiple_of(poll.pipe.interval);
        }
    }

    pub fn set_port_open(&mut self, open: bool, baud: u32) {
        let Some(port) = self.port.as_mut().filter(|port| port.will_be_open != open) else {
            return;
        };
        port.will_be_open = open;
        let interface = port.interface;
        if open {
            let coding = Request {
                data: [&baud.to_le_bytes()[..], &FORMAT_8N1].concat(),
                ..request(SET_LINE_CODING, 0, interface)
            };
            self.ask(Purpose::Setting, coding);
        }
        let lines = DTR_AND_RTS * u16::from(open);
        let lines = request(SET_CONTROL_LINE_STATE, lines, interface);
        self.ask(Purpose::PortOpen(open), lines);
    }

    /// Offers tokens until one moves data, and returns how many bytes it moved. An error says why the
    /// device is of no use.
    pub fn transact(
        &mut self,
        device: &mut Controller,
        now: Instant,
        timing: Timing,
        unsent: &mut VecDeque<u8>,
        text: &mut VecDeque<(UsbStream, u8)>,
    ) -> Result<Option<usize>, &'static str> {
        Ok((self.serve_control(device, now, timing)?)
            .or_else(|| self.serve_polls(device, text))
            .or_else(|| self.serve_port(device, unsent, text)))
    }

    fn serve_control(
        &mut self,
        device: &mut Controller,
        now: Instant,
        timing: Timing,
    ) -> Result<Option<usize>, &'static str> {
        let first = self.requests.front_mut();
        let Some((purpose, transfer)) = first.filter(|_| now >= self.not_before) else {
            return Ok(None);
        };
        let waited = now - *self.waiting_since.get_or_insert(now);
        let is_running = device.is_running();
        let endpoint = device.endpoint(self.address, 0);
        let moved = match endpoint
            .and_then(|control| transfer.advance(control, self.control_packet))
        {
            Ok(moved) if !transfer.is_done() => {
                self.waiting_since = None;
                return Ok(Some(moved));
            }
            Ok(moved) => moved,
            Err(Refusal::Stall) if self.is_configured => 0,
            Err(Refusal::Stall) => return Err("the firmware stalled a standard USB request"),
            Err(Refusal::Nak) if waited < timing.frame * NAK_LIMIT => return Ok(None),
            Err(Refusal::Nak) => return Err("the firmware left a USB request unanswered for 5 s"),
            Err(Refusal::Silence) if waited < timing.frame * SILENCE_LIMIT => return Ok(None),
            Err(Refusal::Silence) if is_running => {
                return Err("USB endpoint 0 did not answer at the device's address");
            }
            Err(Refusal::Silence) => return Err("the USB controller had no clock of 48 MHz"),
        };
        let (purpose, answer) = (*purpose, std::mem::take(&mut transfer.answer));
        self.requests.pop_front();
        (self.waiting_since, self.not_before) = (None, now + pause(timing));
        self.take_answer(purpose, &answer)?;
        Ok(Some(moved))
    }

    fn take_answer(&mut self, purpose: Purpose, answer: &[u8]) -> Result<(), &'static str> {
        const BAD_CONFIGURATION: &str = "the USB configuration descriptor is malformed";
        match (purpose, answer) {
            (Purpose::PacketSize, &[18, DEVICE, _, _, _, _, _, size @ (8 | 16 | 32 | 64)]) => {
                self.control_packet = size.into();
            }
            (Purpose::Device, _) if answer.len() == 18 => {}
            (Purpose::PacketSize | Purpose::Device, _) => {
                return Err("the USB device descriptor is malformed");
            }
            (Purpose::Address, _) => self.address = ADDRESS,
            (Purpose::ConfigurationLength, &[9, CONFIGURATION, low, high, ..]) => {
                let whole = get_descriptor(CONFIGURATION, u16::from_le_bytes([low, high]));
                self.ask(Purpose::Configuration, whole);
            }
            (Purpose::Configuration, &[_, _, _, _, _, value, _, attributes, ..]) => {
                let interfaces = descriptors::interfaces(answer).ok_or(BAD_CONFIGURATION)?;
                let configure = request(SET_CONFIGURATION, value.into(), 0);
                self.ask(Purpose::Configure, configure);
                if attributes & 0x20 != 0 {
                    let allow = request(SET_FEATURE, DEVICE_REMOTE_WAKEUP, 0);
                    self.ask(Purpose::Setting, allow);
                }
                self.claim_hid(&interfaces);
                self.port = self.claim_port(&interfaces);
            }
            (Purpose::ConfigurationLength | Purpose::Configuration, _) => {
                return Err(BAD_CONFIGURATION);
            }
            (Purpose::Configure, _) => self.is_configured = true,
            (Purpose::Setting, _) => {}
            (Purpose::Report(interface, pipe), _) => {
                self.hid.add_interface(interface, answer);
                self.poll(pipe, Some(interface));
            }
            (Purpose::PortOpen(open), _) => {
                self.port.iter_mut().for_each(|port| port.is_open = open)
            }
        }
        Ok(())
    }

    fn poll(&mut self, pipe: Pipe, interface: Option<u16>) {
        self.polls.push(Poll {
            pipe,
            interface,
            is_due: false,
        });
    }

    fn claim_hid(&mut self, interfaces: &[Interface]) {
        for interface in interfaces.iter().filter(|it| it.class == HUMAN_INTERFACE) {
            let (number, kind) = (interface.number, u16::from(REPORT) << 8);
            if let Some(pipe) = interface.pipe(INTERRUPT, true) {
                let descriptor = Request {
                    wanted: interface.report_length,
                    ..request(GET_INTERFACE_DESCRIPTOR, kind, number)
                };
                self.ask(Purpose::Setting, request(SET_IDLE, 0, number));
                self.ask(Purpose::Report(number, pipe), descriptor);
            }
        }
    }

    /// Takes the first serial port.
    fn claim_port(&mut self, interfaces: &[Interface]) -> Option<SerialPort> {
        let is_acm =
            |it: &&Interface| (it.class, it.subclass) == (COMMUNICATIONS, ABSTRACT_CONTROL_MODEL);
        let control = interfaces.iter().find(is_acm)?;
        let data = interfaces.iter().find(|it| it.class == CDC_DATA)?;
        if let Some(notifications) = control.pipe(INTERRUPT, true) {
            self.poll(notifications, None);
        }
        Some(SerialPort {
            interface: control.number,
            input: data.pipe(BULK, true)?,
            output: data.pipe(BULK, false)?,
            is_open: false,
            will_be_open: false,
        })
    }

    fn serve_polls(
        &mut self,
        device: &mut Controller,
        text: &mut VecDeque<(UsbStream, u8)>,
    ) -> Option<usize> {
        let (poll, packet) = self.polls.iter_mut().find_map(|poll| {
            std::mem::take(&mut poll.is_due).then_some(())?;
            let endpoint = device.endpoint(self.address, poll.pipe.number).ok()?;
            Some((&*poll, endpoint.send().ok()?))
        })?;
        if let Some(interface) = poll.interface {
            let is_last = packet.len() < poll.pipe.packet;
            for (interface, id, data) in self.hid.take_packet(interface, &packet, is_last, text) {
                let lamps = Request {
                    data,
                    ..request(SET_REPORT, OUTPUT_REPORT | u16::from(id), interface)
                };
                self.ask(Purpose::Setting, lamps);
            }
        }
        Some(packet.len())
    }

    fn serve_port(
        &self,
        device: &mut Controller,
        unsent: &mut VecDeque<u8>,
        text: &mut VecDeque<(UsbStream, u8)>,
    ) -> Option<usize> {
        let port = self.port.as_ref().filter(|port| port.is_open)?;
        let count = unsent.len().min(port.output.packet);
        if count > 0
            && let Ok(endpoint) = device.endpoint(self.address, port.output.number)
            && endpoint.receive(unsent.range(..count).copied()).is_ok()
        {
            unsent.drain(..count);
            return Some(count);
        }
        let endpoint = device.endpoint(self.address, port.input.number).ok()?;
        let packet = endpoint.send().ok()?;
        text.extend(packet.iter().map(|&byte| (UsbStream::Serial, byte)));
        Some(packet.len())
    }
}
