//! `check`: the verdict on proposed edits, from the highest rung of the ladder that can give one.

use std::sync::Arc;

use fuse_engine::index::Index;
use fuse_engine::paths::extension_of;
use fuse_engine::projects::Tier;
use fuse_engine::query::choose;
use fuse_engine::snapshot::Snapshot;
use fuse_engine::source::Text;
use fuse_engine::{csharp, introduced_faults};
use fuse_proto::{self as proto, Answer, Failure};
use tokio::task::block_in_place;

use super::drafts::whole_content;
use super::verdict::{Grade, Verdict};
use super::{Report, Request, refusal};
use crate::building::Feeds;
use crate::editing::{Draft, Form, forms_from_json};
use crate::findings::{Finding, ProjectVerdict, Severity};

pub struct Options {
    pub analyzers: bool,
    pub always_builds: bool,
}

pub async fn answer(request: &Request, check: proto::Check, report: Report<'_>) -> Result<Answer, Failure> {
    let always_builds = choose("grade", &check.grade, &[("auto", false), ("build", true)]).map_err(refusal)?;
    let mut forms = check.edits.into_iter().map(whole_content).collect::<Result<Vec<_>, _>>()?;
    if !check.edits_json.is_empty() {
        forms.extend(forms_from_json(&check.edits_json)?);
    }
    let snapshot = request.snapshot().await?;
    let start = if check.edit_id.is_empty() { Draft::default() } else { request.kept_draft(&check.edit_id)? };
    let draft = request.draft(start, &snapshot, forms)?;
    let verdict =
        judge(request, &snapshot, &draft, &Options { analyzers: !check.skip_analyzers, always_builds }, report).await?;
    Ok(request.reply(&verdict, verdict.outcome()))
}

pub async fn judge(
    request: &Request,
    snapshot: &Arc<Snapshot>,
    draft: &Draft,
    options: &Options,
    report: Report<'_>,
) -> Result<Verdict, Failure> {
    let edit_id = request.keep(draft)?;
    let (compiler, toolchain, index) = (&request.workspace.compiler, &request.caller.toolchain, snapshot.index());
    let faults = tokio::task::spawn_blocking({
        let (snapshot, draft) = (snapshot.clone(), draft.clone());
        move || wiring_warnings(&snapshot, &draft)
    });
    let resident = if options.always_builds {
        None
    } else {
        Some(compiler.check(index, toolchain, draft, options.analyzers).await)
    };
    let (grade, mut projects) = match resident {
        Some(checked) if !checked.needs_build => (Grade::Oracle, checked.projects),
        _ => {
            let feeds = if options.always_builds { Feeds::Repository } else { Feeds::None };
            (Grade::Build, compiler.check_by_building(index, toolchain, draft, feeds, report).await?)
        }
    };
    if grade == Grade::Oracle {
        notice_new_tiers(request, &projects);
    }
    for repair in
        projects.iter_mut().flat_map(|project| &mut project.introduced).flat_map(|finding| &mut finding.repairs)
    {
        let form = Form::Replace {
            file: request.place.root.join(&repair.file).to_string_lossy().into_owned(),
            old: repair.old_text.clone(),
            new: repair.new_text.clone(),
        };
        repair.edit_id =
            request.draft(draft.clone(), snapshot, vec![form]).and_then(|mended| request.keep(&mended)).ok();
    }
    let is_blind = projects.iter().all(|project| project.tier == Tier::Unloaded);
    let unparsed = if is_blind { block_in_place(|| syntax_errors(index, draft)) } else { Vec::new() };
    let mut verdict = Verdict::of(grade, &projects, faults.await.unwrap_or_default(), unparsed, request);
    verdict.edit_id = Some(edit_id);
    if grade == Grade::Oracle && !options.analyzers {
        verdict.skip_all_analyzers();
    }
    Ok(verdict)
}

/// The host confirmed each project's inputs for this check, and may know better than the index by now.
fn notice_new_tiers(request: &Request, projects: &[ProjectVerdict]) {
    let latest = request.workspace.link.latest();
    let known = &latest.index().projects;
    if projects.iter().any(|project| {
        project.tier != Tier::Unloaded
            && known.find(&project.path).is_some_and(|id| known.all[id].tier() != project.tier)
    }) {
        request.workspace.compiler.refresh(&request.caller.toolchain, false);
    }
}

fn wiring_warnings(snapshot: &Snapshot, draft: &Draft) -> Vec<Finding> {
    let index = snapshot.index();
    // Parsing the edited files again would double the time of a check in a library.
    if !fuse_engine::may_have_faults(index, draft.files.keys().map(|path| &**path)) {
        return Vec::new();
    }
    let (after, changed) = (draft.over(index), draft.files.keys().map(|path| &**path).collect::<Vec<_>>());
    // Half-typed code lacks registrations that its author has not lost.
    let is_whole =
        |index: &Index, path: &str| index.file(path).is_none_or(|file| file.facts().syntax_errors.is_empty());
    if changed.iter().any(|path| !is_whole(&after, path) && is_whole(index, path)) {
        return Vec::new();
    }
    let faults =
        snapshot.query(|before| snapshot.variant(after).query(|after| introduced_faults(before, after, &changed)));
    faults
        .iter()
        .map(|fault| Finding::new(Severity::Warning, fault.kind.word(), (&fault.path, fault.line, 1), &fault.message))
        .collect()
}

/// With no compiler, the places where the parser stumbles on lines that it did not stumble on before.
fn syntax_errors(index: &Index, draft: &Draft) -> Vec<Finding> {
    let mut found = Vec::new();
    for (path, text) in draft.texts().filter(|(path, _)| extension_of(path) == "cs") {
        let text = Text::new(text.unwrap_or_default().to_owned());
        let was_broken = |line: &str| {
            index.file(path).is_some_and(|old| {
                old.facts().syntax_errors.iter().any(|&at| old.text().line(old.text().line_at(at)) == line)
            })
        };
        for at in csharp::extract(text.as_str()).map(|facts| facts.syntax_errors).unwrap_or_default() {
            let line = text.line_at(at);
            let column = text.slice(text.span_of_lines(line, line).start..at).encode_utf16().count() as u32 + 1;
            found.extend(
                (!was_broken(text.line(line)))
                    .then(|| Finding::new(Severity::Error, "syntax", (path, line, column), "this does not parse")),
            );
        }
    }
    found
}
