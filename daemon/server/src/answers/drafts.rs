//! From a request's edits to a draft, and drafts as they are kept under an `editId`.

use fuse_engine::snapshot::Snapshot;
use fuse_engine::source::{decode, shorten};
use fuse_proto::{self as proto, Failure};
use tokio::task::block_in_place;

use super::Request;
use crate::editing::{Draft, Form, Proposal};

pub fn whole_content(edit: proto::Edit) -> Result<Form, Failure> {
    let content =
        edit.content.ok_or_else(|| Failure::validation(format!("give the proposed content of {}", edit.file)))?;
    Ok(Form::Content { file: edit.file, content: decode(&content) })
}

impl Request {
    pub(super) fn draft(&self, mut draft: Draft, snapshot: &Snapshot, forms: Vec<Form>) -> Result<Draft, Failure> {
        block_in_place(|| forms.into_iter().try_for_each(|form| draft.apply(&self.place, snapshot, form)))?;
        if draft.files.is_empty() {
            Err(Failure::validation("give a file and its proposed content, or edits"))
        } else {
            draft.refuse_markers(snapshot.index()).map(|()| draft)
        }
    }

    /// Gives the draft's `editId`.
    pub(super) fn keep(&self, draft: &Draft) -> Result<String, Failure> {
        let proposal = Proposal::of(draft)?;
        let id = proposal.id();
        self.services.sessions.proposals.put(&self.place.root, &id, proposal);
        Ok(id)
    }

    pub(super) fn kept_draft(&self, id: &str) -> Result<Draft, Failure> {
        let unknown = || {
            Failure::validation(format!(
                "this workspace has no edit {}; one is kept for a day, so check it again",
                shorten(id, 40)
            ))
        };
        // Using an edit renews its grounds too.
        self.services.sessions.grounds.get(&self.place.root, id.trim());
        self.services.sessions.proposals.get(&self.place.root, id.trim()).ok_or_else(unknown)?.draft(&self.place)
    }
}
