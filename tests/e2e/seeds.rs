//! Tests of `seeds`, on firmware that takes its chance from a floating pin.

use serde_json::Value;

use crate::project::Project;

/// Returns a project that draws one of fifty table entries from the noise on A0, prints the number,
/// and lights the lamp if the entry is set. The table has `filled` entries that are.
fn drawing(filled: u8) -> Project {
    let project = Project::running(&format!(
        "static volatile uint8_t table[50];
        TIMES({filled}) table[turn] = LAMP;
        uint16_t chance = 0;
        ADMUX = _BV(REFS0);
        TIMES(16) {{
            ADCSRA = _BV(ADEN) | _BV(ADSC) | 7;
            loop_until_bit_is_clear(ADCSRA, ADSC);
            chance = chance * 31 + ADC;
        }}
        serial_begin();
        put('0' + chance % 50 / 10);
        put('0' + chance % 10);
        PORTB = table[chance % 50]"
    ));
    project.with_rig_keys("allow: { floating-input: A0 }")
}

const LIGHTS: &str = "steps:\n  - wait: 6ms\n  - { expect: { lamp: on }, within: 1ms }\n";

fn report(project: &Project) -> Value {
    serde_json::from_str::<Value>(&project.read("report.json")).unwrap()["scenarios"][0].clone()
}

#[test]
fn a_fault_on_one_start_in_fifty_is_found_and_replays() {
    let project = drawing(49);
    project.scenario(LIGHTS).passes();
    let outcome = project.scenario(&format!("seeds: 400\n{LIGHTS}"));
    let (found, text) = (report(&project), outcome.text());
    let seed = found["seed"].as_u64().unwrap();
    outcome.fails(&format!("seed {seed} failed, after {seed} passed"));
    for jobs in ["1", "5"] {
        assert_eq!(project.avrig(&["test", "s.yaml", "-j", jobs]).text(), text);
    }

    let replay = found["failure"]["replay"].as_str().unwrap();
    assert!(!project.read(replay).contains("seeds"));
    for arguments in [&[replay][..], &["s.yaml", "--seed", &seed.to_string()]] {
        let arguments = [&["test", "--json", "report.json"], arguments].concat();
        project
            .avrig(&arguments)
            .fails("`lamp: on` did not come true");
        assert_eq!(
            report(&project)["failure"]["at_cycle"],
            found["failure"]["at_cycle"]
        );
    }
    // That seed draws the last entry, and no lower one does.
    project
        .scenario(&format!(
            "seed: {seed}\nsteps: [expect: {{ serial: '49' }}]"
        ))
        .passes();
    project
        .scenario(&format!("seeds: {seed}\n{LIGHTS}"))
        .passes();
    (project.scenario(&format!("seed: {seed}\nseeds: 2\n{LIGHTS}"))).fails("which is the first");
}

#[test]
fn its_sound_twin_passes_with_every_entry_drawn() {
    let project = drawing(50);
    // The chance that 600 draws miss one of 50 entries is 50 * 0.98^600, or 1 in 3,700.
    let outcome = project
        .scenario(&format!("seeds: 600\n{LIGHTS}"))
        .warns(&[]);
    let passed = report(&project);
    assert_eq!(passed["searches"][0]["results"], 50);
    assert_eq!(passed["latencies"][0]["count"], 600);
    assert_eq!(
        project.avrig(&["test", "s.yaml", "-j", "5"]).text(),
        outcome.text()
    );
    outcome
        .ends_with(0, "seeds: 600 starts, 50 different results")
        .ends_with(0, "not covered: other seeds");
}

#[test]
fn text_that_a_check_has_read_tells_results_apart() {
    let project = drawing(50);
    let reads = r"steps: [expect: { serial: { regex: '\d\d' } }]";
    project.scenario(&format!("seeds: 8\n{reads}")).passes();
    assert!(report(&project)["searches"][0]["results"].as_u64() > Some(1));
}

#[test]
fn a_seed_that_changes_nothing_is_reported() {
    let project = drawing(50);
    let grounded = "seeds: 5\nsteps:\n  - set: { A0: 0V }\n  - expect: { serial: '00' }\n";
    project.scenario(grounded).warns(&[("unused-seed", 1)]);
    (project.avrig(&["test", "s.yaml", "--deny-warnings"])).fails("the seed changed nothing");
    project
        .scenario(&format!("{grounded}allow: [unused-seed]"))
        .warns(&[]);
    for count in ["0", "1000001", "many"] {
        (project.scenario(&format!("seeds: {count}\n{LIGHTS}"))).refuses("a number of seeds");
    }
}

#[test]
fn the_seed_decides_where_our_own_beginner_opens() {
    let project = Project::empty();
    let rig = Value::from(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios/avrig.yaml"));
    let openings = |seeds, noise| {
        let scenario = format!(
            "
            rig: {rig}
            seeds: {seeds}
            steps:
              - set: {{ screen: unplugged, A0: {noise} }}
              - {{ press: [cell6, cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }}
              - {{ play: [], firmware-plays: O, first: O }}
              - {{ expect: {{ game: playing }}, for: 100ms }}"
        );
        project.scenario(&scenario).passes();
        report(&project)["searches"][0]["results"].clone()
    };
    // The chance that 60 fair draws miss one of nine cells is under 1%.
    assert_eq!(openings(60, "floating"), 9);
    assert_eq!(openings(4, "0V"), 1);
}
