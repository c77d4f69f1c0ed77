//! Points containers at the present versions of edited files, which have the declarations that matter in other places.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::model::{Container, Endpoint, Handler, Provider, Registration, Setting, Site};
use crate::graph::{Definition, Type};
use crate::index::{Code, File, Symbol};

/// By a declaration's index in the earlier version of a file, its index now.
pub type Places = Arc<[Option<u32>]>;

/// Each edited file, by the address of its earlier version.
pub struct Remapper<'s>(FxHashMap<*const File, (&'s File, Places)>);

impl<'s> Remapper<'s> {
    pub fn new(edited: impl Iterator<Item = (&'s File, &'s File, Places)>) -> Self {
        Self(edited.map(|(old, new, places)| (std::ptr::from_ref(old), (new, places))).collect())
    }

    pub fn container(&self, old: &Container<'s>) -> Container<'s> {
        let setting = |each: &Setting<'s>| Setting {
            section: each.section.clone(),
            bound: each.bound.as_ref().map(|bound| self.of_type(bound)),
            site: self.site(&each.site),
        };
        Container {
            name: old.name.clone(),
            origin: self.symbol(old.origin),
            registrations: old.registrations.iter().map(|each| self.registration(each)).collect(),
            opaque: old.opaque.iter().map(|site| self.site(site)).collect(),
            handed_over: old.handed_over.iter().map(|(of, site)| (self.of_type(of), self.site(site))).collect(),
            endpoints: old.endpoints.iter().map(|each| self.endpoint(each)).collect(),
            foreign_calls: old.foreign_calls.iter().map(|call| self.code(*call)).collect(),
            foreign_routes: old.foreign_routes.iter().map(|call| self.code(*call)).collect(),
            middleware: old.middleware.iter().map(|class| self.symbol(*class)).collect(),
            settings: old.settings.iter().map(setting).collect(),
            ..*old
        }
    }

    fn registration(&self, old: &Registration<'s>) -> Registration<'s> {
        let provider = match &old.provider {
            Provider::Constructor(of) => Provider::Constructor(self.of_type(of)),
            Provider::Made(of) => Provider::Made(self.of_type(of)),
            Provider::Forward(of) => Provider::Forward(self.of_type(of)),
            Provider::Unknown => Provider::Unknown,
        };
        Registration {
            service: self.of_type(&old.service),
            key: old.key.clone(),
            provider,
            site: self.site(&old.site),
            ..*old
        }
    }

    fn endpoint(&self, old: &Endpoint<'s>) -> Endpoint<'s> {
        let handler = match old.handler {
            Handler::Member(member) => Handler::Member(self.symbol(member)),
            Handler::Action(class, method) => Handler::Action(self.symbol(class), self.symbol(method)),
            Handler::Lambda(lambda) => Handler::Lambda(self.code(lambda)),
            unedited @ (Handler::Page(..) | Handler::Package(_)) => unedited,
        };
        Endpoint { handler, site: self.site(&old.site), ..old.clone() }
    }

    fn site(&self, old: &Site<'s>) -> Site<'s> {
        Site { code: self.code(old.code), conditions: old.conditions.clone() }
    }

    fn of_type(&self, old: &Type<'s>) -> Type<'s> {
        let definition = old.symbol().map_or(old.definition, |symbol| Definition::Source(self.symbol(symbol)));
        Type { definition, arguments: old.arguments.iter().map(|argument| self.of_type(argument)).collect() }
    }

    fn symbol(&self, old: Symbol<'s>) -> Symbol<'s> {
        let carried = || {
            let (file, places) = self.0.get(&std::ptr::from_ref(old.file))?;
            Some(Symbol { file, index: (*places.get(old.index as usize)?)? })
        };
        carried().unwrap_or(old)
    }

    fn code(&self, old: Code<'s>) -> Code<'s> {
        let carried = || {
            let file = self.0.get(&std::ptr::from_ref(old.file))?.0;
            let owner = old.owner()?;
            let root = old.root();
            let (_, reading) = owner.readings().zip(self.symbol(owner).readings()).find(|(each, _)| *each == root)?;
            Some(Code { file, index: reading.index + (old.index - root.index) })
        };
        carried().unwrap_or(old)
    }
}
