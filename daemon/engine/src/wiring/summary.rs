//! The live registrations and routes in words, so that two states of the files can be compared.

use std::collections::BTreeMap;

use super::Container;
use crate::graph::Type;
use crate::index::Location;

/// By kind and description.
pub type Summary = BTreeMap<(&'static str, String), Location>;

pub fn of(containers: &[Container]) -> Summary {
    let mut found = Summary::new();
    for container in containers {
        for each in container.registrations.iter().filter(|_| container.is_live()) {
            let made = each.provider.implementation().filter(|made| **made != each.service).map(Type::short_name);
            let name = format!(
                "{}{} ({})",
                each.service.short_name(),
                made.map(|made| format!(" → {made}")).unwrap_or_default(),
                each.lifetime.word()
            );
            found.insert(("registration", name), each.site.code.into());
        }
        for endpoint in container.endpoints.iter().filter(|_| container.serves_routes()) {
            let at = endpoint
                .handler
                .location()
                .map_or_else(|| endpoint.site.code.into(), |(path, line)| Location { path: path.to_owned(), line });
            found.insert(("route", format!("{} → {}", endpoint.route(), endpoint.handler.name())), at);
        }
    }
    found
}
