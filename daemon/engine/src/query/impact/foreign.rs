//! The uses of a type or member that a package declares, such as `DateTime.UtcNow`.

use crate::graph::{Definition, Graph, Meaning, Type};
use crate::index::Code;

/// A member counts where its receiver is seen to have that type, or one that derives from it here.
pub fn uses<'s>(graph: &Graph<'s>, text: &str) -> Vec<Code<'s>> {
    let mut names = text
        .split('(')
        .next()
        .unwrap_or(text)
        .rsplit('.')
        .map(|name| name.split(['<', '`']).next().unwrap_or(name).trim());
    let (name, holder) = (names.next().unwrap_or_default(), names.next());
    let is_foreign =
        |code: &Code<'s>| matches!(graph.meaning(*code), Meaning::Unknown) && graph.target(*code).is_none();
    let is_holder = |of: &Type<'s>| {
        graph
            .lineage(of)
            .iter()
            .any(|base| matches!(base.definition, Definition::External(found) if Some(found) == holder))
    };
    let is_member = |code: &Code<'s>| match code.receiver() {
        Some(receiver) => {
            is_holder(&graph.type_of(receiver)) || (Some(receiver.name()) == holder && is_foreign(&receiver))
        }
        None => code.owner().is_some_and(|owner| is_holder(&graph.type_around(owner))),
    };
    let all: Vec<_> = graph.index.uses_of(name).filter(is_foreign).collect();
    let members: Vec<_> = all.iter().copied().filter(is_member).collect();
    // What stands before a type is its namespace, which nothing else is ever written as.
    let is_type = |code: &Code<'s>| code.receiver().is_none() && code.as_callee().is_none();
    let is_namespace = holder.is_none_or(|last| {
        graph
            .index
            .uses_of(last)
            .all(|code| code.owner().is_none() || code.parent().is_some_and(|outer| outer.receiver() == Some(code)))
    });
    if is_namespace && members.iter().all(|code| code.receiver().is_some()) {
        all.into_iter().filter(|code| is_type(code) || members.contains(code)).collect()
    } else {
        members
    }
}
