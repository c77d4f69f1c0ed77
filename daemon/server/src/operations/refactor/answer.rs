//! The answer of `refactor`.

use fuse_engine::edits::Site;
use fuse_engine::projects::Missing;
use fuse_engine::query::{Asker, Renderable, count};
use fuse_proto::Outcome;
use serde::Serialize;

use crate::diagnostics::Diagnostic;

const MOST_ROWS: usize = 15;
const MOST_LINES_IN_A_ROW: usize = 20;
/// A model applies a diff by its id, and need not read all of it.
const MAX_TOOL_DIFF_BYTES: usize = 8_000;

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Judgement {
    Clean,
    Refused,
    #[default]
    Unknown,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Proposed {
    pub verdict: Judgement,
    pub reason: Option<String>,
    /// Those that a refusal is about.
    pub sites: Vec<Site>,
    pub edit_id: Option<String>,
    pub files: Vec<String>,
    pub diff: String,
    pub unfollowed: Vec<Site>,
    /// The wiring faults that it introduces, as `check` lists them.
    pub diagnostics: Vec<Diagnostic>,
    pub without_token: Vec<Site>,
    pub missing: Vec<Missing>,
}

impl Proposed {
    pub fn refused(reason: String, sites: Vec<Site>) -> Self {
        Self { verdict: Judgement::Refused, reason: Some(reason), sites, ..Self::default() }
    }

    pub fn outcome(&self) -> Outcome {
        match self.verdict {
            Judgement::Clean => Outcome::Answered,
            Judgement::Refused => Outcome::Negative,
            Judgement::Unknown => Outcome::Abstained,
        }
    }
}

/// Neighbours in one file with one note share a row.
fn rows(label: &str, sites: &[Site]) -> Vec<String> {
    let alike = sites.chunk_by(|a, b| a.path == b.path && a.note == b.note);
    let shown: Vec<_> = alike.flat_map(|alike| alike.chunks(MOST_LINES_IN_A_ROW)).take(MOST_ROWS).collect();
    let left_out = sites.len() - shown.iter().map(|row| row.len()).sum::<usize>();
    let row = |row: &&[Site]| {
        let mut lines: Vec<_> = row.iter().map(|site| site.line.to_string()).collect();
        lines.dedup();
        format!("{label}{}:{} {}", row[0].path, lines.join(","), row[0].note)
    };
    shown.iter().map(row).chain((left_out > 0).then(|| format!("{label}and {left_out} more"))).collect()
}

impl Renderable for Proposed {
    fn text(&self, asker: &Asker) -> String {
        let mut lines = vec![match (&self.edit_id, &self.reason) {
            (Some(id), _) => format!("clean: {}, no new diagnostic; editId {id}", count(self.files.len(), "file")),
            (_, Some(reason)) => format!("refused: {reason}"),
            _ => format!("unknown: {}", self.missing.first().map(ToString::to_string).unwrap_or_default()),
        }];
        lines.extend(
            [
                rows("", &self.sites),
                rows("not followed: ", &self.unfollowed),
                rows("no token in scope: ", &self.without_token),
                self.diagnostics.iter().map(ToString::to_string).collect(),
            ]
            .concat(),
        );
        let most =
            if asker.is_tool_call { self.diff.floor_char_boundary(MAX_TOOL_DIFF_BYTES) } else { self.diff.len() };
        let (shown, rest) =
            self.diff[..most].rsplit_once('\n').map_or(("", ""), |(shown, _)| (shown, &self.diff[shown.len() + 1..]));
        if !shown.is_empty() {
            lines.push(shown.to_owned());
        }
        if !rest.is_empty() {
            lines.push({
                format!("{} more lines of the diff are left out; apply writes all of it", rest.lines().count())
            });
        }
        lines.join("\n")
    }
}
