//! The `explore` step with `inputs`, which tries every sequence of presses up to a depth.

use std::sync::Arc;

use avrig_config::diagnostic::Result;
use avrig_config::keys;
use avrig_config::keys::{Key, ValueType};
use avrig_config::yaml::{Fields, Node};

use super::generated::run_then_alone;
use super::press::{GAP, HOLD, INPUTS, read_inputs};
use crate::search::tree::{self, Task, Tree};
use crate::search::{self, Finding, Pool, SearchResult};
use crate::session::{SavedSession, Session, StepResult};
use crate::step::{self, Action, Role, Step, StepKind, StepReader};
use crate::verdict::SearchReport;

pub(super) const KIND: StepKind = StepKind::new(
    Key::required(
        "explore",
        ValueType::Keys(&[KEYS]),
        "Tries every sequence of presses",
    ),
    Role::Search,
    read,
);

const KEYS: &[Key] = &[
    INPUTS,
    Key::required(
        "depth",
        ValueType::Number,
        "The presses in the longest sequence",
    ),
    HOLD,
    GAP,
    Key::optional("then", ValueType::Steps, "The steps to run afterwards"),
    LIMIT,
];

/// The key that stops a search early.
pub const LIMIT: Key = Key::optional("limit", ValueType::Number, "Stops after this many presses");

const MAX_DEPTH: u64 = 64;
/// The most sequences that may be asked for without a `limit`. So many are days of work on one
/// machine.
const MAX_SEQUENCES: u64 = 100_000_000;

struct Sequences {
    /// The name of each input, with a `press` step for it.
    presses: Vec<(String, Step)>,
    depth: usize,
    then: Vec<Step>,
    limit: Option<u64>,
}

fn read(value: &Node, _: &Fields<'_>, reader: &mut StepReader) -> Result<Box<dyn Action>> {
    let fields = &value.fields("`explore` with inputs", &keys::names(&[KEYS]))?;
    let rig = &Arc::clone(&reader.rig);
    let (inputs, limit) = (read_inputs(fields, rig)?, read_limit(fields)?);
    let depth_node = fields.require("depth")?;
    let depth = depth_node.whole_number("a depth", 1..=MAX_DEPTH)?;
    if limit.is_none() && (inputs.len() as u64).saturating_pow(depth as u32) > MAX_SEQUENCES {
        let error = depth_node.error(format!("this makes more than {MAX_SEQUENCES} sequences"));
        return Err(
            error.help("give a smaller depth or fewer inputs, set a `limit`, or use `monkey`")
        );
    }
    let presses = inputs.iter().map(|input| {
        let name = rig.parts.name(input.index());
        let timing = ["hold", "gap"]
            .into_iter()
            .filter_map(|key| Some((key, fields.get(key)?.clone())));
        let step = Node::of_entries([("press", Node::of_text(name))].into_iter().chain(timing));
        Ok((name.to_owned(), reader.read(&step)?))
    });
    let presses = presses.collect::<Result<_>>()?;
    Ok(Box::new(Sequences {
        presses,
        depth: depth as usize,
        then: reader.read_then(fields)?,
        limit,
    }))
}

/// Reads [`LIMIT`].
pub fn read_limit(fields: &Fields<'_>) -> Result<Option<u64>> {
    fields.read("limit", |node| {
        node.whole_number("a number of presses", 1..=u64::MAX)
    })
}

impl Action for Sequences {
    fn run(&self, session: &mut Session, step: &Step) -> StepResult {
        search::run(session, step.place(), |pool, root| search(self, pool, root))
    }

    fn run_without_firmware(&self, idle: &mut Session, _: &Step) -> StepResult {
        run_then_alone(idle, &self.then)
    }

    fn checks_something(&self) -> bool {
        true
    }
}

fn search(sequences: &Sequences, pool: &mut Pool<'_>, root: SavedSession) -> SearchResult {
    let mut explorer = Explorer {
        sequences,
        count: 0,
    };
    let first = Task {
        from: Arc::new(root),
        action: Vec::new(),
        length: 0,
    };
    let is_complete = tree::walk(&mut explorer, pool, first, sequences.limit)?;
    Ok(SearchReport {
        is_complete,
        presses: explorer.count,
        ..SearchReport::new(
            "explore",
            explorer.count,
            "sequence",
            &[
                "other seeds",
                "other timings of presses",
                "longer sequences",
            ],
        )
    })
}

/// The tree of sequences. An action is a whole sequence, as indices of inputs, of which only the
/// last is still to be pressed.
struct Explorer<'a> {
    sequences: &'a Sequences,
    /// The number of sequences tried. It is also that of presses, since each sequence adds one to
    /// its parent.
    count: u64,
}

impl Explorer<'_> {
    fn names(&self, inputs: &[usize]) -> String {
        inputs
            .iter()
            .map(|&input| &*self.sequences.presses[input].0)
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// Presses the last of `inputs`, and returns the state from which longer sequences go on, if
    /// any do.
    ///
    /// Each sequence also ends as a scenario would, so that a failure shows at the press that
    /// caused it.
    fn press(&self, worker: &mut Session, inputs: &[usize]) -> StepResult<Option<SavedSession>> {
        let Some(&last) = inputs.last() else {
            return Ok(Some(worker.save()?));
        };
        self.sequences.presses[last].1.run(worker)?;
        // Let the press finish, so that `then` sees what it has done.
        worker.settle_for_search()?;
        let saved = (inputs.len() < self.sequences.depth)
            .then(|| worker.save())
            .transpose()?;
        step::run_all(worker, &self.sequences.then)?;
        worker.end_run()?;
        Ok(saved)
    }
}

impl Tree for Explorer<'_> {
    type Action = Vec<usize>;
    type Outcome = Option<SavedSession>;

    fn attempt(
        &self,
        worker: &mut Session,
        inputs: &Vec<usize>,
    ) -> std::result::Result<Self::Outcome, Finding> {
        worker.bench.set_label(|| self.names(inputs));
        self.press(worker, inputs).map_err(|failure| {
            let earlier = inputs[..inputs.len().saturating_sub(1)].iter();
            let earlier = earlier.map(|&input| self.sequences.presses[input].1.source.clone());
            Finding::after(earlier, worker, failure)
                .note(format!("on pressing {}", self.names(inputs)))
        })
    }

    fn conclude(&mut self, task: &Task<Vec<usize>>, saved: Self::Outcome) -> Vec<Task<Vec<usize>>> {
        self.count += u64::from(task.length > 0);
        let Some(from) = saved.map(Arc::new) else {
            return Vec::new();
        };
        let next = |input| Task {
            from: Arc::clone(&from),
            action: [&task.action[..], &[input]].concat(),
            length: task.length + 1,
        };
        (0..self.sequences.presses.len()).map(next).collect()
    }
}
