//! From the best files so far to those that belong with them.

use std::collections::BTreeMap;
use std::rc::Rc;

use fuse_files::paths::{folder_of, is_within};

use super::lexical::{add_terms, rarity};
use super::signals::{Signal, Values};
use super::task::Task;
use crate::history::History;
use crate::index::terms::{Field, base_name_of, split_words, stem, terms_of};
use crate::index::{Document, File};
use crate::wiring::WiredGraph;

const FEEDBACK_TERMS: usize = 6;
const MOST_FEEDBACK_CANDIDATES: usize = 16;
/// A type that more files use than this is no clue to any of them.
const HUB_FILES: usize = 40;
const TWIN_SUFFIXES: [&str; 9] = ["Tests", "Test", "Specs", "Spec", "Fixture", "Tester", "Facts", "_test", "Base"];

/// `best` holds documents with their share of belief.
pub fn spread(graph: &WiredGraph, history: &History, task: &Task, best: &[(Document, f32)], values: &mut [Values]) {
    let corpus = graph.corpus();
    feedback(graph, task, best, values);
    for &(source, belief) in best {
        let from = corpus.files[source];
        let mut add = |document: Option<Document>, signal: Signal, value: f32| {
            document
                .filter(|document| *document != source)
                .into_iter()
                .for_each(|document| values[document][signal as usize] += belief * value);
        };
        let subject = subject_of(&from.path);
        let rarest = split_words(subject)
            .map(|word| corpus.postings(Field::Name, &stem(word)))
            .min_by_key(Vec::len)
            .unwrap_or_default();
        let twins: Vec<_> = rarest
            .into_iter()
            .map(|(document, _)| document)
            .filter(|document| {
                Some(&*corpus.files[*document].path)
                    .is_some_and(|path| path.contains(subject) && subject_of(path) == subject)
            })
            .collect();
        twins.iter().for_each(|twin| add(Some(*twin), Signal::Twin, 1.0 / (twins.len() as f32 - 1.0).max(1.0).sqrt()));

        let folder = folder_of(&from.path);
        let first = corpus.files.partition_point(|file| *file.path < *folder);
        let around = (first..corpus.files.len()).map(|document| (document, &*corpus.files[document].path));
        let within =
            around.take_while(|(_, path)| path.starts_with(folder)).filter(|(_, path)| is_within(path, folder));
        let beside: Vec<_> = within.take(HUB_FILES * 5).filter(|(_, path)| folder_of(path) == folder).collect();
        beside.iter().for_each(|(document, _)| {
            add(Some(*document), Signal::BesideBest, 2.0 / (beside.len() as f32 + 3.0).sqrt())
        });
        history
            .changing_with(&from.path)
            .into_iter()
            .for_each(|(path, share)| add(corpus.find(path), Signal::ChangesWithBest, share));

        let users = users_of(graph, from);
        users.iter().for_each(|file| add(corpus.find(&file.path), Signal::UsesBest, 1.0 / (users.len() as f32).sqrt()));
        let named = from.facts().strings.iter().filter(|name| name.starts_with(char::is_uppercase));
        let mut used: Vec<_> = named.filter_map(|name| corpus.declaring(name)).collect();
        used.sort_unstable();
        used.dedup();
        used.iter().for_each(|document| add(Some(*document), Signal::UsedByBest, 1.0 / (used.len() as f32).sqrt()));
    }
    for own in values {
        [Signal::Twin, Signal::ChangesWithBest, Signal::UsesBest, Signal::UsedByBest, Signal::BesideBest]
            .into_iter()
            .for_each(|signal| own[signal as usize] = own[signal as usize].sqrt());
    }
}

fn users_of<'s>(graph: &WiredGraph<'s>, file: &File) -> Vec<&'s File> {
    let Some(main) = file.symbols().find(|symbol| symbol.kind().is_type()) else { return Vec::new() };
    Some(graph.index.files_holding(main.name())).filter(|users| users.len() <= HUB_FILES).unwrap_or_default()
}

/// The same for a class's file, its interface's and its tests'.
fn subject_of(path: &str) -> &str {
    let name = base_name_of(path);
    let name =
        TWIN_SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name).trim_start_matches("test_");
    name.strip_prefix('I')
        .filter(|rest| rest.starts_with(char::is_uppercase) && rest.chars().nth(1).is_some_and(char::is_lowercase))
        .unwrap_or(name)
}

/// One round. Against drift, a term must be declared by two of the best files, and counts only for a file that the task's own words found.
fn feedback(graph: &WiredGraph, task: &Task, best: &[(Document, f32)], values: &mut [Values]) {
    let corpus = graph.corpus();
    let mut support = BTreeMap::<Rc<str>, (usize, f32)>::new();
    for &(document, belief) in best {
        let mut terms =
            [terms_of(corpus.files[document], Field::Name), terms_of(corpus.files[document], Field::Types)].concat();
        terms.sort();
        terms.dedup();
        for term in terms {
            let (files, sum) = support.entry(term).or_default();
            (*files, *sum) = (*files + 1, *sum + belief);
        }
    }
    let mut shared: Vec<_> = support
        .into_iter()
        .filter(|(term, (files, _))| *files > 1 && term.len() > 2 && task.terms.iter().all(|(own, _)| own != term))
        .collect();
    shared.sort_by(|a, b| b.1.1.total_cmp(&a.1.1));
    let mut weighted: Vec<_> = shared
        .iter()
        .take(MOST_FEEDBACK_CANDIDATES)
        .map(|(term, (_, belief))| (&**term, belief * rarity(corpus, corpus.postings(Field::Types, term).len())))
        .collect();
    weighted.sort_by(|a, b| b.1.total_cmp(&a.1));
    add_terms(corpus, weighted.into_iter().take(FEEDBACK_TERMS), Field::Types, Signal::Feedback, values);
    let most = values.iter().map(|own| own[Signal::Feedback as usize]).fold(1.0, f32::max);
    values
        .iter_mut()
        .for_each(|own| own[Signal::Feedback as usize] *= f32::from(own[Signal::Words as usize] > 0.0) / most);
}
