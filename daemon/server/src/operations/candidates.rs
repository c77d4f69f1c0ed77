//! Alternative edits, checked side by side.

use std::collections::HashSet;

use fuse_engine::query::{Asker, Renderable};
use fuse_proto::{self as proto, Answer, Failure, Outcome};
use serde::Serialize;

use super::test::{TestJudgement, Tested, test_draft};
use crate::checking::{Judgement, Options, Verdict, judge};
use crate::editing::Draft;
use crate::serving::{Layout, Request, WorkspaceOperation};

const DEFAULT_MOST: u32 = 4;
const MAX_CANDIDATES: u32 = 32;
const MOST_ROWS: usize = 5;

#[derive(Serialize)]
struct Comparison {
    /// The only one that is clean, and passes if tests run, when every other is known not to.
    winner: Option<String>,
    candidates: Vec<Candidate>,
}

#[derive(Serialize)]
struct Candidate {
    id: String,
    #[serde(flatten)]
    verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    tests: Option<Tested>,
}

impl Candidate {
    fn standing(&self) -> Judgement {
        match self.tests.as_ref().map(|tests| tests.verdict) {
            Some(TestJudgement::Failed) => Judgement::Errors,
            Some(TestJudgement::Passed) if self.verdict.verdict == Judgement::Clean => Judgement::Clean,
            Some(_) => Judgement::Unknown,
            None => self.verdict.verdict,
        }
    }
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
            let tests = if self.run_tests && verdict.verdict != Judgement::Errors {
                Some(test_draft(request, draft, self.framework.trim(), MOST_ROWS).await?)
            } else {
                None
            };
            candidates.push(Candidate { id, verdict, tests });
        }
        let with = |wanted| candidates.iter().filter(|candidate| candidate.standing() == wanted).collect::<Vec<_>>();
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
        let clean = self.candidates.iter().filter(|candidate| candidate.standing() == Judgement::Clean).count();
        let good = if self.candidates.iter().any(|each| each.tests.is_some()) { "pass" } else { "be clean" };
        let headline = self.winner.as_ref().map_or_else(
            || format!("no winner: {clean} of {} are known to {good}", self.candidates.len()),
            |id| format!("winner: {id}"),
        );
        self.candidates.iter().fold(headline, |text, candidate| {
            let tests = candidate.tests.iter().map(|tests| format!("\ntests {}", tests.text(asker)));
            format!("{text}\n{}: {}{}", candidate.id, candidate.verdict.text(asker), tests.collect::<String>())
        })
    }
}
