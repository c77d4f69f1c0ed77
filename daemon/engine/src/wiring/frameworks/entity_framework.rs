//! EF Core: its contexts as services, and the edges from context to entity, configuration and model snapshot.

use super::framework::Framework;
use super::services::{by_type_arguments, lifetime_of, register_all};
use crate::facts::{Kind, Modifier, SymbolKind};
use crate::graph::{Graph, Type};
use crate::index::{Code, File, Symbol};
use crate::wiring::model::{Action, Fault, FaultKind, Lifetime, Link, Provider, Registration};
use crate::wiring::startup::{Builder, Call, Interpreter, Value};

pub const FRAMEWORK: Framework = Framework {
    on_builder: Some(on_builder),
    wiring_calls: &["AddDbContext"],
    collections: &["IInterceptor", "ISaveChangesInterceptor"],
    links: Some(links),
    edit_faults: Some(unmigrated),
    ..Framework::NONE
};

/// Providers' own forms of `AddDbContext`.
const DATABASE_SHORTCUTS: [&str; 6] =
    ["AddSqlite", "AddSqlServer", "AddAzureSql", "AddNpgsql", "AddMySql", "AddCosmos"];

fn on_builder<'s>(interpreter: &mut Interpreter<'_, 's>, call: &Call<'s>, builder: &Builder) -> Option<Value<'s>> {
    let name = call.name;
    if !name.trim_start_matches("Try").starts_with("Add") || name.ends_with("Check") || call.type_arguments.is_empty() {
        return None;
    }
    let found = if name.ends_with("DbContextFactory") {
        context_factory(interpreter, call, builder)?
    } else if name.contains("DbContext") || DATABASE_SHORTCUTS.contains(&name) {
        let lifetime = call.values().find_map(lifetime_of).unwrap_or(Lifetime::Scoped);
        by_type_arguments(interpreter, call, builder, lifetime)
    } else {
        return None;
    };
    Some(register_all(interpreter, call, builder, Action::TryAdd, found))
}

/// EF Core registers a factory of its own, or the one that is named, and the context beside it.
fn context_factory<'s>(
    interpreter: &mut Interpreter<'_, 's>,
    call: &Call<'s>,
    builder: &Builder,
) -> Option<Vec<Registration<'s>>> {
    let context = call.type_arguments.first()?;
    let of_context = |name| Type { arguments: vec![context.clone()], ..Type::external(name) };
    let own = of_context(if call.name.contains("Pooled") { "PooledDbContextFactory" } else { "DbContextFactory" });
    let factory = Provider::Made(call.type_arguments.get(1).cloned().unwrap_or(own));
    let lifetime = call.values().find_map(lifetime_of).unwrap_or(Lifetime::Singleton);
    Some(vec![
        interpreter.registration(call, builder, of_context("IDbContextFactory"), factory, lifetime),
        interpreter.registration(call, builder, context.clone(), Provider::Made(context.clone()), Lifetime::Scoped),
    ])
}

fn links<'s>(graph: &Graph<'s>) -> Vec<Link<'s>> {
    let mut found = Vec::new();
    for name in graph.index.uses_of_any(&["DbSet", "IEntityTypeConfiguration", "Entity"]) {
        let (Some(entity), Some(holder)) =
            (graph.type_arguments_of(name).first().and_then(Type::symbol), name.owner().and_then(Symbol::nearest_type))
        else {
            continue;
        };
        let relation = match (name.name(), name.parent().map(|parent| parent.kind())) {
            ("DbSet", Some(Kind::Returns)) | ("Entity", Some(Kind::Call)) => ("stores", "stored-by"),
            ("IEntityTypeConfiguration", Some(Kind::Bases)) => ("configures", "configured-by"),
            _ => continue,
        };
        found.push(Link { from: graph.first_part(holder), to: entity, relation, at: name });
    }
    // A snapshot names its context in an attribute, and its entities in strings.
    for snapshot in graph.index.derived.get("ModelSnapshot") {
        let context = snapshot
            .code()
            .attributes("DbContext")
            .filter_map(|attribute| graph.type_written_as(attribute.child(1).child(0)).symbol());
        found.extend(context.map(|context| Link {
            from: snapshot,
            to: context,
            relation: ("snapshots", "snapshot"),
            at: snapshot.code(),
        }));
        for call in snapshot.file.uses_of("Entity").filter_map(|name| name.as_callee()) {
            let written = call.child(1).name().replace('+', ".");
            let entities = graph.index.types.get(written.rsplit('.').next().unwrap_or_default()).filter(|entity| {
                entity.qualified_name() == written && graph.index.projects.can_see(snapshot.file, entity.file)
            });
            found.extend(entities.map(|entity| Link {
                from: snapshot,
                to: graph.first_part(entity),
                relation: ("snapshots", "snapshot"),
                at: call,
            }));
        }
    }
    found
}

/// The properties that a file gains, and that a model snapshot of their entity does not know.
fn unmigrated<'s>(graph: &Graph<'s>, old: Option<&File>, new: &'s File) -> Vec<Fault> {
    let was_there = |property: &Symbol| {
        old.into_iter().flat_map(File::symbols).any(|known| {
            known.name() == property.name() && known.short_name() == property.short_name() && is_stored(known)
        })
    };
    let mut found = Vec::new();
    for snapshot in
        graph.index.derived.get("ModelSnapshot").filter(|snapshot| graph.index.projects.can_see(snapshot.file, new))
    {
        for property in
            new.symbols().filter(|symbol| is_stored(*symbol) && !was_there(symbol) && !is_ignored(graph, *symbol))
        {
            let holder = graph.type_around(property);
            let entities = holder.symbol().into_iter().chain(graph.subtypes(holder.definition));
            let calls: Vec<_> = entities.flat_map(|entity| mappings(snapshot.file, entity.qualified_name())).collect();
            let is_known = calls
                .iter()
                .flat_map(|call| call.descendants())
                .any(|code| code.kind() == Kind::Text && code.name() == property.name());
            if !calls.is_empty() && !is_known {
                let message = format!(
                    "{} is not in {}, so queries fail until you run `dotnet ef migrations add`",
                    property.short_name(),
                    snapshot.name()
                );
                found.push(Fault::at(FaultKind::Unmigrated, property.code(), message));
            }
        }
    }
    found
}

/// The calls that describe an entity in a snapshot.
fn mappings(snapshot: &File, entity: String) -> impl Iterator<Item = Code<'_>> {
    let names = ["Entity", "OwnsOne", "OwnsMany"].into_iter().flat_map(|method| snapshot.uses_of(method));
    names.filter_map(Code::as_callee).filter(move |call| call.child(1).name().replace('+', ".") == entity)
}

/// By convention, a public property that can be set.
fn is_stored(symbol: Symbol) -> bool {
    let accessors = || {
        symbol
            .file
            .text()
            .slice(symbol.declaration().header.end..symbol.declaration().span.end)
            .split(|c: char| !c.is_alphanumeric())
    };
    symbol.kind() == SymbolKind::Property
        && symbol.is(Modifier::Public)
        && !symbol.is(Modifier::Static)
        && (symbol.is(Modifier::Implicit) || accessors().any(|word| word == "set" || word == "init"))
        && symbol.code().attributes("NotMapped").next().is_none()
}

fn is_ignored<'s>(graph: &Graph<'s>, property: Symbol<'s>) -> bool {
    let mut calls = graph.index.uses_of("Ignore").filter_map(Code::as_callee);
    calls.any(|call| call.arguments().flat_map(Code::descendants).any(|code| code.name() == property.name()))
}
