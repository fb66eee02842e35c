//! Runs a bench with its serial port tied to the host, until the firmware ends or is judged.

use std::io::{self, Write};
use std::time::{Duration, Instant as WallClock};

use avrig_config::diagnostic::Diagnostic;
use avrig_config::units;
use avrig_config::warning::Warning;
use avrig_engine::bench::{Bench, backtrace};
use avrig_sim::{Instant, Span};

use super::stdin::{Input, Wait};
use crate::host::{EepromFile, HostPort, Pace};
use crate::judge::Judge;
use crate::report::terminal;

/// The emulated time between two checks for input and warnings.
const SLICE_MS: u64 = 1;
/// The time that the chip runs on after `exit`. The transmitter then still holds up to two frames,
/// which at 110 baud take less than this.
const DRAIN_MS: u64 = 250;
/// The real time between two savings of the EEPROM, which a run that is killed can lose.
const SAVE_INTERVAL: Duration = Duration::from_millis(100);

/// The reason why a run has ended.
pub(super) enum Ending {
    Exited(i16),
    Faulted(Diagnostic),
    TimedOut,
    /// Nothing can happen any more, and there is no time-out to wait for.
    Halted,
    /// The serial text has decided the verdict.
    Judged,
    OutputFailed(io::Error),
    EepromFailed(Diagnostic),
}

/// A bench, and all that the command line has tied it to.
pub(super) struct Runner {
    pub bench: Bench,
    pub deadline: Instant,
    /// The device that stands in for standard input and output.
    pub port: Option<HostPort>,
    pub pace: Option<Pace>,
    pub eeprom: Option<EepromFile>,
    pub judge: Option<Judge>,
}

impl Runner {
    /// Runs the bench to its ending, and prints each new warning.
    pub fn run(&mut self) -> Ending {
        let (mut input, mut warnings) = (Input::default(), WarningReporter::default());
        let mut last_save = WallClock::now();
        loop {
            // At rest, the run may wait for input until it is killed.
            if let Some(file) = &mut self.eeprom
                && (self.bench.is_at_rest() || last_save.elapsed() >= SAVE_INTERVAL)
            {
                last_save = WallClock::now();
                if let Err(error) = file.save(&self.bench) {
                    return Ending::EepromFailed(error);
                }
            }
            let ending = self.run_slice(&mut input).err();
            warnings.report_new(&self.bench, terminal::print_warning);
            match ending {
                Some(Ending::Exited(status)) => return self.drain_after_exit(status),
                Some(ending) => return ending,
                None => {}
            }
        }
    }

    /// Sends the firmware one byte, or else lets a little time pass. An ending is the error.
    fn run_slice(&mut self, input: &mut Input) -> Result<(), Ending> {
        if let Some(pace) = &mut self.pace {
            pace.wait_for(&self.bench);
        }
        let console = usize::from(self.bench.rig.target.console());
        let bench = &mut self.bench;
        let is_stuck = self.port.is_none()
            && bench.is_at_rest()
            && !self.judge.as_ref().is_some_and(Judge::is_waiting);
        let is_endless = self.deadline == Instant::NEVER;
        let byte = match &mut self.port {
            Some(port) => {
                if port.poll(bench) {
                    bench.reset();
                }
                port.read(bench, 1).pop()
            }
            None if !bench.is_open(console) => None,
            None if is_stuck && is_endless => input.next(Wait::Forever),
            None if self.pace.is_some() => input.next(Wait::Never),
            None => input.next(Wait::Briefly),
        };
        if let Some(byte) = byte {
            for (span, event) in self.bench.plan_frame(console, byte.into()) {
                self.advance_by(span)?;
                self.bench.apply_serial(event);
            }
            return Ok(());
        }
        let slice = units::millis(SLICE_MS, self.bench.clock());
        match is_stuck {
            true if is_endless => Err(Ending::Halted),
            true if self.pace.is_none() => self.advance_by(self.deadline - self.bench.now()),
            _ => self.advance_by(slice),
        }
    }

    /// Lets time pass, unless the deadline or the verdict comes first.
    fn advance_by(&mut self, span: Span) -> Result<(), Ending> {
        self.advance_to(self.deadline.min(self.bench.now() + span))?;
        let (now, last_reset) = (self.bench.now(), self.bench.last_reset());
        match self
            .judge
            .as_mut()
            .map(|judge| judge.is_done(now, last_reset))
        {
            Some(true) => Err(Ending::Judged),
            _ if now >= self.deadline => Err(Ending::TimedOut),
            _ => Ok(()),
        }
    }

    /// Runs the bench to `until` and passes its serial output on.
    fn advance_to(&mut self, until: Instant) -> Result<(), Ending> {
        while self.bench.now() < until {
            let stepped = self.bench.step(until, self.bench.now());
            self.pass_on_serial().map_err(Ending::OutputFailed)?;
            let bench = &mut self.bench;
            stepped.map_err(|fault| Ending::Faulted(backtrace::explain_fault(bench, &fault)))?;
            while let Some(reset) = bench.pending_resets.pop_front() {
                let diagnostic = backtrace::explain_reset(bench, &reset);
                // Programs on the host restart a board through its watchdog, and expect it back.
                match self.port.is_some() && self.judge.is_none() {
                    true => terminal::print_as_warning(&diagnostic),
                    false => return Err(Ending::Faulted(diagnostic)),
                }
            }
            if let Some((_, status)) = bench.exit.take() {
                return Err(Ending::Exited(status));
            }
        }
        Ok(())
    }

    /// Lets the transmitter send its last bytes. The program is over, so a watchdog reset meanwhile is
    /// no fault.
    fn drain_after_exit(&mut self, status: i16) -> Ending {
        let wait = units::millis(DRAIN_MS, self.bench.clock());
        match self.advance_to(self.bench.now() + wait) {
            Err(ending @ Ending::OutputFailed(_)) => ending,
            _ => Ending::Exited(status),
        }
    }

    fn pass_on_serial(&mut self) -> io::Result<()> {
        let (now, console) = (self.bench.now(), self.bench.rig.target.console());
        let log = &mut self.bench.serial[usize::from(console)];
        let mut bytes = log.unread_at(Instant::NEVER);
        if bytes.is_empty() {
            return Ok(());
        }
        log.discard();
        if let Some(judge) = &mut self.judge {
            bytes.truncate(judge.read(now, &bytes));
        }
        if let Some(port) = &mut self.port {
            port.write(&self.bench, &bytes);
            return Ok(());
        }
        let mut output = io::stdout().lock();
        output.write_all(&bytes)?;
        output.flush()
    }
}

/// The warnings that have been reported, so that each is reported once.
#[derive(Default)]
struct WarningReporter {
    count: Option<usize>,
    reported: Vec<Warning>,
}

impl WarningReporter {
    fn report_new(&mut self, bench: &Bench, warn: impl Fn(&Warning)) {
        let count = Some(bench.warning_count());
        if std::mem::replace(&mut self.count, count) != count {
            let all = bench.warnings();
            all.iter()
                .filter(|warning| !self.reported.contains(warning))
                .for_each(warn);
            self.reported = all;
        }
    }
}
