//! What calls into frameworks mean, one file for each. Rules match written names, so they need no package.

mod autofac;
pub mod hosting;
mod scanning;
mod scrutor;
mod services;

use super::startup::{Builder, Call, Interpreter, Value};
use crate::graph::{Graph, Type};
use crate::index::{Code, Symbol};

/// Gives the call's result if the rule knows the call.
type Rule = for<'s> fn(&mut Interpreter<'_, 's>, &Call<'s>, &Builder) -> Option<Value<'s>>;

const RULES: [Rule; 5] =
    [hosting::on_builder, services::on_builder, scrutor::on_builder, autofac::on_builder, services::handed_to_package];

/// Calls that are wiring wherever they stand, which finds the code that no application reaches.
const WIRING_CALLS: [&str; 14] = [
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
];

pub fn apply<'s>(
    interpreter: &mut Interpreter<'_, 's>,
    call: &Call<'s>,
    builder: Option<&Builder>,
) -> Option<Value<'s>> {
    hosting::anywhere(interpreter, call)
        .or_else(|| services::anywhere(interpreter, call))
        .or_else(|| RULES.iter().find_map(|rule| rule(interpreter, call, builder?)))
}

/// The value of a `new`, if a framework gives it a meaning.
pub fn construct<'s>(interpreter: &mut Interpreter<'_, 's>, call: &Call<'s>, created: &Type<'s>) -> Option<Value<'s>> {
    hosting::construct(interpreter, created).or_else(|| services::construct(interpreter, call))
}

pub fn is_wiring_call(name: &str) -> bool {
    WIRING_CALLS.contains(&name)
}

pub fn wiring_calls<'s>(graph: &Graph<'s>) -> impl Iterator<Item = Code<'s>> {
    let files = graph.index.files.values();
    files.flat_map(|file| WIRING_CALLS.iter().flat_map(|name| file.uses_of(name))).filter_map(Code::as_callee)
}

/// Whether a method is a framework's own, here as source. Its rule then applies rather than its body.
pub fn is_modelled(method: Symbol) -> bool {
    const FRAMEWORKS: [&str; 8] =
        ["Autofac", "AutoMapper", "FastEndpoints", "FluentValidation", "MassTransit", "MediatR", "Mediator", "Scrutor"];
    method.namespace().split('.').next().is_some_and(|root| FRAMEWORKS.contains(&root))
}
