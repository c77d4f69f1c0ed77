//! The routes and registrations that a change adds or removes.

use std::fmt::{self, Display};

use serde::Serialize;

use crate::query::Location;
use crate::wiring::{Summary, WiredGraph};

#[derive(Clone, Serialize)]
pub struct WiringChange {
    /// `route` or `registration`.
    pub kind: &'static str,
    /// `added` or `removed`.
    pub change: &'static str,
    pub name: String,
    #[serde(flatten)]
    pub at: Location,
}

pub fn delta(before: &WiredGraph, after: &WiredGraph) -> Vec<WiringChange> {
    let old = before.wiring().summary();
    let new = after.wiring().summary();
    let only_in = |these: &Summary, those: &Summary, change| {
        let rows = these.iter().filter(|(key, _)| !those.contains_key(*key));
        let row = |((kind, name, application), at): (&(&'static str, String, String), &Location)| {
            let is_elsewhere = those.keys().any(|(other_kind, other, _)| other_kind == kind && other == name);
            let name =
                if is_elsewhere && !application.is_empty() { format!("{name} in {application}") } else { name.clone() };
            WiringChange { kind, change, name, at: at.clone() }
        };
        let mut rows: Vec<_> = rows.map(row).collect();
        rows.dedup_by(|a, b| a.kind == b.kind && a.name == b.name);
        rows
    };
    [only_in(old, new, "removed"), only_in(new, old, "added")].concat()
}

impl Display for WiringChange {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {} {}", self.change, self.kind, self.name)
    }
}
