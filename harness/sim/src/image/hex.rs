//! Reads and writes Intel HEX.

use std::ops::Range;

use encoding_rs::UTF_8;
use ihex::Record;

use super::{ImageError, Memory};

const BYTES_PER_RECORD: usize = 16;
const BYTES_PER_BANK: usize = 0x1_0000;

/// The addresses that avr-ld gives to RAM, the EEPROM, fuses, lock bits and signatures.
/// `avr-objcopy` keeps these sections unless it is told to remove them.
const OTHER_MEMORIES: Range<u32> = 0x80_0000..0x86_0000;
const EEPROM: Range<u32> = 0x81_0000..0x82_0000;

/// Fills the flash, and passes over the sections for other memories.
pub(super) fn load_flash(file: &[u8], flash: &mut Memory) -> Result<(), ImageError> {
    data_records(file)?
        .iter()
        .filter(|(address, _)| !OTHER_MEMORIES.contains(address))
        .try_for_each(|(address, bytes)| flash.place(*address, bytes))
}

/// Fills the EEPROM from the file's EEPROM section, or from the whole file if it has none.
pub(super) fn load_eeprom(file: &[u8], eeprom: &mut Memory) -> Result<(), ImageError> {
    let mut records = data_records(file)?;
    let mut origin = 0;
    if records.iter().any(|(address, _)| EEPROM.contains(address)) {
        records.retain(|(address, _)| EEPROM.contains(address));
        origin = EEPROM.start;
    }
    records
        .iter()
        .try_for_each(|(address, bytes)| eeprom.place(address - origin, bytes))
}

/// Returns the address and the bytes of each data record.
fn data_records(file: &[u8]) -> Result<Vec<(u32, Vec<u8>)>, ImageError> {
    let (text, encoding, _) = UTF_8.decode(file);
    // The format is ASCII. What a wide file has beyond that is padding: the zeros of UTF-32, which
    // has the mark of UTF-16, or a lone byte at the end.
    let is_padding =
        |letter| encoding != UTF_8 && matches!(letter, '\0' | char::REPLACEMENT_CHARACTER);
    let text = text.replace(is_padding, "");
    match text.trim_start().chars().next() {
        None => return Err(ImageError::Empty),
        Some(':') => {}
        Some(_) => return Err(ImageError::UnknownFormat),
    }

    let mut records = Vec::new();
    let mut base = 0u32;
    let mut ended = false;
    for (index, line) in text.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
        // Old tools end a text file with Ctrl-Z.
        let line = line.trim().trim_end_matches('\x1a');
        if line.is_empty() {
            continue;
        }
        let damaged = |reason: String| ImageError::DamagedHex {
            line: index + 1,
            reason,
        };
        if ended {
            return Err(damaged(
                "there is more after the end-of-file record".to_owned(),
            ));
        }
        match Record::from_record_string(line).map_err(|error| damaged(error.to_string()))? {
            Record::Data { offset, value } => {
                records.push((base.saturating_add(offset.into()), value));
            }
            Record::ExtendedSegmentAddress(segment) => base = u32::from(segment) << 4,
            Record::ExtendedLinearAddress(bank) => base = u32::from(bank) << 16,
            Record::EndOfFile => ended = true,
            Record::StartSegmentAddress { .. } | Record::StartLinearAddress(_) => {}
        }
    }
    ended.then_some(records).ok_or(ImageError::UnfinishedHex)
}

pub(super) fn write(bytes: &[u8]) -> String {
    let mut records = Vec::new();
    for (bank, bytes) in bytes.chunks(BYTES_PER_BANK).enumerate() {
        if bank > 0 {
            records.push(Record::ExtendedLinearAddress(bank as u16));
        }
        for (index, chunk) in bytes.chunks(BYTES_PER_RECORD).enumerate() {
            records.push(Record::Data {
                offset: (index * BYTES_PER_RECORD) as u16,
                value: chunk.to_vec(),
            });
        }
    }
    records.push(Record::EndOfFile);
    ihex::create_object_file_representation(&records)
        .expect("the records are short, and end in one end-of-file record")
}
