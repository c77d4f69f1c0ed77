//! Autofac. Its registrations go after the service collection's, so they win.

use super::framework::{Framework, Unseen};
use super::scanning::{assemblies_of, classes_in, interfaces_of, narrow};
use super::services::{decorate, key_of};
use crate::facts::{Kind, SymbolKind};
use crate::graph::{Graph, Type};
use crate::index::Code;
use crate::wiring::model::{Action, Lifetime, Provider, Registration};
use crate::wiring::startup::{Builder, Call, Interpreter, Value};

pub const FRAMEWORK: Framework = Framework {
    packages: &["autofac"],
    namespaces: &["Autofac"],
    unseen: Unseen::ByShape,
    on_builder: Some(on_builder),
    wiring_calls: &["RegisterType"],
    ..Framework::NONE
};

fn on_builder<'s>(interpreter: &mut Interpreter<'_, 's>, call: &Call<'s>, builder: &Builder) -> Option<Value<'s>> {
    match call.name {
        "RegisterModule" => match (call.values().next(), call.type_arguments.first()) {
            (Some(Value::Object(module, _)), _) | (_, Some(module)) => {
                interpreter.invoke_by_convention(module, &["Load"], call.code, builder)
            }
            _ => interpreter.mark_opaque(call, builder),
        },
        "RegisterAssemblyModules" => {
            let modules = classes_in(interpreter.graph, &assemblies_of(call)?).into_iter().map(Type::declared);
            for module in modules
                .filter(|class| interpreter.graph.lineage(class).iter().any(|base| base.name() == "Module"))
                .collect::<Vec<_>>()
            {
                interpreter.invoke_by_convention(&module, &["Load"], call.code, builder);
            }
        }
        "RegisterDecorator" | "RegisterGenericDecorator" => {
            decorate(interpreter, call, builder, (1, 0), Action::DecorateLast)?
        }
        "RegisterSource" => interpreter.mark_opaque(call, builder),
        "RegisterType" | "RegisterGeneric" | "RegisterInstance" | "Register" | "RegisterAssemblyTypes" => {
            // `Register` is also how a callback is given to a cancellation token.
            let has_context = |(code, _): &(Code, Value)| code.all(Kind::Parameter).next().is_some();
            if call.name == "Register" && !call.arguments.first().is_some_and(has_context) {
                return None;
            }
            match component(interpreter, call, builder) {
                Some(found) => found.into_iter().for_each(|registration| interpreter.register(builder, registration)),
                None => interpreter.mark_opaque(call, builder),
            }
            // The rest of the chain has been read.
            return Some(Value::Unknown);
        }
        _ => return None,
    }
    Some(Value::Builder(builder.clone()))
}

fn component<'s>(
    interpreter: &mut Interpreter<'_, 's>,
    call: &Call<'s>,
    builder: &Builder,
) -> Option<Vec<Registration<'s>>> {
    let graph = interpreter.graph;
    let links: Vec<_> = call.chain().map(|link| interpreter.describe(link, Value::Unknown)).collect();
    let has = |names: &[&str]| links.iter().any(|link| names.contains(&link.name));
    let is_scanned = call.name == "RegisterAssemblyTypes";
    let providers = match call.name {
        "RegisterAssemblyTypes" => {
            let mut classes = classes_in(graph, &assemblies_of(call)?);
            let filters = links.iter().filter(|link| {
                ["Where", "Except", "PublicOnly", "AssignableTo", "AsClosedTypesOf", "InNamespace", "InNamespaceOf"]
                    .contains(&link.name)
            });
            filters.into_iter().try_for_each(|filter| narrow(graph, &mut classes, filter).then_some(()))?;
            classes.into_iter().map(|class| Provider::Constructor(Type::declared(class))).collect()
        }
        "RegisterType" | "RegisterGeneric" => {
            let class = call.types().into_iter().next().filter(Type::is_known)?;
            // The container then supplies only some of its arguments.
            let is_given_arguments =
                has(&["WithParameter", "WithParameters", "UsingConstructor"]) || has_factory(graph, &class);
            vec![if is_given_arguments { Provider::Made(class) } else { Provider::Constructor(class) }]
        }
        _ => interpreter.providers(call.arguments.first()?).into_iter().map(|(provider, _)| provider).collect(),
    };
    let lifetime = if has(&["SingleInstance"]) || call.name == "RegisterInstance" {
        Lifetime::Singleton
    } else if has(&["InstancePerLifetimeScope", "InstancePerRequest", "InstancePerMatchingLifetimeScope"]) {
        Lifetime::Scoped
    } else {
        Lifetime::Transient
    };
    let action = if has(&["PreserveExistingDefaults", "IfNotRegistered"]) { Action::TryAdd } else { Action::AddLast };

    let mut found = Vec::new();
    for provider in providers {
        let own = provider.implementation().cloned().unwrap_or(Type::UNKNOWN);
        let lineage = graph.lineage(&own);
        let mut services: Vec<(Type, Option<String>)> = Vec::new();
        for link in &links {
            let key = match (link.name, link.arguments.first()) {
                ("Keyed" | "Named", Some((code, value))) => Some(key_of(*code, value)),
                _ => None,
            };
            services.extend(
                match link.name {
                    "AsSelf" => vec![own.clone()],
                    "AsImplementedInterfaces" => interfaces_of(graph, own.symbol()?),
                    "As" | "Keyed" | "Named" | "AsClosedTypesOf" if is_scanned => lineage
                        .iter()
                        .filter(|base| link.types().iter().any(|wanted| base.may_equal(wanted)))
                        .cloned()
                        .collect(),
                    "As" | "Keyed" | "Named" => link.types(),
                    _ => Vec::new(),
                }
                .into_iter()
                .map(|service| (service, key.clone())),
            );
        }
        if !links.iter().any(|link| {
            link.name.starts_with("As") && link.name != "AssignableTo" || matches!(link.name, "Keyed" | "Named")
        }) {
            services.push((call.type_arguments.first().cloned().unwrap_or(own), None));
        }
        found.extend(services.into_iter().map(|(service, key)| Registration {
            action,
            key,
            is_scanned,
            ..interpreter.registration(call, builder, service, provider.clone(), lifetime)
        }));
    }
    Some(found)
}

/// Whether a delegate or a `Func` with parameters gives a class, which Autofac takes for its factory.
fn has_factory<'s>(graph: &Graph<'s>, class: &Type<'s>) -> bool {
    let is_made = |name: Code<'s>| {
        name.parent().is_some_and(|parent| match parent.kind() {
            Kind::Returns => name.owner().is_some_and(|owner| owner.kind() == SymbolKind::Delegate),
            _ => parent.name() == "Func" && parent.type_arguments().count() > 1,
        })
    };
    graph.lineage(class).iter().any(|base| graph.index.uses_of(base.name()).any(is_made))
}
