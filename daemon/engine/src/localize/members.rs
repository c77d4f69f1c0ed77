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
use crate::wiring::edges::is_test_method;

const LEADING_FILES: usize = 10;
/// Flatter than the ranking's own beliefs, since a member's words tell as much as its file's.
const FLATTENING: f32 = 0.3;
/// About 3,000 tokens.
const SOURCE_BYTES: usize = 14_000;
/// A feature needs room for the outlines of its many files.
const FEATURE_SOURCE_BYTES: usize = 7_000;
const TEST_BYTES: usize = 2_500;
/// A file up to this size is shown whole.
pub const TINY_FILE_BYTES: usize = 3_000;
/// A member with less than this share of the best one's score is left out.
const LEAST_SCORE: f32 = 0.15;
/// The share of the best fit that a method has for its file's sake alone.
const FIT_OF_ANY_METHOD: f32 = 0.25;
const NAMED_SCORE: f32 = 1.2;
const MOST_OVERLOADS: usize = 3;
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
    let least_fit =
        |member: Symbol| if member.kind() == SymbolKind::Method { FIT_OF_ANY_METHOD * best_fit } else { 0.0 };
    let scored: Vec<_> =
        fits.iter().map(|&(member, belief, fit)| (member, belief * (fit + least_fit(member)))).collect();
    let best = scored.iter().map(|(_, score)| *score).fold(f32::EPSILON, f32::max);
    let is_named = |member: Symbol| {
        let is_pinned =
            |(file, line): &(&File, u32)| file.path == member.file.path && file.symbol_on_line(*line) == Some(member);
        let is_spelled = |name: &&str| name.rsplit('.').next() == Some(member.name()) && has_several_words(name);
        ranking.pinned.iter().any(is_pinned) || (has_body(member) && task.names.iter().any(is_spelled))
    };
    let mut scores: Scores = scored
        .iter()
        .map(|&(member, score)| (member, if is_named(member) { NAMED_SCORE } else { score / best }))
        .collect();
    let share = |member| (fit(member, &ranking.rarities) / best_fit).min(1.0);
    follow_calls(graph, &mut scores, |member| if is_source(member.file) { 0.6 + 0.4 * share(member) } else { 0.0 });
    if task.is_question {
        add_callers(graph, &mut scores, is_source);
    }

    let mut chosen = fitting(ranked(&scores), if task.is_feature { FEATURE_SOURCE_BYTES } else { SOURCE_BYTES });
    let is_example = |each: &Symbol| is_test_method(*each) && size_of(*each) <= TEST_BYTES;
    let with_example = tests.iter().find(|test| test.file.symbols().any(|each| is_example(&each)));
    let examples = with_example.into_iter().flat_map(|test| test.file.symbols()).filter(is_example);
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

/// The fault is often in a helper of the member that the task describes.
fn follow_calls<'s>(graph: &WiredGraph<'s>, scores: &mut Scores<'s>, weight: impl Fn(Symbol<'s>) -> f32) {
    let mut frontier: Vec<_> = ranked(scores).take(FOLLOWED_MEMBERS).collect();
    for _ in 0..MOST_HOPS {
        for from in std::mem::take(&mut frontier) {
            let mut ends: Vec<_> = graph.uses(from).map(|(_, used)| used).collect();
            ends.extend(if has_body(from) { Vec::new() } else { graph.overrides_of(from) });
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

/// Whoever asks where something happens also wants to know when.
fn add_callers<'s>(graph: &WiredGraph<'s>, scores: &mut Scores<'s>, is_source: impl Fn(&File) -> bool) {
    for called in ranked(scores).take(FOLLOWED_MEMBERS).collect_vec() {
        let owners = graph.references(called).iter().filter_map(|at| at.owner()).unique().collect_vec();
        let callers = owners.into_iter().filter(|it| is_member(*it) && has_members(it.file) && is_source(it.file));
        let (callers, score) = (callers.collect_vec(), scores[&called]);
        for caller in callers.iter().filter(|_| callers.len() <= FEW_ENDS) {
            let known = scores.entry(*caller).or_default();
            *known = known.max(score * 0.95);
        }
    }
}

fn fitting<'s>(best_first: impl Iterator<Item = Symbol<'s>>, mut room: usize) -> Vec<Symbol<'s>> {
    let mut chosen = Vec::<Symbol>::new();
    for member in best_first {
        // Most overloads only call the longest.
        let is_overload = |known: &&Symbol| known.file.path == member.file.path && known.name() == member.name();
        if chosen.iter().filter(is_overload).filter(|known| size_of(**known) * 3 > size_of(member) * 2).count()
            >= MOST_OVERLOADS
        {
            continue;
        }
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
