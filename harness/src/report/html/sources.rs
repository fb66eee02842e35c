//! Converts the firmware's source files for the page, with their coverage and their mutants.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use avrig_config::text::display_path;
use avrig_engine::mutation::{Grade, Outcome};
use avrig_engine::profile::FileCoverage;

use crate::page::report::{MutantData, SourceData};
use crate::report::grade::read_source;

/// The room for the text of all files together.
const TOTAL_BYTES: usize = 4 << 20;

/// Lists the files that have coverage or a mutant that was not caught, by name.
pub(super) fn convert<'a>(
    covered: &BTreeMap<String, FileCoverage>,
    grade: Option<&'a Grade>,
) -> Vec<SourceData<'a>> {
    let mut sources: BTreeMap<&str, SourceData<'a>> = BTreeMap::new();
    for (file, coverage) in covered {
        sources.entry(file).or_default().counts = coverage.lines.clone().into_iter().collect();
    }
    let images = grade.into_iter().flat_map(|grade| &grade.images);
    for (mutant, outcome) in images.flat_map(|image| &image.mutants) {
        let status = match outcome {
            Outcome::Caught { .. } => continue,
            Outcome::Survived => "survived",
            Outcome::Undecided { .. } => "undecided",
            Outcome::Uncovered => "uncovered",
        };
        if let (Some(file), Some(line)) = (&mutant.file, mutant.line) {
            sources.entry(file).or_default().mutants.push(MutantData {
                line,
                address: mutant.mutation.address,
                change: &mutant.description,
                status,
            });
        }
    }

    let (mut by_need, mut room) = (Vec::from_iter(&mut sources), TOTAL_BYTES);
    by_need.sort_by_key(|(_, source)| Reverse(source.mutants.len()));
    for (file, source) in by_need {
        source.file = display_path(Path::new(file));
        source.text = Some(read_source(file)).filter(|text| (1..=room).contains(&text.len()));
        room -= source.text.as_ref().map_or(0, String::len);
    }
    sources.into_values().collect()
}
