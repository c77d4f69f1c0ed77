//! The compiler's bindings, which replace the guesses from syntax wherever they are current.

use super::{Definition, Graph, Type};
use crate::facts::Kind;
use crate::index::{Bindings, Bound, Code, File, Symbol, identity};

impl<'s> Graph<'s> {
    /// A file's bindings, unless an edit has outdated them.
    pub fn bindings(&self, file: &'s File) -> Option<&'s Bindings> {
        let stored = self.index.bindings.get(&file.path)?;
        let address = std::ptr::from_ref(file) as usize;
        let known = self.current_bindings.lock().get(&address).copied();
        let is_current = known.unwrap_or_else(|| {
            let is_current = self.index.binding_key(file) == Some(stored.key);
            self.current_bindings.lock().insert(address, is_current);
            is_current
        });
        is_current.then_some(stored)
    }

    pub fn bound(&self, code: Code<'s>) -> Option<&'s Bound> {
        self.bindings(code.file).filter(|_| code.is_name() || code.kind() == Kind::New)?.at(code.node().at)
    }

    pub(super) fn bound_symbol(&self, bound: &Bound) -> Option<Symbol<'s>> {
        let (path, wanted) = bound.declared.as_ref()?;
        let found = self
            .index
            .symbols
            .in_file(&bound.name.to_lowercase(), self.index.file(path)?)
            .find(|symbol| identity(*symbol) == *wanted)?;
        Some(self.first_part(found))
    }

    /// The type arguments of a generic name, inferred ones too.
    pub fn bound_arguments(&self, name: Code<'s>) -> Vec<Type<'s>> {
        self.bindings(name.file)
            .zip(self.bound(name))
            .map(|(all, bound)| self.arguments_of(all, bound))
            .unwrap_or_default()
    }

    pub(super) fn bound_type(&self, all: &'s Bindings, bound: &'s Bound) -> Type<'s> {
        let definition = match (self.bound_symbol(bound), bound.name.as_str()) {
            (Some(symbol), _) => Definition::Source(symbol),
            (None, "") => Definition::Unknown,
            (None, "[]") => Definition::Array,
            (None, name) => name.strip_prefix('`').map_or(Definition::External(name), Definition::Parameter),
        };
        Type { definition, arguments: self.arguments_of(all, bound) }
    }

    fn arguments_of(&self, all: &'s Bindings, bound: &'s Bound) -> Vec<Type<'s>> {
        bound
            .arguments
            .iter()
            .map(|&at| all.targets.get(at as usize).map_or(Type::UNKNOWN, |argument| self.bound_type(all, argument)))
            .collect()
    }

    /// The uses that do not spell a symbol's name: `new()`, operators, indexers and aliases.
    pub(super) fn unspelled_uses(&self, symbol: Symbol<'s>, file: &'s File) -> Vec<Code<'s>> {
        let is_it = |bound: &Bound| bound.name == symbol.name() && self.bound_symbol(bound) == Some(symbol);
        let mentions = self
            .index
            .bindings
            .get(&file.path)
            .is_some_and(|stored| stored.targets.iter().any(|bound| bound.name == symbol.name()));
        let Some(all) = mentions.then(|| self.bindings(file)).flatten() else { return Vec::new() };
        let offsets = all
            .uses
            .iter()
            .filter(|(_, target)| all.targets.get(*target as usize).is_some_and(is_it))
            .map(|(at, _)| *at);
        let is_spelled =
            |at: &u32| file.text().as_str().get(*at as usize..).is_some_and(|rest| rest.starts_with(symbol.name()));
        offsets
            .filter(|at| !is_spelled(at))
            .filter_map(|at| file.code().filter(|code| code.node().at <= at).max_by_key(|code| code.node().at))
            .collect()
    }
}
