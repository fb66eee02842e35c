//! The JUnit report. A case's time is emulated, so two runs give the same file.

use avrig_config::text::{display_path, strip_ansi};
use avrig_engine::verdict::{Status, Verdict};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{failure, terminal};

/// Renders the report as an XML document. `warnings` is their count in the whole run.
pub(crate) fn render(verdicts: &[Verdict], warnings: usize) -> String {
    let mut suite = TestSuite::new("avrig");
    suite.add_property(("warnings", &*warnings.to_string()));
    suite.add_test_cases(verdicts.iter().map(case));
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
