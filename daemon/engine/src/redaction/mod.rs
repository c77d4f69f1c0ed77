//! Finds secrets in text, and puts `[REDACTED:kind]` in their place. Lines keep their numbers.

mod entropy;
mod keys;
mod rules;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use fuse_files::paths::{extension_of, file_name_of};

pub const MARKER: &str = "[REDACTED:";

#[derive(Clone, Debug)]
pub struct Secret {
    pub span: Range<usize>,
    pub kind: &'static str,
}

/// Whether values in a file of this name may stand without quotes.
pub fn is_settings_file(path: &str) -> bool {
    let name = file_name_of(path).to_ascii_lowercase();
    let extensions =
        ["yml", "yaml", "env", "ini", "conf", "cfg", "properties", "toml", "sh", "http", "npmrc", "md", "txt", ""];
    extensions.contains(&&*extension_of(path)) || name.starts_with(".env") || name.contains("dockerfile")
}

/// In order, and none overlapping another.
pub fn secrets(text: &str, has_bare_values: bool) -> Vec<Secret> {
    let mut all = rules::find(text, has_bare_values);
    all.extend(keys::find(text, has_bare_values));
    all.extend(entropy::find(text, has_bare_values));
    all.retain(|secret| {
        text.get(secret.span.clone()).is_some_and(|value| !value.contains(MARKER) && !value.starts_with("REDACTED:"))
    });
    merged(all)
}

fn merged(mut all: Vec<Secret>) -> Vec<Secret> {
    // Of two that start together, the one from the more specific rule names the kind.
    all.sort_by_key(|secret| secret.span.start);
    all.dedup_by(|later, earlier| {
        let overlaps = later.span.start < earlier.span.end;
        if overlaps {
            earlier.span.end = earlier.span.end.max(later.span.end);
        }
        overlaps
    });
    all
}

/// A stretch of a text without the secrets that were found in the whole, even those that it cuts in two.
pub fn without<'t>(text: &'t str, secrets: &[Secret], span: Range<usize>) -> Cow<'t, str> {
    let slice = |from: usize, to: usize| text.get(from..to).unwrap_or_default();
    let mut safe = String::new();
    let mut next = span.start;
    for secret in secrets.iter().filter(|secret| secret.span.start < span.end && span.start < secret.span.end) {
        safe.extend([slice(next, secret.span.start), MARKER, secret.kind, "]"]);
        next = secret.span.end;
    }
    if safe.is_empty() { slice(span.start, span.end).into() } else { (safe + slice(next, span.end)).into() }
}

pub fn redact<'t>(text: &'t str, path: &str) -> Cow<'t, str> {
    without(text, &secrets(text, is_settings_file(path)), 0..text.len())
}

/// Both sides of an edit. A value that is secret on one side is so on the other, whatever its name there.
pub fn redact_edit<'t>(sides: [Option<&'t str>; 2], path: &str) -> [Option<Cow<'t, str>>; 2] {
    let found = sides.map(|side| side.map(|text| (text, secrets(text, is_settings_file(path)))));
    let values: BTreeSet<_> = found
        .iter()
        .flatten()
        .flat_map(|(text, secrets)| secrets.iter().map(|secret| (&text[secret.span.clone()], secret.kind)))
        .collect();
    found.clone().map(|side| {
        let (text, mut all) = side?;
        for &(value, kind) in &values {
            let literals = text.match_indices(value).filter(|(at, _)| text[..*at].ends_with('"'));
            all.extend(literals.map(|(at, _)| Secret { span: at..at + value.len(), kind }));
        }
        Some(without(text, &merged(all), 0..text.len()))
    })
}

/// For an answer that may quote source anywhere, as a compiler's message does.
pub fn redact_answer(text: &str) -> Cow<'_, str> {
    without(text, &secrets(text, false), 0..text.len())
}
