//! The members that a task is most likely about: few enough to read whole, with one test to copy.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ranking::{Ranked, Ranking, beliefs};
use super::task::Task;
use crate::facts::{Modifier, SymbolKind};
use crate::index::terms::{split_words, stem};
use crate::index::{File, Symbol};
use crate::wiring::WiredGraph;

const LEADING_FILES: usize = 8;
/// Flatter than the ranking's own beliefs, since a member's words tell as much as its file's.
const FLATTENING: f32 = 0.4;
/// About 3,000 tokens.
const SOURCE_BYTES: usize = 14_000;
const TEST_BYTES: usize = 2_500;
/// A file up to this size is shown whole.
pub const TINY_FILE_BYTES: usize = 3_000;
/// A member with less than this share of the best one's score is left out.
const LEAST_SCORE: f32 = 0.2;
const NAMED_SCORE: f32 = 1.2;
const FOLLOWED_MEMBERS: usize = 3;
const MOST_HOPS: usize = 4;
/// A member with more callees or callers than this says less of each.
const FEW_ENDS: usize = 4;

type Scores<'s> = FxHashMap<Symbol<'s>, f32>;

/// The best first, and the test last.
pub fn of<'s>(graph: &WiredGraph<'s>, task: &Task, ranking: &Ranking<'s>) -> Vec<Symbol<'s>> {
    let is_about_tests = task.terms.iter().any(|(term, _)| &**term == "test");
    let is_source = |file: &File| is_about_tests || !graph.index.projects.is_test(file);
    let (sources, tests): (Vec<&Ranked>, Vec<_>) =
        ranking.files.iter().filter(|each| has_members(each.file)).partition(|each| is_source(each.file));
    let leading = beliefs(sources.iter().take(LEADING_FILES).map(|each| (each.file, each.score * FLATTENING)));
    let fits: Vec<_> = leading
        .iter()
        .flat_map(|&(file, belief)| members_in(file).map(move |member| (member, belief)))
        .map(|(member, belief)| (member, belief, fit(member, &ranking.rarities)))
        .collect();
    let best_fit = fits.iter().map(|(.., fit)| *fit).fold(f32::EPSILON, f32::max);
    let best = fits.iter().map(|(_, belief, fit)| belief * fit).fold(f32::EPSILON, f32::max);
    let is_named = |member: Symbol| {
        let is_pinned =
            |(file, line): &(&File, u32)| file.path == member.file.path && file.symbol_on_line(*line) == Some(member);
        let is_spelled = |name: &&str| name.rsplit('.').next() == Some(member.name()) && has_several_words(name);
        ranking.pinned.iter().any(is_pinned) || (has_body(member) && task.names.iter().any(is_spelled))
    };
    let mut scores: Scores = fits
        .iter()
        .map(|&(member, belief, fit)| (member, if is_named(member) { NAMED_SCORE } else { belief * fit / best }))
        .collect();
    let share = |member| (fit(member, &ranking.rarities) / best_fit).min(1.0);
    follow_calls(
        graph,
        task,
        &mut scores,
        |member| if is_source(member.file) { 0.6 + 0.4 * share(member) } else { 0.0 },
    );

    let mut chosen = fitting(ranked(&scores));
    let examples = tests.iter().take(1).flat_map(|test| members_in(test.file));
    let examples = examples.filter(|each| each.kind() == SymbolKind::Method && size_of(*each) <= TEST_BYTES);
    chosen.extend(examples.max_by(|a, b| fit(*a, &ranking.rarities).total_cmp(&fit(*b, &ranking.rarities))));
    chosen
}

fn has_members(file: &File) -> bool {
    let traits = file.traits();
    !file.facts().declarations.is_empty() && file.markup.is_none() && !traits.is_generated && !traits.is_migration
}

fn members_in(file: &File) -> impl Iterator<Item = Symbol<'_>> {
    file.symbols().filter(|symbol| is_member(*symbol))
}

/// An enum is read as one, and so are top-level statements.
fn is_member(symbol: Symbol) -> bool {
    if symbol.kind().is_type() {
        return symbol.kind() == SymbolKind::Enum || symbol.is(Modifier::Implicit);
    }
    !symbol.is(Modifier::Implicit) && symbol.parent().is_none_or(|outer| outer.kind().is_type() && !is_member(outer))
}

fn has_body(member: Symbol) -> bool {
    !member.is(Modifier::Abstract) && member.nearest_type().is_none_or(|outer| outer.kind() != SymbolKind::Interface)
}

fn has_several_words(name: &str) -> bool {
    split_words(name).nth(1).is_some()
}

fn size_of(member: Symbol) -> usize {
    member.declaration().span.len()
}

/// How much of the task it has. Its name counts twice, and length, which brings words by chance, counts against it.
fn fit(member: Symbol, rarities: &[(Rc<str>, f32)]) -> f32 {
    let weight_in = |text: &str| {
        let words: FxHashSet<_> = split_words(text).map(stem).collect();
        rarities.iter().filter(|(term, _)| words.contains(term)).map(|(_, rarity)| rarity).sum::<f32>()
    };
    let span = &member.declaration().span;
    let text = member.file.text().as_str().get(span.start as usize..span.end as usize).unwrap_or_default();
    (weight_in(member.name()) + weight_in(text)) / (1.0 + text.len() as f32 / 2_000.0).sqrt()
}

fn ranked<'s>(scores: &Scores<'s>) -> impl Iterator<Item = Symbol<'s>> {
    let likely = scores.iter().filter(|(_, score)| **score >= LEAST_SCORE);
    likely.sorted_by(|a, b| b.1.total_cmp(a.1).then(a.0.cmp(b.0))).map(|(member, _)| *member)
}

/// The fault is often in a helper of the member that the task describes. A question also wants to know who calls.
fn follow_calls<'s>(graph: &WiredGraph<'s>, task: &Task, scores: &mut Scores<'s>, weight: impl Fn(Symbol<'s>) -> f32) {
    let mut frontier: Vec<_> = ranked(scores).take(FOLLOWED_MEMBERS).collect();
    for hop in 0..MOST_HOPS {
        for from in std::mem::take(&mut frontier) {
            let mut ends: Vec<_> = graph.uses(from).map(|(_, used)| used).collect();
            ends.extend(if has_body(from) { Vec::new() } else { graph.overrides_of(from) });
            if task.is_question && hop == 0 {
                ends.extend(graph.references(from).iter().filter_map(|at| at.owner()));
            }
            let is_code = |end: &Symbol| end.kind() == SymbolKind::Method && is_member(*end) && has_members(end.file);
            let ends: Vec<_> = ends.into_iter().filter(|end| is_code(end) && weight(*end) > 0.0).unique().collect();
            let passed = scores[&from] * 0.9 * (FEW_ENDS as f32 / ends.len() as f32).sqrt().min(1.0);
            for end in ends {
                let score = passed * weight(end);
                let known = scores.entry(end).or_default();
                *known = known.max(score);
                frontier.extend((score >= LEAST_SCORE && !frontier.contains(&end)).then_some(end));
            }
        }
    }
}

fn fitting<'s>(best_first: impl Iterator<Item = Symbol<'s>>) -> Vec<Symbol<'s>> {
    let mut room = SOURCE_BYTES;
    let mut chosen = Vec::<Symbol>::new();
    for member in best_first {
        let cost = match member.file.text().as_str().len() {
            whole if whole > TINY_FILE_BYTES => size_of(member),
            _ if chosen.iter().any(|known| known.file.path == member.file.path) => 0,
            whole => whole,
        };
        if let Some(left) = room.checked_sub(cost) {
            room = left;
            chosen.push(member);
        }
    }
    chosen
}
