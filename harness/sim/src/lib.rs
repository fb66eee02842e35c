//! One AVR chip on simavr, behind a safe interface.
//!
//! A [`Chip`] runs until one of its outputs changes or a deadline comes, and its owner tells it
//! the level on each pin. It knows nothing of what is wired to it.
//!
//! This crate is a part of `avrig`, and its interface may change in any release.

mod chip;
mod device;
mod fast;
mod fault;
mod forecast;
mod image;
mod inspect;
mod instruction;
mod monitor;
mod observer;
mod peripherals;
mod pin;
#[allow(unsafe_code)]
mod raw;
mod run;
mod saved;
mod sleep;
mod time;
mod warning;

pub use chip::{Chip, Output, ResetCause};
pub use device::Device;
pub use fast::Engine;
pub use fault::{Fault, FaultKind, Frame};
pub use image::{Image, ImageError};
pub use instruction::Access;
pub use observer::{CoreView, Detail, Event, Observer};
pub use peripherals::InterruptedWrite;
pub use pin::{Drive, Drives, Level, Pin, PinSet, SUPPLY_MICROVOLTS};
pub use saved::SavedChip;
pub use time::{Frequency, Instant, Span};
pub use warning::{Warning, WarningKind};
