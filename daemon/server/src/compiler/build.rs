//! The `build` grade: what `dotnet build` says in the mirror, with an edit and without.

use std::collections::{BTreeMap, HashMap};
use std::{fs, io};

use fuse_engine::edits::hunks;
use fuse_engine::index::Index;
use fuse_engine::paths::folder_of;
use fuse_engine::projects::{Missing, Tier};
use fuse_engine::source::{Text, decode, shorten};
use fuse_proto::{Failure, Progress};
use tokio::task::block_in_place;

use super::Compiler;
use super::affected::projects_to_build;
use crate::building::{Dotnet, Feeds, Mirror, findings};
use crate::editing::Draft;
use crate::findings::{Finding, ProjectVerdict, Severity};
use crate::host::Toolchain;
use crate::replies::Report;

/// These say that a feed or a package is out of reach, which is no fault of an edit.
const UNREACHABLE: [&str; 3] = ["NU1301", "NU1801", "NU1900"];
const NOT_ON_MACHINE: [&str; 7] = ["NU1100", "NU1101", "NU1102", "NU1103", "NU1601", "NU1603", "MSB4236"];

/// What a build printed, or why it says nothing about the code.
pub type Built = Result<Vec<Finding>, Missing>;

impl Compiler {
    /// A verdict for each project that had to be built. Those of the exact tier are the build's.
    pub async fn check_by_building(
        &self,
        index: &Index,
        toolchain: &Toolchain,
        draft: &Draft,
        feeds: Feeds,
        report: Report<'_>,
    ) -> Result<Vec<ProjectVerdict>, Failure> {
        let overlay = draft
            .files
            .iter()
            .map(|(path, file)| Ok((path.clone(), file.bytes(path)?)))
            .collect::<Result<_, Failure>>()?;
        let after = block_in_place(|| draft.over(index));
        let (projects, touched) = projects_to_build(index, &after, draft);
        if projects.is_empty() {
            let cause = format!("no project builds {}", draft.files.keys().next().map_or("it", |path| path));
            return Ok(vec![ProjectVerdict::unjudged(
                "",
                Missing { cause, remedy: "put it in a project's folder, or name it in one".to_owned() },
            )]);
        }
        if let Some(off) = self.why_off() {
            return Ok(projects.iter().map(|project| ProjectVerdict::unjudged(project, off.clone())).collect());
        }
        let work = async {
            let mut mirror = self.mirror.lock().await;
            block_in_place(|| mirror.sync(index, &overlay))?;
            let (mut queue, mut built) = (projects.clone(), Vec::new());
            while let Some(project) = queue.get(built.len()) {
                report(Progress {
                    stage: format!("building {project}"),
                    done: built.len() as u64,
                    total: queue.len() as u64,
                });
                built.push(self.build(&mirror, toolchain, project, feeds).await);
                // Where a consumer cannot be built, the edited projects may still show errors.
                if built.len() == projects.len() && built.iter().any(Result::is_err) {
                    queue.extend(touched.iter().filter(|path| !projects.contains(path)).cloned());
                }
            }
            let mut verdicts = Vec::new();
            for (project, now) in queue.iter().zip(built) {
                let mut before = Ok(Vec::new());
                if now.as_ref().is_ok_and(|found| found.iter().any(Finding::is_error))
                    && self.root.join(project).exists()
                {
                    report(Progress { stage: format!("building {project} without the edit"), done: 0, total: 0 });
                    block_in_place(|| mirror.sync(index, &BTreeMap::new()))?;
                    before = self.build(&mirror, toolchain, project, feeds).await;
                }
                verdicts.push(
                    now.and_then(|now| compare(project, before?, now, draft))
                        .unwrap_or_else(|missing| ProjectVerdict::unjudged(project, missing)),
                );
            }
            Ok::<_, io::Error>(verdicts)
        };
        let deadline = self.services.config.check_seconds.duration();
        let missing = match tokio::time::timeout(deadline, work).await {
            Ok(Ok(verdicts)) => return Ok(verdicts),
            Ok(Err(error)) => mirror_failed(&error),
            Err(_) => Missing {
                cause: format!("the build did not finish within {} s", deadline.as_secs()),
                remedy: "raise `check_seconds` in the configuration".to_owned(),
            },
        };
        Ok(projects.iter().map(|project| ProjectVerdict::unjudged(project, missing.clone())).collect())
    }

    pub async fn build(&self, mirror: &Mirror, toolchain: &Toolchain, project: &str, feeds: Feeds) -> Built {
        let sdk = self.sdk_in(&mirror.root.join(folder_of(project)), toolchain)?;
        let dotnet = Dotnet { sdk: &sdk, toolchain, cache: self.services.home.cache_folder() };
        let ran = dotnet.build(&mirror.root.join(project), feeds).await.map_err(|error| Missing {
            cause: format!("dotnet does not start: {error}"),
            remedy: "fusectl doctor shows the SDK".to_owned(),
        })?;
        let output = mirror.unmirrored(&ran.output);
        let mut found = findings(&output, project);
        let is_obstacle = |each: &&Finding| {
            (each.is_error() && UNREACHABLE.contains(&&*each.id))
                || (feeds == Feeds::None && NOT_ON_MACHINE.contains(&&*each.id))
        };
        if let Some(obstacle) = found.iter().find(is_obstacle) {
            let remedy = if feeds == Feeds::None {
                "dotnet restore, or ask for grade build, which may use the repository's feeds"
            } else {
                "make the feed reachable"
            };
            return Err(Missing {
                cause: format!("restore failed: {} {}", obstacle.id, obstacle.message),
                remedy: remedy.to_owned(),
            });
        }
        if ran.code != Some(0) && !found.iter().any(Finding::is_error) {
            let cause =
                format!("the build failed and named no error: {}", shorten(output.trim(), 300).replace('\n', " "));
            return Err(Missing { cause, remedy: "run dotnet build".to_owned() });
        }
        let mut texts = HashMap::new();
        for finding in &mut found {
            let text = texts
                .entry(finding.path.clone())
                .or_insert_with(|| Text::new(decode(&fs::read(mirror.root.join(&finding.path)).unwrap_or_default())));
            finding.place = text.line(finding.line).trim().to_owned();
        }
        Ok(found)
    }
}

pub fn mirror_failed(error: &io::Error) -> Missing {
    Missing {
        cause: format!("the workspace cannot be mirrored: {error}"),
        remedy: "write the edit, then run dotnet build".to_owned(),
    }
}

fn compare(
    project: &str,
    mut before: Vec<Finding>,
    after: Vec<Finding>,
    draft: &Draft,
) -> Result<ProjectVerdict, Missing> {
    // An incremental build prints only some of the old warnings, so new ones are told by their lines.
    let is_on_new_line = |warning: &Finding| {
        let changed = draft
            .files
            .get(&warning.path)
            .map(|file| hunks(&file.original_text().unwrap_or_default(), file.text.as_deref().unwrap_or_default()));
        changed.is_some_and(|changed| {
            changed.iter().any(|hunk| hunk.new.contains(&(warning.line as usize).saturating_sub(1)))
        })
    };
    let mut verdict = ProjectVerdict {
        path: project.to_owned(),
        tier: Tier::Exact,
        missing: Vec::new(),
        introduced: Vec::new(),
        preexisting: Vec::new(),
        skipped_rules: Vec::new(),
    };
    for finding in after.into_iter().filter(|finding| finding.severity == Severity::Error || is_on_new_line(finding)) {
        let key = |of: &Finding| (of.severity, [&of.id, &of.path, &of.message, &of.place].map(String::clone));
        match before.iter().position(|old| finding.is_error() && key(old) == key(&finding)) {
            Some(at) => verdict.preexisting.push(Finding { line: finding.line, ..before.swap_remove(at) }),
            None => verdict.introduced.push(finding),
        }
    }
    match verdict.preexisting.first() {
        Some(old) if !verdict.introduced.iter().any(Finding::is_error) => Err(Missing {
            cause: format!("the build stops at an error from before this edit: {old}"),
            remedy: "mend that first".to_owned(),
        }),
        _ => Ok(verdict),
    }
}
