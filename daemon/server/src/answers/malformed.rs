//! Edits that leave JSON, XML or a solution unreadable.

use std::path::Path;
use std::sync::LazyLock;

use fuse_engine::formats::{parse_json, parse_xml};
use fuse_engine::paths::{extension_of, file_name_of, folder_of};
use fuse_engine::projects::listed_in;
use regex::Regex;

use crate::editing::Draft;
use crate::findings::{Finding, Severity};

/// MSBuild reports on its own files and on `.resx`.
const XML: [&str; 9] = ["xml", "config", "slnx", "xaml", "nuspec", "ruleset", "runsettings", "manifest", "xsd"];
const JSON: [&str; 3] = ["json", "jsonc", "slnf"];

/// A file that only the running program reads gives a warning, since the build still succeeds.
pub fn introduced(draft: &Draft) -> Vec<Finding> {
    let mut found = Vec::new();
    for (path, file) in &draft.files {
        let Some(text) = &file.text else { continue };
        let original = file.original_text();
        if original.as_ref().is_some_and(|original| parse_error(path, original).is_some()) {
            continue;
        }
        if let Some(error) = parse_error(path, text) {
            let stops_build = extension_of(path) == "slnx" || file_name_of(path).eq_ignore_ascii_case("nuget.config");
            let severity = if stops_build { Severity::Error } else { Severity::Warning };
            let (line, column) = position_in(&error).unwrap_or((1, 1));
            found.push(Finding::new(
                severity,
                "syntax",
                (path, line, column),
                &format!("this does not parse: {error}"),
            ));
        }
    }
    found
}

/// The projects that a solution lists, and that the edits leave it without.
pub fn lost_projects<'a>(
    root: &Path,
    solutions: impl Iterator<Item = (&'a str, &'a str)>,
    draft: &Draft,
) -> Vec<Finding> {
    let mut found = Vec::new();
    for (path, text) in solutions {
        let original = draft.files.get(path).map(|file| file.original_text().unwrap_or_default());
        for project in listed_in(path, text).unwrap_or_default() {
            let edited = draft.files.iter().find(|(path, _)| path.to_lowercase() == project.path);
            let is_lost = match edited {
                Some((_, file)) => file.text.is_none(),
                None => {
                    original.as_ref().is_some_and(|original| !original.contains(&project.written))
                        && !root.join(folder_of(path)).join(project.written.replace('\\', "/")).exists()
                }
            };
            if is_lost {
                let line = text.lines().position(|line| line.contains(&project.written)).unwrap_or(0) as u32 + 1;
                let message = format!("The project file \"{}\" was not found.", project.written);
                found.push(Finding::new(Severity::Error, "MSB3202", (path, line, 1), &message));
            }
        }
    }
    found
}

fn parse_error(path: &str, text: &str) -> Option<String> {
    match &*extension_of(path) {
        kind if JSON.contains(&kind) => parse_json(text).err(),
        // Other programs name their files .config too, and the parser takes no document type.
        "config" if !text.trim_start().starts_with('<') && !file_name_of(path).eq_ignore_ascii_case("nuget.config") => {
            None
        }
        kind if XML.contains(&kind) && !text.contains("<!DOCTYPE") => parse_xml(text).err(),
        _ => None,
    }
}

/// The parsers end their messages with `line 3 column 7` or `at 3:7`.
fn position_in(error: &str) -> Option<(u32, u32)> {
    static POSITION: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"(\d+)(?: column |:)(\d+)").ok());
    let found = POSITION.as_ref()?.captures_iter(error).last()?;
    Some((found[1].parse().ok()?, found[2].parse().ok()?))
}
