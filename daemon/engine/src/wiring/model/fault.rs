//! Wiring that compiles and then fails at run time.

use serde::Serialize;

use crate::index::Code;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FaultKind {
    Unregistered,
    Captive,
    AmbiguousRoute,
    Unhandled,
    UnknownParameter,
    /// Reported only for an edit, since a call may be meant for an application elsewhere.
    Stranded,
    /// Reported only for an edit, since a snapshot may lack a property for good reasons.
    Unmigrated,
}

impl FaultKind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Unregistered => "unregistered",
            Self::Captive => "captive",
            Self::AmbiguousRoute => "ambiguous-route",
            Self::Unhandled => "unhandled",
            Self::UnknownParameter => "unknown-parameter",
            Self::Stranded => "stranded",
            Self::Unmigrated => "unmigrated",
        }
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Fault {
    pub kind: FaultKind,
    pub path: String,
    pub line: u32,
    pub message: String,
}

impl Fault {
    pub(crate) fn at(kind: FaultKind, code: Code, message: String) -> Self {
        Self { kind, path: code.file.path.to_string(), line: code.line(), message }
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}:{} {}: {}", self.path, self.line, self.kind.word(), self.message)
    }
}
