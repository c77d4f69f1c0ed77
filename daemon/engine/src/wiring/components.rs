//! What Blazor's components need at run time: their services and their parameters.

use super::injection::Need;
use super::model::{Container, Fault, FaultKind, Handler};
use crate::facts::Kind;
use crate::graph::{Graph, Type};
use crate::index::{Code, File, Symbol};
use crate::markup::Markup;

/// The framework's bases that bring no parameter of their own.
const PLAIN_BASES: [&str; 4] = ["ComponentBase", "OwningComponentBase", "IDisposable", "IAsyncDisposable"];

/// What the components and views that an application shows have injected, each with its class.
pub fn injected<'s>(graph: &Graph<'s>, container: &Container<'s>) -> Vec<(Symbol<'s>, Need<'s>)> {
    let sees = |file: &File| graph.index.projects.can_see(container.origin.file, file);
    let pages: Vec<_> = container
        .endpoints
        .iter()
        .filter_map(|endpoint| if let Handler::Page(file, _) = endpoint.handler { Some(&file.path) } else { None })
        .collect();
    let is_shown = |class: Symbol<'s>| {
        let mut around = vec![class];
        for next in 0.. {
            let Some(&class) = around.get(next).filter(|_| !pages.is_empty()) else { break };
            // The application's own layout is shown without any page naming it.
            let is_own = |file: &File| next > 0 && file.projects.first().copied() == container.project;
            if graph.parts(class).iter().any(|part| pages.contains(&&part.file.path) || is_own(part.file)) {
                return true;
            }
            let tags = graph.references(class);
            let users = tags.iter().filter(|tag| tag.file.is_razor() && sees(tag.file));
            for user in users.filter_map(|tag| Some(graph.first_part(tag.owner()?.nearest_type()?))) {
                if !around.contains(&user) {
                    around.push(user);
                }
            }
        }
        false
    };
    let need = |mark: Code<'s>| {
        // With a key, it is another service.
        mark.parent()
            .filter(|attribute| attribute.kind() == Kind::Attribute && attribute.arguments().next().is_none())?;
        let property = mark.owner().filter(|property| sees(property.file))?;
        let class = graph.first_part(property.parent()?);
        let returns = property.code().all(Kind::Returns).next().filter(|_| is_shown(class))?;
        Some((class, Need::of(graph, returns, &Type::UNKNOWN)))
    };
    graph.index.uses_of("Inject").filter_map(need).collect()
}

/// The attributes that a component of this workspace has no parameter for.
pub fn unknown_parameters(graph: &Graph) -> Vec<Fault> {
    let files = graph.index.catalogue.files_named_like(".razor").into_iter();
    let components = files.filter(|file| file.markup == Some(Markup::Component) && !graph.index.projects.is_test(file));
    let is_tag = |code: &Code| {
        code.kind() == Kind::New && code.file.text().as_str().as_bytes().get(code.node().at as usize) == Some(&b'<')
    };
    let mut found = Vec::new();
    for tag in components.flat_map(File::code).filter(is_tag) {
        let component = graph.type_of(tag);
        let Some(known) = parameters_of(graph, &component) else { continue };
        let given = tag.all(Kind::Initializer).flat_map(Code::children).map(|assignment| assignment.child(0));
        for name in
            given.filter(|name| name.is_name() && !known.iter().any(|each| each.eq_ignore_ascii_case(name.name())))
        {
            let message = format!("the component {} has no parameter {}", component.name(), name.name());
            found.push(Fault::at(FaultKind::UnknownParameter, name, message));
        }
    }
    found
}

/// With its type parameters. `None` if it may take others.
fn parameters_of<'s>(graph: &Graph<'s>, component: &Type<'s>) -> Option<Vec<&'s str>> {
    let parts = graph.parts(component.symbol()?);
    let markup = parts.iter().find(|part| part.file.markup.is_some());
    let inherits_unseen = |part: &Symbol| {
        graph
            .index
            .imports_of(part.file)
            .iter()
            .flat_map(|file| file.symbols())
            .any(|class| class.written_bases().next().is_some())
    };
    let lineage = graph.lineage(component);
    let is_component = markup.is_some() || lineage.iter().any(|base| base.name() == "ComponentBase");
    (is_component && !markup.is_some_and(inherits_unseen)).then_some(())?;
    lineage.iter().all(|base| base.symbol().is_some() || PLAIN_BASES.contains(&base.name())).then_some(())?;
    let mut names: Vec<_> = parts.iter().flat_map(|part| part.type_parameters()).map(Code::name).collect();
    for member in lineage.iter().filter_map(Type::symbol).flat_map(|class| graph.members(class)) {
        let mark = member.code().attributes("Parameter").next();
        (member.name() != "SetParametersAsync" && mark.is_none_or(|mark| mark.arguments().next().is_none()))
            .then_some(())?;
        names.extend(mark.map(|_| member.name()));
    }
    Some(names)
}
