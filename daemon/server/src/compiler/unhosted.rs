//! What only a real build compiles: F# and Visual Basic projects, file-based apps, and projects that the index leaves out.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use fuse_engine::edits::Site;
use fuse_engine::index::Index;
use fuse_engine::search::spellings;
use fuse_files::encoding::decode;
use fuse_files::kinds::shapes_builds;
use fuse_files::paths::{extension_of, file_name_of, folder_of, is_within};

use crate::access::relative;
use crate::repository::SETTINGS_FILE;

/// A file-based app's directives precede its code.
const DIRECTIVES_WITHIN_LINES: usize = 30;

/// A project file or an app.
pub struct Unhosted {
    pub path: String,
    pub text: String,
}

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
    let narrows = root.join(SETTINGS_FILE).exists();
    let linkable: Vec<_> = edits
        .iter()
        .map(|(path, _)| *path)
        .filter(|path| is_foreign_source(path) || (narrows && path.ends_with(".cs")))
        .collect();
    if !found.is_empty() || !reshaped.is_empty() || !settings.is_empty() || !linkable.is_empty() {
        let mut rest = all(root, before);
        let is_reached = |each: &Unhosted, found: &BTreeSet<String>| {
            let is_above = |path: &&str| extension_of(path) != "csproj" && is_within(&each.path, folder_of(path));
            (!each.is_app() && settings.iter().any(is_above))
                || linkable.iter().any(|path| !each.is_app() && each.may_link(path))
                || reshaped.iter().chain(found).any(|project| each.builds_on(before, project))
        };
        while let Some(at) = rest.iter().position(|each| is_reached(each, &found)) {
            found.insert(rest.swap_remove(at).path);
        }
    }
    found.retain(|path| !edits.contains(&(path, None)));
    found
}

/// Those that build on any of these projects, directly or not.
pub fn above(root: &Path, index: &Index, projects: &[String]) -> Vec<Unhosted> {
    let mut rest = all(root, index);
    let mut found = Vec::<Unhosted>::new();
    let is_above = |each: &Unhosted, found: &[Unhosted]| {
        projects.iter().chain(found.iter().map(|beneath| &beneath.path)).any(|project| each.builds_on(index, project))
    };
    while let Some(at) = rest.iter().position(|each| is_above(each, &found)) {
        found.push(rest.swap_remove(at));
    }
    found
}

fn all(root: &Path, index: &Index) -> Vec<Unhosted> {
    let indexed = index
        .files
        .values()
        .filter(|file| is_other_language(&file.path) || is_app(index, &file.path, file.text().as_str()));
    let mut all: Vec<_> =
        indexed.map(|file| Unhosted { path: file.path.to_string(), text: file.text().as_str().to_owned() }).collect();
    if root.join(SETTINGS_FILE).exists() {
        let is_left_out =
            |path: &String| (is_other_language(path) || path.ends_with(".csproj")) && index.file(path).is_none();
        all.extend(files_under(root, "").filter(is_left_out).map(|path| Unhosted { text: read(root, &path), path }));
    }
    all
}

/// Without those that git ignores.
fn files_under(root: &Path, folder: &str) -> impl Iterator<Item = String> {
    ignore::Walk::new(root.join(folder)).flatten().filter_map(move |entry| relative(entry.path(), root))
}

fn read(root: &Path, path: &str) -> String {
    decode(&fs::read(root.join(path)).unwrap_or_default())
}

impl Unhosted {
    pub fn is_app(&self) -> bool {
        self.path.ends_with(".cs")
    }

    /// The first line of each of its sources that spells a name.
    pub fn mentions(&self, root: &Path, name: &str) -> Vec<Site> {
        let is_source = |path: &String| {
            matches!(&*extension_of(path), "cs" | "razor" | "cshtml" | "xaml") || is_foreign_source(path)
        };
        let sources = if self.is_app() {
            vec![self.path.clone()]
        } else {
            files_under(root, folder_of(&self.path)).filter(is_source).collect()
        };
        let first = |path: String| {
            // Visual Basic ignores case.
            let fold = |text: &str| if path.ends_with(".vb") { text.to_lowercase() } else { text.to_owned() };
            let text = fold(&read(root, &path));
            let name = fold(name);
            let line = spellings(&text, &name).next()?.0.matches('\n').count() as u32 + 1;
            Some(Site::new(&path, line, "in code that only a real build compiles"))
        };
        sources.into_iter().filter_map(first).collect()
    }

    fn names(&self, path: &str) -> bool {
        spellings(&self.text, file_name_of(path)).next().is_some()
    }

    /// Whether it names a source, or by a wildcard a folder around that.
    fn may_link(&self, source: &str) -> bool {
        let wildcards = self.text.split(['"', ';']).filter_map(|written| written.split_once('*'));
        let mut folders =
            wildcards.filter_map(|(start, _)| start.trim_end_matches(['/', '\\']).rsplit_once(['/', '\\']));
        self.names(source) || folders.any(|(_, name)| folder_of(source).split('/').any(|part| part == name))
    }

    /// Whether it names the project, or one above it. An app may name a project by its folder.
    fn builds_on(&self, index: &Index, project: &str) -> bool {
        let id = index.projects.find(project);
        let above =
            index.projects.all.iter().filter(|other| id.is_some_and(|id| other.sees(id))).map(|other| &*other.path);
        let used: Vec<_> = self.text.lines().filter_map(|line| line.strip_prefix("#:project")).map(str::trim).collect();
        let is_used =
            |path: &str| used.iter().any(|line| line.trim_end_matches(['/', '\\', '"']).ends_with(file_name_of(path)));
        above
            .chain([project])
            .any(|path| if self.is_app() { is_used(path) || is_used(folder_of(path)) } else { self.names(path) })
    }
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
