//! `session list` and `session reset`.

use fuse_engine::query::{Asker, Renderable, count};
use fuse_proto::{self as proto, Answer, Failure, Outcome};
use serde::Serialize;

use crate::serving::{Request, WorkspaceOperation};

#[derive(Serialize)]
struct Listed {
    sessions: Vec<Row>,
    /// These are no more.
    #[serde(rename = "reset")]
    were_reset: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    id: String,
    sent_files: usize,
    has_baseline: bool,
    idle_seconds: u64,
}

impl WorkspaceOperation for proto::SessionsRequest {
    async fn answer(self, request: &Request) -> Result<Answer, Failure> {
        let root = &request.scope.root;
        let store = &request.services.sessions;
        let sent = store.sent.list(root);
        let baselines = store.baselines.list(root);
        let mut ids: Vec<_> =
            sent.keys().chain(baselines.keys()).filter(|id| self.session.is_empty() || **id == self.session).collect();
        ids.sort();
        ids.dedup();
        let row = |id: &String| Row {
            id: id.clone(),
            sent_files: sent.get(id).map_or(0, |(_, sent)| sent.files()),
            has_baseline: baselines.contains_key(id),
            idle_seconds: sent
                .get(id)
                .map(|row| row.0)
                .into_iter()
                .chain(baselines.get(id).map(|row| row.0))
                .min()
                .unwrap_or(0),
        };
        let sessions: Vec<_> = ids.into_iter().map(row).collect();
        if self.reset {
            for Row { id, .. } in &sessions {
                store.sent.remove(root, id);
                store.baselines.remove(root, id);
            }
        }
        Ok(request.reply(&Listed { sessions, were_reset: self.reset }, Outcome::Answered))
    }
}

impl Renderable for Listed {
    fn text(&self, _: &Asker) -> String {
        let headline =
            format!("{}{}", if self.were_reset { "reset " } else { "" }, count(self.sessions.len(), "session"));
        self.sessions.iter().fold(headline, |text, row| {
            let baseline = if row.has_baseline { ", a baseline" } else { "" };
            format!(
                "{text}\n{}: {} sent{baseline}, idle for {} min",
                row.id,
                count(row.sent_files, "file"),
                row.idle_seconds / 60
            )
        })
    }
}
