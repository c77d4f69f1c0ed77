//! `resolve --symbol`: every declaration that a name can mean.

use super::resolution::{Evidence, Related, Resolution, Status, Target};
use super::service::running_types;
use crate::graph::Type;
use crate::index::Symbol;
use crate::search::SymbolQuery;
use crate::wiring::WiredGraph;

pub fn resolve(graph: &WiredGraph, folder: &str, query: &str) -> Resolution {
    let query = SymbolQuery::parse(query);
    let symbols = query.resolve(graph, folder);
    let Some(&first) = symbols.first() else {
        let note = Some("this workspace declares no such symbol".to_owned());
        return Resolution { note, suggestions: query.suggestions(graph, false), ..Resolution::default() };
    };
    let targets = symbols.iter().map(|&symbol| Target {
        role: Some(format!("{}{}", symbol.kind().word(), symbol.parameter_list())),
        condition: symbol
            .file
            .facts()
            .condition_at(symbol.declaration().at)
            .map(|condition| format!("#if {condition}")),
        evidence: Evidence::of(graph, symbol.code()),
        ..Target::of(symbol)
    });
    let is_one = symbols.iter().all(|&symbol| graph.first_part(symbol) == graph.first_part(first));
    let derived = if !is_one {
        Vec::new()
    } else if first.kind().is_type() {
        graph.subtypes(Type::declared(graph.first_part(first)).definition)
    } else {
        graph.overrides_of(first)
    };
    let running = if derived.is_empty() { Vec::new() } else { running_types(graph, folder, &graph.type_around(first)) };
    let runs = |symbol: Symbol| {
        running.iter().any(|(class, _)| {
            symbol
                .nearest_type()
                .is_some_and(|holder| holder.name() == class.name() && holder.namespace() == class.namespace())
        })
    };
    let mut related: Vec<_> = derived
        .into_iter()
        .map(|symbol| Related::to(if runs(symbol) { "runs" } else { "implementer" }, symbol))
        .collect();
    related.sort_by_key(|each| each.relation != "runs");
    Resolution {
        status: Status::Wired,
        note: (!is_one).then(|| format!("{} symbols match; qualify the name to pick one", symbols.len())),
        is_declaration: true,
        targets: targets.collect(),
        related,
        ..Resolution::default()
    }
}
