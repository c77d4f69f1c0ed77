//! `resolve`: the answer that every kind of subject shares.

use std::fmt::{self, Display};

use serde::Serialize;

use super::answer::{Asker, Renderable};
use crate::index::{Code, Location, Symbol};
use crate::wiring::{Lifetime, Selection, WiredGraph};

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Wired,
    /// Found by scanning or reflection.
    Discovered,
    /// The rules could not follow it.
    Unknown,
    #[default]
    None,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Resolution {
    pub(super) query: String,
    pub(super) status: Status,
    /// Why the status is what it is, where the targets do not show it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) note: Option<String>,
    pub(super) targets: Vec<Target>,
    pub(super) overridden: Vec<Target>,
    /// Wiring that no application runs.
    pub(super) inactive: Vec<Target>,
    /// Other places that bear on the answer, each with its relation to the subject.
    pub(super) related: Vec<Related>,
    pub(super) suggestions: Vec<String>,
    pub(super) left_out: usize,
    /// The targets are declarations, of which "wired" would be an odd thing to say.
    #[serde(skip)]
    pub(super) is_declaration: bool,
    /// The targets again, in the shape that every `find` has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) matches: Option<Vec<serde_json::Value>>,
}

impl Resolution {
    pub fn target_locations(&self) -> impl Iterator<Item = &Location> {
        self.targets.iter().map(|target| &target.at)
    }

    pub fn with_matches(self) -> Self {
        let row = |target: &Target| {
            let Location { path, line } = &target.at;
            serde_json::json!({"name": target.name, "kind": "target", "path": path, "line": line})
        };
        Self { matches: Some(self.targets.iter().map(row).collect()), ..self }
    }
}

#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    pub name: String,
    /// Its declaration, or where it is wired if another assembly declares it.
    #[serde(flatten)]
    pub at: Location,
    pub evidence: Evidence,
    pub application: String,
    pub selection: Selection,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route: Option<String>,
    /// What it is to the subject, where that is more than its implementation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lifetime: Option<Lifetime>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub condition: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub registration: Option<Location>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    /// The compiler bound the code that says so.
    Semantic,
    Syntax,
}

impl Evidence {
    pub fn of<'s>(graph: &WiredGraph<'s>, code: Code<'s>) -> Self {
        if graph.bindings(code.file).is_some() { Self::Semantic } else { Self::Syntax }
    }
}

#[derive(PartialEq, Serialize)]
pub struct Related {
    pub relation: &'static str,
    pub name: String,
    #[serde(flatten)]
    pub at: Location,
}

impl Target {
    pub fn new(name: String, at: Location) -> Self {
        Self {
            name,
            at,
            evidence: Evidence::Syntax,
            application: String::new(),
            selection: Selection::Single,
            route: None,
            role: None,
            lifetime: None,
            key: None,
            condition: None,
            registration: None,
        }
    }

    pub fn of(symbol: Symbol) -> Self {
        Self::new(symbol.qualified_name(), symbol.into())
    }
}

impl Related {
    pub fn at(relation: &'static str, code: Code) -> Self {
        Self { relation, name: code.owner().map(Symbol::short_name).unwrap_or_default(), at: code.into() }
    }

    pub fn to(relation: &'static str, symbol: Symbol) -> Self {
        Self { relation, name: symbol.short_name(), at: symbol.into() }
    }
}

impl Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let selection = match (self.selection, &self.condition) {
            (_, Some(condition)) => Some(format!("when {condition}")),
            (Selection::Conditional, None) => {
                Some(if self.route.is_some() { "one of several" } else { "otherwise" }.to_owned())
            }
            (Selection::All, None) => Some("one of all".to_owned()),
            (Selection::Single, None) => None,
        };
        let details = [
            self.route.clone(),
            self.role.clone(),
            self.lifetime.map(|lifetime| lifetime.word().to_owned()),
            self.key.as_ref().map(|key| format!("key {key}")),
            selection,
            (!self.application.is_empty()).then(|| format!("in {}", self.application)),
            self.registration.as_ref().filter(|at| **at != self.at).map(|at| format!("registered at {at}")),
        ];
        let details: Vec<_> = details.into_iter().flatten().collect();
        write!(out, "{} {}", self.name, self.at)?;
        if details.is_empty() { Ok(()) } else { write!(out, " ({})", details.join(", ")) }
    }
}

impl Display for Related {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {} {}", self.relation, self.name, self.at)
    }
}

impl Renderable for Resolution {
    fn text(&self, asker: &Asker) -> String {
        let status = match self.status {
            Status::Wired if self.is_declaration => "declared",
            Status::Wired => "wired",
            Status::Discovered => "discovered",
            Status::Unknown => "unknown",
            Status::None => "none",
        };
        let note = self.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
        let mut lines = vec![format!("{} {status}{note}", self.query)];
        lines.extend(self.targets.iter().map(|target| format!("-> {target}")));
        lines.extend(self.overridden.iter().map(|target| format!("overridden {target}")));
        lines.extend(self.inactive.iter().map(|target| format!("inactive {target}")));
        lines.extend(self.related.iter().map(Related::to_string));
        if !self.suggestions.is_empty() {
            lines.push(format!("did you mean {}?", self.suggestions.join(", ")));
        }
        lines.extend(asker.more(self.left_out));
        lines.join("\n")
    }
}
