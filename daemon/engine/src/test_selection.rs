//! The tests to run for a symbol or a change, named as test runners name them.

use serde::Serialize;

use crate::edits::changed_symbols;
use crate::facts::Kind;
use crate::graph::Type;
use crate::index::{Code, Index, Symbol};
use crate::paths::extension_of;
use crate::query::{Asker, Location, QueryError, subject, validate_query};
use crate::reach::{Limits, Reach, Test};
use crate::search::SymbolQuery;
use crate::wiring::WiredGraph;
use crate::wiring::edges::is_test_method;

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
    /// It has a display name, or its rows may have.
    #[serde(skip)]
    pub may_rename_itself: bool,
    /// If it may rename itself, the other test methods of its class.
    #[serde(skip)]
    pub siblings: Vec<String>,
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
        let may_rename_itself = test.method.code().all(Kind::Attribute).any(may_rename);
        let unowned = Self {
            name: format!("{}.{}", class.replace('+', "."), test.method.name()),
            at: test.method.into(),
            project: String::new(),
            chain: chain.to_vec(),
            class,
            method: test.method.name().to_owned(),
            takes_arguments: test.method.parameters().next().is_some(),
            class_takes_arguments: takes_arguments(graph, test.class),
            may_rename_itself,
            siblings: if may_rename_itself { siblings(graph, test) } else { Vec::new() },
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

/// NUnit's fixture attributes are inherited.
fn takes_arguments<'s>(graph: &WiredGraph<'s>, class: Symbol<'s>) -> bool {
    let gives_arguments = |attribute: Code| match attribute.attribute_name() {
        "TestFixture" => {
            attribute.arguments().any(|argument| !is_named(argument, &["Category", "Description", "Author"]))
        }
        name => name == "TestFixtureSource",
    };
    let lineage = graph.lineage(&Type::declared(class));
    let mut parts = lineage.iter().filter_map(Type::symbol).flat_map(|holder| graph.parts(holder));
    class.ancestry().any(|class| class.arity() > 0)
        || parts.any(|part| part.code().all(Kind::Attribute).any(gives_arguments))
}

fn siblings<'s>(graph: &WiredGraph<'s>, test: &Test<'s>) -> Vec<String> {
    let lineage = graph.lineage(&Type::declared(test.class));
    let members = lineage.iter().filter_map(Type::symbol).flat_map(|holder| graph.members(holder));
    let others = members.filter(|member| is_test_method(*member) && member.name() != test.method.name());
    others.map(|member| member.name().to_owned()).collect()
}

fn may_rename(attribute: Code) -> bool {
    match attribute.attribute_name() {
        "DisplayName" | "TestCaseSource" | "DynamicData" => true,
        "TestMethod" | "DataTestMethod" => attribute.arguments().next().is_some(),
        _ => attribute.arguments().any(|argument| is_named(argument, &["DisplayName", "TestName"])),
    }
}

fn is_named(argument: Code, names: &[&str]) -> bool {
    argument.kind() == Kind::Named && names.contains(&argument.name())
}
