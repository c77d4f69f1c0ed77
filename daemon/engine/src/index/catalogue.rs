//! Lookups across all files. Their tables are of the files as they once were, and the few that have changed since are
//! searched one by one, so an edit costs nothing in proportion to the workspace.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use imbl::OrdMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::haystack::Haystack;
use super::names::Names;
use super::{File, Index};
use crate::facts::StringId;

/// Past this, looking through the changed files costs more than new tables.
const MOST_CHANGED_FILES: usize = 64;
const FILE_BITS: u32 = 22;

#[derive(Clone, Default)]
pub struct Catalogue {
    base: Arc<Base>,
    /// The addresses of the base's files that are gone or outdated.
    replaced: FxHashSet<usize>,
    added: Vec<Arc<Added>>,
}

struct Added {
    file: Arc<File>,
    names: Haystack,
    /// By their hashes.
    strings: Vec<(u64, StringId)>,
}

#[derive(Default)]
struct Base {
    files: OrdMap<Arc<str>, Arc<File>>,
    symbols: Names,
    listed: OnceLock<Vec<Arc<File>>>,
    /// Sorted: each string's hash with the position of a file that holds it in the low bits, and its id there.
    strings: OnceLock<(Vec<u64>, Vec<StringId>)>,
    names: OnceLock<Haystack>,
    paths: OnceLock<Haystack>,
}

impl Catalogue {
    pub fn of(index: &Index) -> Self {
        let base = Base { files: index.files.clone(), symbols: index.symbols.clone(), ..Base::default() };
        Self { base: Arc::new(base), ..Self::default() }
    }

    /// `index` already has the changes, each of which is a file's old version and its new one.
    pub fn following(mut self, index: &Index, changes: &[[Option<Arc<File>>; 2]]) -> Self {
        if self.replaced.len().max(self.added.len()) + changes.len() > MOST_CHANGED_FILES {
            return Self::of(index);
        }
        for [old, new] in changes {
            match self.added.iter().position(|added| old.as_ref().is_some_and(|old| Arc::ptr_eq(old, &added.file))) {
                Some(at) => drop(self.added.swap_remove(at)),
                None => self.replaced.extend(old.as_ref().map(address_of)),
            }
            self.added.extend(new.clone().map(Added::of).map(Arc::new));
        }
        self
    }

    pub fn prepare(&self) {
        _ = (self.base.names(), self.base.paths(), self.base.strings());
    }

    /// In path order, each with the text's id there. Two strings may share a hash, so once in millions of calls this gives
    /// a file too many.
    pub fn holders(&self, text: &str) -> Vec<(&File, StringId)> {
        let ((rows, ids), key) = (self.base.strings(), key_of(text));
        let first = rows.partition_point(|row| *row < key);
        let matching = rows[first..].iter().map(|row| row ^ key).take_while(|rest| rest >> FILE_BITS == 0);
        self.current(matching.map(|position| position as usize).zip(ids[first..].iter().copied()), |added| {
            added.strings.binary_search_by_key(&key, |(hash, _)| *hash).ok().map(|at| added.strings[at].1)
        })
    }

    /// In path order, by a part of their path in either case.
    pub fn files_named_like(&self, part: &str) -> Vec<&File> {
        let Some(part) = searchable(part) else { return Vec::new() };
        let known = self.base.paths().holding(&part).into_iter().map(|position| (position, ()));
        let found = self.current(known, |added| added.file.path.to_lowercase().contains(&part).then_some(()));
        found.into_iter().map(|(file, ())| file).collect()
    }

    /// The lower-case names that hold a part in either case. Some may no longer be declared.
    pub fn names_like(&self, part: &str) -> Vec<&str> {
        let Some(part) = searchable(part) else { return Vec::new() };
        let haystacks = std::iter::once(self.base.names()).chain(self.added.iter().map(|added| &added.names));
        let mut found: Vec<_> =
            haystacks.flat_map(|names| names.holding(&part).into_iter().map(|at| names.text(at))).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Those of the base at some rising positions that are still there, and the added ones that fit, in path order.
    fn current<T>(
        &self,
        positions: impl Iterator<Item = (usize, T)>,
        fits: impl Fn(&Added) -> Option<T>,
    ) -> Vec<(&File, T)> {
        let known = positions.filter_map(|(position, with)| Some((self.base.listed().get(position)?, with)));
        let mut found: Vec<(&File, T)> = known
            .filter(|(file, _)| !self.replaced.contains(&address_of(file)))
            .map(|(file, with)| (&**file, with))
            .collect();
        for (file, with) in self.added.iter().filter_map(|added| Some((&*added.file, fits(added)?))) {
            found.insert(found.partition_point(|(known, _)| known.path < file.path), (file, with));
        }
        found
    }
}

impl Added {
    fn of(file: Arc<File>) -> Self {
        let mut strings: Vec<_> = file.facts().strings.iter().map(key_of).zip(1..).collect();
        strings.sort_unstable();
        Self { names: Haystack::new(file.symbols().map(|symbol| symbol.name())), strings, file }
    }
}

impl Base {
    fn listed(&self) -> &[Arc<File>] {
        self.listed.get_or_init(|| self.files.values().cloned().collect())
    }

    fn names(&self) -> &Haystack {
        self.names.get_or_init(|| Haystack::new(self.symbols.keys()))
    }

    fn paths(&self) -> &Haystack {
        self.paths.get_or_init(|| Haystack::new(self.files.keys().map(|path| &**path)))
    }

    fn strings(&self) -> &(Vec<u64>, Vec<StringId>) {
        self.strings.get_or_init(|| {
            let mut rows = Vec::with_capacity(self.files.values().map(|file| file.facts().strings.iter().len()).sum());
            for (position, file) in (0..).zip(self.files.values()) {
                rows.extend(file.facts().strings.iter().map(|text| key_of(text) | position).zip(1..));
            }
            rows.sort_unstable();
            rows.dedup_by_key(|(row, _): &mut (u64, StringId)| *row);
            rows.into_iter().unzip()
        })
    }
}

fn searchable(part: &str) -> Option<String> {
    (!part.is_empty() && !part.contains('\0')).then(|| part.to_lowercase())
}

fn key_of(text: &str) -> u64 {
    FxBuildHasher.hash_one(text) << FILE_BITS
}

fn address_of(file: &Arc<File>) -> usize {
    Arc::as_ptr(file).addr()
}
