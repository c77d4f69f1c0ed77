//! `fusectl mcp hook`: one event of Claude Code in, and what the edits broke out.
//!
//! Each of its sessions has two baselines: one from its start, for the gate, and one from just before the last edit.

use std::env;
use std::path::{Path, PathBuf};

use fuse_files::kinds::is_build_input;
use fuse_proto::{Answer, Caller, CompilerError, DeltaRequest, Failure, Outcome};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Client;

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
    let hook = Hook { client, caller: Caller { is_tool_call: true, roots, is_unprompted, ..caller } };
    let session = format!("claude-{}", event.session_id);
    let last_edit = format!("{session}-edit");
    match (&*event.hook_event_name, edited_folder(event, &folder)) {
        ("SessionStart", _) => {
            hook.ask(&project, DeltaRequest { session, ..DeltaRequest::default() }).await.map(|_| None)
        }
        ("PreToolUse", Some(edited)) => {
            // The start's hook runs in the background, and may not have got this far.
            hook.ask(&edited, DeltaRequest { session, ..DeltaRequest::default() }).await?;
            hook.ask(&edited, DeltaRequest { session: last_edit, mark_green: true, ..DeltaRequest::default() })
                .await
                .map(|_| None)
        }
        ("PostToolUse", Some(edited)) => Ok(hook.gate(&edited, last_edit).await?.map(|broken| {
            let context = format!("Fuse: this edit introduced {}", listed(&broken));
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
                let reason = format!("Fuse: the gate is red, with {}\n{advice}", listed(&broken));
                json!({"decision": "block", "reason": reason})
            }))
        }
        _ => Ok(None),
    }
}

/// The nearest folder that exists around the edited file, if the compiler reads that kind.
fn edited_folder(event: &Event, from: &Path) -> Option<PathBuf> {
    let file = from.join(event.tool_input["file_path"].as_str()?);
    let folder = file.ancestors().find(|above| above.is_dir())?;
    is_build_input(file.file_name()?.to_str()?).then(|| folder.to_owned())
}

impl Hook<'_> {
    /// `None` unless the compiler is sure of a new error.
    async fn gate(&self, folder: &Path, session: String) -> Result<Option<Answer>, Failure> {
        let answer = self.ask(folder, DeltaRequest { session, gate: true, ..DeltaRequest::default() }).await?;
        Ok((answer.outcome() == Outcome::Negative).then_some(answer))
    }

    /// Our only limit is the hook's time-out.
    async fn ask(&self, folder: &Path, delta: DeltaRequest) -> Result<Answer, Failure> {
        let caller = Caller { path: folder.to_string_lossy().into_owned(), ..self.caller.clone() };
        loop {
            let answer = self.client.ask(caller.clone(), delta.clone().into(), drop).await?;
            if answer.outcome() != Outcome::Running {
                return Ok(answer);
            }
        }
    }
}

fn listed(broken: &Answer) -> String {
    let count = broken.new_error_count as usize;
    let mut lines = vec![format!("{count} new compiler error{}:", if count == 1 { "" } else { "s" })];
    for CompilerError { path, line, column, id, message } in broken.new_errors.iter().take(MOST_ERRORS) {
        lines.push(format!("{path}:{line}:{column} {id}: {message}"));
    }
    let left_out = count.saturating_sub(lines.len() - 1);
    if left_out > 0 {
        lines.push(format!("and {left_out} more"));
    }
    lines.join("\n")
}
