//! MassTransit's consumers.

use super::framework::{Framework, Unseen};
use super::scanning::{classes_named_by, register_scanned};
use crate::graph::Type;
use crate::wiring::model::{Lifetime, Provider};
use crate::wiring::startup::{Builder, Call, Interpreter, Value};

pub const FRAMEWORK: Framework = Framework {
    packages: &["masstransit"],
    namespaces: &["MassTransit"],
    unseen: Unseen::ByShape,
    on_builder: Some(on_builder),
    ..Framework::NONE
};

fn on_builder<'s>(interpreter: &mut Interpreter<'_, 's>, call: &Call<'s>, builder: &Builder) -> Option<Value<'s>> {
    match call.name {
        "AddConsumers" | "AddConsumersFromNamespaceContaining" => {
            let classes = classes_named_by(interpreter, call, builder);
            let service_of = |base: &Type<'s>| (base.name() == "IConsumer").then(|| base.clone());
            register_scanned(interpreter, call, builder, &classes, Lifetime::Scoped, service_of);
        }
        "AddConsumer" => {
            let consumer = call.types().into_iter().next()?;
            let provider = Provider::Constructor(consumer.clone());
            interpreter
                .register(builder, interpreter.registration(call, builder, consumer, provider, Lifetime::Scoped));
        }
        _ => return None,
    }
    Some(Value::Builder(builder.clone()))
}
