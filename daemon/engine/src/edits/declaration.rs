//! The edit form that replaces one declaration.

use crate::facts::Modifier;
use crate::graph::Graph;
use crate::index::Symbol;
use crate::query::{Location, QueryError, validate_query};
use crate::search::{SymbolQuery, prefer_types};

const MOST_LISTED: usize = 8;

/// The path of the file that declares a symbol, and its text with `content` in the declaration's place.
/// The documentation comment stays, unless the content brings its own.
pub fn replace_declaration(
    graph: &Graph,
    within: &str,
    name: &str,
    content: &str,
) -> Result<(String, String), QueryError> {
    validate_query(name)?;
    let query = SymbolQuery::parse(name);
    let mut found = query.resolve(graph, within);
    if !name.contains('(') {
        prefer_types(&mut found);
    }
    let symbol = match found[..] {
        [] => return Err(QueryError::Invalid(query.unmatched(graph, false))),
        [only] => only,
        _ => {
            let row = |symbol: &Symbol| {
                format!("{}{} ({})", symbol.qualified_name(), symbol.parameter_list(), Location::from(*symbol))
            };
            let listed: Vec<_> = found.iter().take(MOST_LISTED).map(row).collect();
            return Err(QueryError::Invalid(format!(
                "{name} means {} declarations; qualify it, or add its file: {}",
                found.len(),
                listed.join(", ")
            )));
        }
    };
    let (text, span) = (symbol.file.text().as_str(), symbol.declaration().span.clone());
    let shares_text = symbol.file.symbols().any(|other| {
        other != symbol
            && other.parent() == symbol.parent()
            && other.declaration().span.start < span.end
            && span.start < other.declaration().span.end
    });
    if symbol.is(Modifier::Implicit) || shares_text {
        return Err(QueryError::Invalid(format!(
            "{name} is not a declaration of its own; use oldText and newText at {}",
            Location::from(symbol)
        )));
    }
    let content = content.trim();
    let start =
        if content.is_empty() || content.starts_with("///") { symbol.start_with_documentation() } else { span.start };
    Ok((symbol.file.path.to_string(), [&text[..start as usize], content, &text[span.end as usize..]].concat()))
}
