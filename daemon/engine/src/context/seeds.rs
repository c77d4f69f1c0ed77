//! Turns what the caller named into the first candidates.

use super::neighbours::{Candidate, Role};
use super::{MAX_SEEDS, Request};
use crate::graph::Graph;
use crate::query::{Asker, Location, QueryError, running_types, types_named, validate_query};
use crate::search::SymbolQuery;

const MAX_MATCHES: usize = 20;

/// The seeds, and a note for each name that matched nothing or several things.
pub fn find<'s>(
    graph: &Graph<'s>,
    asker: &Asker,
    request: &Request,
) -> Result<(Vec<Candidate<'s>>, Vec<String>), QueryError> {
    match request.seeds.len() + request.files.len() + request.services.len() {
        0 => {
            return Err(QueryError::Invalid(format!(
                "name something to start from: {}",
                asker.hint("--seed, --file or --service", "seeds, files or services")
            )));
        }
        1..=MAX_SEEDS => {}
        _ => return Err(QueryError::TooLarge(format!("at most {MAX_SEEDS} seeds are allowed"))),
    }
    let (mut seeds, mut notes) = (Vec::new(), Vec::new());
    let unmatched = |name: &str, query: &SymbolQuery, types_only| match query.suggestions(graph, types_only).join(", ")
    {
        near if near.is_empty() => format!("nothing is named {name}"),
        near => format!("nothing is named {name}; did you mean {near}?"),
    };
    for path in &request.files {
        match graph.index.file(path) {
            Some(file) => seeds.push(Candidate::whole(file)),
            None => notes.push(format!("{path} is not a file of the index")),
        }
    }
    for name in &request.seeds {
        validate_query(name)?;
        let query = SymbolQuery::parse(name);
        let mut found = query.resolve(graph, &asker.folder);
        // `Order` means the type, not every property that is named after it.
        if found.iter().any(|symbol| symbol.kind().is_type()) {
            found.retain(|symbol| symbol.kind().is_type());
        }
        match found.len() {
            0 => match graph.index.file(&name.replace('\\', "/")) {
                Some(file) => seeds.push(Candidate::whole(file)),
                None => notes.push(unmatched(name, &query, false)),
            },
            1 => {}
            count @ ..=MAX_MATCHES => notes.push(format!("{name} matches {count} declarations; all are seeds")),
            count => notes.push(format!(
                "{name} matches {count} declarations, of which the first {MAX_MATCHES} are seeds; qualify it"
            )),
        }
        seeds.extend(
            found
                .into_iter()
                .take(MAX_MATCHES)
                .map(|symbol| Candidate::new(symbol, Role::Seed, 1.0, vec![format!("seed {}", symbol.short_name())])),
        );
    }
    for name in &request.services {
        validate_query(name)?;
        let query = SymbolQuery::parse(name);
        let services = types_named(graph, &query);
        notes.extend(services.is_empty().then(|| unmatched(name, &query, true)));
        for service in services {
            let start = format!("service {}", service.short_name());
            seeds.extend(service.symbol().map(|symbol| Candidate::new(symbol, Role::Seed, 1.0, vec![start.clone()])));
            for (running, registration) in running_types(graph, &asker.folder, &service) {
                let edge = format!("runs {}, registered at {}", running.name(), Location::from(registration.site.code));
                seeds.push(Candidate::new(running, Role::Seed, 1.0, vec![start.clone(), edge]));
            }
        }
    }
    if seeds.is_empty() { Err(QueryError::Invalid(notes.join("; "))) } else { Ok((seeds, notes)) }
}
