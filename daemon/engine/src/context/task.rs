//! Turns the files of a task into the first candidates.

use itertools::Itertools;

use super::candidate::{Candidate, Role};
use crate::index::Symbol;
use crate::localize::{self, Grade, Localization, TINY_FILE_BYTES};
use crate::wiring::WiredGraph;

const MOST_SEEDS: usize = 3;
/// Once the graph has found this many parts of a feature, the files that only have its words are just named.
const LEAST_PARTS: usize = 6;
const SMALL_FILE_BYTES: usize = 6_000;
/// What a seed merely uses is then only named, and leaves the room to the rest of the slice.
const SEED_OF_A_FEATURE: f32 = 0.45;
/// All its neighbours are then only named: the calls that matter have been followed.
const SEED_OF_MEMBERS: f32 = 0.33;

/// The likeliest files are seeds; the others come as their neighbours would.
pub fn candidates<'s>(graph: &WiredGraph<'s>, found: &Localization) -> Vec<Candidate<'s>> {
    let is_mapped = found.candidates.iter().filter(|each| each.part.is_some()).count() >= LEAST_PARTS;
    let mut chosen = if is_mapped { Vec::new() } else { of_members(graph, found) };
    let has_members = !chosen.is_empty();
    let best = found.candidates.first().map_or(1.0, |first| first.score);
    // One test is enough to copy.
    let first_test = found.candidates.iter().position(|each| each.part == Some("test"));
    for (rank, each) in found.candidates.iter().enumerate() {
        let Some(file) = graph.index.file(&each.path) else { continue };
        if chosen.iter().any(|known| known.file.path == file.path) {
            continue;
        }
        let is_small = file.text().as_str().len() <= SMALL_FILE_BYTES;
        let is_code = !file.facts().declarations.is_empty();
        // Only code can be cut down to a budget.
        let is_readable = (is_small || is_code) && !file.traits().is_generated;
        let is_leading = rank < MOST_SEEDS && each.score * 4.0 >= best && found.grade != Grade::Insufficient;
        let is_seed = is_leading && is_readable && !(has_members && is_code && file.markup.is_none());
        let declarations = if is_small { &[][..] } else { &each.declarations };
        let (role, score) = match each.part {
            _ if is_seed => (Role::Seed, seed_score(found)),
            _ if !is_readable => (Role::Related, 0.25),
            Some(part) if part != "test" || first_test == Some(rank) => (Role::Related, 1.0 - 0.005 * rank as f32),
            _ if is_mapped || (has_members && !found.is_feature) => (Role::Related, 0.299 - 0.0001 * rank as f32),
            _ => (Role::Related, 0.8 - 0.02 * rank as f32),
        };
        let symbols = declarations.iter().map(|&index| Symbol { file, index }).collect();
        chosen.push(Candidate { symbols, role, score, provenance: vec![reason(rank, each)], ..Candidate::whole(file) });
    }
    chosen
}

/// The files of the task's members, to be shown verbatim.
fn of_members<'s>(graph: &WiredGraph<'s>, found: &Localization) -> Vec<Candidate<'s>> {
    let files = found.members.iter().map(|(path, _)| path).unique().filter_map(|path| graph.index.file(path));
    let candidates = files.enumerate().map(|(place, file)| {
        let own = found.members.iter().filter(|(path, _)| *path == file.path);
        let own = own.map(|&(_, index)| Symbol { file, index }).collect_vec();
        let (size, chosen) =
            (file.text().as_str().len(), own.iter().map(|it| it.declaration().span.len()).sum::<usize>());
        let is_whole = size <= TINY_FILE_BYTES || chosen * 4 >= size * 3;
        let ranked = found.candidates.iter().find_position(|each| *each.path == *file.path);
        let is_seed = place < MOST_SEEDS;
        Candidate {
            symbols: if is_whole { Vec::new() } else { own },
            role: if is_seed { Role::Seed } else { Role::Related },
            score: if is_seed { seed_score(found) } else { 0.95 - 0.001 * place as f32 },
            provenance: vec![ranked.map_or_else(|| "task".to_owned(), |(rank, each)| reason(rank, each))],
            ..Candidate::whole(file)
        }
    });
    candidates.collect()
}

fn seed_score(found: &Localization) -> f32 {
    if found.is_feature { SEED_OF_A_FEATURE } else { SEED_OF_MEMBERS }
}

fn reason(rank: usize, found: &localize::Candidate) -> String {
    found.part.map_or_else(|| format!("task, rank {}", rank + 1), |part| format!("task, {part}"))
}
