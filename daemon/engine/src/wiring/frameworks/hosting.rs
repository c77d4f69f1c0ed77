//! The generic host and ASP.NET Core's builders: where containers come from.

use super::framework::Framework;
use crate::facts::Kind;
use crate::graph::{Graph, Type};
use crate::index::Code;
use crate::wiring::startup::{Builder, Call, Interpreter, Value};

pub const FRAMEWORK: Framework = Framework {
    on_builder: Some(on_builder),
    anywhere: Some(anywhere),
    construct: Some(construct),
    creations: Some(creations),
    collections: &["IHostedService", "ILoggerProvider"],
    ..Framework::NONE
};

const FACTORIES: [&str; 7] = [
    "WebApplication",
    "Host",
    "WebHost",
    "WebAssemblyHostBuilder",
    "MauiApp",
    "FunctionsApplication",
    "DistributedApplication",
];
const CONSTRUCTED: [&str; 5] =
    ["ServiceCollection", "HostBuilder", "WebHostBuilder", "HostApplicationBuilder", "ContainerBuilder"];

fn creations<'s>(graph: &Graph<'s>) -> Vec<Code<'s>> {
    graph
        .index
        .uses_of_any(&FACTORIES)
        .chain(graph.index.uses_of_any(&CONSTRUCTED))
        .filter(|name| {
            name.parent().is_some_and(|parent| match parent.kind() {
                Kind::New => CONSTRUCTED.contains(&name.name()),
                // The type of `ServiceCollection services = new();`.
                Kind::Local => CONSTRUCTED.contains(&name.name()) && parent.child(1).kind() == Kind::New,
                _ => is_factory(parent),
            })
        })
        .collect()
}

fn is_factory(callee: Code) -> bool {
    callee.name().starts_with("Create") && callee.receiver().is_some_and(|class| FACTORIES.contains(&class.name()))
}

fn construct<'s>(interpreter: &mut Interpreter<'_, 's>, _: &Call<'s>, created: &Type<'s>) -> Option<Value<'s>> {
    CONSTRUCTED.contains(&created.name()).then(|| Value::Builder(interpreter.new_container()))
}

fn anywhere<'s>(interpreter: &mut Interpreter<'_, 's>, call: &Call<'s>, _: Option<&Builder>) -> Option<Value<'s>> {
    let own_project = || call.code.file.projects.first().copied();
    match (call.name, &call.receiver, call.values().next()) {
        _ if is_factory(call.code.child(0)) => Some(Value::Builder(interpreter.new_container())),
        ("GetExecutingAssembly", ..) => Some(Value::Assembly(own_project())),
        ("GetAssembly", _, Some(Value::Type(of))) => {
            Some(Value::Assembly(of.symbol().and_then(|symbol| symbol.file.projects.first().copied())))
        }
        ("GetTypeInfo", of @ Value::Type(_), _) => Some(of.clone()),
        ("GetType", Value::Object(of, _), None) => Some(Value::Type(of.clone())),
        _ => None,
    }
}

fn on_builder<'s>(interpreter: &mut Interpreter<'_, 's>, call: &Call<'s>, builder: &Builder) -> Option<Value<'s>> {
    if call.name != "UseStartup" {
        return None;
    }
    let made = call.values().next().map(|factory| interpreter.invoke(factory, &[]));
    match (&made, call.types().first()) {
        (Some(Value::Object(startup, _)), _) | (_, Some(startup)) => {
            interpreter.invoke_by_convention(
                startup,
                &["ConfigureServices", "ConfigureContainer", "Configure"],
                call.code,
                builder,
            );
        }
        _ => interpreter.mark_opaque(call, builder),
    }
    Some(Value::Builder(builder.clone()))
}
