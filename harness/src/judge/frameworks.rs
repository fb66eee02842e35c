//! Reads the lines that Unity, AUnit and ArduinoUnit print.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

/// How a test ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TestStatus {
    Passed,
    Failed,
    Skipped,
}

/// Numbers of tests, by how they ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Counts {
    pub passed: u64,
    pub failed: u64,
    pub skipped: u64,
}

/// A framework's line about one test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TestResult {
    pub name: String,
    pub status: TestStatus,
    /// The source file and the line in it, where the framework gives them.
    pub place: Option<(String, u64)>,
    pub message: String,
}

/// A line that a framework prints.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Line {
    /// A suite begins. Only AUnit says so.
    Start,
    /// An assertion has failed at this place, and the test's own line is still to come.
    Assertion(String, u64),
    Test(TestResult),
    Summary(Counts),
}

type Reader = fn(&Captures<'_>) -> Line;

/// Each form of a line, with the function that reads its groups. A test may have printed something
/// before it, so few are tied to the line's start.
const FORMS: [(&str, Reader); 8] = [
    // Unity. Its fixtures put a dot or an exclamation mark first for each test, or else the test's name.
    (
        r"^(?:[.!]*?)(?<fixture>TEST\([^)]*\))?(?<file>(?:\.\.?/)?[^.!].*?):(?<line>\d+):(?<name>.*?):(?<status>PASS|FAIL|IGNORE)\b[: ]*(?<message>.*)",
        test,
    ),
    (
        r"^(?:(?<status>IGNORE)_(?<name>TEST\([^)]*\))|(?<fixture>TEST\([^)]*\)).* PASS\b)",
        test,
    ),
    (
        r"(?<all>\d+) Tests (?<failed>\d+) Failures (?<skipped>\d+) Ignored",
        summary,
    ),
    // AUnit and ArduinoUnit.
    (r"TestRunner started on \d+ test", |_| Line::Start),
    (r"^(?<file>.+?):(?<line>\d+): Assertion failed", assertion),
    (
        r"Assertion failed: .*, file (?<file>.+?), line (?<line>\d+)",
        assertion,
    ),
    (
        r"Test (?<name>\S+) (?<status>passed|failed|skipped|(?<message>timed out))\.$",
        test,
    ),
    (
        r"Test(?:Runner)? summary: (?<passed>\d+) passed, (?<failed>\d+) failed, (?:and )?(?<skipped>\d+) skipped, (?:(?<expired>\d+) timed out, )?out of (?<all>\d+) test",
        summary,
    ),
];

static COMPILED: LazyLock<[(Regex, Reader); FORMS.len()]> = LazyLock::new(|| {
    FORMS.map(|(form, reader)| (Regex::new(form).expect("the forms are valid"), reader))
});

/// Reads a line of serial text, or returns `None` if no framework prints such a line.
pub(super) fn read(line: &str) -> Option<Line> {
    COMPILED
        .iter()
        .find_map(|(form, reader)| form.captures(line).map(|groups| reader(&groups)))
}

fn text(groups: &Captures<'_>, name: &str) -> Option<String> {
    Some(groups.name(name)?.as_str().trim().to_owned())
}

/// Reads a number. One that is too long for any chip counts as very many.
fn number(groups: &Captures<'_>, name: &str) -> Option<u64> {
    text(groups, name).map(|digits| digits.parse().unwrap_or(u32::MAX).into())
}

fn test(groups: &Captures<'_>) -> Line {
    let name = text(groups, "fixture").or_else(|| text(groups, "name"));
    Line::Test(TestResult {
        name: name.unwrap_or_default(),
        status: match text(groups, "status").as_deref() {
            None | Some("PASS" | "passed") => TestStatus::Passed,
            Some("IGNORE" | "skipped") => TestStatus::Skipped,
            Some(_) => TestStatus::Failed,
        },
        place: text(groups, "file").zip(number(groups, "line")),
        message: text(groups, "message").unwrap_or_default(),
    })
}

fn assertion(groups: &Captures<'_>) -> Line {
    let place = text(groups, "file").zip(number(groups, "line"));
    let (file, line) = place.unwrap_or_default();
    Line::Assertion(file, line)
}

/// Reads a summary. Tests that it counts, but neither as passed nor as skipped, have failed.
fn summary(groups: &Captures<'_>) -> Line {
    let count = |name| number(groups, name).unwrap_or(0);
    let (failed, skipped) = (count("failed") + count("expired"), count("skipped"));
    let ran = count("all").saturating_sub(skipped);
    let passed = number(groups, "passed").unwrap_or(ran.saturating_sub(failed));
    Line::Summary(Counts {
        passed,
        failed: failed.max(ran.saturating_sub(passed)),
        skipped,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(line: &str) -> String {
        match read(line) {
            Some(Line::Test(test)) => {
                let (file, line) = test.place.unwrap_or_default();
                format!(
                    "{}|{:?}|{file}|{line}|{}",
                    test.name, test.status, test.message
                )
            }
            Some(Line::Summary(counts)) => {
                format!("{}|{}|{}", counts.passed, counts.failed, counts.skipped)
            }
            Some(other) => format!("{other:?}"),
            None => String::new(),
        }
    }

    /// The forms are those of Unity 2.6, AUnit 1.7 and ArduinoUnit 3.0.
    #[test]
    fn each_frameworks_lines_are_read() {
        #[rustfmt::skip]
        let lines = [
            ("test/a.c:7:adds:PASS", "adds|Passed|test/a.c|7|"),
            ("../a.c:7:ns::adds:FAIL: Expected 1 Was 2", "ns::adds|Failed|../a.c|7|Expected 1 Was 2"),
            (r"C:\a.c:7:adds:IGNORE", r"adds|Skipped|C:\a.c|7|"),
            ("a.c:7:adds:FAIL: b.c:1:x:PASS", "adds|Failed|a.c|7|b.c:1:x:PASS"),
            ("a.c:7:adds:INFO: PASS", ""),
            ("..!.a.c:9:TEST(sums, adds):FAIL: no", "TEST(sums, adds)|Failed|a.c|9|no"),
            ("TEST(sums, adds)a.c:9::FAIL: no PASS", "TEST(sums, adds)|Failed|a.c|9|no PASS"),
            ("TEST(sums, adds) PASS", "TEST(sums, adds)|Passed||0|"),
            ("IGNORE_TEST(sums, adds)", "TEST(sums, adds)|Skipped||0|"),
            ("12 Tests 2 Failures 1 Ignored", "9|2|1"),
            ("1 Tests 99999999999999999999 Failures 0 Ignored", "0|4294967295|0"),
            ("TestRunner started on 3 test(s).", "Start"),
            ("a.ino:5: Assertion failed: (1) == (2).", "Assertion(\"a.ino\", 5)"),
            ("a.ino:5: Assertion passed: (1) == (1).", ""),
            ("Assertion failed: (x=1) == (2=2), file a.ino, line 5.", "Assertion(\"a.ino\", 5)"),
            ("Test adds passed.", "adds|Passed||0|"),
            ("42Test adds timed out.", "adds|Failed||0|timed out"),
            ("TestRunner summary: 4 passed, 1 failed, 3 skipped, 1 timed out, out of 9 test(s).", "4|2|3"),
            ("Test summary: 4 passed, 0 failed, and 1 skipped, out of 6 test(s).", "4|1|1"),
        ];
        for (line, expected) in lines {
            assert_eq!(shown(line), expected, "{line}");
        }
    }
}
