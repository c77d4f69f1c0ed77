//! What a `clean` verdict on an edit rested on, and whether it still holds when the edit is applied.

use std::hash::BuildHasher;

use fuse_engine::index::Index;
use fuse_engine::query::Answer as _;
use fuse_proto::{self as proto, Failure};
use prost::Message;

use super::check::{Options, judge};
use super::verdict::{Judgement, Verdict};
use super::{Report, Request, refactor};
use crate::editing::Draft;
use crate::sessions::{Grounds, Judge};

impl Request {
    /// A caller who has seen another verdict may apply the edit whatever has changed since.
    pub(super) fn note_verdict(&self, verdict: &Verdict, index: &Index, analyzers: bool) {
        match &verdict.edit_id {
            Some(id) if verdict.verdict == Judgement::Clean => self.note_clean(id, index, Judge::Check { analyzers }),
            Some(id) => self.services.sessions.grounds.remove(&self.place.root, id),
            None => {}
        }
    }

    pub(super) fn note_clean(&self, id: &str, index: &Index, judge: Judge) {
        self.services.sessions.grounds.put(&self.place.root, id, Grounds { files: digest(index), judge });
    }

    /// Judges an edit again if any file has changed since it was found clean.
    pub(super) async fn confirm_verdict(&self, id: &str, draft: &Draft, report: Report<'_>) -> Result<(), Failure> {
        let Some(grounds) = self.services.sessions.grounds.get(&self.place.root, id) else { return Ok(()) };
        let snapshot = self.snapshot().await?;
        if grounds.files == digest(snapshot.index()) {
            return Ok(());
        }
        let outdated =
            |now: &str| Failure::conflict(format!("other files have changed since edit {id} was clean; {now}"));
        match &grounds.judge {
            &Judge::Check { analyzers } => {
                let options = Options { analyzers, always_builds: false, limit: Some(5) };
                let verdict = judge(self, &snapshot, draft, &options, report).await?;
                if verdict.verdict == Judgement::Clean {
                    return Ok(());
                }
                Err(outdated(&format!(
                    "mend it, or check it again to apply it as it is\n{}",
                    verdict.text(&self.asker)
                )))
            }
            Judge::Refactoring { request, folder } => {
                let wanted = proto::Refactor::decode(&request[..]).map_err(Failure::internal)?;
                let again = refactor::carry_out(self, &snapshot, &wanted, folder).await;
                let is_same = again.is_ok_and(|again| again.edit_id.as_deref() == Some(id));
                is_same
                    .then_some(())
                    .ok_or_else(|| outdated("it would now be another, so ask for the refactoring again"))
            }
        }
    }
}

fn digest(index: &Index) -> u64 {
    let of_file =
        |file: &fuse_engine::index::File| rustc_hash::FxBuildHasher.hash_one((&file.path, &file.content.hash));
    index.files.values().fold(0, |sum, file| sum.wrapping_add(of_file(file)))
}
