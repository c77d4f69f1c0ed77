//! `context`: the source of some seeds and outlines of their neighbours, within a budget of real tokens.

mod excerpt;
mod neighbours;
mod render;
mod seeds;

use excerpt::Tier;
use neighbours::{Candidate, Role};
pub use render::Format;
use render::{Document, Entry, Named};
use serde::Serialize;

use crate::graph::Graph;
use crate::query::{Asker, QueryError, ResolveKind};

pub const MAX_DEPTH: u32 = 6;
pub const MAX_SEEDS: usize = 200;
const DEFAULT_DEPTH: u32 = 2;
/// MCP clients cut longer answers.
const TOOL_CALL_TOKENS: u32 = 20_000;
const MAX_NAMED: usize = 15;

#[derive(Default)]
pub struct Request {
    pub seeds: Vec<String>,
    /// Relative to the workspace's root.
    pub files: Vec<String>,
    pub services: Vec<String>,
    /// Requests, routes and configuration sections.
    pub wired: Vec<(ResolveKind, String)>,
    pub depth: Option<u32>,
    /// 0 means no limit.
    pub max_tokens: Option<u32>,
    pub format: Format,
    pub plan_only: bool,
}

/// The finished answer. It is rendered here, because its size counts the envelope and the index's `state` too.
pub fn context(
    graph: &Graph,
    asker: &Asker,
    request: &Request,
    state: &(impl Serialize + std::fmt::Display),
) -> Result<String, QueryError> {
    let depth = request.depth.unwrap_or(DEFAULT_DEPTH);
    if depth > MAX_DEPTH {
        return Err(QueryError::TooLarge(format!("the depth may be at most {MAX_DEPTH}")));
    }
    let budget = match request.max_tokens.unwrap_or(if asker.is_tool_call { TOOL_CALL_TOKENS } else { 0 }) {
        0 => usize::MAX,
        tokens => tokens as usize,
    };
    let (seeds, notes) = seeds::find(graph, asker, request)?;
    let candidates = neighbours::expand(graph, &asker.folder, seeds, depth);
    let format = if asker.wants_json { Format::Json } else { request.format };
    let mut document = Document::new(format, request.plan_only, state, notes);
    pack(&mut document, &candidates, budget);
    Ok(document.finish())
}

fn pack(document: &mut Document, candidates: &[Candidate], budget: usize) {
    let (seeds, others) = candidates.split_at(candidates.partition_point(|candidate| candidate.role == Role::Seed));
    document.entries = seeds.iter().map(|seed| Entry::of(seed, seed.natural_tier())).collect();
    // Seeds are always kept; the largest give up detail first.
    while document.tokens() > budget {
        let largest = (0..seeds.len())
            .filter(|&at| {
                document.entries[at].tier != Tier::Skeleton && !seeds[at].file.facts().declarations.is_empty()
            })
            .max_by_key(|&at| document.entries[at].tokens);
        match largest {
            Some(at) => document.entries[at] = Entry::of(&seeds[at], Tier::Skeleton),
            None => return document.notes.push(format!("the seeds alone exceed the budget of {budget} tokens")),
        }
    }

    let mut spent = document.tokens();
    for candidate in others {
        let entry = Some(candidate)
            .filter(|candidate| candidate.is_worth_source())
            .map(|candidate| Entry::of(candidate, candidate.natural_tier()));
        match entry.map(|entry| (document.cost_of(&entry), entry)) {
            Some((cost, entry)) if spent + cost <= budget => {
                spent += cost;
                document.entries.push(entry);
            }
            _ if document.related.len() < MAX_NAMED => document.related.push(Named::of(candidate)),
            _ => {}
        }
    }
    while budget != usize::MAX
        && document.tokens() > budget
        && (document.related.pop().is_some()
            || (document.entries.len() > seeds.len() && document.entries.pop().is_some()))
    {}
}
