//! `reduce`, which needs no workspace.

use std::fs;
use std::path::Path;

use fuse_engine::context::TOOL_CALL_TOKENS;
use fuse_engine::level::Level;
use fuse_engine::query::choose;
use fuse_engine::reduction::reduce;
use fuse_engine::source::{decode, looks_binary};
use fuse_proto::{self as proto, Answer, Caller, Failure, Outcome};

use super::refusal;
use crate::access::{Scope, starting_folder};

const MAX_FILES: usize = 5_000;
const MAX_TOTAL_BYTES: u64 = 64 << 20;

pub fn answer(caller: &Caller, path: &str, wanted: proto::Reduce) -> Result<Answer, Failure> {
    let level = choose("level", &wanted.level, &Level::WORDS).map_err(refusal)?;
    if wanted.files.len() > MAX_FILES {
        return Err(Failure::limit_exceeded(format!("at most {MAX_FILES} files are reduced at once")));
    }
    let extension = Some(wanted.extension.trim_start_matches('.')).filter(|given| !given.is_empty()).unwrap_or("cs");
    let mut files: Vec<_> =
        wanted.content.iter().map(|content| (format!("content.{extension}"), decode(content))).collect();
    let mut room = MAX_TOTAL_BYTES;
    for name in &wanted.files {
        let file = locate(caller, path, name)?;
        let unreadable = |cause: &dyn std::fmt::Display| Failure::validation(format!("{name} cannot be read: {cause}"));
        let found = fs::metadata(&file).map_err(|error| unreadable(&error))?;
        room = room.checked_sub(found.len()).ok_or_else(|| {
            Failure::limit_exceeded(format!("at most {} MiB are reduced at once", MAX_TOTAL_BYTES >> 20))
        })?;
        let bytes = if found.is_file() {
            fs::read(&file).map_err(|error| unreadable(&error))?
        } else {
            return Err(unreadable(&"it is not a regular file"));
        };
        if looks_binary(&bytes) && !name.ends_with(".cs") {
            return Err(unreadable(&"it is not text"));
        }
        files.push((name.clone(), decode(&bytes)));
    }
    if files.is_empty() {
        return Err(Failure::validation("give files, or content"));
    }
    let budget = wanted
        .max_tokens
        .or(caller.is_tool_call.then_some(TOOL_CALL_TOKENS as u32))
        .filter(|tokens| *tokens > 0)
        .map_or(usize::MAX, |tokens| tokens as usize);
    Ok(Answer { body: reduce(&files, level, budget, caller.json), outcome: Outcome::Answered.into() })
}

/// A person may name any file; a tool call only one within its roots.
fn locate(caller: &Caller, path: &str, name: &str) -> Result<std::path::PathBuf, Failure> {
    let plain = starting_folder(caller).join(path).join(name);
    if !caller.is_tool_call && plain.exists() {
        return Ok(plain);
    }
    let place = Scope::find(caller, if Path::new(name).is_absolute() { name } else { path })?;
    Ok(place.root.join(place.file(name)?))
}
