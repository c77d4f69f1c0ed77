//! Idle time, for the timers and the eviction of hosts.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// Tells how long something has been out of use.
#[derive(Clone)]
pub struct Usage(Arc<Mutex<(usize, Instant)>>);

/// Keeps something in use until dropped.
pub struct InUse(Usage);

impl Default for Usage {
    fn default() -> Self {
        Self(Arc::new(Mutex::new((0, Instant::now()))))
    }
}

impl Usage {
    pub fn begin(&self) -> InUse {
        self.0.lock().0 += 1;
        InUse(self.clone())
    }

    /// `None` while it is in use.
    pub fn idle_for(&self) -> Option<Duration> {
        let (users, since) = *self.0.lock();
        (users == 0).then(|| since.elapsed())
    }

    pub fn is_idle_for(&self, limit: Duration) -> bool {
        self.idle_for().is_some_and(|idle| idle >= limit)
    }
}

impl Drop for InUse {
    fn drop(&mut self) {
        let mut state = self.0.0.lock();
        *state = (state.0 - 1, Instant::now());
    }
}
