//! Carries bytes between steps, the chip's serial ports and the rig's `serial` parts.
//!
//! A *port* is an index into the bench's serial logs: the chip's own ports come first, and then the
//! parts. A part on the pins of a USART stands between it and the steps that name that USART.

use avrig_config::diagnostic::Diagnostic;
use avrig_config::warning::{Warning, WarningKind};
use avrig_parts::PartId;
use avrig_parts::builtin::SerialDevice;
use avrig_parts::nets::{Signal, Strength};
use avrig_sim::{Level, Pin, SerialSettings, Span};

use super::Bench;
use crate::rig::Rig;

/// A `serial` part, and how it is wired to the chip.
pub(super) struct SerialLink {
    id: PartId<SerialDevice>,
    port: usize,
    /// The pins of the chip that its `rx` and its `tx` are on.
    rx: Option<Pin>,
    tx: Option<Pin>,
    /// The USARTs whose TXD is on its `rx`, and whose RXD is on its `tx`.
    hears: Option<usize>,
    feeds: Option<usize>,
}

/// A miswired part, by its index among the links, and the USART whose bytes went past it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Bypass {
    link: usize,
    usart: usize,
}

/// One thing that happens as a byte is sent to the firmware.
#[derive(Clone, Copy)]
pub enum SerialEvent {
    /// This port of the chip gets this byte whole.
    Byte(u8, u8),
    /// The RXD of this port is held at a level.
    Pin(u8, Pin, Signal),
    /// A part puts a bit on its output.
    Bit(PartId<SerialDevice>, bool),
}

impl SerialLink {
    pub fn all(rig: &Rig) -> Vec<Self> {
        let device = rig.target.device;
        let link = |(id, port): (PartId<SerialDevice>, usize)| {
            let legs = rig.parts.legs(id.index());
            let [rx, tx] =
                ["rx", "tx"].map(|key| legs.iter().find(|leg| leg.0 == key).map(|leg| leg.1));
            let usart = |pin: Option<Pin>, which: usize| {
                let has_pin = |&port: &usize| {
                    device
                        .serial_pins(port)
                        .is_some_and(|pins| Some(pins[which]) == pin)
                };
                (0..device.serial_ports()).find(has_pin)
            };
            Self {
                id,
                port,
                rx,
                tx,
                hears: usart(rx, 1),
                feeds: usart(tx, 0),
            }
        };
        rig.serial_parts().map(link).collect()
    }

    /// Returns whether a leg is on the wrong pin of a USART.
    fn is_crossed(&self, [rxd, txd]: [Pin; 2]) -> bool {
        self.rx == Some(rxd) || self.tx == Some(txd)
    }

    /// Returns whether it has two legs, of which just one is on its pin of a USART.
    fn is_half_wired(&self, [rxd, txd]: [Pin; 2]) -> bool {
        (self.rx.zip(self.tx)).is_some_and(|(rx, tx)| (rx == txd) != (tx == rxd))
    }
}

/// Returns each level of a frame with the time since the one before. The last marks the frame's end.
fn timed_levels(
    levels: u16,
    length: u32,
    time_of: impl Fn(u32) -> Span,
) -> impl Iterator<Item = (Span, bool)> {
    (0..=length).map(move |bit| {
        (
            Span(time_of(bit).0 - time_of(bit.saturating_sub(1)).0),
            levels >> bit & 1 != 0,
        )
    })
}

impl Bench {
    fn sender_to(&self, port: usize) -> Option<&SerialLink> {
        self.serial_links
            .iter()
            .find(|link| link.port == port || link.feeds == Some(port))
    }

    /// Returns the part whose bytes fill the log of this port.
    pub(super) fn listener_to(&self, port: usize) -> Option<&SerialLink> {
        self.serial_links
            .iter()
            .find(|link| link.port == port || link.hears == Some(port))
    }

    /// Returns the RXD of a USART, if an interrupt watches that pin.
    fn sensed_rxd(&self, port: usize) -> Option<Pin> {
        let [rxd, _] = self.image.device().serial_pins(port)?;
        self.chip.has_pin_interrupt(rxd).then_some(rxd)
    }

    /// Returns whether the firmware would notice a byte on this port, as far as its registers tell.
    pub fn is_listening(&self, port: usize) -> bool {
        let is_on = |usart: usize| self.chip.serial_frame(usart as u8).is_some();
        match self.sender_to(port) {
            Some(link) => {
                link.feeds.is_some_and(is_on)
                    || link.tx.is_some_and(|pin| self.chip.has_pin_interrupt(pin))
            }
            None => {
                is_on(port)
                    || (self.sensed_rxd(port).is_some()
                        && self.chip.serial_settings(port as u8).is_some())
            }
        }
    }

    /// Returns the rate that the firmware has set on a USART, if it is in use.
    pub fn baud(&self, port: u8) -> Option<u32> {
        let bit_time = self.chip.serial_settings(port)?.bit_time;
        Some((u64::from(self.clock().hertz()) / bit_time.0.max(1)) as u32)
    }

    /// Lists what must happen to send one frame, each with the time that passes before it. The list is
    /// empty if no rate is known.
    ///
    /// A port of the chip gets its byte whole, unless an interrupt watches the pin.
    pub fn plan_frame(&self, port: usize, data: u16) -> Vec<(Span, SerialEvent)> {
        if let Some(&SerialLink { id, .. }) = self.sender_to(port) {
            let part = self.parts.get(id);
            let levels = timed_levels(part.format.encode(data), part.format.length(), |bits| {
                part.time_of(bits)
            });
            return levels
                .map(|(span, bit)| (span, SerialEvent::Bit(id, bit)))
                .collect();
        }
        let Some((rxd, settings)) = self
            .sensed_rxd(port)
            .and_then(|rxd| Some((rxd, self.chip.serial_settings(port as u8)?)))
        else {
            let frame = self.chip.serial_frame(port as u8);
            return Vec::from_iter(
                frame.map(|frame| (frame, SerialEvent::Byte(port as u8, data as u8))),
            );
        };
        let format = settings.format;
        let levels = timed_levels(format.encode(data), format.length(), |bits| {
            settings.bit_time * bits.into()
        });
        // The line must be idle before its start bit can be an edge.
        let levels = [(Span::ZERO, true)].into_iter().chain(levels);
        let levels = levels.map(|(span, bit)| {
            (
                span,
                Signal::new(Strength::Source, if bit { Level::HIGH } else { Level::LOW }),
            )
        });
        let levels = levels.chain([(Span::ZERO, self.nets.forced(rxd))]);
        levels
            .map(|(span, level)| (span, SerialEvent::Pin(port as u8, rxd, level)))
            .collect()
    }

    /// Makes one event of a [frame](Self::plan_frame) happen now.
    pub fn apply_serial(&mut self, event: SerialEvent) {
        match event {
            SerialEvent::Byte(port, byte) => {
                self.note_bypass(port.into());
                self.chip.serial_receive(port, byte);
            }
            SerialEvent::Pin(port, pin, signal) => {
                self.note_bypass(port.into());
                self.force_pin(pin, signal);
            }
            SerialEvent::Bit(id, bit) => {
                self.with_part_mut(id, |part, context| part.send_bit(bit, context))
            }
        }
    }

    /// Notes the parts that are miswired to a port, as a byte goes to or from it through no part.
    ///
    /// Wiring alone does not tell: while a USART is off, software serial may use its pins either way round.
    pub(super) fn note_bypass(&mut self, usart: usize) {
        for (link, legs) in self.serial_links.iter().enumerate() {
            let pins = self.image.device().serial_pins(usart);
            let bypass = Bypass { link, usart };
            if pins.is_some_and(|pins| legs.is_crossed(pins) || legs.is_half_wired(pins))
                && !self.board.bypasses.contains(&bypass)
            {
                self.board.bypasses.push(bypass);
            }
        }
    }

    /// Warns of each part that a USART's bytes went past.
    pub(super) fn bypass_warnings(&self) -> impl Iterator<Item = Warning> {
        self.bypasses.iter().filter_map(|&Bypass { link, usart }| {
            let (link, pins) = (
                &self.serial_links[link],
                self.image.device().serial_pins(usart)?,
            );
            let name = self.parts.name(link.id.index());
            let [rxd, txd] = pins.map(|pin| self.rig.target.name_of(pin));
            let fault = match link.is_crossed(pins) {
                true => "is the wrong way round",
                false => "has only one of its legs",
            };
            let diagnostic = Diagnostic::new(format!(
                "`{name}` {fault} on the pins of a USART that is in use"
            ))
            .note("bytes went past it, so its rate and format were not checked for them")
            .help(format!(
                "the legs are the part's own: put its `rx` on {txd} and its `tx` on {rxd}"
            ));
            Some(Warning::new(WarningKind::Miswired, diagnostic).about(name))
        })
    }

    /// Adds a byte to a port's log.
    pub(super) fn log_serial(&mut self, port: usize, byte: u8) {
        let now = self.now;
        self.board.serial[port].push(now, byte);
        self.record_output(port, byte);
    }

    /// Returns how long before its arrival in a port's log a byte's frame began. Over USB that is no time.
    pub(super) fn output_frame_time(&self, port: usize) -> Span {
        match self.listener_to(port) {
            Some(link) => {
                let part = self.parts.get(link.id);
                part.time_of(part.format.length())
            }
            None if port >= self.image.device().serial_ports() => Span::ZERO,
            None => (self.chip.serial_settings(port as u8))
                .map_or(Span::ZERO, SerialSettings::frame_time),
        }
    }

    /// Logs the bytes that parts have received at this instant. Returns whether there were any.
    #[inline(never)]
    pub(super) fn collect_serial(&mut self) -> bool {
        let mut has_any = false;
        for index in 0..self.serial_links.len() {
            let SerialLink {
                id, port, hears, ..
            } = self.serial_links[index];
            let is_new = self.serial[port].next_arrival(self.now).is_none();
            let Some(byte) = self.parts.get(id).arrival_at(self.now).filter(|_| is_new) else {
                continue;
            };
            let is_first = |&usart: &usize| {
                self.listener_to(usart)
                    .is_some_and(|link| link.port == port)
            };
            for port in hears.filter(is_first).into_iter().chain([port]) {
                self.log_serial(port, byte);
            }
            has_any = true;
        }
        has_any
    }

    /// Says how a part differs from a USART that it is wired to, if that spoils their bytes.
    fn mismatch(&self, link: &SerialLink, usart: usize) -> Option<String> {
        let (part, settings) = (
            self.parts.get(link.id),
            self.chip.serial_settings(usart as u8)?,
        );
        // A receiver looks at only one stop bit.
        let (ours, theirs) = (part.format, settings.format);
        let agrees = (ours.data_bits, ours.parity) == (theirs.data_bits, theirs.parity)
            && part.has_bit_time(settings.bit_time);
        (!agrees).then(|| {
            format!(
                "the firmware has set its USART to {:.0} baud {theirs}, but `{}` is at {part}",
                part.rate_of(settings.bit_time),
                self.parts.name(link.id.index())
            )
        })
    }

    /// Explains why the firmware cannot read what is sent to this port, if its settings show that.
    pub(crate) fn input_diagnosis(&self, port: usize) -> Option<String> {
        let link = self.sender_to(port)?;
        self.mismatch(link, link.feeds?)
    }

    /// Explains why this port may not show what the firmware meant to send.
    pub(crate) fn output_diagnosis(&self, port: usize) -> Option<String> {
        let link = self.listener_to(port)?;
        let of_usart = link
            .hears
            .filter(|&usart| self.chip.serial_settings(usart as u8).is_some());
        match of_usart {
            Some(usart) => self.mismatch(link, usart),
            None => self
                .parts
                .get(link.id)
                .diagnosis(self.parts.name(link.id.index())),
        }
    }
}
