//! What callers leave with the daemon. Unlike the index it cannot be derived again, so it has a versioned store of its own.

mod baseline;
mod disk;
mod table;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

pub use baseline::{Baseline, Known};
use disk::Disk;
use fuse_engine::context::Sent;
use fuse_proto::Failure;
use table::Table;

use crate::editing::Proposal;

const HOUR: Duration = Duration::from_secs(3600);
const MAX_ID_BYTES: usize = 200;

pub struct Sessions {
    pub sent: Table<Sent>,
    pub baselines: Table<Baseline>,
    pub proposals: Table<Proposal>,
    disk: Arc<Disk>,
}

impl Sessions {
    pub fn open(folder: &Path) -> Self {
        let disk = Arc::new(Disk::open(folder));
        Self {
            sent: Table::open(&disk, "sent", 8 * HOUR, 1_000),
            baselines: Table::open(&disk, "baselines", 30 * 24 * HOUR, 1_000),
            proposals: Table::open(&disk, "edits", 24 * HOUR, 2_000),
            disk,
        }
    }

    pub fn is_saved(&self) -> bool {
        self.disk.is_saved()
    }

    /// Waits until every change so far is on disk.
    pub fn save(&self) {
        self.disk.save();
    }

    pub fn troubles(&self) -> impl Iterator<Item = &String> {
        self.disk.troubles()
    }

    pub fn expire(&self) {
        self.sent.expire();
        self.baselines.expire();
        self.proposals.expire();
    }
}

pub fn or_default(id: &str) -> &str {
    if id.is_empty() { "default" } else { id }
}

pub fn validate_id(id: &str) -> Result<(), Failure> {
    if id.len() > MAX_ID_BYTES {
        return Err(Failure::limit_exceeded(format!("a session's id may have {MAX_ID_BYTES} bytes")));
    }
    if id.contains(char::is_control) {
        Err(Failure::validation("a session's id may hold no control character"))
    } else {
        Ok(())
    }
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs())
}
