//! The faults that one state of the files has and an earlier one has not.

use rustc_hash::FxHashSet;

use super::faults::Fault;
use super::frameworks::unmigrated;
use crate::graph::Graph;
use crate::index::{File, Index, have_same_surface};

/// Code that mentions none of these, and that start-up did not pass through, does not configure a container.
const CONFIGURING_NAMES: [&str; 7] = [
    "Services",
    "ServiceCollection",
    "IServiceCollection",
    "ContainerBuilder",
    "IEndpointRouteBuilder",
    "WebApplication",
    "RouteGroupBuilder",
];

/// Whether the files are part of an application, or beneath a model snapshot.
pub fn may_have_faults<'p>(index: &Index, mut paths: impl Iterator<Item = &'p str>) -> bool {
    let projects = &index.projects;
    let storing: Vec<_> =
        index.derived.get("ModelSnapshot").flat_map(|snapshot| snapshot.file.projects.iter().copied()).collect();
    let is_wired = |id: &usize| storing.contains(id) || (projects.all[*id].is_executable && !projects.all[*id].is_test);
    let builds_container = || !index.uses_of_any(&CONFIGURING_NAMES).as_slice().is_empty();
    paths.any(|path| {
        projects
            .owners_of(path)
            .iter()
            .any(|&owner| (0..projects.all.len()).filter(is_wired).any(|id| projects.all[id].sees(owner)))
    }) && (!storing.is_empty() || builds_container())
}

pub fn introduced_faults(before: &Graph, after: &Graph, changed: &[&str]) -> Vec<Fault> {
    let files = || changed.iter().map(|path| (before.index.file(path), after.index.file(path)));
    let mut found: Vec<_> = files().filter_map(|(old, new)| Some(unmigrated(after, old, new?))).flatten().collect();
    if may_rewire(before, after.index, changed) {
        let now = after.wiring().faults(after);
        let earlier = if now.is_empty() { &[] } else { before.wiring().faults(before) };
        let known: FxHashSet<_> = earlier.iter().map(|fault| &fault.message).collect();
        found.extend(now.iter().filter(|fault| !known.contains(&fault.message)).cloned());
    }
    found
}

/// Whether the wiring can differ in another state of some files.
pub fn may_rewire(graph: &Graph, other: &Index, changed: &[&str]) -> bool {
    let mut files = changed.iter().map(|path| (graph.index.file(path), other.file(path)));
    files.any(|(ours, theirs)| {
        !have_same_surface(ours, theirs) || [ours, theirs].into_iter().flatten().any(|file| is_wiring(graph, file))
    })
}

fn is_wiring(graph: &Graph, file: &File) -> bool {
    CONFIGURING_NAMES.iter().any(|name| file.uses_of(name).next().is_some())
        || graph.wiring().containers.iter().any(|container| {
            let registering = container.registrations.iter().map(|each| &*each.site.code.file.path);
            let serving = container.endpoints.iter().filter_map(|each| each.handler.path());
            registering.chain(serving).chain([&*container.origin.file.path]).any(|path| *path == *file.path)
        })
}
