//! Lists a rig's streams of text under the names that scenarios have for them, and reads them.

use avrig_engine::bench::Bench;
use avrig_engine::condition::USB_SUBJECTS;
use avrig_engine::rig::Rig;
use avrig_sim::{Instant, UsbStream};

use crate::page::live::PortName;

/// A serial port of the chip, a stream of its USB host, or a `serial` part.
#[derive(Clone)]
pub(super) struct Port {
    /// Its name in `expect`.
    pub subject: String,
    /// Its index among the bench's logs.
    pub index: usize,
    pub kind: PortKind,
}

/// What a [`Port`] is.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum PortKind {
    /// A port of the chip, with its number in `send`.
    Chip(usize),
    /// A `serial` part, and whether it can send.
    Part(bool),
    /// A stream of the USB keyboard or mouse.
    UsbInput,
}

/// A byte from the firmware, with the index of its log and its time.
pub(super) type Arrival = (usize, Instant, u8);

impl Port {
    /// Lists a rig's ports. The first is `serial`.
    pub fn all(rig: &Rig) -> Vec<Self> {
        let port = |subject, index, kind| Self {
            subject,
            index,
            kind,
        };
        let numbered = rig.target.serial_ports().into_iter().enumerate();
        let mut ports: Vec<Self> = numbered
            .map(|(number, index)| {
                let subject = match number {
                    0 => "serial".to_owned(),
                    _ => format!("serial{number}"),
                };
                port(subject, index.into(), PortKind::Chip(number))
            })
            .collect();
        for (name, stream, _) in USB_SUBJECTS {
            let index = rig.target.device.usb_port(stream);
            let kind = PortKind::UsbInput;
            if let Some(index) = index.filter(|_| stream != UsbStream::Serial) {
                ports.push(port(name.to_owned(), index.into(), kind));
            }
        }
        // A part hides a port of the same name, and a bare ATmega32U4 has two names for one port.
        ports.retain(|port| rig.parts.index_of(&port.subject).is_none());
        ports.dedup_by_key(|port| port.index);
        ports.extend(rig.serial_parts().map(|(id, index)| {
            let kind = PortKind::Part(rig.parts.get(id).can_send());
            port(rig.parts.name(id.index()).to_owned(), index, kind)
        }));
        ports
    }

    /// Returns whether text can be sent through it.
    pub fn takes_text(&self) -> bool {
        matches!(self.kind, PortKind::Chip(_) | PortKind::Part(true))
    }

    /// Returns the value of `port` in a `send` to it, unless it is the default.
    pub fn in_send(&self) -> Option<String> {
        match self.kind {
            PortKind::Chip(0) => None,
            PortKind::Chip(number) => Some(number.to_string()),
            _ => Some(self.subject.clone()),
        }
    }

    /// Describes it for the page.
    pub fn describe(&self) -> PortName<'_> {
        PortName {
            name: &self.subject,
            takes_text: self.takes_text(),
        }
    }
}

/// Takes the unread bytes of every log. The names of keys lose their marks, and are then text.
pub(super) fn take_arrivals(bench: &mut Bench) -> Vec<Arrival> {
    let keyboard = bench.rig.target.device.usb_port(UsbStream::Keyboard);
    let mut arrivals = Vec::new();
    for (index, log) in bench.serial.iter_mut().enumerate() {
        let unread = (log.first_unread()..).map_while(|offset| log.get(offset));
        let is_keyboard = keyboard.map(usize::from) == Some(index);
        let mark = if is_keyboard { UsbStream::NAME_BIT } else { 0 };
        arrivals.extend(unread.map(|(at, byte)| (index, at, byte & !mark)));
        log.read_to(u64::MAX);
    }
    arrivals
}
