//! Renders the grade of a suite, for the terminal and as JSON.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anstyle::Style;
use avrig_config::files;
use avrig_config::text::{counted, decode, display_path, printable};
use avrig_config::units::decimal;
use avrig_engine::mutation::{Grade, Mutant, Outcome};
use avrig_sim::Change;
use serde_json::json;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
/// The most characters of a source line that are shown.
const MAX_SOURCE_WIDTH: usize = 110;

/// Renders the mutants that were not caught, and then the score.
pub(crate) fn render(grade: &Grade) -> String {
    uncaught(grade) + &summary(grade)
}

/// Renders the mutants that were not caught.
pub(super) fn uncaught(grade: &Grade) -> String {
    let mut text = String::new();
    for image in &grade.images {
        let of_rig = match grade.images.len() {
            1 => String::new(),
            _ => format!(", in the firmware of {}", display_path(&image.rig)),
        };
        let with = |test: fn(&Outcome) -> bool| -> Vec<&(Mutant, Outcome)> {
            let mutants = image.mutants.iter();
            mutants.filter(|mutant| test(&mutant.1)).collect()
        };
        let survived = with(|outcome| matches!(outcome, Outcome::Survived));
        let undecided = with(|outcome| matches!(outcome, Outcome::Undecided { .. }));
        let uncovered = with(|outcome| matches!(outcome, Outcome::Uncovered));
        for (title, list) in [
            ("reached by no scenario", by_function(&uncovered)),
            ("undecided", by_line(&undecided)),
            ("survived", by_line(&survived)),
        ] {
            if !list.is_empty() {
                text += &format!("{BOLD}{title}{of_rig}{BOLD:#}\n{list}\n");
            }
        }
    }
    text
}

/// Renders each mutant in words, below its place and the text of its source line.
fn by_line(mutants: &[&(Mutant, Outcome)]) -> String {
    let mut places: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (mutant, outcome) in mutants {
        let place = (mutant.file.as_deref(), mutant.line, &mutant.function);
        places.entry(place).or_default().push((mutant, outcome));
    }
    let (mut text, mut sources) = (String::new(), BTreeMap::new());
    for ((file, line, function), mutants) in places {
        text += &match (file, line) {
            (Some(file), Some(line)) => format!("  {file}:{line}, in {function}\n"),
            (Some(file), None) => format!("  {file}, in {function}\n"),
            (None, _) => format!("  in {function}\n"),
        };
        if let (Some(file), Some(line)) = (file, line) {
            let source = sources.entry(file).or_insert_with(|| read_source(file));
            let code = source.lines().nth((line as usize).wrapping_sub(1));
            if let Some(code) = code {
                let code: String = code.trim().chars().take(MAX_SOURCE_WIDTH).collect();
                text += &format!("    {DIM}| {}{DIM:#}\n", printable(&code));
            }
        }
        for (mutant, outcome) in mutants {
            let address = mutant.mutation.address;
            text += &format!("    {DIM}{address:#06x}{DIM:#}  {}\n", mutant.description);
            if let Outcome::Undecided { error: Some(error) } = outcome {
                text += &format!("            error in {error}\n");
            }
        }
    }
    text
}

/// Returns the text of a source file, or nothing if it is not on this machine.
pub(super) fn read_source(file: &str) -> String {
    let bytes = Some(Path::new(file))
        .filter(|path| path.is_file())
        .and_then(|path| files::read(path, "the source", 16 * files::MEBIBYTE).ok());
    decode(&bytes.unwrap_or_default()).0.into_owned()
}

/// Renders a row for each function, with the number of its mutants and their lines.
fn by_function(mutants: &[&(Mutant, Outcome)]) -> String {
    let mut functions: BTreeMap<_, (usize, BTreeSet<u32>)> = BTreeMap::new();
    for (mutant, _) in mutants {
        let (count, lines) = functions
            .entry((mutant.file.as_deref(), &mutant.function))
            .or_default();
        *count += 1;
        lines.extend(mutant.line);
    }
    let row = |((file, function), (count, lines)): ((Option<&str>, _), (_, BTreeSet<u32>))| {
        let lines: Vec<u32> = lines.into_iter().collect();
        let ranges = lines.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        });
        let place = match (file, ranges.collect::<Vec<_>>().join(", ")) {
            (Some(file), lines) if lines.is_empty() => format!("{file}, "),
            (Some(file), lines) => format!("{file}:{lines}, "),
            (None, _) => String::new(),
        };
        format!("  {place}in {function}: {}\n", counted(count, "mutant"))
    };
    functions.into_iter().map(row).collect()
}

/// Formats the score. It is rounded down, so that 100% means every mutant.
fn score(grade: &Grade) -> String {
    format!(
        "{:.1}%",
        (grade.caught() * 1000 / grade.run()) as f64 / 10.0
    )
}

/// Renders the counts, and last the score.
pub(super) fn summary(grade: &Grade) -> String {
    let effort = decimal(grade.effort.as_secs_f64(), 6);
    let out_of_effort =
        grade.count(|outcome| matches!(outcome, Outcome::Undecided { error: None }));
    let rows = [
        (
            grade.caught() - grade.crashed(),
            "caught by a check".to_owned(),
        ),
        (grade.crashed(), "caught by a crash".to_owned()),
        (grade.survived(), "survived".to_owned()),
        (
            out_of_effort,
            format!("undecided after {effort} s of emulated time each; --effort gives more"),
        ),
        (
            grade.undecided() - out_of_effort,
            "undecided, since a scenario ended in an error".to_owned(),
        ),
        (grade.reached - grade.run(), "not in the sample".to_owned()),
        (
            grade.uncovered(),
            "reached by no scenario, and not in the score".to_owned(),
        ),
        (
            grade.in_libraries,
            "in libraries and start-up code, and not in the score".to_owned(),
        ),
    ];
    let rows = rows.iter().filter(|row| row.0 > 0);
    let rows: String = rows
        .map(|(count, what)| format!("{count:>6} {what}\n"))
        .collect();
    format!(
        "{rows}\n{BOLD}score {}{}{BOLD:#}: {} caught {} of {}\n",
        if grade.undecided() > 0 {
            "at least "
        } else {
            ""
        },
        score(grade),
        counted(grade.scenarios, "scenario"),
        grade.caught(),
        counted(grade.run(), "mutant"),
    )
}

/// Renders the counts and every mutant as JSON.
pub(crate) fn to_json(grade: &Grade) -> String {
    let mut mutants = Vec::new();
    for image in &grade.images {
        for (mutant, outcome) in &image.mutants {
            let (status, caught_by, error) = match outcome {
                Outcome::Caught { by, case, is_crash } => {
                    let status = if *is_crash { "crashed" } else { "caught" };
                    (status, Some((display_path(by), case)), None)
                }
                Outcome::Survived => ("survived", None, None),
                Outcome::Undecided { error } => ("undecided", None, error.as_ref()),
                Outcome::Uncovered => ("uncovered", None, None),
            };
            mutants.push(json!({
                "rig": display_path(&image.rig),
                "address": mutant.mutation.address,
                "function": mutant.function,
                "file": mutant.file,
                "line": mutant.line,
                "kind": kind(mutant.mutation.change),
                "change": mutant.description,
                "status": status,
                "caught_by": caught_by.as_ref().map(|(file, _)| file),
                "caught_by_case": caught_by.as_ref().map(|(_, case)| case),
                "error": error,
            }));
        }
    }
    let report = json!({
        "version": 1,
        "score": grade.score(),
        "run": grade.run(),
        "caught": grade.caught(),
        "crashed": grade.crashed(),
        "survived": grade.survived(),
        "undecided": grade.undecided(),
        "reached": grade.reached,
        "uncovered": grade.uncovered(),
        "in_libraries": grade.in_libraries,
        "mutants": mutants,
    });
    format!("{report:#}\n")
}

fn kind(change: Change) -> &'static str {
    match change {
        Change::InvertBranch | Change::InvertSkip | Change::NeverEqual => "branch",
        Change::Compare { .. } | Change::OffByOne => "constant",
        Change::Operator { .. } | Change::OmitOperator(_) => "operator",
        Change::OmitStore(_) => "store",
        Change::OmitCall(_) => "call",
    }
}
