//! Results that are worked out once for each key.

use std::hash::Hash;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

pub struct Memo<K, V>(Mutex<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    /// No lock is held meanwhile, since `work` may ask for other keys. Two threads may both do it.
    pub fn get(&self, key: K, work: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.lock().get(&key) {
            return known.clone();
        }
        let value = work();
        self.0.lock().entry(key).or_insert(value).clone()
    }

    pub fn values(&self) -> Vec<V> {
        self.0.lock().values().cloned().collect()
    }
}
