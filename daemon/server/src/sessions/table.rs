//! Values by workspace and id. Each is on disk before its answer leaves, and those in use are in memory too.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use dashmap::DashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::disk::{Disk, Record, files_in};

/// Reading a value renews it, but is written down no more often than this.
const RENEWAL: Duration = Duration::from_secs(600);
const MOST_IN_MEMORY: usize = 256;
/// What is kept for longer cannot simply be asked for again.
const PRECIOUS_BEYOND: Duration = Duration::from_secs(24 * 3600);

pub struct Table<T> {
    /// By its file.
    live: DashMap<PathBuf, Row<T>>,
    disk: Arc<Disk>,
    name: &'static str,
    lifetime: Duration,
}

struct Row<T> {
    id: String,
    used: SystemTime,
    value: Arc<T>,
    is_saved: bool,
}

impl<T> Row<T> {
    fn idle(&self) -> Duration {
        self.used.elapsed().unwrap_or_default()
    }
}

impl<T: Serialize + DeserializeOwned> Table<T> {
    pub fn new(disk: &Arc<Disk>, name: &'static str, lifetime: Duration) -> Self {
        Self { live: DashMap::new(), disk: disk.clone(), name, lifetime }
    }

    pub fn get(&self, root: &Path, id: &str) -> Option<Arc<T>> {
        let file = self.disk.file_of(self.name, root, id);
        let mut row = self.live.entry(file.clone()).or_try_insert_with(|| self.read(&file).ok_or(())).ok()?;
        if self.has_expired(&row) {
            return None;
        }
        if row.idle() > RENEWAL {
            row.used = SystemTime::now();
            self.disk.renew(&file);
        }
        Some(row.value.clone())
    }

    pub fn put(&self, root: &Path, id: &str, value: T) {
        self.update(root, id, |_| Arc::new(value));
    }

    /// No other change to this value comes in between.
    pub fn update(&self, root: &Path, id: &str, change: impl FnOnce(Option<Arc<T>>) -> Arc<T>) {
        let file = self.disk.file_of(self.name, root, id);
        let entry = self.live.entry(file.clone());
        let current = |row: &Row<T>| (!self.has_expired(row)).then(|| row.value.clone());
        let value = change(match &entry {
            dashmap::Entry::Occupied(known) => current(known.get()),
            dashmap::Entry::Vacant(_) => self.read(&file).as_ref().and_then(current),
        });
        let id = id.to_owned();
        let used = SystemTime::now();
        let saved = postcard::to_stdvec(&value).map_err(std::io::Error::other).and_then(|value| {
            self.disk.write(&file, &Record { id: id.clone(), value, used }, self.lifetime > PRECIOUS_BEYOND)
        });
        let is_saved = saved.inspect_err(|cause| self.disk.note_unsaved(cause)).is_ok();
        entry.insert(Row { id, used, value, is_saved });
        if self.live.len() > MOST_IN_MEMORY {
            self.release(Duration::ZERO);
        }
    }

    /// A workspace's values by id, each with the seconds since it was used.
    pub fn list(&self, root: &Path) -> BTreeMap<String, (u64, Arc<T>)> {
        let folder = self.disk.folder_of(self.name, root);
        let listed = |row: &Row<T>| {
            (!self.has_expired(row)).then(|| (row.id.clone(), (row.idle().as_secs(), row.value.clone())))
        };
        let stored = files_in(&folder).filter_map(|file| listed(&self.read(&file)?));
        stored
            .chain(self.live.iter().filter(|row| row.key().starts_with(&folder)).filter_map(|row| listed(&row)))
            .collect()
    }

    pub fn remove(&self, root: &Path, id: &str) {
        let entry = self.live.entry(self.disk.file_of(self.name, root, id));
        self.disk.remove(entry.key());
        if let dashmap::Entry::Occupied(known) = entry {
            known.remove();
        }
    }

    pub fn expire(&self) {
        self.live.retain(|_, row| !self.has_expired(row));
        self.release(2 * RENEWAL);
        self.disk.expire(self.name, self.lifetime + RENEWAL);
    }

    /// A value that a job holds stays, since the job knows it by its address.
    fn release(&self, idle: Duration) {
        self.live.retain(|_, row| !row.is_saved || Arc::strong_count(&row.value) > 1 || row.idle() < idle);
    }

    fn has_expired(&self, row: &Row<T>) -> bool {
        row.idle() > self.lifetime + RENEWAL
    }

    fn read(&self, file: &Path) -> Option<Row<T>> {
        let Record { id, value, used } = self.disk.read(file)?;
        Some(Row { id, used, value: postcard::from_bytes(&value).ok()?, is_saved: true })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_number_of_later_values_pushes_one_out() {
        let home = tempfile::tempdir().unwrap();
        let table = Table::new(&Arc::new(Disk::open(home.path())), "edits", Duration::from_secs(3600));
        (0..2_500).for_each(|number| table.put(home.path(), &number.to_string(), number));
        assert_eq!(table.get(home.path(), "0").as_deref(), Some(&0));
        assert!(table.live.len() <= MOST_IN_MEMORY + 1);
    }
}
