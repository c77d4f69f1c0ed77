//! Which files hold a name or a literal: a table of the files as they once were, and the few that have changed since.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use imbl::OrdMap;
use rustc_hash::FxBuildHasher;

use super::File;

/// Past this, looking through the changed files costs more than a new table.
const MOST_CHANGED_FILES: usize = 128;
const FILE_BITS: u32 = 22;

type Files = OrdMap<Arc<str>, Arc<File>>;

#[derive(Clone, Default)]
pub struct Holders {
    base: Arc<Base>,
    /// The base's files that are gone or outdated.
    replaced: Vec<Arc<File>>,
    added: Vec<Arc<File>>,
}

#[derive(Default)]
struct Base {
    files: Files,
    table: OnceLock<Table>,
}

struct Table {
    files: Vec<Arc<File>>,
    /// Sorted. Each is a string's hash, with a file's position in its low bits.
    rows: Vec<u64>,
}

impl Holders {
    pub fn of(files: &Files) -> Self {
        Self { base: Arc::new(Base { files: files.clone(), table: OnceLock::new() }), ..Self::default() }
    }

    /// `files` is the state after the changes, each of which is a file's old version and its new one.
    pub fn follow(&mut self, files: &Files, changes: &[[Option<Arc<File>>; 2]]) {
        if self.replaced.len().max(self.added.len()) + changes.len() > MOST_CHANGED_FILES {
            *self = Self::of(files);
            return;
        }
        for [old, new] in changes {
            match self.added.iter().position(|file| old.as_ref().is_some_and(|old| Arc::ptr_eq(old, file))) {
                Some(at) => drop(self.added.swap_remove(at)),
                None => self.replaced.extend(old.clone()),
            }
            self.added.extend(new.clone());
        }
    }

    /// In path order. Two strings may share a hash, so once in millions of calls it gives a file too many.
    pub fn get(&self, text: &str) -> Vec<&File> {
        let Table { files, rows } = self.base.table.get_or_init(|| Table::of(&self.base.files));
        let key = key_of(text);
        let matching = rows[rows.partition_point(|row| *row < key)..].iter().map(|row| row ^ key);
        let mut found: Vec<&File> = matching
            .map_while(|position| files.get(position as usize))
            .filter(|file| !self.replaced.iter().any(|old| Arc::ptr_eq(old, file)))
            .map(|file| &**file)
            .collect();
        for file in self.added.iter().filter(|file| file.facts().strings.find(text).is_some()) {
            found.insert(found.partition_point(|known| known.path < file.path), file);
        }
        found
    }
}

impl Table {
    fn of(files: &Files) -> Self {
        let files: Vec<_> = files.values().cloned().collect();
        let mut rows = Vec::with_capacity(files.iter().map(|file| file.facts().strings.iter().len()).sum());
        for (position, file) in (0..).zip(&files) {
            rows.extend(file.facts().strings.iter().map(|text| key_of(text) | position));
        }
        rows.sort_unstable();
        rows.dedup();
        Self { files, rows }
    }
}

fn key_of(text: &str) -> u64 {
    FxBuildHasher.hash_one(text) << FILE_BITS
}
