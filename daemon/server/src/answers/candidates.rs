//! Alternative edits, checked side by side.

use fuse_engine::query::{Answer as Renderable, Asker};
use fuse_proto::{Answer, Failure, Outcome};
use serde::Serialize;

use super::check::{Options, judge};
use super::verdict::{Judgement, Verdict};
use super::{Report, Request};
use crate::editing::{Draft, candidates_from_json};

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

pub async fn answer(request: &Request, json: &[u8], most: Option<u32>, report: Report<'_>) -> Result<Answer, Failure> {
    let (given, most) =
        (candidates_from_json(json)?, most.filter(|most| *most > 0).unwrap_or(DEFAULT_MOST).min(MAX_CANDIDATES));
    if given.len() > most as usize {
        return Err(Failure::limit_exceeded(format!(
            "there are {} candidates, and the limit is {most}; it can be raised to {MAX_CANDIDATES}",
            given.len()
        )));
    }
    if given.is_empty()
        || given.iter().enumerate().any(|(at, (id, _))| given[..at].iter().any(|(earlier, _)| earlier == id))
    {
        return Err(Failure::validation("give at least one candidate, each with an id of its own"));
    }
    let (snapshot, mut candidates) = (request.snapshot().await?, Vec::new());
    for (id, forms) in given {
        let draft = request
            .draft(Draft::default(), &snapshot, forms)
            .map_err(|failure| Failure { message: format!("candidate {id}: {}", failure.message), ..failure })?;
        let mut verdict =
            judge(request, &snapshot, &draft, &Options { analyzers: true, always_builds: false, limit: None }, report)
                .await?;
        request.note_verdict(&verdict, snapshot.index(), true);
        verdict.left_out += verdict.diagnostics.drain(MOST_ROWS.min(verdict.diagnostics.len())..).count();
        candidates.push(Candidate { id, verdict });
    }
    let with = |wanted| candidates.iter().filter(|candidate| candidate.verdict.verdict == wanted).collect::<Vec<_>>();
    let (winner, outcome) = match (&with(Judgement::Clean)[..], &with(Judgement::Unknown)[..]) {
        ([only], []) => (Some(only.id.clone()), Outcome::Answered),
        ([], []) => (None, Outcome::Negative),
        ([] | [_], _) => (None, Outcome::Abstained),
        _ => (None, Outcome::Answered),
    };
    Ok(request.reply(&Comparison { winner, candidates }, outcome))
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
