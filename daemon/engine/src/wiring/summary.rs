//! The live registrations and routes in words, so that two states of the files can be compared.

use std::collections::BTreeMap;

use super::model::{Container, Liveness};
use crate::graph::Type;
use crate::index::Location;

/// By kind, description and application.
pub type Summary = BTreeMap<(&'static str, String, String), Location>;

pub fn of(containers: &[Container]) -> Summary {
    let mut found = Summary::new();
    for container in containers {
        // What no application reaches moves between containers without a change in meaning.
        let application =
            if container.liveness == Liveness::Application { container.name.clone() } else { String::new() };
        for each in container.live_registrations() {
            let made = each.provider.implementation().filter(|made| **made != each.service).map(Type::short_name);
            let name = format!(
                "{}{} ({}{})",
                each.service.short_name(),
                made.map(|made| format!(" → {made}")).unwrap_or_default(),
                each.lifetime.word(),
                each.key.as_ref().map(|key| format!(", key {key}")).unwrap_or_default(),
            );
            found.insert(("registration", name, application.clone()), each.site.code.into());
        }
        for endpoint in container.served_endpoints() {
            let at = endpoint
                .handler
                .location()
                .map_or_else(|| endpoint.site.code.into(), |(path, line)| Location { path: path.to_owned(), line });
            found.insert(
                ("route", format!("{} → {}", endpoint.route(), endpoint.handler.name()), application.clone()),
                at,
            );
        }
    }
    found
}
