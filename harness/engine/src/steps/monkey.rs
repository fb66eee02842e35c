//! The `monkey` step, which makes random presses, among them short, overlapping and badly bouncing
//! ones.

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::units::millis;
use avrig_config::yaml::{Fields, Node};
use avrig_config::{keys, units};
use avrig_parts::builtin::Button;
use avrig_parts::{PartId, Parts};
use avrig_sim::{Frequency, Instant, Span};
use fastrand::Rng;

use super::generated::{run_then_alone, run_through};
use super::press::{INPUTS, read_inputs};
use crate::search::{self, Pool, SearchResult, shrink};
use crate::session::{SavedSession, Session, StepResult};
use crate::step::{Action, Role, Step, StepKind, StepReader};
use crate::verdict::SearchReport;
use crate::write;

pub(super) const KIND: StepKind = StepKind::new(
    Key::required("monkey", ValueType::Keys(&[KEYS]), "Presses at random"),
    Role::Search,
    read,
);

const KEYS: &[Key] = &[
    INPUTS,
    Key::optional(
        "presses",
        ValueType::Number,
        "The presses in each run; 200 by default",
    ),
    Key::optional(
        "runs",
        ValueType::Number,
        "How many runs it makes; 50 by default",
    ),
    Key::optional(
        "hold",
        ValueType::Span,
        "The longest that a button is closed",
    ),
    Key::optional("then", ValueType::Steps, "The steps to run afterwards"),
];

const DEFAULT_PRESSES: u64 = 200;
const DEFAULT_RUNS: u64 = 50;
const MAX_BOUNCE_MS: u64 = 20;
/// How long a contact stays open between two presses of one button, once it has stopped bouncing.
const MIN_BREAK_MS: u64 = 2;

struct Monkey {
    inputs: Vec<PartId<Button>>,
    presses: usize,
    runs: u64,
    max_hold: Option<Span>,
    then: Vec<Step>,
}

fn read(value: &Node, _: &Fields<'_>, reader: &mut StepReader) -> Result<Box<dyn Action>> {
    let fields = &value.fields("`monkey`", &keys::names(&[KEYS]))?;
    let rig = &reader.rig;
    let presses = fields.read("presses", |node| {
        node.whole_number("a number of presses", 1..=100_000)
    })?;
    let runs = fields.read("runs", |node| {
        node.whole_number("a number of runs", 1..=1_000_000)
    })?;
    Ok(Box::new(Monkey {
        inputs: read_inputs(fields, rig)?,
        presses: presses.unwrap_or(DEFAULT_PRESSES) as usize,
        runs: runs.unwrap_or(DEFAULT_RUNS),
        max_hold: fields.read("hold", |node| units::positive_span(node, rig.target.clock))?,
        then: reader.read_then(fields)?,
    }))
}

impl Action for Monkey {
    fn run(&self, session: &mut Session, step: &Step) -> StepResult {
        search::run(session, step.place(), |pool, root| {
            search(self, pool, &root)
        })
    }

    fn run_without_firmware(&self, idle: &mut Session, _: &Step) -> StepResult {
        run_then_alone(idle, &self.then)
    }

    fn checks_something(&self) -> bool {
        true
    }
}

fn search(monkey: &Monkey, pool: &mut Pool<'_>, root: &SavedSession) -> SearchResult {
    let bench = &pool.session.bench;
    let generator = PressGenerator {
        monkey,
        parts: bench.rig.parts.clone(),
        clock: bench.clock(),
        seed: bench.seed,
    };
    let play = |worker: &mut Session, presses: &[Press]| {
        run_through(worker, root, &generator.steps(presses), &monkey.then)
    };
    let runs: Vec<u64> = (1..=monkey.runs).collect();
    let ran = pool.run_all(&runs, |worker, &run| {
        worker
            .bench
            .set_label(|| format!("run {run} of the monkey"));
        play(worker, &generator.presses(run))
    });
    if let Err((index, finding)) = ran {
        if !finding.is_worth_pursuing(pool.session) {
            return Err(finding);
        }
        let simplifiers: [&dyn Fn(&Press) -> Press; 3] = [
            &|&press| Press {
                bounce: None,
                ..press
            },
            &|&press| Press {
                next: Next::AfterRelease(generator.usual_timing(press.input).1),
                ..press
            },
            &|&press| Press {
                hold: generator.usual_timing(press.input).0,
                ..press
            },
        ];
        let (left, finding) = shrink(
            generator.presses(runs[index]),
            finding,
            &simplifiers,
            |presses| play(pool.worker(), presses),
        );
        let presses = if left.len() == 1 {
            "one press".to_owned()
        } else {
            format!("{} presses", left.len())
        };
        return Err(finding.note(format!(
            "found in run {} of {}, and shrunk to {presses}",
            runs[index], monkey.runs
        )));
    }
    Ok(SearchReport {
        presses: monkey.runs * monkey.presses as u64,
        ..SearchReport::new(
            "monkey",
            monkey.runs,
            "run",
            &["other seeds", "all but these random presses"],
        )
    })
}

/// One random press.
#[derive(Clone, Copy, PartialEq)]
struct Press {
    /// An index into the inputs.
    input: usize,
    hold: Span,
    /// How long the contact bounces, or `None` for the button's own time.
    bounce: Option<Span>,
    next: Next,
}

/// When the following press begins.
#[derive(Clone, Copy, PartialEq)]
enum Next {
    AfterRelease(Span),
    AfterContact(Span),
}

/// The generator of a monkey's presses, and of the steps that make them.
struct PressGenerator<'a> {
    monkey: &'a Monkey,
    parts: Parts,
    clock: Frequency,
    seed: u64,
}

impl PressGenerator<'_> {
    /// Returns an input's own `hold`, within the step's limit, and its `gap`.
    fn usual_timing(&self, input: usize) -> (Span, Span) {
        let button = self.parts.get(self.monkey.inputs[input]);
        (
            self.monkey
                .max_hold
                .map_or(button.hold, |max| max.min(button.hold)),
            button.gap,
        )
    }

    /// Generates the presses of one run, which depend only on the seed and the run's number.
    fn presses(&self, run: u64) -> Vec<Press> {
        let mut random =
            Rng::with_seed(Rng::with_seed(self.seed).u64(..) ^ Rng::with_seed(run).fork().u64(..));
        (0..self.monkey.presses)
            .map(|_| self.press(&mut random))
            .collect()
    }

    /// Generates one press. Its times are scaled by the button's own, since those say what the
    /// firmware takes for a press.
    fn press(&self, random: &mut Rng) -> Press {
        let input = random.usize(..self.monkey.inputs.len());
        let (usual_hold, usual_gap) = self.usual_timing(input);
        let millisecond = millis(1, self.clock);
        let up_to = |random: &mut Rng, max: Span| match max.0 / millisecond.0 {
            0 => max,
            whole => millisecond * random.u64(1..=whole),
        };
        let hold = match random.u8(..20) {
            0..3 => up_to(random, Span(usual_hold.0.div_ceil(8))),
            3..8 => up_to(random, usual_hold),
            8..19 => usual_hold,
            _ => usual_hold + up_to(random, usual_hold * 12),
        };
        let hold = self.monkey.max_hold.map_or(hold, |max| max.min(hold));
        let next = match random.u8(..20) {
            0 => Next::AfterContact(Span::ZERO),
            1..6 => Next::AfterContact(up_to(random, hold)),
            6..10 => Next::AfterRelease(up_to(random, usual_gap)),
            10..19 => Next::AfterRelease(usual_gap),
            _ => Next::AfterRelease(up_to(random, usual_gap * 24)),
        };
        let bounce = (random.u8(..5) == 0)
            .then(|| up_to(random, millis(MAX_BOUNCE_MS, self.clock).min(hold)));
        Press {
            input,
            hold,
            bounce,
            next,
        }
    }

    /// Converts presses to steps: a `press` where one stands alone, and `down`, `wait` and `up`
    /// where they overlap.
    fn steps(&self, presses: &[Press]) -> Vec<Node> {
        // This lists each contact and release in order of time, and then the end of the last gap.
        let mut moves: Vec<(Instant, Option<(&Press, bool)>)> = Vec::new();
        let mut open_from = vec![Instant::ZERO; self.monkey.inputs.len()];
        let (mut at, mut end) = (Instant::ZERO, Instant::ZERO);
        for press in presses {
            at = at.max(open_from[press.input]);
            let release = at + press.hold;
            moves.extend([(at, Some((press, true))), (release, Some((press, false)))]);
            open_from[press.input] =
                release + press.bounce.unwrap_or_default() + millis(MIN_BREAK_MS, self.clock);
            end = end.max(release + self.usual_timing(press.input).1);
            at = match press.next {
                Next::AfterRelease(gap) => release + gap,
                Next::AfterContact(delay) => at + delay,
            };
        }
        moves.sort_by_key(|entry| entry.0);
        moves.push((end, None));

        let span = |span| Node::of_text(&write::span(span, self.clock));
        let (mut steps, mut index) = (Vec::new(), 0);
        while let (at, Some((press, down))) = moves[index] {
            let button = Node::of_text(self.parts.name(self.monkey.inputs[press.input].index()));
            let bounce = press.bounce.map(|bounce| ("bounce", span(bounce)));
            let (next_at, next) = moves[index + 1];
            // A `wait` after a `press` would count from its contact, so the last press is written
            // as `down` and `up`.
            let is_by_itself = down
                && next.is_some_and(|next| std::ptr::eq(next.0, press))
                && index + 3 < moves.len();
            if is_by_itself {
                let keys = [
                    ("press", button),
                    ("hold", span(press.hold)),
                    ("gap", span(moves[index + 2].0 - next_at)),
                ];
                steps.push(Node::of_entries(keys.into_iter().chain(bounce)));
            } else {
                steps.push(Node::of_entries(
                    [(if down { "down" } else { "up" }, button)]
                        .into_iter()
                        .chain(bounce),
                ));
                steps.extend(
                    (next_at > at).then(|| Node::of_entries([("wait", span(next_at - at))])),
                );
            }
            index += 1 + usize::from(is_by_itself);
        }
        steps
    }
}
