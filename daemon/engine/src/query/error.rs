//! Why a query is refused.

pub const MAX_QUERY_BYTES: usize = 32 << 10;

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
