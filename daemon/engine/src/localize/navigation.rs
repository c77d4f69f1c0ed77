//! Where to look next, when the words of a task do not settle it.

use std::fmt::{self, Display};

use fuse_files::paths::folder_of;
use serde::Serialize;

use super::ranking::Ranking;
use super::task::{Task, looks_like_code};
use crate::index::terms::{split_words, stem};
use crate::search::SymbolQuery;
use crate::wiring::WiredGraph;

const MOST_ROWS: usize = 3;
const WEIGHED_FILES: usize = 30;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Navigation {
    areas: Vec<String>,
    entry_points: Vec<String>,
    routes: Vec<String>,
    symbols: Vec<String>,
}

impl Navigation {
    pub fn of(graph: &WiredGraph, task: &Task, ranking: Option<&Ranking>) -> Self {
        let ranked = ranking.iter().flat_map(|ranking| &ranking.files).take(WEIGHED_FILES);
        let mut areas = Vec::<(&str, f32)>::new();
        for (position, folder) in ranked.clone().map(|each| folder_of(&each.file.path)).enumerate() {
            let at = areas.iter().position(|(known, _)| *known == folder).unwrap_or(areas.len());
            if at == areas.len() {
                areas.push((folder, 0.0));
            }
            areas[at].1 += 1.0 / (position + 3) as f32;
        }
        let projects = || graph.index.projects.all.iter().filter(|project| !project.is_test);
        if areas.is_empty() {
            areas = projects()
                .map(|project| (project.folder(), graph.index.files_within(project.folder()).count() as f32))
                .collect();
        }
        areas.sort_by(|a, b| b.1.total_cmp(&a.1));

        let is_said =
            |template: &str| split_words(template).any(|word| task.terms.iter().any(|(term, _)| *term == stem(word)));
        let best: Vec<_> = ranked.take(WEIGHED_FILES / 3).map(|each| &each.file.path).collect();
        let near = |endpoint: &&crate::wiring::Endpoint| {
            best.is_empty() || (best.contains(&&endpoint.site.code.file.path) && is_said(&endpoint.template))
        };
        let unknown = task.names.iter().filter(|name| {
            looks_like_code(name)
                && !name.contains(['.', '/'])
                && graph.index.symbols.get(&name.to_lowercase()).next().is_none()
        });
        Self {
            areas: areas
                .iter()
                .take(MOST_ROWS)
                .map(|(folder, _)| if folder.is_empty() { "." } else { folder }.to_owned())
                .collect(),
            entry_points: projects()
                .filter(|project| project.is_executable)
                .take(MOST_ROWS)
                .map(|project| project.name.clone())
                .collect(),
            routes: graph
                .wiring()
                .endpoints()
                .filter(near)
                .take(MOST_ROWS)
                .map(crate::wiring::Endpoint::route)
                .collect(),
            symbols: unknown
                .take(2)
                .flat_map(|name| SymbolQuery::parse(name).suggestions(graph, false))
                .take(MOST_ROWS)
                .collect(),
        }
    }
}

impl Display for Navigation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = [
            ("areas", &self.areas),
            ("entry points", &self.entry_points),
            ("routes", &self.routes),
            ("nearest symbols", &self.symbols),
        ];
        rows.iter()
            .filter(|(_, items)| !items.is_empty())
            .try_for_each(|(label, items)| write!(out, "\n{label}: {}", items.join(", ")))
    }
}
