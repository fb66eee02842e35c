//! `avrig play`: a bench in real time, and the page that shows it.
//!
//! One thread, the [`Runner`], runs the bench and never waits for a browser. Each browser has a
//! thread of its own, which passes on its commands and sends it the latest frame, skipping those
//! that it is too slow for. Another thread rebuilds the firmware when its source changes.

mod access;
mod client;
mod frame;
mod input_log;
mod input_queue;
mod live_bench;
mod pins;
mod ports;
mod recorder;
mod reload;
mod runner;
mod server;
mod stopwatch;
mod transcript;

use std::sync::{Arc, Mutex};

use crossbeam_channel::Sender;

pub(crate) use self::access::AccessControl;
use self::frame::LiveFrame;
pub(crate) use self::reload::Loader;
pub(crate) use self::runner::Runner;
pub(crate) use self::server::serve;
use crate::page::live::Command;

/// The length of a slice of time. Inputs happen, and outputs are looked at, where one begins.
const SLICE_MS: u64 = 10;
/// How far behind the chip the outputs are looked at. By then an LED's colour is certain.
const OBSERVATION_DELAY_MS: u64 = 30;
/// How far back the history of signals must reach for that.
const HISTORY_MS: u64 = 2 * OBSERVATION_DELAY_MS + SLICE_MS;

/// A browser's command, on its way to the [`Runner`].
struct Request {
    client: u64,
    command: Command,
    /// The channel for a message to that browser alone.
    reply: Sender<String>,
}

/// The means by which the browsers' threads send the [`Runner`] requests and read its latest frame.
pub(crate) struct RunnerHandle {
    requests: Sender<Request>,
    latest: Arc<Mutex<Arc<LiveFrame>>>,
}
