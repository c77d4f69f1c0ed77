//! `check`: the verdict on proposed edits.

use fuse_proto::edit::Form;
use fuse_proto::{self as proto, Answer, Failure};

use crate::checking::{Options, judge};
use crate::editing::Draft;
use crate::serving::{Layout, Request, WorkspaceOperation};

impl WorkspaceOperation for proto::CheckRequest {
    const LAYOUT: Layout = Layout::Verdict;

    async fn answer(self, request: &Request) -> Result<Answer, Failure> {
        let options = Options {
            analyzers: !self.skip_analyzers,
            always_builds: self.grade() == proto::Grade::Build,
            limit: self.limit,
        };
        let snapshot = request.snapshot().await?;
        let start = if self.edit_id.is_empty() { Draft::default() } else { request.kept_draft(&self.edit_id)? };
        let whole_file = self.file.map(|file| Form::Content(file).into());
        let draft = request.draft(start, &snapshot, whole_file.into_iter().chain(self.edits).collect())?;
        let verdict = judge(request, &snapshot, &draft, &options).await?;
        request.note_verdict(&verdict, snapshot.index(), options.analyzers);
        Ok(request.reply(&verdict, verdict.outcome()))
    }

    fn runs_tools(&self) -> bool {
        true
    }

    fn file(&self) -> Option<&str> {
        self.file.as_ref().map(|given| &*given.file)
    }
}
