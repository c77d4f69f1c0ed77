//! A handle to one node of a file's code.

use std::hash::{Hash, Hasher};

use super::{File, Symbol};
use crate::facts::{Kind, Node};

/// What stands in for a child that is not there, as in half-typed code.
const ABSENT: Node = Node { kind: Kind::Other, name: 0, at: 0, size: 1, up: 0 };

#[derive(Clone, Copy)]
pub struct Code<'s> {
    pub file: &'s File,
    pub index: u32,
}

impl<'s> Code<'s> {
    pub fn node(self) -> &'s Node {
        self.file.facts().nodes.get(self.index as usize).unwrap_or(&ABSENT)
    }

    pub fn kind(self) -> Kind {
        self.node().kind
    }

    pub fn name(self) -> &'s str {
        self.file.facts().strings.get(self.node().name)
    }

    pub fn is_name(self) -> bool {
        matches!(self.kind(), Kind::Name | Kind::Member)
    }

    /// For a call, the line of the called name, which tells the links of a chain apart.
    pub fn line(self) -> u32 {
        let anchor = if self.kind() == Kind::Call && self.child(0).is_name() { self.child(0) } else { self };
        self.file.text().line_at(anchor.node().at)
    }

    pub fn parent(self) -> Option<Self> {
        (self.node().up != 0).then(|| Self { index: self.index - self.node().up, ..self })
    }

    /// Each node around this one, from the nearest.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |code| code.parent())
    }

    pub fn root(self) -> Self {
        self.ancestors().last().unwrap_or(self)
    }

    /// The declaration that this code belongs to; none in a using directive.
    pub fn owner(self) -> Option<Symbol<'s>> {
        let root = self.root().node();
        (root.kind == Kind::Declaration).then_some(Symbol { file: self.file, index: root.name })
    }

    pub fn contains(self, other: Self) -> bool {
        (self.index..self.end()).contains(&other.index)
    }

    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        let within = move |index: u32| (index < self.end()).then_some(Self { index, ..self });
        std::iter::successors(within(self.index.saturating_add(1)), move |child| within(child.end()))
    }

    pub fn child(self, position: usize) -> Self {
        self.children().nth(position).unwrap_or(Self { index: u32::MAX, ..self })
    }

    pub fn all(self, kind: Kind) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(move |child| child.kind() == kind)
    }

    /// Itself and everything inside it, in source order.
    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Self> {
        (self.index..self.end()).map(move |index| Self { index, ..self })
    }

    /// What stands before the dot of a member access.
    pub fn receiver(self) -> Option<Self> {
        (self.kind() == Kind::Member).then(|| self.child(0))
    }

    pub fn type_arguments(self) -> impl Iterator<Item = Self> + Clone {
        let skipped = match self.kind() {
            Kind::Name => 0,
            Kind::Member => 1,
            _ => usize::MAX,
        };
        self.children().skip(skipped)
    }

    /// The arguments of a call, construction, index or attribute.
    pub fn arguments(self) -> impl Iterator<Item = Self> + Clone {
        self.children().skip(1).filter(|argument| argument.kind() != Kind::Initializer)
    }

    /// An argument's value, whether or not it is passed by name.
    pub fn value(self) -> Self {
        if self.kind() == Kind::Named { self.child(0) } else { self }
    }

    /// The call in which this name is the callee.
    pub fn as_callee(self) -> Option<Self> {
        self.parent().filter(|parent| parent.kind() == Kind::Call && self.node().up == 1)
    }

    /// The attributes of a declaration or parameter that have this name, with or without the suffix.
    pub fn attributes(self, name: &str) -> impl Iterator<Item = Self> {
        self.all(Kind::Attribute).filter(move |attribute| attribute.attribute_name() == name)
    }

    pub fn attribute_name(self) -> &'s str {
        let name = self.child(0).name();
        name.strip_suffix("Attribute").unwrap_or(name)
    }

    /// A chain of plain names as `A.B.C`.
    pub fn dotted(self) -> Option<String> {
        match self.kind() {
            Kind::Name => Some(self.name().to_owned()),
            Kind::Member => Some(format!("{}.{}", self.child(0).dotted()?, self.name())),
            _ => None,
        }
    }

    /// A type as written, without qualifiers and nullability.
    pub fn written_type(self) -> String {
        let list = |types: &mut dyn Iterator<Item = Self>| types.map(Self::written_type).collect::<Vec<_>>().join(", ");
        match self.kind() {
            Kind::ArrayType => format!("{}[]", self.child(0).written_type()),
            Kind::Other if self.node().size == 1 => String::new(),
            Kind::Other => format!("({})", list(&mut self.children())),
            _ if self.type_arguments().next().is_none() => self.name().to_owned(),
            _ => format!("{}<{}>", self.name(), list(&mut self.type_arguments())),
        }
    }

    fn end(self) -> u32 {
        self.index.saturating_add(self.node().size)
    }
}

impl PartialEq for Code<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.file, other.file) && self.index == other.index
    }
}

impl Eq for Code<'_> {}

impl Hash for Code<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (std::ptr::from_ref(self.file), self.index).hash(state);
    }
}
