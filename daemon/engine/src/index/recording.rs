//! An index that notes its lookups, and can then tell whether a declaration would have turned up in one of them.

use super::asked::Asked;
use super::{Code, File, Index, Symbol};
use crate::projects::ProjectId;

/// The lookups that go through no table of names.
#[derive(Clone, Default)]
pub(super) struct Scans {
    pub uses: Asked,
    /// By the name of their type.
    members: Asked,
    /// By project.
    types: Asked,
}

impl Index {
    pub(crate) fn recording(&self) -> Self {
        let mut own = self.clone();
        own.scans = Scans { uses: Asked::recording(), members: Asked::recording(), types: Asked::recording() };
        [&mut own.symbols, &mut own.types, &mut own.derived].into_iter().for_each(|names| names.record());
        own
    }

    /// What is written inside one part of a type.
    pub(crate) fn members_of<'s>(&self, part: Symbol<'s>) -> impl Iterator<Item = Symbol<'s>> + use<'s> {
        self.scans.members.note(part.name());
        part.children()
    }

    /// In path order.
    pub(crate) fn types_in<'s>(&'s self, projects: &[ProjectId]) -> impl Iterator<Item = Symbol<'s>> {
        projects.iter().for_each(|id| self.scans.types.note(id));
        let files = self.files.values().filter(|file| file.projects.iter().any(|id| projects.contains(id)));
        files.flat_map(|file| File::symbols(file)).filter(|symbol| symbol.kind().is_type())
    }

    /// Whether the uses of any name in some code were looked for.
    pub(crate) fn has_searched(&self, code: Code) -> bool {
        code.descendants().any(|code| code.is_name() && self.scans.uses.has(code.name()))
    }

    /// Whether a lookup gave a declaration or its code, or would have done so had it been there.
    pub(crate) fn has_asked_for(&self, symbol: Symbol) -> bool {
        let is_asked_as_type = || {
            self.types.was_asked(symbol.name())
                || symbol.written_bases().any(|base| self.derived.was_asked(base.name()))
                || symbol.file.projects.iter().any(|id| self.scans.types.has(id))
        };
        // A member hides the primary constructor's parameter that has its name.
        let is_asked_of = |holder: Symbol| {
            self.scans.members.has(holder.name()) || holder.parameters().any(|hidden| hidden.name() == symbol.name())
        };
        self.symbols.was_asked(&symbol.name().to_lowercase())
            || symbol.parent().is_some_and(is_asked_of)
            || (symbol.kind().is_type() && is_asked_as_type())
            || symbol.readings().any(|reading| self.has_searched(reading))
    }
}
