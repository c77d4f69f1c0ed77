//! FastEndpoints: a class for each endpoint, which states its route in `Configure` or in an attribute.

use super::framework::{Framework, Unseen};
use crate::facts::Kind;
use crate::graph::{Definition, Type};
use crate::index::{Code, Symbol};
use crate::wiring::model::{Endpoint, Handler};
use crate::wiring::routes::join;
use crate::wiring::startup::{Builder, Call, Interpreter, Value};

pub const FRAMEWORK: Framework = Framework {
    packages: &["fastendpoints"],
    namespaces: &["FastEndpoints"],
    unseen: Unseen::ByShape,
    on_builder: Some(on_builder),
    ..Framework::NONE
};

const BASES: [&str; 4] = ["Endpoint", "EndpointWithoutRequest", "EndpointWithMapper", "EndpointWithMapping"];
const VERBS: [&str; 6] = ["Get", "Post", "Put", "Delete", "Patch", "Head"];

fn on_builder<'s>(interpreter: &mut Interpreter<'_, 's>, call: &Call<'s>, builder: &Builder) -> Option<Value<'s>> {
    matches!(call.name, "UseFastEndpoints" | "MapFastEndpoints").then_some(())?;
    let graph = interpreter.graph;
    let application = interpreter.containers[builder.container].origin.file;
    let mut setting = |name: &str| {
        let assigned = call.code.descendants().find(|code| code.kind() == Kind::Assign && code.child(0).name() == name);
        assigned.map(|assignment| interpreter.evaluate(assignment.child(1)))
    };
    let prefix = setting("RoutePrefix").map(|value| value.text()).unwrap_or_default();
    let version_prefix = setting("Prefix").map_or("v".to_owned(), |value| value.text());
    let default_version = setting("DefaultVersion");
    let is_prepended = matches!(setting("PrependToRoute"), Some(Value::Bool(true)));
    let declared_here = BASES
        .iter()
        .flat_map(|base| graph.index.types.get(base))
        .filter(|base| base.namespace() == "FastEndpoints")
        .map(Definition::Source);
    let mut classes: Vec<_> = BASES
        .map(Definition::External)
        .into_iter()
        .chain(declared_here)
        .flat_map(|base| graph.subtypes(base))
        .collect();
    classes.sort();
    classes.dedup();
    for class in classes
        .into_iter()
        .filter(|class| graph.is_concrete(*class) && graph.index.projects.can_see(application, class.file))
    {
        let named = |name| {
            graph
                .members_named(&Type::declared(class), name)
                .first()
                .map(|(member, _)| *member)
                .filter(|member| member.namespace() != "FastEndpoints")
        };
        let handler = named("HandleAsync").or_else(|| named("ExecuteAsync")).unwrap_or(class);
        let statements = settings_of(interpreter, class, named("Configure"));
        let group =
            statements.iter().find(|each| each.name == "Group").and_then(|each| each.type_arguments.first()?.symbol());
        let stated = statements.iter().find(|each| each.name == "Version").and_then(|each| each.values().next());
        let version = stated.or(default_version.as_ref()).map(Value::text).filter(|number| number != "0");
        let version = version.map(|number| format!("{version_prefix}{number}")).unwrap_or_default();
        let (before, after) = if is_prepended { (&*version, "") } else { ("", &*version) };
        let prefix =
            join(&join(&prefix, before), &group.map(|group| prefix_of(interpreter, group)).unwrap_or_default());
        let listed = statements.iter().filter(|each| each.name == "Verbs").flat_map(Call::values);
        let listed: Vec<_> = listed
            .map(|verb| if let Value::External(name) = verb { (*name).to_owned() } else { verb.text() })
            .collect();
        for statement in &statements {
            let verbs = match statement.name.trim_start_matches("Http") {
                "Routes" => listed.clone(),
                verb if VERBS.contains(&verb) => vec![verb.to_uppercase()],
                _ => continue,
            };
            for route in statement.values().filter(|route| !route.is_callable()) {
                let mut endpoint = interpreter.endpoint(
                    call,
                    builder,
                    &join(&join(&prefix, &route.text()), after),
                    Handler::Action(class, handler),
                );
                endpoint.site.code = statement.code;
                interpreter.map(builder, Endpoint { verbs: verbs.clone(), ..endpoint });
            }
        }
    }
    Some(Value::Builder(builder.clone()))
}

/// The class's attributes, and the plain calls in one of its members.
fn settings_of<'s>(
    interpreter: &mut Interpreter<'_, 's>,
    class: Symbol<'s>,
    member: Option<Symbol<'s>>,
) -> Vec<Call<'s>> {
    interpreter.read.bodies(member);
    let calls = member
        .into_iter()
        .flat_map(|member| member.code().descendants())
        .filter(|code| code.kind() == Kind::Call && code.child(0).kind() == Kind::Name);
    class
        .code()
        .all(Kind::Attribute)
        .chain(calls)
        .map(|code: Code<'s>| interpreter.describe(code, Value::Unknown))
        .collect()
}

fn prefix_of<'s>(interpreter: &mut Interpreter<'_, 's>, group: Symbol<'s>) -> String {
    let constructor = interpreter.graph.members(group).find(|member| member.name() == group.name());
    let settings = settings_of(interpreter, group, constructor);
    settings
        .iter()
        .find(|each| each.name == "Configure")
        .and_then(|each| each.values().next())
        .map(Value::text)
        .unwrap_or_default()
}
