//! Whether a failure is there without the change too.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use fuse_engine::snapshot::Snapshot;
use fuse_engine::test_selection::SelectedTest;
use fuse_files::encoding::decode;
use fuse_proto::Failure;

use super::subject::Subject;
use crate::checking::digest;
use crate::compiler::Edits;
use crate::serving::Request;
use crate::testing::{Chosen, Run, State, TestResult, Turn, WithoutChange, is_result_of, test_of};

/// Runs the failed tests on the files as they were, unless a run on those has already told.
pub async fn compare(
    request: &Request,
    subject: &Subject,
    (state, turn): (&State<'_>, &mut Turn<'_>),
    selected: &[SelectedTest],
    run: &mut Run,
) -> Result<(), Failure> {
    if subject.changed_paths.is_empty() {
        return Ok(());
    }
    let known = &request.workspace.tester.history;
    let key = key_of(request, &subject.before);
    let mut open = BTreeMap::new();
    for result in run.results.iter_mut().filter(|result| result.outcome.is_failure()) {
        let indexed = selected.iter().find(|test| is_result_of(result, test));
        result.without_change = match indexed {
            Some(test) if !declares(&subject.before, &test.method) => Some(WithoutChange::Absent),
            _ => known.recall(key, result),
        };
        if result.without_change.is_none() {
            let test = indexed.cloned().unwrap_or_else(|| test_of(result));
            open.insert((test.project.clone(), test.name.clone()), test);
        }
    }
    if open.is_empty() {
        return Ok(());
    }

    let bytes = subject.undoing(request)?;
    let sources = bytes
        .iter()
        .filter(|(path, _)| subject.before.index().file(path).is_none_or(|file| file.content.skipped.is_none()));
    let texts: Vec<_> = sources.map(|(path, bytes)| (path.clone(), bytes.as_deref().map(decode))).collect();
    let edits = Edits { texts: texts.iter().map(|(path, text)| (&**path, text.as_deref())).collect(), bytes };
    let mut chosen = Chosen::new();
    open.values().for_each(|test| chosen.entry(&test.project).or_default().push(test));
    let report = |stage: String| (state.report)(format!("{stage} without the change"));
    let earlier = turn
        .run(
            &State { edits: &edits, whole_projects: &[], changed_files: &[], report: &report, ..*state },
            &chosen,
            &|_| (),
        )
        .await;
    remember(request, &subject.before, &earlier.results);
    let is_whole = earlier.missing.is_empty() && earlier.build_errors.is_empty();
    for result in run.results.iter_mut().filter(|result| result.outcome.is_failure() && result.without_change.is_none())
    {
        let has_other_rows = is_whole && result.name.contains('(');
        let otherwise = if has_other_rows { WithoutChange::Absent } else { WithoutChange::Unknown };
        result.without_change = Some(known.recall(key, result).unwrap_or(otherwise));
    }
    Ok(())
}

pub fn remember(request: &Request, files: &Snapshot, results: &[TestResult]) {
    request.workspace.tester.history.note(key_of(request, files), results);
}

fn key_of(request: &Request, files: &Snapshot) -> u64 {
    let variables: BTreeMap<_, _> = request.caller.toolchain.iter().filter(|(name, _)| *name != "_").collect();
    rustc_hash::FxBuildHasher.hash_one((digest(files.index()), variables))
}

fn declares(files: &Snapshot, method: &str) -> bool {
    files.index().files_holding(method).iter().any(|file| file.symbols().any(|symbol| symbol.name() == method))
}
