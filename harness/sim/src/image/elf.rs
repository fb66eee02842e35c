//! Reads flash contents from an ELF file's loadable segments.

use crate::register::DATA_SPACE;
use object::LittleEndian as LE;
use object::elf::{EM_AVR, ET_EXEC, FileHeader32, PT_LOAD};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};

use super::{ImageError, Memory};

const ARCHITECTURE_FLAGS: u32 = 0x7F;

impl From<object::Error> for ImageError {
    fn from(error: object::Error) -> Self {
        Self::DamagedElf(error.to_string().replacen("Invalid ELF", "invalid", 1))
    }
}

pub(super) fn load(file: &[u8], flash: &mut Memory) -> Result<(), ImageError> {
    check_machine(file)?;
    let header = FileHeader32::<LE>::parse(file)?;
    if header.e_type(LE) != ET_EXEC {
        return Err(ImageError::NotLinked);
    }

    let sections = header.sections(LE, file)?;
    for section in sections.iter() {
        section.data(LE, file)?;
    }
    let architecture = header.e_flags(LE).0 & ARCHITECTURE_FLAGS;
    let built_for = match named_chip(file) {
        Some(name) if name != flash.device.name => Some(format!("the {name}")),
        None if flash
            .device
            .architecture
            .is_some_and(|own| architecture != own.into()) =>
        {
            Some(format!("a chip of the avr{architecture} family"))
        }
        _ => None,
    };
    if let Some(built_for) = built_for {
        let wanted = flash.device.name;
        return Err(ImageError::OtherChip { built_for, wanted });
    }

    for segment in header.program_headers(LE, file)? {
        let bytes = segment.data(LE, file).map_err(|()| {
            ImageError::DamagedElf("a segment reaches past the end of the file".to_owned())
        })?;
        let address = segment.p_paddr(LE);
        if segment.p_type(LE) == PT_LOAD && address < DATA_SPACE && !bytes.is_empty() {
            flash.place(address, bytes)?;
        }
    }
    Ok(())
}

/// Fails unless the file is for AVR. It reads the bytes itself, because the machine's number lies
/// at the same place in every class of ELF.
fn check_machine(file: &[u8]) -> Result<(), ImageError> {
    let Some(&[low, high]) = file.get(18..20) else {
        return Err(ImageError::DamagedElf(
            "it ends within its header".to_owned(),
        ));
    };
    let name = match u16::from_le_bytes([low, high]) {
        machine if machine == EM_AVR.0 => return Ok(()),
        3 => "x86".to_owned(),
        40 => "ARM".to_owned(),
        62 => "x86-64".to_owned(),
        94 => "Xtensa".to_owned(),
        183 => "AArch64".to_owned(),
        243 => "RISC-V".to_owned(),
        other => format!("machine type {other}"),
    };
    Err(ImageError::NotAvr(name))
}

/// Returns the chip that the file names. avr-libc adds a note that ends in a string table, whose
/// only entry is the chip's name.
pub(super) fn named_chip(file: &[u8]) -> Option<&str> {
    let sections = FileHeader32::<LE>::parse(file)
        .ok()?
        .sections(LE, file)
        .ok()?;
    let (_, note) = sections.section_by_name(LE, b".note.gnu.avr.deviceinfo")?;
    let note = note.data(LE, file).ok()?;
    let name = note
        .rsplit(|&byte| byte == 0)
        .find(|part| !part.is_empty())?;
    let name = str::from_utf8(name).ok()?;
    (name.len() > 3 && name.bytes().all(|byte| byte.is_ascii_alphanumeric())).then_some(name)
}
