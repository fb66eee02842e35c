//! Reads one channel of a VCD or CSV file into a list of changes, which all that play it share.

mod csv;
mod vcd;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::SystemTime;

use avrig_config::dependencies::Dependency;
use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::files::{self, MEBIBYTE};
use avrig_config::text::{decode, display_path, grouped};
use avrig_sim::Frequency;

use super::Value;

const MAX_BYTES: u64 = 256 * MEBIBYTE;
const MAX_CHANGES: usize = 10_000_000;
const MAX_SECONDS: f64 = 24.0 * 60.0 * 60.0;
/// The most channels that an error lists.
const CHANNELS_LISTED: usize = 32;

/// The changes of one signal, in order of time. There is at least one, and the first is at time 0.
pub struct Recording {
    /// Each value, with the cycles from the start to it.
    pub changes: Vec<(f64, Value)>,
    /// The cycles from the start to the end.
    pub length: f64,
    /// The lowest and the highest number, or `None` if it has logic levels.
    pub range: Option<[f64; 2]>,
    /// The unit of its numbers, if the file gives one. A voltage is always in `V`.
    pub unit: String,
    /// Whether it ever floats.
    pub has_gaps: bool,
}

/// Says how a file is to be read.
#[derive(Clone, PartialEq)]
pub struct Selection {
    /// The name of the channel. A file that has only one needs none.
    pub channel: Option<String>,
    /// The samples a second of a CSV file that gives no times.
    pub rate: Option<f64>,
    /// The clock in whose cycles time is counted.
    pub clock: Frequency,
}

impl Selection {
    /// Returns the index of the channel among these names. Where a name is a path, its end is enough.
    fn choose(&self, names: &[String]) -> Result<usize> {
        let listed = || {
            let more = if names.len() > CHANNELS_LISTED {
                ", ..."
            } else {
                ""
            };
            names[..names.len().min(CHANNELS_LISTED)].join(", ") + more
        };
        let wanted = match (&self.channel, names.len()) {
            (_, 0) => return Err(Diagnostic::new("it has no channel")),
            (Some(wanted), _) => wanted.trim(),
            (None, 1) => return Ok(0),
            (None, count) => {
                let error = Diagnostic::new(format!("it has {count} channels"));
                return Err(error.help(format!("add `channel`, with one of: {}", listed())));
            }
        };
        let tail = format!(".{wanted}");
        let tests: [&dyn Fn(&str) -> bool; 3] = [
            &|name| name == wanted,
            &|name| name.ends_with(&tail),
            &|name| name.eq_ignore_ascii_case(wanted),
        ];
        let problem = tests.iter().find_map(|test| {
            let mut found = (0..names.len()).filter(|&index| test(&names[index]));
            Some((found.next()?, found.next()))
        });
        let problem = match problem {
            Some((only, None)) => return Ok(only),
            Some(_) => "more than one",
            None => "no",
        };
        Err(
            Diagnostic::new(format!("it has {problem} channel `{wanted}`"))
                .help(format!("its channels are: {}", listed())),
        )
    }
}

impl Recording {
    /// Makes a recording of values that need no conversion.
    pub(crate) fn of_changes(changes: Vec<(f64, Value)>, length: f64) -> Self {
        Self {
            changes,
            length,
            range: None,
            unit: String::new(),
            has_gaps: false,
        }
    }

    /// Parses the contents of a file. It is a VCD if it declares variables as one does, and otherwise CSV.
    pub fn parse(bytes: &[u8], selection: &Selection) -> Result<Self> {
        if bytes.starts_with(b"PK\x03\x04") {
            return Err(Diagnostic::new("it is a ZIP archive, not VCD or CSV").help(
                "save a spreadsheet as CSV; convert a sigrok session with `sigrok-cli -i FILE.sr -O vcd -o FILE.vcd`",
            ));
        }
        let (text, _) = decode(bytes);
        let mut samples = Samples::new(selection.clock);
        match vcd::start_of(&text) {
            Some(start) => vcd::read(&text, start, selection, &mut samples)?,
            None => csv::read(&text, selection, &mut samples)?,
        }
        samples.finish()
    }
}

/// Reads a file, or shares the recording that was read from it before and is still in use.
pub(crate) fn load(path: &Path, selection: &Selection) -> Result<Arc<Recording>> {
    type Version = (PathBuf, Option<(u64, SystemTime)>, Selection);
    static IN_USE: Mutex<Vec<(Version, Weak<Recording>)>> = Mutex::new(Vec::new());

    let stamp = path.metadata().ok();
    let stamp = stamp.and_then(|file| Some((file.len(), file.modified().ok()?)));
    let identity = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let version = (identity, stamp, selection.clone());
    let mut in_use = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
    in_use.retain(|known| known.1.strong_count() > 0);
    let known = in_use.iter().find(|known| known.0 == version);
    if let Some(recording) = known.and_then(|known| known.1.upgrade()) {
        Dependency::Path(path.to_owned()).note();
        return Ok(recording);
    }
    let bytes = files::read(path, "the waveform", MAX_BYTES)?;
    let recording = Recording::parse(&bytes, selection).map(Arc::new);
    let recording =
        recording.map_err(|error| error.within(&format!("cannot play {}", display_path(path))))?;
    in_use.push((version, Arc::downgrade(&recording)));
    Ok(recording)
}

/// Collects the samples of a channel, and keeps those that change its value.
struct Samples {
    recording: Recording,
    hertz: f64,
    /// The first and the latest time in the file, in seconds.
    times: Option<(f64, f64)>,
    /// Whether numbers that are all 0 or 1 stand for low and high.
    may_be_logic: bool,
}

impl Samples {
    fn new(clock: Frequency) -> Self {
        Self {
            recording: Recording::of_changes(Vec::new(), 0.0),
            hertz: clock.hertz().into(),
            times: None,
            may_be_logic: false,
        }
    }

    /// Moves on to a time in the file.
    fn advance(&mut self, seconds: f64) -> Result<()> {
        let (first, latest) = self.times.unwrap_or((seconds, seconds));
        if seconds < latest {
            return Err(Diagnostic::new("the time goes backwards").help("sort the rows by time"));
        }
        if !(..=MAX_SECONDS).contains(&(seconds - first)) {
            let error = Diagnostic::new("the recording is longer than 24 hours");
            return Err(error.help("check the unit of its times"));
        }
        self.times = Some((first, seconds));
        self.recording.length = (seconds - first) * self.hertz;
        Ok(())
    }

    /// Takes the value at the latest time. Of several within one cycle, the last counts.
    fn push(&mut self, value: Value) -> Result<()> {
        let Recording {
            changes, length, ..
        } = &mut self.recording;
        if changes.last().is_some_and(|last| last.1 == value) {
            return Ok(());
        }
        changes.pop_if(|last| last.0.round() == length.round());
        if changes.len() == MAX_CHANGES {
            let limit = grouped(MAX_CHANGES as u64);
            let error = Diagnostic::new(format!("the channel changes more than {limit} times"));
            return Err(error.help("save a shorter stretch, or fewer samples a second"));
        }
        if changes.last().is_none_or(|last| last.1 != value) {
            // The first value stands for the time before it too.
            changes.push((if changes.is_empty() { 0.0 } else { *length }, value));
        }
        Ok(())
    }

    fn finish(self) -> Result<Recording> {
        let mut recording = self.recording;
        let changes = &mut recording.changes;
        if changes.len() < 2 {
            let error = Diagnostic::new("the channel never changes");
            return Err(error.help("check `channel`, and the unit of the times"));
        }
        let numbers = || changes.iter().filter_map(|change| change.1.number());
        let (min, max) = (numbers().reduce(f64::min), numbers().reduce(f64::max));
        let is_bit = |number| number == 0.0 || number == 1.0;
        if self.may_be_logic && recording.unit.is_empty() && numbers().all(is_bit) {
            for (_, value) in changes.iter_mut() {
                *value = match *value {
                    Value::Number(0.0) => Value::Low,
                    Value::Number(_) => Value::High,
                    level => level,
                };
            }
        } else if let Some((min, max)) = min.zip(max) {
            let is_level = |change: &(f64, Value)| matches!(change.1, Value::Low | Value::High);
            if changes.iter().any(is_level) || !(max - min).is_normal() {
                let error =
                    Diagnostic::new("the channel is neither logic levels nor a range of numbers");
                return Err(error.help("write all of its values in one way"));
            }
            recording.range = Some([min, max]);
        }
        recording.has_gaps = changes.iter().any(|change| change.1 == Value::Floating);
        changes.shrink_to_fit();
        Ok(recording)
    }
}
