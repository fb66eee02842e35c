//! Loads firmware files. simavr's own loaders crash or exit on damaged ones, so they are never
//! called.

mod bootloader;
mod code;
mod edges;
mod elf;
mod error;
mod hex;
mod memory;

use std::sync::Arc;

use self::bootloader::MAX_OVERHANG;
pub use self::code::Mutation;
pub use self::edges::EdgeMap;
pub use self::error::ImageError;
use self::memory::{ERASED, Memory};
use crate::device::Device;
use crate::fast::ProgramCache;
use crate::isa::decode::measure;
use crate::symbols::{KnownSymbols, Startup};

/// Holds flash contents that fit one kind of chip, and show no sign of being built for another.
#[derive(Clone, Debug)]
pub struct Image {
    device: &'static Device,
    pub(crate) flash: Arc<[u8]>,
    pub(crate) symbols: Arc<KnownSymbols>,
    /// Holds what chips have decoded and compiled of `flash`.
    pub(crate) programs: Arc<ProgramCache>,
    elf: Option<Arc<[u8]>>,
    /// Gives the byte address of a bootloader in `flash`.
    bootloader: Option<u32>,
    has_lost_bootloader: bool,
}

impl Image {
    /// Reads an ELF or Intel HEX file. Its contents tell which, not its name.
    pub fn parse(file: &[u8], device: &'static Device) -> Result<Self, ImageError> {
        let mut flash = Memory::new("flash", device.flash_bytes, device);
        flash.slack = if is_elf(file) { 0 } else { MAX_OVERHANG };
        load(file, &mut flash)?;
        let mut image = Self::from_binary(&flash.bytes, device)?;
        if is_elf(file) {
            Arc::make_mut(&mut image.symbols).add_symbols(file, device);
            // What an ELF file has in the boot section is part of its program.
            (image.elf, image.bootloader) = (Some(file.into()), None);
        }
        Ok(image)
    }

    /// Reads a binary file, which holds the flash contents from address 0.
    pub fn from_binary(bytes: &[u8], device: &'static Device) -> Result<Self, ImageError> {
        let found = bootloader::find(bytes, device);
        let overhang = bytes.len().saturating_sub(device.flash_bytes as usize);
        let image = match found {
            Some(start) if (1..=MAX_OVERHANG as usize).contains(&overhang) => Self {
                has_lost_bootloader: true,
                ..Self::from_flash(&bytes[..start as usize], device)?
            },
            _ => Self {
                bootloader: found,
                ..Self::from_flash(bytes, device)?
            },
        };
        if bytes.first_chunk().is_none_or(|&word| word == [ERASED; 2]) {
            return Err(ImageError::NoResetVector);
        }
        image.check_initial_stack()?;
        Ok(image)
    }

    /// Makes an image of raw flash contents, checking only that they fit.
    pub fn from_flash(bytes: &[u8], device: &'static Device) -> Result<Self, ImageError> {
        let mut flash = Memory::new("flash", device.flash_bytes, device);
        flash.place(0, bytes)?;
        Ok(Self {
            device,
            symbols: Arc::new(KnownSymbols::of_flash(bytes, device)),
            flash: flash.bytes.into(),
            elf: None,
            bootloader: None,
            has_lost_bootloader: false,
            programs: Arc::default(),
        })
    }

    /// Returns the name of the chip that a file was built for, as far as the file tells.
    pub fn built_for(file: &[u8]) -> Option<&str> {
        if is_elf(file) {
            return elf::named_chip(file);
        }
        let largest = Device::atmega2560();
        let mut flash = Memory::new("flash", largest.flash_bytes, largest);
        let bytes = match hex::load_flash(file, &mut flash) {
            Err(ImageError::UnknownFormat) => file,
            loaded => loaded.map(|()| &flash.bytes).ok()?,
        };
        let stack = Startup::of(bytes).initial_stack()?;
        chip_with_stack(stack).map(Device::name)
    }

    /// Reads EEPROM contents from an Intel HEX file. What it leaves out is erased.
    pub fn parse_eeprom(file: &[u8], device: &'static Device) -> Result<Vec<u8>, ImageError> {
        let mut eeprom = Memory::new("EEPROM", device.eeprom_bytes.into(), device);
        hex::load_eeprom(file, &mut eeprom)?;
        Ok(eeprom.bytes)
    }

    /// Returns the text of a file that [`Image::parse_eeprom`] reads.
    pub fn eeprom_to_hex(bytes: &[u8]) -> String {
        hex::write(bytes)
    }

    /// Returns the chip that it is for.
    pub fn device(&self) -> &'static Device {
        self.device
    }

    /// Returns the flash contents, up to the last byte that the file sets.
    pub fn flash(&self) -> &[u8] {
        &self.flash
    }

    /// Returns the bytes and the cycles of the instruction at a byte address. In an
    /// [`Event::Executed`](crate::Event::Executed), all instructions but the last took these
    /// cycles.
    pub fn instruction_at(&self, address: u32) -> (u32, u8) {
        let word = |index: usize| self.word(2 * index as u32);
        measure(
            address,
            word,
            if self.device.flash_bytes > 0x2_0000 {
                3
            } else {
                2
            },
        )
    }

    /// Returns the bytes of RAM that its variables take.
    pub fn static_bytes(&self) -> u16 {
        self.symbols.static_end - self.device.ram_start
    }

    /// Returns its firmware as the text of an Intel HEX file.
    pub fn to_hex(&self) -> String {
        hex::write(self.firmware())
    }

    /// Returns the ELF file that it was read from, if it was.
    pub fn elf(&self) -> Option<&[u8]> {
        self.elf.as_deref()
    }

    /// Fails if the start-up code puts the stack where another chip's RAM ends. A HEX file names no
    /// chip, but avr-libc's start-up code gives away the end of its RAM.
    fn check_initial_stack(&self) -> Result<(), ImageError> {
        let Some(stack) = Startup::of(&self.flash).initial_stack() else {
            return Ok(());
        };
        let other = chip_with_stack(stack);
        // A stack that merely starts lower may be deliberate.
        if stack == self.device.ram_end || (other.is_none() && stack < self.device.ram_end) {
            return Ok(());
        }
        let example = other.map_or(String::new(), |other| {
            format!(", such as the {}", other.name)
        });
        Err(ImageError::OtherChip {
            built_for: format!("a chip whose RAM ends at {stack:#06x}{example}"),
            wanted: self.device.name,
        })
    }
}

/// Returns the chip that a HEX file with this initial stack is taken to be for. Many chips share the
/// size of their RAM, so only those of the usual boards are guessed.
fn chip_with_stack(stack: u16) -> Option<&'static Device> {
    [Device::atmega2560(), Device::atmega328p()]
        .into_iter()
        .find(|device| device.ram_end == stack)
}

fn load(file: &[u8], flash: &mut Memory) -> Result<(), ImageError> {
    match is_elf(file) {
        true => elf::load(file, flash),
        false => hex::load_flash(file, flash),
    }
}

fn is_elf(file: &[u8]) -> bool {
    file.starts_with(b"\x7fELF")
}
