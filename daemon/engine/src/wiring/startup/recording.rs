//! How the framework rules write down registrations and endpoints.

use itertools::Itertools;

use super::call::Call;
use super::interpreter::Interpreter;
use super::value::{Builder, Value};
use crate::graph::Type;
use crate::index::Code;
use crate::wiring::model::{Action, Condition, Endpoint, Handler, Lifetime, Provider, Registration};
use crate::wiring::routes::join;

/// Calls that let two endpoints share a route.
pub const DISCRIMINATORS: [&str; 9] = [
    "HasApiVersion",
    "HasDeprecatedApiVersion",
    "MapToApiVersion",
    "WithApiVersionSet",
    "RequireHost",
    "WithOrder",
    "Accepts",
    "WithMetadata",
    "Add",
];

impl<'s> Interpreter<'_, 's> {
    /// A plain registration, for a rule to adjust and [`register`](Self::register).
    pub fn registration(
        &self,
        call: &Call<'s>,
        builder: &Builder,
        service: Type<'s>,
        provider: Provider<'s>,
        lifetime: Lifetime,
    ) -> Registration<'s> {
        Registration {
            action: Action::Add,
            service,
            key: None,
            provider,
            lifetime,
            site: self.site(call.code, builder.container),
            is_scanned: false,
        }
    }

    pub fn register(&mut self, builder: &Builder, registration: Registration<'s>) {
        let container = &mut self.containers[builder.container];
        if registration.service.is_known() {
            container.registrations.push(registration);
        } else {
            container.opaque.push(registration.site);
        }
    }

    /// Notes a call that may register anything.
    pub fn mark_opaque(&mut self, call: &Call<'s>, builder: &Builder) {
        let site = self.site(call.code, builder.container);
        self.containers[builder.container].opaque.push(site);
    }

    /// Whether an object that was made elsewhere must be of its declared class, as no other derives from that.
    pub fn is_exact(&self, declared: &Type<'s>) -> bool {
        declared.symbol().is_some_and(|class| self.graph.is_concrete(class))
            && self.graph.subtypes(declared.definition).into_iter().all(|derived| self.graph.is_test(derived))
    }

    /// An instance of an interface that has one implementer in the application can be nothing else.
    fn only_implementer(&self, instance: Code<'s>) -> Option<Type<'s>> {
        let declared = Some(self.static_type(instance.value()))
            .filter(|of| of.symbol().is_some_and(|symbol| !self.graph.is_concrete(symbol)))?;
        let found = self.graph.implementers(&declared).into_iter().filter(|class| !self.graph.is_test(*class));
        found.exactly_one().ok().map(Type::declared)
    }

    /// What a type, factory or instance argument provides, and when, if that depends on something.
    pub fn providers(&mut self, argument: &(Code<'s>, Value<'s>)) -> Vec<(Provider<'s>, Option<Condition>)> {
        let (code, given) = argument;
        let made = if given.is_callable() { self.invoke(given, &[]) } else { given.clone() };
        let declared = Some(self.static_type(code.value())).filter(|of| self.is_exact(of));
        let declared = declared.or_else(|| if given.is_callable() { None } else { self.only_implementer(*code) });
        let reason = if let Value::Either(reason, _) = made { reason } else { "" };
        let choice = self.new_choice();
        let arms = made.options().len() as u32;
        (0..)
            .zip(made.options())
            .map(|(arm, option)| {
                let provider = match option {
                    Value::Type(of) if of.is_known() => Provider::Constructor(of.clone()),
                    Value::Object(of, _) if of.is_known() => Provider::Made(of.clone()),
                    Value::Service(of) if of.is_known() => Provider::Forward(of.clone()),
                    _ => declared.clone().map_or(Provider::Unknown, Provider::Made),
                };
                let text =
                    if reason.is_empty() { "chosen at run time".to_owned() } else { format!("chosen by {reason}") };
                (provider, (arms > 1).then_some(Condition::new(text, choice, arm, arms)))
            })
            .collect()
    }

    /// An endpoint for any verb, for a rule to adjust and [`map`](Self::map).
    pub fn endpoint(&self, call: &Call<'s>, builder: &Builder, template: &str, handler: Handler<'s>) -> Endpoint<'s> {
        Endpoint {
            verbs: Vec::new(),
            template: join(&builder.prefix, template),
            shortcuts: Vec::new(),
            handler,
            site: self.site(call.code, builder.container),
            order: 0,
            group: builder.group,
            is_discriminated: call.chain().any(|link| DISCRIMINATORS.contains(&link.child(0).name())),
            has_transformed_tokens: false,
        }
    }

    pub fn map(&mut self, builder: &Builder, endpoint: Endpoint<'s>) {
        self.containers[builder.container].endpoints.push(endpoint);
    }
}
