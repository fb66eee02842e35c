//! The JUnit report. A case's time is emulated, so two runs give the same file.

use avrig_config::text::{display_path, strip_ansi};
use avrig_engine::verdict::{Status, Verdict};
use avrig_sim::Frequency;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{failure, terminal};
use crate::judge::{Failure, Judge, TestStatus, UnitTest};

/// Renders the report as an XML document. `warnings` is their count in the whole run.
pub(crate) fn render(verdicts: &[Verdict], warnings: usize) -> String {
    let mut suite = TestSuite::new("avrig");
    suite.add_property(("warnings", &*warnings.to_string()));
    suite.add_test_cases(verdicts.iter().map(case));
    document(suite)
}

/// Renders the report of `avrig run`. It has a case for each unit test, and one for the run itself if
/// that went wrong or had no tests to read.
pub(crate) fn render_run(judge: &Judge, failure: Option<&Failure>, clock: Frequency) -> String {
    let mut suite = TestSuite::new("avrig");
    let tests = judge.log.iter().flat_map(|log| &log.tests);
    suite.add_test_cases(tests.map(|test| unit_test(test, clock)));
    let status = match failure {
        Some(Failure::Run(diagnostic)) => {
            let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            status.set_message(diagnostic.message());
            status.set_description(strip_ansi(&diagnostic.render("error")));
            Some(status)
        }
        _ => judge.log.is_none().then(TestCaseStatus::success),
    };
    suite.add_test_cases(status.map(|status| TestCase::new("the run", status)));
    document(suite)
}

fn unit_test(
    UnitTest {
        result,
        output,
        time,
    }: &UnitTest,
    clock: Frequency,
) -> TestCase {
    let mut status = match result.status {
        TestStatus::Passed => TestCaseStatus::success(),
        TestStatus::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        TestStatus::Skipped => TestCaseStatus::skipped(),
    };
    if !result.message.is_empty() {
        status.set_message(&result.message);
    }
    let mut case = TestCase::new(&result.name, status);
    case.set_time(clock.duration(*time));
    if let Some((file, line)) = &result.place {
        case.set_classname(file);
        case.extra.insert("file".into(), file.into());
        case.extra.insert("line".into(), line.to_string().into());
    }
    if !output.is_empty() {
        case.set_system_out(output);
    }
    case
}

fn document(suite: TestSuite) -> String {
    let mut report = Report::new("avrig");
    report.add_test_suite(suite);
    // U+FFFE and U+FFFF are valid in a Rust string, but not in XML.
    let xml = report.to_string().expect("writing to memory does not fail");
    xml.replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}")
}

fn case(verdict: &Verdict) -> TestCase {
    let status = verdict
        .failure
        .as_ref()
        .map_or_else(TestCaseStatus::success, |failure| {
            let mut status = TestCaseStatus::non_success(match failure.status() {
                Status::Failed => NonSuccessKind::Failure,
                _ => NonSuccessKind::Error,
            });
            status.set_message(failure.diagnostic.message());
            status.set_description(strip_ansi(&failure::render(failure)));
            status
        });
    let mut case = TestCase::new(&verdict.name, status);
    case.set_classname(display_path(&verdict.path));
    let mut warnings = String::new();
    for warning in &verdict.warnings {
        case.add_property(("warning", warning.kind.name()));
        warnings += &(warning.render() + "\n");
    }
    if !warnings.is_empty() {
        case.set_system_err(strip_ansi(&warnings));
    }
    if let Some(run) = &verdict.run {
        case.set_time(run.clock.duration(run.length));

        case.set_system_out(strip_ansi(
            &(terminal::latencies(verdict, run) + &terminal::searches(run) + &terminal::usage(run)),
        ));
    }
    case
}
