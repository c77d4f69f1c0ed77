//! Keeps one host running: restarts it with back-off, and gives up for a while when it keeps failing.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::host::{Host, HostError};

const FAILURE_BUDGET: usize = 6;
const FAILURE_MEMORY: Duration = Duration::from_secs(60);
const FIRST_BACK_OFF: Duration = Duration::from_millis(25);

#[derive(Default)]
pub struct Supervisor {
    starting: tokio::sync::Mutex<()>,
    current: Mutex<Option<Arc<Host>>>,
    failures: Mutex<Vec<(Instant, String)>>,
}

impl Supervisor {
    pub fn running(&self) -> Option<Arc<Host>> {
        self.current.lock().clone().filter(|host| host.is_alive())
    }

    /// The running host, or a new one from `start`.
    pub async fn host(&self, start: impl Future<Output = anyhow::Result<Host>>) -> Result<Arc<Host>, HostError> {
        let _only_one = self.starting.lock().await;
        if let Some(host) = self.running() {
            return Ok(host);
        }
        if self.current.lock().take().is_some_and(|last| last.has_crashed()) {
            self.note_failure("it crashed".to_owned());
        }
        let failures = {
            let mut failures = self.failures.lock();
            failures.retain(|(when, _)| when.elapsed() < FAILURE_MEMORY);
            if let Some((_, last)) = failures.get(FAILURE_BUDGET - 1) {
                return Err(HostError::NotStarted(format!(
                    "it failed {FAILURE_BUDGET} times in a minute; the last time, {last}"
                )));
            }
            failures.len() as u32
        };
        tokio::time::sleep(FIRST_BACK_OFF * (2_u32.pow(failures) - 1)).await;
        match start.await {
            Ok(host) => Ok(self.current.lock().insert(Arc::new(host)).clone()),
            Err(error) => {
                self.note_failure(format!("{error:#}"));
                Err(HostError::NotStarted(format!("{error:#}")))
            }
        }
    }

    pub fn forgive(&self) {
        self.failures.lock().clear();
    }

    fn note_failure(&self, cause: String) {
        tracing::warn!("the compiler host failed: {cause}");
        self.failures.lock().push((Instant::now(), cause));
    }
}
