//! Test processes that wait for the next run.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio_util::task::AbortOnDropHandle;

use super::launch::{Launch, Platform};
use super::process::{Recipe, TestProcess};

/// Each takes some 70 MB.
const MOST_SPARES: usize = 8;

struct Spare {
    launch: Launch,
    since: Instant,
    process: AbortOnDropHandle<Option<TestProcess>>,
}

/// Oldest first.
#[derive(Default)]
pub struct Spares(Mutex<Vec<Spare>>);

impl Spares {
    pub fn start(&self, recipe: &Recipe) {
        let mut spares = self.0.lock();
        if recipe.hook.is_none() || spares.iter().any(|spare| spare.launch == recipe.launch) {
            return;
        }
        spares.retain(|spare| spare.launch.assembly != recipe.launch.assembly);
        if spares.len() == MOST_SPARES {
            spares.remove(0);
        }
        let launch = recipe.launch.clone();
        let recipe = recipe.clone();
        let process = tokio::spawn(async move { TestProcess::start(&recipe, None).await.ok() });
        spares.push(Spare { launch, since: Instant::now(), process: AbortOnDropHandle::new(process) });
    }

    pub async fn take(&self, launch: &Launch) -> Option<TestProcess> {
        let spare = self.0.lock().extract_if(.., |spare| spare.launch == *launch).next()?;
        let mut process = spare.process.await.ok()??;
        process.is_waiting().then_some(process)
    }

    /// An application has loaded its own assembly as it started, and none of the others.
    pub fn end_those_of(&self, replaced: &[PathBuf]) {
        self.0.lock().retain(|Spare { launch, .. }| {
            launch.platform != Platform::Testing || !replaced.contains(&launch.assembly)
        });
    }

    pub fn end_all(&self) {
        self.0.lock().clear();
    }

    /// Ends them all if the work is dropped before it is done.
    pub async fn unless_cancelled<T>(&self, work: impl Future<Output = T>) -> T {
        let waiting = std::mem::take(&mut *self.0.lock());
        let outcome = work.await;
        self.0.lock().extend(waiting);
        outcome
    }

    pub fn end_idle(&self, longest_wait: Duration) {
        self.0.lock().retain(|spare| spare.since.elapsed() < longest_wait);
    }
}
