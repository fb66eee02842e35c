//! Writes the levels of the pins to a Value Change Dump (VCD) as they change.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use avrig_config::diagnostic::Result;
use avrig_config::files::{Output, unwritable};
use avrig_sim::{Frequency, Instant, Level, Pin};
use vcd::{IdCode, SimulationCommand, TimescaleUnit, Value};

use crate::rig::Rig;

/// A VCD file that is being written. A regular file stays as it was until [`Self::finish`].
pub struct Waveforms {
    path: PathBuf,
    output: Output,
    writer: vcd::Writer<BufWriter<File>>,
    /// The identifier of each pin's signal in the file.
    codes: [Option<IdCode>; Pin::COUNT],
    clock: Frequency,
    last_timestamp: Instant,
    /// The first error in writing, which is reported at the end.
    error: Option<io::Error>,
}

impl Waveforms {
    /// Starts the file at power-on, with the initial level of each pin from `level`.
    pub fn create(path: &Path, rig: &Rig, level: impl Fn(Pin) -> Level) -> Result<Self> {
        let begin = || {
            let output = Output::create(path)?;
            let mut writer = vcd::Writer::new(BufWriter::new(output.file().try_clone()?));
            writer.timescale(1, TimescaleUnit::NS)?;
            writer.add_module(rig.target.name)?;
            let mut codes = [None; Pin::COUNT];
            let names = signal_names(rig);
            for (pin, name) in &names {
                codes[pin.index()] = Some(writer.add_wire(1, name)?);
            }
            writer.upscope()?;
            writer.enddefinitions()?;
            writer.timestamp(0)?;
            writer.begin(SimulationCommand::Dumpvars)?;
            for (code, pin) in names
                .iter()
                .filter_map(|&(pin, _)| Some((codes[pin.index()]?, pin)))
            {
                writer.change_scalar(code, vcd_value(level(pin)))?;
            }
            writer.end()?;
            Ok(Self {
                path: path.to_owned(),
                output,
                writer,
                codes,
                clock: rig.target.clock,
                last_timestamp: Instant::ZERO,
                error: None,
            })
        };
        begin().map_err(|error| unwritable(path, &error))
    }

    /// Writes a timestamp, unless the last one was for the same instant.
    fn write_timestamp(&mut self, at: Instant) -> io::Result<()> {
        match std::mem::replace(&mut self.last_timestamp, at) == at {
            true => Ok(()),
            false => self
                .writer
                .timestamp(self.clock.duration(at - Instant::ZERO).as_nanos() as u64),
        }
    }

    /// Writes a change of level. An error is kept for [`Self::finish`] to return.
    pub fn record(&mut self, at: Instant, pin: Pin, level: Level) {
        if let (Some(code), None) = (self.codes[pin.index()], &self.error) {
            self.error = self
                .write_timestamp(at)
                .and_then(|()| self.writer.change_scalar(code, vcd_value(level)))
                .err();
        }
    }

    /// Ends the file at `end`, and puts it in place.
    pub fn finish(mut self, end: Instant) -> Result<()> {
        let written = (self.error.take().map_or(Ok(()), Err))
            .and_then(|()| self.write_timestamp(end))
            .and_then(|()| self.writer.flush())
            .and_then(|()| self.output.commit());
        written.map_err(|error| unwritable(&self.path, &error))
    }
}

/// Names each pin's signal after the part that it is wired to, and after the leg if the part has
/// several. Any other pin keeps its own name, also one that has only a resistor or a wire on it.
pub(super) fn signal_names(rig: &Rig) -> Vec<(Pin, String)> {
    let mut names: Vec<(Pin, String)> = Vec::new();
    let is_connection = |index| ["resistor", "wire"].contains(&rig.parts.kind(index));
    for index in (0..rig.parts.len()).filter(|&index| !is_connection(index)) {
        let (part, legs) = (rig.parts.name(index), rig.parts.legs(index));
        names.extend(legs.iter().map(|(leg, pin)| {
            (
                *pin,
                if legs.len() == 1 {
                    part.to_owned()
                } else {
                    format!("{part}_{leg}")
                },
            )
        }));
    }
    let own_name = |pin| {
        rig.target
            .name_of(pin)
            .split(' ')
            .next()
            .unwrap_or_default()
            .to_owned()
    };
    let mut unique: Vec<(Pin, String)> = Vec::new();
    for (pin, name) in names.into_iter().chain(
        rig.target
            .device
            .digital_pins()
            .map(|pin| (pin, own_name(pin))),
    ) {
        let mut name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        if unique.iter().any(|known| known.1 == name) {
            name = format!("{name}_{}", own_name(pin));
        }
        if unique.iter().all(|known| known.0 != pin) {
            unique.push((pin, name));
        }
    }
    unique
}

fn vcd_value(level: Level) -> Value {
    match (level, level.logic()) {
        (_, Some(high)) => high.into(),
        (Level::Floating, _) => Value::Z,
        _ => Value::X,
    }
}
