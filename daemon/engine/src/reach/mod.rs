//! From a symbol upward to the tests that reach it. What reflection alone ties together is not seen, so this is a lower bound.

mod steps;

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Definition, Type};
use crate::index::{Code, Symbol};
use crate::wiring::WiredGraph;
use crate::wiring::edges::is_test_method;

/// A test method as one class runs it; that class may inherit it.
pub struct Test<'s> {
    pub class: Symbol<'s>,
    pub method: Symbol<'s>,
    /// The symbol from which the search came to it.
    found_at: Symbol<'s>,
}

pub struct Reach<'s> {
    /// Nearest first.
    pub tests: Vec<Test<'s>>,
    /// Each route that leads to the symbols, with its handler.
    pub routes: Vec<(String, Code<'s>)>,
    /// False if the search stopped early.
    pub is_complete: bool,
    came_from: FxHashMap<Symbol<'s>, Option<(Symbol<'s>, String)>>,
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub symbols: usize,
    pub tests: usize,
}

impl<'s> Reach<'s> {
    pub fn of(graph: &WiredGraph<'s>, starts: &[Symbol<'s>], limits: Limits) -> Self {
        let mut reach = Self {
            tests: Vec::new(),
            routes: Vec::new(),
            is_complete: false,
            came_from: starts.iter().map(|start| (*start, None)).collect(),
        };
        let (mut queue, mut selected) = (starts.iter().copied().collect::<VecDeque<_>>(), FxHashSet::default());
        for _ in 0..limits.symbols {
            let Some(symbol) = queue.pop_front().filter(|_| reach.tests.len() < limits.tests) else { break };
            let tests = tests_at(graph, symbol).into_iter().filter(|pair| selected.insert(*pair));
            reach.tests.extend(tests.map(|(class, method)| Test { class, method, found_at: symbol }));
            let upward = steps::from(graph, symbol);
            reach
                .routes
                .extend(upward.routes.into_iter().filter(|route| !reach.routes.contains(route)).collect::<Vec<_>>());
            for (next, relation) in upward.steps {
                reach.came_from.entry(next).or_insert_with(|| {
                    // A test that is found is looked at before all else, so that a short search still reports it.
                    if is_test_method(next) {
                        queue.push_front(next)
                    } else {
                        queue.push_back(next)
                    }
                    Some((symbol, relation))
                });
            }
        }
        reach.is_complete = queue.is_empty() && reach.tests.len() < limits.tests;
        reach
    }

    /// From a start to the test.
    pub fn chain(&self, test: &Test<'s>) -> Vec<String> {
        let path = std::iter::successors(Some(test.found_at), |symbol| Some(self.came_from.get(symbol)?.as_ref()?.0));
        let link = |symbol: Symbol<'s>| match self.came_from.get(&symbol) {
            Some(Some((_, relation))) => format!("{relation} {}", symbol.short_name()),
            _ => symbol.short_name(),
        };
        let mut chain: Vec<_> = path.map(link).collect();
        chain.reverse();
        chain
    }
}

/// For a test method, each class that runs it; for a class, each test method that it runs.
fn tests_at<'s>(graph: &WiredGraph<'s>, symbol: Symbol<'s>) -> Vec<(Symbol<'s>, Symbol<'s>)> {
    let Some(own) = graph.type_around(symbol).symbol() else { return Vec::new() };
    let runs = |class: &Symbol<'s>| graph.is_concrete(*class) || class.is(crate::facts::Modifier::Static);
    if is_test_method(symbol) {
        return std::iter::once(own)
            .chain(graph.subtypes(Definition::Source(own)))
            .filter(runs)
            .map(|class| (class, symbol))
            .collect();
    }
    let lineage = if symbol.kind().is_type() && graph.is_test(symbol) && runs(&own) {
        graph.lineage(&Type::declared(own))
    } else {
        Vec::new()
    };
    lineage
        .iter()
        .filter_map(Type::symbol)
        .flat_map(|holder| graph.members(holder))
        .filter(|member| is_test_method(*member))
        .map(|method| (own, method))
        .collect()
}
