//! `wiring`: each application's registrations and routes, and their faults.

use fuse_engine::query::{Drawing, overview};
use fuse_proto::{self as proto, Answer, Failure};

use crate::serving::{Request, WorkspaceOperation};

impl WorkspaceOperation for proto::WiringRequest {
    async fn answer(self, request: &Request) -> Result<Answer, Failure> {
        let drawing = match self.format() {
            proto::Drawing::Text => Drawing::Text,
            proto::Drawing::Mermaid => Drawing::Mermaid,
            proto::Drawing::Dot => Drawing::Dot,
        };
        request.query(move |graph, asker| Ok(overview(graph, asker, drawing, self.limit))).await
    }
}
