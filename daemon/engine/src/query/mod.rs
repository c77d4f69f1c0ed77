//! The questions that an index answers. Each answer is one value with two renderings: JSON, and terse text.

mod config;
mod find;
mod flow;
mod impact;
mod map;
mod neighbors;
mod overview;
mod page;
mod request;
mod resolution;
mod route;
mod rows;
mod service;
mod signatures;
mod symbol;

pub use find::{FindKind, Found, find};
pub use flow::flow;
pub use impact::impact;
pub use map::{Detail, Map, map};
pub use neighbors::neighbors;
pub use overview::{Drawing, overview};
pub use page::Page;
pub use resolution::{Resolution, ResolveKind, resolve};
pub(crate) use rows::subject;
use serde::Serialize;
pub(crate) use service::{running_types, types_named};
pub use signatures::{ForeignSignature, is_foreign, signatures};

pub use crate::index::Location;

pub const MAX_QUERY_BYTES: usize = 32 << 10;

pub trait Answer: Serialize {
    /// The answer for a model to read: `path:line` rows, and the next useful call.
    fn text(&self, asker: &Asker) -> String;

    /// What a line must start with to be added to the text, if that is a diagram.
    fn comment_marker(&self) -> &'static str {
        ""
    }
}

/// Who asks, and from where.
#[derive(Clone, Default)]
pub struct Asker {
    /// The folder that narrows the question; empty for the whole workspace.
    pub folder: String,
    pub wants_json: bool,
    /// Hints then name tools and parameters rather than commands and flags.
    pub is_tool_call: bool,
}

impl Asker {
    /// The line that ends a list from which rows were left out.
    pub fn more(&self, left_out: usize) -> Option<String> {
        (left_out > 0).then(|| format!("{left_out} more; {} shows all", self.hint("--limit 0", "limit=0")))
    }

    pub fn hint<'a>(&self, command: &'a str, tool: &'a str) -> &'a str {
        if self.is_tool_call { tool } else { command }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum QueryError {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    TooLarge(String),
}

pub(crate) fn validate_query(query: &str) -> Result<(), QueryError> {
    match query.len() {
        _ if query.trim().is_empty() => Err(QueryError::Invalid("the query is empty".to_owned())),
        ..=MAX_QUERY_BYTES => Ok(()),
        length => Err(QueryError::TooLarge(format!("the query has {length} bytes; the limit is {MAX_QUERY_BYTES}"))),
    }
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
