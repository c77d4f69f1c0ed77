//! What any work may tell its caller besides an answer: its progress, and why it failed.

use std::sync::Arc;

use fuse_engine::query::QueryError;
use fuse_proto::{Failure, Progress};

pub type Report<'a> = &'a (dyn Fn(Progress) + Send + Sync);
pub type Reporter = Arc<dyn Fn(Progress) + Send + Sync>;

pub fn panicked() -> Failure {
    Failure::internal("the request hit a bug; see `fusectl daemon logs`")
}

pub fn refusal(error: QueryError) -> Failure {
    match error {
        QueryError::Invalid(cause) => Failure::validation(cause),
        QueryError::TooLarge(cause) => Failure::limit_exceeded(cause),
    }
}
