//! Holds the steps of a recording, and runs each as it is added, so that they are known to pass.

use std::collections::HashSet;

use avrig_config::diagnostic::Result;
use avrig_config::units::millis;
use avrig_config::yaml::Node;
use avrig_engine::bench::{Bench, ResetKind};
use avrig_engine::session::{Session, Snapshots};
use avrig_engine::step::StepReader;
use avrig_engine::write;
use avrig_sim::{Instant, Span};

use super::effects::Effect;
use crate::play::SLICE_MS;
use crate::project::registry;

/// The steps that have been written so far, and the session that has run them.
pub(super) struct Script {
    pub session: Session,
    reader: StepReader,
    pub steps: Vec<Node>,
    /// How many of the steps are checks.
    pub checks: usize,
    /// The latest input: its index in `steps`, and its instant.
    input: Option<(usize, Instant)>,
}

impl Script {
    pub fn new(bench: Bench) -> Self {
        Self {
            reader: StepReader::new(&bench.rig, &registry::STEPS, None),
            session: Session::new(bench, Snapshots::default()),
            steps: Vec::new(),
            checks: 0,
            input: None,
        }
    }

    pub fn millis(&self, count: u64) -> Span {
        millis(count, self.session.bench.clock())
    }

    /// Writes a span as a scenario does.
    pub fn span(&self, span: Span) -> Node {
        Node::of_text(&write::span(span, self.session.bench.clock()))
    }

    /// Adds a step, and runs it.
    fn run(&mut self, keys: Vec<(&str, Node)>) -> Result<()> {
        let node = Node::of_entries(keys);
        self.steps.push(node.clone());
        let step = self.reader.read(&node)?;
        step.run(&mut self.session)
            .map_err(|failure| failure.diagnostic)
    }

    /// Adds a `wait` until `at`, unless that has come.
    pub fn wait_until(&mut self, at: Instant) -> Result<()> {
        match at - self.session.instant() {
            Span::ZERO => Ok(()),
            span => self.run(vec![("wait", self.span(span))]),
        }
    }

    /// Adds an input. It gets an `id`, which is written only if a check needs it.
    pub fn give(&mut self, mut keys: Vec<(&str, Node)>) -> Result<()> {
        let index = self.steps.len();
        keys.push(("id", Node::of_text(&id_of(index))));
        self.run(keys)?;
        self.input = Some((index, self.session.instant()));
        Ok(())
    }

    /// Adds the check of an effect, in the first form that proves something and is over by `next`.
    pub fn expect(&mut self, effect: &Effect, next: Instant) -> Result<()> {
        let bounds = match effect.is_text {
            // A check that may wait, however briefly, gets a control run of its own.
            false => vec![vec![("within", self.span(self.millis(SLICE_MS)))]],
            // The same text may lie unread from before the input. Only a check with a bound ignores that.
            true => {
                let timed = self.input.map(|(index, since)| {
                    let within = self.whole_seconds(effect.at - since);
                    vec![("since", Node::of_text(&id_of(index))), ("within", within)]
                });
                [Vec::new()].into_iter().chain(timed).collect()
            }
        };
        for value in &effect.values {
            let condition = (
                "expect",
                Node::of_entries([(&effect.subject, value.clone())]),
            );
            for bounds in &bounds {
                if self.attempt(
                    effect.at,
                    [std::slice::from_ref(&condition), bounds].concat(),
                    next,
                )? {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Waits until `at` and makes a check. Both are undone unless the check is met there, is over by
    /// `next`, and fails in its control run.
    fn attempt(&mut self, at: Instant, check: Vec<(&str, Node)>, next: Instant) -> Result<bool> {
        let (saved, count) = (self.session.save()?, self.steps.len());
        let suspect_checks = self.session.suspect_checks();
        let is_kept = self.wait_until(at).and_then(|()| self.run(check)).is_ok()
            && self.session.suspect_checks() == suspect_checks
            && self.session.instant() == at
            && self.session.bench.now() <= next;
        if is_kept {
            self.checks += 1;
        } else {
            self.session.restore(&saved);
            self.steps.truncate(count);
        }
        Ok(is_kept)
    }

    /// Adds the check for a reset at `at`, without which the scenario would fail.
    pub fn expect_reset(&mut self, kind: ResetKind, at: Instant) -> Result<()> {
        let suspect_checks = self.session.suspect_checks();
        let mut keys = vec![
            ("expect", write::step([("reset", kind.name())])),
            ("within", self.whole_seconds(at - self.session.instant())),
        ];
        self.run(keys.clone())?;
        if self.session.suspect_checks() != suspect_checks {
            keys.push(("allow", Node::of_text("passes-without-input")));
            self.steps.pop();
            self.steps.push(Node::of_entries(keys));
        }
        self.checks += 1;
        Ok(())
    }

    /// Writes the next whole number of seconds above a span.
    fn whole_seconds(&self, span: Span) -> Node {
        let second = self.millis(1000);
        self.span(second * (span.0 / second.0 + 1))
    }

    /// Returns the steps, without the ids that nothing counts from.
    pub fn into_steps(self) -> Vec<Node> {
        let text_of = |step: &Node, key| step.get(key).map(Node::summary);
        let used: HashSet<String> = self
            .steps
            .iter()
            .filter_map(|step| text_of(step, "since"))
            .collect();
        let tidy = |step: &Node| match text_of(step, "id") {
            Some(id) if !used.contains(&id) => write::without_id(step),
            _ => step.clone(),
        };
        self.steps.iter().map(tidy).collect()
    }
}

fn id_of(index: usize) -> String {
    format!("step {}", index + 1)
}
