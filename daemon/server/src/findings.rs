//! What a compiler or a build says of a project.

use std::fmt::{self, Display};

use fuse_engine::projects::{Missing, Tier};
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Finding {
    pub severity: Severity,
    pub path: String,
    pub line: u32,
    pub column: u32,
    pub id: String,
    pub message: String,
    /// The target frameworks that have it, in a project with several.
    pub frameworks: Vec<String>,
    /// Tells it from its like elsewhere in the file, wherever lines move.
    #[serde(skip_serializing)]
    pub place: String,
    pub repairs: Vec<Repair>,
}

/// An edit to the text as it was checked.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Repair {
    pub title: String,
    pub file: String,
    pub old_text: String,
    pub new_text: String,
    /// It was compiled, and takes the error away without adding one.
    pub verified: bool,
    /// Of the checked edits with this one on top.
    pub edit_id: Option<String>,
}

impl Finding {
    pub fn new(severity: Severity, id: &str, (path, line, column): (&str, u32, u32), message: &str) -> Self {
        let (id, path, message) = (id.to_owned(), path.to_owned(), message.to_owned());
        Self {
            severity,
            path,
            line,
            column,
            id,
            message,
            frameworks: Vec::new(),
            place: String::new(),
            repairs: Vec::new(),
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        (&self.path, self.line, self.column, &self.message, &self.frameworks)
            == (&other.path, other.line, other.column, &other.message, &other.frameworks)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProjectVerdict {
    pub path: String,
    pub tier: Tier,
    pub missing: Vec<Missing>,
    pub introduced: Vec<Finding>,
    pub preexisting: Vec<Finding>,
    pub skipped_rules: Vec<String>,
}

impl ProjectVerdict {
    /// The path is empty when no project is to blame.
    pub fn unjudged(path: &str, missing: Missing) -> Self {
        Self {
            path: path.to_owned(),
            tier: Tier::Unloaded,
            missing: vec![missing],
            introduced: Vec::new(),
            preexisting: Vec::new(),
            skipped_rules: Vec::new(),
        }
    }
}

impl Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = if self.is_error() { "error" } else { "warning" };
        // The compiler's guesses at a cure cost more tokens than its finding.
        let message = [" and no accessible extension method", " (are you missing"]
            .iter()
            .fold(&*self.message, |message, tail| message.split(tail).next().unwrap_or(message));
        write!(out, "{}:{}:{} {severity} {}: {message}", self.path, self.line, self.column, self.id)?;
        if !self.frameworks.is_empty() {
            write!(out, " [{}]", self.frameworks.join(", "))?;
        }
        self.repairs.iter().try_for_each(|repair| {
            let edit = json!({"file": repair.file, "oldText": repair.old_text, "newText": repair.new_text});
            let id = repair.edit_id.as_ref().map(|id| format!(", editId {id}")).unwrap_or_default();
            write!(
                out,
                "\n repair ({}{id}): {} {edit}",
                if repair.verified { "verified" } else { "unverified" },
                repair.title
            )
        })
    }
}
