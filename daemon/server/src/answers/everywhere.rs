//! `find` in every warm workspace that the caller may read.

use fuse_engine::query::{Answer as Renderable, Asker, FindKind, Found, choose, find};
use fuse_proto::{self as proto, Answer, Failure, Outcome};
use serde::Serialize;

use super::{PATIENCE, Request, refusal};
use crate::access::Scope;
use crate::daemon::Daemon;

/// With the workspace's root before each path.
#[derive(Serialize)]
struct Everywhere {
    #[serde(flatten)]
    found: Found,
    workspaces: Vec<String>,
    /// Those whose index was not ready in time.
    unsearched: Vec<String>,
}

pub async fn answer(request: &Request, daemon: &Daemon, wanted: proto::Find) -> Result<Answer, Failure> {
    let kinds =
        [("all", FindKind::All), ("symbol", FindKind::Symbol), ("path", FindKind::Path), ("text", FindKind::Text)];
    let kind = choose("kind for all workspaces", &wanted.kind, &kinds).map_err(refusal)?;
    let (mut each, mut unsearched, asker) =
        (Vec::new(), Vec::new(), Asker { folder: String::new(), ..request.asker.clone() });
    for workspace in daemon.workspaces() {
        let root = workspace.root.to_string_lossy().into_owned();
        if Scope::find(&request.caller, &root).is_ok_and(|place| place.root == workspace.root) {
            match tokio::time::timeout(PATIENCE, workspace.link.current()).await {
                Ok(Ok(snapshot)) => {
                    let found = tokio::task::block_in_place(|| {
                        snapshot.query(|graph| find(graph, &asker, kind, &wanted.query, wanted.limit))
                    });
                    each.push((root, found.map_err(refusal)?));
                }
                _ => unsearched.push(root),
            }
        }
    }
    let workspaces = each.iter().map(|(root, _)| root.clone()).collect();
    Ok(request.reply(
        &Everywhere { found: Found::merged(each, &asker, wanted.limit), workspaces, unsearched },
        Outcome::Answered,
    ))
}

impl Renderable for Everywhere {
    fn text(&self, asker: &Asker) -> String {
        self.unsearched.iter().fold(self.found.text(asker), |text, root| {
            format!("{text}\nnot searched, since it is still being indexed: {root}")
        })
    }
}
