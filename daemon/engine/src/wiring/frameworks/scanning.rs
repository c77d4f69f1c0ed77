//! What assembly scanners share: the classes of some assemblies, narrowed by filters.

use crate::facts::{Kind, Modifier, SymbolKind};
use crate::graph::{Graph, Type};
use crate::index::{Code, Symbol};
use crate::projects::ProjectId;
use crate::wiring::model::{Lifetime, Provider, Registration};
use crate::wiring::startup::{Builder, Call, Interpreter, Value};

/// The projects whose assemblies a call names, directly or through one of their types. `None` if one is not known.
pub fn assemblies_of(call: &Call) -> Option<Vec<ProjectId>> {
    let project_of = |of: &Type| of.symbol().and_then(|symbol| symbol.file.projects.first().copied());
    let listed = call
        .values()
        .flat_map(|value| if let Value::List(elements) = value { &elements[..] } else { std::slice::from_ref(value) });
    let passed = listed.filter_map(|value| match value {
        Value::Assembly(project) => Some(*project),
        Value::Type(of) => Some(project_of(of)),
        Value::Unknown | Value::Builder(_) | Value::Either(..) => Some(None),
        _ => None,
    });
    call.type_arguments.iter().map(project_of).chain(passed).collect()
}

/// The constructible classes of some projects, in path order.
pub fn classes_in<'s>(graph: &Graph<'s>, projects: &[ProjectId]) -> Vec<Symbol<'s>> {
    let classes =
        graph.index.types_in(projects).filter(|symbol| matches!(symbol.kind(), SymbolKind::Class | SymbolKind::Record));
    classes.filter(|class| graph.first_part(*class) == *class && graph.is_concrete(*class)).collect()
}

pub fn is_public<'s>(graph: &Graph<'s>, class: Symbol<'s>) -> bool {
    class.ancestry().all(|each| graph.parts(each).iter().any(|part| part.is(Modifier::Public)))
}

/// A class's interfaces; for those of other assemblies, going by the `I` in their name.
pub fn interfaces_of<'s>(graph: &Graph<'s>, class: Symbol<'s>) -> Vec<Type<'s>> {
    let is_interface = |base: &&Type<'s>| match base.symbol() {
        Some(symbol) => symbol.kind() == SymbolKind::Interface,
        None => base
            .name()
            .strip_prefix('I')
            .is_some_and(|rest| rest.starts_with(char::is_uppercase) && !rest.ends_with("Disposable")),
    };
    graph.supertypes(class).iter().filter(is_interface).cloned().collect()
}

/// Applies one filter. `false` says that the call is no filter which can be followed.
pub fn narrow<'s>(graph: &Graph<'s>, classes: &mut Vec<Symbol<'s>>, filter: &Call<'s>) -> bool {
    let types = filter.types();
    let namespaces: Vec<_> = filter
        .values()
        .filter(|value| matches!(value, Value::Text(_)))
        .map(Value::text)
        .chain(types.iter().filter_map(|of| Some(of.symbol()?.namespace().to_owned())))
        .collect();
    let is_inside = |class: Symbol| {
        namespaces.iter().any(|namespace| {
            class.namespace().strip_prefix(namespace).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        })
    };
    let is_marked = |class: Symbol<'s>| {
        types.iter().any(|of| {
            graph
                .parts(class)
                .iter()
                .any(|part| part.code().attributes(of.name().trim_end_matches("Attribute")).next().is_some())
        })
    };
    let keeps = |class: Symbol<'s>| match filter.name {
        "AssignableTo" | "AssignableToAny" | "AsClosedTypesOf" => Some(
            graph.lineage(&Type::declared(class)).iter().any(|base| types.iter().any(|wanted| base.may_equal(wanted))),
        ),
        "InNamespaces" | "InNamespace" | "InNamespaceOf" => Some(is_inside(class)),
        "NotInNamespaces" | "NotInNamespaceOf" => Some(!is_inside(class)),
        "WithAttribute" if filter.arguments.is_empty() => Some(is_marked(class)),
        "WithoutAttribute" if filter.arguments.is_empty() => Some(!is_marked(class)),
        "Except" => Some(types.iter().all(|of| of.symbol() != Some(class))),
        "PublicOnly" => Some(is_public(graph, class)),
        "Where" => name_test(filter.arguments.first()?.0.all(Kind::Body).next()?.child(0), class.name()),
        _ => None,
    };
    let verdicts: Option<Vec<_>> = classes.iter().map(|class| keeps(*class)).collect();
    verdicts
        .map(|verdicts| {
            *classes = classes.iter().zip(verdicts).filter(|(_, is_kept)| *is_kept).map(|(class, _)| *class).collect()
        })
        .is_some()
}

/// Decides `type.Name.EndsWith("Service")` and its kin.
fn name_test(test: Code, name: &str) -> Option<bool> {
    if test.kind() == Kind::Not {
        return name_test(test.child(0), name).map(|holds| !holds);
    }
    let method = test.child(0);
    let text = test.child(1);
    let is_simple = test.kind() == Kind::Call && method.child(0).name() == "Name" && text.kind() == Kind::Text;
    if !is_simple {
        return None;
    }
    match method.name() {
        "EndsWith" => Some(name.ends_with(text.name())),
        "StartsWith" => Some(name.starts_with(text.name())),
        "Contains" => Some(name.contains(text.name())),
        _ => None,
    }
}

/// The projects that a builder's application is made of.
pub fn visible_projects(interpreter: &Interpreter, builder: &Builder) -> Vec<ProjectId> {
    let projects = &interpreter.graph.index.projects.all;
    let own = interpreter.containers[builder.container].project;
    (0..projects.len()).filter(|&id| own.is_some_and(|own| projects[own].sees(id))).collect()
}

/// The classes of the assemblies that a call names; of the whole application if it cannot be told which.
pub fn classes_named_by<'s>(interpreter: &Interpreter<'_, 's>, call: &Call<'s>, builder: &Builder) -> Vec<Symbol<'s>> {
    classes_in(interpreter.graph, &assemblies_of(call).unwrap_or_else(|| visible_projects(interpreter, builder)))
}

/// Registers each class under the service that `service_of` gives for each of its bases.
pub fn register_scanned<'s>(
    interpreter: &mut Interpreter<'_, 's>,
    call: &Call<'s>,
    builder: &Builder,
    classes: &[Symbol<'s>],
    lifetime: Lifetime,
    service_of: impl Fn(&Type<'s>) -> Option<Type<'s>>,
) {
    let graph = interpreter.graph;
    for &class in classes {
        for service in graph.supertypes(class).iter().filter_map(&service_of) {
            let provider = Provider::Constructor(Type::declared(class));
            let registration = interpreter.registration(call, builder, service, provider, lifetime);
            interpreter.register(builder, Registration { is_scanned: true, ..registration });
        }
    }
}
