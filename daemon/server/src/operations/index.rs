//! `index`: waits until a workspace is indexed, and tells how far that is meanwhile.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use fuse_proto::{self as proto, Answer, Failure, Progress};
use tokio::time::timeout;

use super::status::describe;
use crate::serving::{PATIENCE, Request, WorkspaceOperation, reading_progress};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

impl WorkspaceOperation for proto::IndexRequest {
    async fn answer(self, request: &Request) -> Result<Answer, Failure> {
        let workspace = &request.workspace;
        if self.force {
            workspace.distrust_everything();
        }
        let work = async {
            let mut caught_up = std::pin::pin!(workspace.link.current());
            while timeout(PROGRESS_INTERVAL, &mut caught_up).await.ok().transpose()?.is_none() {
                (request.report)(reading_progress(workspace));
            }
            if !self.syntax_only {
                workspace.history(PATIENCE).await;
                (request.report)(Progress { stage: "loading projects".to_owned(), ..Progress::default() });
                workspace.compiler.refresh(&request.caller.toolchain, self.force);
                workspace.compiler.load_requests.until_caught_up().await;
                let mut most = 0;
                while timeout(PROGRESS_INTERVAL, workspace.until_bound()).await.is_err() {
                    let left = workspace.activity.unbound.load(Relaxed);
                    most = left.max(most);
                    (request.report)(Progress {
                        stage: "binding files".to_owned(),
                        done: most - left,
                        total: most,
                        ..Progress::default()
                    });
                }
                (request.report)(Progress { stage: "compiling".to_owned(), ..Progress::default() });
                workspace.until_warm().await;
                (request.report)(Progress { stage: "building tests".to_owned(), ..Progress::default() });
                let snapshot = workspace.link.latest();
                let toolchain = &request.caller.toolchain;
                workspace.tester.prepare(&workspace.compiler, &request.services, snapshot.index(), toolchain).await;
                workspace.count_tokens_ahead();
            }
            Ok::<_, Failure>(())
        };
        // A tool call answers before its client gives up; the index line then says that work goes on.
        if request.caller.is_tool_call {
            timeout(PATIENCE, work).await.unwrap_or(Ok(()))?
        } else {
            work.await?
        }
        Ok(describe(request))
    }
}
