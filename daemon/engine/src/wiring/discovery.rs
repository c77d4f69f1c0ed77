//! Finds the code that looks for a type's implementers by reflection.

use crate::facts::Kind;
use crate::graph::{Graph, Type};
use crate::index::{Code, Symbol};

const TYPE_TESTS: [&str; 6] = [
    "IsAssignableFrom",
    "IsAssignableTo",
    "IsSubclassOf",
    "GetInterfaces",
    "GetGenericTypeDefinition",
    "ImplementedInterfaces",
];
const TYPE_SOURCES: [&str; 5] = ["GetTypes", "GetExportedTypes", "ExportedTypes", "DefinedTypes", "GetAssemblies"];
const MAX_HELPER_DEPTH: usize = 3;

/// The places outside tests that ask for every implementer of a type.
pub fn reflective_requests<'s>(graph: &Graph<'s>, service: &Type<'s>) -> Vec<Code<'s>> {
    let mentions = graph.index.uses_of(service.name()).filter(|name| !graph.index.projects.is_test(name.file));
    mentions
        .filter(|name| {
            is_request(graph, *name, MAX_HELPER_DEPTH) && graph.type_written_as(*name).has_definition_of(service)
        })
        .collect()
}

/// Whether the type at `name` is tested against an assembly's types, here or in a helper that it is passed to.
fn is_request<'s>(graph: &Graph<'s>, name: Code<'s>, depth: usize) -> bool {
    let Some(parent) = name.parent() else { return false };
    let mentions = |code: Code<'s>, words: &[&str]| {
        code.descendants().any(|inner| inner.is_name() && words.contains(&inner.name()))
    };
    if parent.kind() == Kind::TypeOf {
        let is_tested = mentions(name.root(), &TYPE_TESTS)
            && TYPE_SOURCES.iter().any(|source| name.file.uses_of(source).next().is_some());
        let helper = parent.parent().filter(|call| call.kind() == Kind::Call).and_then(|call| graph.callee(call, None));
        return is_tested
            || helper.is_some_and(|helper| {
                mentions(helper.method.code(), &TYPE_TESTS) && mentions(helper.method.code(), &TYPE_SOURCES)
            });
    }
    let position = parent.type_arguments().position(|argument| argument == name);
    let callee = if depth > 0 { parent.as_callee().and_then(|call| graph.callee(call, None)) } else { None };
    let (Some(position), Some(callee)) = (position, callee) else { return false };
    let passes_it_on = |method: Symbol<'s>| {
        method.type_parameters().nth(position).is_some_and(|parameter| {
            let mut uses = method
                .code()
                .descendants()
                .filter(|inner| inner.kind() == Kind::Name && inner.name() == parameter.name());
            uses.any(|inner| is_request(graph, inner, depth - 1))
        })
    };
    passes_it_on(callee.method) || graph.overrides_of(callee.method).into_iter().any(passes_it_on)
}
