//! Aims one interrupt at one instruction boundary, by moving an input or pausing a clock.
//!
//! A move changes what the firmware does meanwhile, so the first run seldom hits. Each measures by how
//! much it missed, for the next.

use std::ops::Range;
use std::sync::Arc;

use avrig_config::units::{self, millis};
use avrig_config::yaml::Node;
use avrig_sim::{DataMap, FaultKind, Frequency, Instant, Span};

use super::plan::Pair;
use super::script::{Piece, Script, join_waits, wait, with_key};
use super::survey::{MIN_TAIL_MS, without_notes};
use crate::search::Finding;
use crate::session::{Input, SavedSession, Session, StepResult};
use crate::step::StepReader;
use crate::verdict::{Failure, FailureKind};
use crate::write;

/// The most runs in which one attempt may correct its aim.
const MAX_CORRECTIONS: usize = 8;
/// How long before and after the aimed instant the detector watches: in the first run, if that finds the
/// code elsewhere, and once the aim is close. It always watches the first span after it.
const WATCH: Span = Span(1 << 14);
const WIDE_WATCH: Span = Span(1 << 18);
const CLOSE_WATCH: Span = Span(1 << 10);
/// A few cycles more than an instruction takes, by which the chip can be ahead of an input.
const MARGIN: Span = Span(12);
/// The cycles by which a control run misses the boundary.
const CONTROL_OFFSET: i64 = 48;

/// A script, with what its run as written has shown.
pub(super) struct Stage<'a> {
    pub script: Script<'a>,
    /// A checkpoint before each piece.
    pub checkpoints: Vec<Checkpoint>,
    /// The steps of that run, from the start of the search.
    pub steps: Vec<Node>,
    /// Whether the user's checks are beside the point, since the steps are not as the user wrote them.
    pub judges_only_races: bool,
    pub clock: Frequency,
    pub map: Arc<DataMap>,
    /// The value of `ignore`.
    pub ignored: Option<Node>,
}

/// The moment before a piece, in the run as written.
pub(super) struct Checkpoint {
    /// The state then. A long script has one only now and then.
    pub state: Option<SavedSession>,
    /// The number of steps before it.
    pub steps: usize,
    /// How far the bench had run, and when an input could begin.
    pub now: Instant,
    pub next_input_at: Instant,
    /// The input that the piece made, if it was just one.
    pub input: Option<Input>,
}

/// An interrupt to be aimed at a boundary.
pub(super) struct Attempt {
    pub pair: Pair,
    pub lever: Lever,
    /// When the interrupt was requested in the run as written.
    pub requested: Instant,
    /// The cycles to move by, at first.
    pub shift: i64,
}

/// What an attempt moves.
pub(super) enum Lever {
    /// The input that raises the interrupt.
    Source(Edge),
    /// An input that the interrupted code answers.
    Target(Edge),
    /// The phase of the peripheral with this name.
    Clock(&'static str),
}

/// The point in a script from which all inputs come later, or sooner.
pub(super) struct Edge {
    piece: usize,
    cut: Cut,
    /// The least shift. It is negative where waits before the input can be shortened.
    pub min_shift: i64,
}

/// A point within an input.
enum Cut {
    Start,
    /// The start of a later byte, between these two `send` steps.
    Byte([Node; 2]),
    /// The release of a button that is held for so long.
    Release(Span),
}

/// What came of an attempt that found no failure.
#[derive(Default)]
pub(super) struct Outcome {
    pub runs: u64,
    pub is_hit: bool,
    /// Whether a run failed, but so did those that just missed the boundary.
    pub is_excused: bool,
}

/// How near an interrupt came to its boundary.
enum Aim {
    Hit,
    /// It would have hit, if it had been requested so many cycles later.
    Missed(i64),
    /// The interrupt or the boundary was not seen.
    Lost,
}

/// Returns the cycles from one instant to another, which may be earlier.
pub(super) fn signed_gap(from: Instant, to: Instant) -> i64 {
    to.0.wrapping_sub(from.0).cast_signed()
}

fn shifted(at: Instant, shift: i64) -> Instant {
    Instant(at.0.saturating_add_signed(shift))
}

impl Attempt {
    /// Returns when the interrupt should be requested, after a move by `shift`.
    fn aimed_at(&self, shift: i64) -> Instant {
        match self.lever {
            Lever::Target(_) => self.requested,
            _ => shifted(self.requested, shift),
        }
    }

    fn allows(&self, shift: i64) -> bool {
        match &self.lever {
            Lever::Source(edge) | Lever::Target(edge) => shift >= edge.min_shift,
            Lever::Clock(_) => shift >= 0,
        }
    }

    /// Returns the shift that makes up for a miss.
    fn corrected(&self, shift: i64, miss: i64) -> i64 {
        match self.lever {
            Lever::Target(_) => shift - miss,
            _ => shift + miss,
        }
    }

    /// Reads from a run's log how near the interrupt came.
    fn aim_of(&self, worker: &Session, shift: i64) -> Option<Aim> {
        let (log, Pair { boundary, vector }) = (worker.bench.access_log()?, self.pair);
        let runs = log.runs.iter().filter(|run| run.vector == vector);
        let run = runs.min_by_key(|run| signed_gap(run.requested, self.aimed_at(shift)).abs())?;
        if run.interrupted == boundary {
            return Some(Aim::Hit);
        }
        let sites = log
            .visits
            .iter()
            .filter(|(site, _)| site.boundary == boundary);
        let visits = sites.flat_map(|(_, visits)| visits);
        let misses = visits
            .filter(|visit| visit.enabled >> vector & 1 != 0)
            .map(|visit| {
                let gap = signed_gap(run.requested, visit.at);
                match visit.at >= run.ended {
                    true => (gap - signed_gap(run.entered, run.ended)).max(1),
                    false => gap.min(-1),
                }
            });
        let possible = misses.filter(|&miss| self.allows(self.corrected(shift, miss)));
        possible.min_by_key(|miss| miss.abs()).map(Aim::Missed)
    }
}

impl Stage<'_> {
    /// Returns the latest point before `at` at which an input of `during` begins or goes on.
    pub fn edge_before(&self, at: Instant) -> Option<Edge> {
        let pieces = &self.script.pieces[..self.script.during];
        let begun =
            self.checkpoints[..pieces.len()].partition_point(|before| before.next_input_at <= at);
        let piece = pieces[..begun].iter().rposition(Piece::is_input)?;
        let began = self.checkpoints[piece].next_input_at;
        let cut = self.cut_within(piece, at);
        let min_shift = match cut {
            Some(_) => 0,
            None => signed_gap(
                began,
                self.checkpoints[self.waits_before(piece)].next_input_at,
            )
            .min(0),
        };
        let cut = cut.unwrap_or(Cut::Start);
        Some(Edge {
            piece,
            cut,
            min_shift,
        })
    }

    /// Returns the first of the waits that come just before a piece, or else that piece.
    fn waits_before(&self, piece: usize) -> usize {
        let earlier = self.script.pieces[..piece].iter();
        piece
            - earlier
                .rev()
                .take_while(|piece| piece.step().is_none())
                .count()
    }

    /// Returns the release or the later byte that a piece had come to by `at`.
    fn cut_within(&self, piece: usize, at: Instant) -> Option<Cut> {
        let step_until = &self.checkpoints[piece].input.as_ref()?.step_until;
        let (whole, contact) = step_until(Instant::NEVER)?;
        self.script.pieces[piece]
            .step()
            .filter(|step| step.source.get("id").is_none())?;
        if let Some(hold) = whole.get("hold") {
            let hold = units::span(hold, self.clock).ok()?;
            return (at >= contact + hold).then_some(Cut::Release(hold));
        }
        let bytes = whole.get("send")?.list("").ok()?;
        let sent = step_until(at - MARGIN)?.0.get("send")?.list("").ok()?.len();
        let (first, rest) = bytes.split_at(sent.min(bytes.len() - 1));
        let send = |bytes| with_key(&whole, "send", as_text(bytes));
        (!first.is_empty()).then(|| Cut::Byte([send(first), send(rest)]))
    }

    /// Makes an attempt on a worker.
    pub fn attempt(&self, worker: &mut Session, attempt: &Attempt) -> Result<Outcome, Finding> {
        without_notes(worker, |worker| {
            let (mut outcome, mut tried) = (Outcome::default(), Vec::new());
            let (mut shift, mut watch) = (attempt.shift, WATCH);
            while tried.len() < MAX_CORRECTIONS && attempt.allows(shift) {
                tried.push(shift);
                outcome.runs += 1;
                match self.run(worker, attempt, shift, Some(watch)) {
                    Ok(Aim::Hit) => {
                        return Ok(Outcome {
                            is_hit: true,
                            ..outcome
                        });
                    }
                    Ok(Aim::Missed(miss)) => {
                        let step = attempt.corrected(0, miss.signum());
                        (shift, watch) = (attempt.corrected(shift, miss), CLOSE_WATCH);
                        while tried.contains(&shift) {
                            shift += step;
                        }
                    }
                    Ok(Aim::Lost) if watch == WATCH => watch = WIDE_WATCH,
                    Ok(Aim::Lost) => break,
                    Err(finding) if self.is_real(worker, attempt, shift, finding.kind()) => {
                        return Err(finding.note(self.describe(worker, attempt, shift)));
                    }
                    Err(_) => {
                        return Ok(Outcome {
                            is_excused: !self.judges_only_races,
                            ..outcome
                        });
                    }
                }
            }
            Ok(outcome)
        })
    }

    /// Returns whether a failure is the firmware's. A check may also fail only because an input is late, or
    /// a pulse was stretched by a pause. It then fails with the interrupt a little to either side too.
    fn is_real(
        &self,
        worker: &mut Session,
        attempt: &Attempt,
        shift: i64,
        kind: FailureKind,
    ) -> bool {
        let offsets: &[i64] = match (kind, &attempt.lever) {
            (FailureKind::Fault(FaultKind::Race) | FailureKind::TimeLimit, _) => return true,
            _ if self.judges_only_races => return false,
            (FailureKind::Fault(_) | FailureKind::Exit | FailureKind::BadInput, _) => return true,
            (_, Lever::Clock(_)) => &[CONTROL_OFFSET],
            (FailureKind::Never | FailureKind::Budget | FailureKind::WatchdogReset, _) => {
                return true;
            }
            _ => &[CONTROL_OFFSET, -CONTROL_OFFSET],
        };
        let mut controls = offsets.iter().map(|offset| shift + offset);
        controls
            .any(|shift| attempt.allows(shift) && self.run(worker, attempt, shift, None).is_ok())
    }

    fn describe(&self, worker: &Session, attempt: &Attempt, shift: i64) -> String {
        let by = worker.show_span(Span(shift.unsigned_abs()));
        let change = match &attempt.lever {
            _ if shift == 0 => "nothing was moved".to_owned(),
            Lever::Clock(clock) => format!("{clock} was paused for {by}"),
            Lever::Source(edge) | Lever::Target(edge) => {
                let step = self.script.pieces[edge.piece].step();
                let step = step.map_or(String::new(), |step| write::one_line(&step.source));
                let part = match edge.cut {
                    Cut::Start => "",
                    Cut::Byte(_) => "the rest of ",
                    Cut::Release(_) => "the release in ",
                };
                format!(
                    "{part}`{step}` came {by} {}",
                    if shift < 0 { "sooner" } else { "later" }
                )
            }
        };
        format!(
            "{change}, so that interrupt {} would come in {}",
            worker.bench.image.device().vector_name(attempt.pair.vector),
            worker.bench.describe_code(attempt.pair.boundary)
        )
    }

    /// Makes one run with this shift. With a `watch` of so long around the aimed instant, it ends there
    /// unless it has hit.
    fn run(
        &self,
        worker: &mut Session,
        attempt: &Attempt,
        shift: i64,
        watch: Option<Span>,
    ) -> Result<Aim, Finding> {
        let aimed_at = attempt.aimed_at(shift);
        let watched = watch.map(|watch| aimed_at - watch..aimed_at + watch.max(WATCH));
        let (last, moved_at) = match &attempt.lever {
            Lever::Source(edge) | Lever::Target(edge) => {
                let began = self.checkpoints[edge.piece].next_input_at;
                (edge.piece, shifted(began, shift.min(0)) + MARGIN)
            }
            Lever::Clock(_) => (self.checkpoints.len() - 1, attempt.requested - MARGIN),
        };
        let earliest = (aimed_at - watch.unwrap_or_default()).min(moved_at);
        let is_usable =
            |before: &Checkpoint| before.state.is_some() && before.now + MARGIN <= earliest;
        let first = self.checkpoints[..=last]
            .iter()
            .rposition(is_usable)
            .unwrap_or(0);
        let start = &self.checkpoints[first];
        worker.restore(
            start
                .state
                .as_ref()
                .expect("the first checkpoint has a state"),
        );
        if let Some(watched) = &watched {
            self.watch(worker, watched.start.max(worker.instant())..watched.end);
        }
        let played = self.play(
            worker,
            attempt,
            shift,
            first,
            watched.map(|watched| watched.end),
        );
        played.map_err(|failure| self.finding(worker, start.steps, failure))
    }

    /// Runs the script from the piece `first`, with the attempt's move. The aim is judged at `judged_at`.
    fn play(
        &self,
        worker: &mut Session,
        attempt: &Attempt,
        shift: i64,
        first: usize,
        mut judged_at: Option<Instant>,
    ) -> StepResult<Aim> {
        let (mut next, pieces) = (first, &self.script.pieces);
        match &attempt.lever {
            Lever::Source(edge) | Lever::Target(edge) => {
                self.play_moved(worker, edge, shift, first)?;
                next = edge.piece + 1;
            }
            Lever::Clock(_) if shift == 0 => {}
            Lever::Clock(clock) => {
                let after = (attempt.requested - MARGIN).max(worker.instant()) - worker.instant();
                let [after, length] =
                    [after, Span(shift.unsigned_abs())].map(|span| write::span(span, self.clock));
                run_step(
                    worker,
                    &write::step([("pause", clock), ("after", &after), ("for", &length)]),
                )?;
            }
        }
        let end = attempt.aimed_at(shift) + millis(MIN_TAIL_MS, self.clock);
        loop {
            if judged_at.take_if(|at| *at <= worker.bench.now()).is_some() {
                match attempt.aim_of(worker, shift).unwrap_or(Aim::Lost) {
                    Aim::Hit => {}
                    miss => return Ok(miss),
                }
            }
            let until = judged_at.unwrap_or(end);
            match pieces.get(next) {
                Some(piece) => piece.run(worker)?,
                None if worker.instant() < until => wait(worker, until - worker.instant())?,
                None => return worker.end_run().map(|()| Aim::Hit),
            }
            next += 1;
        }
    }

    /// Runs the script from the piece `first` up to the end of the one that is moved.
    fn play_moved(
        &self,
        worker: &mut Session,
        edge: &Edge,
        shift: i64,
        first: usize,
    ) -> StepResult {
        let (pieces, delay) = (&self.script.pieces, Span(shift.unsigned_abs()));
        let kept = match edge.cut {
            Cut::Start => self.waits_before(edge.piece).max(first),
            _ => edge.piece,
        };
        pieces[first..kept]
            .iter()
            .try_for_each(|piece| piece.run(worker))?;
        match (&edge.cut, pieces[edge.piece].step()) {
            (Cut::Byte([before, rest]), _) => {
                run_step(worker, before)?;
                wait(worker, delay)?;
                run_step(worker, rest)
            }
            (&Cut::Release(hold), Some(press)) => {
                let hold = Node::of_text(&write::span(hold + delay, self.clock));
                run_step(worker, &with_key(&press.source, "hold", hold))
            }
            _ => {
                let begins = shifted(self.checkpoints[edge.piece].next_input_at, shift);
                wait(worker, begins - worker.instant())?;
                pieces[edge.piece].run(worker)
            }
        }
    }

    /// Does what a `watch-races` step for this time does, and has the accesses logged.
    pub fn watch(&self, worker: &mut Session, during: Range<Instant>) {
        let span = |span| Node::of_text(&write::span(span, self.clock));
        let after = (during.start > worker.instant())
            .then(|| ("after", span(during.start - worker.instant())));
        let length =
            (during.end != Instant::NEVER).then(|| ("for", span(during.end - during.start)));
        let ignored = self.ignored.clone().map(|names| ("ignore", names));
        let keys: Vec<_> = [after, length, ignored].into_iter().flatten().collect();
        worker.log_step(|| match keys.is_empty() {
            true => write::bare_step("watch-races"),
            false => Node::of_entries([("watch-races", Node::of_entries(keys))]),
        });
        worker.bench.watch_races(during, &self.map, true);
    }

    /// Wraps the failure of a run that began after so many of the steps as written.
    pub fn finding(&self, worker: &mut Session, steps: usize, failure: Box<Failure>) -> Finding {
        let is_race = failure.kind == FailureKind::Fault(FaultKind::Race);
        let own = worker.take_step_log().into_iter();
        let own = own.filter(|step| is_race || step.get("watch-races").is_none());
        let steps = join_waits(self.steps[..steps].iter().cloned().chain(own), self.clock);
        Finding::after(steps, worker, failure)
    }
}

fn run_step(worker: &mut Session, step: &Node) -> StepResult {
    let mut reader = StepReader::new(&worker.bench.rig, crate::steps::KINDS, None);
    reader.read(step)?.run(worker)
}

/// Writes a list of bytes as text, if they are that.
fn as_text(bytes: &[Node]) -> Node {
    let letter = |byte: &Node| {
        let letter = char::from(byte.text("").ok()?.parse::<u8>().ok()?);
        (letter != '$' && (letter.is_ascii_graphic() || " \r\n".contains(letter))).then_some(letter)
    };
    match bytes.iter().map(letter).collect::<Option<String>>() {
        Some(text) => Node::of_text(&text),
        None => Node::of_list(bytes.iter().cloned()),
    }
}
