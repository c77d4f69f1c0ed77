//! A container's registrations, in order and by their service.

use std::hash::BuildHasher;
use std::ops::Deref;
use std::sync::OnceLock;

use rustc_hash::FxBuildHasher;

use super::registration::Registration;
use crate::graph::Type;

#[derive(Default)]
pub struct Registrations<'s> {
    all: Vec<Registration<'s>>,
    /// Sorted: the hash of each service's definition, with its position.
    by_service: OnceLock<Vec<(u64, usize)>>,
}

impl<'s> Registrations<'s> {
    pub fn push(&mut self, registration: Registration<'s>) {
        self.all.push(registration);
        self.by_service.take();
    }

    /// Those whose service has the definition of a type, whatever its arguments, in order.
    pub fn of(&self, service: &Type<'s>) -> impl Iterator<Item = &Registration<'s>> {
        let key_of = |service: &Type| FxBuildHasher.hash_one(service.definition);
        let rows = self.by_service.get_or_init(|| {
            let mut rows: Vec<_> = self.all.iter().map(|each| key_of(&each.service)).zip(0..).collect();
            rows.sort_unstable();
            rows
        });
        let key = key_of(service);
        let matching =
            rows[rows.partition_point(|(known, _)| *known < key)..].iter().take_while(move |row| row.0 == key);
        matching.map(|(_, position)| &self.all[*position]).filter(|each| each.service.has_definition_of(service))
    }
}

impl<'s> Deref for Registrations<'s> {
    type Target = [Registration<'s>];

    fn deref(&self) -> &Self::Target {
        &self.all
    }
}

impl<'s> FromIterator<Registration<'s>> for Registrations<'s> {
    fn from_iter<I: IntoIterator<Item = Registration<'s>>>(all: I) -> Self {
        Self { all: all.into_iter().collect(), by_service: OnceLock::new() }
    }
}
