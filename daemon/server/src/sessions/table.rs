//! Values by workspace and id, served from memory and written through to sled.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use dashmap::DashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Disk, now};

/// A workspace's root, and an id.
type Key = (String, String);

/// Reading a value renews it, but is written down no more often than this.
const RENEWAL_SECONDS: u64 = 600;

pub struct Table<T> {
    live: DashMap<Key, (u64, Arc<T>)>,
    disk: Arc<Disk>,
    tree: Option<sled::Tree>,
    lifetime: Duration,
    capacity: usize,
}

impl<T: Serialize + DeserializeOwned> Table<T> {
    pub fn open(disk: &Arc<Disk>, name: &str, lifetime: Duration, capacity: usize) -> Self {
        let tree = disk.tree(name);
        let rows = tree.iter().flat_map(sled::Tree::iter).map_while(Result::ok);
        let live = rows
            .filter_map(|(key, value)| Some((postcard::from_bytes(&key).ok()?, postcard::from_bytes(&value).ok()?)))
            .collect();
        let table = Self { live, disk: disk.clone(), tree, lifetime, capacity };
        table.expire();
        table
    }

    pub fn get(&self, root: &Path, id: &str) -> Option<Arc<T>> {
        let (used, value) = self.live.get(&key(root, id))?.clone();
        match now().saturating_sub(used) {
            idle if idle > self.lifetime.as_secs() => return None,
            RENEWAL_SECONDS.. => self.update(root, id, |known| known.unwrap_or_else(|| value.clone())),
            _ => {}
        }
        Some(value)
    }

    pub fn put(&self, root: &Path, id: &str, value: T) {
        self.update(root, id, |_| Arc::new(value));
    }

    /// No other change to this value comes in between.
    pub fn update(&self, root: &Path, id: &str, change: impl FnOnce(Option<Arc<T>>) -> Arc<T>) {
        let entry = self.live.entry(key(root, id));
        let known = match &entry {
            dashmap::Entry::Occupied(known) if !self.has_expired(known.get().0) => Some(known.get().1.clone()),
            _ => None,
        };
        let row = entry.insert((now(), change(known)));
        self.write(row.key(), postcard::to_stdvec(row.value()).ok());
        drop(row);
        if self.live.len() > self.capacity {
            let oldest = self.live.iter().min_by_key(|row| row.0).map(|row| row.key().clone());
            self.remove_where(|key, _| Some(key) == oldest.as_ref());
        }
    }

    /// A workspace's values by id, each with the seconds since it was used.
    pub fn list(&self, root: &Path) -> BTreeMap<String, (u64, Arc<T>)> {
        let rows = self.live.iter().filter(|row| Path::new(&row.key().0) == root && !self.has_expired(row.0));
        rows.map(|row| (row.key().1.clone(), (now().saturating_sub(row.0), row.1.clone()))).collect()
    }

    pub fn remove(&self, root: &Path, id: &str) {
        let removed = key(root, id);
        self.remove_where(|key, _| *key == removed);
    }

    pub fn expire(&self) {
        self.remove_where(|_, used| self.has_expired(used));
    }

    fn has_expired(&self, used: u64) -> bool {
        now().saturating_sub(used) > self.lifetime.as_secs()
    }

    fn remove_where(&self, is_removed: impl Fn(&Key, u64) -> bool) {
        self.live.retain(|key, (used, _)| {
            let removed = is_removed(key, *used);
            if removed {
                self.write(key, None);
            }
            !removed
        });
    }

    fn write(&self, key: &Key, value: Option<Vec<u8>>) {
        if let (Some(tree), Ok(key)) = (&self.tree, postcard::to_stdvec(key)) {
            self.disk.write(tree, &key, value);
        }
    }
}

fn key(root: &Path, id: &str) -> Key {
    (root.to_string_lossy().into_owned(), id.to_owned())
}
