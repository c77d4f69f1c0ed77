//! The signals that tie each unchanged file to a change, and their weights.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::context::candidate::Role;
use crate::edits::Change;
use crate::history::History;
use crate::index::{File, Index};

const MOST_LINES: usize = 3;

/// Those that tie a file to the change by an edge come first, the strongest reason first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Signal {
    MustFollow,
    UsesOldSignature,
    UsesChanged,
    Wired,
    Lacks,
    MayDeclare,
    Inheritance,
    UsesType,
    UsedByChange,
    KeepsRemovedLine,
    KeepsRemovedName,
    DeclaresName,
    RarestName,
    ChangesWith,
    Namesake,
    SameFolder,
    SharedNames,
    CoChanges,
    RemovedPhrase,
    RemovedWording,
    AddedWording,
    SharedWording,
    DenseWording,
    Activity,
    Size,
    IsTest,
    IsSource,
}

/// Fitted to name the file that is missing from a real change; see docs/benchmarks.md.
const WEIGHTS: [(Signal, f32); 27] = [
    (Signal::MustFollow, 2.0),
    (Signal::UsesOldSignature, 1.5),
    (Signal::UsesChanged, 1.2),
    (Signal::Wired, 0.8),
    (Signal::Lacks, 2.9),
    (Signal::MayDeclare, 0.5),
    (Signal::Inheritance, 0.2),
    (Signal::UsesType, 1.8),
    (Signal::UsedByChange, 1.7),
    (Signal::KeepsRemovedLine, 1.0),
    (Signal::KeepsRemovedName, 0.8),
    (Signal::DeclaresName, 1.7),
    (Signal::RarestName, 1.6),
    (Signal::ChangesWith, 2.2),
    (Signal::Namesake, 2.5),
    (Signal::SameFolder, 0.8),
    (Signal::SharedNames, 1.4),
    (Signal::CoChanges, 2.4),
    (Signal::RemovedPhrase, 2.1),
    (Signal::RemovedWording, 1.6),
    (Signal::AddedWording, 0.8),
    (Signal::SharedWording, 1.7),
    (Signal::DenseWording, 1.9),
    (Signal::Activity, 0.7),
    (Signal::Size, -0.5),
    (Signal::IsTest, 0.9),
    (Signal::IsSource, 2.0),
];

pub struct Tie {
    pub role: Role,
    pub line: u32,
    pub reason: String,
}

#[derive(Default)]
pub struct Neighbour {
    values: [f32; WEIGHTS.len()],
    /// The tie that says most, with its signal and strength.
    tie: Option<(Signal, f32, Tie)>,
    /// The lines that use or implement what changed.
    pub lines: Vec<u32>,
}

pub struct Neighbours {
    changed: FxHashSet<String>,
    all: FxHashMap<Arc<str>, Neighbour>,
    /// The declarations whose users were not sought.
    pub unfollowed: usize,
}

impl Neighbours {
    pub fn of_changes(changes: &[Change]) -> Self {
        let changed = changes.iter().flat_map(|change| [&change.old, &change.new]).flatten();
        Self { changed: changed.map(|file| file.path.to_string()).collect(), all: FxHashMap::default(), unfollowed: 0 }
    }

    /// Damps the signals that are sums, and adds those of each file by itself.
    pub fn weigh(&mut self, index: &Index, history: &History) {
        for (file, neighbour) in
            self.all.iter_mut().filter_map(|(path, neighbour)| Some((index.file(path)?, neighbour)))
        {
            let values = &mut neighbour.values;
            [Signal::SharedNames, Signal::CoChanges]
                .into_iter()
                .for_each(|sum| values[sum as usize] = values[sum as usize].sqrt());
            values[Signal::ChangesWith as usize] = values[Signal::ChangesWith as usize].sqrt();
            values[Signal::Activity as usize] = history.activity(&file.path, 100.0).ln_1p();
            values[Signal::Size as usize] = (file.text().as_str().len().min(60_000) as f32 / 1_000.0).ln_1p();
            values[Signal::IsTest as usize] = f32::from(index.projects.is_test(file));
            values[Signal::IsSource as usize] = f32::from(file.is_csharp());
        }
    }

    pub fn into_ranked(mut self) -> Vec<(Arc<str>, Neighbour)> {
        self.by_falling(Neighbour::score).iter().filter_map(|path| self.all.remove_entry(path)).collect()
    }

    pub fn admits(&self, file: &File) -> bool {
        !self.changed.contains(&*file.path)
    }

    pub fn add(&mut self, file: &File, signal: Signal, value: f32) {
        self.of(file).into_iter().for_each(|neighbour| neighbour.values[signal as usize] += value);
    }

    pub fn raise(&mut self, file: &File, signal: Signal, value: f32) {
        self.of(file).into_iter().for_each(|neighbour| neighbour.raise(signal, value));
    }

    pub fn tie(&mut self, file: &File, signal: Signal, strength: f32, tie: Tie) {
        let Some(neighbour) = self.of(file) else { return };
        neighbour.raise(signal, strength);
        if signal <= Signal::UsesChanged && neighbour.lines.len() < MOST_LINES && !neighbour.lines.contains(&tie.line) {
            neighbour.lines.push(tie.line);
        }
        // An edge is a better reason than a likeness; among likenesses, the one that weighs most is.
        let rank = |signal: Signal, strength: f32| {
            (std::cmp::Reverse(signal.min(Signal::KeepsRemovedLine)), strength * WEIGHTS[signal as usize].1)
        };
        if neighbour
            .tie
            .as_ref()
            .is_none_or(|(known, its_strength, _)| rank(signal, strength) > rank(*known, *its_strength))
        {
            neighbour.tie = Some((signal, strength, tie));
        }
    }

    pub fn tie_if_none(&mut self, file: &File, signal: Signal, tie: Tie) {
        if let Some(neighbour) = self.of(file) {
            neighbour.tie.get_or_insert((signal, 0.0, tie));
        }
    }

    /// Those worth a closer look. Size is held against a file only once its length has let it match more.
    pub fn best(&self, count: usize) -> Vec<Arc<str>> {
        let size = Signal::Size as usize;
        let promise = |neighbour: &Neighbour| neighbour.score() - neighbour.values[size] * WEIGHTS[size].1;
        self.by_falling(promise).into_iter().take(count).collect()
    }

    fn by_falling(&self, measure: impl Fn(&Neighbour) -> f32) -> Vec<Arc<str>> {
        let mut scored: Vec<_> = self.all.iter().map(|(path, neighbour)| (measure(neighbour), path)).collect();
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(b.1)));
        scored.into_iter().map(|(_, path)| path.clone()).collect()
    }

    fn of(&mut self, file: &File) -> Option<&mut Neighbour> {
        self.admits(file).then(|| self.all.entry(file.path.clone()).or_default())
    }
}

impl Neighbour {
    fn raise(&mut self, signal: Signal, value: f32) {
        self.values[signal as usize] = self.values[signal as usize].max(value);
    }

    pub fn score(&self) -> f32 {
        WEIGHTS.iter().map(|(signal, weight)| self.values[*signal as usize] * weight).sum()
    }

    pub fn tie(&self) -> Option<&Tie> {
        self.tie.as_ref().map(|(.., tie)| tie)
    }

    /// Whether it depends on a signature that changed.
    pub fn may_break(&self) -> bool {
        self.tie.as_ref().is_some_and(|(signal, ..)| *signal <= Signal::UsesOldSignature)
    }

    pub fn signals(&self) -> serde_json::Map<String, serde_json::Value> {
        WEIGHTS.iter().map(|(signal, _)| (format!("{signal:?}"), self.values[*signal as usize].into())).collect()
    }
}
