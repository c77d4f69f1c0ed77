//! `apply`: the only answer that writes into a workspace.

use std::fs;

use fuse_engine::edits::hunks;
use fuse_engine::query::{Answer as Renderable, Asker, count};
use fuse_proto::{self as proto, Answer, Failure, Outcome};
use serde::Serialize;
use tokio::task::block_in_place;

use super::drafts::whole_content;
use super::{Report, Request};
use crate::access::Scope;
use crate::editing::{Draft, DraftFile, Write, sha256, write_all};

const MOST_ROWS: usize = 50;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Applied {
    written: bool,
    edit_id: String,
    files: Vec<Row>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    path: String,
    /// `create`, `modify`, `delete` or `none`.
    change: &'static str,
    added: usize,
    removed: usize,
    /// SHA-256 digests of the file before and after.
    old_hash: Option<String>,
    new_hash: Option<String>,
}

pub async fn answer(request: &Request, apply: proto::Apply, report: Report<'_>) -> Result<Answer, Failure> {
    let draft = match (apply.edit, &*apply.edit_id) {
        (Some(edit), "") => {
            request.draft(Draft::default(), &request.workspace.link.latest(), vec![whole_content(edit)?])?
        }
        (None, id) if !id.is_empty() => request.kept_draft(id)?,
        _ => return Err(Failure::validation("give either an editId, or a file and its content")),
    };
    draft.refuse_markers(request.workspace.link.latest().index())?;
    let expected = apply.expected_hash.trim().to_ascii_lowercase();
    if !expected.is_empty()
        && (expected.len() != 64 || !expected.bytes().all(|byte| byte.is_ascii_hexdigit()) || draft.files.len() > 1)
    {
        return Err(Failure::validation("the expected hash must be the SHA-256 of one file, in 64 hexadecimal digits"));
    }
    let (mut files, mut writes) = (Vec::new(), Vec::new());
    for (path, file) in &draft.files {
        refuse_if_unsafe(&request.place, path)?;
        let write = Write {
            path: request.place.root.join(path),
            before: file.original.as_deref().map(<[u8]>::to_vec),
            after: file.bytes(path)?,
        };
        let row = Row::of(path, file, &write);
        if !expected.is_empty() && row.old_hash.as_ref() != Some(&expected) && write.before != write.after {
            let now = row.old_hash.map_or("it no longer exists".to_owned(), |hash| format!("its hash is now {hash}"));
            return Err(Failure::conflict(format!("{path} has changed: {now}; read it again")));
        }
        // Renaming a new file into its place would get around the mark.
        if write.before != write.after && fs::metadata(&write.path).is_ok_and(|found| found.permissions().readonly()) {
            return Err(Failure::validation(format!("{path} is read-only; make it writable, and apply again")));
        }
        files.push(row);
        writes.extend((write.before != write.after).then_some(write));
    }
    if !apply.edit_id.is_empty() && !writes.is_empty() {
        request.confirm_verdict(apply.edit_id.trim(), &draft, report).await?;
    }
    let edit_id = if apply.edit_id.is_empty() { request.keep(&draft)? } else { apply.edit_id };
    if apply.write && !writes.is_empty() {
        block_in_place(|| write_all(&request.services.home, writes))?;
    }
    Ok(request.reply(&Applied { written: apply.write, edit_id, files }, Outcome::Answered))
}

fn refuse_if_unsafe(place: &Scope, path: &str) -> Result<(), Failure> {
    // Some file systems ignore case and trailing dots, or give each name a short twin.
    if path
        .split('/')
        .any(|part| [".git", "git~1"].contains(&part.trim_end_matches(['.', ' ']).to_ascii_lowercase().as_str()))
    {
        return Err(Failure::validation(format!("{path} is inside .git, which is never written")));
    }
    // Every link that leads somewhere was already followed.
    if place
        .root
        .join(path)
        .ancestors()
        .take_while(|above| *above != place.root)
        .any(|above| fs::symlink_metadata(above).is_ok_and(|found| found.is_symlink()))
    {
        return Err(Failure::validation(format!(
            "{path} leads through a link to nothing, which may lie outside the workspace"
        )));
    }
    Ok(())
}

impl Row {
    fn of(path: &str, file: &DraftFile, write: &Write) -> Self {
        let changed = hunks(&file.original_text().unwrap_or_default(), file.text.as_deref().unwrap_or_default());
        Self {
            path: path.to_owned(),
            change: match (&write.before, &write.after) {
                (before, after) if before == after => "none",
                (None, _) => "create",
                (_, None) => "delete",
                _ => "modify",
            },
            added: changed.iter().map(|hunk| hunk.new.len()).sum(),
            removed: changed.iter().map(|hunk| hunk.old.len()).sum(),
            old_hash: write.before.as_deref().map(sha256),
            new_hash: write.after.as_deref().map(sha256),
        }
    }
}

impl Renderable for Applied {
    fn text(&self, asker: &Asker) -> String {
        let changed: Vec<_> = self.files.iter().filter(|row| row.change != "none").collect();
        let headline = match count(changed.len(), "file") {
            _ if changed.is_empty() => "nothing to write: the files already have this content".to_owned(),
            files if self.written => format!("wrote {files}"),
            files => {
                format!("dry run of edit {}: {} writes {files}", self.edit_id, asker.hint("--write", "write=true"))
            }
        };
        let rows = changed
            .iter()
            .take(MOST_ROWS)
            .map(|row| format!("{} {} +{} -{}", row.change, row.path, row.added, row.removed));
        let more = (changed.len() > MOST_ROWS).then(|| format!("and {} more", changed.len() - MOST_ROWS));
        [headline].into_iter().chain(rows).chain(more).collect::<Vec<_>>().join("\n")
    }
}
