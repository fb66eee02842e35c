//! Gives access to the host at the other end of the chip's USB cable.

use avrig_sim::{UsbAction, UsbStatus, UsbStream};

use super::Bench;

impl Bench {
    /// Does something at the host's end of the cable.
    pub fn act_on_usb(&mut self, action: UsbAction) {
        self.chip.act_on_usb(action);
    }

    /// Returns whether a byte for this port would go to the firmware now. The USB host also takes bytes
    /// while its port is closed, and keeps them.
    pub fn is_open(&self, port: usize) -> bool {
        let is_blocked = self
            .usb_status(port)
            .is_some_and(|usb| usb.obstacle.is_some());
        self.is_listening(port) && !is_blocked
    }

    /// Names the keys of the USB keyboard that are down.
    pub(crate) fn held_keys(&self) -> Vec<String> {
        self.chip.usb_held_keys()
    }

    /// Returns how the stream on this port stands, or `None` if the port is not one of USB.
    pub(crate) fn usb_status(&self, port: usize) -> Option<UsbStatus> {
        let device = self.rig.target.device;
        let is_on_port =
            |stream: &UsbStream| device.usb_port(*stream).map(usize::from) == Some(port);
        self.chip
            .usb_status(UsbStream::ALL.into_iter().find(is_on_port)?)
    }
}
