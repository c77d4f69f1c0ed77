//! Which projects a real build must compile to judge an edit.

use fuse_engine::index::Index;
use fuse_engine::paths::{extension_of, file_name_of, folder_of, is_within};

use crate::editing::Draft;

/// The affected projects that no other affected one builds in full anyway, and those that have an edited file.
pub fn projects_to_build(before: &Index, after: &Index, draft: &Draft) -> (Vec<String>, Vec<String>) {
    let is_touched = |index: &Index, id: usize| {
        let project = &index.projects.all[id];
        let names = |path: &str| {
            index.file(&project.path).is_some_and(|file| file.text().as_str().contains(file_name_of(path)))
        };
        draft.files.keys().any(|path| match &*extension_of(path) {
            "props" | "targets" | "projitems" if !file_name_of(path).starts_with("Directory.") => true,
            "props" | "targets" | "rsp" | "editorconfig" | "globalconfig" | "ruleset" | "config" | "json"
                if is_within(project.folder(), folder_of(path)) =>
            {
                true
            }
            "csproj" => *path == *project.path || names(path),
            _ => index.projects.owners_of(path).contains(&id) || names(path),
        })
    };
    let projects = &after.projects.all;
    let touched: Vec<_> = (0..projects.len())
        .filter(|&id| {
            is_touched(after, id) || before.projects.find(&projects[id].path).is_some_and(|old| is_touched(before, old))
        })
        .collect();
    // The project files name every reference, those to generators too.
    let references = |path: &str, other: &str| {
        after.file(path).is_some_and(|file| file.text().as_str().contains(file_name_of(other)))
    };
    let mut affected: Vec<_> = touched.iter().map(|&id| &*projects[id].path).collect();
    let all: Vec<_> = after
        .files
        .keys()
        .map(|path| &**path)
        .filter(|path| ["csproj", "fsproj", "vbproj"].contains(&&*extension_of(path)))
        .collect();
    affected.extend(all.iter().filter(|path| {
        extension_of(path) != "csproj" && draft.files.keys().any(|edited| is_within(edited, folder_of(path)))
    }));
    let sees = |path: &str, other: &str| {
        after.projects.find(path).zip(after.projects.find(other)).is_some_and(|(a, b)| a != b && projects[a].sees(b))
    };
    while let Some(next) = all
        .iter()
        .find(|path| !affected.contains(path) && affected.iter().any(|used| sees(path, used) || references(path, used)))
    {
        affected.push(next);
    }
    // A consumer builds only the nearest of a library's frameworks.
    let has_several_frameworks =
        |path: &str| after.projects.find(path).is_some_and(|id| projects[id].has_several_frameworks());
    let topmost = affected.iter().filter(|path| {
        has_several_frameworks(path) || !affected.iter().any(|other| sees(other, path) && !sees(path, other))
    });
    (topmost.map(ToString::to_string).collect(), touched.iter().map(|&id| projects[id].path.to_string()).collect())
}
