//! The questions that the engine answers alone.

use fuse_engine::context::{self, Format};
use fuse_engine::query::{self, Detail, FindKind, ResolveKind, choose};
use fuse_proto::{self as proto, Answer, Failure};

use super::{Request, refusal};

const RESOLVE_KINDS: [(&str, ResolveKind); 2] = [("service", ResolveKind::Service), ("symbol", ResolveKind::Symbol)];

#[derive(Clone, Copy)]
enum Search {
    Find(FindKind),
    Resolve(ResolveKind),
}

const FIND_KINDS: [(&str, Search); 5] = [
    ("all", Search::Find(FindKind::All)),
    ("symbol", Search::Find(FindKind::Symbol)),
    ("path", Search::Find(FindKind::Path)),
    ("text", Search::Find(FindKind::Text)),
    ("service", Search::Resolve(ResolveKind::Service)),
];

pub async fn find(request: &Request, find: proto::Find) -> Result<Answer, Failure> {
    match choose("kind", &find.kind, &FIND_KINDS).map_err(refusal)? {
        Search::Find(kind) => {
            request.query(move |graph, asker| query::find(graph, asker, kind, &find.query, find.limit)).await
        }
        Search::Resolve(kind) => {
            request
                .query(move |graph, asker| {
                    Ok(query::resolve(graph, asker, kind, &find.query, find.limit)?.with_matches())
                })
                .await
        }
    }
}

pub async fn resolve(request: &Request, resolve: proto::Resolve) -> Result<Answer, Failure> {
    let kind = choose("kind", &resolve.kind, &RESOLVE_KINDS).map_err(refusal)?;
    request.query(move |graph, asker| query::resolve(graph, asker, kind, &resolve.query, resolve.limit)).await
}

pub async fn map(request: &Request, map: proto::Map) -> Result<Answer, Failure> {
    let detail =
        choose("detail", &map.detail, &[("all", Detail::All), ("symbols", Detail::Symbols)]).map_err(refusal)?;
    request.query(move |graph, asker| Ok(query::map(graph, asker, detail, map.max_rows))).await
}

pub async fn context(request: &Request, given: proto::Context) -> Result<Answer, Failure> {
    let formats = [("xml", Format::Xml), ("markdown", Format::Markdown), ("json", Format::Json)];
    let wanted = context::Request {
        format: choose("format", &given.format, &formats).map_err(refusal)?,
        files: given.files.iter().map(|file| request.place.file(file)).collect::<Result<_, _>>()?,
        seeds: given.seeds,
        services: given.services,
        depth: given.depth,
        max_tokens: given.max_tokens,
        plan_only: given.plan_only,
    };
    request.compute(move |graph, asker, state| context::context(graph, asker, &wanted, state)).await
}
