//! Runs the chosen tests of one built assembly.

use std::collections::HashMap;
use std::io;

use fuse_engine::projects::Missing;
use fuse_engine::source::{one_line, shorten};
use fuse_engine::test_selection::SelectedTest;
use parking_lot::Mutex;

use super::conversation::Listener;
use super::filters::Filter;
use super::launch::Platform;
use super::prepared::Prepared;
use super::process::{Ended, Recipe, TestProcess};
use super::results::{Report, TestResult};
use super::spares::Spares;
use super::{Recording, Run, SkippedFramework, State, console, guards, teardown};
use crate::building::{Dotnet, Mirror};

/// What the runtime's launcher exits with when it finds no runtime to run an application on.
const NO_RUNTIME: i32 = 0x96;
const MAX_CAUSE_BYTES: usize = 400;

pub struct Runner<'a> {
    pub prepared: &'a Prepared,
    pub recipe: Recipe,
    /// Each gets a process of its own, in turn. An empty one runs all the tests.
    pub batches: Vec<Vec<&'a SelectedTest>>,
    /// Kept here, so that it outlasts a run that is cut short.
    pub outcome: Mutex<Outcome>,
}

#[derive(Default)]
pub struct Outcome {
    results: Vec<TestResult>,
    missing: Vec<Missing>,
    skipped: Option<SkippedFramework>,
    /// What each process's recorder wrote; `None` for one that wrote nothing.
    hits: Vec<Option<String>>,
    /// The tests that had begun when the run was cut short.
    running: Vec<String>,
    has_filled_disk: bool,
}

/// Hands over what has been heard, however the run ends.
struct Hearing<'a, 'r> {
    listener: Listener<'a>,
    runner: &'a Runner<'r>,
}

impl Drop for Hearing<'_, '_> {
    fn drop(&mut self) {
        let Report { mut results, running, .. } = std::mem::take(&mut self.listener.report);
        let mut outcome = self.runner.outcome.lock();
        // A whole project runs last time's failures a second time.
        let earlier: HashMap<_, _> = outcome.results.iter().map(|known| (&known.name, known.outcome)).collect();
        results.retain(|result| {
            earlier.get(&result.name).is_none_or(|first| result.outcome.is_failure() && !first.is_failure())
        });
        results.sort_by(|a, b| a.name.cmp(&b.name));
        let Prepared { project, target, .. } = self.runner.prepared;
        let placed =
            |result| TestResult { project: project.clone(), framework: target.framework().to_owned(), ..result };
        outcome.results.extend(results.into_iter().map(placed));
        outcome.running = running;
    }
}

impl Runner<'_> {
    pub async fn run(
        &self,
        state: &State<'_>,
        mirror: &Mirror,
        spares: &Spares,
        on_failure: &(dyn Fn(&TestResult) + Sync),
    ) {
        let launch = &self.recipe.launch;
        let filters: Vec<_> = self.batches.iter().flat_map(|tests| Filter::all_for(launch, tests)).collect();
        for (position, filter) in filters.iter().enumerate() {
            let unmirrored = |text: &str| mirror.unmirrored(text);
            let listener = Listener { report: Report::default(), unmirrored: &unmirrored, on_failure };
            let mut hearing = Hearing { listener, runner: self };
            let has_next = position + 1 < filters.len();
            let ended = self.run_once(state, spares, (filter.as_ref(), has_next), &mut hearing.listener).await;
            let ended = ended.unwrap_or_else(|error| Ended {
                fault: Some(format!("the test process does not start: {error}")),
                code: None,
                output: String::new(),
                hits: None,
            });
            if !self.conclude(ended, &mut hearing.listener) {
                return;
            }
        }
    }

    /// Gives the tests that were running, if the run was cut short.
    pub fn report_to(self, run: &mut Run) -> Vec<String> {
        let Outcome { results, missing, skipped, hits, running, has_filled_disk } = self.outcome.into_inner();
        let project = self.prepared.project.clone();
        run.results.extend(results);
        run.missing.extend(missing);
        run.has_filled_disk |= has_filled_disk;
        if self.recipe.launch.has_own_filter() {
            run.excused.push(project.clone());
        }
        if let Some(skipped) = skipped {
            run.skipped_frameworks.push(skipped);
        } else {
            run.recordings.push(Recording { project, probed: self.prepared.probed.clone(), hits });
            run.to_start.push(self.recipe);
        }
        running
    }

    async fn run_once(
        &self,
        state: &State<'_>,
        spares: &Spares,
        (filter, has_next): (Option<&Filter>, bool),
        listener: &mut Listener<'_>,
    ) -> io::Result<Ended> {
        let Recipe { launch, sdk, .. } = &self.recipe;
        if launch.platform == Platform::Console {
            let dotnet = Dotnet { sdk, toolchain: state.toolchain, cache: state.services.home.cache_folder() };
            return console::run(&dotnet, &self.prepared.target, filter, listener).await;
        }
        let process = match spares.take(launch).await {
            Some(waiting) => waiting,
            None => TestProcess::start(&self.recipe, filter).await?,
        };
        if has_next {
            spares.start(&self.recipe);
        }
        Ok(process.run(filter, listener).await)
    }

    /// False if the next process would fare no better.
    fn conclude(&self, ended: Ended, listener: &mut Listener) -> bool {
        let Prepared { project, target, .. } = self.prepared;
        let report = &mut listener.report;
        let mut outcome = self.outcome.lock();
        let output = (listener.unmirrored)(&ended.output);
        if report.results.is_empty() && ended.code.is_some_and(|code| code & 0xFF == NO_RUNTIME) {
            let runtime = output.lines().find_map(|line| line.strip_prefix("Framework: ")).unwrap_or("its runtime");
            let cause = format!("{runtime} is not installed");
            outcome.skipped =
                Some(SkippedFramework { project: project.clone(), framework: target.framework().to_owned(), cause });
            return false;
        }
        let has_failure = |report: &Report| report.results.iter().any(|result| result.outcome.is_failure());
        if !has_failure(report) {
            report.results.extend(teardown::failure_in(&report.errors.join(" ")));
        }
        let said = if report.errors.is_empty() { output } else { report.errors.join(" ") };
        let during = report.running.first().map(|test| format!(" during {test}")).unwrap_or_default();
        let fault = report.abort.take().or(ended.fault);
        let cause = match &fault {
            Some(fault) => Some(format!("the run was aborted{during}: {fault}; {said}")),
            None if report.results.is_empty() && !report.errors.is_empty() => Some(format!("no test ran: {said}")),
            None if !report.errors.is_empty() && !has_failure(report) => {
                Some(format!("the run failed, though no test did: {said}"))
            }
            None => None,
        };
        outcome.has_filled_disk |= fault.as_ref().is_some_and(|fault| fault.ends_with(guards::FILLED_THE_DISK));
        outcome.hits.push(if cause.is_none() { ended.hits } else { None });
        outcome.missing.extend(cause.map(|cause| Missing {
            cause: format!("{project}: {}", shorten(one_line(&cause).trim_end_matches([';', ':']), MAX_CAUSE_BYTES)),
            remedy: "run dotnet test for that project".to_owned(),
        }));
        report.running.clear();
        fault.is_none()
    }
}
