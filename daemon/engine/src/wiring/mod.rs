//! What each application wires together, found by following its start-up code without running it.

mod applications;
mod consumers;
mod discovery;
mod frameworks;
mod model;
mod selection;
mod startup;

pub use consumers::consumers;
pub use discovery::reflective_requests;
pub use model::{Container, Lifetime, Reach, Registration};
pub use selection::{Selection, select};

use crate::graph::Graph;

pub struct Wiring<'s> {
    /// Each application's main container comes before its others; code that no application reaches comes last.
    pub containers: Vec<Container<'s>>,
}

impl<'s> Wiring<'s> {
    pub fn follow(graph: &Graph<'s>) -> Self {
        Self { containers: applications::containers(graph) }
    }

    /// The containers that a folder speaks for: those of the applications in or around it, else of those that use its code.
    pub fn containers_for(&self, graph: &Graph<'s>, folder: &str) -> Vec<&Container<'s>> {
        let projects = &graph.index.projects.all;
        let touches = |id: usize| projects[id].touches(folder);
        let keeping = |keeps: &dyn Fn(usize) -> bool| -> Vec<_> {
            self.containers.iter().filter(|container| container.project.is_none_or(keeps)).collect()
        };
        let own = keeping(&touches);
        if own.iter().any(|container| container.reach == Reach::Application) {
            return own;
        }
        keeping(&|id| (0..projects.len()).any(|used| projects[id].sees(used) && touches(used)))
    }
}
