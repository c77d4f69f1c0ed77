//! Tests as runners name them.

use serde::Serialize;

use crate::facts::Kind;
use crate::graph::Type;
use crate::index::{Code, Symbol};
use crate::query::Location;
use crate::reach::Test;
use crate::wiring::WiredGraph;
use crate::wiring::edges::is_test_method;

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

/// With its namespace, and with `+` before a nested class.
pub(super) fn class_name(class: Symbol) -> String {
    let mut names: Vec<_> = class.ancestry().map(Symbol::name).collect();
    names.reverse();
    [class.namespace(), &names.join("+")].join(".").trim_start_matches('.').to_owned()
}

pub(super) fn test_name(test: &Test) -> String {
    format!("{}.{}", class_name(test.class).replace('+', "."), test.method.name())
}

/// Whether `dotnet test` leaves it out unless it is named.
pub(super) fn is_explicit(test: &Test) -> bool {
    let says_so = |attribute: Code| {
        attribute.attribute_name() == "Explicit" || attribute.arguments().any(|each| is_named(each, &["Explicit"]))
    };
    [test.method, test.class].iter().any(|symbol| symbol.code().all(Kind::Attribute).any(says_so))
}

/// Others are skipped for what the machine lacks, which may change.
pub(super) fn is_always_skipped(test: &Test) -> bool {
    let says_so = |attribute: Code| {
        let has = |names: &[&str]| attribute.arguments().any(|each| is_named(each, names));
        matches!(attribute.attribute_name(), "Ignore" | "Skip") || (has(&["Skip"]) && !has(&["SkipUnless", "SkipWhen"]))
    };
    [test.method, test.class].iter().any(|symbol| symbol.code().all(Kind::Attribute).any(says_so))
}

impl SelectedTest {
    /// One of which nothing else is known.
    pub fn named(class: &str, method: &str) -> Self {
        Self {
            name: format!("{}.{method}", class.replace('+', ".")),
            at: Location { path: String::new(), line: 1 },
            project: String::new(),
            chain: Vec::new(),
            class: class.to_owned(),
            method: method.to_owned(),
            takes_arguments: false,
            class_takes_arguments: false,
            may_rename_itself: false,
            siblings: Vec::new(),
            renaming_siblings: 0,
        }
    }

    pub(super) fn in_each_project<'s>(graph: &WiredGraph<'s>, test: &Test<'s>, chain: &[String]) -> Vec<Self> {
        let renames = |method: &Symbol| method.code().all(Kind::Attribute).any(may_rename);
        let may_rename_itself = renames(&test.method);
        let siblings = if may_rename_itself { siblings(graph, test) } else { Vec::new() };
        let unowned = Self {
            name: test_name(test),
            at: test.method.into(),
            project: String::new(),
            chain: chain.to_vec(),
            class: class_name(test.class),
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
