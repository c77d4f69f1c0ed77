//! `resolve --symbol`: every declaration that a name can mean.

use super::resolution::{Related, Resolution, Status, Target};
use crate::graph::{Graph, Type};
use crate::search::SymbolQuery;

pub fn resolve(graph: &Graph, folder: &str, query: &str) -> Resolution {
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
        ..Target::of(symbol)
    });
    let is_one = symbols.iter().all(|&symbol| graph.first_part(symbol) == graph.first_part(first));
    let derived = match () {
        () if !is_one => Vec::new(),
        () if first.kind().is_type() => graph.subtypes(Type::declared(graph.first_part(first)).definition),
        () => graph.overrides_of(first),
    };
    Resolution {
        status: Status::Wired,
        note: (!is_one).then(|| format!("{} symbols match; qualify the name to pick one", symbols.len())),
        targets: targets.collect(),
        related: derived.into_iter().map(|symbol| Related::to("implementer", symbol)).collect(),
        ..Resolution::default()
    }
}
