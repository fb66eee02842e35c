//! Runs each scenario of the repository as a named test.

use std::process::ExitCode;

use avrig::Scenario;
use libtest_mimic::{Arguments, Trial};

const FOLDERS: [&str; 4] = [
    "scenarios",
    "tests/cursor-console",
    "tests/uno-console",
    "tests/sketch-console",
];

fn main() -> Result<ExitCode, avrig::Error> {
    let mut trials = Vec::new();
    for folder in FOLDERS {
        for scenario in Scenario::find(folder)? {
            let mut name = scenario.path().with_extension("").display().to_string();
            name.extend(scenario.case().map(|case| format!("::{case}")));
            trials.push(Trial::test(name, move || {
                Ok(scenario.run_denying_warnings()?)
            }));
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
