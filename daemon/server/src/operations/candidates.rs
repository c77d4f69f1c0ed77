//! Alternative edits, checked side by side.

use std::collections::HashSet;

use fuse_engine::query::{Asker, Renderable};
use fuse_proto::{self as proto, Answer, Failure, Outcome};
use serde::Serialize;

use crate::checking::{Judgement, Options, Verdict, judge};
use crate::editing::Draft;
use crate::serving::{Layout, Request, WorkspaceOperation};

const DEFAULT_MOST: u32 = 4;
const MAX_CANDIDATES: u32 = 32;
const MOST_ROWS: usize = 5;

#[derive(Serialize)]
struct Comparison {
    /// The only clean one, when every other is known not to be.
    winner: Option<String>,
    candidates: Vec<Candidate>,
}

#[derive(Serialize)]
struct Candidate {
    id: String,
    #[serde(flatten)]
    verdict: Verdict,
}

impl WorkspaceOperation for proto::CandidatesRequest {
    const LAYOUT: Layout = Layout::Verdict;

    async fn answer(self, request: &Request) -> Result<Answer, Failure> {
        let given = self.candidates;
        let most = self.max_candidates.filter(|most| *most > 0).unwrap_or(DEFAULT_MOST).min(MAX_CANDIDATES);
        if given.len() > most as usize {
            return Err(Failure::limit_exceeded(format!(
                "there are {} candidates, and the limit is {most}; it can be raised to {MAX_CANDIDATES}",
                given.len()
            )));
        }
        let ids: HashSet<_> = given.iter().map(|candidate| &candidate.id).collect();
        if given.is_empty() || ids.len() < given.len() {
            return Err(Failure::validation("give at least one candidate, each with an id of its own"));
        }
        let snapshot = request.snapshot().await?;
        let mut candidates = Vec::new();
        for proto::Candidate { id, edits } in given {
            let draft = request
                .draft(Draft::default(), &snapshot, edits)
                .map_err(|failure| Failure { message: format!("candidate {id}: {}", failure.message), ..failure })?;
            let mut verdict =
                judge(request, &snapshot, &draft, &Options { analyzers: true, always_builds: false, limit: None })
                    .await?;
            request.note_verdict(&verdict, snapshot.index(), true);
            verdict.left_out += verdict.diagnostics.drain(MOST_ROWS.min(verdict.diagnostics.len())..).count();
            candidates.push(Candidate { id, verdict });
        }
        let with =
            |wanted| candidates.iter().filter(|candidate| candidate.verdict.verdict == wanted).collect::<Vec<_>>();
        let (winner, outcome) = match (&with(Judgement::Clean)[..], &with(Judgement::Unknown)[..]) {
            ([only], []) => (Some(only.id.clone()), Outcome::Answered),
            ([], []) => (None, Outcome::Negative),
            ([] | [_], _) => (None, Outcome::Abstained),
            _ => (None, Outcome::Answered),
        };
        Ok(request.reply(&Comparison { winner, candidates }, outcome))
    }

    fn runs_tools(&self) -> bool {
        true
    }
}

impl Renderable for Comparison {
    fn text(&self, asker: &Asker) -> String {
        let clean = self.candidates.iter().filter(|candidate| candidate.verdict.verdict == Judgement::Clean).count();
        let headline = self.winner.as_ref().map_or_else(
            || format!("no winner: {clean} of {} are known to be clean", self.candidates.len()),
            |id| format!("winner: {id}"),
        );
        self.candidates
            .iter()
            .fold(headline, |text, candidate| format!("{text}\n{}: {}", candidate.id, candidate.verdict.text(asker)))
    }
}
