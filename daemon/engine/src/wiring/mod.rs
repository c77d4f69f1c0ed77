//! What each application wires together, found by following its start-up code without running it.

mod applications;
mod consumers;
mod discovery;
pub mod edges;
mod endpoint;
mod faults;
mod frameworks;
mod injection;
mod introduced;
mod messages;
mod model;
mod registrations;
mod remapping;
mod routes;
mod selection;
mod settings_files;
mod startup;
mod summary;
mod trace;
pub mod unfollowed;
mod urls;
mod versions;
mod wired;

use std::sync::OnceLock;

pub use consumers::{consumers, razor_consumers};
pub use discovery::reflective_requests;
use edges::Link;
pub use endpoint::{Endpoint, Handler};
pub use faults::{Fault, faults};
pub use frameworks::{is_modelled, is_public};
pub use introduced::{introduced_faults, may_have_faults, may_rewire};
pub use messages::{Handling, Role, is_send, senders, senders_with_tests};
pub use model::{Container, Lifetime, Liveness, Registration};
pub use routes::{RouteQuery, Template};
pub use selection::{Selection, select};
pub use settings_files::{SettingsFiles, normalized, read as settings_files};
pub use summary::Summary;
pub use trace::Traces;
pub use wired::WiredGraph;

use crate::graph::Graph;

pub struct Wiring<'s> {
    /// Each application's main container comes before its others; code that no application reaches comes last.
    pub containers: Vec<Container<'s>>,
    handlings: OnceLock<Vec<Handling<'s>>>,
    links: OnceLock<Vec<Link<'s>>>,
    faults: OnceLock<Vec<Fault>>,
    summary: OnceLock<Summary>,
}

impl<'s> Wiring<'s> {
    fn new(containers: Vec<Container<'s>>) -> Self {
        Self {
            containers,
            handlings: OnceLock::new(),
            links: OnceLock::new(),
            faults: OnceLock::new(),
            summary: OnceLock::new(),
        }
    }

    pub fn handlings(&self, graph: &Graph<'s>) -> &[Handling<'s>] {
        self.handlings.get_or_init(|| messages::all_handlings(graph))
    }

    /// Those of every application.
    pub fn faults(&self, graph: &WiredGraph<'s>) -> &[Fault] {
        self.faults.get_or_init(|| faults(graph, &self.containers_for(graph, "")))
    }

    /// Those that are served.
    pub fn endpoints(&self) -> impl Iterator<Item = &Endpoint<'s>> {
        self.containers.iter().filter(|container| container.serves_routes()).flat_map(|container| &container.endpoints)
    }

    pub fn summary(&self) -> &Summary {
        self.summary.get_or_init(|| summary::of(&self.containers))
    }

    pub(crate) fn links(&self, graph: &Graph<'s>) -> &[Link<'s>] {
        self.links.get_or_init(|| frameworks::links(graph))
    }

    /// The containers that a folder speaks for: those of the applications in or around it, else of those that use its
    /// code.
    pub fn containers_for(&self, graph: &Graph<'s>, folder: &str) -> Vec<&Container<'s>> {
        let projects = &graph.index.projects.all;
        let touches = |id: usize| projects[id].touches(folder);
        let keeping = |keeps: &dyn Fn(usize) -> bool| -> Vec<_> {
            self.containers.iter().filter(|container| container.project.is_none_or(keeps)).collect()
        };
        let own = keeping(&touches);
        if own.iter().any(|container| container.liveness == Liveness::Application) {
            return own;
        }
        keeping(&|id| (0..projects.len()).any(|used| projects[id].sees(used) && touches(used)))
    }
}
