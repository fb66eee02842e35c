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
        text: String,
    },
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
    /// The browser has gone.
    #[serde(skip)]
    Leave,
}

/// What the page is sent.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "kebab-case")]
pub(crate) enum Update<'a> {
    /// The first message, which describes the rig.
    Hello {
        title: &'a str,
        stage: &'a Stage,
        can_rewind: bool,
    },
    /// The bench at one moment, less what the page already shows.
    Frame {
        seconds: f64,
        latency: Option<f64>,
        paused: bool,
        speed: f64,
        fault: Option<&'a str>,
        changes: FrameDiff<'a>,
        serial: &'a str,
        clears_serial: bool,
    },
    /// The answer to [`Command::Record`].
    Recorded {
        yaml: Option<String>,
        eeprom: Option<String>,
        advice: String,
    },
}

impl Update<'_> {
    /// Encodes it for the WebSocket.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("it holds only strings, numbers and lists")
    }
}
