//! MVC controllers: attribute routes with inheritance and tokens, and conventional routes.

use super::scanning::is_public;
use crate::facts::{Kind, Modifier, SymbolKind};
use crate::graph::{Definition, Graph, Type};
use crate::index::{Code, Symbol};
use crate::wiring::model::{Action as ServiceAction, Endpoint, Handler, Lifetime, Provider, Registration, Site};
use crate::wiring::routes::join;
use crate::wiring::startup::{Builder, Call, Interpreter, Value};

const MARKS: [&str; 9] = [
    "ApiController",
    "Controller",
    "Route",
    "HttpGet",
    "HttpPost",
    "HttpPut",
    "HttpDelete",
    "HttpPatch",
    "AcceptVerbs",
];
const DISCRIMINATORS: [&str; 4] = ["ApiVersion", "MapToApiVersion", "Consumes", "Host"];
const DEFAULT_PATTERN: &str = "{controller=Home}/{action=Index}/{id?}";

/// One way to reach an action.
#[derive(Clone, Default)]
struct Selector<'s> {
    template: Option<String>,
    verbs: Vec<String>,
    order: i32,
    attribute: Option<Code<'s>>,
}

struct Action<'s> {
    class: Symbol<'s>,
    method: Symbol<'s>,
    /// By lower-case token: `controller`, `action` and, if it has one, `area`.
    values: Vec<(&'static str, String)>,
    selector: Selector<'s>,
    is_discriminated: bool,
}

pub fn on_builder<'s>(interpreter: &mut Interpreter<'_, 's>, call: &Call<'s>, builder: &Builder) -> Option<Value<'s>> {
    let text = |name, position| call.argument(name, position).map(Value::text);
    let (pattern, area) = match call.name {
        "AddControllersAsServices" => {
            for class in controllers(interpreter.graph, interpreter.containers[builder.container].origin)
                .into_iter()
                .map(Type::declared)
            {
                let registration = interpreter.registration(
                    call,
                    builder,
                    class.clone(),
                    Provider::Constructor(class),
                    Lifetime::Transient,
                );
                interpreter.register(
                    builder,
                    Registration { action: ServiceAction::TryAdd, is_scanned: true, ..registration },
                );
            }
            return Some(Value::Builder(builder.clone()));
        }
        "MapFallbackToController" => {
            let mut texts: Vec<_> = call.values().map(Value::text).collect();
            let wanted = [("controller", texts.pop()?), ("action", texts.pop()?)];
            let action = actions(interpreter, builder).into_iter().find(|action| action.values.starts_with(&wanted))?;
            let endpoint = interpreter.endpoint(
                call,
                builder,
                texts.first().map_or("{*path}", String::as_str),
                Handler::Action(action.class, action.method),
            );
            interpreter.map(builder, Endpoint { order: i32::MAX, ..endpoint });
            return Some(Value::Builder(builder.clone()));
        }
        "MapControllers" | "UseMvc" => (None, None),
        "MapDefaultControllerRoute" | "UseMvcWithDefaultRoute" => (Some(DEFAULT_PATTERN.to_owned()), None),
        "MapControllerRoute" | "MapRoute" => (text("pattern", 1).or(text("template", 1)), None),
        "MapAreaControllerRoute" => (text("pattern", 2), text("areaName", 1)),
        _ => return None,
    };
    let container = &mut interpreter.containers[builder.container];
    container.controller_mappings += 1;
    let (order, is_transformed) = (container.controller_mappings, container.transforms_tokens);
    let defaults: Vec<_> =
        area.map(|area| ("area".to_owned(), area)).into_iter().chain(written_defaults(call.code)).collect();
    for action in actions(interpreter, builder) {
        let plain = interpreter.endpoint(call, builder, "", Handler::Action(action.class, action.method));
        let plain =
            Endpoint { verbs: action.selector.verbs.clone(), is_discriminated: action.is_discriminated, ..plain };
        let endpoint = match (&action.selector.template, &pattern) {
            (Some(template), _) if order == 1 => {
                let replaced = action
                    .values
                    .iter()
                    .fold(template.clone(), |template, (token, value)| replace_token(&template, token, value));
                let site = Site { code: action.selector.attribute.unwrap_or(call.code), ..plain.site.clone() };
                let has_transformed_tokens = is_transformed && replaced != *template;
                Endpoint {
                    template: join(&builder.prefix, &replaced),
                    order: action.selector.order,
                    site,
                    has_transformed_tokens,
                    ..plain
                }
            }
            (None, Some(pattern)) => {
                let Some(mut forms) = conventional(pattern, &defaults, &action.values) else { continue };
                forms.iter_mut().for_each(|form| *form = join(&builder.prefix, form));
                let has_transformed_tokens = ["{controller:", "{action:"].iter().any(|token| pattern.contains(token));
                Endpoint {
                    template: forms.remove(0),
                    shortcuts: forms,
                    order,
                    has_transformed_tokens,
                    is_discriminated: true,
                    ..plain
                }
            }
            _ => continue,
        };
        interpreter.map(builder, endpoint);
    }
    Some(interpreter.pass_through(call, Some(builder.clone())))
}

pub fn construct(interpreter: &mut Interpreter, created: &Type) {
    if created.name() == "RouteTokenTransformerConvention" {
        interpreter.containers.last_mut().into_iter().for_each(|container| container.transforms_tokens = true);
    }
}

fn replace_token(template: &str, token: &str, value: &str) -> String {
    let wanted = format!("[{token}]");
    template.to_ascii_lowercase().find(&wanted).map_or_else(
        || template.to_owned(),
        |at| format!("{}{value}{}", &template[..at], replace_token(&template[at + wanted.len()..], token, value)),
    )
}

/// The pairs of `defaults: new { controller = "Blog" }`.
fn written_defaults(call: Code) -> Vec<(String, String)> {
    let object = call.arguments().find(|argument| {
        (argument.kind() != Kind::Named || argument.name() == "defaults") && argument.value().kind() == Kind::Other
    });
    let parts: Vec<_> = object.into_iter().flat_map(|object| object.value().children()).collect();
    parts
        .windows(2)
        .filter(|pair| pair[0].kind() == Kind::Name && pair[1].kind() == Kind::Text)
        .map(|pair| (pair[0].name().to_lowercase(), pair[1].name().to_owned()))
        .collect()
}

/// A conventional pattern filled in for one action, then the shorter forms that its defaults allow.
fn conventional(pattern: &str, defaults: &[(String, String)], values: &[(&str, String)]) -> Option<Vec<String>> {
    let value_of = |name: &str| values.iter().find(|(token, _)| *token == name).map(|(_, value)| value.as_str());
    let (mut segments, mut filled) = (Vec::new(), Vec::new());
    for segment in pattern.split('/') {
        let inner = segment.trim_start_matches('{').trim_end_matches('}');
        let name = inner.split([':', '=', '?']).next().unwrap_or_default().to_lowercase();
        let default = inner
            .split_once('=')
            .map(|(_, value)| value)
            .or_else(|| defaults.iter().find(|(key, _)| *key == name).map(|(_, value)| value.as_str()));
        if segment.starts_with('{') && ["controller", "action", "area"].contains(&&*name) {
            let value = value_of(&name)?;
            segments.push((value, default.is_some_and(|default| default.eq_ignore_ascii_case(value)), true));
            filled.push(name);
        } else {
            segments.push((
                segment,
                segment.starts_with('{') && (default.is_some() || inner.ends_with('?') || inner.starts_with('*')),
                false,
            ));
        }
    }
    // What the pattern has no place for must be fixed by a default.
    let is_fixed = |name: &&str| {
        defaults.iter().find(|(key, _)| key == name).map(|(_, value)| value.to_lowercase())
            == value_of(name).map(str::to_lowercase)
    };
    ["controller", "action", "area"]
        .iter()
        .filter(|name| !filled.iter().any(|known| known == *name))
        .all(is_fixed)
        .then_some(())?;
    let form = |count: usize| segments[..count].iter().map(|(text, ..)| *text).collect::<Vec<_>>().join("/");
    let shorter = (0..segments.len()).rev().take_while(|&at| segments[at].1).filter(|&at| segments[at].2);
    Some(std::iter::once(segments.len()).chain(shorter).map(form).collect())
}

fn actions<'s>(interpreter: &mut Interpreter<'_, 's>, builder: &Builder) -> Vec<Action<'s>> {
    let graph = interpreter.graph;
    let mut found = Vec::new();
    for class in controllers(graph, interpreter.containers[builder.container].origin) {
        let own = Type::declared(class);
        let classes: Vec<_> = graph
            .lineage(&own)
            .iter()
            .filter_map(Type::symbol)
            .filter(|each| each.kind() != SymbolKind::Interface)
            .collect();
        let on_classes: Vec<Vec<_>> = classes
            .iter()
            .map(|each| graph.parts(*each).into_iter().flat_map(|part| part.code().all(Kind::Attribute)).collect())
            .collect();
        let prefixes = selectors(interpreter, &on_classes);
        let is_action = |member: &Symbol<'s>| {
            member.kind() == SymbolKind::Method
                && member.is(Modifier::Public)
                && !member.is(Modifier::Static)
                && member.arity() == 0
                && member.name() != "Dispose"
        };
        for method in classes.iter().flat_map(|each| graph.members(*each)).filter(is_action) {
            let may_be_overridden =
                method.is(Modifier::Virtual) || method.is(Modifier::Abstract) || method.is(Modifier::Override);
            if may_be_overridden && graph.dispatch(method, &own) != Some(method) {
                continue;
            }
            let overridden = if method.is(Modifier::Override) { graph.overridden_by(method) } else { Vec::new() };
            let on_methods: Vec<Vec<_>> = std::iter::once(method)
                .chain(overridden.iter().copied())
                .map(|each| each.code().all(Kind::Attribute).collect())
                .collect();
            let all = || on_methods.iter().chain(&on_classes).flatten().copied();
            let own_selectors = selectors(interpreter, &on_methods);
            // The framework's own virtual methods, such as `OnActionExecuting`, are no actions.
            let is_frameworks = method.is(Modifier::Override)
                && overridden.is_empty()
                && own_selectors.iter().all(|selector| selector.attribute.is_none());
            if is_frameworks || all().any(|attribute| attribute.attribute_name() == "NonAction") {
                continue;
            }
            let mut stated = |name: &str| {
                all()
                    .find(|attribute| attribute.attribute_name() == name)
                    .map(|attribute| interpreter.evaluate(attribute.child(1)).text())
            };
            let action = stated("ActionName")
                .unwrap_or_else(|| method.name().strip_suffix("Async").unwrap_or(method.name()).to_owned());
            let mut values = vec![
                ("controller", class.name().strip_suffix("Controller").unwrap_or(class.name()).to_owned()),
                ("action", action),
            ];
            values.extend(stated("Area").map(|area| ("area", area)));
            let is_discriminated = all().any(|attribute| {
                DISCRIMINATORS.contains(&attribute.attribute_name()) || selects_actions(graph, attribute)
            });
            for selector in own_selectors.iter().flat_map(|selector| combine(&prefixes, selector)) {
                found.push(Action { class, method, values: values.clone(), selector, is_discriminated });
            }
        }
    }
    found
}

fn selects_actions<'s>(graph: &Graph<'s>, attribute: Code<'s>) -> bool {
    let lineage =
        graph.target(attribute.child(0)).map(|class| graph.lineage(&Type::declared(class))).unwrap_or_default();
    lineage
        .iter()
        .any(|base| base.name().contains("ActionConstraint") || base.name().starts_with("ActionMethodSelector"))
}

fn combine<'s>(prefixes: &[Selector<'s>], own: &Selector<'s>) -> Vec<Selector<'s>> {
    if own.template.as_ref().is_some_and(|template| template.starts_with(['/', '~'])) {
        return vec![own.clone()];
    }
    prefixes
        .iter()
        .map(|prefix| Selector {
            template: prefix
                .template
                .as_ref()
                .map(|prefix| join(prefix, own.template.as_deref().unwrap_or_default()))
                .or(own.template.clone()),
            attribute: own.attribute.or(prefix.attribute),
            ..own.clone()
        })
        .collect()
}

/// ASP.NET Core's grouping of route and verb attributes, from the most derived declaration that has any.
fn selectors<'s>(interpreter: &mut Interpreter<'_, 's>, attributes: &[Vec<Code<'s>>]) -> Vec<Selector<'s>> {
    let is_routing = |attribute: &&Code| {
        matches!(attribute.attribute_name(), "Route" | "AcceptVerbs") || verb_of(**attribute).is_some()
    };
    let declared = attributes
        .iter()
        .find(|level| level.iter().any(|attribute| is_routing(&attribute)))
        .into_iter()
        .flatten()
        .filter(is_routing);
    let all: Vec<_> = declared
        .map(|&attribute| {
            let call = interpreter.describe(attribute, Value::Unknown);
            let texts = call
                .arguments
                .iter()
                .filter(|(code, _)| code.kind() != Kind::Named)
                .map(|(_, value)| value.text().to_uppercase());
            let (template, verbs) = match attribute.attribute_name() {
                "AcceptVerbs" => (call.argument("Route", usize::MAX), texts.collect()),
                _ => (call.argument("template", 0), verb_of(attribute).into_iter().collect()),
            };
            let order = call.argument("Order", usize::MAX).and_then(|order| order.text().parse().ok()).unwrap_or(0);
            Selector { template: template.map(Value::text), verbs, order, attribute: Some(attribute) }
        })
        .collect();
    let (mut routed, silent): (Vec<_>, Vec<_>) = all.into_iter().partition(|selector| selector.template.is_some());
    let shared: Vec<_> = silent.iter().flat_map(|selector| selector.verbs.clone()).collect();
    let has_plain_route = routed.iter().any(|selector| selector.verbs.is_empty());
    routed
        .iter_mut()
        .filter(|selector| selector.verbs.is_empty())
        .for_each(|selector| selector.verbs.clone_from(&shared));
    if routed.is_empty() || (!silent.is_empty() && !has_plain_route) {
        routed.push(Selector { verbs: shared, ..silent.into_iter().next().unwrap_or_default() });
    }
    routed
}

fn verb_of(attribute: Code) -> Option<String> {
    attribute
        .attribute_name()
        .strip_prefix("Http")
        .filter(|verb| ["Get", "Post", "Put", "Delete", "Patch", "Head", "Options"].contains(verb))
        .map(str::to_uppercase)
}

/// The controllers that an application can see, in path order.
fn controllers<'s>(graph: &Graph<'s>, application: Symbol<'s>) -> Vec<Symbol<'s>> {
    let index = graph.index;
    let is_seen = |class: &Symbol<'s>| index.projects.can_see(application.file, class.file);
    let by_name = index.types.keys().filter(|name| name.ends_with("Controller")).flat_map(|name| index.types.get(name));
    // Only assemblies that use MVC are searched, which for another project takes a mark to show.
    let uses_mvc = |class: &Symbol<'s>| {
        class.file.projects.first() == application.file.projects.first() || class.file.uses_of("Mvc").next().is_some()
    };
    let by_name = by_name.filter(uses_mvc);
    let by_base =
        ["ControllerBase", "Controller"].into_iter().flat_map(|base| graph.subtypes(Definition::External(base)));
    let marks =
        index.uses_of_any(&MARKS).filter(|name| name.parent().is_some_and(|parent| parent.kind() == Kind::Attribute));
    let mut marked: Vec<_> = marks
        .filter_map(|name| Some((name.owner()?.nearest_type()?, name.name())))
        .filter(|(class, _)| is_seen(class))
        .collect();
    marked.dedup();
    // A base class from a package may be a controller, as those of one-endpoint-per-class libraries are.
    let has_foreign_base = |class: Symbol<'s>| {
        graph
            .supertypes(class)
            .iter()
            .any(|base| base.symbol().is_none() && !base.name().starts_with('I') && base.name() != "ComponentBase")
    };
    let marked = marked
        .into_iter()
        .filter(|(class, mark)| mark.ends_with("Controller") || has_foreign_base(*class))
        .map(|(class, _)| graph.first_part(class));
    let by_mark = marked
        .flat_map(|class| if class.is_concrete() { vec![class] } else { graph.subtypes(Definition::Source(class)) });
    let mut found: Vec<_> =
        by_name.chain(by_base).chain(by_mark).map(|class| graph.first_part(class)).filter(is_seen).collect();
    found.sort();
    found.dedup();
    let opts_out = |class: Symbol<'s>| {
        graph
            .lineage(&Type::declared(class))
            .iter()
            .filter_map(Type::symbol)
            .any(|each| each.code().attributes("NonController").next().is_some())
    };
    found.retain(|class| {
        class.kind() == SymbolKind::Class
            && class.parent().is_none()
            && class.arity() == 0
            && graph.is_concrete(*class)
            && is_public(graph, *class)
            && !opts_out(*class)
    });
    found
}
