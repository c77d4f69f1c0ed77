//! How a change alters what other assemblies can use.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::Serialize;

use crate::edits::Change;
use crate::facts::{Modifier, SymbolKind};
use crate::index::Symbol;
use crate::query::Location;
use crate::wiring::WiredGraph;

/// These modifiers are no part of a contract.
const INNER_MODIFIERS: [&str; 5] = ["async", "partial", "new", "unsafe", "extern"];

#[derive(Clone, Serialize)]
pub struct ApiChange {
    pub name: String,
    /// `added`, `removed` or `changed`.
    pub change: &'static str,
    pub breaking: bool,
    pub signature: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    #[serde(flatten)]
    pub at: Location,
    #[serde(skip)]
    short_name: String,
}

/// The breaking ones first.
pub fn delta(before: &WiredGraph, after: &WiredGraph, changes: &[Change]) -> Vec<ApiChange> {
    let old = exposed(before, changes.iter().filter_map(|change| Some(&*change.old.as_ref()?.path)));
    let new = exposed(after, changes.iter().filter_map(|change| Some(&*change.new.as_ref()?.path)));
    // A type that comes or goes stands for its members.
    let lone = |symbol: Symbol, other: &WiredGraph| {
        symbol.parent().is_none_or(|holder| exists(holder, other))
            && !(symbol.kind().is_type() && exists(symbol, other))
    };
    let mut removed: Vec<_> = old
        .iter()
        .filter(|(key, symbol)| !new.contains_key(*key) && lone(**symbol, after))
        .map(|(_, symbol)| *symbol)
        .collect();
    let mut found = Vec::new();
    for (key, &symbol) in &new {
        let namesake = || removed.iter().position(|gone| gone.qualified_name() == symbol.qualified_name());
        let replaced = || match namesake() {
            Some(at) if lone(symbol, before) => Some(removed[at]),
            _ => None,
        };
        match old.get(key).copied().or_else(replaced) {
            Some(was) if contract(was) != contract(symbol) => {
                removed.retain(|gone| *gone != was);
                found.push(ApiChange {
                    before: Some(shown(was)),
                    ..ApiChange::of(symbol, "changed", !only_widens(was, symbol))
                });
            }
            None if lone(symbol, before) => found.push(ApiChange::of(symbol, "added", must_be_implemented(symbol))),
            _ => {}
        }
    }
    found.extend(removed.into_iter().map(|symbol| ApiChange::of(symbol, "removed", true)));
    found.sort_by(|a, b| (!a.breaking, &a.at.path, a.at.line).cmp(&(!b.breaking, &b.at.path, b.at.line)));
    found
}

fn exposed<'s, 'p>(graph: &WiredGraph<'s>, paths: impl Iterator<Item = &'p str>) -> BTreeMap<String, Symbol<'s>> {
    let symbols = paths
        .filter_map(|path| graph.index.file(path))
        .filter(|file| !graph.index.projects.is_test(file))
        .flat_map(|file| file.symbols());
    let is_own = |symbol: &Symbol<'s>| {
        graph.is_public_api(*symbol) && (symbol.kind().is_type() || !symbol.is(Modifier::Override))
    };
    symbols
        .filter(is_own)
        .map(|symbol| (format!("{}`{}{}", symbol.qualified_name(), symbol.arity(), symbol.parameter_list()), symbol))
        .collect()
}

fn exists(class: Symbol, other: &WiredGraph) -> bool {
    other
        .index
        .types
        .get(class.name())
        .any(|twin| twin.qualified_name() == class.qualified_name() && other.is_public_api(twin))
}

fn shown(symbol: Symbol) -> String {
    let accessors =
        matches!(symbol.kind(), SymbolKind::Property | SymbolKind::Indexer).then(|| format!(" {}", symbol.accessors()));
    symbol.signature() + &accessors.unwrap_or_default()
}

/// Its words, without attributes and the marks of nullability.
fn contract(symbol: Symbol) -> Vec<String> {
    let text = shown(symbol).replace("[]", "()");
    let outside = text.split('[').map(|part| part.split_once(']').map_or(part, |(_, after)| after));
    let words = outside.flat_map(|part| part.split(|c: char| !c.is_alphanumeric() && c != '_'));
    words
        .filter(|word| !word.is_empty() && !INNER_MODIFIERS.contains(word))
        .map(str::to_owned)
        .chain([symbol.parameter_list()])
        .chain(symbol.written_type().map(|written| written.written_type()))
        .collect()
}

/// Such as a setter, `virtual`, or one more interface on a class.
fn only_widens(old: Symbol, new: Symbol) -> bool {
    let was = contract(old);
    let now = contract(new);
    let is_narrowing = |word: &String| {
        ["abstract", "sealed", "static", "readonly", "required", "where", "protected"].contains(&&**word)
            && !was.contains(word)
    };
    was.iter().all(|word| now.contains(word) || ["sealed", "protected", "readonly"].contains(&&**word))
        && !now.iter().any(is_narrowing)
        && old.parameters().count() == new.parameters().count()
        && old.written_type().map(|written| written.written_type())
            == new.written_type().map(|written| written.written_type())
        && new.nearest_type().is_none_or(|holder| holder.kind() != SymbolKind::Interface)
}

fn must_be_implemented(member: Symbol) -> bool {
    let has_body = member.code().all(crate::facts::Kind::Body).next().is_some();
    !member.kind().is_type()
        && (member.is(Modifier::Abstract)
            || (!has_body && member.parent().is_some_and(|holder| holder.kind() == SymbolKind::Interface)))
}

impl ApiChange {
    fn of(symbol: Symbol, change: &'static str, breaking: bool) -> Self {
        Self {
            name: symbol.qualified_name(),
            change,
            breaking,
            signature: shown(symbol),
            before: None,
            at: symbol.into(),
            short_name: symbol.short_name(),
        }
    }
}

impl Display for ApiChange {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {} {}", if self.breaking { "breaking" } else { "additive" }, self.change, self.short_name)
    }
}
