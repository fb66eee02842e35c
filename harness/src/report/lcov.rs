//! Renders coverage, as an LCOV tracefile and for the terminal.

use std::collections::BTreeMap;

use avrig_engine::profile::FileCoverage;

/// Renders an LCOV tracefile.
pub(crate) fn render(files: &BTreeMap<String, FileCoverage>) -> String {
    let mut lines = Vec::new();
    for (file, coverage) in files {
        let functions = || {
            coverage
                .functions
                .iter()
                .map(|(name, &(line, calls))| (name.replace(',', ";"), line, calls))
        };
        lines.push(format!("TN:\nSF:{file}"));
        lines.extend(functions().map(|(name, line, _)| format!("FN:{line},{name}")));
        lines.extend(functions().map(|(name, _, calls)| format!("FNDA:{calls},{name}")));
        lines.push(format!(
            "FNF:{}\nFNH:{}",
            functions().count(),
            functions().filter(|function| function.2 > 0).count()
        ));
        lines.extend(
            coverage
                .lines
                .iter()
                .map(|(line, count)| format!("DA:{line},{count}")),
        );
        lines.push(format!(
            "LF:{}\nLH:{}\nend_of_record",
            coverage.lines.len(),
            coverage.lines_hit()
        ));
    }
    lines.join("\n") + "\n"
}

/// Renders the share of lines that ran, for each file and for all together.
pub(crate) fn summary(files: &BTreeMap<String, FileCoverage>) -> String {
    let counts = || {
        files
            .iter()
            .map(|(file, coverage)| (&**file, coverage.lines_hit(), coverage.lines.len()))
    };
    let all = counts().fold(("all lines", 0, 0), |all, file| {
        (all.0, all.1 + file.1, all.2 + file.2)
    });
    // The percentage is rounded down, so that 100% means every line.
    let row = |(name, hit, found): (&str, usize, usize)| {
        format!(
            "  {:>5.1}%  {hit:>5}/{found:<5}  {name}\n",
            (hit * 1000 / found.max(1)) as f64 / 10.0
        )
    };
    counts()
        .chain([all])
        .map(row)
        .fold("\ncoverage\n".to_owned(), |text, row| text + &row)
}
