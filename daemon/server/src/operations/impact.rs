//! `impact`: what a change to a symbol can reach.

use fuse_engine::query::impact;
use fuse_proto::{self as proto, Answer, Failure};

use crate::serving::{Request, WorkspaceOperation};

impl WorkspaceOperation for proto::ImpactRequest {
    async fn answer(self, request: &Request) -> Result<Answer, Failure> {
        request.query(move |graph, asker| impact(graph, asker, &self.symbol, self.limit, self.depth)).await
    }
}
