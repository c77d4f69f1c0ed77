//! Which files the latest commits touched, and what they said of it.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::index::terms::{split_words, stem};

/// A sweeping commit says nothing about which files belong together.
const MAX_COMMIT_FILES: usize = 60;

#[derive(Clone, Default)]
pub struct History {
    /// Oldest first.
    commits: Vec<Vec<Arc<str>>>,
    by_path: FxHashMap<Arc<str>, Vec<u32>>,
    /// By each term of a commit's subject.
    by_term: FxHashMap<Box<str>, Vec<u32>>,
}

impl History {
    /// Adds a commit that is newer than all so far.
    pub fn push(&mut self, subject: &str, paths: &[&str]) {
        if paths.is_empty() || paths.len() > MAX_COMMIT_FILES {
            return;
        }
        let number = self.commits.len() as u32;
        let shared: Vec<Arc<str>> = paths
            .iter()
            .map(|path| self.by_path.get_key_value(*path).map_or_else(|| (*path).into(), |(known, _)| known.clone()))
            .collect();
        shared.iter().for_each(|path| self.by_path.entry(path.clone()).or_default().push(number));
        self.commits.push(shared);
        for term in split_words(subject).map(stem) {
            let commits = self.by_term.entry((*term).into()).or_default();
            commits.extend((commits.last() != Some(&number)).then_some(number));
        }
    }

    /// The files of the commits whose subjects are most like some weighted terms; the best has 1.
    pub(crate) fn described_as(&self, terms: &[(Rc<str>, f32)]) -> FxHashMap<&str, f32> {
        const MOST_COMMITS: usize = 25;
        let (mut scores, mut total) = (FxHashMap::<u32, f32>::default(), 0.0);
        for (term, emphasis) in terms {
            let commits = self.by_term.get(&**term).map_or(&[][..], |commits| commits);
            let weight = emphasis * (1.0 + self.commits.len() as f32 / (commits.len() + 1) as f32).ln();
            total += weight;
            commits.iter().for_each(|number| *scores.entry(*number).or_default() += weight);
        }
        let mut scores: Vec<_> = scores
            .into_iter()
            .map(|(number, score)| (score / total * (1.0 + self.fading(number, 300.0)), number))
            .collect();
        let falling = |a: &(f32, u32), b: &(f32, u32)| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1));
        if scores.len() > MOST_COMMITS {
            scores.select_nth_unstable_by(MOST_COMMITS, falling);
            scores.truncate(MOST_COMMITS);
        }
        scores.sort_unstable_by(falling);
        let mut files = FxHashMap::<&str, f32>::default();
        for (score, number) in scores {
            let paths = &self.commits[number as usize];
            paths
                .iter()
                .for_each(|path| *files.entry(path).or_default() += score * score / (paths.len() as f32).sqrt());
        }
        let best = files.values().copied().fold(0.5, f32::max);
        files.values_mut().for_each(|score| *score = (*score / best).sqrt());
        files
    }

    /// For each other file, the share of this one's commits that touched it too. Recent and small commits count for more.
    pub fn changing_with(&self, path: &str) -> FxHashMap<&str, f32> {
        const PRIOR_COMMITS: f32 = 0.7;
        let (mut shares, mut total) = (FxHashMap::<&str, f32>::default(), PRIOR_COMMITS);
        for &number in self.by_path.get(path).into_iter().flatten() {
            let others = &self.commits[number as usize];
            let weight = self.fading(number, 400.0) * (4.0 / others.len() as f32).sqrt().min(1.0);
            total += weight;
            others
                .iter()
                .filter(|other| ***other != *path)
                .for_each(|other| *shares.entry(other).or_default() += weight);
        }
        shares.values_mut().for_each(|share| *share /= total);
        shares
    }

    /// The files of the last few commits, some more than once.
    pub fn latest_files(&self, commits: usize) -> impl Iterator<Item = &str> {
        self.commits.iter().rev().take(commits).flatten().map(|path| &**path)
    }

    /// The number of commits that touched a file, each counting a quarter once `span` others have followed it.
    pub fn activity(&self, path: &str, span: f32) -> f32 {
        self.activities(path, [span])[0]
    }

    pub fn activities<const N: usize>(&self, path: &str, spans: [f32; N]) -> [f32; N] {
        let commits = self.by_path.get(path).map_or(&[][..], |commits| commits);
        spans.map(|span| commits.iter().map(|&number| self.fading(number, span).powi(2)).sum())
    }

    fn fading(&self, number: u32, span: f32) -> f32 {
        span / (span + (self.commits.len() as u32 - 1 - number) as f32)
    }
}
