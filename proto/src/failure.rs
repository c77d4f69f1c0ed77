//! The error codes that programs rely on.

use std::fmt::{self, Display};

use crate::{ErrorCode, Failure};

impl ErrorCode {
    pub fn word(self) -> &'static str {
        match self {
            Self::Internal => "internal_error",
            Self::Validation => "validation_error",
            Self::WorkspaceNotFound => "workspace_not_found",
            Self::LimitExceeded => "limit_exceeded",
            Self::Conflict => "conflict",
            Self::IndexBusy => "index_busy",
        }
    }
}

impl Failure {
    pub fn validation(message: impl Display) -> Self {
        Self::new(ErrorCode::Validation, message)
    }

    pub fn workspace_not_found(message: impl Display) -> Self {
        Self::new(ErrorCode::WorkspaceNotFound, message)
    }

    pub fn limit_exceeded(message: impl Display) -> Self {
        Self::new(ErrorCode::LimitExceeded, message)
    }

    pub fn conflict(message: impl Display) -> Self {
        Self::new(ErrorCode::Conflict, message)
    }

    pub fn index_busy(message: impl Display) -> Self {
        Self::new(ErrorCode::IndexBusy, message)
    }

    pub fn internal(message: impl Display) -> Self {
        Self::new(ErrorCode::Internal, message)
    }

    /// Whether the cause lies with the request or the files, and not with the daemon.
    pub fn is_bad_request(&self) -> bool {
        !matches!(self.code(), ErrorCode::IndexBusy | ErrorCode::Internal)
    }

    fn new(code: ErrorCode, message: impl Display) -> Self {
        Self { code: code.into(), message: message.to_string() }
    }
}

impl Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.code().word(), self.message)
    }
}

impl std::error::Error for Failure {}
