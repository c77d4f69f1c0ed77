//! Builds each test project in the mirror, and runs the selected tests there.

use std::collections::BTreeMap;

use fuse_engine::index::Index;
use fuse_engine::projects::{Missing, Project, is_test_package};
use fuse_engine::solutions::Solutions;
use fuse_engine::test_selection::{SelectedTest, Selection, WholeProject};
use fuse_files::paths::folder_of;
use fuse_proto::Progress;
use tokio::task::block_in_place;

use crate::building::{Dotnet, Feeds, Goal, Mirror};
use crate::compiler::{mirror_failed, unhosted};
use crate::diagnostics::Diagnostic;
use crate::serving::Request;
use crate::testing::{Framework, Run, Runner};
use crate::workspace::Alias;

/// What ran before a deadline passed is kept.
pub async fn run(request: &Request, index: &Index, selection: &Selection) -> Run {
    let compiler = &request.workspace.compiler;
    let toolchain = &request.caller.toolchain;
    let mut by_project = BTreeMap::<&str, Vec<&SelectedTest>>::new();
    selection
        .tests
        .iter()
        .filter(|test| !test.project.is_empty())
        .for_each(|test| by_project.entry(&test.project).or_default().push(test));
    by_project.extend(selection.whole_projects.iter().map(|whole| (&*whole.project, Vec::new())));
    let mut run = Run::default();
    let solutions = Solutions::of(index);
    let work = async {
        compiler.why_off().map_or(Ok(()), Err)?;
        let mut mirror = compiler.build_mirror.lock().await;
        block_in_place(|| mirror.sync(index, &BTreeMap::new())).map_err(|error| mirror_failed(&error))?;
        for (done, (project, tests)) in (0..).zip(&by_project) {
            let so_far = run.tally().map(|tally| format!(", after {tally}")).unwrap_or_default();
            let tell = |doing: &str| {
                (request.report)(Progress {
                    stage: format!("{doing} {project}{so_far}"),
                    done,
                    total: by_project.len() as u64,
                })
            };
            tell("building");
            let built = compiler.build(&mut mirror, toolchain, &Goal::project(project, &solutions), Feeds::None).await;
            match built.map(|found| found.into_iter().map(|(_, diagnostic)| diagnostic).collect::<Vec<_>>()) {
                Ok(found) if found.iter().any(Diagnostic::is_error) => run.add_build_errors(found),
                Ok(_) => {
                    tell("testing");
                    let outcome = run_built(request, index, &mirror, (project, tests), &mut run).await;
                    run.missing.extend(outcome.err());
                }
                Err(missing) => run.missing.push(Missing { cause: format!("{project}: {}", missing.cause), ..missing }),
            }
        }
        Ok(())
    };
    let deadline = request.services.config.test_seconds.duration();
    let late = || Missing {
        cause: format!("the tests did not finish within {} s, and were ended", deadline.as_secs()),
        remedy: "raise `test_seconds` in the configuration".to_owned(),
    };
    let outcome = tokio::time::timeout(deadline, work).await.unwrap_or_else(|_| Err(late()));
    run.missing.extend(outcome.err());
    run
}

/// The test projects above a change that the index does not know.
pub fn unindexed_tests(request: &Request, index: &Index, selection: &Selection) -> Vec<WholeProject> {
    let above = unhosted::above(&request.scope.root, index, &selection.changed_projects).into_iter();
    let tests = above.filter(|each| !each.is_app() && words_of(&each.text).iter().any(|word| is_test_package(word)));
    tests.map(|each| WholeProject { project: each.path, reason: "its tests are not indexed".to_owned() }).collect()
}

/// The test projects that see a changed file through a symbolic link, which the graph does not follow.
pub fn linking_tests(request: &Request, index: &Index, selection: &Selection) -> Vec<WholeProject> {
    let aliases = request.workspace.aliases_of(selection.changed_files.iter().map(String::as_str));
    let whole = |project: &Project| {
        let sees = |alias: &&Alias| index.projects.owners_of(&alias.path).iter().any(|&owner| project.sees(owner));
        let reason = format!("{} is a link to a changed file", aliases.iter().find(sees)?.path);
        Some(WholeProject { project: project.path.to_string(), reason })
    };
    let is_whole = |project: &Project| selection.whole_projects.iter().any(|known| *known.project == *project.path);
    index.projects.all.iter().filter(|project| project.is_test && !is_whole(project)).filter_map(whole).collect()
}

async fn run_built(
    request: &Request,
    index: &Index,
    mirror: &Mirror,
    (project, tests): (&str, &[&SelectedTest]),
    run: &mut Run,
) -> Result<(), Missing> {
    let framework = match index.projects.find(project) {
        Some(id) => Framework::of(index.projects.all[id].packages()),
        None => Framework::of(&words_of(&std::fs::read_to_string(mirror.root.join(project)).unwrap_or_default())),
    };
    let toolchain = &request.caller.toolchain;
    let sdk = request.workspace.compiler.sdk_in(&mirror.root.join(folder_of(project)), toolchain)?;
    let runner = Runner {
        dotnet: Dotnet { sdk: &sdk, toolchain, cache: request.services.home.cache_folder() },
        mirror,
        project,
        framework,
    };
    runner.run(tests, run).await.map_err(|error| Missing {
        cause: format!("dotnet test does not run: {error}"),
        remedy: "fusectl doctor shows the SDK".to_owned(),
    })
}

/// A project file's attributes, among which are its packages.
fn words_of(project: &str) -> Vec<String> {
    project.split('"').map(str::to_owned).collect()
}
