//! Delta mode and `gate`: what the edits on disk introduced or resolved since a session's baseline.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use fuse_engine::index::Index;
use fuse_engine::projects::{Missing, Tier};
use fuse_engine::query::{Answer as Renderable, Asker, Page, count};
use fuse_engine::snapshot::Snapshot;
use fuse_files::kinds::is_source;
use fuse_proto::{self as proto, Answer, Failure};
use serde::Serialize;
use tokio::task::block_in_place;

use crate::building::{Feeds, Overlay};
use crate::checking::malformed::{self, Changed};
use crate::checking::{Grade, Judgement, Verdict, buildable, with_built};
use crate::compiler::{Comparison, Edits};
use crate::diagnostics::{Diagnostic, Earlier, ProjectVerdict};
use crate::jobs::{Against, Reference};
use crate::serving::{Layout, Request, WorkspaceOperation};
use crate::sessions::{Baseline, BaselineDiagnostic, or_default, validate_id};
use crate::workspace::Alias;

const MOST_RESOLVED_ROWS: usize = 10;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Delta {
    #[serde(flatten)]
    pub verdict: Verdict,
    session: String,
    /// `recorded` by this call, `kept` from an earlier one, or `head`: the last commit stands in for it.
    baseline: &'static str,
    resolved: Vec<Diagnostic>,
    resolved_count: usize,
    /// Every diagnostic that there is now.
    #[serde(skip_serializing_if = "Option::is_none")]
    all: Option<Vec<Diagnostic>>,
    #[serde(skip)]
    is_gate: bool,
}

/// The last commit, as edits to the working tree.
struct Head {
    then: Arc<Snapshot>,
    paths: Vec<String>,
    aliases: Vec<Alias>,
}

impl WorkspaceOperation for proto::DeltaRequest {
    const LAYOUT: Layout = Layout::Verdict;

    async fn answer(self, request: &Request) -> Result<Answer, Failure> {
        let delta = delta(request, self).await?;
        let errors = delta.verdict.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
        let listed = errors.cloned().map(|Diagnostic { path, line, column, id, message, .. }| proto::CompilerError {
            path,
            line,
            column,
            id,
            message,
        });
        Ok(Answer {
            new_error_count: delta.verdict.introduced_errors as u32,
            new_errors: listed.collect(),
            ..request.reply(&delta, delta.verdict.outcome())
        })
    }

    fn runs_tools(&self) -> bool {
        true
    }

    fn reference(&self, request: &Request) -> Result<Reference, Failure> {
        let kept = request.services.sessions.baselines.get(&request.scope.root, or_default(&self.session));
        let compares_with_kept = kept.is_some() && !self.mark_green;
        if !compares_with_kept && !self.gate {
            return Ok(Reference::default());
        }
        // A gate needs no repository, and says so itself where one would have helped.
        let commit = if compares_with_kept { None } else { request.merge_base("HEAD").ok().flatten() };
        Ok(Reference { commit, baseline: Against::Baseline(kept) })
    }
}

pub async fn delta(request: &Request, wanted: proto::DeltaRequest) -> Result<Delta, Failure> {
    validate_id(&wanted.session)?;
    let always_builds = wanted.grade() == proto::Grade::Build;
    let session = or_default(&wanted.session);
    let snapshot = request.snapshot().await?;
    let index = snapshot.index();
    let root = &request.scope.root;
    let baselines = &request.services.sessions.baselines;
    let compiler = &request.workspace.compiler;
    let toolchain = &request.caller.toolchain;
    let verdicts = compiler.diagnose_all(index, toolchain, &Edits::none()).await;
    let now = Arc::new(block_in_place(|| Baseline::of(index, &verdicts)));
    let kept = if wanted.mark_green { None } else { baselines.get(root, session) };
    let head = if kept.is_some() || wanted.gate { Head::of(request).await } else { None };
    let (baseline, origin) = match kept {
        Some(kept) => (kept, "kept"),
        // A gate that recorded its own baseline would pass whatever was already broken.
        None if wanted.gate => (Arc::new(at_head(request, index, head.as_ref(), &verdicts).await), "head"),
        None => {
            baselines.update(root, session, |_| now.clone());
            (now.clone(), "recorded")
        }
    };

    let all = verdicts.iter().flat_map(|project| project.introduced.clone()).collect::<Vec<_>>();
    let diagnosed: BTreeSet<_> = verdicts.iter().map(|project| project.path.clone()).collect();
    let mut projects = Vec::new();
    let mut resolved = Vec::new();
    let is_blind = verdicts.iter().all(|project| project.tier != Tier::Exact && !project.buildable);
    for mut project in verdicts {
        let is_unchanged = now.inputs.get(&project.path) == baseline.inputs.get(&project.path);
        match baseline.known.get(&project.path) {
            None if project.tier != Tier::Exact && is_unchanged && !is_blind => continue,
            _ if project.tier != Tier::Exact => {}
            // It has become exact, by a restore, with no file changed.
            None if is_unchanged => {
                project.preexisting.extend(project.introduced.drain(..).filter(Diagnostic::is_error))
            }
            known => resolved.extend(subtract(&mut project, known.map_or(&[], |known| known))),
        }
        projects.push(project);
    }
    let gone = baseline.known.iter().filter(|(path, _)| !now.inputs.contains_key(*path));
    resolved.extend(gone.flat_map(|(_, known)| known).map(BaselineDiagnostic::diagnostic));
    // One row stands for all frameworks.
    for diagnostic in &mut resolved {
        diagnostic.frameworks.clear();
        diagnostic.anchor.clear();
    }
    resolved.sort();
    resolved.dedup();
    let faults = head.as_ref().map(|head| head.file_faults(root, index)).unwrap_or_default();
    let (errors, warnings): (Vec<_>, Vec<_>) = faults.into_iter().partition(Diagnostic::is_error);
    if !errors.is_empty() {
        projects.push(ProjectVerdict { introduced: errors, ..ProjectVerdict::clean("") });
    }
    let to_build = match origin {
        "recorded" => BTreeSet::new(),
        _ if always_builds => diagnosed.clone(),
        _ => left_to_build(request, index, head.as_ref(), &projects).await,
    };
    if !to_build.is_empty() {
        let before = head.as_ref().map(|head| head.edits().bytes).unwrap_or_default();
        let feeds = if always_builds { Feeds::Repository } else { Feeds::None };
        let states = Comparison { index, projects_after: index, before: &before, after: &Overlay::new(), feeds };
        let built = compiler.check_by_building(&states, &to_build, toolchain, &*request.report).await;
        projects = with_built(projects, &to_build, built);
    }
    if diagnosed.is_empty() && to_build.is_empty() {
        projects.push(ProjectVerdict::unjudged(
            "",
            Missing {
                cause: "there is no C# project here".to_owned(),
                remedy: "name a workspace that has one".to_owned(),
            },
        ));
    }
    let grade = if to_build.is_empty() { Grade::Oracle } else { Grade::Build };
    let mut verdict = Verdict::of(grade, &projects, warnings, Vec::new(), wanted.limit, request);
    let limit = wanted.limit.or((!request.caller.is_tool_call).then_some(0));
    let mut page = Page::new(&request.asker, limit, usize::MAX);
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
fn subtract(project: &mut ProjectVerdict, known: &[BaselineDiagnostic]) -> Vec<Diagnostic> {
    let mut earlier = Earlier::new(known.iter().map(BaselineDiagnostic::diagnostic));
    for diagnostic in std::mem::take(&mut project.introduced) {
        if !earlier.accounts_for(&diagnostic) {
            project.introduced.push(diagnostic);
        } else if diagnostic.is_error() {
            project.preexisting.push(diagnostic);
        }
    }
    earlier.resolved().collect()
}

impl Head {
    /// `None` outside git, or where git cannot say.
    async fn of(request: &Request) -> Option<Self> {
        let (snapshot, differences) = request.changes_since("HEAD").await.ok()?;
        let store = &request.services.store;
        let compared = block_in_place(|| request.workspace.compare(&snapshot, store, differences.iter())).ok()?;
        let aliases = request.workspace.aliases_of(compared.paths.iter().map(String::as_str));
        Some(Self { then: compared.before.clone(), paths: compared.paths.clone(), aliases })
    }

    fn file_faults(&self, root: &Path, now: &Index) -> Vec<Diagnostic> {
        fn text<'a>(index: &'a Index, path: &str) -> Option<&'a str> {
            index.file(path).map(|file| file.text().as_str())
        }
        let is_read = |path: &&String| now.file(path).is_none_or(|file| file.content.skipped.is_none());
        let paths = self.paths.iter().filter(is_read);
        let changed = paths.map(|path| Changed { path, before: text(self.then.index(), path), after: text(now, path) });
        malformed::introduced(root, now, &changed.collect::<Vec<_>>())
    }

    fn edits(&self) -> Edits<'_> {
        let text = |path: &str| self.then.index().file(path).map(|file| file.text().as_str());
        let mut texts: Vec<_> = self.paths.iter().map(|path| (&**path, text(path))).collect();
        let bytes = texts.iter().map(|&(path, text)| (path.to_owned(), text.map(Vec::from))).collect();
        texts.extend(self.aliases.iter().map(|alias| (&*alias.path, text(&alias.target))));
        Edits { texts, bytes }
    }
}

/// What the last commit had. Where that cannot be told, the baseline is empty and every error counts.
async fn at_head(request: &Request, index: &Index, head: Option<&Head>, verdicts: &[ProjectVerdict]) -> Baseline {
    let Some(head) = head else { return Baseline::default() };
    let then = head.then.index();
    let edits = head.edits();
    if edits.texts.is_empty() {
        return Baseline::of(then, verdicts);
    }
    // Loading the projects as they were takes seconds, and there is nothing to tell apart.
    if edits.paths().any(|path| !is_source(path)) && verdicts.iter().all(|project| project.introduced.is_empty()) {
        return Baseline::of(then, &[]);
    }
    Baseline::of(then, &request.workspace.compiler.diagnose_all(index, &request.caller.toolchain, &edits).await)
}

/// The changed projects that are not exact, and those with a changed file that only a real build judges.
async fn left_to_build(
    request: &Request,
    index: &Index,
    head: Option<&Head>,
    projects: &[ProjectVerdict],
) -> BTreeSet<String> {
    let mut paths = buildable(projects);
    let Some(edits) = head.map(Head::edits).filter(|edits| !edits.texts.is_empty()) else { return paths };
    if !projects.iter().any(ProjectVerdict::has_new_error) {
        let cannot_build =
            |path: &String| projects.iter().any(|known| known.path == *path && !known.missing.is_empty());
        let unsure = request.workspace.compiler.unsure(index, &request.caller.toolchain, &edits).await;
        paths.extend(unsure.into_iter().filter(|path| !cannot_build(path)));
    }
    paths
}

impl Delta {
    pub fn headline(&self) -> String {
        let since = if self.baseline == "head" {
            "the last commit".to_owned()
        } else {
            format!("the baseline of session {}", self.session)
        };
        let grade = self.verdict.judge();
        match self.verdict.verdict {
            Judgement::Clean if self.baseline == "recorded" => format!("clean ({grade}): recorded {since}"),
            Judgement::Clean => {
                format!("{} ({grade}): no new error since {since}", if self.is_gate { "green" } else { "clean" })
            }
            Judgement::Errors => format!(
                "{} ({grade}): {} since {since}",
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
        lines.extend(self.resolved.iter().map(|diagnostic| format!("resolved: {diagnostic}")));
        if self.resolved_count > self.resolved.len() {
            lines.push(format!("{} resolved in all", self.resolved_count));
        }
        lines.extend(self.all.iter().flatten().map(|diagnostic| format!("now: {diagnostic}")));
        lines.join("\n")
    }
}
