//! `doctor`: what stands between a workspace and exact answers, and what supplies it.

use std::fmt::{self, Display};
use std::sync::atomic::Ordering::Relaxed;

use fuse_engine::projects::{Missing, Project, Tier};
use fuse_engine::query::{Asker, Page, Renderable, count};
use fuse_proto::{self as proto, Answer, Failure, Outcome};
use serde::Serialize;

use super::status::CONFIRM_PATIENCE;
use crate::serving::{PATIENCE, Request, WorkspaceOperation};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Diagnosis {
    root: String,
    sdks: Vec<SdkRow>,
    watching: Watching,
    notes: Vec<String>,
    projects: Vec<ProjectRow>,
    skipped: Vec<Skipped>,
    left_out: usize,
}

#[derive(Serialize)]
struct SdkRow {
    version: String,
    path: String,
}

#[derive(Serialize)]
struct Watching {
    /// `events` or `sweep`.
    mode: &'static str,
    folders: u64,
    reason: Option<String>,
}

#[derive(Serialize)]
struct ProjectRow {
    path: String,
    tier: Tier,
    frameworks: Vec<String>,
    missing: Vec<Missing>,
}

#[derive(Serialize)]
struct Skipped {
    path: String,
    reason: String,
}

impl WorkspaceOperation for proto::DoctorRequest {
    async fn answer(self, request: &Request) -> Result<Answer, Failure> {
        let workspace = &request.workspace;
        request.snapshot().await?;
        let _ = tokio::time::timeout(
            PATIENCE,
            workspace
                .compiler
                .load_requests
                .until_completed(workspace.compiler.refresh(&request.caller.toolchain, self.refresh)),
        )
        .await;
        let _ = tokio::time::timeout(CONFIRM_PATIENCE, workspace.until_bound()).await;
        let snapshot = request.snapshot().await?;
        let index = snapshot.index();
        let part = &request.asker.folder;

        let mut projects: Vec<_> = index.projects.all.iter().filter(|project| project.touches(part)).collect();
        projects.sort_by_key(|project| std::cmp::Reverse(project.tier()));
        // A model's answer is kept short; a person's terminal or program gets every row.
        let mut page = Page::new(&request.asker, (!request.caller.is_tool_call).then_some(0), usize::MAX);
        let skipped = index
            .files_within(part)
            .filter_map(|file| Some(Skipped { path: file.path.to_string(), reason: file.content.skipped.clone()? }));
        let sweeping = workspace.activity.sweeping.lock().clone();
        let no_projects =
            index.projects.all.is_empty().then(|| "there is no C# project here, so nothing can be checked".to_owned());
        let diagnosis = Diagnosis {
            root: workspace.root.display().to_string(),
            sdks: workspace
                .compiler
                .sdks(index)
                .iter()
                .map(|sdk| SdkRow { version: sdk.version.to_string(), path: sdk.root.display().to_string() })
                .collect(),
            watching: Watching {
                mode: if sweeping.is_some() { "sweep" } else { "events" },
                folders: workspace.activity.folders.load(Relaxed),
                reason: sweeping,
            },
            notes: request
                .services
                .store
                .trouble
                .iter()
                .cloned()
                .chain(request.services.sessions.troubles(&request.scope.root))
                .chain(workspace.settings.summary())
                .chain(no_projects)
                .collect(),
            projects: page.take(projects, ProjectRow::of),
            skipped: page.take(skipped, |row| row),
            left_out: page.left_out,
        };
        Ok(request.reply(&diagnosis, Outcome::Answered))
    }
}

impl ProjectRow {
    fn of(project: &Project) -> Self {
        let loading = || {
            vec![Missing { cause: "it is still loading".to_owned(), remedy: "fusectl index waits for it".to_owned() }]
        };
        Self {
            path: project.path.to_string(),
            tier: project.tier(),
            frameworks: project.loaded.iter().flat_map(|loaded| loaded.frameworks.clone()).collect(),
            missing: project.loaded.as_ref().map_or_else(loading, |loaded| loaded.missing.clone()),
        }
    }
}

impl Display for ProjectRow {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.tier.word(), self.path)?;
        if !self.frameworks.is_empty() {
            write!(out, " ({})", self.frameworks.join(", "))?;
        }
        self.missing.iter().try_for_each(|missing| write!(out, "\n  {missing}"))
    }
}

impl Display for Skipped {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "skipped {}: {}", self.path, self.reason)
    }
}

impl Renderable for Diagnosis {
    fn text(&self, _: &Asker) -> String {
        let folders = count(self.watching.folders as usize, "folder");
        let mut lines = vec![self.root.clone()];
        lines.extend(self.sdks.iter().map(|sdk| format!("SDK {} in {}", sdk.version, sdk.path)));
        lines.push(match &self.watching.reason {
            Some(reason) => format!("sweeping {folders} before each answer: {reason}"),
            None => format!("watching {folders}"),
        });
        lines.extend(self.notes.iter().cloned());
        lines.extend(self.projects.iter().map(ToString::to_string).chain(self.skipped.iter().map(ToString::to_string)));
        if self.left_out > 0 {
            lines.push(format!("{} more; name a subfolder as the path to see them", self.left_out));
        }
        lines.join("\n")
    }
}
