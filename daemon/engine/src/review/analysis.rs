//! Works out all that a review says of a change.

use std::sync::Arc;
use std::thread;

use serde::Serialize;

use super::api::{self, ApiChange};
use super::neighbours::Neighbour;
use super::ranking;
use super::wiring::{self, WiringChange};
use crate::STACK_BYTES;
use crate::edits::Change;
use crate::facts::{Kind, SymbolKind};
use crate::history::History;
use crate::index::Symbol;
use crate::query::{Location, count};
use crate::reach::{Limits, Reach};
use crate::wiring::{Fault, WiredGraph, introduced_faults, may_rewire};

/// A member with more callers than this, and no test among them, is left unjudged.
const NEAREST_TEST: Limits = Limits::of_tests(25, 1);
const MOST_JUDGED_MEMBERS: usize = 2_000;

/// All that is known of a change. It borrows nothing, so it can be kept for as long as the files stay as they are.
pub struct Review {
    pub(super) changes: Vec<Change>,
    pub(super) api: Vec<ApiChange>,
    pub(super) wiring: Vec<WiringChange>,
    pub(super) faults: Vec<Fault>,
    pub(super) untested: Vec<Member>,
    /// The changed members of which it is not known whether a test reaches them.
    pub(super) unjudged: usize,
    pub(super) neighbours: Vec<(Arc<str>, Neighbour)>,
    /// The changed declarations whose users were not sought.
    pub(super) unfollowed: usize,
}

#[derive(Serialize)]
pub(super) struct Member {
    pub(super) name: String,
    #[serde(flatten)]
    pub(super) at: Location,
}

impl Review {
    pub fn of(before: &WiredGraph, after: &WiredGraph, history: &History, paths: &[String]) -> Self {
        let changes = Change::all(before.index, after.index, paths);
        let paths: Vec<_> = paths.iter().map(|path| &**path).collect();
        let rewires = may_rewire(after, before.index);
        // Ranking takes as long as these two. A thread of their own, as the pool may be busy with a cold index.
        let judge = || (untested(after, &changes), api::delta(before, after, &changes));
        let (((untested, unjudged), api), (neighbours, unfollowed)) = thread::scope(|scope| {
            let judging = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, judge);
            let neighbours = ranking::rank(before, after, history, &changes);
            (judging.ok().and_then(|judging| judging.join().ok()).unwrap_or_else(judge), neighbours)
        });
        Self {
            api,
            wiring: if rewires { wiring::delta(before, after) } else { Vec::new() },
            faults: introduced_faults(before, after, &paths),
            untested,
            unjudged,
            neighbours,
            unfollowed,
            changes,
        }
    }

    /// What was not looked into.
    pub(super) fn cuts(&self) -> impl Iterator<Item = String> {
        let tests =
            (self.unjudged > 0).then(|| format!("tests were not traced for {}", count(self.unjudged, "member")));
        let users = (self.unfollowed > 0)
            .then(|| format!("users were not sought for {}", count(self.unfollowed, "declaration")));
        tests.into_iter().chain(users)
    }
}

fn untested<'s>(graph: &WiredGraph<'s>, changes: &[Change]) -> (Vec<Member>, usize) {
    let has_logic = |symbol: &Symbol<'s>| {
        !graph.is_test(*symbol)
            && !symbol.kind().is_type()
            && !matches!(symbol.kind(), SymbolKind::Field | SymbolKind::Constant)
            && symbol.code().all(Kind::Body).next().is_some()
    };
    let has_tests = graph.index.projects.all.iter().any(|project| project.is_test);
    let members: Vec<_> = changes.iter().flat_map(|change| change.symbols(graph.index)).filter(has_logic).collect();
    let mut untested = Vec::new();
    let mut unjudged = 0;
    for (position, member) in members.into_iter().enumerate() {
        let reach = (has_tests && position < MOST_JUDGED_MEMBERS).then(|| Reach::of(graph, &[member], NEAREST_TEST));
        if reach.as_ref().is_some_and(|reach| !reach.tests.is_empty()) {
            continue;
        }
        if !has_tests || reach.is_some_and(|reach| reach.is_complete) {
            untested.push(Member { name: member.short_name(), at: member.into() });
        } else {
            unjudged += 1;
        }
    }
    (untested, unjudged)
}
