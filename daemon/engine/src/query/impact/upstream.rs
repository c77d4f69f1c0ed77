//! The routes and tests from which symbols are reached: the search that selects tests, held to what is sure.

use itertools::Itertools;

use crate::facts::Modifier;
use crate::index::{Code, Symbol};
use crate::reach::{Limits, Reach};
use crate::wiring::WiredGraph;

pub const MAX_FOLLOWED: usize = 600;
const MAX_MENTIONING_FILES: usize = 5_000;
const INDIRECT_TESTS: Limits = Limits::of_tests(25, 12);

/// How many of each the answer has room for. The search ends once it has more of both.
#[derive(Clone, Copy)]
pub struct Shown {
    pub routes: usize,
    pub tests: usize,
}

/// Both lists have the nearest first.
#[derive(Default)]
pub struct Upstream<'s> {
    pub routes: Vec<(String, Code<'s>)>,
    pub tests: Vec<Symbol<'s>>,
    pub is_complete: bool,
}

impl<'s> Upstream<'s> {
    pub fn of(graph: &WiredGraph<'s>, symbols: &[Symbol<'s>], shown: Shown) -> Self {
        let has_routes = graph.wiring().endpoints().next().is_some();
        let has_tests = graph.index.projects.all.iter().any(|project| project.is_test);
        let limits = Limits {
            symbols: MAX_FOLLOWED,
            mentions: MAX_MENTIONING_FILES,
            tests: if has_tests || !has_routes { shown.tests.saturating_add(1) } else { 0 },
            routes: if has_routes { shown.routes.saturating_add(1) } else { 0 },
            follows_types: false,
        };
        let starts: Vec<_> = symbols.iter().flat_map(|symbol| with_members(graph, *symbol)).collect();
        let mut reach = Reach::of(graph, &starts, limits);
        let routes = std::mem::take(&mut reach.routes);
        // Before saying that there is none, look through constructors and fixtures too.
        if reach.tests.is_empty() && reach.is_complete && has_tests {
            reach = Reach::of(graph, symbols, INDIRECT_TESTS);
        }
        let tests = reach.tests.iter().filter(|test| reach.is_sure_of(test)).map(|test| test.method).unique();
        Self { routes, tests: tests.collect(), is_complete: reach.is_complete }
    }
}

/// A symbol, and for a type its members too.
pub fn with_members<'s>(graph: &WiredGraph<'s>, symbol: Symbol<'s>) -> Vec<Symbol<'s>> {
    let members = symbol.kind().is_type().then(|| graph.members(symbol)).into_iter().flatten();
    std::iter::once(symbol)
        .chain(members.filter(|member| !member.is(Modifier::Private) || member.is_whole_markup()))
        .collect()
}
