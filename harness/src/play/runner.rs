//! Keeps the bench in step with the wall clock, and does what the browsers ask.

use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant as WallClock};

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::text::strip_ansi;
use avrig_config::units::millis;
use avrig_config::warning::Warning;
use avrig_config::yaml::Node;
use avrig_engine::bench::Bench;
use avrig_parts::stage::Stage;
use avrig_sim::{Instant, Pin};
use crossbeam_channel::{Receiver, Sender};

use super::frame::{self, LiveFrame};
use super::input_queue::Input;
use super::live_bench::LiveBench;
use super::ports::PortKind;
use super::reload::Reload;
use super::{Request, RunnerHandle, pins, recorder};
use crate::host::{EepromFile, HostPort};
use crate::page::live::{Command, Notice, PinState, Recording, Status, Update};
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
    hello: Arc<str>,
    requests: Receiver<Request>,
    latest: Arc<Mutex<Arc<LiveFrame>>>,
    paused: bool,
    speed: f64,
    /// The pins that pages are sent. Following them takes time, so there are none until a page asks.
    watched_pins: Vec<Pin>,
    notice: Option<Notice>,
    eeprom: Option<EepromFile>,
    /// The thread that makes the latest recording.
    recorder: Option<JoinHandle<()>>,
    warnings_shown: Vec<Warning>,
}

impl Runner {
    /// Makes a runner and the handle for its browsers.
    pub fn new(
        bench: Bench,
        eeprom: Option<EepromFile>,
        host: Option<HostPort>,
    ) -> (Self, RunnerHandle) {
        let (request_sender, requests) = crossbeam_channel::bounded(MAX_REQUESTS);
        let (stage, live) = (Stage::of(&bench.parts), LiveBench::new(bench, host));
        let runner = Self {
            hello: frame::hello(live.bench(), &stage, &live.ports),
            live,
            stage,
            requests,
            latest: Arc::default(),
            paused: false,
            speed: 1.0,
            watched_pins: Vec::new(),
            notice: None,
            eeprom,
            recorder: None,
            warnings_shown: Vec::new(),
        };
        runner.publish();
        let handle = RunnerHandle {
            requests: request_sender,
            latest: Arc::clone(&runner.latest),
        };
        (runner, handle)
    }

    /// Runs the bench, and handles requests and reloads, until the process ends.
    pub fn run(mut self, reloads: &Receiver<Reload>) -> ! {
        let mut last = WallClock::now();
        loop {
            std::thread::sleep(TICK.saturating_sub(last.elapsed()));
            let passed = std::mem::replace(&mut last, WallClock::now())
                .elapsed()
                .min(MAX_TICK);
            let requests: Vec<Request> = self.requests.try_iter().take(MAX_REQUESTS).collect();
            let reload = reloads.try_recv().ok();
            if self.paused && requests.is_empty() && reload.is_none() {
                continue;
            }
            requests
                .into_iter()
                .for_each(|request| self.handle_request(request));
            reload
                .into_iter()
                .for_each(|reload| self.handle_reload(reload));
            let bench = &mut self.live.session.bench;
            bench.record_pins(self.watched_pins.iter().copied().collect());
            if !self.paused {
                let until = bench.now() + bench.clock().span(passed.mul_f64(self.speed));
                self.live.run_to(until);
            }
            self.save_eeprom();
            self.show_warnings();
            self.publish();
        }
    }

    /// Carries out a browser's command. One that names nothing of the rig is dropped, since the page
    /// never sends such.
    fn handle_request(
        &mut self,
        Request {
            client,
            command,
            reply,
        }: Request,
    ) {
        let LiveBench {
            session,
            inputs,
            ports,
            ..
        } = &mut self.live;
        let bench = &session.bench;
        match command {
            Command::Button { name, down } => {
                if let Ok(button) = bench.parts.find(&Node::of_text(&name), "a button") {
                    inputs.press(client, button, down);
                }
            }
            Command::Set { name, value } => inputs.push(Input::Set(name, value)),
            Command::Send { port, text } => {
                if ports.get(port).is_some_and(|port| port.takes_text()) && !text.is_empty() {
                    inputs.push(Input::Send(port, text.into()));
                }
            }
            Command::WatchPins => self.watched_pins = bench.rig.target.header_pins(),
            Command::Pause { paused } => self.paused = paused,
            Command::Speed { factor } => self.speed = factor.clamp(0.001, 10.0),
            Command::Back => self.go_back(),
            Command::Reset => self.restart(Input::Reset),
            Command::CutPower => self.restart(Input::CutPower),
            Command::StartOver => {
                let fresh = bench.fork();
                self.start_over(fresh);
            }
            Command::Record => self.record(reply),
            Command::Dismiss => self.notice = None,
            Command::Leave => inputs.release_all(client, &bench.parts),
        }
    }

    fn handle_reload(&mut self, reload: Reload) {
        match reload {
            Reload::Building(file) => self.inform(format!("{file} has changed. Building…")),
            Reload::Failed(error) => self.complain(&error.note("the last good build runs on")),
            Reload::Unchanged => self.notice = None,
            Reload::Ready(file, bench) => {
                self.start_over(*bench);
                self.stage = Stage::of(&self.live.bench().parts);
                self.hello = frame::hello(self.live.bench(), &self.stage, &self.live.ports);
                (self.watched_pins, self.warnings_shown) = (Vec::new(), Vec::new());
                self.inform(format!(
                    "Reloaded after a change to {file}, and started over."
                ));
            }
        }
    }

    fn inform(&mut self, text: String) {
        terminal::print(&format!("{text}\n"));
        self.notice = Some(Notice {
            text,
            is_error: false,
        });
    }

    fn complain(&mut self, error: &Diagnostic) {
        terminal::print_error(error);
        self.notice = Some(Notice {
            text: strip_ansi(&error.render("error")),
            is_error: true,
        });
    }

    fn go_back(&mut self) {
        self.live
            .rewind(millis(REWIND_MS, self.live.bench().clock()));
        self.paused = true;
        if let Some(text) = self
            .eeprom
            .as_mut()
            .and_then(|file| file.note_rewind(self.live.bench()))
        {
            self.inform(text);
        }
    }

    fn restart(&mut self, how: Input) {
        self.live.inputs.push(how);
        self.paused = false;
    }

    /// Replaces the bench with one that is at power-on.
    fn start_over(&mut self, mut bench: Bench) {
        if let Some(file) = &mut self.eeprom {
            file.load_into(&mut bench);
        }
        (self.live, self.paused) = (LiveBench::new(bench, self.live.host.take()), false);
        self.notice.take_if(|notice| !notice.is_error);
    }

    /// Records a scenario and sends it to `reply`. This runs everything again, so it takes a thread
    /// of its own.
    fn record(&mut self, reply: Sender<String>) {
        let answer = move |made: Result<Recording>| {
            let recording = made.unwrap_or_else(|error| Recording {
                advice: format!("Nothing was recorded: {}.", error.message()),
                ..Recording::default()
            });
            _ = reply.try_send(Update::Recorded { recording }.to_json());
        };
        if self
            .recorder
            .as_ref()
            .is_some_and(|thread| !thread.is_finished())
        {
            return answer(Err(Diagnostic::new("another recording is being made")));
        }
        let (bench, now) = (self.live.bench().fork(), self.live.bench().now());
        let (eeprom, log) = (self.live.eeprom.clone(), self.live.log.clone());
        self.recorder = Some(std::thread::spawn(move || {
            answer(recorder::record(bench, &eeprom, &log, now))
        }));
    }

    fn save_eeprom(&mut self) {
        match self
            .eeprom
            .as_mut()
            .map(|file| file.save(self.live.bench()))
        {
            Some(Ok(Some(text))) => self.inform(text),
            Some(Err(error)) => self.complain(&error),
            _ => {}
        }
    }

    /// Prints the warnings that have not been printed yet.
    fn show_warnings(&mut self) {
        let bench = self.live.bench();
        let unverified = usize::from(!bench.rig.target.device.is_verified());
        if bench.warning_count() + unverified > self.warnings_shown.len() {
            let all = bench.warnings();
            all.iter()
                .filter(|warning| !self.warnings_shown.contains(warning))
                .for_each(terminal::print_warning);
            self.warnings_shown = all;
        }
    }

    /// Makes the bench's present state the latest frame.
    fn publish(&self) {
        let (bench, observed) = (self.live.bench(), &self.live.observed);
        let seconds = |span| bench.clock().duration(span).as_secs_f64();
        let ports = self
            .live
            .ports
            .iter()
            .zip(&observed.transcripts)
            .map(|(port, text)| {
                let is_wired = matches!(port.kind, PortKind::Chip(0) | PortKind::Part(_));
                let is_open = port.takes_text() && bench.is_listening(port.index);
                (text.clone(), is_wired || is_open || !text.is_empty())
            });
        let pins = self.watched_pins.iter().map(|&pin| PinState {
            reading: pins::reading(bench, pin),
            driven: observed
                .settings
                .get(&bench.rig.target.short_name_of(pin))
                .cloned(),
        });
        let faults = frame::modules(&bench.parts).map(|index| bench.parts.fault(index).0);
        let frame = LiveFrame {
            hello: Arc::clone(&self.hello),
            status: Status {
                seconds: seconds(bench.now() - Instant::ZERO),
                latency: self.live.stopwatch.latency.map(seconds),
                paused: self.paused,
                speed: self.speed,
                crash: observed.crash.clone(),
                notice: self.notice.clone(),
            },
            render_states: self.stage.draw(&bench.parts, bench.now()),
            ports: ports.collect(),
            pins: pins.collect(),
            faults: faults.collect(),
        };
        *self.latest.lock().unwrap_or_else(PoisonError::into_inner) = Arc::new(frame);
    }
}
