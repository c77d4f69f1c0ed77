//! The files whose wording is that of a change: above all, of what it takes out.

use rustc_hash::FxHashMap;

use super::neighbours::{Neighbours, Signal, Tie};
use crate::context::candidate::Role;
use crate::edits::Change;
use crate::index::terms::phrases;
use crate::index::{File, Index};

const MOST_COMPARED_FILES: usize = 50;

/// In how many of the changed files a phrase is on a changed line, and in how many it became rarer or commoner.
#[derive(Default)]
struct Fate {
    touched: f32,
    removed: f32,
    added: f32,
}

pub fn compare(index: &Index, changes: &[Change], found: &mut Neighbours) {
    let fates = fates(changes);
    let files: Vec<&File> = found.best(MOST_COMPARED_FILES).iter().filter_map(|path| index.file(path)).collect();
    let shared: Vec<Vec<u32>> = files
        .iter()
        .map(|file| file.phrases().iter().copied().filter(|phrase| fates.contains_key(phrase)).collect())
        .collect();
    let mut holders = FxHashMap::<u32, f32>::default();
    shared.iter().flatten().for_each(|phrase| *holders.entry(*phrase).or_default() += 1.0);
    let weigh = |own: &[u32], count: fn(&Fate) -> f32| -> Vec<f32> {
        own.iter().map(|phrase| count(&fates[phrase]) / holders[phrase]).collect()
    };
    let sums =
        |count: fn(&Fate) -> f32| -> Vec<f32> { shared.iter().map(|own| weigh(own, count).iter().sum()).collect() };
    let touched = sums(|fate| fate.touched);
    let dense =
        files.iter().zip(&touched).map(|(file, sum)| sum / (file.phrases().len() as f32 + 50.0).sqrt()).collect();
    // Each is measured against the best file's, and against a floor, lest the best of nothing count in full.
    for (signal, values, floor) in [
        (Signal::RemovedWording, sums(|fate| fate.removed), 1.0),
        (Signal::AddedWording, sums(|fate| fate.added), 1.0),
        (Signal::SharedWording, touched, 1.0),
        (Signal::DenseWording, dense, 0.02),
    ] {
        let most = values.iter().copied().fold(0.0, f32::max) + floor;
        for (file, value) in files.iter().zip(values).filter(|(_, value)| *value > 0.0) {
            let tie = Tie { role: Role::Related, line: 1, reason: "is worded like the change".to_owned() };
            found.raise(file, signal, (value / most).sqrt());
            found.tie_if_none(file, signal, tie);
        }
    }
    for (file, own) in files.iter().zip(&shared) {
        found.raise(
            file,
            Signal::RemovedPhrase,
            weigh(own, |fate| fate.removed).into_iter().fold(0.0, f32::max).sqrt(),
        );
    }
}

fn fates(changes: &[Change]) -> FxHashMap<u32, Fate> {
    let mut fates = FxHashMap::<u32, Fate>::default();
    for change in changes {
        let removed = change.old.iter().flat_map(|old| change.removed_lines().map(|line| (old.text().line(line), -1)));
        let added = change.new.iter().flat_map(|new| change.added_lines().map(|line| (new.text().line(line), 1)));
        let mut gains = FxHashMap::<u32, i32>::default();
        for (line, sign) in removed.chain(added) {
            phrases(line).for_each(|phrase| *gains.entry(phrase).or_default() += sign);
        }
        for (phrase, gain) in gains {
            let fate = fates.entry(phrase).or_default();
            fate.touched += 1.0;
            fate.removed += f32::from(gain < 0);
            fate.added += f32::from(gain > 0);
        }
    }
    fates
}
