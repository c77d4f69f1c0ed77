//! `status`: how far a workspace is indexed.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use fuse_engine::projects::Tier;
use fuse_engine::query::{Asker, Renderable, count};
use fuse_files::paths::extension_of;
use fuse_proto::{self as proto, Answer, Failure, Outcome};
use serde::Serialize;
use tokio::time::timeout;

use crate::serving::{Request, WorkspaceOperation};
use crate::workspace::Workspace;

/// `status` reports on work rather than waiting for it.
const STATUS_PATIENCE: Duration = Duration::from_secs(5);
pub const CONFIRM_PATIENCE: Duration = Duration::from_millis(500);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    root: String,
    source_files: usize,
    symbols: usize,
    /// Since the daemon opened the workspace.
    parsed_files: u64,
    reused_files: u64,
    /// By the compiler, since the daemon opened the workspace.
    bound_files: u64,
    projects: Tiers,
}

#[derive(Serialize)]
struct Tiers {
    exact: usize,
    approximate: usize,
    unloaded: usize,
}

impl WorkspaceOperation for proto::StatusRequest {
    async fn answer(self, request: &Request) -> Result<Answer, Failure> {
        let Workspace { link, compiler, .. } = &*request.workspace;
        if let Ok(caught_up) = timeout(STATUS_PATIENCE, link.current()).await {
            caught_up?;
            // A restore changes only ignored files, so only the host can notice it.
            if !compiler.load_requests.is_behind() && !compiler.hosts().is_empty() {
                let _ = timeout(CONFIRM_PATIENCE, async {
                    compiler.load_requests.until_completed(compiler.refresh(&request.caller.toolchain, false)).await;
                    request.workspace.until_bound().await;
                })
                .await;
            }
        }
        Ok(describe(request))
    }
}

pub fn describe(request: &Request) -> Answer {
    let workspace = &request.workspace;
    let snapshot = request.workspace.link.latest();
    let index = snapshot.index();
    let at_tier = |tier| index.projects.all.iter().filter(|project| project.tier() == tier).count();
    let status = Status {
        root: workspace.root.display().to_string(),
        source_files: index.files.keys().filter(|path| extension_of(path) == "cs").count(),
        symbols: index.files.values().map(|file| file.facts().declarations.len()).sum(),
        parsed_files: workspace.activity.parsed.load(Relaxed),
        reused_files: workspace.activity.reused.load(Relaxed),
        bound_files: workspace.activity.bound_by_host.load(Relaxed),
        projects: Tiers {
            exact: at_tier(Tier::Exact),
            approximate: at_tier(Tier::Approximate),
            unloaded: at_tier(Tier::Unloaded),
        },
    };
    request.reply(&status, Outcome::Answered)
}

impl Renderable for Status {
    fn text(&self, asker: &Asker) -> String {
        let Tiers { exact, approximate, unloaded } = self.projects;
        let hint = if approximate + unloaded > 0 {
            asker.hint("; `fusectl doctor` says why", "; action=doctor says why")
        } else {
            ""
        };
        format!(
            "{}\n{}, {} ({} parsed, {} from the store)\n\
             projects: {exact} exact, {approximate} approximate, {unloaded} unloaded{hint}",
            self.root,
            count(self.source_files, "C# file"),
            count(self.symbols, "symbol"),
            self.parsed_files,
            self.reused_files,
        )
    }
}
