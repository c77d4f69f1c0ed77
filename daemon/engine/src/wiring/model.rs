//! What start-up code does to a container, in the order that it does it.

use serde::Serialize;

pub use super::endpoint::{Endpoint, Handler};
use super::registrations::Registrations;
use crate::graph::Type;
use crate::index::{Code, Symbol};
use crate::projects::ProjectId;

/// One service container. An executable may build several.
pub struct Container<'s> {
    /// Its project's name, and for all but the main one also the method that builds it.
    pub name: String,
    pub project: Option<ProjectId>,
    pub liveness: Liveness,
    /// The member that builds it, or that holds the code which nothing reaches.
    pub origin: Symbol<'s>,
    pub registrations: Registrations<'s>,
    /// Calls that register services which could not be read, such as a loop over an assembly's types.
    pub opaque: Vec<Site<'s>>,
    /// Types that were handed to a package's method, which may register them.
    pub handed_over: Vec<(Type<'s>, Site<'s>)>,
    /// Calls of packages that no rule knows, and that may register types unasked.
    pub foreign_calls: Vec<Code<'s>>,
    pub endpoints: Vec<Endpoint<'s>>,
    /// Calls by which packages map routes of their own.
    pub foreign_routes: Vec<Code<'s>>,
    /// This workspace's middleware classes, outermost first.
    pub middleware: Vec<Symbol<'s>>,
    pub settings: Vec<Setting<'s>>,
    /// How many calls have mapped its controllers, which is the order of the latest conventional route.
    pub controller_mappings: i32,
    pub transforms_tokens: bool,
    /// Some route group has an API version, a host or the like, so two groups may share a route.
    pub has_discriminated_groups: bool,
}

impl<'s> Container<'s> {
    pub fn new(name: String, project: Option<ProjectId>, liveness: Liveness, origin: Symbol<'s>) -> Self {
        Self {
            name,
            project,
            liveness,
            origin,
            registrations: Registrations::default(),
            opaque: Vec::new(),
            handed_over: Vec::new(),
            foreign_calls: Vec::new(),
            endpoints: Vec::new(),
            foreign_routes: Vec::new(),
            middleware: Vec::new(),
            settings: Vec::new(),
            controller_mappings: 0,
            transforms_tokens: false,
            has_discriminated_groups: false,
        }
    }

    /// Endpoint classes are commonly mapped by reflection, so routes count even where the call was not seen.
    pub fn serves_routes(&self) -> bool {
        self.liveness <= Liveness::Unfollowed
    }

    /// Whether answers count it as something that runs.
    pub fn is_live(&self) -> bool {
        self.liveness <= Liveness::Library
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Liveness {
    Application,
    /// In a library that no application of this workspace references.
    Library,
    /// An application references it, and something may call it in a way that cannot be followed.
    Unfollowed,
    NeverCalled,
    TestOnly,
}

impl Liveness {
    pub fn word(self) -> &'static str {
        match self {
            Self::Application => "application",
            Self::Library => "library",
            Self::Unfollowed => "unreached",
            Self::NeverCalled => "never-called",
            Self::TestOnly => "test-only",
        }
    }
}

/// A configuration section that is bound to a type, or a key that is read.
pub struct Setting<'s> {
    /// With `:` between its parts; empty for the root.
    pub section: String,
    pub bound: Option<Type<'s>>,
    pub site: Site<'s>,
}

/// A call, and what must hold for it to run.
#[derive(Clone)]
pub struct Site<'s> {
    /// For a call inside a generic helper, the call of the helper that names the types.
    pub code: Code<'s>,
    pub conditions: Vec<Condition>,
}

impl Site<'_> {
    pub fn condition(&self) -> Option<String> {
        let mut texts: Vec<_> = self.conditions.iter().map(|condition| condition.text.as_str()).collect();
        texts.dedup();
        (!texts.is_empty()).then(|| texts.join(" and "))
    }
}

/// One arm of a choice.
#[derive(Clone, PartialEq)]
pub struct Condition {
    pub text: String,
    /// Shared by the arms of one choice.
    pub choice: u64,
    pub arm: u32,
    /// How many arms the choice has, written or not.
    pub arms: u32,
    /// It is an `#if` branch that no target compiles.
    pub is_off: bool,
}

impl Condition {
    pub fn new(text: String, choice: u64, arm: u32, arms: u32) -> Self {
        Self { text, choice, arm, arms, is_off: false }
    }
}

#[derive(Clone)]
pub struct Registration<'s> {
    pub action: Action,
    pub service: Type<'s>,
    pub key: Option<String>,
    pub provider: Provider<'s>,
    pub lifetime: Lifetime,
    pub site: Site<'s>,
    /// Found by scanning an assembly rather than written out.
    pub is_scanned: bool,
}

impl<'s> Registration<'s> {
    /// The class that serves it, if this workspace declares that.
    pub fn class(&self) -> Option<Symbol<'s>> {
        self.provider.implementation()?.symbol()
    }

    pub fn is_removal(&self) -> bool {
        self.action == Action::RemoveAll
    }

    pub fn is_decorator(&self) -> bool {
        matches!(self.action, Action::Decorate | Action::DecorateLast)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Add,
    /// Adds after every other registration, as Autofac's container does.
    AddLast,
    TryAdd,
    TryAddEnumerable,
    /// Removes the first registration, then adds.
    Replace,
    RemoveAll,
    Decorate,
    /// Wraps what is registered later too, as Autofac does.
    DecorateLast,
}

#[derive(Clone, PartialEq)]
pub enum Provider<'s> {
    /// The container calls this type's constructor.
    Constructor(Type<'s>),
    /// A factory or an instance of this type.
    Made(Type<'s>),
    /// A factory that returns another service.
    Forward(Type<'s>),
    Unknown,
}

impl<'s> Provider<'s> {
    pub fn implementation(&self) -> Option<&Type<'s>> {
        match self {
            Self::Constructor(of) | Self::Made(of) => Some(of),
            Self::Forward(_) | Self::Unknown => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Lifetime {
    Singleton,
    Scoped,
    Transient,
    Unknown,
}

impl Lifetime {
    /// The lifetime that a method or enumeration member has in its name.
    pub fn named_in(name: &str) -> Option<Self> {
        [("Singleton", Self::Singleton), ("Scoped", Self::Scoped), ("Transient", Self::Transient)]
            .into_iter()
            .find_map(|(word, lifetime)| name.contains(word).then_some(lifetime))
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Singleton => "singleton",
            Self::Scoped => "scoped",
            Self::Transient => "transient",
            Self::Unknown => "unknown lifetime",
        }
    }
}
