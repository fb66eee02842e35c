//! `avrig play`: a bench in real time, and the page that shows it.
//!
//! One thread, the [`Runner`], runs the bench and never waits for a browser. Each browser has a
//! thread of its own, which passes on its commands and sends it the latest frame, skipping those
//! that it is too slow for.

mod access;
mod button_queue;
mod client;
mod event_log;
mod live_bench;
mod recorder;
mod runner;
mod server;

use std::sync::{Arc, Mutex};

use avrig_parts::stage::RenderState;
use crossbeam_channel::Sender;

pub(crate) use self::access::AccessControl;
pub(crate) use self::runner::Runner;
pub(crate) use self::server::serve;
use crate::page::live::Command;

/// A browser's command, on its way to the [`Runner`].
struct Request {
    client: u64,
    command: Command,
    /// The channel for a message to that browser alone.
    reply: Sender<String>,
}

/// What the page shows of the bench at one moment.
#[derive(Default)]
struct LiveFrame {
    seconds: f64,
    latency: Option<f64>,
    paused: bool,
    speed: f64,
    fault: Option<String>,
    render_states: Vec<RenderState>,
    /// The latest text that the serial port has sent.
    serial: Arc<str>,
}

/// The means by which the browsers' threads send the [`Runner`] requests and read its latest frame.
pub(crate) struct RunnerHandle {
    requests: Sender<Request>,
    latest: Arc<Mutex<Arc<LiveFrame>>>,
    /// The first message to each browser, as JSON.
    hello: String,
}
