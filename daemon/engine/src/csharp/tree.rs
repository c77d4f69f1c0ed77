//! Tree-sitter's tree copied into a flat array in one pass, which is far cheaper to wander in.

use std::sync::LazyLock;
use std::time::Instant;

use tree_sitter::Language;

use crate::parsing::parse;
use crate::source::Span;

static LANGUAGE: LazyLock<Language> = LazyLock::new(|| tree_sitter_c_sharp::LANGUAGE.into());
static KINDS: LazyLock<Vec<&'static str>> = LazyLock::new(|| {
    (0..LANGUAGE.node_kind_count() as u16).map(|id| LANGUAGE.node_kind_for_id(id).unwrap_or_default()).collect()
});
static FIELDS: LazyLock<Vec<&'static str>> = LazyLock::new(|| {
    (0..=LANGUAGE.field_count() as u16).map(|id| LANGUAGE.field_name_for_id(id).unwrap_or_default()).collect()
});

/// Differs between any two releases of the grammar.
pub fn grammar_size() -> (usize, usize) {
    (LANGUAGE.node_kind_count(), LANGUAGE.parse_state_count())
}

struct Entry {
    kind: u16,
    field: u16,
    is_named: bool,
    span: Span,
    size: u32,
}

pub struct Tree {
    entries: Vec<Entry>,
    missing: Vec<u32>,
}

impl Tree {
    /// `None` once the deadline has passed.
    pub fn parse(source: &[u8], deadline: Instant) -> Option<Self> {
        parse(&LANGUAGE, source, deadline).as_ref().map(Self::copy)
    }

    // No recursion: generated code nests deeper than any stack.
    fn copy(parsed: &tree_sitter::Tree) -> Self {
        let root = parsed.root_node();
        let has_error = root.has_error();
        let mut tree = Self { entries: Vec::with_capacity(root.descendant_count()), missing: Vec::new() };
        let mut cursor = parsed.walk();
        let mut open = Vec::new();
        loop {
            let node = cursor.node();
            if node.is_error() || !node.is_extra() {
                let span = node.start_byte() as u32..node.end_byte() as u32;
                if has_error && node.is_missing() {
                    tree.missing.push(span.start);
                }
                let field = cursor.field_id().map_or(0, u16::from);
                tree.entries.push(Entry { kind: node.kind_id(), field, is_named: node.is_named(), span, size: 1 });
                if cursor.goto_first_child() {
                    open.push(tree.entries.len() - 1);
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                let Some(parent) = open.pop() else { return tree };
                tree.entries[parent].size = (tree.entries.len() - parent) as u32;
                cursor.goto_parent();
            }
        }
    }

    pub fn root(&self) -> Syntax<'_> {
        Syntax(&self.entries)
    }

    pub fn errors(&self) -> impl Iterator<Item = u32> {
        let unexpected = self.entries.iter().filter(|entry| entry.kind == u16::MAX).map(|entry| entry.span.start);
        unexpected.chain(self.missing.iter().copied())
    }
}

/// A node, as the entries of its subtree.
#[derive(Clone, Copy)]
pub struct Syntax<'t>(&'t [Entry]);

impl<'t> Syntax<'t> {
    pub fn kind(self) -> &'static str {
        KINDS.get(usize::from(self.0[0].kind)).copied().unwrap_or("ERROR")
    }

    pub fn role(self) -> &'static str {
        FIELDS[usize::from(self.0[0].field)]
    }

    pub fn span(self) -> Span {
        self.0[0].span.clone()
    }

    pub fn start(self) -> u32 {
        self.0[0].span.start
    }

    /// Its children, punctuation and keywords included.
    pub fn all_children(self) -> impl Iterator<Item = Self> + Clone {
        let mut rest = &self.0[1..];
        std::iter::from_fn(move || {
            let (child, later) = rest.split_at(rest.first()?.size as usize);
            rest = later;
            Some(Self(child))
        })
    }

    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        self.all_children().filter(|child| child.0[0].is_named || matches!(child.kind(), "this" | "base"))
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> {
        self.0.iter().enumerate().map(move |(at, entry)| Self(&self.0[at..at + entry.size as usize]))
    }

    pub fn field(self, role: &str) -> Option<Self> {
        self.all_children().find(|child| child.role() == role)
    }

    pub fn child(self, kind: &str) -> Option<Self> {
        self.all_children().find(|child| child.kind() == kind)
    }

    pub fn all(self, kind: &'static str) -> impl Iterator<Item = Self> {
        self.all_children().filter(move |child| child.kind() == kind)
    }
}
