//! From a request's edits to a draft, and drafts as they are kept under an `editId`.

use std::hash::BuildHasher;

use fuse_engine::index::{File, Index};
use fuse_engine::snapshot::Snapshot;
use fuse_engine::source::shorten;
use fuse_proto::{Edit, Failure};
use tokio::task::block_in_place;

use super::verdict::{Judgement, Verdict};
use crate::editing::{Draft, Proposal};
use crate::serving::Request;
use crate::sessions::{Grounds, Judge};

const MAX_EDITS: usize = 2_000;

impl Request {
    pub fn draft(&self, mut draft: Draft, snapshot: &Snapshot, edits: Vec<Edit>) -> Result<Draft, Failure> {
        if edits.len() > MAX_EDITS {
            return Err(Failure::limit_exceeded(format!("a request may hold {MAX_EDITS} edits")));
        }
        let mut forms = edits.into_iter().filter_map(|edit| edit.form);
        block_in_place(|| forms.try_for_each(|form| draft.apply(&self.scope, snapshot, form)))?;
        if draft.files.is_empty() {
            Err(Failure::validation("give a file and its proposed content, or edits"))
        } else {
            draft.refuse_markers(snapshot.index()).map(|()| draft)
        }
    }

    /// Gives the draft's `editId`.
    pub fn keep(&self, draft: &Draft) -> Result<String, Failure> {
        let proposal = Proposal::of(draft)?;
        let id = proposal.id();
        self.services.sessions.proposals.put(&self.scope.root, &id, proposal);
        Ok(id)
    }

    pub fn kept_draft(&self, id: &str) -> Result<Draft, Failure> {
        let unknown = || {
            Failure::validation(format!(
                "this workspace has no edit {}; one is kept for a day, so check it again",
                shorten(id, 40)
            ))
        };
        // Using an edit renews its grounds too.
        self.services.sessions.grounds.get(&self.scope.root, id.trim());
        self.services.sessions.proposals.get(&self.scope.root, id.trim()).ok_or_else(unknown)?.draft(&self.scope)
    }

    /// A caller who has seen another verdict may apply the edit whatever has changed since.
    pub fn note_verdict(&self, verdict: &Verdict, index: &Index, analyzers: bool) {
        match &verdict.edit_id {
            Some(id) if verdict.verdict == Judgement::Clean => self.note_clean(id, index, Judge::Check { analyzers }),
            Some(id) => self.services.sessions.grounds.remove(&self.scope.root, id),
            None => {}
        }
    }

    pub fn note_clean(&self, id: &str, index: &Index, judge: Judge) {
        self.services.sessions.grounds.put(&self.scope.root, id, Grounds { files: digest(index), judge });
    }
}

/// Changes with any indexed file.
pub fn digest(index: &Index) -> u64 {
    let of_file = |file: &File| rustc_hash::FxBuildHasher.hash_one((&file.path, &file.content.hash));
    index.files.values().fold(0, |sum, file| sum.wrapping_add(of_file(file)))
}
