//! Declarations by name, in a map that an edit changes only where it touches.

use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::asked::Asked;
use super::{File, Symbol};

type Entries = Arc<Vec<(Arc<File>, u32)>>;

/// Each list is in path order, so answers do not depend on the order of edits.
#[derive(Clone, Default)]
pub struct Names {
    entries: imbl::GenericHashMap<Arc<str>, Entries, FxBuildHasher, imbl::shared_ptr::DefaultSharedPtr>,
    asked: Asked,
    asked_endings: Asked,
}

impl Names {
    pub fn get(&self, key: &str) -> impl Iterator<Item = Symbol<'_>> + use<'_> {
        self.asked.note(key);
        self.entries
            .get(key)
            .into_iter()
            .flat_map(|entries| entries.iter())
            .map(|(file, index)| Symbol { file, index: *index })
    }

    pub fn in_file<'s>(&'s self, key: &str, file: &'s File) -> impl Iterator<Item = Symbol<'s>> + use<'s> {
        self.asked.note(key);
        let entries = self.entries.get(key).map_or(&[][..], |entries| entries);
        let from = entries.partition_point(|(known, _)| known.path < file.path);
        entries[from..]
            .iter()
            .take_while(move |(known, _)| known.path == file.path)
            .map(move |&(_, index)| Symbol { file, index })
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.keys_ending_in("")
    }

    pub fn keys_ending_in(&self, ending: &'static str) -> impl Iterator<Item = &str> {
        self.asked_endings.note(ending);
        self.entries.keys().map(|key| &**key).filter(move |key| key.ends_with(ending))
    }

    pub(super) fn record(&mut self) {
        (self.asked, self.asked_endings) = (Asked::recording(), Asked::recording());
    }

    pub(super) fn was_asked(&self, key: &str) -> bool {
        self.asked.has(key) || (0..=key.len()).filter_map(|at| key.get(at..)).any(|end| self.asked_endings.has(end))
    }

    pub(super) fn insert(&mut self, key: &str, file: &Arc<File>, index: u32) {
        let Some(entries) = self.entries.get_mut(key).map(Arc::make_mut) else {
            self.entries.insert(key.into(), Arc::new(vec![(file.clone(), index)]));
            return;
        };
        if let Err(at) = entries.binary_search_by(|(known, at)| (&known.path, *at).cmp(&(&file.path, index))) {
            entries.insert(at, (file.clone(), index));
        }
    }

    pub(super) fn remove(&mut self, key: &str, file: &Arc<File>) {
        let Some(entries) = self.entries.get_mut(key).map(Arc::make_mut) else { return };
        entries.retain(|(known, _)| !Arc::ptr_eq(known, file));
        if entries.is_empty() {
            self.entries.remove(key);
        }
    }
}
