//! A type with its arguments.

use crate::index::{Code, Symbol};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Definition<'s> {
    /// Declared in the workspace; for a partial type, its first part.
    Source(Symbol<'s>),
    /// Declared elsewhere, and known by its written name, so that rules work without the package.
    External(&'s str),
    Parameter(&'s str),
    Array,
    Unknown,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Type<'s> {
    pub definition: Definition<'s>,
    pub arguments: Vec<Type<'s>>,
}

/// Types by the name of the type parameter that they stand for.
pub type Substitution<'s> = Vec<(&'s str, Type<'s>)>;

impl<'s> Type<'s> {
    pub const UNKNOWN: Self = Self { definition: Definition::Unknown, arguments: Vec::new() };

    pub fn external(name: &'s str) -> Self {
        Self { definition: Definition::External(name), arguments: Vec::new() }
    }

    /// A declared type, with its own type parameters as arguments.
    pub fn declared(symbol: Symbol<'s>) -> Self {
        let parameter = |code: Code<'s>| Self { definition: Definition::Parameter(code.name()), arguments: Vec::new() };
        Self { definition: Definition::Source(symbol), arguments: symbol.type_parameters().map(parameter).collect() }
    }

    pub fn symbol(&self) -> Option<Symbol<'s>> {
        match self.definition {
            Definition::Source(symbol) => Some(symbol),
            _ => None,
        }
    }

    pub fn name(&self) -> &'s str {
        match self.definition {
            Definition::Source(symbol) => symbol.name(),
            Definition::External(name) | Definition::Parameter(name) => name,
            Definition::Array | Definition::Unknown => "",
        }
    }

    /// Whether it names a particular type, whatever its arguments.
    pub fn is_known(&self) -> bool {
        !matches!(self.definition, Definition::Unknown | Definition::Parameter(_))
    }

    /// Whether some argument is left open, as in `typeof(IRepository<>)`.
    pub fn is_open(&self) -> bool {
        self.arguments.iter().any(|argument| !argument.is_known() || argument.is_open())
    }

    pub fn argument(&self, position: usize) -> Self {
        self.arguments.get(position).cloned().unwrap_or(Self::UNKNOWN)
    }

    /// Whether both have one definition, whatever their arguments.
    pub fn has_definition_of(&self, other: &Self) -> bool {
        self.definition == other.definition && self.arguments.len() == other.arguments.len()
    }

    /// Whether the two can be the same type, with open arguments matching anything.
    pub fn may_equal(&self, other: &Self) -> bool {
        !self.is_known()
            || !other.is_known()
            || (self.has_definition_of(other)
                && self.arguments.iter().zip(&other.arguments).all(|(a, b)| a.may_equal(b)))
    }

    /// The element type of an array or a well-known collection.
    pub fn element(&self) -> Option<Self> {
        const COLLECTIONS: [&str; 10] = [
            "IEnumerable",
            "IReadOnlyList",
            "IReadOnlyCollection",
            "IList",
            "ICollection",
            "List",
            "HashSet",
            "IQueryable",
            "DbSet",
            "IAsyncEnumerable",
        ];
        let is_collection =
            self.definition == Definition::Array || (self.symbol().is_none() && COLLECTIONS.contains(&self.name()));
        if is_collection { self.arguments.first().cloned() } else { None }
    }

    /// What its definition's type parameters stand for.
    pub fn substitution(&self) -> Substitution<'s> {
        let names = self.symbol().into_iter().flat_map(Symbol::type_parameters).map(Code::name);
        names.zip(self.arguments.iter().cloned()).collect()
    }

    pub fn substitute(&self, substitution: &[(&'s str, Self)]) -> Self {
        if let Definition::Parameter(name) = self.definition
            && let Some((_, actual)) = substitution.iter().rfind(|(parameter, _)| *parameter == name)
        {
            return actual.clone();
        }
        Self {
            definition: self.definition,
            arguments: self.arguments.iter().map(|each| each.substitute(substitution)).collect(),
        }
    }

    /// Reads off what the type parameters in this type stand for in `actual`.
    pub fn infer(&self, actual: &Self, into: &mut Substitution<'s>) {
        match self.definition {
            Definition::Parameter(name) if actual.is_known() && into.iter().all(|(known, _)| *known != name) => {
                into.push((name, actual.clone()))
            }
            _ if self.has_definition_of(actual) => {
                self.arguments.iter().zip(&actual.arguments).for_each(|(a, b)| a.infer(b, into))
            }
            _ => {}
        }
    }

    /// The number of types that it is made of.
    pub fn size(&self) -> usize {
        1 + self.arguments.iter().map(Self::size).sum::<usize>()
    }

    pub fn short_name(&self) -> String {
        self.spelled(self.name().to_owned())
    }

    /// Qualified as far as it is known; its arguments stay short.
    pub fn qualified_name(&self) -> String {
        let Some(symbol) = self.symbol() else { return self.short_name() };
        let around = symbol.parent().map_or_else(|| symbol.namespace().to_owned(), Symbol::qualified_name);
        self.spelled(format!("{around}.{}", symbol.name()).trim_start_matches('.').to_owned())
    }

    fn spelled(&self, name: String) -> String {
        let mut parameters = self.symbol().into_iter().flat_map(Symbol::type_parameters);
        let spell = |argument: &Self| match (parameters.next(), argument.definition) {
            (parameter, Definition::Unknown) => parameter.map_or("", Code::name).to_owned(),
            _ => argument.short_name(),
        };
        let arguments: Vec<_> = self.arguments.iter().map(spell).collect();
        match self.definition {
            Definition::Array => format!("{}[]", arguments.concat()),
            _ if arguments.is_empty() => name,
            _ => format!("{name}<{}>", arguments.join(", ")),
        }
    }
}
