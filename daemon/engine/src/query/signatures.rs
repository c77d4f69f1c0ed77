//! `find` kind `signatures`.

use serde::Deserialize;

use super::answer::Asker;
use super::error::{QueryError, validate_query};
use super::resolution::Evidence;
use super::rows::{Row, Rows};
use crate::facts::Modifier;
use crate::index::Location;
use crate::search::{SymbolQuery, prefer_types};
use crate::wiring::WiredGraph;

/// A signature from a referenced assembly, as the compiler host reports it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ForeignSignature {
    pub name: String,
    pub is_type: bool,
    pub assembly: String,
    pub signature: String,
}

/// Whether `signatures` must ask the compiler, because no source declares the name.
pub fn is_foreign(graph: &WiredGraph, asker: &Asker, text: &str) -> bool {
    let query = SymbolQuery::parse(text);
    query.resolve(graph, &asker.folder).iter().all(|symbol| !symbol.kind().is_type() && !text.contains('.'))
}

/// A type's header and its members' that are not private, or a member's overloads.
pub fn signatures(
    graph: &WiredGraph,
    asker: &Asker,
    text: &str,
    limit: Option<u32>,
    foreign: Result<Vec<ForeignSignature>, String>,
) -> Result<Rows, QueryError> {
    validate_query(text)?;
    let query = SymbolQuery::parse(text);
    let mut symbols = query.resolve(graph, &asker.folder);
    prefer_types(&mut symbols);
    let own = symbols.iter().flat_map(|symbol| {
        std::iter::once((*symbol, 0))
            .chain(symbol.children().filter(|member| !member.is(Modifier::Private)).map(|member| (member, 1)))
    });
    let own = own.map(|(symbol, depth)| Row {
        signature: Some(symbol.signature()),
        depth,
        ..Row::of(symbol, Evidence::Syntax)
    });
    let note = foreign.as_ref().err().map(|cause| format!("referenced assemblies were not searched: {cause}"));
    let foreign = foreign.unwrap_or_default().into_iter().map(|each| Row {
        signature: Some(each.signature),
        ..Row::new(
            each.name,
            if each.is_type { "type" } else { "member" },
            Location { path: each.assembly, line: 0 },
            Evidence::Semantic,
        )
    });
    let rows = Rows::cut(asker, limit, own.chain(foreign));
    Ok(Rows { note, ..if rows.matches.is_empty() { Rows::nothing(graph, &query) } else { rows } })
}
