//! Turns a diary into a scenario, and runs that as it is written, so that it is known to pass.
//!
//! Inputs keep their times, since firmware may draw its chance from them. After each come
//! expectations on what was new and lasted. One that the run does not bear out is left out.

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::units::millis;
use avrig_config::yaml::Node;
use avrig_engine::bench::Bench;
use avrig_engine::session::{Session, Snapshots};
use avrig_engine::step::StepReader;
use avrig_engine::write;
use avrig_parts::builtin::Button;
use avrig_sim::{Image, Instant, Span};

use super::diary::{Deed, Diary, Sight};
use super::live::HINDSIGHT_MS;
use crate::project::registry;

/// What is gone sooner is on its way to something else.
const LASTING_MS: u64 = 100;
const LINES_AFTER_AN_INPUT: usize = 3;
/// What an output shows between two blinks or notes.
const RESTS: [&str; 2] = ["off", "silent"];

pub(super) struct RecordedScenario {
    pub yaml: String,
    pub eeprom: Option<String>,
    pub advice: String,
}

struct Writer<'a> {
    session: Session,
    reader: StepReader,
    diary: &'a Diary,
    steps: Vec<Node>,
    expectations: usize,
    /// When the last press, with its gap, is over.
    hands_free: Instant,
}

/// `bench` is at power-on.
pub(super) fn make(
    mut bench: Bench,
    eeprom: &[u8],
    diary: &Diary,
    now: Instant,
) -> Result<RecordedScenario> {
    bench.load_eeprom(eeprom);
    let (seed, round) = (bench.seed, millis(10, bench.clock()).0);
    let end = Instant(diary.full_from.unwrap_or(now).0 / round * round);
    let reader = StepReader::new(&bench.rig, &registry::STEPS, None);
    let session = Session::new(bench, Snapshots::default());
    let mut writer = Writer {
        session,
        reader,
        diary,
        steps: Vec::new(),
        expectations: 0,
        hands_free: Instant::ZERO,
    };
    writer.write_all(end)?;
    if writer.expectations == 0 {
        return Err(Diagnostic::new(
            "nothing has been seen that a scenario could expect",
        ));
    }

    let eeprom = eeprom
        .iter()
        .any(|&byte| byte != 0xFF)
        .then(|| Image::eeprom_to_hex(eeprom));
    let mut keys = vec![("name", Node::of_text("Recorded by playing"))];
    keys.extend((seed != 0).then(|| ("seed", Node::of_text(&seed.to_string()))));
    keys.extend(
        eeprom
            .as_ref()
            .map(|_| ("eeprom", Node::of_text("recording.hex"))),
    );
    let files = if eeprom.is_some() { "both files" } else { "it" };
    let mut advice = format!(
        "This has just passed. Save {files} among your scenarios, and delete what you do not mean to check."
    );
    if diary.full_from.is_some() {
        advice += " It ends early, at a crash or where there was no room for more.";
    }
    Ok(RecordedScenario {
        yaml: write::scenario(&keys, &writer.steps),
        eeprom,
        advice,
    })
}

impl Writer<'_> {
    fn millis(&self, count: u64) -> Span {
        millis(count, self.session.bench.clock())
    }

    fn span(&self, span: Span) -> Node {
        Node::of_text(&write::span(span, self.session.bench.clock()))
    }

    fn run(&mut self, node: Node) -> Result<()> {
        let step = self.reader.read(&node)?;
        step.run(&mut self.session)
            .map_err(|failure| failure.diagnostic)?;
        self.steps.push(node);
        Ok(())
    }

    /// An input waits for the last press by itself.
    fn wait_until(&mut self, at: Instant) -> Result<()> {
        match at - self.session.instant() {
            span if span == Span::ZERO || at == self.hands_free => Ok(()),
            span => self.run(Node::of_entries([("wait", self.span(span))])),
        }
    }

    fn write_all(&mut self, end: Instant) -> Result<()> {
        let deeds = &self.diary.deeds[..self.diary.deeds.partition_point(|deed| deed.0 < end)];
        let time_of = |index: usize| deeds.get(index).map_or(end, |deed| deed.0);
        self.expect_by(Instant::ZERO, time_of(0), deeds.is_empty())?;
        let mut index = 0;
        while let Some((at, deed)) = deeds.get(index) {
            self.wait_until(*at)?;
            let step = match (deed, deeds.get(index + 1)) {
                (
                    Deed::Button { name, down: true },
                    Some((release, Deed::Button { name: released, .. })),
                ) if name == released && !self.session.bench.is_just_reset() => {
                    index += 1;
                    let (hold, gap) = (*release - *at, time_of(index + 1) - *release);
                    let button = self.session.bench.parts.get(
                        self.session
                            .bench
                            .parts
                            .find::<Button>(&Node::of_text(name), "a button")?,
                    );
                    let timing = [("hold", hold, button.hold), ("gap", gap, button.gap)];
                    // The last gap would only make the scenario longer.
                    let timing = timing
                        .into_iter()
                        .take(if index + 1 < deeds.len() { 2 } else { 1 })
                        .filter(|(_, span, usual)| span != usual);
                    self.hands_free = *release + gap;
                    Node::of_entries(
                        [("press", Node::of_text(name))]
                            .into_iter()
                            .chain(timing.map(|(key, span, _)| (key, self.span(span)))),
                    )
                }
                (Deed::Button { name, down }, _) => {
                    write::step([(if *down { "down" } else { "up" }, name)])
                }
                (Deed::Step(step), _) => step.clone(),
                (Deed::Send(bytes), _) => write::step([("send", &String::from_utf8_lossy(bytes))]),
            };
            self.run(step)?;
            index += 1;
            self.expect_by(*at, time_of(index), index == deeds.len())?;
        }
        self.session.finish().map_err(|failure| failure.diagnostic)
    }

    /// Expects what was seen between two inputs.
    fn expect_by(&mut self, from: Instant, next: Instant, is_last: bool) -> Result<()> {
        // An expectation ends at an odd cycle. Unless a gap makes up for that, only checks of the
        // present leave the time to the next input round.
        let can_wait = is_last || self.hands_free == next;
        let mut sights = self.worth_expecting(from, next - self.millis(HINDSIGHT_MS));
        if !can_wait && sights.iter().all(|sight| sight.1 != "reset") {
            sights.retain(|sight| sight.3);
            let settled = sights
                .iter()
                .map(|sight| sight.0)
                .max()
                .map(|last| last + self.millis(LASTING_MS / 2));
            let round = self.millis(10).0;
            if let Some(at) = settled
                .map(|at| Instant(at.0 / round * round).min(next - self.millis(HINDSIGHT_MS)))
                .filter(|&at| at > self.session.instant())
            {
                self.wait_until(at)?;
            }
            for (_, subject, value, _) in sights.into_iter().filter(|sight| sight.1 != "serial") {
                self.try_to_expect(&subject, &value, Some(Span::ZERO), next)?;
            }
            return Ok(());
        }
        for (at, subject, value, _) in sights {
            // Twice as long as it took, unless the default of a second is that already.
            let taken = (at - self.session.instant()) * 2;
            let within = (taken > self.millis(1000))
                .then(|| self.millis(1000) * taken.0.div_ceil(self.millis(1000).0));
            self.try_to_expect(
                &subject,
                &value,
                within,
                if is_last { Instant::NEVER } else { next },
            )?;
        }
        Ok(())
    }

    fn try_to_expect(
        &mut self,
        subject: &str,
        value: &str,
        within: Option<Span>,
        next: Instant,
    ) -> Result<()> {
        let keys = [("expect", write::step([(subject, value)]))]
            .into_iter()
            .chain(within.map(|within| ("within", self.span(within))));
        let (saved, count) = (self.session.save()?, self.steps.len());
        let has_passed = self.run(Node::of_entries(keys)).is_ok();
        let is_before_start =
            subject != "reset" && self.session.instant() == self.session.bench.last_reset();
        if has_passed && !is_before_start && self.session.bench.now() <= next {
            self.expectations += 1;
        } else {
            self.session.restore(&saved);
            self.steps.truncate(count);
        }
        Ok(())
    }

    /// In order of time: when, the subject, its value, and whether that still stood at the end.
    fn worth_expecting(&self, from: Instant, to: Instant) -> Vec<(Instant, String, String, bool)> {
        let (parts, sights) = (&self.session.bench.parts, &self.diary.sights);
        // Pictures are noted in hindsight, so the list is only nearly in order.
        let first = sights.partition_point(|sight| sight.0 + self.millis(2 * HINDSIGHT_MS) < from);
        let nearby = sights[first..]
            .iter()
            .take_while(|sight| sight.0 < to + self.millis(2 * HINDSIGHT_MS));
        let within: Vec<_> = nearby
            .filter(|sight| from < sight.0 && sight.0 <= to)
            .collect();

        let mut chosen = Vec::new();
        let lines = within.iter().filter_map(|(at, sight)| match sight {
            Sight::Line(line) if !line.is_empty() && !line.contains('\u{FFFD}') => {
                Some((*at, "serial".to_owned(), line.clone(), true))
            }
            _ => None,
        });
        chosen.extend(lines.take(LINES_AFTER_AN_INPUT));
        let resets = within
            .iter()
            .filter(|sight| matches!(sight.1, Sight::WatchdogReset));
        chosen.extend(
            resets.map(|sight| (sight.0, "reset".to_owned(), "watchdog".to_owned(), false)),
        );
        for index in super::diary::subjects(parts) {
            let picture = |sight: &'_ (Instant, Sight)| match &sight.1 {
                Sight::Picture(part, picture) if *part == index => Some((sight.0, picture.clone())),
                _ => None,
            };
            let before = sights[..(first + within.len() + 1).min(sights.len())]
                .iter()
                .rev()
                .filter(|sight| sight.0 <= from)
                .find_map(picture);
            let changes: Vec<_> = within.iter().copied().filter_map(picture).collect();
            let is_new = |place: usize| {
                before
                    .iter()
                    .chain(&changes[..place])
                    .all(|earlier| earlier.1 != changes[place].1)
            };
            let is_last = |place: usize| place + 1 == changes.len();
            let lasts = |place: usize| {
                is_last(place) || changes[place + 1].0 - changes[place].0 >= self.millis(LASTING_MS)
            };
            let is_worth = |&place: &usize| {
                is_new(place)
                    && lasts(place)
                    && (!RESTS.contains(&&*changes[place].1) || changes.len() == 1)
            };
            // The first answer. If it has changed once more since, that too.
            let places = (0..changes.len())
                .filter(is_worth)
                .enumerate()
                .filter(|&(nth, place)| nth == 0 || (nth == 1 && is_last(place)));
            for (_, place) in places {
                let value = changes[place].1.clone();
                chosen.push((
                    changes[place].0,
                    parts.name(index).to_owned(),
                    value,
                    is_last(place),
                ));
            }
        }
        chosen.sort_by_key(|sight| sight.0);
        chosen
    }
}
