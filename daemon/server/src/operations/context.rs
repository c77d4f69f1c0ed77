//! `context`: the source of some seeds, with outlines of their neighbours.

use fuse_engine::context;
use fuse_engine::query::ResolveKind;
use fuse_proto::{self as proto, Answer, Failure};

use super::localize::prepare_ranking;
use crate::serving::{Layout, Request, WorkspaceOperation};

impl WorkspaceOperation for proto::ContextRequest {
    const LAYOUT: Layout = Layout::Verbatim;

    async fn answer(self, request: &Request) -> Result<Answer, Failure> {
        let presentation = self.presentation.unwrap_or_default();
        let wanted = context::Request {
            presentation: request.presentation(&presentation)?,
            files: self.files.iter().map(|file| request.scope.file(file)).collect::<Result<_, _>>()?,
            seeds: self.seeds,
            services: self.services,
            wired: [
                (ResolveKind::Request, self.requests),
                (ResolveKind::Route, self.routes),
                (ResolveKind::Config, self.configs),
            ]
            .into_iter()
            .flat_map(|(kind, subjects)| subjects.into_iter().map(move |subject| (kind, subject)))
            .collect(),
            task: if self.task.trim().is_empty() { None } else { Some((self.task, prepare_ranking(request).await?)) },
            depth: self.depth,
        };
        let packed = request.compute(move |graph, asker, state| context::context(graph, asker, &wanted, state)).await?;
        Ok(request.deliver(packed, &presentation.session))
    }
}
