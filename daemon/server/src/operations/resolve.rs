//! `resolve`: what runs for a service, a request, a route or a section.

use fuse_engine::query::{ResolveKind, resolve};
use fuse_proto::{self as proto, Answer, Failure};

use crate::serving::{Request, WorkspaceOperation};

impl WorkspaceOperation for proto::ResolveRequest {
    async fn answer(self, request: &Request) -> Result<Answer, Failure> {
        let kind = match self.kind() {
            proto::ResolveKind::Service => ResolveKind::Service,
            proto::ResolveKind::Request => ResolveKind::Request,
            proto::ResolveKind::Route => ResolveKind::Route,
            proto::ResolveKind::Config => ResolveKind::Config,
            proto::ResolveKind::Symbol => ResolveKind::Symbol,
        };
        request.query(move |graph, asker| resolve(graph, asker, kind, &self.query, self.limit)).await
    }
}
