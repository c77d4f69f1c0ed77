//! A test may fail in a part of its suite for what another left behind, and pass in the whole.

use fuse_engine::test_selection::{Selection, WholeProject};

use crate::testing::{Chosen, Run, State, Turn, is_result_of};

/// The projects whose failures pass when they run alone, so that only a run of the whole can tell.
pub async fn order_dependent(
    state: &State<'_>,
    turn: &mut Turn<'_>,
    selection: &Selection,
    run: &Run,
) -> Vec<WholeProject> {
    let failures: Vec<_> = run.results.iter().filter(|result| result.outcome.is_failure()).collect();
    let failed: Vec<_> =
        selection.tests.iter().filter(|test| failures.iter().any(|result| is_result_of(result, test))).collect();
    let is_settled = failed.is_empty()
        || failed.len() == selection.tests.len()
        || selection.changed_files.is_empty()
        || !run.missing.is_empty()
        || failed.iter().any(|test| test.runs_the_change() || state.whole_projects.contains(&&*test.project));
    if is_settled {
        return Vec::new();
    }
    let mut chosen = Chosen::new();
    failed.iter().for_each(|test| chosen.entry(&test.project).or_default().push(*test));
    let alone = turn.run(&State { whole_projects: &[], changed_files: &[], ..*state }, &chosen, &|_| ()).await;
    if !alone.missing.is_empty() || alone.results.iter().any(|result| result.outcome.is_failure()) {
        return Vec::new();
    }
    let whole = |(project, tests): (&&str, &Vec<&_>)| WholeProject {
        project: (*project).to_owned(),
        reason: format!("{} of its tests failed among those selected, and passed alone", tests.len()),
    };
    chosen.iter().map(whole).collect()
}
