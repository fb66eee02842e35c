//! `explore`, `monkey` and `cut-power`: many runs from one saved session.
//!
//! Whatever a search does to the bench, it does through ordinary steps. So the steps that led to a
//! failure are a scenario that fails the same way. Work is cut up and judged in a fixed order, so
//! the verdict does not depend on the number of threads.

mod cut_power;
mod games;
mod monkey;
mod pool;
mod progress;
mod sequences;
mod shrink;
mod tree;

use avrig_config::diagnostic::Place;
use avrig_config::yaml::Node;

pub(crate) use self::pool::Cores;
use self::pool::Pool;
pub(crate) use self::progress::without_bars;
use crate::scenario::{Search, StepReader};
use crate::session::{Judged, SavedSession, Session};
use crate::verdict::{Failure, SearchReport};

/// A failure, and the way to it from where the search began.
pub(crate) struct Finding {
    failure: Box<Failure>,
    steps: Vec<Node>,
}

type Searched = Result<SearchReport, Finding>;

/// Leaves the bench as it is once the last press has finished.
pub(crate) fn run(session: &mut Session, search: &Search, place: Option<&Place>) -> Judged {
    session.settle_for_search()?;
    let root = session.save()?;
    let mut pool = Pool::new(session, place);
    let searched = match search {
        Search::Games(games) => games::explore(games, &mut pool, root),
        Search::Sequences(sequences) => sequences::explore(sequences, &mut pool, root),
        Search::Monkey(monkey) => monkey::run(monkey, &mut pool, &root),
        Search::CutPower(cut_power) => cut_power::run(cut_power, &mut pool, &root),
    };
    pool.close();
    match searched {
        Ok(report) => {
            session.add_search(SearchReport {
                place: place.cloned(),
                ..report
            });
            Ok(())
        }
        Err(Finding { failure, steps }) => {
            session.replay = Some(steps).filter(|steps| !steps.is_empty());
            Err(failure)
        }
    }
}

impl Finding {
    /// For a failure of the search as a whole, which no one run shows.
    fn of_search(failure: Box<Failure>) -> Self {
        Self {
            failure,
            steps: Vec::new(),
        }
    }

    /// `earlier` came before the steps that the worker has run since it was restored.
    fn after(
        earlier: impl IntoIterator<Item = Node>,
        worker: &mut Session,
        failure: Box<Failure>,
    ) -> Self {
        let steps = earlier.into_iter().chain(worker.take_trail()).collect();
        Self { failure, steps }
    }

    fn note(self, note: impl AsRef<str>) -> Self {
        Self {
            failure: self.failure.amend(|said| said.note(note)),
            ..self
        }
    }
}

/// Runs steps that a search has made up.
fn run_nodes(worker: &mut Session, nodes: &[Node]) -> Judged {
    let mut reader = StepReader::new(None);
    nodes.iter().try_for_each(|node| {
        let step = reader.read(node, &worker.bench.rig)?;
        worker.run(&step)
    })
}

/// One whole run from `root`: made-up steps, then `rest`, and the end of a scenario.
fn run_through(
    worker: &mut Session,
    root: &SavedSession,
    nodes: &[Node],
    rest: impl FnOnce(&mut Session) -> Judged,
) -> Result<(), Finding> {
    worker.restore(root);
    let ran = run_nodes(worker, nodes)
        .and_then(|()| rest(worker))
        .and_then(|()| worker.judge_the_end());
    ran.map_err(|failure| Finding::after([], worker, failure))
}
