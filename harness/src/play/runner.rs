//! Keeps the bench in step with the wall clock, and does what the browsers ask.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant as WallClock};

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::text::display_path;
use avrig_config::units::millis;
use avrig_config::warning::Warning;
use avrig_config::yaml::Node;
use avrig_engine::bench::Bench;
use avrig_engine::write;
use avrig_parts::builtin::Button;
use avrig_parts::stage::Stage;
use avrig_sim::{Instant, Span};
use crossbeam_channel::{Receiver, Sender};

use super::live_bench::{LiveBench, PendingInput};
use super::{LiveFrame, Request, RunnerHandle, recorder};
use crate::host::{EepromFile, HostPort};
use crate::page::live::{Command, Update};
use crate::report::terminal;

const TICK: Duration = Duration::from_millis(10);
/// The most real time that one tick makes up for, so that the bench does not race after the host
/// has stalled.
const MAX_TICK: Duration = Duration::from_millis(50);
const MAX_REQUESTS: usize = 256;
const REWIND_MS: u64 = 1000;

/// The owner of the live bench, which runs it in real time and publishes its frames.
pub(crate) struct Runner {
    live: LiveBench,
    stage: Stage,
    requests: Receiver<Request>,
    latest: Arc<Mutex<Arc<LiveFrame>>>,
    paused: bool,
    speed: f64,
    eeprom: Option<EepromFile>,
    is_recording: Arc<AtomicBool>,
    warnings_shown: Vec<Warning>,
}

impl Runner {
    /// Makes a runner and the handle for its browsers.
    pub fn new(
        bench: Bench,
        eeprom: Option<EepromFile>,
        port: Option<HostPort>,
    ) -> (Self, RunnerHandle) {
        let (stage, (request_sender, requests)) = (
            Stage::of(&bench.parts),
            crossbeam_channel::bounded(MAX_REQUESTS),
        );
        let title = format!(
            "{} · {}",
            bench.rig.target.name,
            display_path(&bench.rig.path)
        );
        let hello = Update::Hello {
            title: &title,
            stage: &stage,
            can_rewind: bench.rig.target.device.can_be_saved(),
        }
        .to_json();
        let mut runner = Self {
            eeprom,
            live: LiveBench::new(bench),
            stage,
            requests,
            latest: Arc::default(),
            paused: false,
            speed: 1.0,
            is_recording: Arc::default(),
            warnings_shown: Vec::new(),
        };
        runner.live.port = port;
        runner.publish();
        let handle = RunnerHandle {
            requests: request_sender,
            latest: Arc::clone(&runner.latest),
            hello,
        };
        (runner, handle)
    }

    /// Runs the bench and handles requests until the process ends.
    pub fn run(mut self) -> ! {
        let mut last = WallClock::now();
        loop {
            std::thread::sleep(TICK.saturating_sub(last.elapsed()));
            let passed = std::mem::replace(&mut last, WallClock::now())
                .elapsed()
                .min(MAX_TICK);
            let requests: Vec<Request> = self.requests.try_iter().take(MAX_REQUESTS).collect();
            let has_changed = !self.paused || !requests.is_empty();
            requests
                .into_iter()
                .for_each(|request| self.handle_request(request));
            if !self.paused {
                self.live.run_to(
                    self.live.bench.now()
                        + self.live.bench.clock().span(passed.mul_f64(self.speed)),
                );
            }
            if has_changed {
                self.save_eeprom();
                self.show_warnings();
                self.publish();
            }
        }
    }

    /// Carries out a browser's command. One that names no part of the rig is dropped, since the
    /// page never sends such.
    fn handle_request(
        &mut self,
        Request {
            client,
            command,
            reply,
        }: Request,
    ) {
        let parts = &self.live.bench.parts;
        match command {
            Command::Button { name, down } => {
                if let Ok(button) = parts.find::<Button>(&Node::of_text(&name), "a button") {
                    self.live.buttons.press(client, button, down);
                }
            }
            Command::Set { name, value } => {
                if let Some(Ok(setting)) =
                    parts.read_setting(&Node::of_text(&name), &Node::of_text(&value))
                {
                    let step = Node::of_entries([("set", write::step([(&name, &value)]))]);
                    self.live.queue(PendingInput::Set(setting, step));
                }
            }
            Command::Send { text } => self.live.queue(PendingInput::Send(text.into())),
            Command::Pause { paused } => self.paused = paused,
            Command::Speed { factor } => self.speed = factor.clamp(0.001, 10.0),
            Command::Back => {
                self.live.rewind(millis(REWIND_MS, self.live.bench.clock()));
                self.paused = true;
            }
            Command::Reset | Command::CutPower => {
                self.live.queue(if matches!(command, Command::Reset) {
                    PendingInput::Reset
                } else {
                    PendingInput::CutPower
                });
                self.paused = false;
            }
            Command::StartOver => {
                let mut bench = self.live.bench.fork();
                if let Some(file) = &self.eeprom {
                    bench.load_eeprom(&file.saved);
                }
                let port = self.live.port.take();
                (self.live, self.paused) = (LiveBench::new(bench), false);
                self.live.port = port;
            }
            Command::Record => self.record(reply),
            Command::Leave => self.live.buttons.release_all(client),
        }
    }

    /// Records a scenario and sends it to `reply`. This runs everything again, so it takes a thread
    /// of its own.
    fn record(&self, reply: Sender<String>) {
        let message = |made: Result<recorder::RecordedScenario>| {
            let (yaml, eeprom, advice) = match made {
                Ok(made) => (Some(made.yaml), made.eeprom, made.advice),
                Err(error) => (
                    None,
                    None,
                    format!("Nothing was recorded: {}.", error.message()),
                ),
            };
            Update::Recorded {
                yaml,
                eeprom,
                advice,
            }
            .to_json()
        };
        if self.is_recording.swap(true, SeqCst) {
            return drop(reply.try_send(message(Err(Diagnostic::new(
                "another recording is being made",
            )))));
        }
        let (live, is_recording) = (&self.live, Arc::clone(&self.is_recording));
        let (bench, eeprom, event_log) = (
            live.bench.fork(),
            live.eeprom.clone(),
            live.event_log.clone(),
        );
        let end = live.bench.now() - Span(live.observed.fault.is_some().into());
        std::thread::spawn(move || {
            let made = recorder::record(bench, &eeprom, &event_log, end);
            is_recording.store(false, SeqCst);
            _ = reply.try_send(message(made));
        });
    }

    /// Writes the EEPROM to its file if it has changed.
    fn save_eeprom(&mut self) {
        if let Some(file) = &mut self.eeprom {
            _ = file
                .save(&self.live.bench)
                .inspect_err(terminal::print_as_warning);
        }
    }

    /// Prints the warnings that have not been printed yet.
    fn show_warnings(&mut self) {
        let unverified = usize::from(!self.live.bench.rig.target.device.is_verified());
        if self.live.bench.warning_count() + unverified > self.warnings_shown.len() {
            let all = self.live.bench.warnings();
            all.iter()
                .filter(|warning| !self.warnings_shown.contains(warning))
                .for_each(terminal::print_warning);
            self.warnings_shown = all;
        }
    }

    /// Makes the bench's present state the latest frame.
    fn publish(&self) {
        let (bench, observed) = (&self.live.bench, &self.live.observed);
        let seconds = |span| bench.clock().duration(span).as_secs_f64();
        let frame = LiveFrame {
            seconds: seconds(bench.now() - Instant::ZERO),
            latency: observed.latency.map(seconds),
            paused: self.paused,
            speed: self.speed,
            fault: observed.fault.clone(),
            render_states: self.stage.draw(&bench.parts, bench.now()),
            serial: Arc::clone(&observed.serial),
        };
        *self.latest.lock().unwrap_or_else(PoisonError::into_inner) = Arc::new(frame);
    }
}
