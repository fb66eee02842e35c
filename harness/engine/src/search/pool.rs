//! Worker sessions, on whichever cores other scenarios leave free.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use avrig_config::diagnostic::Place;

use super::Finding;
use super::progress::Progress;
use crate::session::{Notes, Session};

pub struct Pool<'a> {
    pub session: &'a mut Session,
    /// Never empty.
    workers: Vec<Session>,
    pub progress: Progress,
}

impl<'a> Pool<'a> {
    pub fn new(session: &'a mut Session, place: Option<&Place>) -> Self {
        Self {
            workers: vec![session.fork()],
            session,
            progress: Progress::new(place),
        }
    }

    /// For work that is not shared out. What it notes is dropped.
    pub fn worker(&mut self) -> &mut Session {
        &mut self.workers[0]
    }

    /// The results of the tasks in their order, up to and with the first that fails.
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
            self.workers.push(self.session.fork());
        }
        let (next, last) = (AtomicUsize::new(0), AtomicUsize::new(usize::MAX));
        let progress = &self.progress;
        let serve = |worker: &mut Session| {
            let mut done: Vec<(usize, Result<R, Finding>, Notes)> = Vec::new();
            while let index = next.fetch_add(1, SeqCst)
                && index < tasks.len().min(last.load(SeqCst))
            {
                worker.take_notes();
                let result = work(worker, &tasks[index]);
                if result.is_err() {
                    last.fetch_min(index, SeqCst);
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
        self.session.thread_budget.give(helpers);

        done.retain(|done| done.0 <= last.load(SeqCst));
        done.sort_by_key(|done| done.0);
        let keep_notes = |(_, result, notes)| {
            self.session.add_notes(notes);
            result
        };
        done.into_iter().map(keep_notes).collect()
    }

    /// Runs a list of any length, and stops at its first failure.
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

    pub(crate) fn close(self) {
        for worker in self.workers {
            self.session.merge(worker);
        }
    }
}
