//! What a compiler or a build says of a project.

use std::collections::HashMap;
use std::fmt::{self, Display};

use fuse_engine::projects::{Missing, Tier};
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Diagnostic {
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
    pub anchor: String,
    pub repairs: Vec<Repair>,
}

/// An edit to the text as it was checked.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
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

impl Diagnostic {
    pub fn new(severity: Severity, id: &str, (path, line, column): (&str, u32, u32), message: &str) -> Self {
        let id = id.to_owned();
        let path = path.to_owned();
        let message = message.to_owned();
        Self {
            severity,
            path,
            line,
            column,
            id,
            message,
            frameworks: Vec::new(),
            anchor: String::new(),
            repairs: Vec::new(),
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Itself once for each target framework that has it.
    pub fn per_framework(&self) -> Vec<Self> {
        if self.frameworks.is_empty() {
            return vec![self.clone()];
        }
        self.frameworks.iter().map(|framework| Self { frameworks: vec![framework.clone()], ..self.clone() }).collect()
    }

    /// The same wherever its line has moved.
    fn identity(&self) -> Self {
        Self { line: 0, column: 0, repairs: Vec::new(), ..self.clone() }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        (&self.path, self.line, self.column, &self.message, &self.frameworks)
            == (&other.path, other.line, other.column, &other.message, &other.frameworks)
    }
}

/// The diagnostics of an earlier state of the files, by which a later one is told to be new.
/// Within one check, the resident compiler does the same with its own (`DiagnosticData.Compare`).
pub struct Earlier(HashMap<Diagnostic, Vec<Diagnostic>>);

impl Earlier {
    pub fn new(diagnostics: impl IntoIterator<Item = Diagnostic>) -> Self {
        let mut by_identity = HashMap::<_, Vec<_>>::new();
        for each in diagnostics.into_iter().flat_map(|diagnostic| diagnostic.per_framework()) {
            by_identity.entry(each.identity()).or_default().push(each);
        }
        Self(by_identity)
    }

    /// Whether it was there before in each of its frameworks. An earlier diagnostic accounts for one later one only.
    pub fn accounts_for(&mut self, later: &Diagnostic) -> bool {
        let mut is_old = true;
        for each in later.per_framework() {
            is_old &= self.0.get_mut(&each.identity()).and_then(Vec::pop).is_some();
        }
        is_old
    }

    /// Those that accounted for nothing.
    pub fn resolved(self) -> impl Iterator<Item = Diagnostic> {
        self.0.into_values().flatten()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProjectVerdict {
    pub path: String,
    /// That of the compilation behind the verdict. A real build is exact, whatever the tier of its project.
    pub tier: Tier,
    pub missing: Vec<Missing>,
    pub introduced: Vec<Diagnostic>,
    pub preexisting: Vec<Diagnostic>,
    pub skipped_rules: Vec<String>,
    /// A real build can give the verdict that the resident compiler could not.
    pub buildable: bool,
}

impl ProjectVerdict {
    pub fn clean(path: &str) -> Self {
        Self {
            path: path.to_owned(),
            tier: Tier::Exact,
            missing: Vec::new(),
            introduced: Vec::new(),
            preexisting: Vec::new(),
            skipped_rules: Vec::new(),
            buildable: false,
        }
    }

    /// The path is empty when no project is to blame.
    pub fn unjudged(path: &str, missing: Missing) -> Self {
        Self { tier: Tier::Unloaded, missing: vec![missing], ..Self::clean(path) }
    }

    pub fn until_built(path: &str, cause: &str) -> Self {
        let remedy = "use `check`, which judges it by a real build".to_owned();
        Self { buildable: true, ..Self::unjudged(path, Missing { cause: cause.to_owned(), remedy }) }
    }

    /// For errors that stop a build before it comes to any project.
    pub fn stopped_by(errors: Vec<Diagnostic>) -> Self {
        Self { introduced: errors, ..Self::clean("") }
    }

    /// Otherwise its diagnostics are only advice.
    pub fn is_judged(&self) -> bool {
        self.tier == Tier::Exact
    }

    pub fn has_new_error(&self) -> bool {
        self.is_judged() && self.introduced.iter().any(Diagnostic::is_error)
    }
}

impl Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = if self.is_error() { "error" } else { "warning" };
        // The compiler's guesses at a cure cost more tokens than its diagnostic.
        let message = [" and no accessible extension method", " (are you missing"]
            .iter()
            .fold(&*self.message, |message, tail| message.split(tail).next().unwrap_or(message));
        write!(out, "{}:{}:{} {severity} {}: {message}", self.path, self.line, self.column, self.id)?;
        if !self.frameworks.is_empty() {
            write!(out, " [{}]", self.frameworks.join(", "))?;
        }
        self.repairs.iter().try_for_each(|repair| write!(out, "\n{repair}"))
    }
}

impl Display for Repair {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let edit = json!({"file": self.file, "oldText": self.old_text, "newText": self.new_text});
        let id = self.edit_id.as_ref().map(|id| format!(", editId {id}")).unwrap_or_default();
        write!(out, " repair ({}{id}): {} {edit}", if self.verified { "verified" } else { "unverified" }, self.title)
    }
}
