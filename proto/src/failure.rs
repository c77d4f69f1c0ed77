//! The error codes that programs rely on.

use std::fmt::{self, Display};

use crate::Failure;

const VALIDATION: &str = "validation_error";
const WORKSPACE_NOT_FOUND: &str = "workspace_not_found";
const LIMIT_EXCEEDED: &str = "limit_exceeded";
const CONFLICT: &str = "conflict";
const INDEX_BUSY: &str = "index_busy";
const INTERNAL: &str = "internal_error";

impl Failure {
    pub fn validation(message: impl Display) -> Self {
        Self::new(VALIDATION, message)
    }

    pub fn workspace_not_found(message: impl Display) -> Self {
        Self::new(WORKSPACE_NOT_FOUND, message)
    }

    pub fn limit_exceeded(message: impl Display) -> Self {
        Self::new(LIMIT_EXCEEDED, message)
    }

    pub fn conflict(message: impl Display) -> Self {
        Self::new(CONFLICT, message)
    }

    pub fn index_busy(message: impl Display) -> Self {
        Self::new(INDEX_BUSY, message)
    }

    pub fn internal(message: impl Display) -> Self {
        Self::new(INTERNAL, message)
    }

    /// Whether the cause lies with the request or the files, and not with the daemon.
    pub fn is_bad_request(&self) -> bool {
        self.code != INDEX_BUSY && self.code != INTERNAL
    }

    fn new(code: &str, message: impl Display) -> Self {
        Self { code: code.to_owned(), message: message.to_string() }
    }
}

impl Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.code, self.message)
    }
}

impl std::error::Error for Failure {}
