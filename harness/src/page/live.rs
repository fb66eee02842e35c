//! The messages between `avrig play` and its page. Times are in seconds.

use avrig_parts::stage::{FrameDiff, Stage};
use serde::{Deserialize, Serialize};

/// What a page can ask for.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "kebab-case")]
pub(crate) enum Command {
    Button {
        name: String,
        down: bool,
    },
    Set {
        name: String,
        value: String,
    },
    Send {
        /// The port's place in the first message.
        #[serde(default)]
        port: usize,
        text: String,
    },
    /// Asks for the pins' states in the frames to come.
    WatchPins,
    Pause {
        paused: bool,
    },
    Speed {
        factor: f64,
    },
    Back,
    Reset,
    CutPower,
    StartOver,
    Record,
    /// Puts the notice away.
    Dismiss,
    /// The browser has gone.
    #[serde(skip)]
    Leave,
}

/// What the page is sent.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "kebab-case")]
pub(crate) enum Update<'a> {
    /// The description of the rig, which comes first and after each reload.
    Hello {
        title: String,
        help: Option<&'a str>,
        stage: &'a Stage,
        ports: Vec<PortName<'a>>,
        pins: Vec<PinName<'a>>,
        /// The supply.
        volts: f64,
        modules: Vec<Module<'a>>,
        can_rewind: bool,
    },
    /// The bench at one moment, less what the page already shows. Its lists follow those of `hello`.
    Frame {
        status: &'a Status,
        changes: FrameDiff<'a>,
        ports: Vec<PortText<'a>>,
        pins: Option<&'a Vec<PinState>>,
        faults: Option<&'a Vec<&'a str>>,
    },
    /// A sign of life, which comes each second.
    Alive,
    /// The answer to [`Command::Record`].
    Recorded { recording: Recording },
}

impl Update<'_> {
    /// Encodes it for the WebSocket.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("it holds only strings, numbers and lists")
    }
}

/// How the run stands.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Status {
    pub seconds: f64,
    /// The time from the last input to its answer.
    pub latency: Option<f64>,
    pub paused: bool,
    pub speed: f64,
    /// The explanation of the crash, if the chip has crashed.
    pub crash: Option<String>,
    pub notice: Option<Notice>,
}

/// News of a build or of the EEPROM's file.
#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Notice {
    pub text: String,
    pub is_error: bool,
}

/// A stream of text, under its name in scenarios.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct PortName<'a> {
    pub name: &'a str,
    pub takes_text: bool,
}

/// What is new on one port.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct PortText<'a> {
    /// Whether it is worth showing.
    pub is_used: bool,
    /// Whether the pieces replace the text so far.
    pub clears: bool,
    pub pieces: Vec<&'a Piece>,
}

/// Some text on a port.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Piece {
    pub speaker: Speaker,
    pub text: String,
}

/// Where text on a port came from.
#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Speaker {
    Firmware,
    Person,
    Avrig,
}

/// A pin, with the parts that are wired to it.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct PinName<'a> {
    pub name: String,
    /// Its name on the chip, as in `PB5`.
    pub port: String,
    pub parts: Vec<&'a str>,
}

/// What a pin carries, and what it has been set to.
#[derive(PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct PinState {
    pub reading: String,
    pub driven: Option<String>,
}

/// A part, with the faults that it can be given.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Module<'a> {
    pub name: &'a str,
    pub faults: Vec<&'a str>,
}

/// The files of a recorded scenario, and advice for the person who saves them.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Recording {
    pub yaml: Option<String>,
    /// The EEPROM's contents at power-on as Intel HEX, unless it was blank.
    pub eeprom: Option<String>,
    pub advice: String,
}
