//! EF Core: context to entity to configuration and model snapshot.

use crate::facts::Kind;
use crate::graph::{Graph, Type};
use crate::index::Symbol;
use crate::wiring::edges::Link;

pub fn links<'s>(graph: &Graph<'s>) -> Vec<Link<'s>> {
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
