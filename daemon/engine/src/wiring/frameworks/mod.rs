//! What calls into frameworks mean, one file for each. Rules match written names, so they need no package.

mod autofac;
mod automapper;
mod controllers;
mod endpoints;
mod entity_framework;
mod fast_endpoints;
pub mod hosting;
mod mediators;
mod mvc;
mod options;
mod pages;
mod scanning;
mod scrutor;
mod services;

pub use entity_framework::unmigrated;
use fuse_files::paths::extension_of;
pub use options::index;
pub use pages::directives;
pub use scanning::is_public;

use super::edges::Link;
use super::startup::{Builder, Call, Interpreter, Value};
use crate::facts::Kind;
use crate::graph::{Graph, Type};
use crate::index::{Code, File, Symbol};

/// Gives the call's result if the rule knows the call.
type Rule = for<'s> fn(&mut Interpreter<'_, 's>, &Call<'s>, &Builder) -> Option<Value<'s>>;

const RULES: [Rule; 8] = [
    hosting::on_builder,
    services::on_builder,
    scrutor::on_builder,
    autofac::on_builder,
    mediators::on_builder,
    endpoints::on_builder,
    fast_endpoints::on_builder,
    services::handed_to_package,
];

/// Calls that are wiring wherever they stand, which finds the code that no application reaches.
const WIRING_CALLS: [&str; 22] = [
    "AddSingleton",
    "AddScoped",
    "AddTransient",
    "TryAddSingleton",
    "TryAddScoped",
    "TryAddTransient",
    "TryAddEnumerable",
    "AddKeyedSingleton",
    "AddKeyedScoped",
    "AddKeyedTransient",
    "AddHostedService",
    "AddHttpClient",
    "AddDbContext",
    "RegisterType",
    "MapGet",
    "MapPost",
    "MapPut",
    "MapDelete",
    "MapPatch",
    "MapMethods",
    "MapGroup",
    "BindConfiguration",
];

/// Calls that read configuration, which needs no builder.
const READING_CALLS: [&str; 3] = ["GetSection", "GetRequiredSection", "GetConnectionString"];

pub fn apply<'s>(
    interpreter: &mut Interpreter<'_, 's>,
    call: &Call<'s>,
    builder: Option<&Builder>,
) -> Option<Value<'s>> {
    hosting::anywhere(interpreter, call)
        .or_else(|| services::anywhere(interpreter, call))
        .or_else(|| options::anywhere(interpreter, call, builder))
        .or_else(|| RULES.iter().find_map(|rule| rule(interpreter, call, builder?)))
}

/// The value of a `new`, if a framework gives it a meaning.
pub fn construct<'s>(interpreter: &mut Interpreter<'_, 's>, call: &Call<'s>, created: &Type<'s>) -> Option<Value<'s>> {
    mvc::construct(interpreter, created);
    hosting::construct(interpreter, created).or_else(|| services::construct(interpreter, call))
}

/// Whether a rule may read a file's text: that of a page, or of a gRPC contract.
pub fn reads_text_of(path: &str) -> bool {
    matches!(extension_of(path).as_str(), "razor" | "cshtml" | "proto")
}

pub fn is_wiring_call(name: &str) -> bool {
    WIRING_CALLS.contains(&name)
}

/// `configuration["Key"]` and `configuration.GetValue<T>("Key")` have no telling name, so their files are looked at.
pub fn configured_files<'s>(graph: &Graph<'s>) -> impl Iterator<Item = &'s File> + use<'s> {
    graph
        .index
        .files_holding("IConfiguration")
        .into_iter()
        .filter(|file| file.uses_of("IConfiguration").next().is_some())
}

pub fn wiring_calls<'s>(graph: &Graph<'s>) -> impl Iterator<Item = Code<'s>> {
    let calls = graph
        .index
        .uses_of_any(&WIRING_CALLS)
        .chain(graph.index.uses_of_any(&READING_CALLS))
        .filter_map(Code::as_callee);
    let is_read = |code: &Code| {
        code.child(1).kind() != Kind::Literal
            && (code.kind() == Kind::Index || (code.kind() == Kind::Call && code.child(0).name() == "GetValue"))
    };
    let receiver = |read: Code<'s>| if read.kind() == Kind::Index { read.child(0) } else { read.child(0).child(0) };
    calls.chain(
        configured_files(graph)
            .flat_map(|file| file.code())
            .filter(is_read)
            .filter(move |read| graph.type_of(receiver(*read)).name() == "IConfiguration"),
    )
}

/// The edges between types that need no start-up code.
pub fn links<'s>(graph: &Graph<'s>) -> Vec<Link<'s>> {
    entity_framework::links(graph).into_iter().chain(automapper::links(graph)).collect()
}

/// Whether a method is a framework's own, here as source. Its rule then applies rather than its body.
pub fn is_modelled(method: Symbol) -> bool {
    const FRAMEWORKS: [&str; 8] =
        ["Autofac", "AutoMapper", "FastEndpoints", "FluentValidation", "MassTransit", "MediatR", "Mediator", "Scrutor"];
    method.namespace().split('.').next().is_some_and(|root| FRAMEWORKS.contains(&root))
}
