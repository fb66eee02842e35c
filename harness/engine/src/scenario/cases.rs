//! Reads `cases`, each row of which makes a test of its own from one scenario file.

use std::collections::HashSet;

use avrig_config::diagnostic::Result;
use avrig_config::text::printable;
use avrig_config::yaml::template::{Allowance, Parameters};
use avrig_config::yaml::{Node, Value};

use crate::step::Names;
use crate::write;

const MAX_CASES: usize = 1000;
/// The most characters in a label that is made from a row's values, and in a tag.
const MAX_LABEL: usize = 60;
/// The key of a row that names it. Steps may use it, but need not.
pub(super) const NAME: &str = "name";

/// One row of `cases`.
#[derive(Clone)]
pub struct Row {
    /// What tells it from the other rows in reports: its `name`, or else its values.
    pub label: String,
    /// The label in a form that can be part of a file's name. It too is unique.
    pub tag: String,
    values: Node,
    /// The number of rows in its file.
    rows: usize,
}

/// A scenario file with the values of one row filled in, or a file without `cases` as it is.
pub struct Variant {
    /// The keys of the scenario, without `cases`.
    pub root: Node,
    pub(super) row: Option<Row>,
    pub(super) names: Names,
}

impl Row {
    /// Reads the rows of a scenario file. A file without `cases` has the single row `None`.
    pub fn all(root: &Node) -> Result<Vec<Option<Self>>> {
        let Some(cases) = root.get("cases") else {
            return Ok(vec![None]);
        };
        let rows = cases.list("rows, such as `{ knob: 50% }`")?;
        if rows.is_empty() {
            let error = cases.error("there are no cases here, so nothing would run");
            return Err(error.help("add a row, or remove `cases`"));
        }
        if let Some(extra) = rows.get(MAX_CASES) {
            let error = extra.error(format!("this scenario has more than {MAX_CASES} cases"));
            return Err(error.help("split it into several files"));
        }
        let (mut seen, mut labels, mut tags) = (HashSet::new(), HashSet::new(), HashSet::new());
        let read = |(values, number): (&Node, usize)| {
            values.entries("a row of names with their values, such as `{ knob: 50% }`")?;
            let whole = match values.get(NAME) {
                Some(name) => printable(name.text("a name")?.trim()),
                None => write::one_line(values),
            };
            let mut label = match whole.char_indices().nth(MAX_LABEL) {
                Some((end, _)) if values.get(NAME).is_none() => format!("{}...", &whole[..end]),
                _ => whole.clone(),
            };
            if !seen.insert(whole) {
                let error = values.error(format!("an earlier case is `{label}` too"));
                return Err(error.help("remove one, or give each a `name` of its own"));
            }
            let mut tag = tag_of(&label);
            while label.is_empty() || !labels.insert(label.clone()) {
                label += &format!("#{number}");
            }
            while !tags.insert(tag.clone()) {
                tag += &format!("-{number}");
            }
            Ok(Some(Self {
                label,
                tag,
                values: values.clone(),
                rows: rows.len(),
            }))
        };
        rows.iter().zip(1..).map(read).collect()
    }
}

/// Joins the words of a label with dashes, in lower case, since some file systems know no other.
fn tag_of(label: &str) -> String {
    let label = label.to_lowercase();
    let words = label.split(|letter: char| !letter.is_alphanumeric());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let tag = words.join("-");
    tag[..tag.floor_char_boundary(MAX_LABEL)].to_owned()
}

impl Variant {
    /// Fills a row's values into a scenario file.
    pub fn new(root: &Node, row: Option<&Row>) -> Result<Self> {
        let Some(row) = row else {
            return Ok(Self {
                root: root.clone(),
                row: None,
                names: Names::default(),
            });
        };
        let parameters = Parameters::default().with(&row.values)?;
        let mut names = Names::new(parameters, Allowance::for_one_of(row.rows));
        let mut entries = root.entries("a scenario")?.to_vec();
        entries.retain(|entry| &*entry.name != "cases");
        for entry in &mut entries {
            entry.value = names.fill(&entry.value)?;
            // Steps may also use what earlier ones capture.
            if &*entry.name != "steps" {
                entry.value = names.finish(&entry.value)?;
            }
        }
        let root = Node {
            value: Value::Map(entries.into()),
            place: root.place.clone(),
        };
        let row = Some(row.clone());
        Ok(Self { root, row, names })
    }
}
