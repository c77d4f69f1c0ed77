//! `check`: the compiler's verdict on proposed content, or the reason why there is none.

use std::fmt::{self, Display};

use fuse_engine::csharp;
use fuse_engine::index::{Index, extension_of};
use fuse_engine::projects::{Missing, Tier};
use fuse_engine::query::{Answer as Renderable, Asker, Page, count};
use fuse_engine::source::{Text, decode};
use fuse_proto::{self as proto, Answer, Failure, Outcome};
use serde::Serialize;

use super::Request;
use super::status::IndexState;
use crate::compiler::Edit;
use crate::host::protocol::{Finding, ProjectVerdict, Severity};

const MAX_CONTENT_BYTES: usize = 16 << 20;
const MOST_ROWS: usize = 50;
const MOST_PREEXISTING_ROWS: usize = 5;
const MOST_MISSING_ROWS: usize = 3;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Verdict {
    grade: &'static str,
    verdict: &'static str,
    /// What the edit introduces in exact projects.
    diagnostics: Vec<Finding>,
    introduced_errors: usize,
    preexisting_errors: usize,
    /// The first few of those.
    preexisting: Vec<Finding>,
    projects: Vec<ProjectRow>,
    missing: Vec<Missing>,
    /// What the edit seems to introduce where the compiler lacks its real inputs.
    advisory: Vec<Finding>,
    left_out: usize,
}

#[derive(Serialize)]
struct ProjectRow {
    path: String,
    tier: Tier,
    verdict: &'static str,
}

pub async fn answer(request: &Request, check: proto::Check) -> Result<Answer, Failure> {
    let edits = read_edits(request, check.edits)?;
    let snapshot = request.snapshot().await?;
    let compiler = &request.workspace.compiler;
    let projects = compiler.check(snapshot.index(), &request.caller.toolchain, &edits, !check.skip_analyzers).await;

    // The host confirmed each project's inputs for this check, and may know better than the index by now.
    let latest = request.workspace.link.latest();
    let known = &latest.index().projects;
    if projects.iter().any(|project| {
        project.tier != Tier::Unloaded
            && known.find(&project.path).is_some_and(|id| known.all[id].tier() != project.tier)
    }) {
        compiler.refresh(&request.caller.toolchain, false);
    }
    let unparsed = if projects.iter().all(|project| project.tier == Tier::Unloaded) {
        tokio::task::block_in_place(|| syntax_errors(snapshot.index(), &edits))
    } else {
        Vec::new()
    };
    let verdict = Verdict::of(&projects, unparsed, &request.asker);
    let outcome = match verdict.verdict {
        "clean" => Outcome::Answered,
        "errors" => Outcome::Negative,
        _ => Outcome::Abstained,
    };
    Ok(request.reply(&verdict, &IndexState::of(&request.workspace, latest.index()), outcome))
}

fn read_edits(request: &Request, given: Vec<proto::Edit>) -> Result<Vec<Edit>, Failure> {
    let mut edits: Vec<Edit> = Vec::new();
    for edit in given {
        let path = request.place.file(&edit.file)?;
        let content =
            edit.content.ok_or_else(|| Failure::validation(format!("give the proposed content of {path}")))?;
        if content.len() > MAX_CONTENT_BYTES {
            return Err(Failure::limit_exceeded(format!(
                "the content of {path} is larger than {} MiB",
                MAX_CONTENT_BYTES >> 20
            )));
        }
        edits.retain(|earlier| earlier.path != path);
        edits.push(Edit { path, text: decode(&content) });
    }
    if edits.is_empty() { Err(Failure::validation("give a file and its proposed content")) } else { Ok(edits) }
}

/// With no compiler, the places where the parser stumbles on lines that it did not stumble on before.
fn syntax_errors(index: &Index, edits: &[Edit]) -> Vec<Finding> {
    let mut found = Vec::new();
    for edit in edits.iter().filter(|edit| extension_of(&edit.path) == "cs") {
        let text = Text::new(edit.text.clone());
        let was_broken = |line: &str| {
            index.file(&edit.path).is_some_and(|old| {
                old.facts().syntax_errors.iter().any(|&at| old.text().line(old.text().line_at(at)) == line)
            })
        };
        for at in csharp::extract(&edit.text).map(|facts| facts.syntax_errors).unwrap_or_default() {
            let line = text.line_at(at);
            let column = text.slice(text.span_of_lines(line, line).start..at).encode_utf16().count() as u32 + 1;
            let (id, message) = ("syntax".to_owned(), "this does not parse".to_owned());
            found.extend((!was_broken(text.line(line))).then(|| Finding {
                severity: Severity::Error,
                path: edit.path.clone(),
                line,
                column,
                id,
                message,
                frameworks: Vec::new(),
            }));
        }
    }
    found
}

impl Verdict {
    fn of(projects: &[ProjectVerdict], unparsed: Vec<Finding>, asker: &Asker) -> Self {
        let is_error = |finding: &Finding| finding.severity == Severity::Error;
        let verdict_of = |project: &ProjectVerdict| match project.tier {
            Tier::Exact if project.introduced.iter().any(is_error) => "errors",
            Tier::Exact => "clean",
            _ => "unknown",
        };
        let any = |verdict| projects.iter().any(|project| verdict_of(project) == verdict);
        let verdict = if any("errors") {
            "errors"
        } else if any("unknown") || projects.is_empty() {
            "unknown"
        } else {
            "clean"
        };
        let gather = |exact: bool, list: fn(&ProjectVerdict) -> &Vec<Finding>| {
            let mut all: Vec<_> = projects
                .iter()
                .filter(|project| (project.tier == Tier::Exact) == exact)
                .flat_map(list)
                .cloned()
                .collect();
            all.sort();
            all.dedup();
            // What a generator makes of broken source is a consequence, and not where to mend it.
            all.sort_by_key(|finding| (finding.severity, finding.path.ends_with(".g.cs")));
            all
        };
        let (introduced, preexisting) =
            (gather(true, |project| &project.introduced), gather(true, |project| &project.preexisting));
        let mut missing: Vec<Missing> = Vec::new();
        for each in projects.iter().flat_map(|project| &project.missing) {
            missing.extend(missing.iter().all(|known| known.cause != each.cause).then(|| each.clone()));
        }
        let mut page = Page::new(asker, None, MOST_ROWS);
        Self {
            grade: if verdict == "unknown" { "abstain" } else { "oracle" },
            verdict,
            introduced_errors: introduced.iter().filter(|finding| is_error(finding)).count(),
            diagnostics: page.take(introduced, |row| row),
            advisory: page.take(gather(false, |project| &project.introduced).into_iter().chain(unparsed), |row| row),
            preexisting_errors: preexisting.len(),
            preexisting: preexisting.into_iter().take(MOST_PREEXISTING_ROWS).collect(),
            projects: projects
                .iter()
                .filter(|project| !project.path.is_empty())
                .map(|project| ProjectRow {
                    path: project.path.clone(),
                    tier: project.tier,
                    verdict: verdict_of(project),
                })
                .collect(),
            missing,
            left_out: page.left_out,
        }
    }

    fn names(&self, verdicts: &[&str]) -> String {
        const MOST_NAMES: usize = 6;
        let rows = self.projects.iter().filter(|project| verdicts.contains(&project.verdict));
        let names: Vec<_> =
            rows.map(|project| fuse_engine::index::file_name_of(&project.path).trim_end_matches(".csproj")).collect();
        match names.split_at_checked(MOST_NAMES) {
            Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
            _ => names.join(", "),
        }
    }
}

impl Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = if self.severity == Severity::Error { "error" } else { "warning" };
        write!(out, "{}:{}:{} {severity} {}: {}", self.path, self.line, self.column, self.id, self.message)?;
        if self.frameworks.is_empty() { Ok(()) } else { write!(out, " [{}]", self.frameworks.join(", ")) }
    }
}

impl Renderable for Verdict {
    fn text(&self, asker: &Asker) -> String {
        let mut lines = vec![match self.verdict {
            "errors" => format!("errors (oracle): the edit introduces {}", count(self.introduced_errors, "error")),
            "clean" => format!("clean (oracle): nothing breaks in {}", self.names(&["clean"])),
            _ => "unknown (abstain): the compiler could not judge everything that this edit can break".to_owned(),
        }];
        lines.extend(self.diagnostics.iter().map(ToString::to_string));
        let (judged, unjudged) = (self.names(&["clean"]), self.names(&["unknown"]));
        if !unjudged.is_empty() {
            lines.extend((!judged.is_empty()).then(|| format!("no new errors in: {judged}")));
            lines.push(format!("not judged: {unjudged}"));
        }
        lines.extend(self.missing.iter().take(MOST_MISSING_ROWS).map(|missing| format!("missing: {missing}")));
        lines.extend(
            (self.missing.len() > MOST_MISSING_ROWS)
                .then(|| format!("{} lists the rest", asker.hint("`fusectl doctor`", "fuse_workspace action=doctor"))),
        );
        lines.extend(self.advisory.iter().map(|finding| format!("advisory: {finding}")));
        lines.extend((self.left_out > 0).then(|| format!("{} more; mend these and check again", self.left_out)));
        if self.preexisting_errors > 0 {
            lines.push(format!(
                "the build still fails: {} from before this edit",
                count(self.preexisting_errors, "error")
            ));
            lines.extend(self.preexisting.iter().map(|finding| format!("before: {finding}")));
        }
        lines.join("\n")
    }
}
