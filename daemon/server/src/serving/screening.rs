//! The last step of every answer and failure: no secret leaves the daemon.

use std::borrow::Cow;
use std::collections::BTreeSet;

use fuse_engine::index::{File, Index};
use fuse_engine::redaction::{MARKER, redact_answer};
use fuse_files::paths::file_name_of;
use fuse_proto::{Answer, Failure};
use serde_json::Value;

const SHORTEST_SECRET: usize = 6;
const LONGEST_PATH: usize = 400;

/// `index` is given where a compiler or a test may quote a value without the name that shows it to be secret.
pub fn screened(mut outcome: Result<Answer, Failure>, index: Option<&Index>) -> Result<Answer, Failure> {
    let body = match &mut outcome {
        Ok(answer) => &mut answer.body,
        Err(failure) => &mut failure.message,
    };
    let known = index.map(|index| known_secrets(body, index)).unwrap_or_default();
    let screen = |text: &mut String| {
        let mut has_changed = false;
        if let Cow::Owned(safe) = redact_answer(text) {
            (*text, has_changed) = (safe, true);
        }
        for (value, kind) in &known {
            if text.contains(value) {
                (*text, has_changed) = (text.replace(value, &format!("{MARKER}{kind}]")), true);
            }
        }
        has_changed
    };
    match serde_json::from_str::<Value>(body) {
        Ok(mut json) => {
            if screen_strings(&mut json, &screen) {
                *body = json.to_string();
            }
        }
        Err(_) => _ = screen(body),
    }
    for error in outcome.iter_mut().flat_map(|answer| &mut answer.new_errors) {
        screen(&mut error.message);
    }
    outcome
}

fn screen_strings(json: &mut Value, screen: &impl Fn(&mut String) -> bool) -> bool {
    let any = |has_changed: bool, inner: &mut Value| screen_strings(inner, screen) || has_changed;
    match json {
        Value::String(text) => text.len() >= SHORTEST_SECRET && screen(text),
        Value::Array(items) => items.iter_mut().fold(false, any),
        Value::Object(fields) => fields.values_mut().fold(false, any),
        _ => false,
    }
}

/// Those of the files that a text names or quotes a literal of, and of the applications' settings.
fn known_secrets<'s>(text: &str, index: &'s Index) -> BTreeSet<(&'s str, &'static str)> {
    let pieces = text.split(['"', '\n', ':', '\t']).filter(|piece| piece.len() < LONGEST_PATH && piece.contains('.'));
    let ends = pieces.flat_map(|piece| piece.match_indices(' ').map(|(at, _)| &piece[at + 1..]).chain([piece]));
    let is_settings =
        |file: &&File| ["appsettings", ".env"].iter().any(|name| file_name_of(&file.path).starts_with(name));
    let quoted = text.split(['"', '\\']).chain(text.split([' ', '\n', '"', '\'', '\\']));
    let literals: BTreeSet<_> = quoted.filter(|value| is_distinctive(value)).collect();
    let files = ends
        .filter_map(|path| index.file(path))
        .chain(literals.into_iter().flat_map(|literal| index.files_holding(literal)))
        .chain(index.files.values().map(|file| &**file).filter(is_settings));
    let secrets = files.flat_map(|file| {
        file.secrets().iter().filter_map(|secret| Some((file.text().as_str().get(secret.span.clone())?, secret.kind)))
    });
    secrets.filter(|(value, _)| is_distinctive(value)).collect()
}

/// A plain word may be a name in the code too.
fn is_distinctive(value: &str) -> bool {
    value.len() >= SHORTEST_SECRET && !value.chars().all(char::is_alphabetic)
}
