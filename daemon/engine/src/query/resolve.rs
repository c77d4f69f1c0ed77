//! `resolve`: hands a subject to the module of its kind, and cuts the answer to size.

use super::answer::Asker;
use super::error::{QueryError, validate_query};
use super::page::Page;
use super::resolution::Resolution;
use super::{config, request, route, service, symbol};
use crate::wiring::WiredGraph;

const DEFAULT_ROWS: usize = 200;
/// Consumers are context for the answer, not the answer.
const DEFAULT_RELATED_ROWS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ResolveKind {
    Service,
    Request,
    Route,
    Config,
    Symbol,
}

pub fn resolve(
    graph: &WiredGraph,
    asker: &Asker,
    kind: ResolveKind,
    query: &str,
    limit: Option<u32>,
) -> Result<Resolution, QueryError> {
    validate_query(query)?;
    let mut found = match kind {
        ResolveKind::Service => service::resolve(graph, &asker.folder, query),
        ResolveKind::Request => request::resolve(graph, &asker.folder, query),
        ResolveKind::Route => route::resolve(graph, &asker.folder, query),
        ResolveKind::Config => config::resolve(graph, &asker.folder, query),
        ResolveKind::Symbol => symbol::resolve(graph, &asker.folder, query),
    };
    found.query = crate::source::shorten(query.trim(), 200);
    let mut page = Page::new(asker, limit, DEFAULT_ROWS);
    for list in [&mut found.targets, &mut found.overridden, &mut found.inactive] {
        *list = page.take(std::mem::take(list), |row| row);
    }
    let beyond = if limit.is_none() { found.related.len().saturating_sub(DEFAULT_RELATED_ROWS) } else { 0 };
    found.related.truncate(found.related.len() - beyond);
    found.related = page.take(std::mem::take(&mut found.related), |row| row);
    found.left_out = page.left_out + beyond;
    Ok(found)
}
