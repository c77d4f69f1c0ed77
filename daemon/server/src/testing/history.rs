//! Recent results, by the state of the files that gave them.

use std::collections::{HashMap, VecDeque};

use parking_lot::Mutex;

use super::{TestOutcome, TestResult, WithoutChange};

const MOST_STATES: usize = 8;

/// By project, framework and name, whether a test failed.
type Results = HashMap<(String, String, String), bool>;

/// The last used comes last.
#[derive(Default)]
pub struct History(Mutex<VecDeque<(u64, Results)>>);

impl History {
    pub fn note(&self, state: u64, results: &[TestResult]) {
        let mut now = Results::new();
        for result in results.iter().filter(|result| result.outcome != TestOutcome::Skipped) {
            *now.entry(key_of(result)).or_default() |= result.outcome.is_failure();
        }
        self.with(state, |known| known.extend(now));
    }

    pub fn recall(&self, state: u64, result: &TestResult) -> Option<WithoutChange> {
        let has_failed = self.with(state, |known| known.get(&key_of(result)).copied())?;
        Some(if has_failed { WithoutChange::Failed } else { WithoutChange::Passed })
    }

    fn with<T>(&self, state: u64, work: impl FnOnce(&mut Results) -> T) -> T {
        let mut states = self.0.lock();
        let position = states.iter().position(|(known, _)| *known == state);
        let mut results = position.and_then(|at| states.remove(at)).map(|(_, results)| results).unwrap_or_default();
        let outcome = work(&mut results);
        states.push_back((state, results));
        if states.len() > MOST_STATES {
            states.pop_front();
        }
        outcome
    }
}

fn key_of(result: &TestResult) -> (String, String, String) {
    (result.project.clone(), result.framework.clone(), result.name.clone())
}
