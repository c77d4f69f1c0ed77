//! `wiring`: each application's services, handlers and routes, and its faults.

mod diagram;

use std::fmt::{self, Display};

use serde::Serialize;

use super::resolution::Target;
use super::{Answer, Asker, Page, count, route, service};
use crate::graph::Type;
use crate::wiring::{Container, Fault, Registration, Role, WiredGraph, consumers, faults, select};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Drawing {
    Text,
    Mermaid,
    Dot,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    faults: Vec<Fault>,
    links: Vec<Link>,
    left_out: usize,
    #[serde(skip)]
    fault_count: usize,
    #[serde(skip)]
    drawing: Drawing,
}

#[derive(PartialEq, Serialize)]
struct Link {
    /// `service`, `request` or `route`.
    kind: &'static str,
    subject: String,
    #[serde(flatten)]
    target: Target,
}

/// A drawing or a program gets every link; text is cut like any list.
pub fn overview(graph: &WiredGraph, asker: &Asker, drawing: Drawing, limit: Option<u32>) -> Overview {
    let containers = graph.wiring().containers_for(graph, &asker.folder);
    let mut links: Vec<_> = containers.iter().flat_map(|container| links_of(graph, container)).collect();
    for handling in graph.wiring().handlings(graph).iter().filter(|handling| handling.role == Role::Handler) {
        let registers = |container: &&&Container| {
            container.is_live() && container.registrations.iter().any(|each| each.class() == Some(handling.class))
        };
        let mut applications: Vec<_> =
            containers.iter().filter(registers).map(|container| container.name.clone()).collect();
        applications.extend(
            (applications.is_empty() && fuse_files::paths::is_within(&handling.class.file.path, &asker.folder))
                .then(String::new),
        );
        links.extend(applications.into_iter().map(|application| Link {
            kind: "request",
            subject: handling.message().short_name(),
            target: Target { application, ..Target::of(handling.class) },
        }));
    }
    links.sort_by(|a, b| a.target.application.cmp(&b.target.application));
    let mut page = Page::new(asker, limit.or((drawing != Drawing::Text || asker.wants_json).then_some(0)), usize::MAX);
    let faults =
        if asker.folder.is_empty() { graph.wiring().faults(graph).to_vec() } else { faults(graph, &containers) };
    Overview {
        fault_count: faults.len(),
        faults: page.take(faults, |row| row),
        links: page.take(links, |row| row),
        left_out: page.left_out,
        drawing,
    }
}

fn links_of<'s>(graph: &WiredGraph<'s>, container: &Container<'s>) -> Vec<Link> {
    let mut services: Vec<&Type> = Vec::new();
    for Registration { service, .. } in container.registrations.iter().filter(|_| container.is_live()) {
        services.extend((!services.contains(&service)).then_some(service));
    }
    let mut links = Vec::new();
    for wanted in services {
        // Who consumes a service matters only when it has several registrations.
        let is_contested = container.registrations.of(wanted).count() > 1;
        let winners =
            select(container, wanted, &if is_contested { consumers(graph, wanted) } else { Vec::new() }).winners;
        let own = winners.iter().filter(|(winner, _)| winner.service == *wanted);
        links.extend(own.map(|(winner, selection)| Link {
            kind: "service",
            subject: wanted.short_name(),
            target: service::target_of(graph, container, winner, *selection),
        }));
    }
    for endpoint in container.endpoints.iter().filter(|_| container.serves_routes()) {
        links.push(Link {
            kind: "route",
            subject: endpoint.route(),
            target: Target { route: None, ..route::target_of(graph, container, endpoint, endpoint.handler) },
        });
    }
    links
}

impl Display for Link {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{} -> {}",
            self.subject,
            Target { application: String::new(), registration: None, ..self.target.clone() }
        )
    }
}

impl Overview {
    fn by_application(&self) -> impl Iterator<Item = (&str, &[Link])> {
        let groups = self.links.chunk_by(|a, b| a.target.application == b.target.application);
        groups.map(|links| {
            (Some(&*links[0].target.application).filter(|name| !name.is_empty()).unwrap_or("no application"), links)
        })
    }
}

impl Answer for Overview {
    fn text(&self, asker: &Asker) -> String {
        if self.drawing != Drawing::Text {
            return self.diagram().join("\n");
        }
        let mut lines = vec![count(self.fault_count, "fault")];
        lines.extend(self.faults.iter().map(ToString::to_string));
        for (application, links) in self.by_application() {
            lines.push(format!("{application}:"));
            lines.extend(links.iter().map(|link| format!(" {link}")));
        }
        lines.extend(asker.more(self.left_out));
        lines.join("\n")
    }

    fn comment_marker(&self) -> &'static str {
        match self.drawing {
            Drawing::Text => "",
            Drawing::Mermaid => "%% ",
            Drawing::Dot => "// ",
        }
    }
}
