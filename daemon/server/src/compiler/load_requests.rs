//! Counts the requests to load the projects, so that anyone can tell or await whether theirs was served.

use tokio::sync::watch;

#[derive(Clone, Copy, Default)]
struct Count {
    requested: u64,
    completed: u64,
}

#[derive(Default)]
pub struct LoadRequests(watch::Sender<Count>);

impl LoadRequests {
    pub fn request(&self) -> u64 {
        self.0.send_modify(|count| count.requested += 1);
        self.latest()
    }

    pub fn latest(&self) -> u64 {
        self.0.borrow().requested
    }

    pub fn complete(&self, round: u64) {
        self.0.send_modify(|count| count.completed = count.completed.max(round));
    }

    pub fn is_behind(&self) -> bool {
        let count = *self.0.borrow();
        count.completed < count.requested
    }

    pub async fn until_behind(&self) {
        self.until(|count| count.completed < count.requested).await;
    }

    pub async fn until_caught_up(&self) {
        self.until(|count| count.completed >= count.requested).await;
    }

    pub async fn until_completed(&self, round: u64) {
        self.until(|count| count.completed >= round).await;
    }

    async fn until(&self, holds: impl FnMut(&Count) -> bool) {
        // We hold the sender, so the channel cannot close.
        let _ = self.0.subscribe().wait_for(holds).await;
    }
}
