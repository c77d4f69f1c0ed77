//! The symbols from which to look for the tests of a changed file.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::edits::Change;
use crate::facts::Declaration;
use crate::index::{File, Index, Symbol, digest};
use crate::wiring::edges::is_test_method;

/// By their text, since changed lines cannot tell the members that share one, nor a string from a comment.
pub fn symbols<'s>(after: &'s Index, change: &Change) -> Vec<Symbol<'s>> {
    let mut on_lines = change.symbols(after);
    let (Some(old), Some(new)) = (&change.old, after.file(change.path())) else { return on_lines };
    let text_of = |symbol: Symbol| {
        let Declaration { span, header, .. } = symbol.declaration();
        let own = if symbol.kind().is_type() { span.start..header.end.max(span.start) } else { span.clone() };
        (symbol.qualified_name(), digest(symbol.file.text().slice(own).lines().map(str::as_bytes)))
    };
    let known: FxHashSet<_> = old.symbols().map(text_of).collect();
    let changed: Vec<_> = new.symbols().filter(|symbol| !known.contains(&text_of(*symbol))).collect();
    let shares_line = |symbol: &Symbol| changed.iter().any(|other| other.line() == symbol.line());
    on_lines.retain(|symbol| !changed.contains(symbol) && (symbol.kind().is_type() || !shares_line(symbol)));
    let mut all = [changed, on_lines, rebound(after, old, new)].concat();
    all.sort();
    all.dedup();
    all
}

/// Those whose text is the same, and which may now call something else or be called in another's place.
fn rebound<'s>(after: &'s Index, old: &File, new: &'s File) -> Vec<Symbol<'s>> {
    let usings = |file: &'_ File| -> BTreeSet<String> {
        let lines = file.text().as_str().lines().map(str::trim);
        lines
            .filter(|line| line.starts_with("using ") && line.ends_with(';') && !line.contains(['(', '=']))
            .map(str::to_owned)
            .collect()
    };
    if usings(old) != usings(new) {
        return new.symbols().filter(|symbol| !symbol.kind().is_type()).collect();
    }
    let present: FxHashSet<_> = new.symbols().map(|symbol| (symbol.short_name(), symbol.parameter_list())).collect();
    let gone = old.symbols().filter(|symbol| !present.contains(&(symbol.short_name(), symbol.parameter_list())));
    let named = |name: String| new.symbols().filter(move |symbol| symbol.short_name() == name);
    let mut heirs = Vec::new();
    for member in gone.filter(|member| !is_test_method(*member)) {
        let overloads: Vec<_> = named(member.short_name()).collect();
        // An inherited member or an extension may answer to its name.
        if overloads.is_empty() && after.uses_of(member.name()).next().is_some() {
            heirs.extend(member.parent().into_iter().flat_map(|class| named(class.short_name())));
        }
        heirs.extend(overloads);
    }
    heirs
}
