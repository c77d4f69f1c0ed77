//! Reads a project file as plain XML. That runs nothing and needs no SDK, but evaluates no condition.

use std::sync::Arc;

use globset::{GlobBuilder, GlobMatcher};
use imbl::OrdMap;
use rustc_hash::FxHashMap;

use crate::index::{File, folder_of};

const MAX_IMPORT_DEPTH: usize = 8;

#[derive(Default)]
pub struct ProjectFile {
    pub sdk: String,
    /// By lower-case name.
    properties: FxHashMap<String, String>,
    pub references: Vec<String>,
    pub packages: Vec<String>,
    pub usings: Vec<String>,
    pub includes: Vec<GlobMatcher>,
    pub removes: Vec<GlobMatcher>,
}

impl ProjectFile {
    pub fn read(path: &str, files: &OrdMap<Arc<str>, Arc<File>>) -> Self {
        let mut project = Self::default();
        let folder = folder_of(path);
        let name = crate::index::file_name_of(path).rsplit_once('.').map_or("", |(stem, _)| stem);
        project.properties.insert("msbuildprojectname".into(), name.into());
        project.properties.insert("msbuildprojectdirectory".into(), format!("/{folder}"));
        let nearest =
            |name: &str| folders_upward(folder).map(|above| join(above, name)).find(|path| files.contains_key(&**path));
        for file in [nearest("Directory.Build.props"), Some(path.to_owned()), nearest("Directory.Build.targets")]
            .iter()
            .flatten()
        {
            project.import(file, folder, files, 0);
        }
        project
    }

    pub fn property(&self, name: &str) -> &str {
        self.properties.get(&name.to_ascii_lowercase()).map_or("", String::as_str)
    }

    fn import(&mut self, path: &str, project_folder: &str, files: &OrdMap<Arc<str>, Arc<File>>, depth: usize) {
        let Some(file) = files.get(path).filter(|_| depth < MAX_IMPORT_DEPTH) else { return };
        let Ok(xml) = roxmltree::Document::parse(file.text().as_str().trim_start()) else { return };
        let here = folder_of(path);
        for element in xml.descendants().filter(roxmltree::Node::is_element) {
            if element.ancestors().any(|around| around.has_tag_name("Target")) {
                continue;
            }
            let values = |name: &str| -> Vec<String> {
                let expanded = self.expand(element.attribute(name).unwrap_or_default(), here);
                expanded.split(';').map(str::trim).filter(|value| !value.is_empty()).map(str::to_owned).collect()
            };
            let globs = |name: &str| -> Vec<GlobMatcher> {
                values(name).iter().filter_map(|value| glob(&join(project_folder, value))).collect()
            };
            let (included, imported) = (values("Include"), values("Project"));
            match element.tag_name().name().to_ascii_lowercase().as_str() {
                "project" => self.sdk.push_str(element.attribute("Sdk").unwrap_or_default()),
                "projectreference" => self.references.extend(included.iter().map(|value| join(project_folder, value))),
                "packagereference" => self.packages.extend(included),
                "using" if element.attribute("Alias").is_none() => self.usings.extend(included),
                "compile" => {
                    let (includes, removes) = (globs("Include"), globs("Remove"));
                    self.includes.extend(includes);
                    self.removes.extend(removes);
                }
                "import" => {
                    for target in imported {
                        let above = target.contains("Above(").then(|| {
                            folders_upward(here)
                                .skip(1)
                                .map(|folder| join(folder, crate::index::file_name_of(path)))
                                .find(|path| files.contains_key(&**path))
                        });
                        self.import(
                            &above.flatten().unwrap_or_else(|| join(here, &target)),
                            project_folder,
                            files,
                            depth + 1,
                        );
                    }
                }
                name if element.parent().is_some_and(|group| group.has_tag_name("PropertyGroup")) => {
                    let value = self.expand(element.text().unwrap_or_default().trim(), here);
                    self.properties.insert(name.to_owned(), value);
                }
                _ => {}
            }
        }
    }

    /// Replaces `$(Name)` where it is known. A leading `/` then stands for the workspace's root.
    fn expand(&self, text: &str, here: &str) -> String {
        const MAX_VALUE_BYTES: usize = 4096;
        let mut parts = text.split("$(");
        let mut expanded = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            match part.split_once(')') {
                Some((name, rest)) if name.eq_ignore_ascii_case("MSBuildThisFileDirectory") => {
                    expanded.extend(["/", here, "/", rest])
                }
                Some((name, rest)) if !name.starts_with('[') && expanded.len() < MAX_VALUE_BYTES => {
                    expanded.extend([self.property(name), rest])
                }
                _ => expanded.extend(["$(", part]),
            }
        }
        expanded
    }
}

pub fn folders_upward(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| folder_of(folder)))
}

/// Resolves a path as written in a project file against a folder of the workspace.
fn join(folder: &str, relative: &str) -> String {
    let start = if relative.starts_with('/') { "" } else { folder };
    let mut parts: Vec<&str> = Vec::new();
    for part in start.split('/').chain(relative.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// MSBuild knows only `*`, `**` and `?`.
fn glob(pattern: &str) -> Option<GlobMatcher> {
    let escaped: String =
        pattern.chars().map(|c| if "[]{}".contains(c) { format!("[{c}]") } else { c.to_string() }).collect();
    GlobBuilder::new(&escaped)
        .literal_separator(true)
        .case_insensitive(true)
        .build()
        .ok()
        .map(|glob| glob.compile_matcher())
}
