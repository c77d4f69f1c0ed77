//! `fusectl mcp hook`: one event of Claude Code in, and what the edits broke out.
//!
//! Each of its sessions has two baselines: one from its start, for the gate, and one from just before the last edit.

use std::env;
use std::path::{Path, PathBuf};

use fuse_proto::question::Query;
use fuse_proto::{Answer, Caller, Delta, Failure, Outcome, Question};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Client;

/// The kinds of file whose edits the compiler can notice.
const COMPILED: [&str; 14] = [
    "cs",
    "razor",
    "cshtml",
    "resx",
    "proto",
    "xaml",
    "csproj",
    "props",
    "targets",
    "projitems",
    "rsp",
    "editorconfig",
    "globalconfig",
    "ruleset",
];
const MOST_ERRORS: usize = 10;

#[derive(Deserialize)]
pub struct Event {
    hook_event_name: String,
    #[serde(default)]
    session_id: String,
    cwd: Option<PathBuf>,
    #[serde(default)]
    tool_input: Value,
    /// The session is going on because a hook held its last stop.
    #[serde(default)]
    stop_hook_active: bool,
}

/// What is used of a `gate` answer.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Broken {
    introduced_errors: usize,
    diagnostics: Vec<Diagnostic>,
}

#[derive(Deserialize)]
struct Diagnostic {
    id: String,
    severity: String,
    path: String,
    line: u32,
    column: u32,
    message: String,
}

struct Hook<'a> {
    client: &'a Client,
    caller: Caller,
}

/// What to print for Claude Code, if there is anything to say.
pub async fn answer(event: &Event, client: &Client, caller: Caller) -> Result<Option<Value>, Failure> {
    let folder = event.cwd.clone().unwrap_or_else(|| caller.folder.clone().into());
    let project = env::var_os("CLAUDE_PROJECT_DIR").filter(|it| !it.is_empty()).map_or(folder.clone(), PathBuf::from);
    // The model chooses its files and its folder, so it reaches no further here than with a tool.
    let roots = vec![project.to_string_lossy().into_owned()];
    let is_unprompted = crate::editors::has_only_user_hooks(&project);
    let hook = Hook { client, caller: Caller { json: true, is_tool_call: true, roots, is_unprompted, ..caller } };
    let (session, last_edit) = (format!("claude-{}", event.session_id), format!("claude-{}-edit", event.session_id));
    match (&*event.hook_event_name, edited_folder(event, &folder)) {
        ("SessionStart", _) => hook.ask(&project, Delta { session, ..Delta::default() }).await.map(|_| None),
        ("PreToolUse", Some(edited)) => {
            // The start's hook runs in the background, and may not have got this far.
            hook.ask(&edited, Delta { session, ..Delta::default() }).await?;
            hook.ask(&edited, Delta { session: last_edit, mark_green: true, ..Delta::default() }).await.map(|_| None)
        }
        ("PostToolUse", Some(edited)) => Ok(hook.gate(&edited, last_edit).await?.map(|broken| {
            let context = format!("Fuse: this edit introduced {}", broken.listed());
            json!({"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": context}})
        })),
        ("Stop", _) if !event.stop_hook_active => {
            // It may be working in a worktree, or have left the project.
            let broken = match hook.gate(&folder, session.clone()).await {
                Err(failure) if failure.is_bad_request() && folder != project => hook.gate(&project, session).await,
                asked => asked,
            };
            Ok(broken?.map(|broken| {
                let advice = "Mend them, or tell the user why they remain.";
                let reason = format!("Fuse: the gate is red, with {}\n{advice}", broken.listed());
                json!({"decision": "block", "reason": reason})
            }))
        }
        _ => Ok(None),
    }
}

/// The nearest folder that exists around the edited file, if the compiler reads that kind.
fn edited_folder(event: &Event, from: &Path) -> Option<PathBuf> {
    let file = from.join(event.tool_input["file_path"].as_str()?);
    let (_, extension) = file.file_name()?.to_str()?.rsplit_once('.')?;
    let folder = file.ancestors().find(|above| above.is_dir())?;
    COMPILED.contains(&&*extension.to_ascii_lowercase()).then(|| folder.to_owned())
}

impl Hook<'_> {
    /// `None` unless the compiler is sure of a new error.
    async fn gate(&self, folder: &Path, session: String) -> Result<Option<Broken>, Failure> {
        let answer = self.ask(folder, Delta { session, gate: true, ..Delta::default() }).await?;
        (answer.outcome() == Outcome::Negative)
            .then(|| serde_json::from_str(&answer.body).map_err(Failure::internal))
            .transpose()
    }

    async fn ask(&self, folder: &Path, delta: Delta) -> Result<Answer, Failure> {
        let path = folder.to_string_lossy().into_owned();
        let question = Question { caller: Some(self.caller.clone()), path, query: Some(Query::Delta(delta)) };
        loop {
            // A tool call that takes long is told, in prose, to ask again. Our limit is the hook's time-out.
            let answer = self.client.ask(question.clone(), drop).await?;
            if answer.body.starts_with('{') {
                return Ok(answer);
            }
        }
    }
}

impl Broken {
    fn listed(&self) -> String {
        let count = self.introduced_errors;
        let mut lines = vec![format!("{count} new compiler error{}:", if count == 1 { "" } else { "s" })];
        let errors = self.diagnostics.iter().filter(|each| each.severity == "error").take(MOST_ERRORS);
        lines.extend(errors.map(|Diagnostic { id, path, line, column, message, .. }| {
            format!("{path}:{line}:{column} {id}: {message}")
        }));
        let left_out = count.saturating_sub(lines.len() - 1);
        lines.extend((left_out > 0).then(|| format!("and {left_out} more")));
        lines.join("\n")
    }
}
