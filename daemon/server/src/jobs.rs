//! Work that outlasts a tool call. It goes on, and the same call picks it up for as long as the files stay as they are.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use fuse_proto::{Answer, Failure, Outcome, Progress};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use crate::replies::{Report, panicked};

/// A job that nobody comes back for is ended after this.
const UNCLAIMED: Duration = Duration::from_secs(10 * 60);
const MOST_JOBS: usize = 16;

/// By the digest of their question.
#[derive(Default)]
pub struct Jobs(Mutex<HashMap<blake3::Hash, (Instant, Job)>>);

/// Dropping it ends the work.
pub struct Job {
    /// Of the index that it began on.
    revision: u64,
    began: Instant,
    progress: watch::Receiver<Progress>,
    work: AbortOnDropHandle<Result<Answer, Failure>>,
}

impl Job {
    pub fn start<F>(revision: u64, work: impl FnOnce(watch::Sender<Progress>) -> F) -> Self
    where
        F: Future<Output = Result<Answer, Failure>> + Send + 'static,
    {
        let (sender, progress) = watch::channel(Progress::default());
        Self { revision, began: Instant::now(), progress, work: AbortOnDropHandle::new(tokio::spawn(work(sender))) }
    }

    async fn follow(&mut self, report: Report<'_>) -> Result<Answer, Failure> {
        loop {
            tokio::select! {
                outcome = &mut self.work => return outcome.map_err(|_| panicked())?,
                Ok(()) = self.progress.changed() => report(self.progress.borrow_and_update().clone()),
            }
        }
    }

    fn unfinished(&self) -> Answer {
        let Progress { stage, done, total } = &*self.progress.borrow();
        let stage = if stage.is_empty() { "compiling" } else { stage };
        let share = if *total == 0 { String::new() } else { format!(" ({done} of {total} done)") };
        let body = format!(
            "running: {stage}{share}, {} s so far; no verdict yet\n\
             Make the same call again to wait for it. If a file has changed by then, it starts anew.",
            self.began.elapsed().as_secs()
        );
        Answer { body, outcome: Outcome::Abstained.into() }
    }
}

impl Jobs {
    /// The job of an earlier call, if its answer would still be true.
    pub fn resume(&self, question: &blake3::Hash, revision: u64) -> Option<Job> {
        let mut jobs = self.0.lock();
        jobs.retain(|_, (_, job)| job.revision >= revision);
        jobs.remove(question).map(|(_, job)| job)
    }

    /// Dropping the future cancels the job; running out of time does not.
    pub async fn wait(
        &self,
        question: blake3::Hash,
        mut job: Job,
        deadline: Instant,
        report: Report<'_>,
    ) -> Result<Answer, Failure> {
        if let Ok(outcome) = tokio::time::timeout_at(deadline.into(), job.follow(report)).await {
            return outcome;
        }
        let answer = job.unfinished();
        let mut jobs = self.0.lock();
        let oldest = jobs.iter().min_by_key(|(_, (left, _))| *left).map(|(question, _)| *question);
        if let Some(oldest) = oldest.filter(|_| jobs.len() >= MOST_JOBS) {
            jobs.remove(&oldest);
        }
        jobs.insert(question, (Instant::now(), job));
        Ok(answer)
    }

    pub fn end_unclaimed(&self) {
        self.0.lock().retain(|_, (left, _)| left.elapsed() < UNCLAIMED);
    }

    pub fn end_all(&self) {
        self.0.lock().clear();
    }
}
