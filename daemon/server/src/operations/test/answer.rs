//! The answer of `test`.

use fuse_engine::projects::Missing;
use fuse_engine::query::{Asker, Renderable, count};
use fuse_engine::source::one_line;
use fuse_engine::test_selection::{SelectedTest, Selection, WholeProject};
use fuse_proto::Outcome;
use serde::Serialize;

use crate::diagnostics::Diagnostic;
use crate::testing::{Run, TestOutcome, TestResult, is_result_of, without_result};

const MOST_NAMES: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Judgement {
    Selected,
    Passed,
    Failed,
    Unknown,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tested {
    verdict: Judgement,
    selected: Vec<SelectedTest>,
    selected_count: usize,
    /// Always true: what only reflection ties together is not seen.
    lower_bound: bool,
    is_complete: bool,
    unfollowed: Vec<String>,
    whole_projects: Vec<WholeProject>,
    passed: usize,
    failed: usize,
    skipped: usize,
    /// Failures first.
    results: Vec<TestResult>,
    /// Selected tests for which the runner gave no result.
    not_run: Vec<String>,
    build_errors: Vec<Diagnostic>,
    missing: Vec<Missing>,
    left_out: usize,
}

impl Tested {
    pub fn of(
        Selection { tests: mut selected, is_complete, mut unfollowed, whole_projects, .. }: Selection,
        run: Option<Run>,
        rows: usize,
    ) -> Self {
        let has_run = run.is_some();
        let Run { mut results, mut build_errors, mut missing } = run.unwrap_or_default();
        let with = |is_it: fn(TestOutcome) -> bool| results.iter().filter(|result| is_it(result.outcome)).count();
        let passed = with(|outcome| outcome == TestOutcome::Passed);
        let failed = with(TestOutcome::is_failure);
        let skipped = with(|outcome| outcome == TestOutcome::Skipped);
        // What a run without a filter leaves out, `dotnet test` does too.
        let is_filtered = |test: &&SelectedTest| whole_projects.iter().all(|whole| whole.project != test.project);
        let expected: Vec<_> =
            if has_run { selected.iter().filter(is_filtered).cloned().collect() } else { Vec::new() };
        // Every test that can see those files has run by now.
        if has_run && !results.is_empty() {
            unfollowed.clear();
        }
        let mut not_run: Vec<_> = without_result(&expected, &results).iter().map(|test| test.name.clone()).collect();
        if has_run && selected.is_empty() && whole_projects.is_empty() {
            missing.push(Missing {
                cause: "no test was seen to reach it".to_owned(),
                remedy: "write one, or run dotnet test".to_owned(),
            });
        }
        let verdict = if !has_run {
            Judgement::Selected
        } else if failed > 0 || !build_errors.is_empty() {
            Judgement::Failed
        } else if passed > 0 && missing.is_empty() && not_run.is_empty() {
            Judgement::Passed
        } else {
            Judgement::Unknown
        };
        results.sort_by_key(|result| result.outcome as u8);
        // TUnit gives no stack trace for what fails around a test.
        for result in results[..failed].iter_mut().filter(|result| result.at.is_none()) {
            result.at = selected.iter().find(|test| is_result_of(result, test)).map(|test| test.at.clone());
        }
        // The chains of the tests that failed are those to keep.
        selected.sort_by_cached_key(|test| !results[..failed].iter().any(|result| is_result_of(result, test)));
        let selected_count = selected.len();
        let left_out = if has_run {
            failed.saturating_sub(rows) + build_errors.len().saturating_sub(rows)
        } else {
            selected_count.saturating_sub(rows)
        };
        selected.truncate(rows);
        results.truncate(rows);
        not_run.truncate(rows);
        build_errors.truncate(rows);
        Self {
            verdict,
            selected,
            selected_count,
            lower_bound: true,
            is_complete,
            unfollowed,
            whole_projects,
            passed,
            failed,
            skipped,
            results,
            not_run,
            build_errors,
            missing,
            left_out,
        }
    }

    pub fn outcome(&self) -> Outcome {
        match self.verdict {
            Judgement::Selected | Judgement::Passed => Outcome::Answered,
            Judgement::Failed => Outcome::Negative,
            Judgement::Unknown => Outcome::Abstained,
        }
    }

    fn failure(&self, result: &TestResult) -> String {
        let word = if result.outcome == TestOutcome::FixtureFailed { "fixture could not start for" } else { "failed" };
        let thrown = result.thrown_at.iter().map(|at| format!(", thrown at {at}"));
        let at: String = result.at.iter().map(|at| format!(" {at}")).chain(thrown).collect();
        let chain =
            self.selected.iter().find(|test| is_result_of(result, test)).map(|test| format!("\n  {}", route(test)));
        format!("{word} {}{at}: {}{}", result.name, one_line(&result.message), chain.unwrap_or_default())
    }
}

/// Its chain, without the test's own name.
fn route(test: &SelectedTest) -> String {
    let mut links = test.chain.clone();
    if let Some(last) = links.last_mut().filter(|last| last.ends_with(&format!(".{}", test.method))) {
        *last = last.rsplit_once(' ').map_or_else(|| "itself".to_owned(), |(relation, _)| format!("{relation} it"));
    }
    links.join(", ")
}

fn some(label: &str, names: &[String]) -> Option<String> {
    let more = if names.len() > MOST_NAMES { ", …" } else { "" };
    (!names.is_empty()).then(|| format!("{label}: {}{more}", names[..names.len().min(MOST_NAMES)].join(", ")))
}

impl Renderable for Tested {
    fn text(&self, asker: &Asker) -> String {
        let selection = format!("{} selected, which is a lower bound", count(self.selected_count, "test"));
        let tally = format!("{} passed, {} failed, {} skipped; {selection}", self.passed, self.failed, self.skipped);
        let mut lines = vec![match self.verdict {
            Judgement::Selected => selection,
            Judgement::Passed => format!("passed: {tally}"),
            Judgement::Failed if self.failed == 0 => format!("failed: the build has errors; {tally}"),
            Judgement::Failed => format!("failed: {tally}"),
            Judgement::Unknown => format!("unknown: {tally}"),
        }];
        lines.extend(self.build_errors.iter().map(ToString::to_string));
        lines.extend(
            self.results.iter().filter(|result| result.outcome.is_failure()).map(|result| self.failure(result)),
        );
        if self.verdict == Judgement::Selected {
            lines.extend(self.selected.iter().map(|test| format!("{} {}: {}", test.name, test.at, route(test))));
        }
        lines.extend(asker.more(self.left_out));
        lines.extend(self.missing.iter().map(|missing| format!("missing: {missing}")));
        if self.build_errors.is_empty() {
            lines.extend(some("not run", &self.not_run));
        }
        lines.extend(self.whole_projects.iter().map(|whole| format!("all of {}: {}", whole.project, whole.reason)));
        lines.extend(some("changed, but not followed to tests", &self.unfollowed));
        if !self.is_complete {
            lines.push("the search stopped at its limit".to_owned());
        }
        lines.join("\n")
    }
}
