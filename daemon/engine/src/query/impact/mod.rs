//! `impact`: what a change to a symbol can reach.

use std::fmt::{self, Display};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::resolution::Evidence;
use super::rows::subject;
use super::{Answer, Asker, Location, Page, QueryError, validate_query};
use crate::facts::Modifier;
use crate::index::{Code, Symbol};
use crate::reach::{Limits, Reach};
use crate::search::SymbolQuery;
use crate::wiring::WiredGraph;
use crate::wiring::edges::{self, is_test_method};
use crate::wiring::senders_with_tests;

pub const MAX_DEPTH: u32 = 6;
const DEFAULT_ROWS: usize = 50;
const DEFAULT_ROUTES: usize = 12;
const DEFAULT_TESTS: usize = 12;
/// How many callers are followed upward in search of routes and tests.
const MAX_FOLLOWED: usize = 600;
/// A common name is in thousands of files. Summed over the names that are followed.
const MAX_MENTIONING_FILES: usize = 5_000;
const INDIRECT_TESTS: Limits = Limits { symbols: 25, tests: DEFAULT_TESTS };

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Impact {
    symbol: String,
    /// Visible outside its assembly.
    public_api: bool,
    impacted: Vec<Impacted>,
    routes: Vec<Reached>,
    tests: Vec<Reached>,
    /// False when the search for routes and tests stopped at its limit.
    is_complete: bool,
    left_out: usize,
}

#[derive(Serialize)]
struct Impacted {
    name: String,
    #[serde(flatten)]
    at: Location,
    relation: &'static str,
    depth: u32,
    evidence: Evidence,
    #[serde(skip)]
    short_name: String,
}

#[derive(PartialEq, Serialize)]
struct Reached {
    name: String,
    #[serde(flatten)]
    at: Location,
}

pub fn impact(
    graph: &WiredGraph,
    asker: &Asker,
    text: &str,
    limit: Option<u32>,
    depth: Option<u32>,
) -> Result<Impact, QueryError> {
    validate_query(text)?;
    let depth = Some(depth.unwrap_or(1))
        .filter(|depth| *depth <= MAX_DEPTH)
        .ok_or_else(|| QueryError::TooLarge(format!("the depth may be at most {MAX_DEPTH}")))?;
    let query = SymbolQuery::parse(text);
    let symbols = subject(graph, asker, &query)?;
    let Some(&first) = symbols.first() else { return Err(QueryError::Invalid(query.unmatched(graph, false))) };

    let (reached, mut is_complete) = callers(graph, &symbols);
    let mut tests: Vec<_> = reached.iter().filter_map(|at| at.owner()).filter(|owner| is_test_method(*owner)).collect();
    // Before saying that there is none, look where `test` does: through URLs, fixtures and the users of a type.
    if tests.is_empty() && is_complete && graph.index.projects.all.iter().any(|project| project.is_test) {
        let wider = Reach::of(graph, &symbols, INDIRECT_TESTS);
        (tests, is_complete) = (wider.tests.iter().map(|test| test.method).collect(), wider.is_complete);
    }
    let mut seen = FxHashSet::default();
    tests.retain(|test| seen.insert(*test));
    let mut by_file = FxHashMap::<_, Vec<_>>::default();
    reached.iter().for_each(|at| by_file.entry(std::ptr::from_ref(at.file)).or_default().push(*at));
    let is_reached = |code: &Code| {
        by_file.get(&std::ptr::from_ref(code.file)).is_some_and(|places| places.iter().any(|at| code.contains(*at)))
    };
    let mut routes = Vec::new();
    for endpoint in graph.wiring().endpoints() {
        let handlers = endpoint.handler.for_verb(graph, None);
        let entry = handlers.iter().filter_map(|handler| handler.code()).find(is_reached);
        routes.extend(
            entry
                .map(|code| Reached { name: endpoint.route(), at: code.into() })
                .filter(|route| !routes.contains(route)),
        );
    }

    let mut page = Page::new(asker, limit, usize::MAX);
    let most = |default: usize| match limit {
        None => default,
        Some(0) => usize::MAX,
        Some(rows) => rows as usize,
    };
    let routes = page.section(most(DEFAULT_ROUTES), routes, |row| row);
    let tests =
        page.section(most(DEFAULT_TESTS), tests, |test| Reached { name: test.qualified_name(), at: test.into() });
    let impacted = page.section(most(DEFAULT_ROWS), impacted(graph, &symbols, depth), |row| row);
    Ok(Impact {
        symbol: first.qualified_name(),
        public_api: graph.is_public_api(first),
        impacted,
        routes,
        tests,
        is_complete,
        left_out: page.left_out,
    })
}

/// A symbol, and for a type its members too.
fn with_members<'s>(graph: &WiredGraph<'s>, symbol: Symbol<'s>) -> Vec<Symbol<'s>> {
    let members = symbol.kind().is_type().then(|| graph.members(symbol)).into_iter().flatten();
    std::iter::once(symbol).chain(members.filter(|member| !member.is(Modifier::Private))).collect()
}

fn impacted<'s>(graph: &WiredGraph<'s>, symbols: &[Symbol<'s>], most_depth: u32) -> Vec<Impacted> {
    let mut seen: FxHashSet<_> = symbols.iter().flat_map(|symbol| with_members(graph, *symbol)).collect();
    let (mut found, mut frontier) = (Vec::new(), symbols.to_vec());
    for depth in 1..=most_depth {
        let structure = frontier.iter().filter(|_| depth == 1).flat_map(|symbol| edges::structure(graph, *symbol));
        let uses = frontier
            .iter()
            .flat_map(|symbol| with_members(graph, *symbol))
            .take(MAX_FOLLOWED)
            .flat_map(|symbol| edges::incoming(graph, symbol));
        let relation_of = |edge: &edges::Edge| match edge.relation {
            "implemented-by" | "inherited-by" | "overridden-by" => Some((0, "implementer")),
            "implements" | "overrides" if !edge.other.kind().is_type() => Some((0, "base")),
            "handled-by" | "validated-by" => Some((1, "handler")),
            "injected-into" => Some((1, "consumer")),
            "called-by" | "sent-by" => Some((2, "caller")),
            "referenced-by" | "bound-by" | "stored-by" | "configured-by" | "snapshot" | "maps-to" | "mapped-from" => {
                Some((3, "reference"))
            }
            _ => None,
        };
        let mut next: Vec<_> = structure.chain(uses).filter_map(|edge| Some((relation_of(&edge)?, edge))).collect();
        next.sort_by_key(|((rank, _), edge)| (graph.is_test(edge.other), *rank));
        next.retain(|(_, edge)| seen.insert(edge.other));
        frontier = next.iter().map(|(_, edge)| edge.other).collect();
        found.extend(next.into_iter().map(|((_, relation), edge)| Impacted {
            name: edge.other.qualified_name(),
            short_name: edge.other.short_name(),
            at: edge.at.into(),
            relation,
            depth,
            evidence: Evidence::of(graph, edge.at),
        }));
    }
    found
}

/// The code from which the symbols can be reached, nearest first, through callers, interfaces and messages.
fn callers<'s>(graph: &WiredGraph<'s>, symbols: &[Symbol<'s>]) -> (Vec<Code<'s>>, bool) {
    let mut queue: Vec<_> = symbols.iter().flat_map(|symbol| with_members(graph, *symbol)).collect();
    let mut seen: FxHashSet<_> = queue.iter().copied().collect();
    let mut reached: Vec<_> = queue.iter().map(|symbol| symbol.code()).collect();
    let handlings = graph.wiring().handlings(graph);
    let (mut next, mut mentions) = (0, 0);
    while let Some(&symbol) = queue.get(next).filter(|_| next < MAX_FOLLOWED && mentions < MAX_MENTIONING_FILES) {
        next += 1;
        mentions += graph.index.files_holding(symbol.name()).len();
        let handled = handlings.iter().filter(|handling| {
            std::ptr::eq(handling.class.file, symbol.file)
                && handling.method(graph).is_some_and(|(method, _)| method == symbol)
        });
        let bases = if symbol.kind().is_type() { Vec::new() } else { graph.overridden_by(symbol) };
        let uses = std::iter::once(symbol).chain(bases).flat_map(|used| graph.references(used).to_vec());
        for at in
            uses.chain(handled.flat_map(|handling| senders_with_tests(graph, &handling.message()))).collect::<Vec<_>>()
        {
            reached.push(at);
            queue.extend(
                at.owner().filter(|owner| !owner.kind().is_type() && !is_test_method(*owner) && seen.insert(*owner)),
            );
        }
    }
    (reached, next == queue.len())
}

impl Display for Impacted {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{} {} {}", " ".repeat(self.depth as usize - 1), self.relation, self.short_name, self.at)
    }
}

impl Display for Reached {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.name, self.at)
    }
}

impl Answer for Impact {
    fn text(&self, asker: &Asker) -> String {
        let mut lines =
            vec![format!("{} is {}", self.symbol, if self.public_api { "public API" } else { "not public API" })];
        lines.extend(self.impacted.iter().map(ToString::to_string));
        lines.extend(self.routes.iter().map(|route| format!("route {route}")));
        lines.extend(self.tests.iter().map(|test| format!("test {test}")));
        lines.extend((self.tests.is_empty() && self.is_complete).then(|| "no test was seen to reach it".to_owned()));
        lines.extend(
            (!self.is_complete)
                .then(|| "only its nearest callers were followed; more routes and tests may reach it".to_owned()),
        );
        lines.extend(asker.more(self.left_out));
        lines.join("\n")
    }
}
