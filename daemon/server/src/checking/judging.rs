//! The verdict on proposed edits: from the resident compiler where it can be sure, and else from a real build.

use std::collections::BTreeSet;
use std::sync::Arc;

use fuse_engine::index::Index;
use fuse_engine::projects::Tier;
use fuse_engine::snapshot::Snapshot;
use fuse_engine::source::Text;
use fuse_engine::{csharp, introduced_faults};
use fuse_files::kinds::is_source;
use fuse_files::paths::extension_of;
use fuse_proto::edit::Form;
use fuse_proto::{Failure, Replacement};
use tokio::task::block_in_place;

use super::malformed;
use super::malformed::Changed;
use super::verdict::{Grade, Verdict};
use crate::building::{Feeds, Overlay};
use crate::compiler::{Comparison, Edits, Resident};
use crate::diagnostics::{Diagnostic, ProjectVerdict, Severity};
use crate::editing::Draft;
use crate::serving::Request;
use crate::workspace::Alias;

pub struct Options {
    pub analyzers: bool,
    pub always_builds: bool,
    /// The most diagnostics to list; 0 lists all.
    pub limit: Option<u32>,
}

/// What the compilers say of some edits.
struct Compiled {
    grade: Grade,
    projects: Vec<ProjectVerdict>,
    /// The edited files that cannot affect any build.
    unread: Vec<String>,
}

pub async fn judge(
    request: &Request,
    snapshot: &Arc<Snapshot>,
    draft: &Draft,
    options: &Options,
) -> Result<Verdict, Failure> {
    let edit_id = request.keep(draft)?;
    let index = snapshot.index();
    let wiring = tokio::task::spawn_blocking({
        let snapshot = snapshot.clone();
        let draft = draft.clone();
        move || wiring_warnings(&snapshot, &draft)
    });
    let aliases = request.workspace.aliases_of(draft.files.keys().map(String::as_str));
    let edits = edits_of(draft, &aliases)?;
    let with_other_projects = edits.with_other_projects(index);
    let after = with_other_projects.as_ref().unwrap_or(index);

    // A solution or a nuget.config that no longer parses stops a build before any compiler runs.
    let (errors, mut warnings): (Vec<_>, Vec<_>) =
        file_faults(request, after, draft).into_iter().partition(Diagnostic::is_error);
    let Compiled { grade, mut projects, unread } = if errors.is_empty() {
        compile(request, [index, after], &edits, options).await
    } else {
        let stopped = ProjectVerdict::stopped_by(errors);
        let grade = if options.always_builds { Grade::Build } else { Grade::Oracle };
        Compiled { grade, projects: vec![stopped], unread: Vec::new() }
    };
    keep_repairs(request, snapshot, draft, &mut projects);
    let has_no_compiler = !projects.is_empty() && projects.iter().all(|project| project.tier == Tier::Unloaded);
    let unparsed = if has_no_compiler { block_in_place(|| syntax_errors(index, draft)) } else { Vec::new() };
    warnings.extend(wiring.await.unwrap_or_default());

    let mut verdict = Verdict::of(grade, &projects, warnings, unparsed, options.limit, request);
    let is_compiled_by_link = |path: &str| aliases.iter().any(|it| it.target == path && !unread.contains(&it.path));
    let is_left_out = |path: &&String| is_source(path) && draft.files.contains_key(*path) && !is_compiled_by_link(path);
    verdict.not_compiled = unread.iter().filter(is_left_out).cloned().collect();
    verdict.edit_id = Some(edit_id);
    if grade == Grade::Oracle && !options.analyzers {
        verdict.skip_all_analyzers();
    }
    Ok(verdict)
}

/// The resident compiler knows a file under each of its paths; a mirror has the links themselves.
pub fn edits_of<'a>(draft: &'a Draft, aliases: &'a [Alias]) -> Result<Edits<'a>, Failure> {
    let linked = aliases.iter().map(|alias| (&*alias.path, draft.files[&alias.target].text.as_deref()));
    let bytes = draft.files.iter().map(|(path, file)| Ok((path.clone(), file.bytes(path)?)));
    Ok(Edits { texts: draft.texts().chain(linked).collect(), bytes: bytes.collect::<Result<_, Failure>>()? })
}

/// Asks the resident compiler, and builds the projects that it cannot be sure of.
async fn compile(request: &Request, [index, after]: [&Index; 2], edits: &Edits<'_>, options: &Options) -> Compiled {
    let compiler = &request.workspace.compiler;
    let toolchain = &request.caller.toolchain;
    let (Resident { projects, unread }, to_build) = if options.always_builds {
        (Resident::default(), compiler.reached(index, toolchain, edits).await)
    } else {
        let resident = compiler.check(index, toolchain, edits, options.analyzers).await;
        notice_new_tiers(request, &resident.projects, edits);
        let to_build = buildable(&resident.projects);
        if to_build.is_empty() {
            return Compiled { grade: Grade::Oracle, projects: resident.projects, unread: resident.unread };
        }
        (resident, to_build)
    };
    let states = Comparison {
        index,
        projects_after: after,
        before: &Overlay::new(),
        after: &edits.bytes,
        feeds: if options.always_builds { Feeds::Repository } else { Feeds::None },
    };
    let built = compiler.check_by_building(&states, &to_build, toolchain, &*request.report).await;
    Compiled { grade: Grade::Build, projects: with_built(projects, &to_build, built), unread }
}

/// Gives each repair an `editId` that stands for the draft with that repair on top.
fn keep_repairs(request: &Request, snapshot: &Snapshot, draft: &Draft, projects: &mut [ProjectVerdict]) {
    let diagnostics = projects.iter_mut().flat_map(|project| &mut project.introduced);
    for repair in diagnostics.flat_map(|diagnostic| &mut diagnostic.repairs) {
        let form = Form::Replace(Replacement {
            file: request.scope.root.join(&repair.file).to_string_lossy().into_owned(),
            old_text: repair.old_text.clone(),
            new_text: repair.new_text.clone(),
        });
        let mended = request.draft(draft.clone(), snapshot, vec![form.into()]);
        repair.edit_id = mended.and_then(|mended| request.keep(&mended)).ok();
    }
}

/// The projects that are left to a real build. Once there is an error, no build could change the verdict.
pub fn buildable(projects: &[ProjectVerdict]) -> BTreeSet<String> {
    if projects.iter().any(ProjectVerdict::has_new_error) {
        return BTreeSet::new();
    }
    projects.iter().filter(|project| project.buildable).map(|project| project.path.clone()).collect()
}

/// Puts a build's verdicts in the place of the resident compiler's, whose advice stays where the build gave none.
pub fn with_built(
    resident: Vec<ProjectVerdict>,
    asked: &BTreeSet<String>,
    mut built: Vec<ProjectVerdict>,
) -> Vec<ProjectVerdict> {
    let mut kept = Vec::new();
    for project in resident {
        match built.iter_mut().find(|other| other.path == project.path) {
            Some(unjudged) if !unjudged.is_judged() => unjudged.introduced = project.introduced,
            None if !asked.contains(&project.path) => kept.push(project),
            _ => {}
        }
    }
    kept.extend(built);
    kept
}

fn file_faults(request: &Request, after: &Index, draft: &Draft) -> Vec<Diagnostic> {
    let files = draft.files.iter().filter(|(path, _)| !is_source(path));
    let files: Vec<_> = files.map(|(path, file)| (path, file.original_text(), file.text.as_deref())).collect();
    let changed = files.iter().map(|(path, before, after)| Changed { path, before: before.as_deref(), after: *after });
    malformed::introduced(&request.scope.root, after, &changed.collect::<Vec<_>>())
}

/// The host confirmed each project's inputs for this check, and may know better than the index by now.
fn notice_new_tiers(request: &Request, projects: &[ProjectVerdict], edits: &Edits) {
    // Other edits change the tiers themselves.
    if !edits.paths().all(is_source) {
        return;
    }
    let latest = request.workspace.link.latest();
    let known = &latest.index().projects;
    if projects.iter().any(|project| {
        project.tier != Tier::Unloaded
            && known.find(&project.path).is_some_and(|id| known.all[id].tier() != project.tier)
    }) {
        request.workspace.compiler.refresh(&request.caller.toolchain, false);
    }
}

pub fn wiring_warnings(snapshot: &Snapshot, draft: &Draft) -> Vec<Diagnostic> {
    let index = snapshot.index();
    // Parsing the edited files again would double the time of a check in a library.
    if !fuse_engine::may_have_faults(index, draft.files.keys().map(|path| &**path)) {
        return Vec::new();
    }
    let after = draft.over(index);
    let changed = draft.files.keys().map(|path| &**path).collect::<Vec<_>>();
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
        .map(|fault| {
            Diagnostic::new(Severity::Warning, fault.kind.word(), (&fault.path, fault.line, 1), &fault.message)
        })
        .collect()
}

/// With no compiler, the places where the parser stumbles on lines that it did not stumble on before.
fn syntax_errors(index: &Index, draft: &Draft) -> Vec<Diagnostic> {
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
            if !was_broken(text.line(line)) {
                found.push(Diagnostic::new(Severity::Error, "syntax", (path, line, column), "this does not parse"));
            }
        }
    }
    found
}
