//! Delta mode and `gate`: what the edits on disk introduced or resolved since a session's baseline.

use std::collections::HashMap;
use std::sync::Arc;

use fuse_engine::index::Index;
use fuse_engine::paths::extension_of;
use fuse_engine::projects::{Missing, Tier, becomes_source, shapes_builds};
use fuse_engine::query::{Answer as Renderable, Asker, Page, count};
use fuse_proto::{self as proto, Answer, Failure};
use serde::Serialize;
use tokio::task::block_in_place;

use super::Request;
use super::verdict::{Grade, Judgement, Verdict};
use crate::findings::{Finding, ProjectVerdict};
use crate::sessions::{Baseline, Known, or_default, validate_id};

const MOST_RESOLVED_ROWS: usize = 10;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Delta {
    #[serde(flatten)]
    pub verdict: Verdict,
    session: String,
    /// `recorded` by this call, `kept` from an earlier one, or `head`: the last commit stands in for it.
    baseline: &'static str,
    resolved: Vec<Finding>,
    resolved_count: usize,
    /// Every diagnostic that there is now.
    #[serde(skip_serializing_if = "Option::is_none")]
    all: Option<Vec<Finding>>,
    #[serde(skip)]
    is_gate: bool,
}

pub async fn answer(request: &Request, wanted: proto::Delta) -> Result<Answer, Failure> {
    let delta = delta(request, wanted).await?;
    Ok(request.reply(&delta, delta.verdict.outcome()))
}

pub async fn delta(request: &Request, wanted: proto::Delta) -> Result<Delta, Failure> {
    validate_id(&wanted.session)?;
    let session = or_default(&wanted.session);
    let snapshot = request.snapshot().await?;
    let (index, root, baselines) = (snapshot.index(), &request.place.root, &request.services.sessions.baselines);
    let survey = request.workspace.compiler.survey(index, &request.caller.toolchain, Vec::new()).await;
    let now = Arc::new(block_in_place(|| Baseline::of(index, &survey)));
    let (baseline, origin) = match baselines.get(root, session).filter(|_| !wanted.mark_green) {
        Some(kept) => (kept, "kept"),
        // A gate that recorded its own baseline would pass whatever was already broken.
        None if wanted.gate => (Arc::new(at_head(request, index, &survey).await), "head"),
        None => {
            baselines.update(root, session, |_| now.clone());
            (now.clone(), "recorded")
        }
    };

    let all = survey.iter().flat_map(|project| project.introduced.clone()).collect::<Vec<_>>();
    let (mut projects, mut resolved) = (Vec::new(), Vec::new());
    let is_blind = survey.iter().all(|project| project.tier != Tier::Exact);
    for mut project in survey {
        let is_unchanged = now.inputs.get(&project.path) == baseline.inputs.get(&project.path);
        match baseline.known.get(&project.path) {
            None if project.tier != Tier::Exact && is_unchanged && !is_blind => continue,
            _ if project.tier != Tier::Exact => {}
            // It has become exact, by a restore, with no file changed.
            None if is_unchanged => project.preexisting.extend(project.introduced.drain(..).filter(Finding::is_error)),
            known => resolved.extend(subtract(&mut project, known.map_or(&[], |known| known))),
        }
        projects.push(project);
    }
    let gone = baseline.known.iter().filter(|(path, _)| !now.inputs.contains_key(*path));
    resolved.extend(gone.flat_map(|(_, known)| known).map(Known::finding));
    resolved.sort();
    resolved.dedup();
    if projects.is_empty() {
        projects.push(ProjectVerdict::unjudged(
            "",
            Missing {
                cause: "there is no C# project here".to_owned(),
                remedy: "name a workspace that has one".to_owned(),
            },
        ));
    }
    let mut verdict = Verdict::of(Grade::Oracle, &projects, Vec::new(), Vec::new(), request);
    let mut page = Page::new(&request.asker, (!request.caller.is_tool_call).then_some(0), usize::MAX);
    let all = wanted.full.then(|| page.take(all, |row| row));
    verdict.left_out += page.left_out;
    Ok(Delta {
        verdict,
        session: session.to_owned(),
        baseline: origin,
        resolved_count: resolved.len(),
        resolved: resolved.into_iter().take(MOST_RESOLVED_ROWS).collect(),
        all,
        is_gate: wanted.gate,
    })
}

/// Moves what the baseline knows out of a project's `introduced`, and gives what is no longer there.
fn subtract(project: &mut ProjectVerdict, known: &[Known]) -> Vec<Finding> {
    let mut unmatched: HashMap<_, Vec<_>> = HashMap::new();
    known.iter().for_each(|each| unmatched.entry(each.identity()).or_default().push(each));
    for finding in std::mem::take(&mut project.introduced) {
        let new =
            Known::of(&finding).filter(|each| unmatched.get_mut(&each.identity()).and_then(Vec::pop).is_none()).count();
        if new > 0 {
            project.introduced.push(finding);
        } else if finding.is_error() {
            project.preexisting.push(finding);
        }
    }
    unmatched.into_values().flatten().map(Known::finding).collect()
}

/// What the last commit had. Where that cannot be told, the baseline is empty and every error counts.
async fn at_head(request: &Request, index: &Index, survey: &[ProjectVerdict]) -> Baseline {
    let Ok((snapshot, differences)) = request.changes_since("HEAD").await else { return Baseline::default() };
    // The host can be given any file's earlier text, but has only the command lines of the projects as they are now.
    let is_off_command_line = |path: &str| {
        extension_of(path) != "cs"
            && !request.place.root.join(path).exists()
            && !index.projects.owners_of(path).is_empty()
    };
    if differences.keys().any(|path| shapes_builds(path) || becomes_source(path) || is_off_command_line(path)) {
        return Baseline::default();
    }
    let Ok(compared) =
        block_in_place(|| request.workspace.compare(&snapshot, &request.services.store, differences.iter()))
    else {
        return Baseline::default();
    };
    let then = compared.before.index();
    let edits: Vec<_> =
        compared.paths.iter().map(|path| (&**path, then.file(path).map(|file| file.text().as_str()))).collect();
    if edits.is_empty() {
        return Baseline::of(then, survey);
    }
    Baseline::of(then, &request.workspace.compiler.survey(index, &request.caller.toolchain, edits).await)
}

impl Delta {
    pub fn headline(&self) -> String {
        let since = if self.baseline == "head" {
            "the last commit".to_owned()
        } else {
            format!("the baseline of session {}", self.session)
        };
        match self.verdict.verdict {
            Judgement::Clean if self.baseline == "recorded" => format!("clean (oracle): recorded {since}"),
            Judgement::Clean => {
                format!("{} (oracle): no new error since {since}", if self.is_gate { "green" } else { "clean" })
            }
            Judgement::Errors => format!(
                "{} (oracle): {} since {since}",
                if self.is_gate { "red" } else { "errors" },
                count(self.verdict.introduced_errors, "new error")
            ),
            Judgement::Unknown => {
                format!("unknown (abstain): the compiler cannot judge everything that changed since {since}")
            }
        }
    }
}

impl Renderable for Delta {
    fn text(&self, asker: &Asker) -> String {
        let mut lines = vec![self.headline()];
        lines.extend(self.verdict.details(asker));
        lines.extend(self.resolved.iter().map(|finding| format!("resolved: {finding}")));
        lines.extend(
            (self.resolved_count > self.resolved.len()).then(|| format!("{} resolved in all", self.resolved_count)),
        );
        lines.extend(self.all.iter().flatten().map(|finding| format!("now: {finding}")));
        lines.join("\n")
    }
}
