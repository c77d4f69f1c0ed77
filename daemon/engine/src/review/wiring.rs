//! The routes and registrations that a change adds or removes.

use std::fmt::{self, Display};

use serde::Serialize;

use crate::graph::Graph;
use crate::query::Location;
use crate::wiring::Summary;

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

pub fn delta(before: &Graph, after: &Graph) -> Vec<WiringChange> {
    let (old, new) = (before.wiring().summary(), after.wiring().summary());
    let only_in = |these: &Summary, those: &Summary, change| {
        let rows = these.iter().filter(|(key, _)| !those.contains_key(*key));
        rows.map(|((kind, name), at)| WiringChange { kind, change, name: name.clone(), at: at.clone() })
            .collect::<Vec<_>>()
    };
    [only_in(old, new, "removed"), only_in(new, old, "added")].concat()
}

impl Display for WiringChange {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {} {}", self.change, self.kind, self.name)
    }
}
