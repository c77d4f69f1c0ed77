//! The code that a change is tied to through the graph: its blast radius.

use super::neighbours::{Neighbours, Signal, Tie};
use crate::context::candidate::Role;
use crate::edits::Change;
use crate::facts::{Kind, Modifier, SymbolKind};
use crate::graph::{Definition, Type};
use crate::index::{Code, File, Symbol, identity};
use crate::wiring::WiredGraph;
use crate::wiring::edges::structure;

const MOST_FOLLOWED: usize = 60;
/// Binding every mention of a name as common as `Id` would take longer than all the rest.
const MOST_MENTIONING_FILES: usize = 150;
/// A name that more files hold is taken for a package's.
const MOST_FILES_OF_A_NEW_NAME: usize = 12;

pub fn follow<'s>(before: &WiredGraph, after: &WiredGraph<'s>, changes: &[Change], found: &mut Neighbours) {
    let lost = changes
        .iter()
        .filter_map(|change| Some((before.index.file(&change.old.as_ref()?.path)?, change.new.as_deref())));
    let lost = lost.flat_map(|(old, new)| absent_from(old, new)).filter(|symbol| !symbol.is(Modifier::Private));
    for symbol in first_of(lost, found) {
        users(before, symbol, Signal::UsesOldSignature, found);
        if !symbol.kind().is_type() {
            ties(
                before.overrides_of(symbol),
                Role::Implementation,
                Signal::MustFollow,
                &format!("implements {}", symbol.short_name()),
                found,
            );
            ties(
                before.overridden_by(symbol),
                Role::Base,
                Signal::MustFollow,
                &format!("declares {}", symbol.name()),
                found,
            );
        }
    }
    let changed =
        changes.iter().flat_map(|change| change.symbols(after.index).into_iter().map(move |symbol| (change, symbol)));
    let changed = first_of(changed, found);
    let mut types: Vec<_> = changed.iter().filter_map(|(_, symbol)| after.type_around(*symbol).symbol()).collect();
    types.sort();
    types.dedup();
    for (change, member) in changed.into_iter().filter(|(_, symbol)| !symbol.kind().is_type()) {
        let is_new =
            change.old.as_ref().is_some_and(|old| old.symbols().all(|known| identity(known) != identity(member)));
        let holder = after.type_around(member);
        if is_new
            && (member.is(Modifier::Abstract)
                || holder.symbol().is_some_and(|holder| holder.kind() == SymbolKind::Interface))
        {
            ties(
                after.implementers(&holder),
                Role::Implementation,
                Signal::MustFollow,
                &format!("must implement {}", member.short_name()),
                found,
            );
        }
        if is_new && member.is(Modifier::Public) && member.kind() != SymbolKind::Constructor {
            let contracts = holder.symbol().map(|class| after.direct_bases(class)).unwrap_or_default();
            ties(
                contracts.iter().filter_map(Type::symbol).collect(),
                Role::Base,
                Signal::MayDeclare,
                &format!("base of {}", holder.name()),
                found,
            );
        }
        for used in
            std::iter::once(member).chain(after.overridden_by(member)).filter(|used| !used.is(Modifier::Private))
        {
            users(after, used, Signal::UsesChanged, found);
        }
    }
    for class in types {
        around_type(after, class, found);
    }
    for (change, file) in
        changes.iter().filter_map(|change| Some((change, after.index.file(&change.new.as_ref()?.path)?)))
    {
        used_by_new_lines(after, change, file, found);
    }
}

fn first_of<T>(mut all: impl Iterator<Item = T>, found: &mut Neighbours) -> Vec<T> {
    let first = all.by_ref().take(MOST_FOLLOWED).collect();
    found.unfollowed += all.count();
    first
}

/// The declarations whose signature is gone.
fn absent_from<'s>(old: &'s File, new: Option<&File>) -> Vec<Symbol<'s>> {
    let kept: Vec<_> = new.into_iter().flat_map(File::symbols).map(identity).collect();
    old.symbols().filter(|symbol| !kept.contains(&identity(*symbol))).collect()
}

fn users<'s>(graph: &WiredGraph<'s>, symbol: Symbol<'s>, signal: Signal, found: &mut Neighbours) {
    if graph.index.files_holding(symbol.name()).len() > MOST_MENTIONING_FILES {
        found.unfollowed += 1;
        return;
    }
    let sites = graph.references(symbol);
    let files = sites.chunk_by(|a, b| std::ptr::eq(a.file, b.file)).count();
    for &at in sites.iter() {
        let verb = if at.as_callee().is_some() || at.kind() == Kind::New { "calls" } else { "uses" };
        let reason = format!(
            "{verb} {}{}",
            if signal == Signal::UsesOldSignature { "the old " } else { "" },
            symbol.short_name()
        );
        found.tie(at.file, signal, 1.0 / (files as f32).sqrt(), Tie { role: Role::Consumer, line: at.line(), reason });
    }
}

fn ties(others: Vec<Symbol>, role: Role, signal: Signal, reason: &str, found: &mut Neighbours) {
    for other in &others {
        found.tie(
            other.file,
            signal,
            1.0 / (others.len() as f32).sqrt(),
            Tie { role, line: other.line(), reason: reason.to_owned() },
        );
    }
}

fn around_type<'s>(graph: &WiredGraph<'s>, class: Symbol<'s>, found: &mut Neighbours) {
    let services =
        graph.direct_bases(class).into_iter().filter_map(|base| base.symbol()).filter(|base| {
            base.kind() == SymbolKind::Interface && graph.subtypes(Definition::Source(*base)).len() <= 3
        });
    for subject in std::iter::once(class).chain(services) {
        let edges = structure(graph, subject);
        for edge in &edges {
            let (role, signal, verb) = match edge.relation {
                "injected-into" => (Role::Consumer, Signal::Wired, "is injected with"),
                "sent-by" => (Role::Consumer, Signal::Wired, "sends"),
                "handled-by" | "validated-by" => (Role::Handler, Signal::Wired, "handles"),
                "handles" | "validates" => (Role::Dependency, Signal::Wired, "is handled by"),
                "bound-by" | "registered-as" | "stored-by" | "configured-by" | "snapshot" | "maps-to"
                | "mapped-from" => (Role::Consumer, Signal::Wired, "configures"),
                "implements" | "inherits" if subject == class => (Role::Base, Signal::Inheritance, "base of"),
                "implemented-by" | "inherited-by" => (Role::Implementation, Signal::Inheritance, "derives from"),
                _ => continue,
            };
            let alike = edges.iter().filter(|other| other.relation == edge.relation).count() as f32;
            found.tie(
                edge.at.file,
                signal,
                1.0 / alike.sqrt(),
                Tie { role, line: edge.at.line(), reason: format!("{verb} {}", subject.name()) },
            );
        }
    }
    ties(graph.parts(class), Role::Implementation, Signal::Inheritance, &format!("continues {}", class.name()), found);
    users(graph, class, Signal::UsesType, found);
}

fn used_by_new_lines<'s>(graph: &WiredGraph<'s>, change: &Change, file: &'s File, found: &mut Neighbours) {
    const MOST_NAMES: usize = 400;
    let lines: Vec<_> = change.added_lines().collect();
    let is_new = |code: &Code| code.is_name() && lines.binary_search(&file.text().line_at(code.node().at)).is_ok();
    for name in file.code().filter(is_new).take(MOST_NAMES) {
        let tie = |to: Symbol, reason| Tie { role: Role::Dependency, line: to.line(), reason };
        if let Some(used) = graph.target(name) {
            let spread = graph.index.files_holding(used.name()).len().min(MOST_MENTIONING_FILES) as f32;
            found.tie(
                used.file,
                Signal::UsedByChange,
                1.0 / spread.max(1.0).sqrt(),
                tie(used, format!("declares {}", used.short_name())),
            );
            continue;
        }
        // A member that its type lacks, or a call that no overload takes.
        let named_type = |receiver: Code<'s>| graph.target(receiver).filter(|symbol| symbol.kind().is_type());
        let holder =
            name.receiver().and_then(|receiver| named_type(receiver).or_else(|| graph.type_of(receiver).symbol()));
        let holder = holder.or_else(|| {
            name.parent()
                .filter(|assignment| assignment.kind() == Kind::Assign && assignment.child(0) == name)?
                .parent()?
                .parent()
                .and_then(|made| graph.type_of(made).symbol())
        });
        let is_unknown = || {
            graph.index.files_holding(name.name()).len() <= MOST_FILES_OF_A_NEW_NAME
                || !graph.members_named(&holder.map_or(Type::UNKNOWN, Type::declared), name.name()).is_empty()
        };
        if let Some(holder) = holder
            && is_unknown()
        {
            found.tie(
                holder.file,
                Signal::Lacks,
                1.0,
                tie(holder, format!("{} may lack {}", holder.name(), name.name())),
            );
        }
    }
}
