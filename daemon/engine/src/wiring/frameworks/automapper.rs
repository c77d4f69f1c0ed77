//! AutoMapper: source to destination.

use super::framework::{Framework, Unseen};
use crate::facts::Kind;
use crate::graph::{Graph, Type};
use crate::index::Code;
use crate::wiring::model::Link;
use crate::wiring::startup::{Builder, Call, Interpreter, Value};

pub const FRAMEWORK: Framework = Framework {
    packages: &["automapper"],
    namespaces: &["AutoMapper"],
    unseen: Unseen::ByShape,
    on_builder: Some(on_builder),
    links: Some(links),
    ..Framework::NONE
};

/// It scans for profiles, and registers none of this workspace's interfaces.
fn on_builder<'s>(_: &mut Interpreter<'_, 's>, call: &Call<'s>, builder: &Builder) -> Option<Value<'s>> {
    (call.name == "AddAutoMapper").then(|| Value::Builder(builder.clone()))
}

fn links<'s>(graph: &Graph<'s>) -> Vec<Link<'s>> {
    let mut found = Vec::new();
    for name in graph.index.uses_of_any(&["CreateMap", "CreateProjection", "AutoMap"]) {
        let Some(call) = name.parent().filter(|parent| matches!(parent.kind(), Kind::Call | Kind::Attribute)) else {
            continue;
        };
        let passed = call.all(Kind::TypeOf).map(|of| graph.type_written_as(of.child(0)));
        let marked = if call.kind() == Kind::Attribute { name.owner().map(Type::declared) } else { None };
        let types: Vec<_> =
            graph.type_arguments_of(name).into_iter().chain(passed).chain(marked).map(|of| of.symbol()).collect();
        let [Some(source), Some(destination)] = types[..] else { continue };
        let is_reversed = call
            .ancestors()
            .take_while(|around| matches!(around.kind(), Kind::Member | Kind::Call))
            .any(|link: Code| link.kind() == Kind::Member && link.name() == "ReverseMap");
        let pairs = [(source, destination)].into_iter().chain(is_reversed.then_some((destination, source)));
        found.extend(pairs.map(|(from, to)| Link { from, to, relation: ("maps-to", "mapped-from"), at: name }));
    }
    found
}
