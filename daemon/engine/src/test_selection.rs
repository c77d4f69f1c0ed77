//! The tests to run for a symbol or a change, named as test runners name them.

use serde::Serialize;

use crate::edits::changed_symbols;
use crate::index::{Index, Symbol};
use crate::paths::extension_of;
use crate::query::{Asker, Location, QueryError, subject, validate_query};
use crate::reach::{Limits, Reach, Test};
use crate::search::SymbolQuery;
use crate::wiring::WiredGraph;

const LIMITS: Limits = Limits { symbols: 50_000, tests: 100_000 };

pub struct Selection {
    /// Nearest first.
    pub tests: Vec<SelectedTest>,
    /// False if the search stopped at its limit.
    pub is_complete: bool,
    /// Changed files that may alter behaviour, and hold no changed declaration to start from.
    pub unfollowed: Vec<String>,
}

#[derive(Clone, Serialize)]
pub struct SelectedTest {
    pub name: String,
    #[serde(flatten)]
    pub at: Location,
    /// Empty if no project compiles it.
    pub project: String,
    pub chain: Vec<String>,
    /// With its namespace, and with `+` before a nested class.
    #[serde(skip)]
    pub class: String,
    #[serde(skip)]
    pub method: String,
    /// A runner may then put arguments into its name.
    #[serde(skip)]
    pub takes_arguments: bool,
    #[serde(skip)]
    pub class_takes_arguments: bool,
}

impl Selection {
    pub fn for_symbol(graph: &WiredGraph, asker: &Asker, name: &str) -> Result<Self, QueryError> {
        validate_query(name)?;
        let query = SymbolQuery::parse(name);
        match &subject(graph, asker, &query)?[..] {
            [] => Err(QueryError::Invalid(query.unmatched(graph, false))),
            symbols => Ok(Self::starting_at(graph, symbols, Vec::new())),
        }
    }

    pub fn for_change(before: &Index, after: &WiredGraph, paths: &[String]) -> Self {
        let changed = changed_symbols(before, after.index, paths);
        let is_prose = |path: &str| matches!(&*extension_of(path), "md" | "png" | "jpg" | "svg" | "gif");
        let unfollowed = changed.iter().filter(|(path, symbols)| symbols.is_empty() && !is_prose(path));
        let starts: Vec<_> = changed.iter().flat_map(|(_, symbols)| symbols).copied().collect();
        Self::starting_at(after, &starts, unfollowed.map(|(path, _)| path.clone()).collect())
    }

    fn starting_at<'s>(graph: &WiredGraph<'s>, starts: &[Symbol<'s>], unfollowed: Vec<String>) -> Self {
        let reach = Reach::of(graph, starts, LIMITS);
        let mut tests: Vec<_> = reach
            .tests
            .iter()
            .flat_map(|test| SelectedTest::in_each_project(graph, test, &reach.chain(test)))
            .collect();
        tests.sort_by(|a, b| (a.chain.len(), &a.name, &a.project).cmp(&(b.chain.len(), &b.name, &b.project)));
        let mut seen = rustc_hash::FxHashSet::default();
        tests.retain(|test| seen.insert((test.name.clone(), test.project.clone())));
        Self { tests, is_complete: reach.is_complete, unfollowed }
    }
}

impl SelectedTest {
    fn in_each_project<'s>(graph: &WiredGraph<'s>, test: &Test<'s>, chain: &[String]) -> Vec<Self> {
        let mut names: Vec<_> = test.class.ancestry().map(Symbol::name).collect();
        names.reverse();
        let class = [test.class.namespace(), &names.join("+")].join(".").trim_start_matches('.').to_owned();
        let fixture = test.class.code();
        let unowned = Self {
            name: format!("{}.{}", class.replace('+', "."), test.method.name()),
            at: test.method.into(),
            project: String::new(),
            chain: chain.to_vec(),
            class,
            method: test.method.name().to_owned(),
            takes_arguments: test.method.parameters().next().is_some(),
            class_takes_arguments: test.class.ancestry().any(|class| class.arity() > 0)
                || fixture.attributes("TestFixtureSource").next().is_some()
                || (fixture.attributes("TestFixture").next().is_some()
                    && graph
                        .members(test.class)
                        .any(|member| member.name() == test.class.name() && member.parameters().next().is_some())),
        };
        match &*test.class.file.projects {
            [] => vec![unowned],
            owners => owners
                .iter()
                .map(|&id| Self { project: graph.index.projects.all[id].path.to_string(), ..unowned.clone() })
                .collect(),
        }
    }
}
