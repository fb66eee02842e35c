//! Collects the unit tests that a firmware reports, over one suite or several.

use std::ops::Range;

use avrig_config::diagnostic::Diagnostic;
use avrig_config::text::counted;
use avrig_sim::{Instant, Span};

use super::frameworks::{self, Counts, Line, TestResult, TestStatus};

/// The most text that is kept of what one test prints.
const MAX_OUTPUT_BYTES: usize = 16 * 1024;
/// The number of equal summaries after which no other is expected.
const MAX_REPEATS: u32 = 20;
/// The most failed tests that the verdict names.
const MAX_NAMED: usize = 10;

/// One unit test, or the tests that a summary counts but no line has named.
pub(crate) struct UnitTest {
    pub result: TestResult,
    /// What the firmware printed since the test before.
    pub output: String,
    /// The time since the test before was reported.
    pub time: Span,
}

/// The tests that have been reported so far.
#[derive(Default)]
pub(crate) struct TestLog {
    pub tests: Vec<UnitTest>,
    /// The sum of the summaries.
    pub counts: Counts,
    /// When the first line of a framework came.
    pub(super) began: Option<Instant>,
    /// When the last summary came, unless another suite has begun since.
    pub(super) ended: Option<Instant>,
    /// How often in a row the last suite, or only its summary, has come again.
    repeats: u32,
    /// Where the last finished suite lies in `tests`, and its summary.
    last_suite: (Range<usize>, Option<Counts>),
    /// The first failed assertion of the running test: its place and its text.
    assertion: Option<((String, u64), String)>,
    output: String,
    last_test: Instant,
}

impl TestLog {
    /// Takes a line of serial text that ended at `now`.
    pub(super) fn read(&mut self, text: &str, now: Instant) {
        let line = frameworks::read(text);
        if line.is_some() {
            self.began.get_or_insert(now);
            self.ended = None;
        }
        match line {
            Some(Line::Start) => {}
            Some(Line::Test(result)) => self.add(result, now),
            Some(Line::Summary(counts)) => self.end_suite(counts, now),
            Some(Line::Assertion(file, line)) => {
                self.assertion
                    .get_or_insert(((file, line), text.to_owned()));
                self.keep(text);
            }
            None => self.keep(text),
        }
    }

    fn keep(&mut self, text: &str) {
        if self.output.len() < MAX_OUTPUT_BYTES && !text.is_empty() {
            self.output.extend([text, "\n"]);
        }
    }

    fn add(&mut self, mut result: TestResult, now: Instant) {
        if let Some((place, text)) = self.assertion.take() {
            (result.place, result.message) = (Some(place), text);
        }
        self.tests.push(UnitTest {
            result,
            output: std::mem::take(&mut self.output),
            time: now - std::mem::replace(&mut self.last_test, now),
        });
    }

    /// Squares a summary with the lines before it. A failure counts if either of them has it.
    fn end_suite(&mut self, mut counts: Counts, now: Instant) {
        (self.ended, self.assertion) = (Some(now), None);
        self.output.clear();
        let (start, summary) = (self.last_suite.0.end, Some(counts));
        let [last, new] = [&self.tests[self.last_suite.0.clone()], &self.tests[start..]];
        // The unnamed tests of the last suite follow its named ones.
        let is_same =
            new.len() <= last.len() && new.iter().zip(last).all(|(a, b)| a.result == b.result);
        if is_same && summary == self.last_suite.1 {
            self.repeats += 1;
            return self.tests.truncate(start);
        }
        for (status, word, count) in [
            (TestStatus::Failed, "failed", &mut counts.failed),
            (TestStatus::Passed, "passed", &mut counts.passed),
            (TestStatus::Skipped, "skipped", &mut counts.skipped),
        ] {
            let has_status = |test: &&UnitTest| test.result.status == status;
            let named = self.tests[start..].iter().filter(has_status).count() as u64;
            if let unnamed @ 1.. = count.saturating_sub(named) {
                let result = TestResult {
                    name: format!("{} that {word}", counted(unnamed as usize, "unnamed test")),
                    status,
                    place: None,
                    message: String::new(),
                };
                self.add(result, now);
            } else if status == TestStatus::Failed {
                *count = named;
            }
        }
        (self.last_suite, self.repeats) = ((start..self.tests.len(), summary), 0);
        self.counts.passed += counts.passed;
        self.counts.failed += counts.failed;
        self.counts.skipped += counts.skipped;
    }

    /// Returns whether the firmware only repeats itself, as when `loop` runs the suite or ends it.
    pub(super) fn is_repeating(&self) -> bool {
        self.repeats >= MAX_REPEATS
    }

    /// Says how far the tests had come, for a run that ended before a summary.
    pub(super) fn progress(&self) -> String {
        match self.tests.last() {
            Some(last) => format!("the last test to report was `{}`", last.result.name),
            None => "no test had reported; --tests reads what Unity, AUnit or ArduinoUnit prints on the serial port".to_owned(),
        }
    }

    /// Describes the tests that failed, if any did.
    pub(super) fn failures(&self) -> Option<Diagnostic> {
        let Counts { passed, failed, .. } = self.counts;
        let results = self.tests.iter().map(|test| &test.result);
        let names: Vec<&str> = results
            .filter(|result| result.status == TestStatus::Failed)
            .map(|result| &*result.name)
            .take(MAX_NAMED)
            .collect();
        (failed > 0).then(|| {
            let ran = counted((passed + failed) as usize, "test");
            Diagnostic::new(format!("{failed} of {ran} failed")).note(names.join("\n"))
        })
    }
}
