//! `wiring`: each application's services, handlers and routes, and its faults.

use std::fmt::{self, Display};

use serde::Serialize;

use super::resolution::Target;
use super::{Answer, Asker, Page, count, route, service};
use crate::graph::{Graph, Type};
use crate::wiring::{Container, Fault, Registration, Role, consumers, faults, select};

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
pub fn overview(graph: &Graph, asker: &Asker, drawing: Drawing, limit: Option<u32>) -> Overview {
    let containers = graph.wiring().containers_for(graph, &asker.folder);
    let mut links: Vec<_> = containers.iter().flat_map(|container| links_of(graph, container)).collect();
    for handling in graph.wiring().handlings(graph).iter().filter(|handling| handling.role == Role::Handler) {
        let registers = |container: &&&Container| {
            container.is_live()
                && container
                    .registrations
                    .iter()
                    .any(|each| each.provider.implementation().and_then(Type::symbol) == Some(handling.class))
        };
        let mut applications: Vec<_> =
            containers.iter().filter(registers).map(|container| container.name.clone()).collect();
        applications.extend(
            (applications.is_empty() && crate::index::is_within(&handling.class.file.path, &asker.folder))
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
    let faults = page.take(
        if asker.folder.is_empty() { graph.wiring().faults(graph).to_vec() } else { faults(graph, &containers) },
        |row| row,
    );
    Overview { faults, links: page.take(links, |row| row), left_out: page.left_out, drawing }
}

fn links_of<'s>(graph: &Graph<'s>, container: &Container<'s>) -> Vec<Link> {
    let mut services: Vec<&Type> = Vec::new();
    for Registration { service, .. } in container.registrations.iter().filter(|_| container.is_live()) {
        services.extend((!services.contains(&service)).then_some(service));
    }
    let mut links = Vec::new();
    for wanted in services {
        // Who consumes a service matters only when it has several registrations.
        let is_contested =
            container.registrations.iter().filter(|each| each.service.has_definition_of(wanted)).count() > 1;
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

impl Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{} {}: {}", self.path, self.line, self.kind.word(), self.message)
    }
}

impl Overview {
    fn by_application(&self) -> impl Iterator<Item = (&str, &[Link])> {
        let groups = self.links.chunk_by(|a, b| a.target.application == b.target.application);
        groups.map(|links| {
            (Some(&*links[0].target.application).filter(|name| !name.is_empty()).unwrap_or("no application"), links)
        })
    }

    fn diagram(&self) -> Vec<String> {
        let is_dot = self.drawing == Drawing::Dot;
        let quoted = |text: &str| match is_dot {
            true => format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace(['\r', '\n'], " ")),
            false => format!(
                "[\"{}\"]",
                text.chars()
                    .map(|c| if "\"<>#&`\r\n".contains(c) { format!("#{};", c as u32) } else { c.to_string() })
                    .collect::<String>()
            ),
        };
        let mut lines =
            vec![if is_dot { "digraph wiring {\n  rankdir=LR; node [shape=box];" } else { "flowchart LR" }.to_owned()];
        for (group, (application, links)) in self.by_application().enumerate() {
            lines.push(if is_dot {
                format!("  subgraph cluster_{group} {{\n    label={};", quoted(application))
            } else {
                format!("  subgraph a{group}{}", quoted(application))
            });
            let mut names: Vec<&str> = Vec::new();
            for link in links {
                let [from, to] = [&link.subject, &link.target.name].map(|name| {
                    let number = names.iter().position(|known| known == name).unwrap_or_else(|| {
                        names.push(name);
                        lines.push(if is_dot {
                            format!("    n{group}_{} [label={}];", names.len() - 1, quoted(name))
                        } else {
                            format!("    n{group}_{}{}", names.len() - 1, quoted(name))
                        });
                        names.len() - 1
                    });
                    format!("n{group}_{number}")
                });
                let label = link.target.lifetime.map_or(link.kind, |lifetime| lifetime.word());
                lines.push(if is_dot {
                    format!("    {from} -> {to} [label=\"{label}\"];")
                } else {
                    format!("    {from} -->|{label}| {to}")
                });
            }
            lines.push(if is_dot { "  }" } else { "  end" }.to_owned());
        }
        lines.extend(is_dot.then(|| "}".to_owned()));
        lines.extend(
            self.faults
                .iter()
                .map(|fault| format!("{}{}", self.comment_marker(), fault.to_string().replace(['\r', '\n'], " "))),
        );
        lines
    }
}

impl Answer for Overview {
    fn text(&self, asker: &Asker) -> String {
        if self.drawing != Drawing::Text {
            return self.diagram().join("\n");
        }
        let mut lines = vec![count(self.faults.len(), "fault")];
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
