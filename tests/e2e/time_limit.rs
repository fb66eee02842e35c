//! Tests of `--time-limit`. Each scenario that it stops would otherwise take hours.

use crate::project::{Outcome, Project};

const COUNTS_FOR_EVER: &str = "for (volatile uint32_t count = 0;; count++) {}";
const STOPPED: &str = "took more than its time limit of 0.05 s on the host";

fn run(project: &Project, steps: &str, limit: &str) -> Outcome {
    project.write("s.yaml", format!("never: {{ lamp: on }}\nsteps: {steps}"));
    project.avrig(&["test", "s.yaml", "--time-limit", limit])
}

#[test]
fn stops_a_chip_that_computes_and_changes_no_pin() {
    let project = Project::running(COUNTS_FOR_EVER);
    run(&project, "[wait: 1400min]", "50ms").fails(STOPPED);
    run(&project, "[wait: 1ms]", "60min").passes();
}

#[test]
fn stops_the_workers_of_a_search_and_writes_no_replay() {
    let project = Project::running(COUNTS_FOR_EVER);
    for search in [
        "monkey: { inputs: [go], presses: 5, runs: 4, then: [wait: 1400min] }",
        "explore: { inputs: [go], depth: 3, then: [wait: 1400min] }",
    ] {
        let outcome = run(&project, &format!("[{search}]"), "50ms").fails(STOPPED);
        assert!(!outcome.text().contains("shrunk"));
        assert!(!project.path("target").exists());
    }
}

#[test]
fn needs_a_time_on_the_host() {
    for limit in ["0s", "5", "100cycles"] {
        Project::empty()
            .avrig(&["test", "--time-limit", limit])
            .refuses("as in 90s");
    }
}
