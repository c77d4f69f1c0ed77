//! MediatR, Mediator, FluentValidation and MassTransit, which register handlers by scanning.

use super::scanning::{assemblies_of, classes_in, is_public};
use crate::facts::Kind;
use crate::graph::Type;
use crate::index::{Code, Symbol};
use crate::wiring::messages::{Role, role_of};
use crate::wiring::model::{Action, Lifetime, Provider, Registration};
use crate::wiring::startup::{Builder, Call, Interpreter, Value};

pub fn on_builder<'s>(interpreter: &mut Interpreter<'_, 's>, call: &Call<'s>, builder: &Builder) -> Option<Value<'s>> {
    let is_handler = |of: &Type| {
        role_of(of) == Some(Role::Handler)
            && of.name() != "IConsumer"
            && (of.symbol().is_none() || of.symbol().is_some_and(super::is_modelled))
    };
    let projects = &interpreter.graph.index.projects.all;
    let own = interpreter.containers[builder.container].project;
    let visible =
        || (0..projects.len()).filter(|&id| own.is_some_and(|own| projects[own].sees(id))).collect::<Vec<_>>();
    let named = || classes_in(interpreter.graph, &assemblies_of(call).unwrap_or_else(visible));
    match call.name {
        "AddMediatR" if call.values().any(Value::is_callable) => return None,
        "AddMediator" => {
            let classes = classes_in(interpreter.graph, &visible());
            scan(interpreter, call, builder, &classes, Lifetime::Unknown, is_handler);
            let lists = call
                .code
                .descendants()
                .filter(|code| code.kind() == Kind::Assign && code.child(0).name().ends_with("PipelineBehaviors"));
            for listed in lists.flat_map(Code::descendants).filter(|code| code.kind() == Kind::TypeOf) {
                add_behaviour(interpreter, call, builder, &interpreter.written_type(listed.child(0)));
            }
            return None;
        }
        name if name == "AddMediatR" || name.starts_with("RegisterServicesFromAssembl") => {
            let classes = named();
            scan(interpreter, call, builder, &classes, Lifetime::Transient, is_handler)
        }
        name if name.starts_with("AddValidatorsFromAssembl") || name.starts_with("RegisterValidatorsFromAssembl") => {
            let classes = named();
            scan_validators(interpreter, call, builder, classes);
        }
        "AddConsumers" | "AddConsumersFromNamespaceContaining" => {
            let classes = named();
            scan(interpreter, call, builder, &classes, Lifetime::Scoped, |of| of.name() == "IConsumer")
        }
        "AddConsumer" => {
            let consumer = call.types().into_iter().next()?;
            interpreter.register(
                builder,
                interpreter.registration(
                    call,
                    builder,
                    consumer.clone(),
                    Provider::Constructor(consumer),
                    Lifetime::Scoped,
                ),
            );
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
        // It scans for profiles, and registers none of this workspace's interfaces.
        "AddAutoMapper" => {}
        _ => return None,
    }
    Some(Value::Builder(builder.clone()))
}

fn add_behaviour<'s>(interpreter: &mut Interpreter<'_, 's>, call: &Call<'s>, builder: &Builder, behaviour: &Type<'s>) {
    for service in
        interpreter.graph.lineage(behaviour).into_iter().filter(|base| role_of(base) == Some(Role::Behaviour))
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

/// FluentValidation registers each as itself too, and passes over the internal ones unless it is told not to.
fn scan_validators<'s>(
    interpreter: &mut Interpreter<'_, 's>,
    call: &Call<'s>,
    builder: &Builder,
    mut classes: Vec<Symbol<'s>>,
) {
    let (graph, is_validator) = (interpreter.graph, |of: &Type| role_of(of) == Some(Role::Validator));
    let takes_internal = call.values().any(|value| matches!(value, Value::Bool(true)));
    let stated =
        call.values().find_map(|value| if let Value::External(name) = value { Lifetime::named_in(name) } else { None });
    let lifetime = stated.unwrap_or(Lifetime::Scoped);
    classes.retain(|class| {
        (takes_internal || is_public(graph, *class)) && graph.supertypes(*class).iter().any(is_validator)
    });
    scan(interpreter, call, builder, &classes, lifetime, is_validator);
    for own in classes.into_iter().map(Type::declared) {
        let registration = interpreter.registration(call, builder, own.clone(), Provider::Constructor(own), lifetime);
        interpreter.register(builder, Registration { is_scanned: true, ..registration });
    }
}

fn scan<'s>(
    interpreter: &mut Interpreter<'_, 's>,
    call: &Call<'s>,
    builder: &Builder,
    classes: &[Symbol<'s>],
    lifetime: Lifetime,
    is_service: impl Fn(&Type) -> bool,
) {
    let graph = interpreter.graph;
    for &class in classes {
        let bases = graph.supertypes(class);
        // With the package absent, only its base class shows that a class is an `IValidator`.
        for base in bases
            .iter()
            .filter(|base| is_service(base) && (base.name() != "AbstractValidator" || base.symbol().is_none()))
        {
            let service = if base.name() == "AbstractValidator" {
                Type { arguments: base.arguments.clone(), ..Type::external("IValidator") }
            } else {
                base.clone()
            };
            let registration = interpreter.registration(
                call,
                builder,
                service,
                Provider::Constructor(Type::declared(class)),
                lifetime,
            );
            interpreter.register(builder, Registration { is_scanned: true, ..registration });
        }
    }
}
