//! Which files the latest commits touched, and what they said of it.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::index::terms::{split_words, stem};

/// A sweeping commit says nothing about which files belong together.
const MAX_COMMIT_FILES: usize = 60;

#[derive(Clone, Default)]
pub struct History {
    /// Oldest first, each as positions in `files`.
    commits: Vec<Vec<u32>>,
    /// Each path, with the commits that touched it.
    files: Vec<(Arc<str>, Vec<u32>)>,
    by_path: FxHashMap<Arc<str>, u32>,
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
        let files: Vec<_> = paths.iter().map(|path| self.position_of(path)).collect();
        files.iter().for_each(|&file| self.files[file as usize].1.push(number));
        self.commits.push(files);
        for term in split_words(subject).map(stem) {
            let commits = self.by_term.entry((*term).into()).or_default();
            if commits.last() != Some(&number) {
                commits.push(number);
            }
        }
    }

    /// The files of the commits whose subjects are most like some weighted terms; the best has 1.
    pub(crate) fn described_as(&self, terms: &[(Rc<str>, f32)]) -> FxHashMap<&str, f32> {
        const MOST_COMMITS: usize = 25;
        let mut scores = FxHashMap::<u32, f32>::default();
        let mut total = 0.0;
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
            let touched = &self.commits[number as usize];
            let share = score * score / (touched.len() as f32).sqrt();
            touched.iter().for_each(|&file| *files.entry(self.path_at(file)).or_default() += share);
        }
        let best = files.values().copied().fold(0.5, f32::max);
        files.values_mut().for_each(|score| *score = (*score / best).sqrt());
        files
    }

    /// For each other file, the share of this one's commits that touched it too. Recent and small commits count for more.
    pub fn changing_with(&self, path: &str) -> Vec<(&str, f32)> {
        const PRIOR_COMMITS: f32 = 0.7;
        let mut shares = FxHashMap::<u32, f32>::default();
        let mut total = PRIOR_COMMITS;
        for &number in self.commits_of(path) {
            let others = &self.commits[number as usize];
            let weight = self.fading(number, 400.0) * (4.0 / others.len() as f32).sqrt().min(1.0);
            total += weight;
            others.iter().for_each(|&other| *shares.entry(other).or_default() += weight);
        }
        let named = shares.into_iter().map(|(other, share)| (self.path_at(other), share / total));
        named.filter(|(other, _)| *other != path).collect()
    }

    /// The files of the last few commits, some more than once.
    pub fn latest_files(&self, commits: usize) -> impl Iterator<Item = &str> {
        self.commits.iter().rev().take(commits).flatten().map(|&file| self.path_at(file))
    }

    /// The number of commits that touched a file, each counting a quarter once `span` others have followed it.
    pub fn activity(&self, path: &str, span: f32) -> f32 {
        self.activities(path, [span])[0]
    }

    pub fn activities<const N: usize>(&self, path: &str, spans: [f32; N]) -> [f32; N] {
        self.commits_of(path)
            .iter()
            .fold([0.0; N], |sums, &number| std::array::from_fn(|at| sums[at] + self.fading(number, spans[at]).powi(2)))
    }

    fn position_of(&mut self, path: &str) -> u32 {
        self.by_path.get(path).copied().unwrap_or_else(|| {
            let path = Arc::<str>::from(path);
            let position = self.files.len() as u32;
            self.files.push((path.clone(), Vec::new()));
            self.by_path.insert(path, position);
            position
        })
    }

    fn path_at(&self, position: u32) -> &str {
        &self.files[position as usize].0
    }

    fn commits_of(&self, path: &str) -> &[u32] {
        self.by_path.get(path).map_or(&[], |&position| &self.files[position as usize].1)
    }

    fn fading(&self, number: u32, span: f32) -> f32 {
        span / (span + (self.commits.len() as u32 - 1 - number) as f32)
    }
}
