//! A server for avr-gdb, on loopback only. While the chip is halted, emulated time stands still, so
//! a scenario's verdict does not depend on how long anyone looks.
//!
//! The protocol runs on a thread of its own, and sends requests to the bench's thread.

mod stub;

use std::collections::BTreeSet;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::ops::Range;
use std::thread::JoinHandle;

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_engine::bench::Debugger;
use avrig_sim::{Chip, DATA_SPACE, FaultKind, Instant, Observer};
use crossbeam_channel::{Receiver, Sender};
use gdbstub::common::Signal;
use gdbstub::stub::SingleThreadStopReason;
use gdbstub::target::ext::breakpoints::WatchKind;

/// The debugger's side on the bench's thread, which runs the chip as the requests say.
pub(crate) struct GdbServer {
    requests: Receiver<Request>,
    stops: Sender<StopReason>,
    /// The thread that speaks the remote protocol.
    protocol: JoinHandle<()>,
    mode: Mode,
    traps: Traps,
    has_shown_fault: bool,
}

type StopReason = SingleThreadStopReason<u32>;

/// The breakpoints and watchpoints that the debugger has set.
#[derive(Default)]
struct Traps {
    breakpoints: BTreeSet<u32>,
    watchpoints: Vec<(Range<u32>, WatchKind)>,
}

/// A function that the protocol's thread has the bench's thread call on the chip.
type ChipCallback = Box<dyn FnOnce(&mut Chip, &mut Traps) + Send>;

/// A message from the protocol's thread to the bench's.
enum Request {
    Call(ChipCallback),
    Continue,
    Step,
    Halt,
    Kill,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Halted,
    Running,
    /// Executing one instruction. If an interrupt comes first, this holds the stack pointer from
    /// before it, and the handler runs until the stack is back there.
    Stepping(Option<u16>),
    Detached,
}

impl GdbServer {
    /// Listens on `port`, passes the address to `announce`, and waits for the debugger to connect.
    /// Port 0 is any free one.
    pub fn listen(port: u16, announce: fn(SocketAddr)) -> Result<Box<dyn Debugger>> {
        let refuse = |error| {
            Diagnostic::new(format!("cannot listen on port {port}: {error}"))
                .help("choose another, or 0 for any free one")
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(refuse)?;
        let address = listener.local_addr().map_err(refuse)?;
        announce(address);
        let (connection, _) = listener.accept().map_err(refuse)?;
        let ((request_sender, requests), (stops, stop_receiver)) = (
            crossbeam_channel::unbounded(),
            crossbeam_channel::unbounded(),
        );
        let protocol =
            std::thread::spawn(move || stub::serve(connection, request_sender, stop_receiver));
        Ok(Box::new(Self {
            requests,
            stops,
            protocol,
            mode: Mode::Halted,
            traps: Traps::default(),
            has_shown_fault: false,
        }))
    }

    fn halt(&mut self, reason: StopReason) {
        self.mode = Mode::Halted;
        _ = self.stops.send(reason);
    }

    /// Carries out the requests that are waiting. While the chip is halted, it blocks for more.
    fn handle_requests(&mut self, chip: &mut Chip) {
        while self.mode == Mode::Halted
            || (self.mode != Mode::Detached
                && (!self.requests.is_empty() || self.protocol.is_finished()))
        {
            match self.requests.recv() {
                Ok(Request::Call(callback)) => callback(chip, &mut self.traps),
                Ok(Request::Continue) => self.mode = Mode::Running,
                Ok(Request::Step) => self.mode = Mode::Stepping(None),
                Ok(Request::Halt) if self.mode == Mode::Halted => {}
                Ok(Request::Halt) => self.halt(StopReason::Signal(Signal::SIGINT)),
                Ok(Request::Kill) => chip.stop(),
                Err(_) => self.mode = Mode::Detached,
            }
        }
    }

    /// Runs the chip for one instruction or event, and returns the reason to stop there, if any.
    fn step(
        &mut self,
        chip: &mut Chip,
        deadline: Instant,
        observer: Option<&mut (dyn Observer + '_)>,
    ) -> Option<StopReason> {
        let (executes, stack, pc) = (chip.is_executing(), chip.stack_pointer(), chip.pc());
        let access = chip.next_access().filter(|_| executes);
        // A jump to itself would otherwise take all the time to the deadline in one step.
        let is_watched = self.mode == Mode::Stepping(None) || self.traps.breakpoints.contains(&pc);
        chip.step(
            if executes && is_watched {
                Instant(chip.now().0 + 1)
            } else {
                deadline
            },
            observer,
        );

        let watchpoint = access.and_then(|access| {
            let addr = DATA_SPACE + u32::from(access.address);
            let ignored = if access.is_store {
                WatchKind::Read
            } else {
                WatchKind::Write
            };
            let &(_, kind) = self
                .traps
                .watchpoints
                .iter()
                .find(|(range, kind)| range.contains(&addr) && *kind != ignored)?;
            Some(StopReason::Watch {
                tid: (),
                kind,
                addr,
            })
        });
        let has_moved = executes || chip.pc() != pc;
        let breakpoint = (has_moved && self.traps.breakpoints.contains(&chip.pc()))
            .then_some(StopReason::SwBreak(()));
        match self.mode {
            Mode::Stepping(None) if executes => return watchpoint.or(Some(StopReason::DoneStep)),
            Mode::Stepping(None) if has_moved => self.mode = Mode::Stepping(Some(stack)),
            Mode::Stepping(Some(interrupted)) if chip.stack_pointer() >= interrupted => {
                self.mode = Mode::Stepping(None);
                return watchpoint;
            }
            _ => {}
        }
        watchpoint.or(breakpoint)
    }
}

impl Debugger for GdbServer {
    fn run(&mut self, chip: &mut Chip, deadline: Instant, mut observer: Option<&mut dyn Observer>) {
        loop {
            self.handle_requests(chip);
            if self.mode == Mode::Detached {
                return chip.run_observed(deadline, observer);
            }
            if let Some(fault) = chip.fault().filter(|_| !self.has_shown_fault) {
                let signal = if matches!(fault.kind, FaultKind::Panic | FaultKind::Abort) {
                    Signal::SIGABRT
                } else {
                    Signal::SIGSEGV
                };
                self.has_shown_fault = true;
                self.halt(StopReason::Signal(signal));
            } else if !chip.is_ready(deadline) {
                return;
            } else if let Some(reason) = self.step(chip, deadline, observer.as_deref_mut()) {
                self.halt(reason);
            }
        }
    }

    fn finish(self: Box<Self>, status: u8) {
        _ = self.stops.send(StopReason::Exited(status));
        drop(self.requests);
        _ = self.protocol.join();
    }
}
