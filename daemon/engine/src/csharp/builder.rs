//! Accumulates one file's facts.

use rustc_hash::FxHashMap;

use super::tree::{Syntax, Tree};
use crate::facts::{Branch, Facts, Kind, Node, Scope, StringId};
use crate::source::Span;

const MAX_SYNTAX_ERRORS: usize = 20;

pub struct Builder<'a> {
    source: &'a str,
    pub facts: Facts,
    strings: FxHashMap<Box<str>, StringId>,
    /// The nodes whose children are being added.
    open: Vec<u32>,
    /// Declarations and scopes by where their name stands, so that a second variant adds none twice.
    pub declared: FxHashMap<(u32, bool), u32>,
    pub scopes: FxHashMap<u32, u32>,
    /// The `#if` branches that the tree being read is the first to hold.
    pub fresh: Vec<Span>,
}

impl<'a> Builder<'a> {
    pub fn new(source: &'a str) -> Self {
        Self {
            source,
            facts: Facts { scopes: vec![Scope::default()], ..Facts::default() },
            strings: FxHashMap::default(),
            open: Vec::new(),
            declared: FxHashMap::default(),
            scopes: FxHashMap::default(),
            fresh: Vec::new(),
        }
    }

    pub fn read(&mut self, tree: &Tree, fresh: &[Span]) {
        self.fresh = fresh.to_vec();
        self.facts.syntax_errors.extend(tree.errors().take(MAX_SYNTAX_ERRORS));
        self.file(tree.root());
    }

    pub fn finish(mut self, branches: Vec<Branch>) -> Facts {
        self.facts.branches = branches;
        self.facts.syntax_errors.sort_unstable();
        self.facts.syntax_errors.dedup();
        self.facts.nodes.shrink_to_fit();
        self.facts.declarations.shrink_to_fit();
        self.facts
    }

    pub fn text(&self, syntax: Syntax) -> &'a str {
        self.slice(syntax.span())
    }

    pub fn slice(&self, span: Span) -> &'a str {
        self.source.get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    /// An identifier without the `@` that lets it be a keyword.
    pub fn identifier(&self, syntax: Syntax) -> &'a str {
        self.text(syntax).trim_start_matches('@')
    }

    pub fn intern(&mut self, text: &str) -> StringId {
        if text.is_empty() {
            return 0;
        }
        self.strings.get(text).copied().unwrap_or_else(|| {
            let id = self.facts.strings.push(text);
            self.strings.insert(text.into(), id);
            id
        })
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn leaf(&mut self, kind: Kind, name: &str, at: u32) {
        self.node(kind, name, at, |_| {});
    }

    pub fn node(&mut self, kind: Kind, name: &str, at: u32, children: impl FnOnce(&mut Self)) {
        let name = self.intern(name);
        self.numbered_node(kind, name, at, children);
    }

    pub fn numbered_node(&mut self, kind: Kind, name: u32, at: u32, children: impl FnOnce(&mut Self)) -> u32 {
        let index = self.facts.nodes.len() as u32;
        let up = self.open.last().map_or(0, |parent| index - parent);
        self.facts.nodes.push(Node { kind, name, at, size: 1, up });
        self.open.push(index);
        children(self);
        self.open.pop();
        self.facts.nodes[index as usize].size = self.facts.nodes.len() as u32 - index;
        index
    }
}
