//! Tool calls that may outlast a client's time-out, and are then taken up by the same call again.

use std::time::{Duration, Instant};

use fuse_proto::question::Query;
use fuse_proto::{Answer, Failure};
use tokio::task::block_in_place;

use super::{Request, within_workspace};
use crate::jobs::{Against, Job, JobInputs, unindexed_files};
use crate::replies::Report;
use crate::sessions::or_default;

/// Most calls end sooner, and are spared a walk through the ignored files.
const BEFORE_LISTING: Duration = Duration::from_secs(1);

pub fn may_take_long(query: &Query) -> bool {
    matches!(query, Query::Check(_) | Query::Delta(_) | Query::Refactor(_) | Query::Upgrade(_) | Query::Test(_))
        || matches!(query, Query::Review(review) if review.handoff)
}

/// Dropping the future cancels the work; running out of time does not.
pub async fn answer(request: Request, query: Query, report: Report<'_>) -> Result<Answer, Failure> {
    let deadline = Instant::now() + request.services.config.call_seconds.duration();
    let (workspace, snapshot) = (request.workspace.clone(), request.snapshot().await?);
    let unindexed =
        || block_in_place(|| unindexed_files(&workspace.root, snapshot.index(), workspace.compiler.inputs()));
    let mut asked = format!("{}\0{}\0", request.asker.folder, request.asker.wants_json).into_bytes();
    query.encode(&mut asked);
    let question = blake3::hash(&asked);

    let now = job_inputs(&request, &query, snapshot.index().revision)?;
    let earlier = workspace.jobs.take(&question, now.revision);
    let outdated_by = earlier.as_ref().and_then(|job| job.inputs.broken_by(&now, &unindexed()));
    let mut job = earlier.filter(|_| outdated_by.is_none()).unwrap_or_else(|| {
        Job::start(now, outdated_by, |progress| async move {
            let _in_use = request.workspace.usage.begin();
            within_workspace(request, query, &|now| drop(progress.send_replace(now))).await
        })
    });
    for pause in [deadline.min(Instant::now() + BEFORE_LISTING), deadline] {
        if let Some(outcome) = job.until(pause, report).await {
            return outcome;
        }
        job.inputs.remember(unindexed());
    }
    Ok(workspace.jobs.park(question, job))
}

fn job_inputs(request: &Request, query: &Query, revision: u64) -> Result<JobInputs, Failure> {
    let kept = |session: &str| request.services.sessions.baselines.get(&request.place.root, or_default(session));
    // A gate needs no repository, and says so itself where one would have helped.
    let head = || request.merge_base("HEAD").ok().flatten();
    let (base, baseline) = match query {
        Query::Delta(delta) => match kept(&delta.session).filter(|_| !delta.mark_green) {
            None if delta.gate => (head(), Against::Baseline(kept(&delta.session))),
            None => (None, Against::Nothing),
            known => (None, Against::Baseline(known)),
        },
        Query::Review(review) => {
            let both = [request.merge_base(&review.changed_since)?, head()].map(Option::unwrap_or_default);
            (Some(both.join(" ")), Against::Baseline(kept(&review.check_session)))
        }
        Query::Test(test) if test.symbol.trim().is_empty() && test.candidates_json.is_empty() => {
            (request.merge_base(&test.changed_since)?, Against::Nothing)
        }
        _ => (None, Against::Nothing),
    };
    Ok(JobInputs::new(revision, base, baseline))
}
