//! `fuse_test`.

use fuse_client::Request;
use fuse_client::edits::candidates_from_json;
use fuse_client::proto::{self, Failure};
use serde_json::json;

use super::{Effect, Tool};
use crate::parameters::Parameters;

pub const TOOL: Tool = Tool {
    name: "fuse_test",
    description: "Run the tests that reach a symbol, or all that changed since a ref. With candidates: compile \
        alternative edits side by side.",
    effect: Effect::RunsTests,
    read,
};

fn read(given: &mut Parameters) -> Result<Request, Failure> {
    let request = proto::TestRequest {
        caller: None,
        symbol: given.text("symbol", ""),
        changed_since: given.text("changedSince", "Default HEAD."),
        select_only: given.flag("selectOnly", ""),
        limit: given.count("limit", "Most rows; default 20."),
    };
    let help = "A JSON array of {id,file,content} or {id,edits}.";
    let candidates = given.json("candidates", help, json!({"type": "string"}), candidates_from_json);
    let max_candidates = given.count("maxCandidates", "Default 4.");
    Ok(match candidates {
        Some(candidates) => proto::CandidatesRequest { caller: None, candidates, max_candidates }.into(),
        None => request.into(),
    })
}
