//! The `explore` step for games, which tries every move that a person can make, by buttons and LEDs
//! alone.

use std::collections::HashSet;
use std::sync::Arc;

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::keys::{Key, ValueType};
use avrig_config::text::counted;
use avrig_config::warning::{Warning, WarningKind};
use avrig_config::yaml::{Fields, Node};
use avrig_config::{keys, units};
use avrig_engine::search::tree::{Task, Tree};
use avrig_engine::search::{Finding, Pool, SearchResult, tree};
use avrig_engine::session::{SavedSession, Session, StepResult};
use avrig_engine::step::{Action, Role, Step, StepKind, StepReader};
use avrig_engine::steps::{GAP, HOLD, INPUTS, LIMIT, read_limit, run_nodes};
use avrig_engine::verdict::{Counter, Failure, FailureKind, Replies, SearchReport};
use avrig_engine::{search, step, write};
use avrig_sim::Span;

use super::play::{self, Play};
use super::rules::{Outcome, Position};
use super::turns::{self, Turn};

/// The form of `explore` that applies when there is neither `inputs` nor `depth`.
pub(crate) const KIND: StepKind = StepKind::new(
    Key::required(
        "explore",
        ValueType::Keys(&[PLAY_KEYS, GAME_KEYS]),
        "Tries every game",
    ),
    Role::Search,
    read,
)
.only_if(|value| value.get(INPUTS.name).or(value.get("depth")).is_none())
.with_counters(&[POSITIONS, OUTCOME_KEYS[0], OUTCOME_KEYS[1], OUTCOME_KEYS[2]]);

/// The keys that are handed on to `play`.
const PLAY_KEYS: &[Key] = &[
    play::GAME,
    play::FIRMWARE_PLAYS,
    play::FIRST,
    play::NEVER,
    play::OPTIMAL,
    play::LOOK_AHEAD,
    play::RANDOM_MOVES,
    play::REPLY_WITHIN,
    HOLD,
    GAP,
];
/// The keys that `play` does not have.
const GAME_KEYS: &[Key] = &[
    Key::optional(
        "merge",
        ValueType::Text,
        "Whether a board that was already seen ends its line",
    ),
    Key::optional(
        "positions",
        ValueType::Number,
        "How many positions the search must reach",
    ),
    Key::optional(
        "then",
        ValueType::StepsByName,
        "The steps to run after each game, or after those with an outcome",
    ),
    LIMIT,
];
/// The name of the counter of positions.
const POSITIONS: &str = "positions";
/// The names of the counters of finished games, in the order of [`Outcome`].
const OUTCOME_KEYS: [&str; 3] = ["x_wins", "o_wins", "draws"];

/// The longest time for which a firmware is watched for a move after the game has ended.
const MAX_WAIT_AFTER_END_MS: u64 = 1000;

/// An `explore` step for games, as read from a scenario.
struct ExploreGames {
    /// The rules by which each move is played. It is always strict, and has no cells.
    play: Play,
    /// The [`PLAY_KEYS`] as they were written, for the `play` step of a replay.
    play_keys: Vec<(&'static str, Node)>,
    /// Whether the search goes on from each position only once, however it was reached.
    merge: bool,
    /// The number of positions that the search must reach.
    positions: Option<u64>,
    /// The steps to run at the end of a game with the given outcome, or with any.
    then: Vec<(Option<Outcome>, Vec<Step>)>,
    limit: Option<u64>,
}

fn read(value: &Node, _: &Fields<'_>, reader: &mut StepReader) -> Result<Box<dyn Action>> {
    let fields = &value.fields(
        "`explore`",
        &keys::names(&[PLAY_KEYS, GAME_KEYS, &[INPUTS]]),
    )?;
    let rig = &reader.rig;
    let play = Play {
        strict: true,
        ..Play::read_shared_keys(value, fields, rig)?
    };
    let then = match fields.get("then") {
        Some(by_outcome) if by_outcome.is_map() => {
            let entries = by_outcome.entries("")?.iter().map(|entry| {
                let outcome = entry.key.choice("an outcome", &Outcome::NAMED)?;
                Ok((Some(outcome), reader.read_within_search(&entry.value)?))
            });
            entries.collect::<Result<_>>()?
        }
        _ => vec![(None, reader.read_then(fields)?)],
    };
    Ok(Box::new(ExploreGames {
        merge: fields
            .read("merge", Node::boolean)?
            .unwrap_or(play.firmware_plays.is_none()),
        positions: fields.read("positions", |node| {
            node.whole_number("a number of positions", 1..=19_683)
        })?,
        play_keys: PLAY_KEYS
            .iter()
            .filter_map(|key| Some((key.name, fields.get(key.name)?.clone())))
            .collect(),
        limit: read_limit(fields)?,
        play,
        then,
    }))
}

impl Action for ExploreGames {
    fn run(&self, session: &mut Session, step: &Step) -> StepResult {
        search::run(session, step.place(), |pool, root| search(self, pool, root))
    }

    fn checks_something(&self) -> bool {
        true
    }
}

/// The moves of a game so far, and the position that they lead to.
#[derive(Clone, Default)]
struct GameLine {
    /// The cells that were pressed.
    cells: Vec<usize>,
    /// The moves of both sides, as in `X5 O1`.
    moves: String,
    position: Position,
}

/// One thing that the search tries from a position.
#[derive(Clone, Copy)]
enum Attempt {
    /// Waits for the game to begin, and for the firmware's opening if it starts.
    Begin,
    /// Plays a free cell.
    Move(usize),
    /// Presses a taken cell, which must change nothing.
    TakenCell(usize),
    /// Presses a free cell after the end. The console must know that the game is over.
    MoveAfterEnd(usize),
    /// Runs the steps of `then` after a finished game.
    Ending,
}

/// The state of the search: what it has seen and counted so far.
struct Explorer<'a> {
    games: &'a ExploreGames,
    /// Every position seen, including those between a move and the firmware's reply.
    positions: HashSet<Position>,
    /// The positions from which the search has gone on.
    visited: HashSet<Position>,
    /// The numbers of finished games, indexed by [`Outcome`].
    outcomes: [u64; 3],
    replies: Replies,
    presses: u64,
}

/// Walks the game tree from `root`, and reports what was covered.
fn search(games: &ExploreGames, pool: &mut Pool<'_>, root: SavedSession) -> SearchResult {
    let mut explorer = Explorer {
        games,
        positions: HashSet::new(),
        visited: HashSet::new(),
        outcomes: [0; 3],
        replies: Replies::new("move"),
        presses: 0,
    };
    let first = Task {
        from: Arc::new(root),
        action: (Arc::default(), Attempt::Begin),
        length: 0,
    };
    let is_complete = tree::walk(&mut explorer, pool, first, games.limit)?;

    let positions = explorer.positions.len() as u64;
    if let Some(wanted) = games.positions.filter(|&wanted| wanted != positions) {
        let diagnostic = Diagnostic::new(format!(
            "the search reached {}, not {wanted}",
            counted(positions as usize, "position")
        ));
        return Err(Finding::of_search(
            pool.session.failure_now(FailureKind::Search, diagnostic),
        ));
    }
    for (name, outcome) in Outcome::NAMED {
        let has_steps = games.then.iter().any(|then| then.0 == Some(outcome));
        if has_steps && is_complete && explorer.outcomes[outcome as usize] == 0 {
            let diagnostic = Diagnostic::new(format!(
                "no game ended in `{name}`, so its steps in `then` never ran"
            ));
            pool.session.warn(
                Warning::new(
                    WarningKind::UnusedSteps,
                    diagnostic.help("remove them, or forbid that outcome with `never`"),
                )
                .about(name),
            );
        }
    }
    let mut not_covered = vec!["other seeds", "other timings of presses"];
    not_covered.extend(
        games
            .merge
            .then_some("other ways to a board that was already seen"),
    );
    let outcomes = Outcome::NAMED.map(|(label, outcome)| Counter {
        key: OUTCOME_KEYS[outcome as usize],
        label,
        value: explorer.outcomes[outcome as usize],
    });
    Ok(SearchReport {
        is_complete,
        presses: explorer.presses,
        outcomes: outcomes.into(),
        counters: vec![Counter {
            key: POSITIONS,
            label: POSITIONS,
            value: positions,
        }],
        replies: Some(explorer.replies).filter(|replies| !replies.times.is_empty()),
        ..SearchReport::new(
            "explore",
            explorer.outcomes.iter().sum(),
            "game",
            &not_covered,
        )
    })
}

impl Explorer<'_> {
    /// Returns the `play` step that repeats what the explorer did to play `cells`.
    fn play_step(&self, cells: &[usize]) -> Node {
        let cells = Node::of_list(
            cells
                .iter()
                .map(|cell| Node::of_text(&(cell + 1).to_string())),
        );
        let keys = self.games.play_keys.iter().cloned();
        Node::of_entries(
            [("play", cells)]
                .into_iter()
                .chain(keys)
                .chain([("strict", Node::of_text("true"))]),
        )
    }

    /// Returns the step that presses a cell, and how long that takes with its gap.
    fn press_step(&self, worker: &Session, cell: usize) -> (Node, Span) {
        let (parts, play) = (&worker.bench.parts, &self.games.play);
        let id = parts.get(play.referee).buttons[cell];
        let timing = self
            .games
            .play_keys
            .iter()
            .filter(|key| matches!(key.0, "hold" | "gap"))
            .cloned();
        let step = Node::of_entries(
            [("press", Node::of_text(parts.name(id.index())))]
                .into_iter()
                .chain(timing),
        );
        (
            step,
            play.press.hold.unwrap_or(parts.get(id).hold)
                + play.press.gap.unwrap_or(parts.get(id).gap),
        )
    }

    /// Returns the condition that the board shows `picture`.
    fn board_shows(&self, worker: &Session, picture: &str) -> Node {
        let parts = &worker.bench.parts;
        write::step([(
            parts.name(parts.get(self.games.play.referee).grid.index()),
            picture,
        )])
    }

    /// Presses a taken cell, and checks that the board stays as it is.
    fn press_taken_cell(
        &self,
        worker: &mut Session,
        position: Position,
        cell: usize,
    ) -> StepResult {
        let (press, length) = self.press_step(worker, cell);
        let referee = worker.bench.parts.get(self.games.play.referee);
        let picture =
            referee.picture_ignoring_hints(position, &worker.bench.parts, worker.instant());
        let lasting = Node::of_text(&write::span(length, worker.bench.clock()));
        let stays = Node::of_entries([
            ("expect", self.board_shows(worker, &picture.on_one_line())),
            ("for", lasting),
        ]);
        run_nodes(worker, &[press, stays])
    }

    /// Returns a condition for each board that would show a move after the end of the game.
    fn extra_move_conditions(&self, worker: &Session, position: Position) -> Vec<Node> {
        let parts = &worker.bench.parts;
        let picture = |cells| {
            parts
                .get(self.games.play.referee)
                .picture_of_cells(cells, parts)
                .on_one_line()
        };
        position
            .boards_with_extra_move()
            .map(|cells| self.board_shows(worker, &picture(cells)))
            .collect()
    }

    /// Presses a free cell of a finished game, and checks that no further mark appears.
    fn press_after_the_end(
        &self,
        worker: &mut Session,
        line: &GameLine,
        cell: usize,
    ) -> StepResult {
        let (play, clock) = (&self.games.play, worker.bench.clock());
        let never = Node::of_entries([(
            "never",
            Node::of_list(self.extra_move_conditions(worker, line.position)),
        )]);
        let mut steps = vec![never, self.press_step(worker, cell).0];
        if play.firmware_plays == line.position.to_move() {
            let wait = play
                .reply_within
                .min(units::millis(MAX_WAIT_AFTER_END_MS, clock));
            steps.push(write::step([("wait", &write::span(wait, clock))]));
        }
        run_nodes(worker, &steps)?;
        worker.end_run()
    }

    /// Runs the steps of `then` that apply to a finished game.
    fn end_game(&self, worker: &mut Session, position: Position) -> StepResult {
        let applies = |then: &&(Option<_>, _)| then.0.is_none() || then.0 == position.outcome();
        self.games
            .then
            .iter()
            .filter(applies)
            .try_for_each(|then| step::run_all(worker, &then.1))?;
        worker.end_run()
    }

    /// Adds to a failure the steps that replay it, and a note on what was being tried.
    fn finding(
        &self,
        worker: &mut Session,
        line: &GameLine,
        action: Attempt,
        failure: Box<Failure>,
    ) -> Finding {
        let mut cells = line.cells.clone();
        let after = if line.moves.is_empty() {
            "at the start".to_owned()
        } else {
            format!("after {}", line.moves)
        };
        let note = match action {
            Attempt::Begin => "before the first press".to_owned(),
            Attempt::Move(cell) => {
                cells.push(cell);
                format!("on pressing cell {} {after}", cell + 1)
            }
            Attempt::TakenCell(cell) => format!(
                "a press on a taken cell must change nothing, and cell {} was pressed {after}",
                cell + 1
            ),
            Attempt::MoveAfterEnd(_) => {
                format!("no move may follow the end of a game, and this one was over {after}")
            }
            Attempt::Ending => format!("at the end of the game {}", line.moves),
        };
        Finding::after([self.play_step(&cells)], worker, failure).note(note)
    }
}

impl Tree for Explorer<'_> {
    type Action = (Arc<GameLine>, Attempt);
    type Outcome = Option<(Turn, SavedSession)>;

    fn attempt(
        &self,
        worker: &mut Session,
        (line, action): &Self::Action,
    ) -> std::result::Result<Self::Outcome, Finding> {
        let play = &self.games.play;
        worker.bench.set_label(|| match action {
            Attempt::Move(cell) | Attempt::TakenCell(cell) => {
                format!("{} {}{}", line.moves, play.side_in(line.position), cell + 1)
            }
            _ => line.moves.clone(),
        });
        let turn = match *action {
            Attempt::Begin => turns::begin_play(worker, play).map(Some),
            Attempt::Move(cell) => turns::play_cell(worker, play, line.position, cell).map(Some),
            Attempt::TakenCell(cell) => self
                .press_taken_cell(worker, line.position, cell)
                .map(|()| None),
            Attempt::MoveAfterEnd(cell) => {
                self.press_after_the_end(worker, line, cell).map(|()| None)
            }
            Attempt::Ending => self.end_game(worker, line.position).map(|()| None),
        };
        let saved = turn.and_then(|turn| turn.map(|turn| Ok((turn, worker.save()?))).transpose());
        saved.map_err(|failure| self.finding(worker, line, *action, failure))
    }

    fn conclude(
        &mut self,
        task: &Task<Self::Action>,
        outcome: Self::Outcome,
    ) -> Vec<Task<Self::Action>> {
        let (before, action) = &task.action;
        self.presses += u64::from(!matches!(action, Attempt::Begin | Attempt::Ending));
        if let (Attempt::Ending, Some(outcome)) = (action, before.position.outcome()) {
            self.outcomes[outcome as usize] += 1;
        }
        let Some((turn, saved)) = outcome else {
            return Vec::new();
        };
        let mut line = GameLine::clone(before);
        if let Attempt::Move(cell) = action {
            line.cells.push(*cell);
        }
        for position in [turn.before_reply, turn.position] {
            self.positions.insert(position);
            for (cell, mark) in position.marks_since(line.position) {
                line.moves += &format!(
                    "{}{mark}{}",
                    if line.moves.is_empty() { "" } else { " " },
                    cell + 1
                );
            }
            line.position = position;
        }
        if let Some(time) = turn.reply {
            self.replies.add(time, &line.moves);
        }

        let is_new = self.visited.insert(turn.position);
        let (free, taken): (Vec<usize>, Vec<usize>) =
            (0..9).partition(|&cell| turn.position.cells()[cell].is_none());
        let mut attempts = Vec::new();
        if turn.position.is_finished() {
            attempts.extend((is_new || !self.games.merge).then_some(Attempt::Ending));
            attempts.extend(
                free.first()
                    .filter(|_| is_new)
                    .map(|&cell| Attempt::MoveAfterEnd(cell)),
            );
        } else if is_new || !self.games.merge {
            attempts.extend(free.into_iter().map(Attempt::Move));
            attempts.extend(taken.into_iter().filter(|_| is_new).map(Attempt::TakenCell));
        }
        let (from, line) = (Arc::new(saved), Arc::new(line));
        let next = |action| Task {
            from: Arc::clone(&from),
            length: task.length + usize::from(!matches!(action, Attempt::Ending)),
            action: (Arc::clone(&line), action),
        };
        attempts.into_iter().map(next).collect()
    }
}
