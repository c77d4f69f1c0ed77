//! What a task names outright, resolved through the graph.

use fuse_files::paths::file_name_of;

use super::signals::{Signal, Values};
use super::task::{Task, looks_like_code};
use crate::index::File;
use crate::query::{Asker, ResolveKind, resolve};
use crate::search::{SymbolQuery, prefer_types};
use crate::wiring::WiredGraph;

const MOST_MENTIONING_FILES: usize = 80;

/// Gives the line that each pinned file was named at.
pub fn score<'s>(graph: &WiredGraph<'s>, asker: &Asker, task: &Task, values: &mut [Values]) -> Vec<(&'s File, u32)> {
    let corpus = graph.corpus();
    let mut raise = |file: &File, signal: Signal, value: f32| {
        corpus
            .find(&file.path)
            .into_iter()
            .for_each(|document| values[document][signal as usize] = values[document][signal as usize].max(value));
    };
    let mut pinned = Vec::new();
    for (position, name) in task.names.iter().enumerate() {
        let files = named_files(graph, name);
        // The first frames of a stack trace matter most.
        files.iter().for_each(|file| raise(file, Signal::Pinned, (1.0 - position as f32 / 60.0) / files.len() as f32));
        if !files.is_empty() || name.contains(['/', '\\']) {
            continue;
        }
        let whole =
            Some(SymbolQuery::parse(name).resolve(graph, "")).filter(|found| !found.is_empty() && name.contains('.'));
        pinned.extend(whole.iter().flatten().map(|symbol| (symbol.file, symbol.line())));
        let certainty = |part: &str| if looks_like_code(part) || name.contains('.') { 1.0 } else { 0.4 };
        let parts = whole.map(|found| vec![(name.rsplit('.').next().unwrap_or(name), found)]).unwrap_or_else(|| {
            name.split('.')
                .filter(|part| part.len() > 2)
                .map(|part| (part, graph.index.symbols.get(&part.to_lowercase()).collect()))
                .collect()
        });
        for (part, mut found) in parts {
            prefer_types(&mut found);
            found.dedup_by_key(|symbol| &symbol.file.path);
            for symbol in found.iter().take(MOST_MENTIONING_FILES) {
                raise(
                    symbol.file,
                    if symbol.kind().is_type() { Signal::NamedType } else { Signal::NamedMember },
                    certainty(part) / (found.len() as f32).sqrt(),
                );
            }
            let mentioning = if looks_like_code(part) { graph.index.files_holding(part) } else { Vec::new() };
            if mentioning.len() <= MOST_MENTIONING_FILES {
                for file in &mentioning {
                    raise(file, Signal::MentionsName, (mentioning.len() as f32).powf(-0.3));
                }
            }
        }
    }
    let wired = task
        .routes
        .iter()
        .map(|route| (ResolveKind::Route, &**route))
        .chain(task.sections.iter().map(|section| (ResolveKind::Config, *section)));
    for resolution in wired.filter_map(|(kind, subject)| resolve(graph, asker, kind, subject, Some(0)).ok()) {
        let targets: Vec<_> =
            resolution.target_locations().filter_map(|at| Some((graph.index.file(&at.path)?, at.line))).collect();
        let files = targets.chunk_by(|a, b| a.0.path == b.0.path).count();
        targets.iter().for_each(|(file, _)| raise(file, Signal::Pinned, 1.0 / files as f32));
        pinned.extend(targets);
    }
    pinned
}

/// The files whose path has the longest end in common with a name, which may be from another machine.
fn named_files<'s>(graph: &WiredGraph<'s>, name: &str) -> Vec<&'s File> {
    let path = name.replace('\\', "/");
    let mut files = if file_name_of(&path).contains('.') {
        graph.index.catalogue.files_named_like(file_name_of(&path))
    } else {
        Vec::new()
    };
    let shared = |file: &File| {
        file.path
            .rsplit('/')
            .zip(path.rsplit('/'))
            .take_while(|(ours, theirs)| ours.eq_ignore_ascii_case(theirs))
            .count()
    };
    let longest = files.iter().map(|file| shared(file)).max().unwrap_or(0).max(1);
    files.retain(|file| shared(file) == longest);
    files
}
