//! Ties a running bench to the host: to its clock, to a terminal device, and to a file for the EEPROM.

mod eeprom;
mod pace;
mod port;

pub(crate) use self::eeprom::EepromFile;
pub(crate) use self::pace::Pace;
pub(crate) use self::port::{HostPort, PortOptions};
