//! `test`: the tests that reach a symbol or a change, and what became of them.

mod answer;
mod running;

use std::sync::Arc;

use answer::Tested;
use fuse_engine::snapshot::Snapshot;
use fuse_engine::test_selection::Selection;
use fuse_files::paths::is_within;
use fuse_proto::{self as proto, Answer, Failure};
use tokio::task::block_in_place;

use crate::jobs::Reference;
use crate::replies::refusal;
use crate::serving::{Layout, Request, WorkspaceOperation};
use crate::testing::Run;

const DEFAULT_ROWS: u32 = 20;

impl WorkspaceOperation for proto::TestRequest {
    const LAYOUT: Layout = Layout::Verdict;

    async fn answer(self, request: &Request) -> Result<Answer, Failure> {
        let (snapshot, selection) = select(request, &self).await?;
        let run = if self.select_only {
            None
        } else if selection.tests.is_empty() && selection.whole_projects.is_empty() {
            Some(Run::default())
        } else {
            Some(running::run(request, snapshot.index(), &selection).await)
        };
        // A program that asks for JSON wants every row.
        let default = if request.asker.wants_json { 0 } else { DEFAULT_ROWS };
        let rows = Some(self.limit.unwrap_or(default) as usize).filter(|rows| *rows > 0).unwrap_or(usize::MAX);
        let tested = Tested::of(selection, run, rows);
        Ok(request.reply(&tested, tested.outcome()))
    }

    fn runs_tools(&self) -> bool {
        true
    }

    fn reference(&self, request: &Request) -> Result<Reference, Failure> {
        let commit = if self.symbol.trim().is_empty() { request.merge_base(&self.changed_since)? } else { None };
        Ok(Reference { commit, ..Reference::default() })
    }
}

async fn select(request: &Request, wanted: &proto::TestRequest) -> Result<(Arc<Snapshot>, Selection), Failure> {
    let (snapshot, mut selection) = match (wanted.symbol.trim(), wanted.changed_since.trim()) {
        ("", reference) => for_change(request, reference).await?,
        (symbol, "") => for_symbol(request, symbol).await?,
        _ => return Err(Failure::validation("give a symbol or a ref, not both")),
    };
    let index = snapshot.index();
    selection.whole_projects.extend(block_in_place(|| running::unindexed_tests(request, index, &selection)));
    selection.whole_projects.extend(running::linking_tests(request, index, &selection));
    Ok((snapshot, selection))
}

async fn for_change(request: &Request, reference: &str) -> Result<(Arc<Snapshot>, Selection), Failure> {
    let (snapshot, differences) = request.changes_since(reference).await?;
    let within = differences.iter().filter(|(path, _)| is_within(path, &request.asker.folder));
    let compared = block_in_place(|| request.workspace.compare(&snapshot, &request.services.store, within))?;
    let before = compared.before.index();
    let selection =
        block_in_place(|| compared.after.query(|after| Selection::for_change(before, after, &compared.paths)));
    Ok((snapshot, selection))
}

async fn for_symbol(request: &Request, symbol: &str) -> Result<(Arc<Snapshot>, Selection), Failure> {
    let snapshot = request.snapshot().await?;
    let selection = block_in_place(|| snapshot.query(|graph| Selection::for_symbol(graph, &request.asker, symbol)));
    Ok((snapshot, selection.map_err(refusal)?))
}
