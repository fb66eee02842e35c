//! Measures how long a run takes, on the host and in cycles. It stops the run at its limits, and
//! shows its progress.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{self, Duration};

use avrig_config::diagnostic::Diagnostic;
use avrig_config::units::decimal;
use avrig_sim::{Frequency, Span};

use super::{Session, StepResult};
use crate::bench::StepLimits;
use crate::progress::Progress;
use crate::verdict::FailureKind;

/// The most cycles between two checks of the limits.
const SLICE: Span = Span(1 << 22);
/// The most events between two checks of the limits.
const EVENTS_PER_CHECK: u32 = 1 << 14;

/// The bounds on one run of a scenario, with all its searches. By default there are none.
#[derive(Clone, Copy, Default)]
pub struct Limits {
    /// The longest time on the host.
    pub host_time: Option<Duration>,
    /// The most cycles, summed over the session and its workers.
    pub cycles: Option<Span>,
    /// Whether only the verdict is wanted. The run then ends at its first failure, which it neither
    /// shrinks nor explains, and it touches no file.
    pub verdict_only: bool,
}

/// The account of one run's time. A clone adds to the same account, and has the same limits.
pub struct Meter {
    account: Arc<Account>,
    /// The cycles that are not in the account yet.
    cycles: u64,
    /// The events since the last check.
    events: u32,
}

struct Account {
    limits: Limits,
    began: time::Instant,
    cycles: AtomicU64,
    progress: Progress,
}

impl Account {
    fn check_host_time(&self) -> Result<(), Diagnostic> {
        let Some(limit) = self
            .limits
            .host_time
            .filter(|&limit| self.began.elapsed() > limit)
        else {
            return Ok(());
        };
        let error = Diagnostic::new(format!(
            "this scenario took more than its time limit of {} s on the host",
            decimal(limit.as_secs_f64(), 6)
        ));
        Err(error.help("shorten it, or raise --time-limit"))
    }
}

impl Meter {
    /// Starts the clock. With a `title`, a long run shows its progress on a terminal.
    pub fn start(limits: Limits, title: Option<String>) -> Self {
        Self::of(Arc::new(Account {
            limits,
            began: time::Instant::now(),
            cycles: AtomicU64::new(0),
            progress: Progress::spinner(title),
        }))
    }

    /// Makes the meter of a further run, such as a control run, of which only the verdict is wanted.
    /// It has the same deadline on the host, but its cycles are not the scenario's.
    pub fn for_verdict_only(&self) -> Self {
        Self::of(Arc::new(Account {
            limits: Limits {
                cycles: None,
                verdict_only: true,
                ..self.account.limits
            },
            began: self.account.began,
            cycles: AtomicU64::new(0),
            progress: Progress::spinner(None),
        }))
    }

    fn of(account: Arc<Account>) -> Self {
        Self {
            account,
            cycles: 0,
            events: 0,
        }
    }

    /// Returns the cycles that have been emulated. It is exact once the sessions are dropped.
    pub fn total(&self) -> Span {
        Span(self.account.cycles.load(Relaxed) + self.cycles)
    }

    /// Returns [`Limits::verdict_only`].
    pub fn is_verdict_only(&self) -> bool {
        self.account.limits.verdict_only
    }

    pub(super) fn add_cycles(&mut self, span: Span) {
        self.cycles += span.0;
    }

    #[inline]
    fn is_due(&self) -> bool {
        self.cycles >= SLICE.0 || self.events >= EVENTS_PER_CHECK
    }

    /// Brings the account and the display up to date, and fails if a limit is passed. From then on
    /// a check is always due.
    #[cold]
    fn check(&mut self, clock: Frequency) -> Result<(), Diagnostic> {
        let account = &*self.account;
        account
            .cycles
            .fetch_add(std::mem::take(&mut self.cycles), Relaxed);
        let total = self.total();
        let emulated = || format!("{:.1} s emulated", clock.duration(total).as_secs_f64());
        account.progress.tick_with(emulated);

        self.events = EVENTS_PER_CHECK;
        account.check_host_time()?;
        if account.limits.cycles.is_some_and(|limit| total > limit) {
            return Err(Diagnostic::new("this scenario used up its cycles"));
        }
        self.events = 0;
        Ok(())
    }
}

impl Default for Meter {
    fn default() -> Self {
        Self::start(Limits::default(), None)
    }
}

impl Clone for Meter {
    fn clone(&self) -> Self {
        Self::of(Arc::clone(&self.account))
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.account.cycles.fetch_add(self.cycles, Relaxed);
    }
}

impl Session {
    /// Fails if the time on the host is up. A run ends with this, since the limit may have stopped
    /// only a control run.
    pub(crate) fn check_host_time(&self) -> StepResult {
        let checked = self.meter.account.check_host_time();
        checked.map_err(|error| self.failure_now(FailureKind::TimeLimit, error))
    }

    /// Runs the bench to its next event or to `limit`, unless the meter stops it first.
    ///
    /// A long quiet stretch is run in slices. The caller never sees the end of one, so slices change
    /// no result.
    #[inline]
    pub(super) fn step_metered(&mut self, limits: StepLimits) -> StepResult {
        loop {
            if self.meter.is_due() {
                let checked = self.meter.check(self.bench.clock());
                checked.map_err(|error| self.failure_now(FailureKind::TimeLimit, error))?;
            }
            let began = self.bench.now();
            let slice_end = began + SLICE;
            let is_last = limits.limit <= slice_end || self.bench.next_wake() <= slice_end;
            self.bench
                .step_until(&StepLimits {
                    limit: limits.limit.min(slice_end),
                    chip_limit: limits.chip_limit.min(slice_end),
                    ..limits
                })
                .map_err(|fault| self.fault_failure(&fault))?;
            self.meter.add_cycles(self.bench.now() - began);
            self.meter.events += 1;
            if is_last || self.bench.now() < slice_end || self.bench.has_just_acted() {
                return Ok(());
            }
        }
    }
}
