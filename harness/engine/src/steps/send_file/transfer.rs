//! Sends the lines of a file as fast as the firmware's replies, and its XON and XOFF, allow.

use std::collections::VecDeque;

use avrig_config::diagnostic::{Diagnostic, Place};
use avrig_config::text::{display_path, quoted};
use avrig_parts::history::Probe;
use avrig_sim::{Instant, Span};

use super::{Answer, Line, SendFile};
use crate::bench::{Bench, Interest, SerialLog};
use crate::condition::{ConditionMonitor, XOFF, XON};
use crate::session::{Check, Claim, Session, StepResult, Watch};
use crate::verdict::FailureKind;

/// The number of a line's bytes that a failure shows.
const BYTES_SHOWN: usize = 80;

/// A file that is being sent.
pub(super) struct Transfer<'a> {
    file: &'a SendFile,
    place: Option<&'a Place>,
    began: Instant,
    /// The lines that wait for their replies, oldest first.
    unanswered: VecDeque<Sent<'a>>,
    /// The number of bytes in those lines.
    unanswered_bytes: usize,
    /// When the last reply came, if any has.
    last_reply: Option<Instant>,
    flow: Flow,
}

struct Sent<'a> {
    line: &'a Line,
    began: Instant,
    ended: Instant,
}

/// Whether the firmware has asked for a pause, by its output up to an offset.
#[derive(Default)]
struct Flow {
    next: u64,
    is_paused: bool,
}

impl Flow {
    /// Reads what has arrived since the last call, and returns whether to pause.
    fn catch_up(&mut self, log: &SerialLog) -> bool {
        self.next = self.next.max(log.first_unread());
        while let Some((_, byte)) = log.get(self.next) {
            self.is_paused = byte == XOFF || self.is_paused && byte != XON;
            self.next += 1;
        }
        self.is_paused
    }
}

impl<'a> Transfer<'a> {
    pub fn new(file: &'a SendFile, session: &Session, place: Option<&'a Place>) -> Self {
        Self {
            file,
            place,
            began: session.instant(),
            unanswered: VecDeque::new(),
            unanswered_bytes: 0,
            last_reply: None,
            flow: Flow::default(),
        }
    }

    /// Sends the lines, and waits for the last reply.
    pub fn run(mut self, session: &mut Session, lines: &'a [Line]) -> StepResult {
        let file = self.file;
        for answer in file.reply.iter().chain(&file.error) {
            answer
                .condition
                .warnings()
                .for_each(|warning| session.warn(warning));
            session.note_check(self.place);
        }
        for (index, line) in lines.iter().enumerate() {
            while !self.unanswered.is_empty()
                && self.unanswered_bytes + line.bytes.len() > file.buffer.unwrap_or(0)
            {
                self.await_reply(session)?;
            }
            if index > 0 {
                session.advance_to(session.instant() + file.gap)?;
            }
            self.send(session, line)?;
        }
        while !self.unanswered.is_empty() {
            self.await_reply(session)?;
        }
        Ok(())
    }

    fn send(&mut self, session: &mut Session, line: &'a Line) -> StepResult {
        let (port, obeys_xoff) = (&self.file.port, self.file.obeys_xoff);
        let data: Vec<u16> = line.bytes.iter().copied().map(u16::from).collect();
        let (began, mut rest) = (session.instant(), &data[..]);
        loop {
            session.begin_input()?;
            let mut is_paused =
                |bench: &Bench| obeys_xoff && self.flow.catch_up(&bench.serial[port.index]);
            rest = &rest[port.transmit(session, rest, &mut is_paused)?..];
            if rest.is_empty() {
                break;
            }
            let (from, watch) = (session.instant(), Watch::Awaiting(serial_output()));
            let resumed =
                session.scan_for(watch, from, from + self.file.within, true, |bench, at| {
                    let resumed = (!is_paused(bench)).then_some(at);
                    Probe::from_then_on(resumed, at, bench.unknown_from())
                })?;
            if resumed.is_none() {
                let diagnostic = Diagnostic::new(format!(
                    "the firmware sent XOFF, and no XON within {}",
                    session.show_span(self.file.within)
                ));
                let path = display_path(&self.file.path);
                let diagnostic = diagnostic.note(match self.file.lines {
                    Some(_) => format!("that was in line {} of {path}", line.number),
                    None => format!("that was after {} bytes of {path}", data.len() - rest.len()),
                });
                return Err(session.failure(
                    FailureKind::Timeout,
                    diagnostic,
                    from + self.file.within,
                    Vec::new(),
                ));
            }
        }
        if self.file.reply.is_some() {
            let ended = session.instant();
            self.unanswered.push_back(Sent { line, began, ended });
            self.unanswered_bytes += line.bytes.len();
        }
        Ok(())
    }

    /// Waits for the reply to the oldest line that has none, and uses it up. It may have come already.
    fn await_reply(&mut self, session: &mut Session) -> StepResult {
        let (Some(reply), Some(sent)) = (&self.file.reply, self.unanswered.pop_front()) else {
            return Ok(());
        };
        self.unanswered_bytes -= sent.line.bytes.len();
        let origin = sent.ended.max(self.last_reply.unwrap_or(self.began));
        let deadline = origin + self.file.within;
        let mut monitors = vec![reply.monitor(session, sent.began)];
        monitors.extend(
            self.file
                .error
                .iter()
                .map(|error| error.monitor(session, self.began)),
        );

        let answered = await_any(session, &mut monitors, deadline)?;
        let error = monitors.get(1).and_then(ConditionMonitor::matched_at);
        let Some(at) = answered.filter(|&at| error != Some(at)) else {
            let line = format!(
                "line {} of {}",
                sent.line.number,
                display_path(&self.file.path)
            );
            let (kind, at, message) = match (answered, &self.file.error) {
                (Some(at), Some(Answer { summary, .. })) => (
                    FailureKind::Never,
                    at,
                    format!("the firmware answered {line} with `{summary}`"),
                ),
                _ => {
                    let within = session.show_span(self.file.within);
                    (
                        FailureKind::Timeout,
                        deadline,
                        format!("{line} got no `{}` within {within}", reply.summary),
                    )
                }
            };
            let bytes = &sent.line.bytes;
            let diagnostic = Diagnostic::new(message).note(format!(
                "the line was {}",
                quoted(&bytes[..bytes.len().min(BYTES_SHOWN)])
            ));
            if kind == FailureKind::Never {
                await_line_end(session, self.file.port.index, at);
            }
            let diagnostic = diagnostic.note(monitors[0].describe_output(&session.bench));
            return Err(session.failure(kind, diagnostic, at, Vec::new()));
        };

        self.flow
            .catch_up(&session.bench.serial[self.file.port.index]);
        monitors[0].consume(&mut session.bench);
        session.advance_to(at.max(session.instant()))?;
        let what = || format!("the reply `{}`", reply.summary);
        let waited = at.max(origin) - origin;
        session.record_latency(self.place, what, Some(self.file.within), waited);
        session.note_firmware_seen();
        session.state.answered_at = session.instant();
        if self.last_reply.replace(at).is_none() {
            self.run_control(session, reply, &what, at);
        }
        Ok(())
    }

    /// Warns if the first reply, which came `at`, comes by about then when nothing is sent.
    fn run_control(
        &self,
        session: &mut Session,
        reply: &Answer,
        what: &dyn Fn() -> String,
        at: Instant,
    ) {
        let subjects = vec!["the reply".to_owned()];
        let deadline = at + Span((at - self.began).0 / 16);
        let repeat = |control: &mut Session| {
            control.advance_to(self.began.max(control.instant()))?;
            let mut monitor = [reply.monitor(control, self.began)];
            let came = await_any(control, &mut monitor, deadline)?;
            Ok(if came.is_some() {
                Vec::new()
            } else {
                subjects.clone()
            })
        };
        session.run_control(&Check {
            what,
            place: self.place,
            subjects: subjects.clone(),
            claim: Claim::Change,
            since: self.began,
            would_end_at_once: None,
            held_before: false,
            repeat: &repeat,
        });
    }
}

impl Answer {
    /// Starts to look for an answer that ends after `after`.
    fn monitor(&self, session: &Session, after: Instant) -> ConditionMonitor {
        ConditionMonitor::new(&self.condition, &session.bench, after, Some(after))
    }
}

fn serial_output() -> Interest {
    Interest {
        serial: true,
        ..Interest::default()
    }
}

/// Returns when the first of these answers came, if that is by `deadline`.
fn await_any(
    session: &mut Session,
    monitors: &mut [ConditionMonitor],
    deadline: Instant,
) -> StepResult<Option<Instant>> {
    let (from, mut first) = (session.instant(), None);
    let watch = Watch::Awaiting(serial_output());
    session.scan_for(watch, from, deadline.max(from), true, |bench, at| {
        let matches = monitors.iter_mut().filter_map(|monitor| {
            monitor.probe(bench, at);
            monitor.matched_at()
        });
        first = matches.min();
        Probe::from_then_on(first, at, bench.unknown_from())
    })?;
    Ok(first.filter(|&at| at <= deadline))
}

/// Runs on for up to a second, until a line end arrives from `at` on. The rest of an error's line says
/// what went wrong.
fn await_line_end(session: &mut Session, port: usize, at: Instant) {
    let (from, second) = (
        session.instant().max(at),
        Span(session.bench.clock().hertz().into()),
    );
    let mut next = session.bench.serial[port].first_unread();
    let watch = Watch::Awaiting(serial_output());
    // Any further failure is only a consequence.
    _ = session.scan_for(watch, from, from + second, true, |bench, now| {
        while (bench.serial[port].get(next))
            .is_some_and(|(arrival, byte)| arrival < at || !b"\r\n".contains(&byte))
        {
            next += 1;
        }
        let end = bench.serial[port].get(next).map(|(arrival, _)| arrival);
        Probe::from_then_on(end, now, bench.unknown_from())
    });
}
