//! The answer of `check` and `gate`: the projects' verdicts, merged into one.

use fuse_engine::index::Index;
use fuse_engine::projects::{Missing, Tier};
use fuse_engine::query::{Asker, Page, Renderable, count};
use fuse_engine::solutions::Solutions;
use fuse_files::paths::file_name_of;
use fuse_proto::Outcome;
use serde::Serialize;

use crate::diagnostics::{Diagnostic, ProjectVerdict};
use crate::serving::Request;

const MOST_ROWS: usize = 50;
const MOST_PREEXISTING_ROWS: usize = 5;
const MOST_MISSING_ROWS: usize = 3;
const MOST_NAMES: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    Oracle,
    Build,
    Abstain,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Judgement {
    Clean,
    Unknown,
    Errors,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Verdict {
    pub grade: Grade,
    pub verdict: Judgement,
    /// What the edit introduces in the projects that were judged, then its wiring faults.
    pub diagnostics: Vec<Diagnostic>,
    pub introduced_errors: usize,
    pub preexisting_errors: usize,
    /// The first few of those.
    preexisting: Vec<Diagnostic>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edit_id: Option<String>,
    projects: Vec<ProjectRow>,
    pub missing: Vec<Missing>,
    /// What the edit seems to introduce where the compiler lacks its real inputs.
    advisory: Vec<Diagnostic>,
    /// The ids of their rules, or `all`.
    pub skipped_analyzers: Vec<String>,
    /// The edited sources that are in no project.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_compiled: Vec<String>,
    pub left_out: usize,
}

#[derive(Serialize)]
struct ProjectRow {
    path: String,
    tier: Tier,
    verdict: Judgement,
}

impl Judgement {
    fn of(project: &ProjectVerdict) -> Self {
        if !project.is_judged() {
            Self::Unknown
        } else if project.has_new_error() {
            Self::Errors
        } else {
            Self::Clean
        }
    }

    pub fn outcome(self) -> Outcome {
        match self {
            Self::Clean => Outcome::Answered,
            Self::Errors => Outcome::Negative,
            Self::Unknown => Outcome::Abstained,
        }
    }
}

impl Verdict {
    pub fn of(
        grade: Grade,
        projects: &[ProjectVerdict],
        faults: Vec<Diagnostic>,
        unparsed: Vec<Diagnostic>,
        limit: Option<u32>,
        request: &Request,
    ) -> Self {
        // The worst project decides. Edits that reach no project are clean.
        let verdict = projects.iter().map(Judgement::of).max().unwrap_or(Judgement::Clean);
        let latest = request.workspace.link.latest();
        // An ignored lock file is the machine's own, and the next restore rewrites it unnoticed.
        let matters =
            |diagnostic: &&Diagnostic| diagnostic.id != "lock-file" || latest.index().file(&diagnostic.path).is_some();
        let gather = |exact: bool, list: fn(&ProjectVerdict) -> &Vec<Diagnostic>| {
            let mut all: Vec<_> = projects
                .iter()
                .filter(|project| project.is_judged() == exact)
                .flat_map(list)
                .filter(matters)
                .cloned()
                .collect();
            all.sort();
            all.dedup_by(|later, earlier| {
                later.is_same_as(earlier) && {
                    earlier.repairs.append(&mut later.repairs);
                    true
                }
            });
            // What a generator makes of broken source is a consequence, and not where to mend it.
            all.sort_by_key(|diagnostic| {
                (diagnostic.severity, diagnostic.path.ends_with(".g.cs"), diagnostic.repairs.is_empty())
            });
            all
        };
        let introduced = gather(true, |project| &project.introduced);
        let preexisting = gather(true, |project| &project.preexisting);
        let (errors, warnings): (Vec<_>, Vec<_>) = introduced.into_iter().partition(Diagnostic::is_error);
        let mut missing: Vec<Missing> = Vec::new();
        // A project is left unbuilt only when there are errors to mend first.
        for each in projects.iter().filter(|project| !project.buildable).flat_map(|project| &project.missing) {
            if missing.iter().all(|known| known.cause != each.cause) {
                missing.push(each.clone());
            }
        }
        let mut skipped_analyzers: Vec<_> = projects.iter().flat_map(|project| project.skipped_rules.clone()).collect();
        skipped_analyzers.sort();
        skipped_analyzers.dedup();
        let known = &latest.index().projects;
        let row = |project: &ProjectVerdict| ProjectRow {
            path: project.path.clone(),
            // Users are shown the project's own tier, and not the build's.
            tier: if grade == Grade::Build {
                known.find(&project.path).map_or(Tier::Unloaded, |id| known.all[id].tier())
            } else {
                project.tier
            },
            verdict: Judgement::of(project),
        };
        let mut page = Page::new(&request.asker, limit, MOST_ROWS);
        Self {
            grade: if verdict == Judgement::Unknown { Grade::Abstain } else { grade },
            verdict,
            introduced_errors: errors.len(),
            diagnostics: listed_within(&mut page, errors, faults, warnings),
            advisory: page.take(gather(false, |project| &project.introduced).into_iter().chain(unparsed), |row| row),
            preexisting_errors: preexisting.len(),
            preexisting: preexisting.into_iter().take(MOST_PREEXISTING_ROWS).collect(),
            edit_id: None,
            projects: projects.iter().filter(|project| !project.path.is_empty()).map(row).collect(),
            missing,
            skipped_analyzers,
            not_compiled: Vec::new(),
            left_out: page.left_out,
        }
    }

    pub fn skip_all_analyzers(&mut self) {
        self.skipped_analyzers = vec!["all".to_owned()];
    }

    /// Takes in the projects that the edit does not reach. All that is wrong in them is from before.
    pub fn add_unreached(&mut self, diagnosed: Vec<ProjectVerdict>, index: &Index) {
        let solutions = Solutions::of(index);
        for project in diagnosed.into_iter().filter(ProjectVerdict::is_judged) {
            if self.projects.iter().all(|known| known.path != project.path) && solutions.builds(index, &project.path) {
                self.add_old_errors(project.introduced);
                self.projects.push(ProjectRow { path: project.path, tier: project.tier, verdict: Judgement::Clean });
            }
        }
    }

    pub fn add_old_errors(&mut self, mut diagnostics: Vec<Diagnostic>) {
        diagnostics.retain(Diagnostic::is_error);
        self.preexisting_errors += diagnostics.len();
        self.preexisting.extend(diagnostics);
        self.preexisting.truncate(MOST_PREEXISTING_ROWS);
    }

    /// The paths of the projects that were compiled.
    pub fn judged(&self) -> impl Iterator<Item = &str> {
        self.projects.iter().filter(|project| project.verdict != Judgement::Unknown).map(|project| &*project.path)
    }

    pub fn outcome(&self) -> Outcome {
        self.verdict.outcome()
    }

    /// Who judged, unless the verdict is unknown.
    pub fn grade_word(&self) -> &'static str {
        if self.grade == Grade::Build { "build" } else { "oracle" }
    }

    pub fn headline(&self) -> String {
        let grade = self.grade_word();
        match self.verdict {
            Judgement::Errors => {
                format!("errors ({grade}): the edit introduces {}", count(self.introduced_errors, "error"))
            }
            Judgement::Clean if self.projects.is_empty() => format!("clean ({grade}): no build reads the edited files"),
            Judgement::Clean => format!("clean ({grade}): nothing breaks in {}", self.names(Judgement::Clean)),
            Judgement::Unknown => {
                "unknown (abstain): the compiler could not judge everything that this edit can break".to_owned()
            }
        }
    }

    /// What is wrong, and what could not be judged.
    pub fn troubles(&self, asker: &Asker) -> Vec<String> {
        let mut lines: Vec<_> = self.diagnostics.iter().map(ToString::to_string).collect();
        let judged = self.names(Judgement::Clean);
        let unjudged = self.names(Judgement::Unknown);
        if !unjudged.is_empty() {
            if !judged.is_empty() {
                lines.push(format!("no new errors in: {judged}"));
            }
            lines.push(format!("not judged: {unjudged}"));
        }
        lines.extend(self.missing.iter().take(MOST_MISSING_ROWS).map(|missing| format!("missing: {missing}")));
        if self.missing.len() > MOST_MISSING_ROWS {
            lines.push(format!("{} lists the rest", asker.hint("`fusectl doctor`", "fuse_workspace action=doctor")));
        }
        lines.extend(self.advisory.iter().map(|diagnostic| format!("advisory: {diagnostic}")));
        if self.left_out > 0 {
            lines.push(format!("{} more; {} lists all", self.left_out, asker.hint("`--limit 0`", "limit=0")));
        }
        if !self.not_compiled.is_empty() {
            lines.push(format!(
                "no project compiles: {}",
                listed(self.not_compiled.iter().map(|path| &**path).collect())
            ));
        }
        if self.preexisting_errors > 0 {
            lines.push(format!("the build still fails: {} from before", count(self.preexisting_errors, "error")));
            lines.extend(self.preexisting.iter().map(|diagnostic| format!("before: {diagnostic}")));
        }
        lines
    }

    /// The lines below the headline.
    pub fn details(&self, asker: &Asker) -> Vec<String> {
        let mut lines = self.troubles(asker);
        lines.extend(match &self.skipped_analyzers[..] {
            [] => None,
            [all] if all == "all" => Some("analyzers skipped: all".to_owned()),
            rules => Some(format!(
                "analyzers skipped (whole-project, warnings only): {}",
                listed(rules.iter().map(|rule| &**rule).collect())
            )),
        });
        lines
    }

    fn names(&self, verdict: Judgement) -> String {
        let rows = self.projects.iter().filter(|project| project.verdict == verdict);
        listed(
            rows.map(|project| file_name_of(&project.path).trim_end_matches(".csproj").trim_end_matches(".vbproj"))
                .collect(),
        )
    }
}

/// Errors and faults get room first, then each error's best repair, then its others, then the warnings.
fn listed_within(
    page: &mut Page,
    mut errors: Vec<Diagnostic>,
    faults: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    let repairs: Vec<_> = errors.iter_mut().map(|error| std::mem::take(&mut error.repairs)).collect();
    let mut rows = page.take(errors, |row| row);
    let faults = page.take(faults, |row| row);
    for rank in 0..repairs.iter().map(Vec::len).max().unwrap_or(0) {
        for (row, offered) in rows.iter_mut().zip(&repairs) {
            let repair = offered.get(rank).filter(|repair| row.repairs.len() == rank && page.admits(repair));
            row.repairs.extend(repair.cloned());
        }
    }
    rows.extend(faults);
    rows.extend(page.take(warnings, |row| row));
    rows
}

pub fn listed(names: Vec<&str>) -> String {
    match names.split_at_checked(MOST_NAMES) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

impl Renderable for Verdict {
    fn text(&self, asker: &Asker) -> String {
        let id = self.edit_id.iter().map(|id| format!("editId: {id}"));
        [self.headline()].into_iter().chain(self.details(asker)).chain(id).collect::<Vec<_>>().join("\n")
    }
}
