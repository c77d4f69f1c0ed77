//! The tests to run for a symbol or a change, named as test runners name them.

mod blind_spots;

use blind_spots::BlindSpot;
use itertools::Itertools;
use serde::Serialize;

use crate::edits::Change;
use crate::facts::Kind;
use crate::graph::Type;
use crate::index::{Code, Index, Symbol};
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
    /// Changed files that may alter behaviour in ways that their declarations do not show.
    pub unfollowed: Vec<String>,
    pub whole_projects: Vec<WholeProject>,
    /// The projects that the change is part of.
    pub changed_projects: Vec<String>,
    pub changed_files: Vec<String>,
}

/// A test project that runs without a filter, since the graph cannot tell which of its tests matter.
#[derive(Clone, Serialize)]
pub struct WholeProject {
    pub project: String,
    pub reason: String,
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
    /// How many of those may rename themselves too.
    #[serde(skip)]
    pub renaming_siblings: usize,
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
        let changes = Change::all(before, after.index, paths);
        let starts: Vec<_> = changes.iter().flat_map(|change| change.symbols(after.index)).collect();
        let spots = changes.iter().filter_map(|change| blind_spots::of_change(after.index, change));
        Self { changed_files: paths.to_vec(), ..Self::starting_at(after, &starts, spots.collect()) }
    }

    fn starting_at<'s>(graph: &WiredGraph<'s>, starts: &[Symbol<'s>], mut spots: Vec<BlindSpot>) -> Self {
        let reach = Reach::of(graph, starts, LIMITS);
        let mut tests: Vec<_> = reach
            .tests
            .iter()
            .flat_map(|test| SelectedTest::in_each_project(graph, test, &reach.chain(test)))
            .collect();
        tests.sort_by(|a, b| (a.chain.len(), &a.name, &a.project).cmp(&(b.chain.len(), &b.name, &b.project)));
        let unfollowed = spots.iter().map(|spot| spot.name.clone()).collect();
        let projects = &graph.index.projects.all;
        spots.extend(blind_spots::of_reach(graph, &reach, starts));
        let mut whole_projects = Vec::new();
        for (id, project) in projects.iter().enumerate().filter(|(_, project)| project.is_test) {
            if let Some(spot) = spots.iter().find(|spot| spot.projects.iter().any(|changed| project.sees(*changed))) {
                let chain = [spot.name.clone(), "with its whole project".to_owned()];
                let all = Reach::tests_of(graph, id);
                let all = all.iter().flat_map(|test| SelectedTest::in_each_project(graph, test, &chain));
                tests.extend(all.filter(|test| *test.project == *project.path));
                let reason = format!("{} {}", spot.name, spot.why);
                whole_projects.push(WholeProject { project: project.path.to_string(), reason });
            }
        }
        let mut seen = rustc_hash::FxHashSet::default();
        tests.retain(|test| seen.insert((test.name.clone(), test.project.clone())));
        let changed =
            starts.iter().flat_map(|start| &start.file.projects).chain(spots.iter().flat_map(|spot| &spot.projects));
        let changed_projects = changed.unique().map(|id| projects[*id].path.to_string()).collect();
        let changed_files = starts.iter().map(|start| start.file.path.to_string()).unique().collect();
        Self { tests, is_complete: reach.is_complete, unfollowed, whole_projects, changed_projects, changed_files }
    }
}

impl SelectedTest {
    fn in_each_project<'s>(graph: &WiredGraph<'s>, test: &Test<'s>, chain: &[String]) -> Vec<Self> {
        let mut names: Vec<_> = test.class.ancestry().map(Symbol::name).collect();
        names.reverse();
        let class = [test.class.namespace(), &names.join("+")].join(".").trim_start_matches('.').to_owned();
        let renames = |method: &Symbol| method.code().all(Kind::Attribute).any(may_rename);
        let may_rename_itself = renames(&test.method);
        let siblings = if may_rename_itself { siblings(graph, test) } else { Vec::new() };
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
            renaming_siblings: siblings.iter().filter(|sibling| renames(sibling)).count(),
            siblings: siblings.iter().map(|sibling| sibling.name().to_owned()).collect(),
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

fn siblings<'s>(graph: &WiredGraph<'s>, test: &Test<'s>) -> Vec<Symbol<'s>> {
    let lineage = graph.lineage(&Type::declared(test.class));
    let members = lineage.iter().filter_map(Type::symbol).flat_map(|holder| graph.members(holder));
    members.filter(|member| is_test_method(*member) && member.name() != test.method.name()).collect()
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
