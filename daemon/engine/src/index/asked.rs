//! What a table was asked for, so that a result can be kept until one of the answers changes.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashSet};

/// By default it keeps nothing. Keys are kept as hashes, so now and then it claims one too many.
#[derive(Clone, Default)]
pub struct Asked(Option<Arc<Mutex<FxHashSet<u64>>>>);

impl Asked {
    pub fn recording() -> Self {
        Self(Some(Arc::default()))
    }

    pub fn note(&self, key: impl Hash) {
        if let Some(keys) = &self.0 {
            keys.lock().insert(FxBuildHasher.hash_one(key));
        }
    }

    pub fn has(&self, key: impl Hash) -> bool {
        self.0.as_ref().is_some_and(|keys| keys.lock().contains(&FxBuildHasher.hash_one(key)))
    }
}
