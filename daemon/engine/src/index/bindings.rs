//! The compiler's answer to what each name in a file refers to.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use serde::{Deserialize, Serialize};

use super::Symbol;
use crate::facts::Modifier;

/// Digests everything that a file's bindings depend on. They hold exactly as long as it stays the same.
pub type BindingKey = [u8; 32];

#[derive(Serialize, Deserialize)]
pub struct Bindings {
    pub key: BindingKey,
    /// Each use's offset with its target's index, in rising order.
    pub uses: Vec<(u32, u32)>,
    pub targets: Vec<Bound>,
    /// Those of `uses` that do not spell the name of a declaration of this workspace: `new()`, operators, aliases.
    pub unspelled: Vec<(u32, u32)>,
}

#[derive(Serialize, Deserialize)]
pub struct Bound {
    pub name: String,
    pub is_type: bool,
    /// Its file and its [`identity`] there, neither of which a body edit changes. `None` outside this workspace.
    pub declared: Option<(String, u64)>,
    /// The indexes of its type arguments, inferred ones too. Each is lower than its own.
    pub arguments: Vec<u32>,
    /// The value of a string constant.
    pub constant: Option<String>,
}

impl Bindings {
    pub fn new(key: BindingKey, text: &str, uses: Vec<(u32, u32)>, targets: Vec<Bound>) -> Self {
        let is_unspelled = |(at, target): &(u32, u32)| {
            targets.get(*target as usize).is_some_and(|bound| {
                bound.declared.is_some() && !text.get(*at as usize..).is_some_and(|rest| rest.starts_with(&bound.name))
            })
        };
        Self { key, unspelled: uses.iter().copied().filter(is_unspelled).collect(), uses, targets }
    }

    pub fn at(&self, offset: u32) -> Option<&Bound> {
        let found = self.uses.binary_search_by_key(&offset, |(at, _)| *at).ok()?;
        self.targets.get(self.uses[found].1 as usize)
    }
}

/// Tells the declarations of one file apart by their header and the names around them.
pub fn identity(symbol: Symbol) -> u64 {
    let mut hasher = FxHasher::default();
    (symbol.namespace(), symbol.kind(), symbol.file.text().slice(symbol.declaration().header.clone()))
        .hash(&mut hasher);
    // The receiver of an extension block stands outside its members' headers.
    symbol
        .is(Modifier::Extension)
        .then(|| symbol.parameters().next().map(|first| first.child(0).written_type()))
        .hash(&mut hasher);
    symbol.ancestry().for_each(|around| (around.name(), around.arity()).hash(&mut hasher));
    symbol.file.facts().branches_at(symbol.declaration().at).for_each(|branch| branch.condition.hash(&mut hasher));
    hasher.finish()
}
