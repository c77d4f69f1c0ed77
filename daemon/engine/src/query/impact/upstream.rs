//! The routes and tests from which symbols are reached, through callers, interfaces and messages.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::Modifier;
use crate::index::{Code, File, Symbol};
use crate::reach::{Limits, Reach};
use crate::wiring::edges::is_test_method;
use crate::wiring::{Endpoint, WiredGraph, senders_with_tests};

pub const MAX_FOLLOWED: usize = 600;
/// A common name is in thousands of files. Summed over the names that are followed.
const MAX_MENTIONING_FILES: usize = 5_000;
const INDIRECT_TESTS: Limits = Limits { symbols: 25, tests: 12 };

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
        let mut queue: Vec<_> = symbols.iter().flat_map(|symbol| with_members(graph, *symbol)).collect();
        let mut seen: FxHashSet<_> = queue.iter().copied().collect();
        let mut found = Self::default();
        let mut unreached = Unreached::all(graph);
        let has_routes = !unreached.0.is_empty();
        let has_tests = graph.index.projects.all.iter().any(|project| project.is_test);
        let is_full = |found: &Self| {
            (has_routes || has_tests)
                && (!has_routes || found.routes.len() > shown.routes)
                && (!has_tests || found.tests.len() > shown.tests)
        };
        found.tests.extend(queue.iter().filter(|symbol| is_test_method(**symbol)));
        queue.iter().for_each(|symbol| unreached.take_around(symbol.code(), &mut found.routes));

        let mut next = 0;
        let mut mentions = 0;
        while next < MAX_FOLLOWED
            && mentions < MAX_MENTIONING_FILES
            && let Some(&symbol) = queue.get(next)
        {
            next += 1;
            mentions += graph.index.files_holding(symbol.name()).len();
            for at in uses(graph, symbol) {
                unreached.take_around(at, &mut found.routes);
                if let Some(owner) = at.owner().filter(|owner| !owner.kind().is_type() && seen.insert(*owner)) {
                    if is_test_method(owner) { &mut found.tests } else { &mut queue }.push(owner);
                }
            }
            if is_full(&found) {
                break;
            }
        }
        found.is_complete = next == queue.len();
        // Before saying that there is none, look where `test` does: through URLs, fixtures and the users of a type.
        if found.tests.is_empty() && found.is_complete && has_tests {
            let wider = Reach::of(graph, symbols, INDIRECT_TESTS);
            found.tests = wider.tests.iter().filter(|test| wider.is_sure_of(test)).map(|test| test.method).collect();
            found.is_complete = wider.is_complete;
        }
        found
    }
}

/// A symbol, and for a type its members too.
pub fn with_members<'s>(graph: &WiredGraph<'s>, symbol: Symbol<'s>) -> Vec<Symbol<'s>> {
    let members = symbol.kind().is_type().then(|| graph.members(symbol)).into_iter().flatten();
    std::iter::once(symbol).chain(members.filter(|member| !member.is(Modifier::Private))).collect()
}

/// Where a symbol is used: by name, through what it overrides, or by sending a message that it handles.
fn uses<'s>(graph: &WiredGraph<'s>, symbol: Symbol<'s>) -> Vec<Code<'s>> {
    let handled = graph.wiring().handlings(graph).iter().filter(|handling| {
        std::ptr::eq(handling.class.file, symbol.file)
            && handling.method(graph).is_some_and(|(method, _)| method == symbol)
    });
    let bases = if symbol.kind().is_type() { Vec::new() } else { graph.overridden_by(symbol) };
    let named = std::iter::once(symbol).chain(bases).flat_map(|used| graph.references(used).to_vec());
    named.chain(handled.flat_map(|handling| senders_with_tests(graph, &handling.message()))).collect()
}

/// By file, the handlers that were not reached yet.
struct Unreached<'g, 's>(FxHashMap<*const File, Vec<(&'g Endpoint<'s>, Code<'s>)>>);

impl<'g, 's> Unreached<'g, 's> {
    fn all(graph: &'g WiredGraph<'s>) -> Self {
        let mut by_file = FxHashMap::<_, Vec<_>>::default();
        for endpoint in graph.wiring().endpoints() {
            for code in endpoint.handler.for_verb(graph, None).iter().filter_map(|handler| handler.code()) {
                by_file.entry(std::ptr::from_ref(code.file)).or_default().push((endpoint, code));
            }
        }
        Self(by_file)
    }

    fn take_around(&mut self, at: Code<'s>, routes: &mut Vec<(String, Code<'s>)>) {
        let Some(handlers) = self.0.get_mut(&std::ptr::from_ref(at.file)) else { return };
        for (endpoint, code) in handlers.extract_if(.., |(_, code)| code.contains(at)) {
            // Two applications may map one controller.
            routes.extend(Some((endpoint.route(), code)).filter(|route| !routes.contains(route)));
        }
    }
}
