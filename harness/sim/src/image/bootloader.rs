//! Finds a bootloader in an image, and adds one to it.

use std::sync::Arc;

use super::memory::{ERASED, Memory};
use super::{Image, ImageError, load};
use crate::device::Device;

/// How far the bootloader in a firmware file may reach past the end of flash, and be left out. Debian's
/// build of Optiboot does so by 20 bytes.
pub(super) const MAX_OVERHANG: u32 = 256;

/// Returns where the bootloader in a HEX or binary file begins: after erased flash, at the start of
/// a boot section.
pub(super) fn find(flash: &[u8], device: &Device) -> Option<u32> {
    let is_erased = |address: u32| {
        flash
            .get(address as usize..address as usize + 2)
            .is_none_or(|word| word == [ERASED; 2])
    };
    let largest = Some(device.flash_bytes - device.boot_start).filter(|_| device.boot_start > 0)?;
    (0..4)
        .map(|halvings| device.flash_bytes - (largest >> halvings))
        .find(|&start| !is_erased(start) && (start - 16..start).step_by(2).all(is_erased))
}

impl Image {
    /// Returns the image with the bootloader in an ELF or HEX file added. It replaces any that the
    /// image had.
    pub fn with_bootloader(&self, file: &[u8]) -> Result<Self, ImageError> {
        let mut flash = Memory::new("flash", self.device.flash_bytes, self.device);
        load(file, &mut flash)?;
        let start = flash
            .bytes
            .iter()
            .position(|&byte| byte != ERASED)
            .ok_or(ImageError::Empty)?
            & !1;
        // Caterina's file begins with a sketch, which gives way to the firmware.
        let start = find(&flash.bytes, self.device)
            .filter(|_| start == 0)
            .map_or(start, |found| found as usize);
        flash.bytes[..start].fill(ERASED);
        if (start as u32) < self.device.boot_start || self.device.boot_start == 0 {
            return Err(ImageError::NotInBootSection {
                start: start as u32,
                chip: self.device.name,
            });
        }
        let (own, end) = (self.firmware(), self.firmware().len());
        if end > start {
            return Err(ImageError::OverlapsFirmware {
                start: start as u32,
                end: end as u32,
            });
        }
        flash.place(0, own)?;
        Ok(Self {
            flash: flash.bytes.into(),
            bootloader: Some(start as u32),
            has_lost_bootloader: false,
            programs: Arc::default(),
            ..self.clone()
        })
    }

    /// Returns the image with whatever lies in its boot section taken for a part of the firmware.
    pub fn without_boot(self) -> Self {
        Self {
            bootloader: None,
            ..self
        }
    }

    /// Returns an image with the same bootloader, and this short program for its firmware.
    pub fn with_firmware(&self, program: &[u8]) -> Result<Self, ImageError> {
        let mut flash = program.to_vec();
        if let Some(start) = self.bootloader {
            flash.resize(start as usize, ERASED);
            flash.extend(&self.flash[start as usize..]);
        }
        Ok(Self {
            bootloader: self.bootloader,
            ..Self::from_flash(&flash, self.device)?
        })
    }

    /// Returns the flash contents up to the end of the firmware, which leaves out a bootloader.
    pub fn firmware(&self) -> &[u8] {
        let Some(start) = self.bootloader else {
            return &self.flash;
        };
        let last = self.flash[..start as usize]
            .iter()
            .rposition(|&byte| byte != ERASED);
        &self.flash[..last.map_or(0, |last| (last + 1).next_multiple_of(2))]
    }

    /// Returns the byte address at which its bootloader begins, if it has one.
    pub fn bootloader(&self) -> Option<u32> {
        self.bootloader
    }

    /// Returns whether its file held a bootloader that was left out, since it does not fit into flash.
    pub fn has_lost_bootloader(&self) -> bool {
        self.has_lost_bootloader
    }
}
