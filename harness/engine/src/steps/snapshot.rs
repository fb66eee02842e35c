//! The `snapshot` step.

use avrig_config::diagnostic::{Diagnostic, Place, Result};
use avrig_config::keys::{Key, ValueType};
use avrig_config::text::{display_path, printable};
use avrig_config::yaml::{Fields, Node};
use avrig_parts::PartId;
use avrig_parts::builtin::Grid;
use avrig_parts::drawing::Glyph;
use avrig_sim::Instant;

use crate::rig::Rig;
use crate::session::{Session, Snapshots, StepResult};
use crate::step::{Action, Role, Step, StepKind, StepReader};
use crate::verdict::{Comparison, Drawing, Failure, FailureKind};

pub(super) const KIND: StepKind = StepKind::new(
    Key::required(
        "snapshot",
        ValueType::Text,
        "Compares a text picture with the stored one",
    ),
    Role::Check,
    read,
)
.with_options(&[Key::optional("of", ValueType::Texts, "The parts to show")])
.outside_searches();

struct Snapshot {
    name: String,
    parts: Vec<usize>,
}

fn read(value: &Node, fields: &Fields<'_>, reader: &mut StepReader) -> Result<Box<dyn Action>> {
    Ok(Box::new(Snapshot {
        name: read_snapshot_name(value)?,
        parts: shown_parts(fields.get("of"), &reader.rig)
            .map_err(|error| error.at(fields.place()))?,
    }))
}

/// Reads a snapshot's name, which must be safe as part of a file's name.
fn read_snapshot_name(value: &Node) -> Result<String> {
    let name = value.text("a name")?;
    let is_allowed =
        |letter: char| letter.is_alphanumeric() || matches!(letter, '-' | '_' | ' ' | '.');
    if name.is_empty() || name.len() > 100 || !name.chars().all(is_allowed) {
        let error = value.error(format!("`{name}` cannot name a snapshot"));
        return Err(
            error.help("use up to 100 letters, digits, spaces, dots, dashes and underscores")
        );
    }
    Ok(name.to_owned())
}

/// Returns the indices of the parts that `of` names. Without it they are the grids, or else all
/// outputs.
pub fn shown_parts(of: Option<&Node>, rig: &Rig) -> Result<Vec<usize>> {
    let parts = &rig.parts;
    let Some(names) = of else {
        let grids: Vec<usize> = parts.all::<Grid>().map(PartId::index).collect();
        let shown = if grids.is_empty() {
            parts.outputs()
        } else {
            grids
        };
        return match shown.is_empty() {
            true => Err(
                Diagnostic::new("the rig has nothing that a snapshot could show")
                    .help("add an LED to it"),
            ),
            false => Ok(shown),
        };
    };
    let read = |node: &Node| {
        let name = node.text("the name of a part")?;
        let index = parts.index_of(name);
        let index = index.ok_or_else(|| {
            node.error(format!("the rig has no part `{name}`"))
                .suggest(name, parts.names())
        })?;
        match parts.part(index).picture(parts, Instant::ZERO) {
            Some(_) => Ok(index),
            None => Err(node
                .error(format!(
                    "`{name}` is a {}, which shows nothing",
                    parts.kind(index)
                ))
                .help("leave it out")),
        }
    };
    names.one_or_more("part")?.iter().map(read).collect()
}

impl Action for Snapshot {
    fn run(&self, session: &mut Session, step: &Step) -> StepResult {
        snapshot(session, &self.name, &self.parts, step.place())
    }

    /// Does nothing, since the real step has compared its picture with that chip's.
    fn run_without_firmware(&self, _: &mut Session, _: &Step) -> StepResult {
        Ok(())
    }

    fn checks_something(&self) -> bool {
        true
    }
}

/// Takes a picture, and compares it with the stored one. A mismatch with the file is kept for the
/// end of the scenario.
fn snapshot(
    session: &mut Session,
    name: &str,
    parts: &[usize],
    place: Option<&Place>,
) -> StepResult {
    if session.follows_press() {
        let diagnostic =
            Diagnostic::new("a snapshot straight after a press shows what was there before it");
        return Err(diagnostic
            .help("first `expect` what the press changes, or `wait`")
            .into());
    }
    let actual = session.picture(parts, &|| format!("the snapshot `{name}`"), place)?;
    if let Some(earlier) = session
        .snapshots
        .taken
        .insert(name.to_owned(), actual.clone())
    {
        if earlier == actual {
            return Ok(());
        }
        let diagnostic = Diagnostic::new(format!(
            "the snapshot `{name}` differs from when this run last took it"
        ));
        return Err(snapshot_failure(
            session,
            diagnostic.help("give each picture a name of its own"),
            name,
            Some(&earlier),
            &actual,
        ));
    }

    let touches_files = !session.meter.is_verdict_only();
    let snapshots = &mut session.snapshots;
    let (path, pending) = (
        snapshots.path(name, "snap"),
        snapshots.path(name, "snap.new"),
    );
    let stored = Snapshots::read(&path).or_else(|error| {
        if snapshots.update {
            Ok(None)
        } else {
            Err(error)
        }
    })?;
    if stored.as_ref() == Some(&actual) {
        // Remove any picture that an earlier run left for review. Usually there is none.
        if touches_files {
            _ = std::fs::remove_file(pending);
        }
        return Ok(());
    }

    if snapshots.update {
        snapshots.outdated.push(name.to_owned());
        return Ok(());
    }
    let mut diagnostic = Diagnostic::new(match stored {
        Some(_) => format!("the snapshot `{name}` differs from {}", display_path(&path)),
        None => format!(
            "the snapshot `{name}` is missing: there is no {}",
            display_path(&path)
        ),
    });
    if !touches_files {
        return Err(session.failure_now(FailureKind::Snapshot, diagnostic));
    }
    if let Err(error) = snapshots.write(&pending, name, &actual) {
        diagnostic = diagnostic.note(error.message());
    }
    let diagnostic = diagnostic.at(place).help("if the actual picture is right, accept it with `avrig test --update` or `cargo insta review`");
    let failure = snapshot_failure(session, diagnostic, name, stored.as_deref(), &actual);
    if session.snapshots.mismatch.is_none() {
        session.bench.record_failure(session.state.instant);
        session.snapshots.mismatch = Some(failure);
    }
    Ok(())
}

fn snapshot_failure(
    session: &Session,
    diagnostic: Diagnostic,
    name: &str,
    expected: Option<&str>,
    actual: &str,
) -> Box<Failure> {
    let comparison = Comparison {
        title: name.to_owned(),
        expected: expected.map(|text| colour_in(session, text)),
        actual: colour_in(session, actual),
    };
    session.failure_with(
        FailureKind::Snapshot,
        diagnostic,
        session.state.instant,
        vec![comparison],
    )
}

/// Colours the lines below a grid's name by its legend.
fn colour_in(session: &Session, text: &str) -> Drawing {
    let parts = &session.bench.parts;
    let mut grid = None;
    let colour_line = |line: &str| {
        let heading = line.split_once(':').map(|(name, _)| name);
        if let Some(name) = heading {
            grid = parts
                .all::<Grid>()
                .find(|id| parts.name(id.index()) == name);
        }
        let legend = grid.filter(|_| heading.is_none()).map(|id| parts.get(id));
        let glyph = |letter| {
            legend
                .and_then(|grid| grid.read_glyph(letter))
                .unwrap_or(Glyph {
                    letter,
                    colour: None,
                })
        };
        printable(line).chars().map(glyph).collect()
    };
    text.lines().map(colour_line).collect()
}
