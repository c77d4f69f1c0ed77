//! FluentValidation, which finds validators by scanning.

use super::framework::{Framework, Unseen};
use super::scanning::{classes_named_by, is_public, register_scanned};
use super::services::lifetime_of;
use crate::graph::Type;
use crate::wiring::model::{Lifetime, Provider, Registration, Role};
use crate::wiring::startup::{Builder, Call, Interpreter, Value};

pub const FRAMEWORK: Framework = Framework {
    packages: &["fluentvalidation"],
    namespaces: &["FluentValidation"],
    unseen: Unseen::ByShape,
    on_builder: Some(on_builder),
    roles: &[("IValidator", Some(Role::Validator)), ("AbstractValidator", Some(Role::Validator))],
    ..Framework::NONE
};

/// Each is registered as itself too. Internal ones are passed over unless the call asks for them.
fn on_builder<'s>(interpreter: &mut Interpreter<'_, 's>, call: &Call<'s>, builder: &Builder) -> Option<Value<'s>> {
    if !["AddValidatorsFromAssembl", "RegisterValidatorsFromAssembl"].iter().any(|start| call.name.starts_with(start)) {
        return None;
    }
    let graph = interpreter.graph;
    let rules = interpreter.rules;
    let takes_internal = call.values().any(|value| matches!(value, Value::Bool(true)));
    let lifetime = call.values().find_map(lifetime_of).unwrap_or(Lifetime::Scoped);
    let is_validator = |of: &Type| rules.role_of(of) == Some(Role::Validator);
    let mut classes = classes_named_by(interpreter, call, builder);
    classes.retain(|class| {
        (takes_internal || is_public(graph, *class)) && graph.supertypes(*class).iter().any(is_validator)
    });
    let service_of = |base: &Type<'s>| match base.name() {
        // With the package absent, only its base class shows that a class is an `IValidator`.
        "AbstractValidator" if is_validator(base) && base.symbol().is_none() => {
            Some(Type { arguments: base.arguments.clone(), ..Type::external("IValidator") })
        }
        "AbstractValidator" => None,
        _ => is_validator(base).then(|| base.clone()),
    };
    register_scanned(interpreter, call, builder, &classes, lifetime, service_of);
    for own in classes.into_iter().map(Type::declared) {
        let registration = interpreter.registration(call, builder, own.clone(), Provider::Constructor(own), lifetime);
        interpreter.register(builder, Registration { is_scanned: true, ..registration });
    }
    Some(Value::Builder(builder.clone()))
}
