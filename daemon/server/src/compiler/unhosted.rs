//! What only a real build compiles: F# and Visual Basic projects, file-based apps, and projects that the index leaves out.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use fuse_engine::index::{File, Index};
use fuse_engine::paths::{extension_of, file_name_of, folder_of, is_within};
use fuse_engine::projects::shapes_builds;

/// A file-based app's directives precede its code.
const DIRECTIVES_WITHIN_LINES: usize = 30;

/// Those of them that have an edited file, or that build on a project whose declarations change.
pub fn reached(root: &Path, before: &Index, edits: &[(&str, Option<&str>)], reshaped: &[String]) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for &(path, text) in edits {
        if text.is_some() && (is_other_language(path) || is_app(before, path, text.unwrap_or_default())) {
            found.insert(path.to_owned());
        } else if !path.ends_with(".md") {
            found.extend(holders(root, before, path));
        }
    }
    let settings: Vec<_> = edits.iter().map(|(path, _)| *path).filter(|path| shapes_builds(path)).collect();
    let has_foreign_source = edits.iter().any(|(path, _)| is_foreign_source(path));
    if !found.is_empty() || !reshaped.is_empty() || !settings.is_empty() || has_foreign_source {
        let is_unhosted =
            |file: &&File| is_other_language(&file.path) || is_app(before, &file.path, file.text().as_str());
        let mut rest: Vec<_> = before.files.values().map(|file| &**file).filter(is_unhosted).collect();
        let is_reached = |file: &File, found: &BTreeSet<String>| {
            let is_above = |path: &&str| extension_of(path) != "csproj" && is_within(&file.path, folder_of(path));
            (is_other_language(&file.path) && settings.iter().any(is_above))
                || edits.iter().any(|(path, _)| is_foreign_source(path) && names(file, path))
                || reshaped.iter().chain(found).any(|project| builds_on(before, file, project))
        };
        while let Some(at) = rest.iter().position(|file| is_reached(file, &found)) {
            found.insert(rest.swap_remove(at).path.to_string());
        }
    }
    found.retain(|path| !edits.contains(&(path, None)));
    found
}

fn is_other_language(path: &str) -> bool {
    path.ends_with(".fsproj") || path.ends_with(".vbproj")
}

fn is_foreign_source(path: &str) -> bool {
    matches!(&*extension_of(path), "fs" | "fsi" | "vb")
}

fn is_app(index: &Index, path: &str, text: &str) -> bool {
    let has_directive = |line: &str| line.starts_with("#!") || line.starts_with("#:");
    path.ends_with(".cs")
        && index.file(path).is_none_or(|file| file.projects.is_empty())
        && text.lines().take(DIRECTIVES_WITHIN_LINES).any(has_directive)
}

fn names(file: &File, path: &str) -> bool {
    file.text().as_str().contains(file_name_of(path))
}

/// Whether it names the project, or one above it. An app may name a project by its folder.
fn builds_on(index: &Index, file: &File, project: &str) -> bool {
    let id = index.projects.find(project);
    let above = index.projects.all.iter().filter(|other| id.is_some_and(|id| other.sees(id))).map(|other| &*other.path);
    let used: Vec<_> =
        file.text().as_str().lines().filter_map(|line| line.strip_prefix("#:project")).map(str::trim).collect();
    let is_used = |path: &str| used.iter().any(|line| line.trim_end_matches(['/', '\\']).ends_with(file_name_of(path)));
    above
        .chain([project])
        .any(|path| if file.is_csharp() { is_used(path) || is_used(folder_of(path)) } else { names(file, path) })
}

/// The projects in the nearest folder above a file that has any, unless a host answers for them.
fn holders(root: &Path, index: &Index, path: &str) -> Vec<String> {
    for folder in Path::new(path).ancestors().skip(1) {
        let entries = fs::read_dir(root.join(folder)).into_iter().flatten().flatten();
        let paths = entries.map(|entry| folder.join(entry.file_name()).to_string_lossy().replace('\\', "/"));
        let projects: Vec<_> = paths.filter(|path| is_other_language(path) || path.ends_with(".csproj")).collect();
        if !projects.is_empty() {
            return projects.into_iter().filter(|project| index.projects.find(project).is_none()).collect();
        }
    }
    Vec::new()
}
