//! Judges a firmware by its serial text: by the report of its unit tests, or by patterns.

mod frameworks;
mod test_log;

use avrig_config::diagnostic::Diagnostic;
use avrig_config::text::{printable, strip_ansi};
use avrig_config::units::millis;
use avrig_sim::{Frequency, Instant};
use regex_lite::Regex;

pub(crate) use self::frameworks::TestStatus;
pub(crate) use self::test_log::{TestLog, UnitTest};

/// The length at which a line is judged as if it had ended.
const MAX_LINE_BYTES: usize = 4096;
/// The silence after which a line with no end, such as a prompt, is matched as it stands.
const PROMPT_MS: u64 = 250;
/// The time after a summary in which another suite can begin.
const NEXT_SUITE_MS: u64 = 1000;

/// Reads the value of `--pass-on` or `--fail-on`.
pub(crate) fn read_pattern(text: &str) -> Result<Regex, String> {
    match Regex::new(text) {
        Ok(pattern) if pattern.is_match("") => {
            Err("it matches where nothing is printed; make it ask for some text".to_owned())
        }
        pattern => pattern.map_err(|error| error.to_string()),
    }
}

/// Why a firmware has not passed.
pub(crate) enum Failure {
    /// Unit tests failed, and the log has each of them.
    Tests(Diagnostic),
    /// Anything else, which no single test stands for.
    Run(Diagnostic),
}

/// Reads a firmware's serial text as it comes, and tells when the verdict is certain.
pub(crate) struct Judge {
    clock: Frequency,
    pass_on: Vec<Regex>,
    fail_on: Vec<Regex>,
    /// The unit tests, if the verdict is theirs.
    pub log: Option<TestLog>,
    line: Vec<u8>,
    /// When the last byte of `line` came, unless it has been matched since.
    last_byte: Option<Instant>,
    has_passed: bool,
    failure: Option<Diagnostic>,
}

impl Judge {
    /// Makes a judge, or none if there is nothing to judge by.
    pub fn new(
        reads_tests: bool,
        pass_on: &[Regex],
        fail_on: &[Regex],
        clock: Frequency,
    ) -> Option<Self> {
        (reads_tests || !pass_on.is_empty() || !fail_on.is_empty()).then(|| Self {
            clock,
            pass_on: pass_on.to_vec(),
            fail_on: fail_on.to_vec(),
            log: reads_tests.then(TestLog::default),
            line: Vec::new(),
            last_byte: None,
            has_passed: false,
            failure: None,
        })
    }

    /// Returns whether a pass needs something to be printed. If not, the judge can only fail a run.
    pub fn awaits_text(&self) -> bool {
        self.log.is_some() || !self.pass_on.is_empty()
    }

    /// Returns whether the mere passing of time could decide the verdict.
    pub fn is_waiting(&self) -> bool {
        self.last_byte.is_some() || self.log.as_ref().is_some_and(|log| log.ended.is_some())
    }

    /// Takes bytes that the firmware had sent by `at`, and returns how many of them belong to the run.
    /// It is over at the end of a line that a pattern matches.
    pub fn read(&mut self, at: Instant, bytes: &[u8]) -> usize {
        for (index, &byte) in bytes.iter().enumerate() {
            let is_line_end = byte == b'\n' || byte == b'\r';
            if is_line_end || self.line.len() == MAX_LINE_BYTES {
                self.end_line(at);
            }
            if is_line_end {
                continue;
            }
            if self.is_decided() {
                return index;
            }
            self.line.push(byte);
            self.last_byte = Some(at);
        }
        bytes.len()
    }

    fn is_decided(&self) -> bool {
        self.has_passed || self.failure.is_some()
    }

    /// Judges the line so far as a whole one.
    pub fn end_line(&mut self, at: Instant) {
        if !self.line.is_empty() {
            let text = self.match_line();
            self.log.iter_mut().for_each(|log| log.read(&text, at));
            self.line.clear();
        }
    }

    /// Matches the patterns against the line so far, and returns its text.
    fn match_line(&mut self) -> String {
        let text = strip_ansi(&String::from_utf8_lossy(&self.line));
        self.last_byte = None;
        if let Some(pattern) = self.fail_on.iter().find(|pattern| pattern.is_match(&text)) {
            self.failure.get_or_insert_with(|| {
                Diagnostic::new(format!("a line matches --fail-on `{pattern}`"))
                    .note(printable(&text))
            });
        }
        self.has_passed |= self.pass_on.iter().any(|pattern| pattern.is_match(&text));
        text.trim_end().to_owned()
    }

    /// Returns whether the verdict is certain at `now`. The chip last started at `last_reset`.
    pub fn is_done(&mut self, now: Instant, last_reset: Instant) -> bool {
        let has_passed_since = |since: Option<Instant>, ms| {
            since.is_some_and(|since| now >= since + millis(ms, self.clock))
        };
        let mut has_tests_ended = false;
        if let Some(log) = &self.log {
            has_tests_ended = log.is_repeating() || has_passed_since(log.ended, NEXT_SUITE_MS);
            if log.began.is_some_and(|began| began < last_reset) {
                let diagnostic = Diagnostic::new("the chip was reset while the tests ran");
                self.failure.get_or_insert(diagnostic.note(log.progress()));
            }
        }
        if has_passed_since(self.last_byte, PROMPT_MS) {
            self.match_line();
        }
        has_tests_ended || self.is_decided()
    }

    /// Gives the verdict on a run that ended at `now`.
    ///
    /// `stop` says why the run ended, unless the judge ended it. With `is_fault`, that is a failure
    /// whatever was printed.
    pub fn verdict(
        &mut self,
        now: Instant,
        stop: Option<Diagnostic>,
        is_fault: bool,
    ) -> Option<Failure> {
        // A line that a time-out or a crash has cut short could match where the whole would not.
        if self.last_byte.is_none() {
            self.end_line(now);
        }
        if let Some(failure) = self.failure.take() {
            return Some(Failure::Run(failure));
        }
        let (is_complete, progress) = match &self.log {
            Some(log) => (log.ended.is_some(), log.progress()),
            None => (self.has_passed, "no line had matched --pass-on".to_owned()),
        };
        match stop {
            _ if !self.awaits_text() => return None,
            Some(stop) if !is_complete => return Some(Failure::Run(stop.note(progress))),
            Some(stop) if is_fault => return Some(Failure::Run(stop)),
            _ => {}
        }
        let log = self.log.as_ref()?;
        log.failures().map(Failure::Tests).or_else(|| {
            let diagnostic = Diagnostic::new("the suite ran no test").help(
                "check that its tests are registered, and that not all are skipped or filtered out",
            );
            (log.counts.passed == 0).then_some(Failure::Run(diagnostic))
        })
    }
}
