//! Fuzzes the readers of rigs, scenarios, parts, diagrams and recordings with damaged copies of the
//! repository's files. Each must load, or give an error that can be shown.
//!
//! Nothing is built or run. `AVRIG_FUZZ_SEEDS=0..100000` tries other seeds, and more of them.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use avrig_config::dependencies::files_in;
use fastrand::Rng;

use super::{Options, load};

const SEEDS: Range<u64> = 0..1000;
const FOLDERS: [&str; 5] = [
    "examples",
    "scenarios",
    "tests/manual",
    "tests/fuzzed",
    "tests/released/v0_1_0/project/wokwi",
];
const EXTENSIONS: [&str; 5] = ["yaml", "json", "toml", "vcd", "csv"];
#[rustfmt::skip]
const NUMBERS: &[&str] = &[
    "0", "1", "-1", "2", "7", "8", "9", "31", "32", "33", "63", "64", "65", "255", "256", "65535", "65536", "1000000",
    "2147483648", "4294967295", "4294967296", "9223372036854775807", "18446744073709551615", "18446744073709551616",
    "-9223372036854775808", "0.0000000001", "0.5", "1e308", "1e-320", "NaN", "inf", "-0", "0x", "0xFFFFFFFF",
];
#[rustfmt::skip]
const ODDITIES: &[&str] = &[
    "", "''", "~", "[]", "{}", "[[]]", "[~]", "{ a: ~ }", ".", "..", "é", "日本", "\"\\0\"", "\"\\n\"", "\"\\u202E\"", "İ",
    "'${a}'", "'${'", "$", "*a", "&a", "<<", "(", ")", "[", "]", "{", "}", ":", ",", "-", "#", "%", "/", "\\", "\t", "\n", "'", "\"",
];

/// A file to damage, and the scenario through which it is read.
struct Sample {
    file: PathBuf,
    scenario: PathBuf,
    text: String,
}

/// Copies the repository's projects into `folder`, and returns their files by kind.
fn samples(folder: &Path) -> Vec<Vec<Sample>> {
    let mut files = Vec::new();
    for path in FOLDERS.map(Path::new) {
        for file in files_in(path, true) {
            let extension = file.extension().unwrap_or_default();
            let is_read = EXTENSIONS.iter().any(|known| extension == *known);
            if (is_read || extension == "png" || extension == "ino")
                && !file.iter().any(|it| it == "build")
            {
                let copy = folder.join(&file);
                fs::create_dir_all(copy.parent().unwrap()).unwrap();
                fs::copy(&file, &copy).unwrap();
                files.extend(is_read.then(|| (fs::read_to_string(&copy).unwrap(), copy)));
            }
        }
    }
    for file in files_in(Path::new("harness/parts/src/builtin/register_maps"), false) {
        let name = file.file_name().unwrap().to_string_lossy();
        if name.ends_with(".part.yaml") {
            let rig = format!("target: uno\nparts: {{ a: {{ type: ./{name} }} }}");
            let texts = [
                (&*name, fs::read_to_string(&file).unwrap()),
                ("avrig.yaml", rig),
                ("s.yaml", "steps: [expect: { D2: high }]".to_owned()),
            ];
            for (own, text) in texts {
                let copy = folder.join("parts").join(&*name).join(own);
                avrig_config::files::write(&copy, &text).unwrap();
                files.push((text, copy));
            }
        }
    }
    files.sort_by(|a, b| a.1.cmp(&b.1));
    let is_scenario = |(text, path): &&(String, PathBuf)| {
        text.contains("steps:") && !path.file_name().unwrap().to_string_lossy().starts_with('_')
    };
    let mut kinds: BTreeMap<String, Vec<Sample>> = BTreeMap::new();
    for own @ (text, file) in &files {
        let name = file.file_name().unwrap().to_string_lossy();
        let beside = || {
            (files.iter().filter(is_scenario)).filter(|it| it.1.starts_with(file.parent().unwrap()))
        };
        let user = beside()
            .find(|it| it.0.contains(&*name))
            .or(beside().next());
        let Some((_, scenario)) = Some(own).filter(is_scenario).or(user) else {
            continue;
        };
        let kind = match name.split_once('.').unwrap() {
            _ if file.starts_with(folder.join("tests/fuzzed")) => &name,
            ("avrig", _) => "rig",
            (_, extensions) => extensions,
        };
        kinds.entry(kind.to_owned()).or_default().push(Sample {
            file: file.clone(),
            scenario: scenario.clone(),
            text: text.clone(),
        });
    }
    kinds.into_values().collect()
}

/// Chooses a stretch of `text`: a run of the characters that `is_within` accepts.
fn run_in(text: &str, random: &mut Rng, is_within: fn(char) -> bool) -> Range<usize> {
    let from = text.floor_char_boundary(random.usize(..=text.len()));
    let at = text[from..]
        .find(is_within)
        .map_or(text.len(), |at| from + at);
    let start = text[..at].trim_end_matches(is_within).len();
    start..text.len() - text[at..].trim_start_matches(is_within).len()
}

/// Chooses a value of `text`: all from a colon to the end of its line, its item or its brackets.
fn value_in(text: &str, random: &mut Rng) -> Range<usize> {
    let start = (run_in(text, random, |it| it == ':').end + 1).min(text.len());
    let (start, mut depth) = (text.floor_char_boundary(start), 0);
    let length = text[start..].find(|letter| {
        depth += i32::from(matches!(letter, '[' | '{')) - i32::from(matches!(letter, ']' | '}'));
        depth < 0 || depth == 0 && matches!(letter, ',' | '\n')
    });
    start..length.map_or(text.len(), |length| start + length)
}

/// Makes one change to `text`, perhaps with a piece of `other`.
fn damage(text: &mut String, other: &str, random: &mut Rng) {
    let word = |it: char| it.is_alphanumeric() || matches!(it, '_' | '-');
    let line = |it| it != '\n';
    let number = NUMBERS[random.usize(..NUMBERS.len())];
    let oddity = ODDITIES[random.usize(..ODDITIES.len())];
    let (range, new) = match random.u8(..12) {
        0..=2 => (
            run_in(text, random, |it| it.is_ascii_digit()),
            number.to_owned(),
        ),
        3 => (value_in(text, random), number.to_owned()),
        4 => (value_in(text, random), oddity.to_owned()),
        5 | 6 => (
            value_in(text, random),
            other[value_in(other, random)].to_owned(),
        ),
        7 => (
            run_in(text, random, word),
            other[run_in(other, random, word)].to_owned(),
        ),
        8 => (
            run_in(text, random, word),
            text[run_in(text, random, word)].to_owned(),
        ),
        9 => {
            let (own, theirs) = (
                run_in(text, random, line),
                &other[run_in(other, random, line)],
            );
            let kept = format!("{}\n", &text[own.clone()]).repeat(random.usize(..3));
            (own, if random.bool() { kept + theirs } else { kept })
        }
        10 => {
            let at = text.floor_char_boundary(random.usize(..=text.len()));
            (
                at..at,
                oddity.repeat(if random.u8(..8) == 0 { 5000 } else { 1 }),
            )
        }
        _ => {
            let at = text.floor_char_boundary(random.usize(..=text.len()));
            let length = if random.u8(..4) == 0 { text.len() } else { 1 };
            (at..text.ceil_char_boundary(at + length), String::new())
        }
    };
    text.replace_range(range, &new);
}

/// Loads a scenario, renders all that is said of it, and returns whether it was accepted.
fn is_accepted(scenario: &PathBuf) -> bool {
    let cases = load(std::slice::from_ref(scenario), &Options::default());
    let cases = cases.inspect_err(|error| _ = error.render("error"));
    cases.is_ok_and(|cases| {
        let warnings = cases.iter().flat_map(|case| &case.warnings);
        warnings.for_each(|warning| _ = warning.render());
        let errors = cases.iter().filter_map(|case| case.error());
        errors
            .map(|error| error.render("error"))
            .collect::<String>()
            .is_empty()
    })
}

#[test]
fn damaged_files_are_read_or_refused() {
    let seeds = std::env::var("AVRIG_FUZZ_SEEDS").map_or(SEEDS, |seeds| {
        let (first, end) = seeds.split_once("..").expect("a range, as in 0..1000");
        first.parse().unwrap()..end.parse().unwrap()
    });
    let folder = tempfile::tempdir().unwrap();
    let kinds = samples(folder.path());
    for Sample { scenario, .. } in kinds.iter().map(|kind| &kind[0]) {
        assert!(is_accepted(scenario), "{scenario:?} must load undamaged");
    }
    let (mut accepted, mut panicked) = (0, Vec::new());
    for seed in seeds.clone() {
        let random = &mut Rng::with_seed(seed);
        // Half of the seeds go to the kinds with many files, and half to all kinds alike.
        let kind = match random.bool() {
            true => random.choice(&kinds),
            false => random.choice(
                kinds
                    .iter()
                    .flat_map(|kind| vec![kind; kind.len()])
                    .collect::<Vec<_>>(),
            ),
        };
        let [sample, other] = [(); 2].map(|()| random.choice(kind.unwrap()).unwrap());
        let mut text = sample.text.clone();
        for _ in 0..=random.u8(..6).saturating_sub(3) {
            damage(&mut text, &other.text, random);
        }
        fs::write(&sample.file, &text).unwrap();
        match catch_unwind(AssertUnwindSafe(|| is_accepted(&sample.scenario))) {
            Ok(is_accepted) => accepted += u64::from(is_accepted),
            Err(_) => {
                let new = text
                    .lines()
                    .filter(|line| !sample.text.lines().any(|old| old == *line));
                println!("seed {seed} put into {:?}:", sample.file);
                new.for_each(|line| println!("    {line:.200}"));
                panicked.push(seed);
            }
        }
        fs::write(&sample.file, &sample.text).unwrap();
    }
    assert_eq!(panicked, [0; 0], "these seeds panicked");
    // If nearly all were refused, the damage would not get past the YAML parser.
    let count = seeds.end - seeds.start;
    println!(
        "{accepted} of {count} were accepted, in {} kinds of file",
        kinds.len()
    );
    assert!(count < 100 || (count / 20..count * 3 / 4).contains(&accepted));
}
