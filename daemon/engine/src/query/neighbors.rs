//! `find` kind `neighbors`.

use super::answer::Asker;
use super::error::{QueryError, validate_query};
use super::resolution::Evidence;
use super::rows::{Row, Rows, subject};
use crate::search::SymbolQuery;
use crate::wiring::{WiredGraph, edges};

/// Inheritance and wiring first, then what uses the symbol, then what it uses.
pub fn neighbors(graph: &WiredGraph, asker: &Asker, text: &str, limit: Option<u32>) -> Result<Rows, QueryError> {
    validate_query(text)?;
    let query = SymbolQuery::parse(text);
    let symbols = subject(graph, asker, &query)?;
    let mut found: Vec<_> = symbols.iter().flat_map(|symbol| edges::structure(graph, *symbol)).collect();
    let plain = symbols
        .iter()
        .flat_map(|symbol| edges::incoming(graph, *symbol).into_iter().chain(edges::outgoing(graph, *symbol)));
    let is_said = |edge: &edges::Edge| {
        edge.relation.starts_with("reference")
            && found.iter().any(|known| known.other == edge.other || edge.other.parent() == Some(known.other))
    };
    found.extend(plain.filter(|edge| !is_said(edge)).collect::<Vec<_>>());
    let rows = found.into_iter().map(|edge| {
        let is_inward = edge.at.owner().is_some_and(|owner| owner.ancestry().any(|outer| outer == edge.other));
        let row = Row { relation: edge.relation.to_owned(), ..Row::of(edge.other, Evidence::of(graph, edge.at)) };
        if is_inward { Row { at: edge.at.into(), ..row } } else { row }
    });
    Ok(if symbols.is_empty() { Rows::nothing(graph, &query) } else { Rows::cut(asker, limit, rows) })
}
