//! Records the bytes on every serial port, under the names that scenarios use.

use avrig_sim::{Instant, Span, UsbStream};

use super::track::{TrackId, TrackKind, Tracks};
use crate::rig::Rig;

/// Follows the serial ports, the streams of the USB host and the `serial` parts.
pub(super) struct Ports {
    /// The tracks of what the firmware sends and receives, by port.
    tracks: Vec<[TrackId; 2]>,
    keyboard: Option<usize>,
}

impl Ports {
    pub fn new(rig: &Rig, tracks: &mut Tracks) -> Self {
        let device = rig.target.device;
        let mut names = vec![String::new(); device.text_ports()];
        for stream in UsbStream::ALL {
            if let Some(port) = device.usb_port(stream) {
                names[usize::from(port)] = stream.name().to_owned();
            }
        }
        for (number, port) in rig.target.serial_ports().into_iter().enumerate().rev() {
            names[usize::from(port)] = match number {
                0 => "serial".to_owned(),
                _ => format!("serial{number}"),
            };
        }
        names.extend((rig.serial_parts()).map(|part| rig.parts.name(part.0.index()).to_owned()));
        let add = |name: &String| {
            [
                tracks.add(TrackKind::SerialOut, name, "from the chip"),
                tracks.add(TrackKind::SerialIn, name, "to the chip"),
            ]
        };
        Self {
            tracks: names.iter().map(add).collect(),
            keyboard: device.usb_port(UsbStream::Keyboard).map(usize::from),
        }
    }

    /// Records a byte from the firmware, whose frame ends at `at`.
    pub fn output(&self, port: usize, (at, frame): (Instant, Span), byte: u8, tracks: &mut Tracks) {
        let byte = match self.keyboard == Some(port) {
            true => byte & !UsbStream::NAME_BIT,
            false => byte,
        };
        tracks.push(self.tracks[port][0], at, &[frame.0, byte.into()]);
    }

    /// Records data for the firmware, whose frame ends at `at`.
    pub fn input(&self, port: usize, (at, frame): (Instant, Span), data: u16, tracks: &mut Tracks) {
        tracks.push(self.tracks[port][1], at, &[frame.0, data.into()]);
    }
}
