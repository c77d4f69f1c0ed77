//! MediatR, and Mediator, which has the same names.

use super::framework::{Framework, Unseen};
use super::scanning::{classes_in, classes_named_by, register_scanned, visible_projects};
use crate::facts::Kind;
use crate::graph::{Definition, Graph, Type};
use crate::index::Code;
use crate::wiring::model::{Action, Lifetime, Provider, Registration, Role};
use crate::wiring::startup::{Builder, Call, Interpreter, Value};

pub const FRAMEWORK: Framework = Framework {
    packages: &["mediatr", "mediator."],
    namespaces: &["MediatR", "Mediator"],
    unseen: Unseen::ByShape,
    on_builder: Some(on_builder),
    collections: &[
        "INotificationHandler",
        "IPipelineBehavior",
        "IRequestPostProcessor",
        "IRequestPreProcessor",
        "IStreamPipelineBehavior",
    ],
    roles: &[
        ("IPipelineBehavior", Some(Role::Behaviour)),
        ("IStreamPipelineBehavior", Some(Role::Behaviour)),
        ("IRequestPreProcessor", Some(Role::Behaviour)),
        ("IRequestPostProcessor", Some(Role::Behaviour)),
        ("IRequestExceptionHandler", None),
        ("NotificationHandler", Some(Role::Handler)),
        ("RequestHandler", Some(Role::Handler)),
        ("AsyncRequestHandler", Some(Role::Handler)),
    ],
    requests: &["IRequest", "IStreamRequest", "ICommand", "IQuery"],
    owns_request: Some(owns_request),
    derives: Some(derives),
    ..Framework::NONE
};

fn on_builder<'s>(interpreter: &mut Interpreter<'_, 's>, call: &Call<'s>, builder: &Builder) -> Option<Value<'s>> {
    let rules = interpreter.rules;
    let is_handler = |of: &Type| {
        rules.role_of(of) == Some(Role::Handler)
            && of.name() != "IConsumer"
            && of.symbol().is_none_or(|symbol| rules.is_modelled(symbol))
    };
    let service_of = |base: &Type<'s>| is_handler(base).then(|| base.clone());
    match call.name {
        // Passed on, so that its lambda is run.
        "AddMediatR" if call.values().any(Value::is_callable) => return None,
        "AddMediator" => {
            let classes = classes_in(interpreter.graph, &visible_projects(interpreter, builder));
            register_scanned(interpreter, call, builder, &classes, Lifetime::Unknown, service_of);
            let lists = call
                .code
                .descendants()
                .filter(|code| code.kind() == Kind::Assign && code.child(0).name().ends_with("PipelineBehaviors"));
            for listed in lists.flat_map(Code::descendants).filter(|code| code.kind() == Kind::TypeOf) {
                add_behaviour(interpreter, call, builder, &interpreter.written_type(listed.child(0)));
            }
            // Its lambda may register more.
            return None;
        }
        name if name == "AddMediatR" || name.starts_with("RegisterServicesFromAssembl") => {
            let classes = classes_named_by(interpreter, call, builder);
            register_scanned(interpreter, call, builder, &classes, Lifetime::Transient, service_of)
        }
        "AddBehavior"
        | "AddOpenBehavior"
        | "AddStreamBehavior"
        | "AddOpenStreamBehavior"
        | "AddRequestPreProcessor"
        | "AddOpenRequestPreProcessor"
        | "AddRequestPostProcessor"
        | "AddOpenRequestPostProcessor" => {
            add_behaviour(interpreter, call, builder, &call.types().pop()?);
        }
        _ => return None,
    }
    Some(Value::Builder(builder.clone()))
}

fn add_behaviour<'s>(interpreter: &mut Interpreter<'_, 's>, call: &Call<'s>, builder: &Builder, behaviour: &Type<'s>) {
    let rules = interpreter.rules;
    for service in
        interpreter.graph.lineage(behaviour).into_iter().filter(|base| rules.role_of(base) == Some(Role::Behaviour))
    {
        let registration = interpreter.registration(
            call,
            builder,
            service,
            Provider::Constructor(behaviour.clone()),
            Lifetime::Transient,
        );
        interpreter.register(builder, Registration { action: Action::TryAddEnumerable, ..registration });
    }
}

/// Other libraries have interfaces of these names too.
fn owns_request(graph: &Graph, name: &str) -> bool {
    name == "IRequest" && graph.index.uses_of("MediatR").next().is_some()
}

/// Every `ICommand` is an `IMessage`.
fn derives(base: &Type, constraint: &Type) -> bool {
    let is_marker =
        |of: &Type, names: &[&str]| matches!(of.definition, Definition::External(name) if names.contains(&name));
    (is_marker(constraint, &["IMessage", "IBaseRequest"]) && is_marker(base, &["IRequest", "ICommand", "IQuery"]))
        || (is_marker(constraint, &["IRequest"])
            && is_marker(base, &["IRequest"])
            && base.arguments.len() < constraint.arguments.len())
        || (is_marker(constraint, &["IBaseCommand"]) && is_marker(base, &["ICommand"]))
        || (is_marker(constraint, &["IBaseQuery"]) && is_marker(base, &["IQuery"]))
}
