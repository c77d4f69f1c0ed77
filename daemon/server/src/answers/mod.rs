//! Turns a question into its answer: finds the workspace, waits for its barrier, asks the engine or the compiler.

mod apply;
mod candidates;
mod check;
mod daemon_status;
mod delta;
mod doctor;
mod drafts;
mod everywhere;
mod grounds;
mod index_state;
mod localize;
mod long_calls;
mod malformed;
mod queries;
mod reduce;
mod refactor;
mod review;
mod screening;
mod sessions;
mod status;
mod test;
mod upgrade;
mod verdict;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use fuse_engine::WiredGraph;
use fuse_engine::query::{Answer as Renderable, Asker, QueryError};
use fuse_engine::snapshot::Snapshot;
use fuse_proto::question::Query;
use fuse_proto::{Answer, Caller, Failure, Outcome, Progress, Question};
use index_state::IndexState;
use screening::screened;
use serde::Serialize;
use tokio::task::block_in_place;

use crate::access::Scope;
use crate::daemon::Daemon;
use crate::git::{self, Differences};
use crate::replies::{Report, panicked, refusal};
use crate::services::Services;
use crate::workspace::{Look, Workspace};

/// How long a request waits for background work. MCP clients commonly allow a call 60 s.
const PATIENCE: Duration = Duration::from_secs(45);

/// One request, placed in its workspace.
struct Request {
    caller: Caller,
    place: Scope,
    workspace: Arc<Workspace>,
    services: Arc<Services>,
    asker: Asker,
    look: Look,
}

pub async fn answer(daemon: &Daemon, question: Question, report: Report<'_>) -> Result<Answer, Failure> {
    let mut quoted = None;
    let outcome = unscreened(daemon, question, report, &mut quoted).await;
    screened(outcome, quoted.as_deref().map(Snapshot::index))
}

/// Sets `quoted` to the files that a compiler or a test may have quoted.
async fn unscreened(
    daemon: &Daemon,
    question: Question,
    report: Report<'_>,
    quoted: &mut Option<Arc<Snapshot>>,
) -> Result<Answer, Failure> {
    let mut caller = question.caller.ok_or_else(|| Failure::validation("the request names no caller"))?;
    let query = question.query.ok_or_else(|| Failure::validation("this daemon does not know the request"))?;
    let query = match query {
        Query::DaemonStatus(_) => return Ok(daemon_status::answer(daemon, &caller)),
        Query::Reduce(reduce) => {
            return block_in_place(|| reduce::answer(&caller, &question.path, reduce));
        }
        other => other,
    };
    let place = Scope::find(&caller, implied_path(&question.path, &query))?;
    note_visit(&daemon.services, &caller, &place.root)?;
    let workspace = daemon.workspace(&place.root, &mut caller.toolchain)?;
    let asker = Asker { folder: place.part.clone(), wants_json: caller.json, is_tool_call: caller.is_tool_call };
    let runs_tools = long_calls::may_take_long(&query) || matches!(query, Query::Apply(_));
    let look = if runs_tools { Look::AtAllFiles } else { Look::AtSomeFiles };
    let request =
        Request { caller, place, workspace: workspace.clone(), services: daemon.services.clone(), asker, look };
    let _in_use = workspace.usage.begin();
    let outcome = match query {
        Query::Find(find) if find.all_workspaces => everywhere::answer(&request, daemon, find).await,
        query if request.caller.is_tool_call && long_calls::may_take_long(&query) => {
            long_calls::answer(request, query, report).await
        }
        query => within_workspace(request, query, report).await,
    };
    *quoted = (runs_tools || outcome.is_err()).then(|| workspace.link.latest());
    outcome
}

/// Opening a workspace runs its code, which a hook may do only where the user has asked for Fuse before.
fn note_visit(services: &Services, caller: &Caller, root: &Path) -> Result<(), Failure> {
    match services.sessions.visits.get(root, "") {
        None if caller.is_unprompted => return Err(Failure::validation("nobody has asked for Fuse in this workspace")),
        None => services.sessions.visits.put(root, "", ()),
        Some(_) => {}
    }
    Ok(())
}

async fn within_workspace(request: Request, query: Query, report: Report<'_>) -> Result<Answer, Failure> {
    match query {
        Query::DaemonStatus(_) | Query::Reduce(_) => Err(Failure::internal("this request needs no workspace")),
        Query::Status(_) => status::status(&request).await,
        Query::Index(index) => status::index(&request, index, report).await,
        Query::Doctor(doctor) => doctor::answer(&request, doctor.refresh).await,
        Query::Map(map) => queries::map(&request, map).await,
        Query::Localize(localize) => localize::answer(&request, localize).await,
        Query::Find(find) => queries::find(&request, find).await,
        Query::Resolve(resolve) => queries::resolve(&request, resolve).await,
        Query::Impact(impact) => queries::impact(&request, impact).await,
        Query::Wiring(wiring) => queries::wiring(&request, wiring).await,
        Query::Context(context) => queries::context(&request, context).await,
        Query::Check(check) => check::answer(&request, check, report).await,
        Query::Review(review) => review::answer(&request, review).await,
        Query::Sessions(sessions) => Ok(sessions::answer(&request, &sessions)),
        Query::Delta(delta) => delta::answer(&request, delta, report).await,
        Query::Apply(apply) => apply::answer(&request, apply, report).await,
        Query::Refactor(refactor) => refactor::answer(&request, &refactor).await,
        Query::Upgrade(upgrade) => upgrade::answer(&request, &upgrade).await,
        Query::Test(test) if test.candidates_json.is_empty() => test::answer(&request, test, report).await,
        Query::Test(test) => candidates::answer(&request, &test.candidates_json, test.max_candidates, report).await,
    }
}

/// Without a path, an edit's absolute file name says which workspace is meant.
fn implied_path<'a>(path: &'a str, query: &'a Query) -> &'a str {
    let edit = match query {
        Query::Check(check) => check.edits.first(),
        Query::Apply(apply) => apply.edit.as_ref(),
        _ => None,
    };
    let file = edit.map(|edit| Path::new(&edit.file)).filter(|file| path.is_empty() && file.is_absolute());
    file.and_then(|file| file.ancestors().find(|above| above.join(".git").exists())?.to_str()).unwrap_or(path)
}

impl Request {
    /// A snapshot with every finished write in it. An index that is not whole in time gives no answer at all.
    async fn snapshot(&self) -> Result<Arc<Snapshot>, Failure> {
        tokio::time::timeout(PATIENCE, self.workspace.link.after(self.look)).await.map_err(|_| {
            let Progress { done, total, .. } = status::reading_progress(&self.workspace);
            Failure::index_busy(format!(
                "{done} of {total} files are read so far; ask again, or wait with `fusectl index`"
            ))
        })?
    }

    fn merge_base(&self, reference: &str) -> Result<Option<String>, Failure> {
        let reference = Some(reference.trim()).filter(|name| !name.is_empty()).unwrap_or("HEAD");
        block_in_place(|| git::merge_base(&self.place.root, reference))
    }

    /// The files now, and those of them that differ from the merge base with a ref.
    async fn changes_since(&self, reference: &str) -> Result<(Arc<Snapshot>, Arc<Differences>), Failure> {
        let base = self.merge_base(reference)?;
        let snapshot = self.snapshot().await?;
        Ok((snapshot, block_in_place(|| self.workspace.differences(base.as_deref()))?))
    }

    /// Runs an engine query off the async threads, and renders its answer.
    async fn query<A: Renderable>(
        &self,
        query: impl FnOnce(&WiredGraph, &Asker) -> Result<A, QueryError> + Send + 'static,
    ) -> Result<Answer, Failure> {
        let body = self.compute(|graph, asker, state| Ok(render(&query(graph, asker)?, asker, state))).await?;
        Ok(Answer { body, outcome: Outcome::Answered.into() })
    }

    async fn compute<R: Send + 'static>(
        &self,
        compute: impl FnOnce(&WiredGraph, &Asker, &IndexState) -> Result<R, QueryError> + Send + 'static,
    ) -> Result<R, Failure> {
        let snapshot = self.snapshot().await?;
        let (asker, state) = (self.asker.clone(), IndexState::of(&self.workspace, snapshot.index()));
        let computed =
            tokio::task::spawn_blocking(move || snapshot.query(|graph| compute(graph, &asker, &state))).await;
        computed.map_err(|_| panicked())?.map_err(refusal)
    }

    fn reply(&self, answer: &impl Renderable, outcome: Outcome) -> Answer {
        let state = IndexState::of(&self.workspace, self.workspace.link.latest().index());
        Answer { body: render(answer, &self.asker, &state), outcome: outcome.into() }
    }
}

fn render<A: Renderable>(answer: &A, asker: &Asker, index: &IndexState) -> String {
    #[derive(Serialize)]
    struct Envelope<'a, A> {
        #[serde(flatten)]
        answer: &'a A,
        index: &'a IndexState,
    }
    if asker.wants_json {
        return serde_json::json!(Envelope { answer, index }).to_string();
    }
    let within = if asker.folder.is_empty() { String::new() } else { format!("; asked within {}", asker.folder) };
    format!("{}\n{}index: {index}{within}", answer.text(asker), answer.comment_marker())
}
