//! Reads the edges that a worker's firmware has taken.

use avrig_sim::{EdgeMap, Instant, RunCounts, Span};

use crate::session::{Session, StepResult};

/// An edge's number, and how often it was taken.
pub(super) type Hit = (usize, u64);

/// A worker whose edges are being counted.
pub(super) struct Counting<'a> {
    pub worker: &'a mut Session,
    pub map: &'a EdgeMap,
    /// The counts of `--coverage`, which get all that is counted here.
    outer: Option<RunCounts>,
}

impl<'a> Counting<'a> {
    pub fn new(worker: &'a mut Session, map: &'a EdgeMap) -> Self {
        let counts = RunCounts::new(worker.bench.image.flash());
        let instruments = &mut worker.bench.instruments;
        let outer = instruments.coverage.replace(counts);
        // Where the chip stops must not depend on what else is measured.
        instruments.trusted_until = Instant::NEVER;
        worker.makes_control_runs = false;
        Self { worker, map, outer }
    }

    /// Returns the edges that were taken since the last call, in order.
    pub fn take(&mut self) -> Vec<Hit> {
        let (mut hits, pc) = (Vec::with_capacity(128), self.worker.bench.pc());
        if let Some(counts) = &mut self.worker.bench.instruments.coverage {
            self.outer.iter_mut().for_each(|outer| outer.merge(counts));
            self.map
                .drain(counts, pc, |edge, count| hits.push((edge, count)));
        }
        hits
    }

    /// Lets time pass, and then does what [`Counting::take`] does.
    pub fn wait(&mut self, span: Span) -> StepResult<Vec<Hit>> {
        self.worker.advance_to(self.worker.instant() + span)?;
        Ok(self.take())
    }
}

impl Drop for Counting<'_> {
    fn drop(&mut self) {
        self.take();
        self.worker.bench.instruments.coverage = self.outer.take();
    }
}

/// A set of edges.
#[derive(Clone)]
pub(super) struct EdgeSet(Vec<bool>);

impl EdgeSet {
    pub fn new(map: &EdgeMap) -> Self {
        Self(vec![false; map.size()])
    }

    pub fn contains(&self, edge: usize) -> bool {
        self.0[edge]
    }

    /// Adds these edges, and returns whether any was new.
    pub fn add(&mut self, hits: &[Hit]) -> bool {
        let is_new = |hit: &&Hit| !std::mem::replace(&mut self.0[hit.0], true);
        hits.iter().filter(is_new).count() > 0
    }
}
