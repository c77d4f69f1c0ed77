//! `map`: an outline of a workspace.

use fuse_engine::query::{Detail, map};
use fuse_proto::{self as proto, Answer, Failure};

use crate::serving::{Request, WorkspaceOperation};

impl WorkspaceOperation for proto::MapRequest {
    async fn answer(self, request: &Request) -> Result<Answer, Failure> {
        let detail = match self.detail() {
            proto::Detail::All => Detail::All,
            proto::Detail::Symbols => Detail::Symbols,
            proto::Detail::Routes => Detail::Routes,
        };
        request.query(move |graph, asker| Ok(map(graph, asker, detail, self.max_rows))).await
    }
}
