//! `map`: a workspace's projects, and the types that the rest builds on most.

use std::fmt::{self, Display};

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::answer::{Asker, Renderable, count};
use super::page::Page;
use crate::facts::Modifier;
use crate::index::Location;
use crate::wiring::WiredGraph;

const DEFAULT_ROWS: usize = 200;
/// In a map of everything, routes must leave room for the types.
const ROUTES_AMONG_ALL: usize = 15;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    All,
    Symbols,
    Routes,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Map {
    projects: Vec<ProjectRow>,
    routes: Vec<RouteRow>,
    symbols: Vec<SymbolRow>,
    left_out: usize,
}

#[derive(Serialize)]
struct ProjectRow {
    name: String,
    path: String,
    kind: &'static str,
    files: usize,
    references: Vec<String>,
}

#[derive(Serialize)]
struct SymbolRow {
    name: String,
    kind: &'static str,
    #[serde(flatten)]
    at: Location,
}

#[derive(Serialize)]
struct RouteRow {
    route: String,
    name: String,
    application: String,
    #[serde(flatten)]
    at: Location,
}

pub fn map(graph: &WiredGraph, asker: &Asker, detail: Detail, max_rows: Option<u32>) -> Map {
    let index = graph.index;
    let folder = &asker.folder;
    let mut page = Page::new(asker, max_rows, DEFAULT_ROWS);
    let all = &index.projects.all;
    let mut sizes = vec![0; all.len()];
    let mut mentions: FxHashMap<&str, usize> = FxHashMap::default();
    for file in index.files.values().filter(|file| file.is_csharp()) {
        file.projects.iter().for_each(|&id| sizes[id] += 1);
        let typed = file.facts().strings.iter().filter(|name| name.starts_with(char::is_uppercase));
        typed.for_each(|name| *mentions.entry(name).or_default() += 1);
    }

    let mut shown: Vec<_> = (0..all.len()).filter(|&id| detail == Detail::All && all[id].touches(folder)).collect();
    shown.sort_by_key(|&id| (all[id].is_test, !all[id].is_executable));
    let projects = page.take(shown, |id| ProjectRow {
        name: all[id].name.clone(),
        path: all[id].path.to_string(),
        kind: if all[id].is_test {
            "tests"
        } else if all[id].is_executable {
            "application"
        } else {
            "library"
        },
        files: sizes[id],
        references: all[id].references.iter().map(|&other| all[other].name.clone()).collect(),
    });

    let containers = if detail == Detail::Symbols { Vec::new() } else { graph.wiring().containers_for(graph, folder) };
    let mut endpoints: Vec<_> = containers
        .iter()
        .filter(|container| container.serves_routes())
        .flat_map(|container| container.endpoints.iter().map(move |endpoint| (container, endpoint)))
        .collect();
    if detail == Detail::All && max_rows.is_none() {
        page.left_out += endpoints.drain(endpoints.len().min(ROUTES_AMONG_ALL)..).count();
    }
    let routes = page.take(endpoints, |(container, endpoint)| {
        let target = super::route::target_of(graph, container, endpoint, endpoint.handler);
        RouteRow { route: endpoint.route(), name: target.name, application: target.application, at: target.at }
    });

    let files = if detail == Detail::Routes { Vec::new() } else { index.files_within(folder).collect() };
    let declared = files.into_iter().flat_map(|file| file.symbols());
    let mut types: Vec<_> = declared
        .filter(|symbol| {
            symbol.parent().is_none()
                && symbol.kind().is_type()
                && !symbol.is(Modifier::Implicit)
                && graph.first_part(*symbol) == *symbol
        })
        .collect();
    // A name that members share, such as `Name`, says little about the type that has it too.
    let weight = |name: &str| {
        mentions
            .get(name)
            .map_or(0, |files| files * 100 / index.symbols.get(&name.to_lowercase()).count().max(1).isqrt())
    };
    types.sort_by_cached_key(|symbol| (graph.is_test(*symbol), std::cmp::Reverse(weight(symbol.name()))));
    let symbols = page.take(types, |symbol| SymbolRow {
        name: symbol.qualified_name(),
        kind: symbol.kind().word(),
        at: symbol.into(),
    });
    Map { projects, routes, symbols, left_out: page.left_out }
}

impl Display for ProjectRow {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}, {}", self.path, self.kind, count(self.files, "file"))?;
        if self.references.is_empty() { Ok(()) } else { write!(out, " -> {}", self.references.join(", ")) }
    }
}

impl Display for RouteRow {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {} {}", self.route, self.name, self.at)
    }
}

impl Display for SymbolRow {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {} {}", self.at, self.kind, self.name)
    }
}

impl Renderable for Map {
    fn text(&self, asker: &Asker) -> String {
        let mut lines = Vec::new();
        let mut section = |title: &str, rows: Vec<String>| {
            lines.extend((!rows.is_empty()).then(|| format!("{title}:\n{}", rows.join("\n"))))
        };
        section("projects", self.projects.iter().map(ToString::to_string).collect());
        section("routes", self.routes.iter().map(ToString::to_string).collect());
        section("types, most used first", self.symbols.iter().map(ToString::to_string).collect());
        if self.left_out > 0 {
            lines.push(format!(
                "{} more; name a subfolder, or {} shows all",
                self.left_out,
                asker.hint("--max-rows 0", "maxRows=0")
            ));
        }
        if lines.is_empty() { "nothing to show here".to_owned() } else { lines.join("\n") }
    }
}
