//! Tests of the verdicts of `avrig run`, on a firmware that prints what it is sent.

use std::fs::File;

use crate::project::{Outcome, Project};

/// Echoes its input, but for the bytes that make it end in some way.
const PARROT: &str = "
    serial_begin();
    for (;;) {
        uint8_t byte = get();
        if (byte < 8) _delay_ms(3);
        switch (byte) {
        case 1: abort();
        case 2: wdt_enable(WDTO_15MS); for (;;) {}
        case 3: exit(3);
        case 4: exit(0);
        case 5: DDRD = 4; break;
        case 6: cli(); for (;;) {}
        default: put(byte);
        }
    }";
const RESET_WIRE: &str = " { loop: { type: wire, between: [D2, RESET] } }";

const PASSED: &str =
    "a.c:7:adds:PASS\n\n-----------------------\n1 Tests 0 Failures 0 Ignored \nOK\n";
const MIXED: &str = "a.c:7:adds:PASS\r\nx <&> \x0b\r\na.c:9:carries:\x1b[41mFAIL\x1b[0m: Expected 1 Was 2\r\n\
    a.c:12:later:IGNORE\r\n3 Tests 1 Failures 1 Ignored \r\nFAIL\r\n";

fn printing(project: &Project, text: &str, options: &[&str]) -> Outcome {
    project.write("input", text);
    let mut command = project.command(&[&["run", "--timeout", "2s"], options].concat());
    Outcome::of(command.stdin(File::open(project.path("input")).unwrap()))
}

/// Lists the cases of a JUnit report, each as its name, its class, and its children's tags and messages.
fn cases(xml: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(xml).unwrap();
    let cases = document
        .descendants()
        .filter(|node| node.has_tag_name("testcase"));
    cases
        .map(|case| {
            let own = ["name", "classname"].map(|name| case.attribute(name));
            let children = case.children().filter(|child| child.is_element());
            let words = children
                .flat_map(|child| [Some(child.tag_name().name()), child.attribute("message")]);
            Vec::from_iter(own.into_iter().chain(words).flatten()).join("|")
        })
        .collect()
}

#[test]
fn a_suite_passes_only_if_tests_ran_and_all_passed() {
    let project = Project::wired(RESET_WIRE, PARROT);
    let begun = "a.c:7:adds:PASS\n";
    let aunit =
        "TestRunner summary: 1 passed, 0 failed, 0 skipped, 0 timed out, out of 1 test(s).\r\n";
    for (text, status, words) in [
        (PASSED.to_owned(), 0, "Ignored \nOK\n"),
        (format!("{PASSED}\x04"), 0, "OK"),
        (format!("{PASSED}\x06"), 0, "OK"),
        (format!("Test adds passed.\r\n{aunit}"), 0, ""),
        (MIXED.to_owned(), 1, "1 of 2 tests failed"),
        (format!("{MIXED}\x04"), 1, "carries"),
        (format!("{PASSED}{MIXED}"), 1, "1 of 3 tests failed"),
        (format!("{MIXED}{PASSED}"), 1, "1 of 3 tests failed"),
        (format!("a.c:9:x:FAIL\n{PASSED}"), 1, "1 of 2 tests failed"),
        (
            "9 Tests 2 Failures 0 Ignored\n".to_owned(),
            1,
            "2 unnamed tests that failed",
        ),
        (
            "0 Tests 0 Failures 0 Ignored\nOK\n".to_owned(),
            1,
            "ran no test",
        ),
        (
            "a.c:7:x:IGNORE\n1 Tests 0 Failures 1 Ignored\nOK\n".to_owned(),
            1,
            "ran no test",
        ),
        ("\x04".to_owned(), 1, "no test had reported"),
        (begun.to_owned(), 1, "still running after 2 s"),
        (
            format!("{begun}\x01"),
            1,
            "the last test to report was `adds`",
        ),
        (format!("{begun}\x02"), 1, "the watchdog reset the chip"),
        (format!("{begun}\x04"), 1, "ended with status 0"),
        (
            format!("{begun}\x05{PASSED}"),
            1,
            "reset while the tests ran",
        ),
        (format!("{PASSED}{begun}\x06"), 1, "still running"),
        (format!("{PASSED}\x01"), 1, "`abort`"),
        (format!("{PASSED}\x03"), 1, "ended with status 3"),
    ] {
        println!("{text:?}");
        printing(&project, &text, &["--tests"]).ends_with(status, words);
    }
    // A sketch that runs its suite in `loop` would never end.
    let suite = "a:1:b:PASS\n1 Tests 0 Failures 0 Ignored\n";
    let repeated = printing(&project, &suite.repeat(60), &["--tests"]).ends_with(0, "");
    assert_eq!(repeated.stdout.matches("Ignored").count(), 21);
}

#[test]
fn each_test_is_a_case_of_the_report_and_lines_are_covered() {
    let project = Project::running(PARROT);
    let options = [
        "--tests",
        "--junit",
        "r/junit.xml",
        "--coverage",
        "r/lcov.info",
    ];
    printing(&project, MIXED, &options).ends_with(1, "all lines");
    assert_eq!(
        cases(&project.read("r/junit.xml")),
        [
            "adds|a.c",
            "carries|a.c|failure|Expected 1 Was 2|system-out",
            "later|a.c|skipped"
        ]
    );
    // Line 10 of the firmware handles a byte that did not come, and line 5 took every byte.
    let coverage = project.read("r/lcov.info");
    assert!(coverage.contains("DA:10,0\n"), "{coverage}");
    assert!(
        coverage.contains(&format!("DA:5,{}\n", MIXED.len())),
        "{coverage}"
    );

    let aunit = "a.ino:5: Assertion failed: (1) == (2).\nTest adds failed.\n\x04";
    printing(&project, aunit, &options).ends_with(1, "");
    assert_eq!(
        cases(&project.read("r/junit.xml")),
        [
            "adds|a.ino|failure|a.ino:5: Assertion failed: (1) == (2).|system-out",
            "the run|failure|the firmware ended with status 0"
        ]
    );
}

#[test]
fn patterns_match_whole_lines_and_a_failure_wins() {
    let project = Project::running(PARROT);
    let both = [
        "--pass-on",
        "^done",
        "--pass-on",
        "n=4$",
        "--fail-on",
        "(?i)error",
    ];
    for (text, status, words) in [
        ("x\r\ndone\r\nerror\r\n", 0, "done"),
        ("done> ", 0, "done> "),
        ("done\x04", 0, ""),
        ("done: 1 Error\n", 1, "a line matches --fail-on"),
        ("n=42\nnot done\n", 1, "no line had matched --pass-on"),
        ("n=4\x01", 1, "`abort`"),
        ("\x04", 1, "ended with status 0"),
    ] {
        printing(&project, text, &both).ends_with(status, words);
    }
    printing(&project, "fine\n\x03", &both[4..]).ends_with(3, "fine");
    printing(&project, "error\x04", &both[4..]).ends_with(1, "--fail-on");
    let in_suite = ["--tests", "--fail-on", "error"];
    printing(&project, &format!("error\n{PASSED}"), &in_suite).ends_with(1, "--fail-on");
    for (options, words) in [
        (
            &["--pass-on", "OK|"][..],
            "matches where nothing is printed",
        ),
        (&["--fail-on", "(a"], "invalid value"),
        (&["--junit", "a.xml"], "--tests"),
        (&["--tests", "--pass-on", "a"], "cannot be used with"),
    ] {
        printing(&project, "", options).refuses(words);
    }
}
