//! The code that has had a say in a run.

use rustc_hash::FxHashSet;

use crate::index::{File, Symbol};

#[derive(Default)]
pub struct Reads<'s> {
    bodies: FxHashSet<Symbol<'s>>,
    paths: FxHashSet<&'s str>,
}

impl<'s> Reads<'s> {
    pub fn bodies(&mut self, of: impl IntoIterator<Item = Symbol<'s>>) {
        self.bodies.extend(of);
    }

    /// All of it, and whatever it may come to declare.
    pub fn file(&mut self, file: &'s File) {
        self.paths.insert(&file.path);
    }

    pub fn has(&self, symbol: Symbol<'s>) -> bool {
        self.bodies.contains(&symbol) || self.paths.contains(&*symbol.file.path)
    }
}
