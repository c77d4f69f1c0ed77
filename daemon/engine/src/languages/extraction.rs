//! Reads a syntax tree by a language's table.

use std::time::Instant;

use rustc_hash::FxHashMap;
use tree_sitter::{Node, Tree};

use super::Language;
use crate::facts::{self, Declaration, Facts, Kind, Modifier, Modifiers, Scope, SymbolKind};
use crate::parsing::{PARSE_DEADLINE, parse};

/// A declaration as its tree has it.
pub struct Declared<'t> {
    pub node: Node<'t>,
    pub name: Node<'t>,
    pub kind: SymbolKind,
    pub body: Option<Node<'t>>,
    pub is_public: bool,
}

impl Language {
    pub(super) fn parse(&self, text: &str) -> Option<Tree> {
        parse(&(self.grammar)(), text.as_bytes(), Instant::now() + PARSE_DEADLINE)
    }

    pub(super) fn declared<'t>(&self, node: Node<'t>, text: &str) -> Option<Declared<'t>> {
        let &(_, kind) = self.declarations.iter().find(|(known, _)| *known == node.kind())?;
        let name = node
            .child_by_field_name("name")
            .or_else(|| node.child_by_field_name("property"))
            .or_else(|| node.child_by_field_name("declarator")?.child_by_field_name("name"));
        let name = name.filter(|name| name.kind().ends_with("identifier"))?;
        let function = node
            .child_by_field_name("value")
            .filter(|value| matches!(value.kind(), "arrow_function" | "function_expression"));
        let kind = match node.child_by_field_name("type").map(|written| written.kind()) {
            _ if function.is_some() => SymbolKind::Function,
            Some("interface_type") if kind.is_type() => SymbolKind::Interface,
            _ => kind,
        };
        let listed = || if kind.is_type() { node.child_by_field_name("type")?.child(1) } else { None };
        let before = text[..name.start_byte()].rsplit(['\n', ';', '{']).next().unwrap_or_default();
        let body = function.unwrap_or(node).child_by_field_name("body").or_else(listed);
        Some(Declared {
            node,
            name,
            kind,
            body,
            is_public: (self.is_public)(node, text.get(name.byte_range())?, before),
        })
    }

    pub(super) fn extract(&self, text: &str) -> Option<Facts> {
        let tree = self.parse(text)?;
        let mut facts = Facts { scopes: vec![Scope::default()], ..Facts::default() };
        let mut strings = FxHashMap::default();
        let mut mentions = Vec::<Vec<(u32, u32)>>::new();
        // The declarations around the cursor, each with its end.
        let mut open: Vec<(usize, usize)> = Vec::new();
        for node in preorder(&tree) {
            open.retain(|(_, end)| node.start_byte() < *end);
            let mut intern = |node: Node| {
                text.get(node.byte_range())
                    .map_or(0, |name| *strings.entry(name).or_insert_with(|| facts.strings.push(name)))
            };
            let around = open.last().map(|(index, _)| *index);
            // What a function declares is its own business.
            let is_local = around.is_some_and(|index| {
                matches!(
                    facts.declarations[index].kind,
                    SymbolKind::Function | SymbolKind::Method | SymbolKind::Constructor
                )
            });
            if !is_local && let Some(found) = self.declared(node, text) {
                let receiver = (self.receiver)(node)
                    .and_then(|written| preorder_of(written).find(|part| part.kind() == "type_identifier"))
                    .map(&mut intern);
                let owner = receiver.and_then(|name| {
                    facts.declarations.iter().position(|known| known.name == name && known.kind.is_type())
                });
                let parent = owner.or(around);
                let whole = node.parent().filter(|outer| outer.kind() == "decorated_definition").unwrap_or(node);
                facts.declarations.push(Declaration {
                    kind: if found.kind == SymbolKind::Function && (parent.is_some() || receiver.is_some()) {
                        SymbolKind::Method
                    } else {
                        found.kind
                    },
                    name: intern(found.name),
                    modifiers: Modifiers::default().with(if found.is_public {
                        Modifier::Public
                    } else {
                        Modifier::Internal
                    }),
                    arity: 0,
                    parent: parent.map(|index| index as u32),
                    scope: 0,
                    at: found.name.start_byte() as u32,
                    span: whole.start_byte() as u32..whole.end_byte() as u32,
                    header: node.start_byte() as u32..header_end(&found, text) as u32,
                    node: 0,
                    alternates: Vec::new(),
                });
                open.push((mentions.len(), node.end_byte()));
                mentions.push(Vec::new());
            } else if let Some(index) = around.filter(|index| {
                node.kind().ends_with("identifier")
                    && node.child_count() == 0
                    && facts.declarations[*index].at != node.start_byte() as u32
            }) {
                mentions[index].push((intern(node), node.start_byte() as u32));
            }
        }
        for (index, names) in mentions.into_iter().enumerate() {
            let declaration = &mut facts.declarations[index];
            declaration.node = facts.nodes.len() as u32;
            facts.nodes.push(facts::Node {
                kind: Kind::Declaration,
                name: index as u32,
                at: declaration.at,
                size: names.len() as u32 + 1,
                up: 0,
            });
            facts.nodes.extend((1..).zip(names).map(|(up, (name, at))| facts::Node {
                kind: Kind::Mention,
                name,
                at,
                size: 1,
                up,
            }));
        }
        Some(facts)
    }
}

fn header_end(found: &Declared, text: &str) -> usize {
    let value = found.node.child_by_field_name("value");
    let end = found.body.or(value).map_or(found.node.end_byte(), |body| body.start_byte());
    // A Python body starts at its first statement, after any comments.
    let end = found
        .body
        .and_then(|body| {
            std::iter::successors(body.prev_sibling(), Node::prev_sibling).find(|earlier| !earlier.is_extra())
        })
        .map_or(end, |last| last.end_byte());
    text[..end].trim_end().trim_end_matches([':', ';', '=', ',', ' ']).len()
}

pub(super) fn preorder(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    preorder_of(tree.root_node())
}

// No recursion: code can nest deeper than any stack.
fn preorder_of(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut cursor = root.walk();
    std::iter::successors(Some(root), move |_| {
        if !cursor.goto_first_child() {
            while !cursor.goto_next_sibling() {
                cursor.goto_parent().then_some(())?;
            }
        }
        Some(cursor.node())
    })
}
