//! Runs a search's tasks on worker sessions, with whichever threads other scenarios leave free.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use avrig_config::diagnostic::Place;

use super::Finding;
use crate::progress::Progress;
use crate::session::{Notes, Session};

/// The workers of one search.
pub struct Pool<'a> {
    /// The session that started the search.
    pub session: &'a mut Session,
    /// The forks of that session, of which there is at least one.
    workers: Vec<Session>,
    /// Where the search is written.
    place: Option<&'a Place>,
    /// The search's progress bar.
    pub progress: Progress,
}

impl<'a> Pool<'a> {
    /// Makes a pool with one worker. `place` is where the search is written, and titles the
    /// progress bar.
    pub fn new(session: &'a mut Session, place: Option<&'a Place>) -> Self {
        let title = place
            .filter(|_| !session.meter.is_verdict_only())
            .map(Place::file_and_line);
        Self {
            workers: vec![session.fork(place)],
            session,
            place,
            progress: Progress::bar(title),
        }
    }

    /// Returns a worker for work that is not shared out. Its latencies and warnings are dropped.
    pub fn worker(&mut self) -> &mut Session {
        &mut self.workers[0]
    }

    /// Runs tasks in parallel. Returns their results in the tasks' order, up to and including the
    /// first failure.
    pub fn run<T: Sync, R: Send>(
        &mut self,
        tasks: &[T],
        work: impl Fn(&mut Session, &T) -> Result<R, Finding> + Sync,
    ) -> Vec<Result<R, Finding>> {
        let helpers = self
            .session
            .thread_budget
            .take(tasks.len().saturating_sub(1));
        while self.workers.len() <= helpers {
            self.workers.push(self.session.fork(self.place));
        }
        let (next, first_failure) = (AtomicUsize::new(0), AtomicUsize::new(usize::MAX));
        let progress = &self.progress;
        let serve = |worker: &mut Session| {
            let mut done: Vec<(usize, Result<R, Finding>, Notes)> = Vec::new();
            while let index = next.fetch_add(1, SeqCst)
                && index < tasks.len().min(first_failure.load(SeqCst))
            {
                worker.take_notes();
                let result = work(worker, &tasks[index]);
                if result.is_err() {
                    first_failure.fetch_min(index, SeqCst);
                }
                done.push((index, result, worker.take_notes()));
                progress.tick();
            }
            done
        };
        let (own, others) = self.workers.split_at_mut(1);
        let mut done = std::thread::scope(|scope| {
            let threads: Vec<_> = others[..helpers]
                .iter_mut()
                .map(|worker| scope.spawn(|| serve(worker)))
                .collect();
            let mut done = serve(&mut own[0]);
            for thread in threads {
                done.extend(
                    thread
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                );
            }
            done
        });
        self.session.thread_budget.release(helpers);

        done.retain(|done| done.0 <= first_failure.load(SeqCst));
        done.sort_by_key(|done| done.0);
        let keep_notes = |(_, result, notes)| {
            self.session.add_notes(notes);
            result
        };
        done.into_iter().map(keep_notes).collect()
    }

    /// Runs any number of tasks, in batches. Stops at the first failure, and returns it with its
    /// task's index.
    pub fn run_all<T: Sync>(
        &mut self,
        tasks: &[T],
        work: impl Fn(&mut Session, &T) -> Result<(), Finding> + Sync,
    ) -> Result<(), (usize, Finding)> {
        const BATCH: usize = 64;
        for (number, batch) in tasks.chunks(BATCH).enumerate() {
            for (index, result) in self.run(batch, &work).into_iter().enumerate() {
                result.map_err(|finding| (number * BATCH + index, finding))?;
            }
            self.progress
                .advance(batch.len() as f64 / tasks.len() as f64);
        }
        Ok(())
    }

    /// Merges what the workers' instruments have measured into the session's.
    pub(crate) fn close(self) {
        for worker in self.workers {
            self.session.merge(worker);
        }
    }
}
